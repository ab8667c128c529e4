"""The word-topic counts, of which each worker keeps a copy, and the changes that travel."""

from dataclasses import dataclass, replace
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np

from .._utils.memory import pieces

# Within a piece of the flattened counts, a cell's place takes 16 bits. And temporary arrays stay
# small, which matters since Dask's workers give every large one back to the system.
_CELLS_PER_PIECE = 2**16


@dataclass(frozen=True)
class Table:
    counts: np.ndarray
    totals: np.ndarray
    log_likelihoods: tuple[float, ...] = ()  # of the changes that led to it

    @classmethod
    def empty(cls, n_words: int, n_slots: int, count_type: type) -> "Table":
        """Zeros that take no memory."""
        return cls(np.broadcast_to(count_type(0), (n_words, n_slots)), np.zeros(n_slots, np.int32))

    def __sizeof__(self) -> int:
        return self.counts.nbytes


class Change(NamedTuple):
    """The cells in which two tables differ. Unsigned counts wrap around, and wrap back."""

    n_cells: list[int]  # in each piece
    cells: np.ndarray
    values: np.ndarray
    totals: np.ndarray
    log_likelihood: float
    n_words: int
    count_type: type

    @classmethod
    def between(cls, old: Table, new: Table) -> "Change":
        after, before = new.counts.reshape(-1), old.counts.reshape(-1)
        cells, values = [], []
        for piece in pieces(len(after), _CELLS_PER_PIECE):
            places = np.flatnonzero(after[piece] != before[piece])
            cells.append(places.astype(np.uint16))
            values.append(_narrowed(after[piece][places] - before[piece][places]))
        return cls(
            [len(places) for places in cells],
            np.concatenate(cells),
            np.concatenate(values),
            new.totals - old.totals,
            sum(new.log_likelihoods),
            len(new.counts),
            new.counts.dtype.type,
        )

    @classmethod
    def from_zero(cls, new: Table) -> "Change":
        empty = Table.empty(len(new.counts), len(new.totals), new.counts.dtype.type)
        return cls.between(empty, new)


def _narrowed(values: np.ndarray) -> np.ndarray:
    values = values.view(f"i{values.itemsize}")
    return values.astype(np.min_scalar_type(min(values.min(initial=0), ~values.max(initial=0))))


def changed(table: Table, *changes: Change) -> Table:
    """These sums are exact, so neither their order nor their grouping matters."""
    counts = table.counts.copy()
    for change in changes:
        parts = pairwise(accumulate(change.n_cells, initial=0))
        for piece, (start, stop) in zip(pieces(counts.size, _CELLS_PER_PIECE), parts, strict=True):
            cells, values = change.cells[start:stop].astype(np.intp), change.values[start:stop]
            # Not np.add.at, which is ten times slower on arrays that have been pickled.
            counts.reshape(-1)[piece][cells] += values.astype(counts.dtype)
    totals = sum((change.totals for change in changes), table.totals)
    log_likelihood = sum(change.log_likelihood for change in changes)
    return Table(counts, totals, (*table.log_likelihoods, log_likelihood))


def from_changes(first: Change, *others: Change) -> Table:
    return changed(Table.empty(first.n_words, len(first.totals), first.count_type), first, *others)


def combined(*changes: Change) -> Change:
    return changes[0] if len(changes) == 1 else Change.from_zero(from_changes(*changes))


def widened(table: Table, *, extra: int) -> Table:
    counts = np.pad(table.counts, ((0, 0), (0, extra)))
    return replace(table, counts=counts, totals=np.pad(table.totals, (0, extra)))


def summary(table: Table) -> tuple[np.ndarray, tuple[float, ...]]:
    return table.totals, table.log_likelihoods
