"""The word-topic counts, of which each worker keeps a copy, and the changes that travel."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np


@dataclass(frozen=True)
class Table:
    counts: np.ndarray
    totals: np.ndarray
    log_likelihoods: tuple[float, ...] = ()  # of the changes that led to it

    def __sizeof__(self) -> int:
        return self.counts.nbytes


class Change(NamedTuple):
    """The cells in which two tables differ, in the narrowest types that hold them."""

    gaps: np.ndarray  # from each cell to the next, in the flattened counts
    values: np.ndarray
    totals: np.ndarray
    log_likelihood: float
    n_words: int
    count_type: type

    @classmethod
    def between(cls, old: Table | None, new: Table) -> "Change":
        """With no old table, the change is all of the new one."""
        cells = np.flatnonzero(new.counts != (old.counts if old else 0))
        values, totals = new.counts.take(cells), new.totals
        if old:
            values, totals = values - old.counts.take(cells), totals - old.totals
        values = values.view(f"i{values.itemsize}")  # unsigned counts wrap around, and wrap back
        largest = max(-1 - int(values.min(initial=0)), int(values.max(initial=0)))
        gaps = np.diff(cells, prepend=0)
        return cls(
            gaps.astype(np.min_scalar_type(gaps.max(initial=0))),
            values.astype(np.min_scalar_type(-1 - largest)),
            totals,
            sum(new.log_likelihoods),
            len(new.counts),
            new.counts.dtype.type,
        )


def changed(table: Table, *changes: Change) -> Table:
    """These sums are exact, so neither their order nor their grouping matters."""
    counts = table.counts.copy()
    for change in changes:
        cells = change.gaps.astype(np.intp).cumsum()
        # Not np.add.at, which is ten times slower on arrays that have been pickled.
        counts.reshape(-1)[cells] += change.values.astype(counts.dtype)
    totals = sum((change.totals for change in changes), table.totals)
    log_likelihood = sum(change.log_likelihood for change in changes)
    return Table(counts, totals, (*table.log_likelihoods, log_likelihood))


def from_changes(first: Change, *others: Change) -> Table:
    zeros = np.broadcast_to(first.count_type(0), (first.n_words, len(first.totals)))
    return changed(Table(zeros, np.zeros_like(first.totals)), first, *others)


def combined(*changes: Change) -> Change:
    return changes[0] if len(changes) == 1 else Change.between(None, from_changes(*changes))


def widened(table: Table, *, extra: int) -> Table:
    counts = np.pad(table.counts, ((0, 0), (0, extra)))
    return replace(table, counts=counts, totals=np.pad(table.totals, (0, extra)))


def summary(table: Table) -> tuple[np.ndarray, tuple[float, ...]]:
    return table.totals, table.log_likelihoods
