"""A stream's frozen topics: what they bring to a batch's chain, and how the batch joins them."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from .._inference.topics import Topics, stored
from .._sampling.chain import DocumentStatistics
from .._sampling.corpus import Vocabulary
from .._sampling.sampler import Priors
from .._utils.memory import check_memory, pieces
from .averaging import Estimate


def row_pieces(n_rows: int) -> list[slice]:
    """Ranges of a table's rows, so that copies of them stay in the cache."""
    return pieces(n_rows, 256)


def overlaps(first: Topics, second: Topics) -> np.ndarray:
    """The Bhattacharyya coefficient of each pair of topics: 1 if the same, and 0 if disjoint."""
    sums = np.zeros((len(first), len(second)))
    for words in row_pieces(first.components.shape[1]):
        sums += np.sqrt(first.components.T[words]).T @ np.sqrt(second.components.T[words])
    return sums / np.sqrt(np.outer(first.totals, second.totals))


@dataclass
class Past:
    """Frozen topics, in the first slots of a chain.

    The past is forgotten by weight, and loses no token: where a batch counts `recency` times as
    much, the sum is scaled back to the true number of documents, or of a topic's tokens. So a topic
    that the batch does not use stays as it was.
    """

    topics: Topics
    words: Vocabulary  # the batch's, whose counts include the past's
    slots: np.ndarray  # by topic. Two that have been merged share one.
    named: Collection[int] = ()  # topics, which are never merged
    recency: int = 1

    def __len__(self) -> int:
        return int(self.slots.max()) + 1

    def pooled(self, values: np.ndarray) -> np.ndarray:
        """Values by topic, summed by slot."""
        if len(self) == len(self.slots):
            return values
        order = np.argsort(self.slots, kind="stable")
        firsts = np.searchsorted(self.slots[order], range(len(self)))
        return np.add.reduceat(values[..., order], firsts, axis=-1, dtype=values.dtype)

    def with_statistics(self, sums: DocumentStatistics, n_documents: int) -> DocumentStatistics:
        """The sums over the past's documents, and over so many of a batch."""
        n_past, exposure = self.topics.n_documents, self.topics.statistics[-1, 0]
        frozen = DocumentStatistics(*self.pooled(self.topics.statistics))
        n_on, exposure_on = frozen.n_on.clip(max=n_past), frozen.exposure_on.clip(max=exposure)
        both = self.recency * np.array(sums)
        both[:-1, : len(self)] += frozen._replace(n_on=n_on, exposure_on=exposure_on)[:-1]
        both[-1] += exposure  # every slot is exposed in every document
        scale = (n_past + n_documents) / (n_past + self.recency * n_documents)
        return DocumentStatistics(*both * scale)

    def presence(self) -> np.ndarray:
        """As in `Chain.count_presence`."""
        frequency = self.topics.frequency
        shares = self.pooled(np.array([frequency, frequency * self.topics.dominance]))
        return shares.clip(max=1) * self.topics.n_documents

    def losses(self) -> np.ndarray:
        """For each pair of slots, about the log-likelihood that their tokens lose by a merge."""
        losses = self.pooled(self.pooled(self._losses).T) / self.recency
        named = self.slots[list(self.named)]
        losses[named] = losses[:, named] = np.inf
        return losses

    @cached_property
    def _losses(self) -> np.ndarray:
        sizes, distances = self.topics.sizes, 1 - overlaps(self.topics, self.topics)
        return 4 * distances * np.outer(sizes, sizes) / (sizes + sizes[:, None]).clip(1)

    def joined(self, estimate: Estimate, priors: Priors, word_counts: np.ndarray) -> Topics:
        """The past and a batch together. The rows of other words than the batch's are copied."""
        past, words = self.topics, self.words
        slots = np.flatnonzero(estimate.lasting | (np.arange(len(estimate.lasting)) < len(self)))
        rows = estimate.take_counts(slots)
        self._add_counts(rows)
        stability = np.full(len(slots), np.nan)
        stability[self.slots] = past.stability
        eta = np.atleast_2d(past.word_prior).min(axis=0) if priors.eta is None else priors.eta
        own_eta = estimate.eta if priors.eta is None else eta[..., words.columns]
        topics = estimate.to_topics(slots, priors, rows, own_eta, words.counts, stability)
        if len(words) < words.n_columns:
            by_word = self._table(len(slots), eta)
            by_word[words.columns] = rows
            components, totals = stored(by_word.T)
            topics = replace(topics, components=components, totals=totals)
        eta[..., words.columns] = own_eta
        table_counts = past.table_counts.astype(np.int64)
        table_counts[words.columns] = words.counts
        return replace(
            topics,
            word_prior=eta,
            word_counts=past.word_counts + word_counts,
            table_counts=table_counts,
            burstiness=past.burstiness,
        )

    def _add_counts(self, rows: np.ndarray) -> None:
        """Add the past's counts to a batch's, which are its words x slots."""
        rows = rows[:, : len(self)]
        old, new = self.pooled(self.topics.sizes) + 1, rows.sum(axis=0)
        scale = ((old + new) / (old + self.recency * new)).astype(np.float32)
        for part in row_pieces(len(rows)):
            frozen = self.pooled(self.topics.counts(self.words.columns[part]))
            rows[part] = (frozen + self.recency * rows[part]) * scale

    def _table(self, n_topics: int, eta: np.ndarray) -> np.ndarray:
        """A copy of the components by word, with so many slots and this prior."""
        past, n_columns = self.topics, eta.shape[-1]
        purpose = f"A table of {n_columns:,} words x {n_topics:,} topics"
        check_memory(4 * n_columns * n_topics, purpose)
        if n_topics == len(self) == len(past) and np.array_equal(eta, past.word_prior):
            return past.components.T.copy()
        by_word = np.empty((n_columns, n_topics), np.float32)
        for words in row_pieces(n_columns):
            by_word[words] = np.atleast_2d(eta).T[words]
            by_word[words, : len(self)] += self.pooled(past.counts(words))
        return by_word
