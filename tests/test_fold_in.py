"""The fold-in against exact posteriors, from two tokens to 30,000."""

from itertools import product

import numpy as np
import pytest
from scipy.special import gammaln

from sklearn_ftm import FlexibleLDA, FocusedTopicModel, GibbsLDA
from sklearn_ftm._inference.topics import Topics

pytestmark = pytest.mark.usefixtures("instruction_set")


def with_topics(model, topics, **attributes):
    parameters = {name: np.asarray(value, float) for name, value in attributes.items()}
    prior = model._PROPORTIONS.from_parameters(parameters, **model._settings())
    model._store(Topics.from_weights(np.maximum(topics, 1e-12), prior, np.ones(topics.shape[1])))
    return model


def focused(topics, pi, phi, length="given"):
    model = FocusedTopicModel(document_length=length)
    others = {"alpha_": 1, "gamma_": 1, "_empty_draws": 0.0}
    return with_topics(model, topics, topic_presence_=pi, topic_weight_=phi, **others)


def exact(topics, counts, shapes, chances, modelled=False):
    """Mean proportions, and the posterior over the rows of `shapes`, in a mixture of Dirichlets."""
    by_topic_counts = {(0,) * len(topics): 1.0}
    for word in np.repeat(np.arange(len(counts)), counts):
        before, by_topic_counts = by_topic_counts, {}
        for (n, weight), k in product(before.items(), range(len(topics))):
            key = (*n[:k], n[k] + 1, *n[k + 1 :])
            by_topic_counts[key] = by_topic_counts.get(key, 0) + weight * topics[k, word]
    n, weights = np.array(list(by_topic_counts)), np.array(list(by_topic_counts.values()))
    shapes = np.maximum(shapes, 1e-200)[:, None]
    mass = shapes.sum(axis=2)
    logs = (gammaln(shapes + n) - gammaln(shapes)).sum(axis=2)
    logs += -mass * np.log(2) if modelled else gammaln(mass) - gammaln(mass + sum(counts))
    joint = np.exp(logs - logs.max()) * weights * np.array(chances)[:, None]
    joint /= joint.sum()
    means = (shapes + n) / (mass[..., None] + sum(counts))
    return np.einsum("cn,cnk->k", joint, means), joint.sum(axis=1)


def exact_focused(topics, counts, pi, phi, length="given"):
    presence = np.array(list(product([0, 1], repeat=len(pi))))[1:]
    chances = np.where(presence, pi, 1 - np.array(pi)).prod(axis=1)
    theta, posterior = exact(topics, counts, presence * phi, chances, length == "modelled")
    return theta, posterior @ presence


def small_cases(n_tokens):
    """Topics and a document from two of them. So few topics are the approximation's worst case."""
    rng = np.random.default_rng(n_tokens)
    for _ in range(40):
        topics = rng.dirichlet(np.full(12, 0.2), 4)
        yield rng, topics, rng.multinomial(n_tokens, rng.dirichlet([1, 1]) @ topics[:2])


def mean_error(pairs):
    return np.mean([np.abs(found[0] - truth).max() for found, truth in pairs])


@pytest.mark.parametrize("length", ["given", "modelled"])
@pytest.mark.parametrize("n_tokens", [2, 10])
def test_focused_short_documents(n_tokens, length):
    proportions, presence = [], []
    for rng, topics, counts in small_cases(n_tokens):
        pi, phi = rng.uniform(0.1, 0.7, 4), rng.gamma(rng.choice([1, 5]), size=4) + 0.1
        theta, chances = exact_focused(topics, counts, pi, phi, length)
        model = focused(topics, pi, phi, length)
        proportions.append((model.transform([counts]), theta))
        presence.append((model.presence_proba([counts]), chances))
    assert mean_error(proportions) < 0.07
    assert mean_error(presence) < 0.08


@pytest.mark.parametrize("tau", [3.0, [0.5, 2.0, 8.0, 1.0]])
@pytest.mark.parametrize("n_tokens", [2, 10])
def test_flexible_short_documents(n_tokens, tau):
    proportions, clusters = [], []
    for rng, topics, counts in small_cases(n_tokens):
        alpha, p = rng.uniform(0.1, 1, 4), rng.dirichlet([3] * 4)
        theta, chances = exact(topics, counts, alpha + np.eye(4) * tau, p)
        model = with_topics(FlexibleLDA(4, burstiness=False), topics, alpha_=alpha, tau_=tau, p_=p)
        proportions.append((model.transform([counts]), theta))
        clusters.append((model.cluster_proba([counts]), chances))
    assert mean_error(proportions) < 0.04
    assert mean_error(clusters) < 0.06


@pytest.mark.parametrize("n_tokens", [2, 10])
def test_dirichlet_short_documents(n_tokens):
    proportions = []
    for rng, topics, counts in small_cases(n_tokens):
        alpha = rng.uniform(0.1, 1, 4)
        model = with_topics(GibbsLDA(4), topics, alpha_=alpha)
        proportions.append((model.transform([counts]), exact(topics, counts, alpha[None], [1])[0]))
    assert mean_error(proportions) < 0.04


@pytest.mark.parametrize("length", ["given", "modelled"])
@pytest.mark.parametrize("scale", [1, 10])
def test_focused_long_document_of_disjoint_topics(scale, length):
    model = focused(np.eye(3), [0.3, 0.6, 0.2], [5.0, 1.0, 3.0], length)
    counts = np.array([[1320, 1680, 0]]) * scale
    assert model.transform(counts)[0] == pytest.approx([0.44, 0.56, 0], abs=0.001)
    assert model.presence_proba(counts)[0, :2] == pytest.approx(1)


def test_focused_long_document_of_overlapping_topics():
    rng = np.random.default_rng(0)
    topics = rng.dirichlet(np.full(200, 0.3), 12)
    theta = np.r_[0.6, 0.3, 0.09, 0.01, np.zeros(8)]
    counts = rng.multinomial(30_000, theta @ topics, 5)
    model = focused(topics, np.full(12, 0.3), np.full(12, 2.0))
    assert np.abs(model.transform(counts) - theta).max() < 0.01
    assert np.abs(model.presence_proba(counts) - (theta > 0)).max() < 0.2


@pytest.mark.parametrize("n_tokens", [2, 10, 60])
def test_focused_does_not_lock_onto_one_of_two_twins(n_tokens):
    topics = np.array([[0.5, 0.3, 0.2], [0.49, 0.3, 0.21]])
    counts = np.round(n_tokens * np.array([0.5, 0.3, 0.2])).astype(int)
    theta, _ = exact_focused(topics, counts, [0.3, 0.3], [2.0, 2.0])
    assert focused(topics, [0.3, 0.3], [2.0, 2.0]).transform([counts])[0] == pytest.approx(
        theta, abs=0.05
    )


def test_focused_presence_settles_with_modelled_lengths():
    rng = np.random.default_rng(0)
    topics = rng.dirichlet(np.full(500, 0.05), 200)
    present = rng.random((100, 200)) < 0.02
    counts = rng.poisson(present * rng.gamma(10, size=present.shape) @ topics)
    model = focused(topics, np.full(200, 0.02), np.full(200, 10.0), "modelled")
    assert np.square(model.presence_proba(counts) - present).sum(axis=1).mean() < 4


def test_dirichlet_long_document_of_overlapping_topics():
    rng = np.random.default_rng(0)
    topics, theta = rng.dirichlet(np.full(200, 0.3), 12), rng.dirichlet(np.full(12, 0.3))
    model = with_topics(GibbsLDA(12), topics, alpha_=np.full(12, 0.3))
    counts = rng.multinomial(30_000, theta @ topics, 5)
    most_likely = np.full((5, 12), 1 / 12)
    for _ in range(5000):
        most_likely *= (counts / (most_likely @ topics)) @ topics.T / 30_000
    assert np.abs(model.transform(counts) - most_likely).max() < 0.003


@pytest.mark.parametrize("n_topics", [1, 3, 17])
def test_documents_leave_no_trace_in_the_next(n_topics):
    """Every number of distinct words, up to the whole vocabulary, and lengths of all sizes."""
    rng = np.random.default_rng(0)
    topics, ones = rng.dirichlet(np.ones(21), n_topics), np.ones(n_topics)
    counts = rng.permutation(np.tri(22, 21, -1, int) * rng.choice([1, 2, 300], (22, 1)))
    for model in (
        with_topics(GibbsLDA(n_topics), topics, alpha_=ones / 10),
        with_topics(FlexibleLDA(n_topics), topics, alpha_=ones / 10, tau_=3, p_=ones / n_topics),
        focused(topics, ones / 3, ones),
    ):
        alone = np.vstack([model.transform([row]) for row in counts])
        assert np.array_equal(model.transform(counts), alone)
