"""The fold-in against exact posteriors, from two tokens to 30,000."""

from itertools import product

import numpy as np
import pytest
from scipy.special import gammaln

from sklearn_ftm import FlexibleLDA, FocusedTopicModel, GibbsLDA

OVERLAPPING = np.array([[0.6, 0.3, 0.05, 0.05], [0.1, 0.5, 0.3, 0.1], [0.05, 0.05, 0.2, 0.7]])


def with_topics(model, topics, **attributes):
    model._set_topics(np.maximum(topics, 1e-12), np.ones(topics.shape[1], np.int64))
    vars(model).update({name: np.asarray(value, float) for name, value in attributes.items()})
    return model


def focused(topics, pi, phi, length="given"):
    model = FocusedTopicModel(document_length=length)
    return with_topics(model, topics, topic_presence_=pi, topic_weight_=phi)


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


SHORT = [[1, 0, 0, 0], [1, 0, 0, 1], [0, 2, 0, 0], [1, 1, 0, 0], [2, 3, 1, 0], [5, 1, 4, 10]]


@pytest.mark.parametrize("length", ["given", "modelled"])
@pytest.mark.parametrize("phi", [[5.0, 1.0, 3.0], [0.5, 0.3, 1.0]])
@pytest.mark.parametrize("counts", SHORT)
def test_focused_short_documents(counts, phi, length):
    pi = [0.3, 0.6, 0.2]
    theta, presence = exact_focused(OVERLAPPING, counts, pi, phi, length)
    model = focused(OVERLAPPING, pi, phi, length)
    assert model.transform([counts])[0] == pytest.approx(theta, abs=0.1)
    assert model.presence_proba([counts])[0] == pytest.approx(presence, abs=0.15)


@pytest.mark.parametrize("tau", [3.0, [0.5, 2.0, 8.0]])
@pytest.mark.parametrize("counts", SHORT)
def test_flexible_short_documents(counts, tau):
    alpha, p = np.array([0.5, 1.0, 0.3]), [0.2, 0.3, 0.5]
    theta, clusters = exact(OVERLAPPING, counts, alpha + np.eye(3) * tau, p)
    model = with_topics(FlexibleLDA(3), OVERLAPPING, alpha_=alpha, tau_=tau, p_=p)
    assert model.transform([counts])[0] == pytest.approx(theta, abs=0.06)
    assert model.cluster_proba([counts])[0] == pytest.approx(clusters, abs=0.1)


@pytest.mark.parametrize("counts", SHORT)
def test_dirichlet_short_documents(counts):
    alpha = np.array([0.5, 1.0, 0.3])
    theta, _ = exact(OVERLAPPING, counts, alpha[None], [1])
    model = with_topics(GibbsLDA(3), OVERLAPPING, alpha_=alpha)
    assert model.transform([counts])[0] == pytest.approx(theta, abs=0.05)


@pytest.mark.parametrize("length", ["given", "modelled"])
@pytest.mark.parametrize("scale", [1, 10])
def test_focused_long_document_of_disjoint_topics(scale, length):
    model = focused(np.eye(3), [0.3, 0.6, 0.2], [5.0, 1.0, 3.0], length)
    counts = np.array([[1320, 1680, 0]]) * scale
    assert model.transform(counts)[0] == pytest.approx([0.44, 0.56, 0], abs=0.001)
    assert model.presence_proba(counts)[0, :2] == pytest.approx(1)


@pytest.mark.parametrize("length", ["given", "modelled"])
def test_focused_long_document_of_overlapping_topics(length):
    rng = np.random.default_rng(0)
    topics = rng.dirichlet(np.full(200, 0.3), 12)
    theta = np.r_[0.6, 0.3, 0.09, 0.01, np.zeros(8)]
    counts = rng.multinomial(30_000, theta @ topics, 5)
    model = focused(topics, np.full(12, 0.3), np.full(12, 2.0), length)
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
