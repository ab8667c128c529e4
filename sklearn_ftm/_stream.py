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
    """`slots` says where each of the past's topics is. It follows them through merges."""

    def __init__(
        self, corpus: Corpus, threads: Threads, past: Past, rng: np.random.Generator
    ) -> None:
        self.past = past
        self.slots = np.arange(past.counts.shape[1])
        room = min(_MAX_PAST_TOKENS, 2**31 - 1 - corpus.n_tokens) * 0.99
        scale = np.float32(min(1, room / (past.counts.sum(dtype=np.float64) + 1)))
        noise = rng.random(past.counts.shape, np.float32)
        self._rounded = (past.counts * scale + noise).astype(np.int32)
        super().__init__(corpus, threads, len(self.slots))
        self.n_documents += past.n_documents

    def recount(self, n_topics: int) -> None:
        super().recount(n_topics)
        self._add_by_slot(self.counts, self._rounded.astype(self.counts.dtype))
        np.add.at(self.totals, self.slots, self._rounded.sum(axis=0))

    def largest_count(self) -> int:
        # Rounding up can add one to each of a word's topics.
        return super().largest_count() + len(self.slots)

    def reassign(
        self, first_child: np.ndarray, n_children: np.ndarray, piece: int = 1, seed: int = 0
    ) -> None:
        self.slots = first_child[self.slots]
        super().reassign(first_child, n_children, piece, seed)

    def resample_documents(
        self,
        prior: DocumentPrior,
        word_prior: WordPrior,
        seed: int,
        hidden_mass: np.ndarray | None = None,
    ) -> DocumentStatistics:
        sums = np.array(super().resample_documents(prior, word_prior, seed, hidden_mass))
        by_slot = np.zeros_like(sums)
        self._add_by_slot(by_slot, self.past.statistics)
        past, exposure = DocumentStatistics(*by_slot), self.past.statistics[-1, 0]
        # Merged topics may have been on in the same documents.
        past.n_on.clip(max=self.past.n_documents, out=past.n_on)
        past.exposure_on.clip(max=exposure, out=past.exposure_on)
        past.exposure[:] = exposure
        return DocumentStatistics(*(sums + by_slot))

    def add_expected_counts(
        self, prior: DocumentPrior, word_prior: WordPrior, out: np.ndarray
    ) -> None:
        super().add_expected_counts(prior, word_prior, out)
        self._add_by_slot(out, self.past.counts)

    def _add_by_slot(self, out: np.ndarray, columns: np.ndarray) -> None:
        np.add.at(out, (slice(None), self.slots), columns)
