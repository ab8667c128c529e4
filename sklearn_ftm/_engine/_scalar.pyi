import numpy as np

def instruction_sets() -> list[str]: ...
def expand_tokens(
    indptr: np.ndarray,
    indices: np.ndarray,
    data: np.ndarray,
    order: np.ndarray,
    word_ids: np.ndarray,
    ranks: np.ndarray,
    out: np.ndarray,
) -> None: ...
def count_tokens(
    token_words: np.ndarray, topics: np.ndarray, out: np.ndarray, totals: np.ndarray
) -> None: ...
def reassign(
    topics: np.ndarray, first_child: np.ndarray, n_children: np.ndarray, seed: int
) -> None: ...
def follow_clusters(
    offsets: np.ndarray, clusters: np.ndarray, topics: np.ndarray, n_topics: int, seed: int
) -> None: ...
def word_tables(
    table: np.ndarray, eta: np.ndarray, first: int, last: int, seed: int
) -> np.ndarray: ...
def count_presence(offsets: np.ndarray, topics: np.ndarray, n_topics: int) -> np.ndarray: ...
def unused_columns(
    presence: np.ndarray,
    weight: np.ndarray,
    first: np.ndarray,
    rates: np.ndarray,
    n_documents: int,
    seed: int,
    mass: np.ndarray,
) -> np.ndarray: ...
def split_tokens(
    indptr: np.ndarray, words: np.ndarray, counts: np.ndarray
) -> tuple[np.ndarray, np.ndarray]: ...
