"""A batch's chain, wrapped with the frozen topics of all earlier batches."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from .._sampling.chain import DocumentStatistics
from .._sampling.corpus import Corpus, Vocabulary
from .._sampling.document_prior import DocumentPrior
from .._sampling.local_chain import LocalChain
from .._sampling.word_prior import WordPrior
from .._utils.threads import Threads
from .schedule import OPTIMISM
from .stream_past import Past, row_pieces

# The kernels count in 32 bits, so a longer past is scaled down to this many tokens.
_MAX_PAST_TOKENS = 2**30


class StreamChain:
    """A `Chain` whose first slots also hold the past's counts, which only a merge can move.

    It has only the batch's own words. The others count through the topics' totals.
    """

    def __init__(
        self, corpus: Corpus, threads: Threads, past: Past, rng: np.random.Generator
    ) -> None:
        self.vocabulary, self.n_tokens = Vocabulary.of(past.words.counts), corpus.n_tokens
        self.past, topics, columns = past, past.topics, past.words.columns
        self.n_documents = corpus.n_documents + topics.n_documents
        room = min(_MAX_PAST_TOKENS, 2**31 - 1 - corpus.n_tokens) * 0.99
        scale = np.float32(min(1, room / (topics.sizes.sum() + 1)))
        largest = self.vocabulary.counts.max() + len(topics)  # each count may be rounded up
        self._batch = batch = LocalChain.start(corpus, threads, largest)
        # Windows on one row of noise are independent within each word, and within each topic.
        noise = rng.random(len(columns) + len(topics) - 1, np.float32)
        windows = sliding_window_view(noise, len(topics))
        self._frozen = np.empty(windows.shape, batch.counts.dtype)
        for rows in row_pieces(len(windows)):
            self._frozen[rows] = topics.counts(columns[rows]) * scale + windows[rows]
        least = self._frozen.sum(axis=0, dtype=np.int32).clip(1)  # an empty slot is given away
        self.frozen_sizes = np.maximum(np.rint(topics.sizes * scale), least).astype(np.int32)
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
        if np.all(n_children[self.past.slots] == 1):
            self.past.slots = first_child[self.past.slots]
        self._add_frozen()

    def cluster(self, n_topics: int, rng: np.random.Generator) -> None:
        """Only the new topics are clusters. The frozen ones win their tokens back in the sweeps."""
        self.past.slots = np.arange(len(self.past.topics))
        new = np.arange(len(self.past), n_topics)
        self._batch.cluster(len(new), rng)
        self._batch.reassign(new, np.ones_like(new))
        self._add_frozen()

    def resample_documents(
        self, prior: DocumentPrior, seed: int, hidden_mass: np.ndarray | None = None
    ) -> DocumentStatistics:
        sums = self._batch.resample_documents(prior, seed, hidden_mass)
        return self.past.with_statistics(sums, self._batch.n_documents)

    def evidence_apart(self, prior: DocumentPrior, word_prior: WordPrior) -> np.ndarray:
        evidence, n_frozen = self._batch.evidence_apart(prior, word_prior), len(self.past)
        evidence[:, :n_frozen, :n_frozen] += self.past.losses()
        worth = (1 - OPTIMISM) * evidence[0] + OPTIMISM * evidence[1]
        worth[:, self.sizes == 0] = np.inf
        np.fill_diagonal(worth, np.inf)
        evidence[:, _barred_merges(worth, n_frozen)] = np.inf
        return evidence

    def count_presence(self) -> np.ndarray:
        presence = self._batch.count_presence()
        presence[:, : len(self.past)] += self.past.presence()
        return presence

    def _add_frozen(self) -> None:
        batch, past = self._batch, self.past
        batch.resize(max(batch.n_topics, len(past)))
        batch.counts[:, : len(past)] += past.pooled(self._frozen)
        batch.totals[: len(past)] += past.pooled(self.frozen_sizes)


def _barred_merges(worth: np.ndarray, n_frozen: int) -> np.ndarray:
    """The pairs that not even a given number of topics may force together."""
    barred, gains = np.zeros(worth.shape, bool), worth[n_frozen:].min(axis=1)
    # A new topic joins a frozen one only if it has no closer partner.
    barred[n_frozen:, :n_frozen] = worth[n_frozen:, :n_frozen] > gains[:, None]
    # Two frozen ones merge only to make room for a new one that is worth more: the cheapest pair
    # for the best, the next for the next, and so on.
    pairs = worth[:n_frozen, :n_frozen]
    costs = np.sort(pairs.min(axis=1))[: len(gains)]
    repaid = costs[costs < np.sort(gains)[::-1][: len(costs)]]
    barred[:n_frozen, :n_frozen] = pairs > repaid.max(initial=-np.inf)
    return barred | barred.T
