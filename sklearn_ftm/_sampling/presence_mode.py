"""The most probable presence (pi) and weight (phi) of focused topics, given the tokens' topics.

A Gibbs step moves them little, since each document's present topics and its rate pin them down.
Here both are summed out. Given the rate, topics are independent, so a document's probability is
an integral over one variable, and one table of topics x rates serves all documents.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse
from scipy.optimize import minimize
from scipy.special import digamma, expit, gammaln, logit

_RATES = np.geomspace(3e-3, 100, 96)
_EVALUATIONS = 12


def main_documents(counts: sparse.csr_array) -> tuple[np.ndarray, np.ndarray]:
    """The share of documents that each topic is mostly in, and its share of them.

    Documents are weighted by the topic's share, so that stray tokens count for little.
    """
    shares = sparse.diags_array(1 / counts.sum(axis=1)) @ counts
    total, squares = shares.sum(axis=0), shares.power(2).sum(axis=0)
    return total**2 / squares / counts.shape[0], squares / total


@dataclass(frozen=True)
class PresencePosterior:
    """A density over the log odds of pi, and the log of phi less `least_weight`."""

    counts: sparse.csr_array  # documents x topics
    rate: float  # if lengths are modelled; 0 if they are given
    allows_empty: bool  # whether draws without a topic are set aside
    gamma: float
    scale: float
    least_weight: np.ndarray

    def mode(self, pi: np.ndarray, phi: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Climb for a while from these values."""
        stretch = np.tile(np.sqrt(1 + self._used.sum(axis=0)), 2)  # evens out the curvature
        start = np.r_[logit(pi.clip(1e-9, 0.999)), np.log((phi - self.least_weight).clip(1e-3))]

        def loss(x: np.ndarray) -> tuple[float, np.ndarray]:
            value, gradient = self.log_density(*np.split((x / stretch).clip(-30, 15), 2))
            return -value, -gradient / stretch

        options = {"maxfun": _EVALUATIONS}
        best = minimize(loss, start * stretch, jac=True, method="L-BFGS-B", options=options).x
        log_odds, log_excess = np.split((best / stretch).clip(-30, 15), 2)
        return expit(log_odds), self.least_weight + np.exp(log_excess)

    def log_density(self, log_odds: np.ndarray, log_excess: np.ndarray) -> tuple[float, np.ndarray]:
        """The value, up to a constant, and its gradient."""
        rates, by_length = self._nodes
        n_documents, excess = self.counts.shape[0], np.exp(log_excess)
        phi = self.least_weight + excess
        silent = log_odds[:, None] - np.outer(phi, rates)  # log odds of presence without a token
        unused = np.logaddexp(0, silent)
        table = self._used @ (silent - unused).astype(np.float32) + by_length
        table += unused.sum(axis=0).astype(np.float32)
        peaks = table.max(axis=1, keepdims=True)
        table -= peaks
        np.exp(table.clip(-50, out=table), out=table)
        sums = table.sum(axis=1, keepdims=True)
        table /= sums
        speaking = self._used.T @ table
        present = speaking + (table.sum(axis=0, dtype=np.float64) - speaking) * expit(silent)

        log_none = -np.logaddexp(0, log_odds).sum()
        some = -np.expm1(log_none) if self.allows_empty else 1.0
        topics, sizes, repeats = self._cells
        shapes = phi[topics]
        value = (
            np.sum(peaks + np.log(sums), dtype=np.float64)
            + repeats @ (gammaln(shapes + sizes) - gammaln(shapes))
            + (n_documents + 1) * log_none
            - (n_documents - 1) * np.log(some)
            + np.sum(self.gamma * log_excess - excess / self.scale)
        )
        slopes = digamma(shapes + sizes) - digamma(shapes)
        pulls = np.bincount(topics, repeats * slopes, len(phi))
        by_pi = present.sum(axis=1) - expit(log_odds) * (2 + (n_documents - 1) / some)
        by_phi = excess * (pulls - present @ rates - 1 / self.scale) + self.gamma
        return float(value), np.r_[by_pi, by_phi]

    @cached_property
    def _used(self) -> sparse.csr_array:
        return self.counts.astype(bool).astype(np.float32)

    @cached_property
    def _cells(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Each pair of a topic and a count that occurs, and its number of documents."""
        n_topics = self.counts.shape[1]
        codes = self.counts.data.astype(np.int64) * n_topics + self.counts.indices
        codes, repeats = np.unique(codes, return_counts=True)
        return codes % n_topics, codes // n_topics, repeats

    @cached_property
    def _nodes(self) -> tuple[np.ndarray, np.ndarray]:
        """The rates to sum over, and their log weights in each document."""
        rates = np.array([self.rate]) if self.rate else _RATES
        log_weights = np.outer(self.counts.sum(axis=1) - 1, np.log(-np.expm1(-rates)))
        return rates, (log_weights + np.log(rates)).astype(np.float32)
