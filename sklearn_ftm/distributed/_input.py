"""Loading and checking the blocks where they are. The client learns only their sums."""

import warnings
from threading import Lock
from typing import Any, NamedTuple

import dask.array
import joblib
import numpy as np
from dask.delayed import Delayed, delayed
from dask.distributed import Client, Future
from scipy import sparse
from sklearn.base import clone
from sklearn.exceptions import DataConversionWarning

from .._fitting.footprint import table_bytes
from .._models.base import BaseTopicModel
from .._sampling.corpus import count_words
from .._utils.memory import check_memory
from .._utils.validation import MAX_TOKENS, document_lengths
from ._graph import Graph

_CATCHING_WARNINGS = Lock()  # the filters belong to the process, and a worker has many threads


class Loaded(NamedTuple):
    """The blocks that hold tokens."""

    matrices: list[Future]
    n_documents: np.ndarray  # per block, without the empty ones
    word_counts: np.ndarray  # per column, over all blocks


class Facts(NamedTuple):
    """What the client needs to know of one block."""

    n_documents: int
    n_words: int
    names_hash: str
    warnings: list[str]


class Checked(NamedTuple):
    X: sparse.csr_array
    names: np.ndarray | None
    warnings: list[str]


def row_blocks(X: Any) -> list[Delayed | Future]:
    if isinstance(X, dask.array.Array):
        if X.ndim != 2:
            raise ValueError(f"X must have 2 dimensions, documents x words, not {X.ndim}.")
        return list(X.rechunk({1: -1}).to_delayed().ravel())
    if not isinstance(X, list | tuple) or not all(isinstance(x, Delayed | Future) for x in X):
        raise TypeError(
            "X must be a Dask array, or a list of delayed blocks or of futures. "
            "For a matrix in memory, use the estimator's own fit with n_jobs."
        )
    if not X:
        raise ValueError("X holds no blocks.")
    return list(X)


def load_blocks(
    estimator: BaseTopicModel, sources: list[Delayed | Future], client: Client
) -> Loaded:
    """Check the blocks as `fit` checks a matrix, and set the estimator's input attributes."""
    checker = delayed(clone(estimator), traverse=False)
    blocks = client.compute([delayed(_check)(checker, x, i) for i, x in enumerate(sources)])
    graph = Graph(client)
    facts, _ = graph.run(graph.map(_describe, blocks))
    for i, each in enumerate(facts):
        if each.n_words != facts[0].n_words:
            raise ValueError(
                f"Block {i} has {each.n_words} words, but block 0 has {facts[0].n_words}."
            )
        if each.names_hash != facts[0].names_hash:
            raise ValueError(f"Block {i} does not have the column names of block 0.")
    for message in {message for each in facts for message in each.warnings}:
        warnings.warn(message, DataConversionWarning, stacklevel=3)

    n_documents = np.array([each.n_documents for each in facts])
    if not n_documents.any():
        raise ValueError("X holds no tokens: every document is empty.")
    graph.deal_blocks(int(np.count_nonzero(n_documents)))  # one worker may have loaded them all
    matrices = graph.map(_matrix, [blocks[i] for i in np.flatnonzero(n_documents)])
    sums = [graph.sum(graph.map(count_words, matrices)), graph.task(_names, blocks[0])]
    (word_counts, names), futures = graph.run(sums, matrices)
    if word_counts.sum() > MAX_TOKENS:
        raise ValueError(
            f"X holds {word_counts.sum():,} tokens; the limit for one fit is {MAX_TOKENS:,}."
        )
    shape = int(np.count_nonzero(word_counts)), len(word_counts), estimator._request().fewest
    check_memory(table_bytes(*shape), "The table of topics")
    estimator.n_features_in_ = len(word_counts)
    if names is not None:
        estimator.feature_names_in_ = np.array(names, object)
    elif hasattr(estimator, "feature_names_in_"):
        del estimator.feature_names_in_
    return Loaded(futures, n_documents[n_documents > 0], word_counts)


def _check(estimator: BaseTopicModel, X: Any, number: int) -> Checked:
    if getattr(X, "ndim", None) == 2 and X.shape[0] == 0:  # which scikit-learn would refuse
        X = X.reindex([0], fill_value=0) if hasattr(X, "reindex") else np.zeros((1, X.shape[1]))
    estimator = clone(estimator)
    with _CATCHING_WARNINGS, warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", DataConversionWarning)
        try:
            X = estimator._check_counts(X, reset=True)
        except ValueError as error:
            raise ValueError(f"In block {number}: {error}") from None
    messages = [str(each.message) for each in caught if each.category is DataConversionWarning]
    return Checked(X, getattr(estimator, "feature_names_in_", None), messages)


def _describe(block: Checked) -> Facts:
    X = block.X
    n_documents = int(np.count_nonzero(document_lengths(X)))
    return Facts(n_documents, X.shape[1], joblib.hash(_names(block)), block.warnings)


def _matrix(block: Checked) -> sparse.csr_array:
    return block.X


def _names(block: Checked) -> list[str] | None:
    return None if block.names is None else block.names.tolist()
