# _avx2 and _avx512 are the same source, and have the same interface.

from enum import IntEnum

import numpy as np

from .._chain import Chain
from .._corpus import Corpus
from .._document_prior import DocumentPrior
from .._word_prior import WordPrior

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

class State:
    def __init__(
        self,
        chain: Chain,
        prior: DocumentPrior,
        word_prior: WordPrior,
        sparse_rows: SparseRows | None = None,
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
    state: State, first: int, last: int, seed: int, hidden_mass: np.ndarray | None
) -> np.ndarray: ...
def add_conditionals(
    state: State, first: int, last: int, out: np.ndarray, by_topic: bool, owner: int, n_owners: int
) -> None: ...
def add_sparse_conditionals(
    state: State, first: int, last: int, out: np.ndarray, owner: int, n_owners: int
) -> None: ...
def improve_clusters(
    corpus: Corpus,
    weights: np.ndarray,
    order: np.ndarray,
    clusters: np.ndarray,
    sums: np.ndarray,
    squares: np.ndarray,
) -> None: ...
def fold_in(
    document_prior: DocumentPrior,
    components: np.ndarray,
    scales: np.ndarray,
    indptr: np.ndarray,
    words: np.ndarray,
    counts: np.ndarray,
    held_out: np.ndarray | None,
    output: int,
    out: np.ndarray,
) -> None: ...
