"""Least squares, with errors that hold for skewed shares and clustered documents."""

from dataclasses import dataclass

import numpy as np
from statsmodels.regression.linear_model import OLS


@dataclass(frozen=True)
class Estimate:
    coefficients: np.ndarray
    robust: np.ndarray  # their covariance, by leaving out each document or cluster
    classical: np.ndarray  # the same, if all documents and all clusters scatter alike

    def variances(self, weights: np.ndarray) -> np.ndarray:
        """The variance of each row of `weights` times the coefficients: the larger of the two.

        The robust one alone is far too small for a small group that happens to lack a rare topic.
        """
        both = weights @ np.array([self.robust, self.classical])
        return (both * weights).sum(axis=-1).max(axis=0)


class ClusterJackknife:
    """CRV3 for an orthonormal design. Unlike statsmodels', it inverts once for all outcomes."""

    def __init__(self, basis: np.ndarray, clusters: np.ndarray) -> None:
        _, self.clusters, sizes = np.unique(clusters, return_inverse=True, return_counts=True)
        self.pulls = np.empty_like(basis)
        for rows in np.split(np.argsort(clusters, kind="stable"), np.cumsum(sizes)[:-1]):
            left, roots, right = np.linalg.svd(basis[rows], full_matrices=False)
            self.pulls[rows] = left * (roots / (1 - roots**2)) @ right

    def covariance(self, residuals: np.ndarray) -> np.ndarray:
        shifts = np.array([np.bincount(self.clusters, each * residuals) for each in self.pulls.T])
        return shifts @ shifts.T * (1 - 1 / shifts.shape[1])


class Regression:
    def __init__(self, matrix: np.ndarray, clusters: np.ndarray | None) -> None:
        self.clusters = clusters
        self.basis, triangle = np.linalg.qr(matrix)  # a year and its square are nearly collinear
        self.to_terms = np.linalg.inv(triangle)
        self.jackknife = None if clusters is None else ClusterJackknife(self.basis, clusters)

    def fit(self, outcome: np.ndarray) -> Estimate:
        fit = OLS(outcome, self.basis, hasconst=True).fit()
        classical = fit.cov_params()
        if self.clusters is None or self.jackknife is None:
            robust = fit.get_robustcov_results("HC3").cov_params()
        else:
            robust = self.jackknife.covariance(fit.resid)
            classical = classical + self._from_clusters(fit.resid, self.clusters)
        covariances = self.to_terms @ np.array([robust, classical]) @ self.to_terms.T
        return Estimate(self.to_terms @ fit.params, *covariances)

    def _from_clusters(self, residuals: np.ndarray, clusters: np.ndarray) -> np.ndarray:
        """What one covariance between any two documents of a cluster adds (Moulton, 1986)."""
        sizes = np.bincount(clusters)
        products = (np.bincount(clusters, residuals) ** 2).sum() - residuals @ residuals
        shared = max(0, products) / max(1, int(sizes @ (sizes - 1)))
        sums = np.array([np.bincount(clusters, column) for column in self.basis.T])
        return shared * (sums @ sums.T - np.eye(len(sums)))
