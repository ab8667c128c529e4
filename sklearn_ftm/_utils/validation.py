"""Checks on counts and priors, so that the kernels can trust what they are given."""

import hashlib
import warnings
from numbers import Real
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.exceptions import DataConversionWarning

from .memory import check_memory, pieces
from .sklearn import Interval, StrOptions

MAX_TOKENS = 2**31 - 1
MAX_DOCUMENT_TOKENS = 2**24
MAX_WORDS = 2**31 - 1
MAX_TOPICS = 2**14
MAX_PRIOR = 1e9
TINY = 1e-12  # the least prior that keeps single-precision weights normal
_BYTES_PER_TOKEN = 6

AUTO = StrOptions({"auto"})
POSITIVE = Interval(Real, TINY, MAX_PRIOR, closed="both")


def check_structure(X: Any) -> None:
    """Refuse texts, and sparse indices out of range, which SciPy's own loops would follow."""
    if sparse.issparse(X):
        _check_indices(X)
    elif _starts_with_text(X):
        raise ValueError(
            "X holds strings, but a topic model takes word counts. Put a vectorizer before it, as "
            "in make_pipeline(CountVectorizer(), model); for lists of tokens, "
            "CountVectorizer(analyzer=list)."
        )


def _starts_with_text(X: Any) -> bool:
    """Whether the first document is a string, or a list of words."""
    if not isinstance(X, list | tuple) and getattr(X, "ndim", None) != 1:
        return False
    first = next(iter(X), None)
    if isinstance(first, list | tuple):
        return any(isinstance(each, str) and each.isalpha() for each in first)
    return isinstance(first, str)


def _check_indices(X: Any) -> None:
    if X.ndim == 2 and X.shape[1] > MAX_WORDS:
        raise ValueError(f"X has {X.shape[1]:,} words; the limit is {MAX_WORDS:,}.")
    try:
        if X.format in ("lil", "dok"):
            X = X.tocsr()
        if X.format == "coo":
            type(X)((X.data, (X.row, X.col)), shape=(X.shape[0], X.shape[-1]))
        elif X.format in ("csr", "csc", "bsr"):
            type(X)((X.data, X.indices, X.indptr), shape=X.shape).check_format()
    except ValueError as error:
        raise ValueError(f"X is not a valid sparse matrix: {error}") from None


def as_counts(X: Any) -> sparse.csr_array:
    """A finite numeric matrix as sorted CSR of whole numbers. It may share X's memory."""
    if not sparse.issparse(X):
        check_memory(32 * int(np.count_nonzero(X)), "Making X sparse")
    X = sparse.csr_array(X)
    if not X.has_canonical_format:
        check_memory(8 * X.nnz + X.indices.nbytes, "Sorting a copy of X")
        X = X.astype(np.float64)
        X.sum_duplicates()
    if X.nnz and X.data.min() < 0:
        raise ValueError("Negative values in data: X must hold counts.")
    data = X.data
    if data.dtype.kind == "f" and not _is_whole(data):
        warnings.warn(
            "X holds fractions, but topic models need counts. Each positive value counts as "
            "max(1, round(x)). Use CountVectorizer rather than TfidfVectorizer.",
            DataConversionWarning,
            stacklevel=2,
        )
        data = np.maximum(np.rint(data), data > 0)
    n_tokens = data.sum(dtype=np.float64)
    if n_tokens > MAX_TOKENS:
        raise ValueError(
            f"X holds {n_tokens:.3g} tokens, which would need "
            f"{n_tokens * _BYTES_PER_TOKEN / 2**30:,.0f} GiB of memory. The limit is "
            f"{MAX_TOKENS:,} tokens a call: pass batches, or scale the counts down."
        )
    if data.dtype == np.float32 and n_tokens > 2**24:
        data = data.astype(np.int32)
    arrays = [np.ascontiguousarray(each) for each in (data, X.indices, X.indptr)]
    X = sparse.csr_array(tuple(arrays), shape=X.shape)
    if n_tokens > MAX_DOCUMENT_TOKENS and document_lengths(X).max() > MAX_DOCUMENT_TOKENS:
        raise ValueError(
            f"Row {X.sum(axis=1).argmax()} of X holds more than {MAX_DOCUMENT_TOKENS:,} tokens, "
            "the limit for one document. Split it, or scale the counts down."
        )
    return X


def _is_whole(data: np.ndarray) -> bool:
    return all(np.array_equal(data[cells], np.rint(data[cells])) for cells in pieces(len(data)))


def document_lengths(X: sparse.csr_array) -> np.ndarray:
    """The row sums of checked counts. SciPy's `sum` would first copy them to a wider type."""
    lengths = np.zeros(X.shape[0], np.int32)
    for rows in pieces(len(lengths)):
        bounds = X.indptr[rows.start : rows.stop + 1]
        filled = np.flatnonzero(np.diff(bounds))
        lengths[rows][filled] = np.add.reduceat(X.data[: bounds[-1]], bounds[filled], dtype=X.dtype)
    return lengths


def fingerprint(X: sparse.csr_array) -> str:
    """A hash of the counts, whatever their types and explicit zeros."""
    digest = hashlib.sha256(document_lengths(X).tobytes())
    for cells in pieces(X.nnz):
        pairs = np.column_stack([X.indices[cells], X.data[cells]]).astype(np.int32)
        digest.update(pairs[pairs[:, 1] > 0].tobytes())
    return digest.hexdigest()


def is_learned(prior: Any) -> bool:
    return isinstance(prior, str)


def check_prior(name: str, value: Any, *shapes: tuple[int, ...], least: float = TINY) -> np.ndarray:
    """A fixed prior as an array: a number, or of one of these shapes."""
    try:
        array = np.array(value, np.float64)
    except (TypeError, ValueError):
        raise ValueError(f"{name} must hold numbers, not {value!r}.") from None
    if array.ndim and array.shape not in shapes:
        expected = " or ".join(map(str, shapes))
        raise ValueError(f"{name} has shape {array.shape}, but must have shape {expected}.")
    if not np.all((least <= array) & (array <= MAX_PRIOR)):
        raise ValueError(f"Every value of {name} must be between {least:g} and {MAX_PRIOR:g}.")
    return array
