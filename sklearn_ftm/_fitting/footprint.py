"""The memory that a fit adds at its peak. tests/test_memory.py holds this to measured peaks."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from .._sampling.corpus import count_rounds, count_words, smallest_integer
from .._sampling.document_prior import padded
from .._sampling.sampler import Priors
from .._utils.memory import check_memory
from .._utils.threads import Threads
from .._utils.validation import document_lengths
from .consensus import grouping_bytes
from .schedule import Request, Schedule, Search, make_schedule
from .search import merging_bytes

_BYTES_PER_COLUMN = 24  # its counts and its prior
_BYTES_PER_WORD = 64  # that occurs
_BYTES_PER_MOVE = 8
_BYTES_PER_POOL_ENTRY = 6
_MOST_BYTES_APART = 2**26


@dataclass(frozen=True)
class Size:
    """What a fit's memory depends on, of its corpus."""

    n_tokens: int
    n_documents: int
    longest: int
    n_rows: int
    n_columns: int
    word_counts: np.ndarray  # of the words that occur

    @classmethod
    def of(cls, X: sparse.csr_array, without_repeats: bool = False) -> "Size":
        check_shape(X)
        n_rows, n_columns = X.shape
        lengths, counts = document_lengths(X), count_words(X)
        if without_repeats:
            np.minimum(lengths, np.diff(X.indptr), out=lengths)
        sizes = lengths.sum(dtype=np.int64), np.count_nonzero(lengths), lengths.max()
        n_tokens, n_documents, longest = map(int, sizes)
        return cls(n_tokens, n_documents, longest, n_rows, n_columns, counts[counts > 0])

    def __str__(self) -> str:
        return f"{self.n_documents:,} documents over {self.n_columns:,} words"


def check_shape(X: sparse.csr_array) -> None:
    """Refuse a matrix whose rows and columns cannot even be counted."""
    check_memory(8 * X.shape[0] + _BYTES_PER_COLUMN * X.shape[1], f"Fitting X of shape {X.shape}")


def check_fit(size: Size, priors: Priors, request: Request, threads: Threads) -> None:
    schedule = make_schedule(request, size.n_tokens, size.n_documents)
    check_schedule(size, priors, schedule, threads)


def check_schedule(size: Size, priors: Priors, schedule: Schedule, threads: Threads) -> None:
    n_bytes = peak_bytes(size, priors, schedule, threads.n_threads)
    check_memory(n_bytes, f"Fitting {schedule.search.n_start:,} topics to {size}")


def peak_bytes(size: Size, priors: Priors, schedule: Schedule, n_threads: int) -> float:
    """The most that any stage holds. A learned number of topics counts as its fewest."""
    search, n_words = schedule.search, len(size.word_counts)
    id_bytes, count_bytes = _width(n_words), _width(size.word_counts.max())
    first_cells, last_cells = n_words * padded(search.n_start), n_words * padded(search.fewest)
    by_word = _BYTES_PER_COLUMN * size.n_columns + _BYTES_PER_WORD * n_words
    chain = (id_bytes + 2) * size.n_tokens + 14 * size.n_documents
    chain += count_bytes * n_words * search.n_frozen
    pool, pairs = _pool_bytes(size, schedule)
    moves = _move_bytes(size, n_threads)

    tokenising = id_bytes * size.n_tokens + 4 * size.n_rows + 28 * size.n_documents
    n_others = min(n_threads, schedule.searching.n_chains) - 1
    held = chain + pool + n_others * bytes_apart(size.n_tokens, size.n_documents, n_words, search)
    clustering = held + 4 * first_cells * search.is_clustered + 8 * size.n_documents
    searching = held + count_bytes * first_cells + max(moves, _merging_bytes(search))
    settled = chain + pool + count_bytes * last_cells
    pooling = settled + pairs
    sweeping = settled + 4 * last_cells + max(moves, 16 * size.n_documents)  # plants, or averages
    kept = 0 if search.n_frozen else settled  # a stream lets its chain go first
    reporting = kept + table_bytes(n_words, size.n_columns, search.fewest)
    screening = 12 * size.n_rows + 72 * size.n_documents  # for outliers
    stages = [
        screening * priors.is_bursty,
        tokenising,
        clustering,
        searching,
        pooling,
        sweeping,
        reporting,
    ]
    if priors.eta is not None and priors.eta.ndim == 2:  # seeds have tables of their own
        stages = [each + 4 * last_cells for each in stages]
        stages += [settled + 16 * last_cells + 12 * size.n_tokens]
        stages += [chain + 16 * search.fewest * size.n_columns]
    return by_word + max(stages)


def bytes_apart(n_tokens: int, n_documents: int, n_words: int, search: Search) -> int:
    """What each further chain holds if they run side by side, or 0 if they are too large to."""
    tables = 4 * n_words * padded(search.n_start) + _merging_bytes(search)
    n_bytes = 4 * n_tokens + 24 * n_documents + tables
    return n_bytes * (n_bytes <= _MOST_BYTES_APART)


def _merging_bytes(search: Search) -> int:
    return merging_bytes(search.n_start) * (search.n_start > search.fewest)


def table_bytes(n_words: int, n_columns: int, n_topics: int) -> int:
    """Of the averaged counts, which become the components or are spread over the columns."""
    n_rows = n_words if n_words == n_columns else n_words + n_columns
    return 4 * max(n_words * padded(n_topics), n_rows * n_topics)


def _width(largest: int) -> int:
    return np.dtype(smallest_integer(largest)).itemsize


def _move_bytes(size: Size, n_threads: int) -> int:
    """Each thread has room for all tokens of a round, and a round ends with a whole document."""
    n_rounds = count_rounds(size.n_tokens)
    n_tokens = max(size.longest, size.n_tokens // n_rounds)
    return _BYTES_PER_MOVE * n_tokens * min(n_threads, max(1, size.n_documents // n_rounds))


def _pool_bytes(size: Size, schedule: Schedule) -> tuple[float, int]:
    """Of the chains' sparse counts, and of comparing their topics."""
    n_topics, n_chains = schedule.search.fewest, schedule.searching.n_chains
    if n_chains == 1:
        return 0, 0
    # How many topics a word is in is known only afterwards. This is typical of text.
    n_entries = np.minimum(size.word_counts**0.6, n_topics).sum()
    by_chain = _BYTES_PER_POOL_ENTRY * n_entries + 4 * len(size.word_counts)
    return n_chains * by_chain, grouping_bytes(n_chains * n_topics)
