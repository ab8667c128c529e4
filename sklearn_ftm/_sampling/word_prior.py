"""The prior on topics' word distributions (eta), and how it is learned."""

from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from .._engine import _scalar
from .._utils.threads import Threads
from .._utils.validation import TINY
from .corpus import Vocabulary
from .document_prior import padded
from .variates import draw_rates

_SHAPE = 0.5  # of eta's prior: at 1, it would favour the rarest words too much
_WORDS_PER_TASK = 2048


@dataclass(frozen=True)
class WordPrior:
    """Topic k's words are Dirichlet(eta + pseudo_counts[:, k]), over a corpus's words."""

    eta: np.ndarray
    unseen: np.ndarray | float = 0.0  # each topic's prior mass on words outside the corpus
    pseudo_counts: np.ndarray | None = None  # shaped like the chain's counts
    learned: bool = False

    @classmethod
    def of(
        cls, given: np.ndarray | None, vocabulary: Vocabulary, start: np.ndarray | float
    ) -> "WordPrior":
        """The given prior, or else one that is learned from `start`."""
        if given is None:
            return cls(np.full(len(vocabulary), start, np.float32), learned=True)
        return cls.given(given, vocabulary.columns)

    @classmethod
    def given(cls, prior: np.ndarray, vocabulary: np.ndarray) -> "WordPrior":
        """A fixed prior, from one value per word or a topics x words array."""
        eta = prior if prior.ndim == 1 else prior.min(axis=0)
        unseen = np.delete(prior, vocabulary, axis=-1).sum(axis=-1)
        pseudo_counts = None
        if prior.ndim == 2:
            pseudo_counts = np.zeros((len(vocabulary), padded(len(prior))), np.float32)
            pseudo_counts[:, : len(prior)] = (prior - eta)[:, vocabulary].T
        return cls(eta[vocabulary].astype(np.float32), unseen, pseudo_counts)

    def with_counts(self, counts: np.ndarray) -> "WordPrior":
        """This prior plus a table that is shaped like the chain's counts, which it takes over."""
        pseudo_counts = np.ascontiguousarray(counts, np.float32)
        if self.pseudo_counts is not None:
            pseudo_counts += self.pseudo_counts
        return replace(self, pseudo_counts=pseudo_counts)

    def totals(self, n_topics: int) -> np.ndarray | float:
        total = self.eta.sum(dtype=np.float64) + self.unseen
        if self.pseudo_counts is None:
            return total
        return total + self.pseudo_counts.sum(axis=0, dtype=np.float64)[:n_topics]

    def redrawn(
        self, counts: np.ndarray, totals: np.ndarray, rng: np.random.Generator, threads: Threads
    ) -> "WordPrior":
        """One Gibbs step for eta_w ~ Gamma(1/2, rate), rate ~ Gamma(1, 0.01)."""
        seed = int(rng.integers(2**63))
        bounds = [*range(0, len(counts), _WORDS_PER_TASK), len(counts)]
        tables = threads.map(
            lambda words: _scalar.word_tables(counts, self.eta, *words, seed), [*pairwise(bounds)]
        )
        mass = self.eta.sum(dtype=np.float64)
        exposure = draw_rates(totals[totals > 0], mass + self.unseen, rng).sum()
        rate = rng.gamma(1 + _SHAPE * len(counts)) / (0.01 + mass)
        eta = rng.standard_gamma(_SHAPE + np.concatenate(tables)) / (rate + exposure)
        return replace(self, eta=eta.clip(TINY).astype(np.float32))


def spread_eta(eta: np.ndarray, vocabulary: np.ndarray, n_words: int) -> np.ndarray:
    """A learned eta over all words. Those unseen get the least value, or less if they are many."""
    n_unseen = max(1, n_words - len(vocabulary))
    spread = np.full(n_words, min(eta.min(), 0.01 * eta.sum() / n_unseen))
    spread[vocabulary] = eta
    return spread
