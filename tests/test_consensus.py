"""Pooling several chains."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import sparse

from sklearn_ftm import GibbsLDA
from sklearn_ftm._fitting.consensus import Pool
from sklearn_ftm.datasets import make_lda_corpus
from sklearn_ftm.metrics import match_topics

TOPICS = np.kron(np.eye(4), np.full((5, 1), 10))  # words x topics


def pool_of(*chains):
    counts = [sparse.csr_array(TOPICS[:, list(each)]) for each in chains]
    return Pool(counts, [np.ones(len(each)) for each in chains])


def test_the_consensus_has_the_topics_that_recur():
    counts, shapes = pool_of((0, 1, 2), (2, 0, 1), (1, 2, 0, 3), (0, 1), (1, 0, 2)).consensus(False)
    assert sorted(counts[:, :3].argmax(axis=0) // 5) == [0, 1, 2]
    assert shapes.sum() == pytest.approx(3)


def test_topics_that_a_prior_tells_apart_stay_in_place():
    counts, _ = pool_of((1, 0, 2), (2, 0, 1), (2, 0, 1)).consensus(True)
    assert (counts[:, :3].argmax(axis=0) // 5).tolist() == [2, 0, 1]


def test_equal_topics_still_give_the_number_asked_for():
    _, shapes = pool_of((0, 0, 0), (0, 0, 0)).consensus(False)
    assert len(shapes) == 3
    assert shapes.min() > 0


def test_stability_is_the_mean_cosine_with_each_chains_closest_topic():
    stability = pool_of((0, 1, 2), (0, 1), (0, 2), (0, 1)).stability(TOPICS.astype(np.float32))
    assert_allclose(stability, [1, 0.75, 0.5, 0])


def test_planted_topics_are_stable_and_spare_ones_are_not():
    X, _ = make_lda_corpus(300, 300, 4, 40, random_state=0)
    assert GibbsLDA(4, random_state=0).fit(X).topic_stability_.min() > 0.98
    assert GibbsLDA(16, random_state=0).fit(X).topic_stability_.min() < 0.85
    assert np.isnan(GibbsLDA(4, n_init=1, random_state=0).fit(X).topic_stability_).all()


def test_seeds_agree_more_than_single_chains_do():
    X, _ = make_lda_corpus(500, 400, 30, 30, random_state=0)

    def agreement(n_init):
        models = [GibbsLDA(10, n_init=n_init, random_state=seed).fit(X) for seed in range(6)]
        return np.mean([match_topics(models[i - 1], models[i])[1] for i in range(6)])

    assert agreement(16) > agreement(1) + 0.03
