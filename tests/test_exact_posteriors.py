"""The compiled samplers against exact posteriors and a readable reference."""

from copy import deepcopy
from dataclasses import replace
from itertools import pairwise, product

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse, stats
from scipy.special import gammaln, logsumexp, poch, softmax

from sklearn_ftm._models.flexible import FlexibleProportions
from sklearn_ftm._models.hdp import HierarchicalProportions
from sklearn_ftm._sampling.buffet import FocusedProportions
from sklearn_ftm._sampling.corpus import Corpus
from sklearn_ftm._sampling.dirichlet import DirichletProportions
from sklearn_ftm._sampling.document_prior import DocumentPrior, Kind
from sklearn_ftm._sampling.local_chain import LocalChain
from sklearn_ftm._sampling.sampler import Sampler
from sklearn_ftm._sampling.word_prior import WordPrior
from sklearn_ftm._utils.threads import Threads

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")

LEAST_P_VALUE = 1e-7
FIXED = {"alpha", "gamma", "tau", "p"}

TINY_X = [[2, 0], [1, 1], [0, 1]]
TINY_DOCUMENTS, TINY_WORDS = [0, 0, 1, 1, 2], [0, 0, 0, 1, 1]
ETA, ALPHA, P = 0.5, np.array([0.5, 1, 0.3]), np.array([0.2, 0.3, 0.5])
TAUS = np.array([0.5, 2, 8])

# The probabilities of 1 to 5 occupied topics, then that the first document's tokens share one.
# They were computed by enumeration and quadrature, with alpha = 1.5 and gamma = 2.
EXACT = {
    "focused-modelled": [0.12693, 0.43346, 0.36579, 0.07061, 0.00321, 0.85297],
    "focused-given": [0.07813, 0.37444, 0.41727, 0.12050, 0.00966, 0.79494],
    "hdp": [0.05242, 0.29728, 0.43495, 0.19268, 0.02267, 0.68406],
    "flexible": [0.02801, 0.47578, 0.49621, 0, 0, 0.73772],
    "flexible-per-topic": [0.05447, 0.53486, 0.41068, 0, 0, 0.79669],
}
PROPORTIONS = {
    "focused-modelled": FocusedProportions(
        1.5, 2, np.full(3, 0.5), np.ones(3), np.log(2), fixed=FIXED
    ),
    "focused-given": FocusedProportions(1.5, 2, np.full(3, 0.5), np.ones(3), 0.0, fixed=FIXED),
    "hdp": HierarchicalProportions(1.5, 2, np.full(3, 0.25), fixed=FIXED),
    "flexible": FlexibleProportions(ALPHA, 2.0, P, False, fixed=FIXED),
    "flexible-per-topic": FlexibleProportions(ALPHA, TAUS, P, True, fixed=FIXED),
    "flexible-tau-0": FlexibleProportions(ALPHA, 0.0, P, False, fixed=FIXED),
    "flexible-tau-1": FlexibleProportions(ALPHA, 1.0, ALPHA / ALPHA.sum(), False, fixed=FIXED),
    "lda": DirichletProportions(ALPHA, fixed=FIXED),
}


def make_chain(X, n_topics, rng):
    chain = LocalChain.start(Corpus.from_counts(sparse.csr_array(X), rng), Threads())
    chain.reassign(np.array([0]), np.array([n_topics]), int(rng.integers(2**63)))
    return chain


def flat_prior(chain, eta):
    return WordPrior(np.full(len(chain.counts), eta, np.float32))


def table(rows, columns, shape):
    counts = np.zeros(shape)
    np.add.at(counts, (rows, columns), 1)
    return counts


def owners(corpus):
    return np.repeat(np.arange(corpus.n_documents), np.diff(corpus.offsets))


def assert_mean(samples, expected, largest_error, n_batches=50):
    """A chain's means, within standard errors that allow for autocorrelation and are small."""
    batches = np.reshape(samples, (n_batches, -1, np.shape(samples)[1])).mean(axis=1)
    error = stats.sem(batches)
    assert error.max() < largest_error
    # The constant covers events too rare to have a reliable standard error.
    allowed = stats.t.isf(LEAST_P_VALUE * 10, n_batches - 1) * error + 0.003
    assert np.all(abs(batches.mean(axis=0) - expected) < allowed), (batches.mean(0), expected)


# A corpus of five tokens


def log_evidence(counts, shapes):
    """The log probability of a sequence with these counts, under a Dirichlet prior."""
    total = shapes.sum(axis=-1)
    each = gammaln(shapes + counts) - gammaln(shapes)
    return each.sum(axis=-1) + gammaln(total) - gammaln(total + counts.sum(axis=-1))


def cluster_log_joint(counts, alpha, tau, p):
    return np.log(p) + log_evidence(counts, alpha + np.diag(tau * np.ones(len(p))))


def summary(topics, first=0):
    n_occupied = len(set(topics))
    return [*(n_occupied == k for k in range(1, 6)), topics[first] == topics[first + 1]]


def enumerate_posterior(tau):
    """The summary's mean under flexible LDA, which with tau = 0 is LDA."""
    states, log_joints = list(product(range(3), repeat=5)), []
    for topics in states:
        words = log_evidence(table(topics, TINY_WORDS, (3, 2)), np.full(2, ETA))
        documents = table(TINY_DOCUMENTS, topics, (3, 3))
        mixtures = [logsumexp(cluster_log_joint(row, ALPHA, tau, P)) for row in documents]
        log_joints.append(words.sum() + sum(mixtures))
    return softmax(log_joints) @ np.array([summary(topics) for topics in states])


@pytest.mark.parametrize(("name", "tau"), [("flexible", 2), ("flexible-per-topic", TAUS)])
def test_enumeration_gives_the_tabulated_values(name, tau):
    assert_allclose(enumerate_posterior(tau), EXACT[name], atol=1e-5)


def sample_summaries(proportions, n_samples):
    rng = np.random.default_rng(0)
    chain = make_chain(TINY_X, 3, rng)
    sampler = Sampler(chain, deepcopy(proportions), flat_prior(chain, ETA), rng)
    first = 0 if chain.corpus.words[1] == 0 else 2  # documents of equal length are shuffled
    samples = []
    for _ in range(100 + n_samples):
        sampler.update_priors()
        sampler.sweep(3)
        samples.append(summary(chain.topics.tolist(), first))
    return samples[100:]


@pytest.mark.parametrize("name", PROPORTIONS)
def test_sampler_has_the_exact_posterior(name, instruction_set):
    """The models with no tabulated values are LDA, or reduce to it."""
    expected = EXACT[name] if name in EXACT else enumerate_posterior(0)
    assert_mean(sample_summaries(PROPORTIONS[name], 12_000), expected, largest_error=0.015)


# Flexible LDA's clusters


def identical_documents(counts, n_documents):
    """A chain in which every document has these counts by topic."""
    chain = make_chain(np.full((n_documents, 1), sum(counts)), 1, np.random.default_rng(0))
    chain.topics[:] = np.tile(np.repeat(np.arange(len(counts)), counts), n_documents)
    chain.recount(len(counts))
    return chain


def assert_frequencies(observed, probabilities):
    n = observed.sum()
    tails = (
        stats.binom.cdf(observed, n, probabilities),
        stats.binom.sf(observed - 1, n, probabilities),
    )
    assert np.min(tails) > LEAST_P_VALUE / len(observed), (observed / n, probabilities)


@pytest.mark.parametrize(
    ("counts", "tau"),
    [
        ([3, 0, 1], 2.0),
        ([3, 0, 1], TAUS),
        ([400, 410, 395], 50.0),
        ([1, 2, 0, 1] * 5, np.linspace(0, 3, 20)),
        ([1, 0] * 70, 0.7),
    ],
)
def test_clusters_follow_their_conditional(counts, tau, instruction_set):
    alpha, p = np.resize(ALPHA, len(counts)), softmax(np.resize(np.log(P), len(counts)))
    chain = identical_documents(counts, min(20_000, 2_000_000 // sum(counts)))
    chain.resample_documents(DocumentPrior(alpha, Kind.CLUSTER, tau, p), 0)
    expected = softmax(cluster_log_joint(np.array(counts), alpha, tau, p))
    assert_frequencies(np.bincount(chain.clusters, minlength=len(p)), expected)


def test_flexible_lda_has_the_papers_conditional(instruction_set):
    """Drawing a cluster and then a token keeps the conditional in which it is summed out."""
    others, tau, n_documents = np.array([0, 2, 1]), 4.0, 40_000
    removed = softmax(np.log(P * poch(ALPHA + tau, others) / poch(ALPHA, others)))
    conditional = (others + ALPHA + tau * removed) / (others.sum() + ALPHA.sum() + tau)
    chain = identical_documents([1, 2, 1], n_documents)  # one word, so its term is constant
    rng = np.random.default_rng(0)
    chain.topics[::4] = rng.choice(3, n_documents, p=conditional)
    chain.recount(3)
    prior, word_prior = DocumentPrior(ALPHA, Kind.CLUSTER, tau, P), flat_prior(chain, 1)
    chain.resample_documents(prior, 1)
    chain.sweep(prior, word_prior, 1, 2)
    assert_frequencies(np.bincount(chain.topics[::4]), conditional)


# Every layout of the kernel


def reference_conditionals(chain, prior, word_prior, old, new):
    """Each token's unnormalised conditional, in a sweep that takes topics from `old` to `new`.

    A document sees the counts as its round found them, and its own changes. The documents of a
    round are the rows of the arrays here.
    """
    corpus, n_topics = chain.corpus, chain.n_topics
    words, lengths, one_hot = corpus.words[:-2], np.diff(corpus.offsets), np.eye(n_topics)
    eta = word_prior.eta[:, None] * np.ones(n_topics)
    if word_prior.pseudo_counts is not None:
        eta += word_prior.pseudo_counts[:, :n_topics]
    present = absent = prior.base * np.ones((len(lengths), 1))
    if prior.kind == Kind.CLUSTER:
        present = absent = present + prior.boost * one_hot[chain.clusters]
    elif prior.kind == Kind.PRESENCE:
        unused = prior.chance * np.exp(-prior.boost * chain.rates[:, None])
        present = present + prior.boost
        absent = prior.boost * unused / (1 - prior.chance + unused)
    by_word, by_document = table(words, old, eta.shape), table(owners(corpus), old, present.shape)
    weights = np.zeros((len(words), n_topics))
    for first, last in pairwise(corpus.rounds):
        totals = by_word.sum(axis=0) + eta.sum(axis=0) + word_prior.unseen
        for i in range(lengths[first:last].max()):
            d = first + np.flatnonzero(lengths[first:last] > i)
            t = corpus.offsets[d] + i
            word_changes, total_changes = -one_hot[old[t]], -one_hot[old[t]]
            for back in range(1, i + 1):
                change = one_hot[new[t - back]] - one_hot[old[t - back]]
                total_changes += change
                word_changes += change * (words[t - back] == words[t])[:, None]
            n = by_document[d] + total_changes
            word_term = (by_word[words[t]] + word_changes + eta[words[t]]) / (
                totals + total_changes
            )
            weights[t] = np.where(n > 0, n + present[d], absent[d]) * word_term
        tokens = slice(corpus.offsets[first], corpus.offsets[last])
        np.add.at(by_word, (words[tokens], old[tokens]), -1)
        np.add.at(by_word, (words[tokens], new[tokens]), 1)
    return weights


def random_state_of(n_topics, kind, wide, seeded, monkeypatch, n_words=600):
    """Short documents that repeat rare words, so that every count matters, in three rounds."""
    monkeypatch.setattr("sklearn_ftm._sampling.local_chain.kernels.MAX_DENSE_TOPICS", 129)
    if wide:
        monkeypatch.setattr(
            "sklearn_ftm._sampling.local_chain.smallest_integer", lambda _: np.int32
        )
        monkeypatch.setattr("sklearn_ftm._sampling.corpus.smallest_integer", lambda _: np.int32)
    rng = np.random.default_rng(n_topics)
    n_documents = 1000
    cells = np.repeat(np.arange(n_documents), 2), rng.integers(n_words, size=2 * n_documents)
    X = sparse.csr_array((rng.integers(1, 4, 2 * n_documents), cells), (n_documents, n_words))
    chain = make_chain(X, n_topics, rng)
    chain.corpus = replace(chain.corpus, rounds=np.array([0, 1, 400, n_documents]))
    chain.clusters[:] = rng.integers(n_topics, size=n_documents)
    chain.rates[:] = rng.uniform(0.1, 2, n_documents)
    assert chain.counts.dtype == (np.int32 if wide else np.uint16)
    base, boost, chance = rng.uniform(0.1, 0.9, (3, n_topics))
    prior = DocumentPrior(base * (kind != Kind.PRESENCE), kind, boost * 2 * bool(kind), chance)
    eta = rng.uniform(0.01, 0.2, n_words)
    if seeded:
        eta = eta + 5 * (rng.random((n_topics, n_words)) < 0.05)
    return chain, prior, WordPrior.given(eta, chain.corpus.vocabulary.columns)


LAYOUTS = pytest.mark.parametrize(
    ("n_topics", "kind", "wide", "seeded"),
    [
        *[(n, Kind(i % 3), False, False) for i, n in enumerate([2, 5, 16, 17, 40, 64, 100, 128])],
        *[(129, kind, False, False) for kind in Kind],
        *[(260, kind, False, False) for kind in Kind],  # sparse rows
        *[(n, Kind.PRESENCE, True, False) for n in (5, 40, 150)],
        *[(n, Kind.CLUSTER, False, True) for n in (5, 40, 150)],
        *[(n, Kind.PLAIN, True, True) for n in (20, 150)],
    ],
)


def assert_counts_match_tokens(chain):
    expected = table(chain.corpus.words[:-2], chain.topics, chain.counts.shape)
    assert_array_equal(chain.counts, expected)
    assert_array_equal(chain.totals, expected.sum(axis=0))
    assert chain.sizes.sum() == chain.n_tokens


@LAYOUTS
def test_sweep_draws_from_the_reference(
    n_topics, kind, wide, seeded, instruction_set, monkeypatch, n_words=600, scale=1
):
    chain, prior, word_prior = random_state_of(n_topics, kind, wide, seeded, monkeypatch, n_words)
    assert_sweep_follows_the_reference(chain, replace(prior, base=prior.base * scale), word_prior)


def test_repeats_that_start_in_one_topic_see_each_others_moves(instruction_set, monkeypatch):
    """With sparse rows, such a repeat may take over the weights of the token before it."""
    chain, prior, word_prior = random_state_of(260, Kind.PLAIN, False, False, monkeypatch)
    chain.topics[:] = (chain.corpus.words[:-2] + owners(chain.corpus)) % 260
    chain.recount(260)
    assert_sweep_follows_the_reference(chain, prior, word_prior)


def assert_sweep_follows_the_reference(chain, prior, word_prior):
    old, n_topics = chain.topics.copy(), chain.n_topics
    (log_likelihood,) = chain.sweep(prior, word_prior, 1, seed=1)
    new, tokens = chain.topics, np.arange(chain.n_tokens)
    assert_counts_match_tokens(chain)
    weights = reference_conditionals(chain, prior, word_prior, old, new)
    chances = weights / weights.sum(axis=1, keepdims=True)

    # A draw's place in its own distribution is uniform, whichever way the topics are ordered.
    drawn, jitter = chances[tokens, new], np.random.default_rng(0).random(len(tokens))
    topics = np.arange(n_topics)
    for order in topics, topics % 16, topics == old[:, None], chances:
        order = np.broadcast_to(order, chances.shape)
        level = order[tokens, new][:, None]
        place = (chances * (order < level)).sum(1) + jitter * (chances * (order == level)).sum(1)
        assert stats.kstest(place, "uniform").pvalue > LEAST_P_VALUE
    assert drawn.min() > 1e-12
    sizes, expected = np.bincount(new, minlength=n_topics), chances.sum(axis=0)
    assert np.all(abs(sizes - expected) < 6 * np.sqrt(expected) + 5)

    if prior.kind != Kind.PRESENCE:
        mass = np.diff(chain.corpus.offsets) - 1 + prior.base.sum() + prior.boost[chain.clusters]
        expected = np.log(weights.sum(axis=1) / mass[owners(chain.corpus)]).sum()
        assert log_likelihood == pytest.approx(expected, rel=2e-5)


@LAYOUTS
def test_expected_counts_match_the_reference(
    n_topics, kind, wide, seeded, instruction_set, monkeypatch
):
    chain, prior, word_prior = random_state_of(n_topics, kind, wide, seeded, monkeypatch)
    chain.sweep(prior, word_prior, 2, seed=1)
    topics = chain.topics.copy()
    weights = reference_conditionals(chain, prior, word_prior, topics, topics)
    expected = np.ones(chain.counts.shape)
    by_word = sparse.csr_array(
        (1 / weights.sum(axis=1), (chain.corpus.words[:-2], range(len(topics))))
    )
    if chain._sparse_rows(word_prior):
        # Given which part of the weights a token came from: eta's, or the other tokens'.
        words, own = chain.corpus.words[:-2], np.eye(n_topics)[topics]
        others, eta = chain.counts[words, :n_topics] - own, word_prior.eta[words, None]
        staying = (own * eta / (others + eta)).sum(axis=1, keepdims=True)
        spread = weights * others / (others + eta)
        spread /= spread.sum(axis=1, keepdims=True).clip(1e-300)
        split = (staying * own + (1 - staying) * spread) * weights.sum(axis=1, keepdims=True)
        dense = np.count_nonzero(chain.counts, axis=1) > chain.counts.shape[1] // 8
        weights = np.where(dense[words, None], weights, split)
    expected[:, :n_topics] += by_word @ weights
    counts = np.ones(chain.counts.shape, np.float32)
    chain.add_expected_counts(prior, word_prior, counts)
    assert_allclose(counts, expected, rtol=2e-5)
    assert_array_equal(chain.topics, topics)


def test_sparse_rows_when_the_documents_own_topics_dominate(instruction_set, monkeypatch):
    """Here the running total of the factors changes most as tokens move."""
    test_sweep_draws_from_the_reference(
        600, Kind.PLAIN, False, False, None, monkeypatch, scale=0.003
    )


def test_long_sparse_rows_among_dense_ones(instruction_set, monkeypatch):
    test_sweep_draws_from_the_reference(600, Kind.PLAIN, False, False, None, monkeypatch, 50)
    test_expected_counts_match_the_reference(130, Kind.PLAIN, False, False, None, monkeypatch)


@pytest.mark.parametrize("n_topics", [5, 129, 260])
def test_tokens_neither_enter_nor_leave_inactive_topics(n_topics, instruction_set, monkeypatch):
    chain, prior, word_prior = random_state_of(n_topics, Kind.PRESENCE, False, False, monkeypatch)
    active, old = np.arange(n_topics) % 3 > 0, chain.topics.copy()
    chain.sweep(replace(prior, active=active), word_prior, 5, seed=1)
    assert_array_equal(chain.topics[~active[old]], old[~active[old]])
    assert active[chain.topics[active[old]]].all()
    assert np.mean(chain.topics != old) > 0.2


@pytest.mark.parametrize("name", ["lda", "flexible", "hdp", "focused-given"])
@pytest.mark.parametrize("largest", [2**16 - 1, 2**16, 200_000])
def test_counts_are_conserved_around_the_16_bit_limit(name, largest, instruction_set):
    rng = np.random.default_rng(0)
    X = rng.poisson(1, (40, 30))
    X[0, 0] += largest - X[:, 0].sum()
    chain = make_chain(X, 1, rng)  # one cell of the table holds all of the first word
    chain.resize(3)
    sampler = Sampler(chain, deepcopy(PROPORTIONS[name]), flat_prior(chain, ETA), rng)
    for _ in range(2):
        sampler.sweep(1)
        sampler.update_priors()
        assert_counts_match_tokens(chain)
    assert_array_equal(chain.counts.sum(axis=1), X.sum(axis=0))
