"""The tokens of a count matrix, in the order and the rounds in which they are sampled."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from .._engine import _scalar
from .._utils.memory import pieces
from .._utils.validation import document_lengths

# Up to this many tokens, every round is one document, which is the exact chain.
EXACT_TOKENS = 2**10
_MIN_ROUNDS = 32
_CELLS_PER_STEP = 2**15
_MAX_ROUND_TOKENS = 2**20


def smallest_integer(largest: int) -> type:
    return np.uint16 if largest < 2**16 else np.int32


def count_words(X: sparse.csr_array) -> np.ndarray:
    counts = np.zeros(X.shape[1], np.int64)
    for cells in pieces(X.nnz):
        np.add.at(counts, X.indices[cells], X.data[cells].astype(np.int64))
    return counts


def count_rounds(n_tokens: int) -> int:
    return max(_MIN_ROUNDS, n_tokens // _MAX_ROUND_TOKENS)


def cut(offsets: np.ndarray, n_parts: int) -> np.ndarray:
    """Bounds of at most `n_parts` non-empty ranges of rows, of about equal size."""
    targets = np.linspace(offsets[0], offsets[-1], n_parts + 1)[1:-1]
    return np.unique(np.r_[0, np.searchsorted(offsets, targets), len(offsets) - 1])


@dataclass(frozen=True)
class Vocabulary:
    """The words that occur. A word's id is its place here."""

    columns: np.ndarray  # in the count matrix
    counts: np.ndarray
    n_columns: int

    @classmethod
    def of(cls, counts_by_column: np.ndarray) -> "Vocabulary":
        columns = np.flatnonzero(counts_by_column)
        return cls(columns, counts_by_column[columns], len(counts_by_column))

    def __len__(self) -> int:
        return len(self.columns)

    def counts_by_column(self) -> np.ndarray:
        counts = np.zeros(self.n_columns, np.int64)
        counts[self.columns] = self.counts
        return counts


@dataclass(frozen=True)
class Corpus:
    """Non-empty documents, longest first, over the words that occur in them."""

    words: np.ndarray  # one per token, a document's repeats together; then two for read-ahead
    offsets: np.ndarray  # document d's tokens are offsets[d]:offsets[d + 1]
    rounds: np.ndarray  # round r's documents are rounds[r]:rounds[r + 1]
    vocabulary: Vocabulary

    @classmethod
    def from_counts(
        cls, X: sparse.csr_array, rng: np.random.Generator, word_counts: np.ndarray | None = None
    ) -> "Corpus":
        """Tokenise checked counts. `word_counts` are those of the whole, if X is only a part."""
        if word_counts is None:
            word_counts = count_words(X)
        vocabulary = Vocabulary.of(word_counts)
        word_ids, ranks = np.zeros(X.shape[1], np.int32), np.zeros(X.shape[1], np.uint8)
        word_ids[vocabulary.columns] = np.arange(len(vocabulary))
        # With frequent words first, neighbouring tokens take the same branches of the kernel.
        ranks[vocabulary.columns] = 15 - np.log2(vocabulary.counts + 1).clip(max=15)
        lengths = document_lengths(X)
        # The shuffle spreads similar neighbours over the rounds.
        order = rng.permutation(np.flatnonzero(lengths))
        longest = int(lengths.max(initial=0))
        shortfalls = (longest - lengths[order]).astype(np.min_scalar_type(longest))
        order = order[np.argsort(shortfalls, kind="stable")]  # in linear time, up to 16 bits
        offsets = np.r_[0, np.cumsum(lengths[order], dtype=np.int64)]
        words: np.ndarray = np.zeros(offsets[-1] + 2, smallest_integer(len(vocabulary)))
        _scalar.expand_tokens(X.indptr, X.indices, X.data, order, word_ids, ranks, words)
        if offsets[-1] <= EXACT_TOKENS:
            rounds = np.arange(len(offsets))
        else:
            rounds = cut(offsets, count_rounds(offsets[-1]))
        return cls(words, offsets, rounds, vocabulary)

    @property
    def n_documents(self) -> int:
        return len(self.offsets) - 1

    @property
    def n_tokens(self) -> int:
        return int(self.offsets[-1])

    def sample_counts(self, topics: np.ndarray, n_topics: int, step: int) -> sparse.csr_array:
        """Given each token's topic, the counts by topic of every `step`-th document."""
        starts, ends = self.offsets[step // 2 : -1 : step], self.offsets[step // 2 + 1 :: step]
        parts = [sparse.csr_array((0, n_topics), dtype=np.int32)]
        for rows in pieces(len(starts), max(1, _CELLS_PER_STEP // n_topics)):
            spans = zip(starts[rows].tolist(), ends[rows].tolist(), strict=True)
            counts = [np.bincount(topics[start:end], minlength=n_topics) for start, end in spans]
            parts.append(sparse.csr_array(np.array(counts, np.int32)))
        return sparse.vstack(parts, "csr")

    def parts(self, n_threads: int) -> np.ndarray:
        """For each round, the bounds of one range of documents per thread."""
        edges = self.offsets[self.rounds]
        targets = np.linspace(edges[:-1], edges[1:], n_threads + 1, axis=1)
        middles = (self.offsets[:-1] + self.offsets[1:]) / 2
        return np.ascontiguousarray(np.searchsorted(middles, targets), np.int64)
