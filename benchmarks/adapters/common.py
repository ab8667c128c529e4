"""What the adapters return, and the conversions that they share."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
from scipy import sparse

# The priors of a "fixed priors" run. Small values are the best case for sparse samplers.
ALPHA = 0.1
ETA = 0.01


@dataclass(frozen=True)
class Topics:
    """A peer's model: topics x words weights, and the Dirichlet prior on a document's topics."""

    components: np.ndarray
    alpha: np.ndarray


@dataclass(frozen=True)
class Fit:
    """A peer's `Topics` or one of our estimators, and what it cost."""

    model: Any
    sweeps: int
    seconds: float
    # The time of the first fifth of the run, and of one sweep near its end, where they are known.
    early_seconds: float | None = None
    late_sweep_seconds: float | None = None
    # Each training document's group, from a peer that is not a mixed-membership model.
    clusters: np.ndarray | None = None


def token_lists(X: sparse.csr_matrix) -> Iterator[list[str]]:
    """Yield each document as tokens named after their columns."""
    names = np.array([str(column) for column in range(X.shape[1])], dtype=object)
    for start, stop in pairwise(X.indptr):
        yield names[np.repeat(X.indices[start:stop], X.data[start:stop])].tolist()


def in_column_order(components: np.ndarray, vocabulary: Iterable[str]) -> np.ndarray:
    """Undo a library's own ordering of the tokens of `token_lists`."""
    return components[:, np.argsort([int(token) for token in vocabulary])]
