"""A batch's chain, wrapped with the frozen topics of all earlier batches."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from .._inference.topics import Topics
from .._sampling.chain import DocumentStatistics
from .._sampling.corpus import Corpus
from .._sampling.document_prior import DocumentPrior
from .._sampling.local_chain import LocalChain
from .._sampling.word_prior import WordPrior
from .._utils.memory import pieces
from .._utils.threads import Threads

# The kernels count in 32 bits, so a longer past is scaled down to this many tokens.
_MAX_PAST_TOKENS = 2**30


def row_pieces(n_rows: int) -> list[slice]:
    """Ranges of a table's rows, so that copies of them stay in the cache."""
    return pieces(n_rows, 128)


class StreamChain:
    """A `Chain` whose first slots also hold the past's counts, which never move.

    It has only the batch's own words, whose `vocabulary.counts` include the past's. The other
    words count through the topics' totals.
    """

    def __init__(
        self, corpus: Corpus, threads: Threads, past: Topics, rng: np.random.Generator
    ) -> None:
        self.vocabulary, self.n_tokens = corpus.vocabulary, corpus.n_tokens
        self.n_documents = corpus.n_documents + past.n_documents
        self._n_frozen = len(past)
        n_holding = past.frequency * past.n_documents
        self._frozen_presence = np.array([n_holding, n_holding * past.dominance])
        self._frozen_sums = DocumentStatistics(*past.statistics)
        columns = self.vocabulary.columns
        room = min(_MAX_PAST_TOKENS, 2**31 - 1 - corpus.n_tokens) * 0.99
        scale = np.float32(min(1, room / (past.sizes.sum() + 1)))
        most_in_batch = (self.vocabulary.counts - past.table_counts[columns]).max()
        largest = int(past.components.max() * scale) + 2 + most_in_batch
        self._batch = batch = LocalChain.start(corpus, threads, largest)
        # Windows on one row of noise are independent within each word, and within each topic.
        noise = rng.random(len(columns) + len(past) - 1, np.float32)
        windows = sliding_window_view(noise, len(past))
        self._frozen = np.empty(windows.shape, batch.counts.dtype)
        for rows in row_pieces(len(windows)):
            self._frozen[rows] = past.counts(columns[rows]) * scale + windows[rows]
        least = self._frozen.sum(axis=0, dtype=np.int32).clip(1)  # an empty slot is given away
        self.frozen_sizes = np.maximum(np.rint(past.sizes * scale), least).astype(np.int32)
        self._add_frozen()

        # These steps read the counts, and need not know whose they are.
        self.resize, self.sweep = batch.resize, batch.sweep
        self.sample_counts = batch.sample_counts
        self.draw_word_prior, self.count_company = batch.draw_word_prior, batch.count_company
        self.add_expected_counts, self.word_counts = batch.add_expected_counts, batch.word_counts

    @property
    def sizes(self) -> np.ndarray:
        return self._batch.sizes

    @property
    def rates(self) -> np.ndarray:
        return self._batch.rates

    def reassign(self, first_child: np.ndarray, n_children: np.ndarray, seed: int = 0) -> None:
        self._batch.reassign(first_child, n_children, seed)
        self._add_frozen()

    def cluster(self, n_topics: int, rng: np.random.Generator) -> None:
        """Only the new topics are clusters. The frozen ones win their tokens back in the sweeps."""
        new = np.arange(self._n_frozen, n_topics)
        self._batch.cluster(len(new), rng)
        self.reassign(new, np.ones_like(new))

    def resample_documents(
        self, prior: DocumentPrior, seed: int, hidden_mass: np.ndarray | None = None
    ) -> DocumentStatistics:
        sums = self._batch.resample_documents(prior, seed, hidden_mass)
        for row, frozen_row in zip(sums, self._frozen_sums, strict=True):
            row[: self._n_frozen] += frozen_row
        sums.exposure[self._n_frozen :] += self._frozen_sums.exposure[0]
        return sums

    def evidence_apart(self, prior: DocumentPrior, word_prior: WordPrior) -> np.ndarray:
        evidence = self._batch.evidence_apart(prior, word_prior)
        evidence[:, : self._n_frozen, : self._n_frozen] = np.inf
        return evidence

    def count_presence(self) -> np.ndarray:
        presence = self._batch.count_presence()
        presence[:, : self._n_frozen] += self._frozen_presence
        return presence

    def _add_frozen(self) -> None:
        batch = self._batch
        batch.resize(max(batch.n_topics, self._n_frozen))
        batch.counts[:, : self._n_frozen] += self._frozen
        batch.totals[: self._n_frozen] += self.frozen_sizes
