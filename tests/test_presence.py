"""The FTM's presence and weight: their marginal posterior, and what default fits recover."""

from itertools import product

import numpy as np
import pytest
from scipy import optimize, sparse
from scipy.special import expit, gammaln, logsumexp
from sklearn.metrics.pairwise import cosine_similarity

from sklearn_ftm import FocusedTopicModel
from sklearn_ftm._sampling.corpus import Corpus
from sklearn_ftm._sampling.presence_mode import PresencePosterior
from sklearn_ftm.datasets import make_focused_corpus, make_lda_corpus

COUNTS = np.array([[3, 0, 0], [1, 1, 0], [0, 40, 9], [0, 0, 1], [2, 5, 1]])
LEAST = np.array([0.3, 0.3, 1.0])
QUICK = {"n_init": 1, "init_components": 32, "burstiness": False}


def enumerated(x, rate, allows_empty):
    pi, excess = expit(x[:3]), np.exp(x[3:])
    phi, total = LEAST + excess, 0
    for counts in COUNTS:
        terms = []
        for on in map(np.array, product([False, True], repeat=3)):
            if not counts[~on].any():
                mass = phi[on].sum()
                lengths = -rate * mass if rate else gammaln(mass) - gammaln(mass + counts.sum())
                terms.append(np.log(np.where(on, pi, 1 - pi)).sum() + lengths)
        total += logsumexp(terms) + np.sum(gammaln(phi + counts) - gammaln(phi))
    total -= allows_empty * (len(COUNTS) - 1) * np.log(1 - np.prod(1 - pi))
    return total + np.sum(np.log(1 - pi) + 2 * x[3:] - excess / 5)


@pytest.mark.parametrize(("rate", "allows_empty"), [(0, True), (0, False), (0.7, False)])
def test_density_and_gradient_match_enumeration(rate, allows_empty):
    posterior = PresencePosterior(sparse.csr_array(COUNTS), rate, allows_empty, 2, 5, LEAST)
    offsets = []
    for x in np.random.default_rng(0).normal(size=(5, 6)):
        value, gradient = posterior.log_density(x[:3], x[3:])
        offsets.append(value - enumerated(x, rate, allows_empty))
        expected = optimize.approx_fprime(x, enumerated, 1e-6, rate, allows_empty)
        assert gradient == pytest.approx(expected, abs=0.03)
    assert np.ptp(offsets) < 0.03


@pytest.mark.parametrize("step", [1, 2, 3, 9])
def test_sample_holds_whole_documents(step):
    corpus = Corpus.from_counts(sparse.csr_array(COUNTS), np.random.default_rng(0))
    longest_first = COUNTS[np.argsort(-COUNTS.sum(axis=1))]
    sample = corpus.sample_counts(corpus.words[:-2], 3, step)
    assert sample.toarray().tolist() == longest_first[step // 2 :: step].tolist()


def test_light_and_heavy_topics_are_recovered():
    pi, phi = np.tile([0.4, 0.2], 4), np.geomspace(0.2, 30, 8)
    X, truth = make_focused_corpus(2000, topic_presence=pi, topic_weight=phi, random_state=7)
    model = FocusedTopicModel(random_state=0, **QUICK).fit(X)
    match = cosine_similarity(truth.components, model.components_).argmax(axis=1)
    found = model.topic_presence_[match], model.topic_weight_[match]
    errors = np.abs(np.log(np.divide(found, [truth.presence.mean(axis=0), phi])))
    # A light topic is mostly silent, so the data say less about it.
    assert errors[:, phi < 1].max() < np.log(2)
    assert errors[0, phi > 1].max() < np.log(1.15)
    assert errors[1, phi > 1].max() < np.log(1.45)


@pytest.mark.parametrize(
    ("make", "length"),
    [
        (make_focused_corpus, 10),
        (make_focused_corpus, 25),
        (make_lda_corpus, 15),
        (lambda *sizes, **seed: make_lda_corpus(*sizes, alpha=0.005, **seed), 25),
    ],
)
def test_topic_that_fills_a_few_short_documents_is_rare(make, length):
    X, _ = make(990, 1000, 10, length, random_state=100)
    rng = np.random.default_rng(100)
    topic = rng.permutation(np.arange(1000) < 25) / 25
    X = sparse.vstack([X, sparse.csr_matrix(rng.multinomial(length, topic, 10))])
    model = FocusedTopicModel(random_state=0, **QUICK).fit(X)
    rare = cosine_similarity([topic], model.components_).argmax()
    assert 0.005 < model.topic_presence_[rare] < 0.02


def test_presence_sums_to_one_where_documents_have_one_topic():
    X, _ = make_lda_corpus(600, 500, 5, 20, alpha=1e-3, random_state=0)
    model = FocusedTopicModel(random_state=0, **QUICK).fit(X)
    assert model.topic_presence_ == pytest.approx(model.topic_frequency_, rel=0.15)
    assert model.presence_proba(np.zeros((1, 500)))[0] == pytest.approx(model.topic_presence_)


def test_light_topic_that_is_often_alone_stays_light():
    pi, phi = np.random.default_rng(6).uniform(0.1, 0.5, 8), np.geomspace(0.2, 30, 8)
    X, truth = make_focused_corpus(
        3000, document_length=25, topic_presence=pi, topic_weight=phi, random_state=6
    )
    model = FocusedTopicModel(random_state=6, **QUICK).fit(X[:2000])
    match = cosine_similarity(truth.components, model.components_).argmax(axis=1)
    assert np.abs(np.log(model.topic_weight_[match] / phi)).max() < np.log(3)
