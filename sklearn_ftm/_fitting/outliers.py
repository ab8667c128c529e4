"""Keeping one document from taking topics for itself, by its length or by its copies."""

import numpy as np
from scipy import sparse

from .._sampling.corpus import count_words
from .._utils.memory import pieces
from .._utils.validation import document_lengths

_TIMES_USUAL = 20  # the tokens that nine documents in ten stay under, with their copies
_LEAST_SHARE = 0.02  # of the corpus
_FEWEST_WORDS = 10  # many people give the same short answer
_MOST_GIANTS = 3  # any more are a kind of document that the corpus is about


def without_outliers(X: sparse.csr_array) -> sparse.csr_array:
    """Keep one of a document's many copies, and thin a giant one. No word is lost."""
    lengths = document_lengths(X)
    rows = np.flatnonzero(lengths)
    _, first, groups, n_copies = np.unique(_keys(X)[rows], True, True, True)
    distinct = rows[first]
    weights = lengths[distinct] * n_copies
    usual = np.quantile(weights, 0.9, method="lower")
    most = _TIMES_USUAL * usual
    is_heavy = weights > max(most, _LEAST_SHARE * np.minimum(weights, most).sum())
    is_heavy[is_heavy] = (X[distinct[is_heavy]] > 0).sum(axis=1) >= _FEWEST_WORDS
    giants = distinct[is_heavy & (lengths[distinct] > most)]
    if np.count_nonzero(lengths[distinct] > most) > _MOST_GIANTS:
        giants = giants[:0]
    is_copy = np.zeros(len(lengths), bool)
    is_copy[rows] = is_heavy[groups] & (rows != distinct[groups])
    if not (len(giants) or is_copy.any()):
        return X
    data = X.data * ~np.repeat(is_copy, np.diff(X.indptr))
    kept = sparse.csr_array((data, X.indices, X.indptr), X.shape)
    for row in giants:
        cells = slice(*X.indptr[row : row + 2])
        thinned = np.floor(np.cumsum(X.data[cells] * (usual / lengths[row])))
        kept.data[cells] = np.diff(thinned, prepend=0)
        kept.data[cells] += (count_words(kept)[X.indices[cells]] == 0) & (X.data[cells] > 0)
    return kept


def _keys(X: sparse.csr_array) -> np.ndarray:
    """A number for each row, which only its copies share."""
    direction = np.random.default_rng(0).random(X.shape[1])
    return np.concatenate([X[rows] @ direction for rows in pieces(X.shape[0], 4096)])
