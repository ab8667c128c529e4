"""Joint-distribution tests (Geweke, 2004) of every learned prior.

Priors, topics and words are drawn together from the model, and the sampler then runs a few steps
on those words. If it keeps the posterior, the state before and the state after are exchangeable,
so every function of them has the same mean. The replicates are independent, which makes the
tolerance exact whatever the chain's mixing.
"""

from functools import partial

import numpy as np
import pytest
from scipy import stats

from sklearn_ftm._engine import _scalar
from sklearn_ftm._models.flexible import FlexibleProportions
from sklearn_ftm._models.hdp import HierarchicalProportions
from sklearn_ftm._sampling.buffet import LEAST_WEIGHT, MOST_EMPTY, WIDE_SCALE, FocusedProportions
from sklearn_ftm._sampling.corpus import Corpus, Vocabulary
from sklearn_ftm._sampling.dirichlet import DirichletProportions
from sklearn_ftm._sampling.local_chain import LocalChain
from sklearn_ftm._sampling.sampler import Sampler
from sklearn_ftm._sampling.word_prior import WordPrior
from sklearn_ftm._utils.threads import Threads

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")

PRIOR_MEAN = 10  # of the exponential prior on gamma, tau - 1 and the sum of alpha
RATE_MEAN = 100  # of the exponential prior on the rate of eta's gamma prior
LENGTHS = np.array([12, 8, 5, 2, 1])
ETA = np.full(4, 0.5)


def log_gamma_variates(shapes, rng):
    """Logs, since the variates of tiny shapes round to zero. A shape of zero gives -inf."""
    with np.errstate(divide="ignore"):
        noise = rng.exponential(size=np.shape(shapes)) / shapes
    return np.log(rng.standard_gamma(shapes + 1)) - noise


def dirichlet(shapes, rng):
    logs = log_gamma_variates(shapes, rng)
    weights = np.exp(logs - logs.max(axis=-1, keepdims=True))
    return weights / weights.sum(axis=-1, keepdims=True)


def make_sampler(counts, proportions, rng, eta=ETA, learn_eta=False):
    """Draw words for these documents x topics counts, longest document first."""
    n_documents, n_topics = counts.shape
    documents, topics = np.divmod(np.repeat(np.arange(counts.size), counts.ravel()), n_topics)
    bounds = dirichlet(np.tile(eta, (n_topics, 1)), rng).cumsum(axis=1)[:, :-1]
    words = (bounds[topics] < rng.random((len(topics), 1))).sum(axis=1)
    order = np.lexsort((rng.random(len(words)), words, documents))
    corpus = Corpus(
        words=np.append(words[order], 0).astype(np.uint16),
        offsets=np.append(0, counts.sum(axis=1).cumsum()),
        rounds=np.arange(n_documents + 1),
        vocabulary=Vocabulary(
            np.arange(len(eta)), np.bincount(words, minlength=len(eta)), len(eta)
        ),
    )
    chain = LocalChain.start(corpus, Threads())
    chain.topics[:] = topics[order]
    chain.recount(n_topics)
    return Sampler(chain, proportions, WordPrior(eta.astype(np.float32), learned=learn_eta), rng)


# Forward simulators. Each returns a sampler in the drawn state, and a function that reads priors.


def draw_lda(rng):
    alpha = rng.exponential(PRIOR_MEAN) * rng.dirichlet(np.ones(3))
    counts = rng.multinomial(5 * LENGTHS, dirichlet(np.tile(alpha, (len(LENGTHS), 1)), rng))
    state = DirichletProportions(alpha)
    return make_sampler(counts, state, rng), lambda: [*state.alpha, state.alpha[0] / state.alpha[1]]


def draw_flexible(rng, per_topic):
    alpha, p = rng.dirichlet(np.ones(2), 2) * [[rng.exponential(PRIOR_MEAN)], [1]]
    tau = 1 + rng.exponential(PRIOR_MEAN, 2 if per_topic else None)
    clusters = rng.choice(2, len(LENGTHS), p=p)
    shapes = alpha + tau * np.eye(2)[clusters]
    counts = rng.multinomial(5 * LENGTHS, dirichlet(shapes, rng))
    state = FlexibleProportions(alpha, tau, p, per_topic)
    sampler = make_sampler(counts, state, rng)
    sampler.chain.clusters[:] = clusters
    return sampler, lambda: np.r_[state.alpha, state.tau, state.p[0]]


def restaurant(n_customers, concentration, rng):
    """Each customer's table in a Chinese restaurant process."""
    tables, n_tables = [], 0
    for i, draw in enumerate(rng.random(n_customers)):
        seat = draw * (i + concentration)
        tables.append(tables[int(seat)] if seat < i else n_tables)
        n_tables += seat >= i
    return np.array(tables)


def draw_hdp(rng):
    alpha, gamma = rng.exponential(PRIOR_MEAN, 2)
    sizes = [np.bincount(restaurant(length, alpha, rng)) for length in LENGTHS]
    owners = np.repeat(np.arange(len(sizes)), [len(each) for each in sizes])
    dishes = restaurant(len(owners), gamma, rng)
    counts = np.zeros((len(LENGTHS), dishes.max() + 1), int)
    np.add.at(counts, (owners, dishes), np.concatenate(sizes))
    beta = dirichlet(np.append(np.bincount(dishes), gamma), rng)[:-1]
    state = HierarchicalProportions(alpha, gamma, beta)
    sampler = make_sampler(counts, state, rng)
    chain = sampler.chain
    return sampler, lambda: [
        state.alpha,
        state.gamma,
        state.beta[chain.topics[0]],
        state.beta[chain.sizes > 0].sum(),
    ]


def buffet(alpha, n_documents, rng, allows_empty):
    """The Indian buffet process, as a draws x topics array.

    If it `allows_empty` draws, it goes on until so many have a topic, or too many have none.
    """
    rows, n_taken, n_found = [], np.zeros(0), 0
    while n_found < n_documents and len(rows) < (1 + MOST_EMPTY) * n_documents:
        n_draws = len(rows) + 1
        old = rng.random(len(n_taken)) < n_taken / n_draws
        rows.append(np.append(old, np.ones(rng.poisson(alpha / n_draws), bool)))
        n_taken = rows[-1] + np.append(n_taken, np.zeros(len(rows[-1]) - len(old)))
        n_found += rows[-1].any() or not allows_empty
    return np.array([np.append(row, np.zeros(len(n_taken) - len(row), bool)) for row in rows])


def draw_focused(rng, modelled):
    n_documents = len(LENGTHS)
    while True:
        alpha, gamma = rng.exponential(PRIOR_MEAN, 2)
        draws = buffet(alpha, n_documents, rng, not modelled)
        present = draws[draws.any(axis=1)]
        if len(present) < n_documents:
            continue
        phi = LEAST_WEIGHT + rng.gamma(gamma, WIDE_SCALE, present.shape[1])
        shapes = present * phi
        if not modelled:
            counts = rng.multinomial(LENGTHS, dirichlet(shapes, rng))
            break
        # Choosing corpora by their lengths, which are observed, leaves each posterior as it is.
        counts = rng.poisson(rng.standard_gamma(shapes))
        lengths = counts.sum(axis=1)
        if lengths.min() > 0 and lengths.max() <= 40:
            counts = counts[np.argsort(-lengths, kind="stable")]
            break
    used = counts.any(axis=0)
    n_present = present.sum(axis=0)[used]
    pi = rng.beta(n_present, 1 + len(draws) - n_present)
    rate, empty_draws = np.log(2) * modelled, len(draws) / n_documents - 1
    state = FocusedProportions(alpha, gamma, pi, phi[used], rate, empty_draws)
    sampler = make_sampler(counts[:, used], state, rng)
    chain = sampler.chain
    if not modelled:
        odds = log_gamma_variates(LENGTHS, rng) - log_gamma_variates(shapes.sum(axis=1), rng)
        chain.rates[:] = np.logaddexp(0, odds)
    return sampler, lambda: [
        state.alpha,
        state.gamma,
        state.pi[chain.topics[0]],
        state.phi[chain.topics[0]] / state.gamma,
        state.pi[chain.sizes > 0].mean(),
        state.phi[chain.sizes > 0].mean() / state.gamma,
        *([] if modelled else [chain.rates[0] * state.alpha * state.gamma]),
        *([] if modelled else [state.empty_draws + 1e-6 * state.alpha]),
    ]


def draw_eta(rng):
    eta = rng.gamma(0.5, 1 / rng.exponential(RATE_MEAN), 12).clip(1e-10)
    alpha = np.full(6, 0.5)
    counts = rng.multinomial(3 * LENGTHS, rng.dirichlet(alpha, len(LENGTHS)))
    sampler = make_sampler(counts, DirichletProportions(alpha, fixed={"alpha"}), rng, eta, True)
    word_counts = sampler.chain.corpus.vocabulary.counts
    return sampler, lambda: [
        sampler.word_prior.eta.sum(),
        sampler.word_prior.eta[word_counts.argmax()] / sampler.word_prior.eta.sum(),
        sampler.word_prior.eta[word_counts.argmin()] / sampler.word_prior.eta.sum(),
    ]


SIMULATORS = {
    "lda": draw_lda,
    "flexible": partial(draw_flexible, per_topic=False),
    "flexible-per-topic": partial(draw_flexible, per_topic=True),
    "hdp": draw_hdp,
    "focused-given": partial(draw_focused, modelled=False),
    "focused-modelled": partial(draw_focused, modelled=True),
    "eta": draw_eta,
}


def describe_topics(chain):
    first_document = np.bincount(chain.topics[: chain.corpus.offsets[1]])
    return [
        np.count_nonzero(chain.sizes),
        np.count_nonzero(chain.counts),
        chain.sizes.max() / chain.n_tokens,
        first_document.max() / first_document.sum(),
        chain.clusters.mean(),
    ]


def changes(name, seed, n_replicates=2000, n_steps=6):
    """The z-scores of changes in ranks and their products, and how often each prior moved."""
    rng = np.random.default_rng(seed)
    before, after = [], []
    for _ in range(n_replicates):
        sampler, read_priors = SIMULATORS[name](rng)
        before.append([*read_priors(), *describe_topics(sampler.chain)])
        for _ in range(n_steps):
            sampler.update_priors()
            sampler.sweep(2)
        after.append([*read_priors(), *describe_topics(sampler.chain)])
    ranks = stats.rankdata(before + after, axis=0) / (2 * n_replicates) - 0.5
    ranks = np.column_stack([np.ones(len(ranks)), ranks])
    rows, columns = np.triu_indices(ranks.shape[1])
    products = ranks[:, rows] * ranks[:, columns]
    change = products[n_replicates:] - products[:n_replicates]
    z = change.sum(axis=0) / np.sqrt((change**2).sum(axis=0) + 1e-12)
    return z, np.not_equal(before, after).mean(axis=0)[: len(read_priors())]


@pytest.mark.parametrize("name", SIMULATORS)
def test_updates_keep_the_joint_distribution(name):
    z, moved = changes(name, seed=0)
    assert moved.min() > 0.99
    assert abs(z).max() < 5.2, z.round(1)


@pytest.mark.parametrize("dtype", [np.uint16, np.int32])
@pytest.mark.parametrize(("count", "eta"), [(2, 0.5), (30, 0.05), (30, 20), (5000, 0.3), (5000, 3)])
def test_word_tables_have_the_restaurants_moments(count, eta, dtype):
    """Large counts take a shortcut that the small corpora above seldom reach."""
    n_words = 20_000
    counts = np.zeros((n_words, 16), dtype)
    counts[:, 3] = count
    tables = _scalar.word_tables(counts, np.full(n_words, eta, np.float32), 0, n_words, 0)
    chances = eta / (eta + np.arange(count))
    for values, expected in [
        (tables, chances.sum()),
        ((tables - chances.sum()) ** 2, chances @ (1 - chances)),
    ]:
        assert abs(values.mean() - expected) < 5.5 * stats.sem(values)
