# _avx2 and _avx512 are the same source, and have the same interface.

from enum import IntEnum

import numpy as np

LOG_LIKELIHOOD_SCALE: int
MAX_DENSE_TOPICS: int

class Output(IntEnum):
    PROPORTIONS = 0
    CHANCES = 1
    COMPLETION = 2

class SparseRows:
    def __init__(self, counts: np.ndarray, span: int) -> None: ...
    def zeros(self) -> np.ndarray: ...
    def add_to(self, values: np.ndarray, out: np.ndarray) -> None: ...
    def write_back(self) -> None: ...

class Shapes:
    def __init__(
        self, kind: int, n_topics: int, rows: np.ndarray, base_total: float, rate: float
    ) -> None: ...

class Tokens:
    def __init__(
        self,
        offsets: np.ndarray,
        words: np.ndarray,
        topics: np.ndarray,
        clusters: np.ndarray,
        rates: np.ndarray,
        shapes: Shapes,
    ) -> None: ...

class State:
    def __init__(
        self,
        tokens: Tokens,
        counts: np.ndarray,
        totals: np.ndarray,
        eta: np.ndarray,
        pseudo_counts: np.ndarray | None,
        smoothing: np.ndarray,
        sparse_rows: SparseRows | None,
    ) -> None: ...

class Sweeper:
    def __init__(
        self,
        state: State,
        parts: np.ndarray,
        first: int,
        last: int,
        seed: int,
        log_likelihoods: np.ndarray,
    ) -> None: ...
    def run(self) -> None: ...

def resample_documents(
    tokens: Tokens, first: int, last: int, seed: int, hidden_mass: np.ndarray | None
) -> np.ndarray: ...
def add_conditionals(
    state: State, first: int, last: int, out: np.ndarray, owner: int, n_owners: int
) -> None: ...
def add_sparse_conditionals(
    state: State, first: int, last: int, out: np.ndarray, owner: int, n_owners: int
) -> None: ...
def measure_separation(state: State, first: int, last: int, one_in: int) -> np.ndarray: ...
def add_word_evidence(
    table: np.ndarray,
    concentrations: np.ndarray,
    shares: np.ndarray,
    first: int,
    last: int,
    alone: np.ndarray,
    together: np.ndarray,
) -> None: ...
def improve_clusters(
    offsets: np.ndarray,
    token_words: np.ndarray,
    weights: np.ndarray,
    order: np.ndarray,
    clusters: np.ndarray,
    sums: np.ndarray,
    squares: np.ndarray,
) -> None: ...
def fold_in(
    shapes: Shapes,
    components: np.ndarray,
    scales: np.ndarray,
    indptr: np.ndarray,
    words: np.ndarray,
    counts: np.ndarray,
    held_out: np.ndarray | None,
    output: int,
    out: np.ndarray,
) -> None: ...
