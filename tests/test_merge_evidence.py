"""The evidence for keeping two topics apart, against a slow twin."""

from itertools import combinations

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import sparse
from scipy.special import betaln, gammaln

from sklearn_ftm._sampling import local_chain
from sklearn_ftm._sampling.corpus import Corpus
from sklearn_ftm._sampling.document_prior import DocumentPrior
from sklearn_ftm._sampling.local_chain import LocalChain
from sklearn_ftm._sampling.word_evidence import word_evidence
from sklearn_ftm._sampling.word_prior import WordPrior
from sklearn_ftm._utils.threads import Threads

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")

# In nats. The package sums in single precision, and its log gamma is off by up to 1e-4.
ATOL = 0.02


def package_evidence(tokens, alpha, eta):
    """The package's evidence for these (documents, words, topics), and the type of its counts."""
    documents, words, topics = tokens
    X = sparse.csr_array((np.ones_like(words), (documents, words)), (documents.max() + 1, len(eta)))
    rng = np.random.default_rng(0)
    corpus = Corpus.from_counts(X, rng)
    chain = LocalChain.start(corpus, Threads())
    # The corpus reorders the tokens. A document is known by its length, as no two are equal.
    lengths, new_lengths = np.bincount(documents), np.diff(corpus.offsets)
    assert len(set(lengths)) == len(lengths)
    places = np.lexsort((corpus.words[:-2], np.repeat(new_lengths, new_lengths)))
    chain.topics[places] = topics[np.lexsort((words, lengths[documents]))]
    chain.recount(len(alpha))
    word_prior = WordPrior.given(eta, corpus.vocabulary.columns)
    return chain.evidence_apart(DocumentPrior(alpha), word_prior), chain.counts.dtype


def tables(tokens, alpha, eta):
    """The counts of documents x topics, and of topics x words."""
    documents, words, topics = tokens
    by_document = np.zeros((documents.max() + 1, len(alpha)))
    by_word = np.zeros((len(alpha), len(eta)))
    np.add.at(by_document, (documents, topics), 1)
    np.add.at(by_word, (topics, words), 1)
    return by_document, by_word


def log_evidence(counts, shapes):
    """The log probability of sequences with these rows of counts, under a Dirichlet prior."""
    rows, columns = counts.nonzero()
    cells = gammaln(shapes[columns] + counts[rows, columns]) - gammaln(shapes[columns])
    return cells.sum() + np.sum(gammaln(shapes.sum()) - gammaln(shapes.sum() + counts.sum(axis=1)))


def from_documents(tokens, alpha, eta, a, b):
    """What the documents' topics lose in log probability if topic a gets the tokens of b > a."""
    documents, words, topics = tokens
    labels = np.insert(np.arange(len(alpha) - 1), b, a)
    merged = np.bincount(labels, alpha)
    apart = log_evidence(tables(tokens, alpha, eta)[0], alpha)
    return apart - log_evidence(tables((documents, words, labels[topics]), merged, eta)[0], merged)


def from_words(tokens, alpha, eta, a, b):
    """Each word's tokens choose between a and b with a probability of their own, or with one."""
    in_a, in_b = tables(tokens, alpha, eta)[1][[a, b]]
    share = in_a.sum() / (in_a.sum() + in_b.sum())
    x, y = 2 * eta * share, 2 * eta * (1 - share)
    own = betaln(x + in_a, y + in_b) - betaln(x, y)
    return np.sum(own - in_a * np.log(share) - in_b * np.log(1 - share))


def from_tokens(tokens, alpha, eta, a, b):
    """With each token left out: the entropy of its choice, and the gain in its prediction."""
    by_document, by_word = tables(tokens, alpha, eta)
    documents, words, topics = (each[np.isin(tokens[2], [a, b])] for each in tokens)
    own = np.array([topics == a, topics == b])
    sizes = by_word.sum(axis=1)[[a, b], None] - own
    chances = (by_word[[a, b]][:, words] - own + eta[words]) / (sizes + eta.sum())
    shares = by_document[documents].T[[a, b]] - own + alpha[[a, b], None]
    weights = shares * chances
    entropy = -np.log((weights * own).sum(axis=0) / weights.sum(axis=0)).sum()
    apart, together = (np.average(chances, axis=0, weights=each) for each in (shares, sizes))
    return entropy, np.log(apart / together).sum()


def reference_evidence(*state):
    entropy, high = from_tokens(*state)
    return from_documents(*state) + from_words(*state) + entropy, high


def random_state(n_topics, wide=False):
    """Tokens, alpha and eta. Some words never occur."""
    rng = np.random.default_rng(n_topics)
    n_words, lengths = 400, np.r_[1:50, 300, 600]
    alpha, eta = rng.uniform(0.05, 0.5, n_topics), rng.uniform(0.02, 0.5, n_words)
    documents = np.repeat(np.arange(len(lengths)), lengths)
    mixtures = rng.dirichlet(np.full(n_topics, 0.3), len(lengths))
    topics = np.concatenate(
        [rng.choice(n_topics, n, p=p) for n, p in zip(lengths, mixtures, strict=True)]
    )
    words = rng.choice(n_words, len(topics), p=rng.dirichlet(np.full(n_words, 0.1)))
    if wide:  # one count that 16 bits cannot hold
        extra = np.repeat([[len(lengths)], [words[0]], [0]], 2**16, axis=1)
        documents, words, topics = np.c_[[documents, words, topics], extra]
    return (documents, words, topics), alpha, eta


def assert_evidence(evidence, state, pairs, atol=ATOL):
    expected = [reference_evidence(*state, a, b) for a, b in pairs]
    assert_allclose([evidence[:, a, b] for a, b in pairs], expected, rtol=0, atol=atol)
    assert_allclose(evidence, evidence.transpose(0, 2, 1), atol=1e-8)


@pytest.mark.parametrize("wide", [False, True])
@pytest.mark.parametrize("n_topics", [3, 20, 140])
def test_evidence_is_that_of_the_twin(n_topics, wide, instruction_set):
    state = random_state(n_topics, wide)
    evidence, count_type = package_evidence(*state)
    assert count_type == (np.int32 if wide else np.uint16)
    some = {k % n_topics for k in (0, 1, 15, 16, 64, 128, -1)}  # at the edges of vectors
    assert_evidence(evidence, state, list(combinations(sorted(some), 2)), 0.5 if wide else ATOL)


@pytest.mark.parametrize("n_tokens", [60, 3000])
def test_documents_with_many_tokens_in_a_topic(n_tokens, instruction_set):
    counts = np.array([[n_tokens, 0, 0], [n_tokens, 3, 0], [1, n_tokens, n_tokens]])
    documents, topics = np.repeat(np.indices(counts.shape).reshape(2, -1), counts.ravel(), axis=1)
    words = np.random.default_rng(0).integers(5, size=len(topics))
    state = (documents, words, topics), np.array([0.2, 0.4, 0.3]), np.full(5, 0.1)
    assert_evidence(package_evidence(*state)[0], state, [(0, 1), (0, 2), (1, 2)], atol=0.03)


def test_every_word_of_a_large_vocabulary_counts(instruction_set):
    """The words are summed in blocks. Here each is in two topics, and so adds to their gain."""
    rng = np.random.default_rng(0)
    words = np.tile(np.arange(4200), 2)
    topics = (words + np.repeat([0, 1], 4200)) % 3
    documents = (np.arange(len(words)) > 100).astype(int)
    state = (documents, words, topics), np.array([0.2, 0.4, 0.3]), rng.uniform(0.1, 0.3, 4200)
    assert_evidence(package_evidence(*state)[0], state, [(0, 1), (0, 2), (1, 2)], atol=0.3)


def test_topics_of_very_different_sizes(instruction_set):
    """The words' part is interpolated between the least share of a pair and the greatest."""
    rng = np.random.default_rng(0)
    topics = np.repeat(np.arange(5), [2, 10, 100, 2000, 30_000])
    words = rng.integers(20, size=len(topics)) // (1 + topics % 2)
    words[:2] = 0
    state = (topics, words, topics), np.full(5, 0.2), rng.uniform(0.01, 1, 20)
    counts = np.zeros((20, 16), np.uint16)
    np.add.at(counts, (words, topics), 1)
    word_prior = WordPrior(state[2].astype(np.float32))
    evidence = word_evidence(counts, np.bincount(topics), word_prior, Threads())
    for a, b in combinations(range(5), 2):
        assert_allclose(evidence[a, b], from_words(*state, a, b), rtol=1e-3, atol=0.1)


def test_a_sample_of_the_tokens_gives_about_the_same_evidence(monkeypatch):
    """The documents are as long as the stretches of which one token is taken."""
    rng = np.random.default_rng(0)
    n_documents, length = 20_000, 8
    documents = np.repeat(np.arange(n_documents), length)
    words = rng.binomial(9, (documents % 3 + 1) / 4)
    X = sparse.csr_array((np.ones_like(words), (documents, words)))
    chain = LocalChain.start(Corpus.from_counts(X, rng), Threads())
    chain.cluster(3, rng)
    priors = DocumentPrior(np.full(3, 0.3)), WordPrior(np.full(10, 0.1, np.float32))
    whole = chain.document_evidence(*priors)
    monkeypatch.setattr(local_chain, "_TOKENS_FOR_EVIDENCE", n_documents)
    monkeypatch.setattr(local_chain, "_SAMPLED_PER_TASK", 1000)
    pairs = slice(None), *np.triu_indices(3, 1)
    errors = np.abs(chain.document_evidence(*priors) - whole)[pairs] / chain.n_tokens
    assert 0 < errors.max() < 0.015


def test_words_that_occur_once_are_no_evidence(instruction_set):
    """Otherwise a prior that misjudges rare words would buy topics to hold them."""
    counts = np.zeros((50, 16), np.uint16)
    counts[np.arange(50), (np.arange(50) > 9).astype(int)] = 1
    word_prior = WordPrior(np.full(50, 0.01, np.float32))
    assert abs(word_evidence(counts, np.array([10, 40]), word_prior, Threads())[0, 1]) < 0.01
