"""The focused model's prior on topic proportions, with presence summed out of the sweeps."""

from collections.abc import Mapping
from dataclasses import dataclass
from math import lgamma
from typing import Any

import numpy as np
from scipy.special import betaln, digamma

from .._engine import _scalar
from .._utils.validation import TINY
from .chain import DocumentStatistics
from .dirichlet import draw_concentration
from .document_prior import DocumentPrior, Kind
from .presence_mode import PresencePosterior, main_documents
from .proportions import NUMBER, PER_TOPIC, Parameters, Proportions, Saved, Statistics
from .unbounded import MAX_SLOTS, add_topics
from .variates import slice_sample

LEAST_WEIGHT = 0.1  # below it, only the product of pi and phi could be learned
WIDE_SCALE = 5.0  # so that the prior does not shrink large weights
FILLING = 3.0  # times less of its documents that a topic leaves to others than the median topic
MOST_RAISED = 10.0  # or a topic that is truly light would push all weights up without end
MOST_EMPTY = 10  # draws per document; by then nearly every document has one topic
_MAX_CANDIDATES = 8 * MAX_SLOTS
_SETTLING_DOCUMENTS = 4096


@dataclass
class FocusedProportions(Proportions):
    """Topic k is present with probability pi_k; those present are Dirichlet(phi).

    A learned alpha comes with a learned number of draws from the buffet that took no topic, and so
    gave no document. A learned gamma comes with a wider prior on phi, and a least value.
    """

    SAVED = {
        "alpha_": Saved("alpha", (NUMBER,)),
        "gamma_": Saved("gamma", (NUMBER,)),
        "topic_presence_": Saved("pi", (PER_TOPIC,)),
        "topic_weight_": Saved("phi", (PER_TOPIC,)),
        "_empty_draws": Saved("empty_draws", (NUMBER,)),
    }

    alpha: float
    gamma: float
    pi: np.ndarray  # in all draws, the empty ones too
    phi: np.ndarray
    rate: float = 0.0
    empty_draws: float = 0.0  # per document
    raised: np.ndarray | float = 0.0  # each topic's least weight, over the usual one
    threshold: float = 0.0

    @classmethod
    def from_dirichlet(cls, shapes: np.ndarray) -> "FocusedProportions":
        pi = np.minimum(shapes, 0.9)
        return cls(1.0, 1 / WIDE_SCALE, pi, shapes / pi)

    def parameters(self) -> Parameters:
        """Users are given the presence in documents."""
        presence = np.minimum(self.pi * (1 + self.empty_draws), 1)
        return super().parameters() | {"topic_presence_": presence}

    @classmethod
    def from_parameters(cls, parameters: Parameters, **settings: Any) -> "FocusedProportions":
        pi = parameters["topic_presence_"] / (1 + parameters["_empty_draws"])
        return super().from_parameters(parameters | {"topic_presence_": pi}, **settings)

    @staticmethod
    def total_shape(given: Mapping[str, Any]) -> float | None:
        return given["alpha"] * given["gamma"] if {"alpha", "gamma"} <= set(given) else None

    @staticmethod
    def log_odds_of_topic(given: Mapping[str, Any]) -> float:
        return np.log(given.get("alpha", 1))

    @property
    def _least_weight(self) -> float:
        return 0.0 if "gamma" in self.fixed else LEAST_WEIGHT

    @property
    def _least_weights(self) -> np.ndarray:
        return np.full(len(self.pi), self._least_weight) + self.raised * ("gamma" not in self.fixed)

    @property
    def _scale(self) -> float:
        return 1.0 if "gamma" in self.fixed else WIDE_SCALE

    @property
    def _allows_empty(self) -> bool:
        return "alpha" not in self.fixed and not self.rate

    def document_prior(self) -> DocumentPrior:
        active = self.pi > self.threshold
        return DocumentPrior(
            np.zeros(len(self.pi)), Kind.PRESENCE, self.phi, self.pi, self.rate, active
        )

    def settle(self, statistics: Statistics, is_first: bool) -> None:
        counts = statistics.sample_counts(_SETTLING_DOCUMENTS)
        seen = np.flatnonzero(counts.sum(axis=0))
        counts = counts[:, seen]
        pi, shares = main_documents(counts)
        rest = 1 - shares + 0.02  # never nothing, for its ratios
        if is_first:
            self.pi[seen], self.phi[seen] = pi, np.median(rest) / rest
        # A topic that fills its documents could also be present in many, and speak only where no
        # other is. That reading is ruled out: such a topic must outweigh the median one.
        is_filling = FILLING * rest < np.median(rest)
        self.raised = np.zeros(len(self.pi))
        self.raised[seen[is_filling]] = min(FILLING * np.median(self.phi[seen]), MOST_RAISED)
        prior = self.gamma, self._scale, self._least_weights[seen]
        posterior = PresencePosterior(counts, self.rate, self._allows_empty, *prior)
        self.pi[seen], self.phi[seen] = posterior.mode(self.pi[seen], self.phi[seen])
        if self._allows_empty:
            # The likelihood is flat once documents have one topic, so the odds may be too high.
            odds = 1 / np.expm1(-np.log1p(-self.pi).sum())
            self.empty_draws = min(odds, MOST_EMPTY / 2)
            self.pi *= (1 + odds) / (1 + self.empty_draws)
        for _ in range(2):  # the rates must follow
            statistics.draw_sums(self.document_prior())

    def update(self, statistics: Statistics, rng: np.random.Generator) -> None:
        n_documents, used = statistics.n_documents, statistics.sizes > 0
        n_empty = round(self.empty_draws * n_documents) if self._allows_empty else 0
        self.pi = self.pi * used
        hidden_pi, hidden_excess, hidden_mass = self._draw_hidden_topics(statistics, n_empty, rng)
        sums = statistics.draw_sums(self.document_prior(), hidden_mass)
        n_on = np.maximum(sums.n_on, 1)  # empty slots are about to be overwritten
        if self._allows_empty:
            n_empty = self._draw_empty(n_empty, n_documents, n_on[used], hidden_pi, rng)
        self.empty_draws, n_draws = n_empty / n_documents, n_documents + n_empty
        self.pi = rng.beta(n_on, 1 + n_draws - n_on)
        excess = self._draw_weights(sums, rng)
        every_excess = np.concatenate([excess[used], hidden_excess])
        if "alpha" not in self.fixed:
            harmonic = digamma(n_draws + 1) + np.euler_gamma
            self.alpha = float(draw_concentration(len(every_excess), harmonic, rng))
        if "gamma" not in self.fixed:
            self._draw_gamma(every_excess / self._scale, rng)
        # Where a price makes new topics rare, a low threshold is free, and freezes fewer old ones.
        self.threshold = min(0.01, 0.5 / n_draws) * max(np.exp(-self.price), 1e-3)
        new_pi, new_phi = self._draw_unused_topics(statistics, n_empty, rng)
        raised = self.raised * used, np.zeros(len(new_pi))
        self.pi, self.phi, self.raised = add_topics(
            statistics.sizes, self.max_topics, (self.pi, new_pi), (self.phi, new_phi), raised
        )

    def _draw_empty(
        self,
        n_empty: int,
        n_documents: int,
        n_on: np.ndarray,
        hidden_pi: np.ndarray,
        rng: np.random.Generator,
    ) -> int:
        """The number of empty draws, with pi of the topics that hold tokens summed out."""
        log_none_hidden = np.log1p(-hidden_pi).sum()

        def log_density(x: float) -> float:
            n, n_draws = int(x), n_documents + int(x)
            if n > MOST_EMPTY * n_documents:
                return -np.inf
            orders = lgamma(n_draws) - lgamma(n + 1)
            others = n * log_none_hidden - self.alpha * digamma(n_draws + 1)
            return orders + others + betaln(n_on, 1 + n_draws - n_on).sum()

        start = min(n_empty, MOST_EMPTY * n_documents) + rng.random()
        return int(slice_sample(log_density, start, rng))

    def _draw_weights(self, sums: DocumentStatistics, rng: np.random.Generator) -> np.ndarray:
        """Redraw phi, and return its excess over the least weight."""
        least = self._least_weights
        share = 1 - least / self.phi.clip(least + TINY)
        tables = rng.binomial(sums.tables.astype(np.int64), share)
        excess = rng.standard_gamma(self.gamma + tables) / (1 / self._scale + sums.exposure_on)
        self.phi = least + excess
        return excess

    def _draw_gamma(self, variates: np.ndarray, rng: np.random.Generator) -> None:
        slope = np.log(np.maximum(variates, 1e-300)).sum() - 0.1
        self.gamma = slice_sample(
            lambda gamma: gamma * slope - len(variates) * lgamma(gamma), self.gamma, rng
        )

    def _draw_hidden_topics(
        self, statistics: Statistics, n_empty: int, rng: np.random.Generator
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Topics that are present but hold no token: pi, phi's excess, and phi's sum by document.

        Draw j from the buffet is the first to take Poisson(alpha / j) topics. Empty ones go first.
        """
        low, high = np.log1p([n_empty, n_empty + statistics.n_documents])
        n_candidates = rng.poisson(min(self.alpha * (high - low) / np.log(2), _MAX_CANDIDATES))
        first = np.exp(rng.uniform(low, high, n_candidates)).astype(np.int64).clip(n_empty + 1)
        first = first[rng.random(n_candidates) * first * np.log1p(1 / first) < np.log(2)]
        pi, excess = rng.beta(1, first), rng.gamma(self.gamma, self._scale, len(first))
        phi = self._least_weight + excess
        unused, mass = _simulate(statistics, pi, phi, first - 1 - n_empty, rng)
        return pi[unused], excess[unused], mass

    def _draw_unused_topics(
        self, statistics: Statistics, n_empty: int, rng: np.random.Generator
    ) -> tuple[np.ndarray, np.ndarray]:
        """Pi and phi of the topics above the threshold that hold no token."""
        span = -np.log(self.threshold)
        n_candidates = rng.poisson(min(self.alpha * span * np.exp(-self.price), _MAX_CANDIDATES))
        pi = np.exp(-rng.uniform(0, span, n_candidates))
        pi = pi[rng.random(n_candidates) < (1 - pi) ** n_empty]
        phi = self._least_weight + rng.gamma(self.gamma, self._scale, len(pi))
        unused, _ = _simulate(statistics, pi, phi, np.full(len(pi), -1), rng)
        return pi[unused], phi[unused]


def _simulate(
    statistics: Statistics,
    pi: np.ndarray,
    phi: np.ndarray,
    first: np.ndarray,
    rng: np.random.Generator,
) -> tuple[np.ndarray, np.ndarray]:
    mass = np.zeros(len(statistics.rates), np.float32)
    seed = int(rng.integers(2**63))
    return _scalar.unused_columns(
        pi, phi, first, statistics.rates, statistics.n_documents, seed, mass
    ), mass
