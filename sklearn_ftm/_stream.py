"""A chain on one batch, in which all earlier batches stand as fixed counts."""

from dataclasses import dataclass

import numpy as np

from ._chain import Chain, DocumentStatistics
from ._corpus import Corpus
from ._document_prior import DocumentPrior
from ._threads import Threads
from ._word_prior import WordPrior

# The kernels count in 32 bits, so a longer past is scaled down to this many tokens.
_MAX_PAST_TOKENS = 2**30


@dataclass
class Past:
    """What earlier batches taught, with one column per topic that they reported."""

    counts: np.ndarray  # the corpus's words x topics
    statistics: np.ndarray  # the rows of their DocumentStatistics
    n_documents: int


class StreamChain(Chain):
    """The past's topics hold the first slots, and never move."""

    def __init__(
        self, corpus: Corpus, threads: Threads, past: Past, rng: np.random.Generator
    ) -> None:
        self.past = past
        self.n_past_topics = past.counts.shape[1]
        room = min(_MAX_PAST_TOKENS, 2**31 - 1 - corpus.n_tokens) * 0.99
        scale = np.float32(min(1, room / (past.counts.sum(dtype=np.float64) + 1)))
        noise = rng.random(past.counts.shape, np.float32)
        rounded = (past.counts * scale + noise).astype(np.int32)
        empty = np.flatnonzero(~rounded.any(axis=0))  # a slot with no token would be given away
        rounded[past.counts[:, empty].argmax(axis=0), empty] = 1
        self._past_totals = rounded.sum(axis=0, dtype=np.int32)
        self._rounded = rounded.astype(self._count_type(corpus))
        super().__init__(corpus, threads)
        self.n_documents += past.n_documents

    def recount(self, n_topics: int) -> None:
        super().recount(max(n_topics, self.n_past_topics))
        self.counts[:, : self.n_past_topics] += self._rounded
        self.totals[: self.n_past_topics] += self._past_totals

    def resample_documents(
        self,
        prior: DocumentPrior,
        word_prior: WordPrior,
        seed: int,
        hidden_mass: np.ndarray | None = None,
    ) -> DocumentStatistics:
        sums = super().resample_documents(prior, word_prior, seed, hidden_mass)
        past = DocumentStatistics(*self.past.statistics)
        for row, past_row in zip(sums, past, strict=True):
            row[: self.n_past_topics] += past_row
        sums.exposure[self.n_past_topics :] += past.exposure[0]
        return sums

    def add_past_counts(self, out: np.ndarray) -> None:
        out[:, : self.n_past_topics] += self.past.counts
