"""The benchmarks' slow estimators against enumeration."""

from itertools import product

import numpy as np
import pytest
from scipy import sparse
from scipy.special import gammaln
from test_fold_in import exact, exact_focused

reference = pytest.importorskip("benchmarks.reference")

TOPICS = np.random.default_rng(0).dirichlet(np.full(5, 0.7), 3)
COUNTS = np.array([[1, 0, 0, 0, 0], [2, 0, 3, 1, 1], [0, 2, 0, 1, 0]])
PHI = np.array([0.05, 1.0, 6.0])


def test_focused_posterior():
    pi = np.array([0.8, 0.3, 0.1])
    model = reference.Model(TOPICS, PHI, pi)
    found = reference.posterior(model, sparse.csr_matrix(COUNTS), 1000, n_chains=150)
    expected = np.stack([exact_focused(TOPICS, counts, pi, PHI) for counts in COUNTS], axis=1)
    assert np.array(found) == pytest.approx(expected, abs=0.01)


def test_dirichlet_posterior():
    model = reference.Model(TOPICS, PHI / 20)
    found, _ = reference.posterior(model, sparse.csr_matrix(COUNTS), 100, n_chains=400)
    expected = [exact(TOPICS, counts, PHI[None] / 20, [1])[0] for counts in COUNTS]
    assert found == pytest.approx(np.array(expected), abs=0.01)


def test_left_to_right():
    alpha, expected = PHI / 2, 0
    for counts in COUNTS:
        words = np.repeat(np.arange(5), counts)
        z = np.array(list(product(range(3), repeat=len(words))))
        priors = np.exp(gammaln(alpha + np.eye(3)[z].sum(axis=1)) - gammaln(alpha)).prod(axis=1)
        expected += np.log(priors @ TOPICS[z, words].prod(axis=1) / priors.sum())
    model = reference.Model(TOPICS, alpha)
    found = reference.left_to_right(model, sparse.csr_matrix(COUNTS), 20_000)
    assert found == pytest.approx(expected, abs=0.02)
