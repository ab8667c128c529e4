"""Keeping one document from taking topics for itself, by its length or by its copies."""

import numpy as np
from scipy import sparse

from .._utils.memory import pieces
from .._utils.validation import document_lengths

_TIMES_USUAL = 20  # the tokens that nine documents in ten stay under, with their copies
_LEAST_SHARE = 0.02  # of the corpus
_FEWEST_WORDS = 10  # many people give the same short answer


def without_outliers(X: sparse.csr_array) -> sparse.csr_array:
    """Reduce a document that outweighs the others to a usual size. No word is lost."""
    lengths = document_lengths(X)
    rows = np.flatnonzero(lengths)
    keys = _keys(X)[rows]
    _, first, groups, n_copies = np.unique(keys, True, True, True)
    weights = lengths[rows[first]] * n_copies
    usual = np.quantile(weights, 0.9, method="lower")
    most = _TIMES_USUAL * usual
    is_heavy = weights > max(most, _LEAST_SHARE * np.minimum(weights, most).sum())
    is_heavy &= np.diff(X.indptr)[rows[first]] >= _FEWEST_WORDS
    if not is_heavy.any():
        return X
    shares = np.ones(len(lengths))
    shares[rows[is_heavy[groups]]] = 0
    kept = rows[first[is_heavy]]
    shares[kept] = np.minimum(1, usual / lengths[kept])
    data = np.ceil(X.data * np.repeat(shares, np.diff(X.indptr))).astype(X.dtype)
    return sparse.csr_array((data, X.indices, X.indptr), X.shape)


def _keys(X: sparse.csr_array) -> np.ndarray:
    """A number for each row, which only its copies share."""
    direction = np.random.default_rng(0).random(X.shape[1])
    return np.concatenate([X[rows] @ direction for rows in pieces(X.shape[0], 4096)])
