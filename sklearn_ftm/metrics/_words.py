"""Measures of the topics' most probable words."""

from itertools import combinations
from numbers import Integral
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.utils import check_scalar

from .._pipeline import fitted
from .._reading._documents import nonempty_rows, read_counts
from .._reading._words import summed_probabilities, top_columns, word_probabilities

# Added to a pair's probability. Other libraries use this value, so the results compare.
_EPSILON = 1e-12


def coherence(model: Any, X: Any, n: int = 10, measure: str = "npmi") -> np.ndarray:
    """Return how strongly each topic's most probable words occur in the same documents.

    Parameters
    ----------
    model : topic model or Pipeline
        A fitted model, or a fitted pipeline that holds one.
    X : object
        The reference documents, in the form that `model` takes. Empty ones are ignored.
    n : int, default=10
        The number of words per topic.
    measure : {"npmi", "umass"}, default="npmi"
        With p the share of documents that hold the words, ``"npmi"`` is
        log(p(a, b) / (p(a) p(b))) / -log p(a, b): from -1 to 1, and 0 for unrelated words.
        ``"umass"`` is log(p(a, b) / p(a)), where a is the more probable word: at most 0.

    Returns
    -------
    ndarray of shape (n_components_,)
        The mean over pairs of words. Higher is better.

    Notes
    -----
    The values are those of gensim's ``u_mass``, and of its ``c_npmi`` with whole documents as
    windows, but for two cases. A word that `X` lacks counts as occurring once, alone, so the
    result is finite. Two words that are in every document have an NPMI of 0.
    """
    check_scalar(n, "n", Integral, min_val=2)
    if measure not in ("npmi", "umass"):
        raise ValueError(f"measure must be 'npmi' or 'umass', not {measure!r}.")
    return coherence_of(top_columns(fitted(model), n), read_counts(model, X), measure)


def coherence_of(columns: np.ndarray, counts: sparse.csr_array, measure: str) -> np.ndarray:
    """The coherence of each row of `columns`, in counts that store no zeros."""
    first, second = np.triu_indices(columns.shape[1], 1)
    if not len(first):  # a vocabulary of one word has no pairs
        return np.zeros(len(columns))
    n_documents = len(nonempty_rows(counts))
    used, places = np.unique(columns, return_inverse=True)
    occurs = counts[:, used].tocsc()
    scores = []
    for words in places.reshape(columns.shape):
        sets = [_bit_set(occurs, word) for word in words]
        single = np.maximum([each.bit_count() for each in sets], 1) / n_documents
        together = np.array([(a & b).bit_count() for a, b in combinations(sets, 2)])
        joint = together / n_documents + _EPSILON
        pairs = np.log(joint / single[first])
        if measure == "npmi":
            pairs = np.where(joint < 1, (np.log(single[second]) - pairs) / np.log(joint), 0)
        scores.append(pairs.mean())
    return np.array(scores)


def _bit_set(occurs: sparse.csc_array, word: int) -> int:
    """The documents that hold a word, as the bits of an integer, which intersect quickly."""
    flags = np.zeros(occurs.shape[0], bool)
    flags[occurs.indices[occurs.indptr[word] : occurs.indptr[word + 1]]] = True
    return int.from_bytes(np.packbits(flags).tobytes(), "little")


def coherence_scorer(estimator: Any, X: Any, y: object = None) -> float:
    """Return the topics' mean NPMI :func:`coherence`, for ``scoring=`` in a search.

    Parameters
    ----------
    estimator : topic model or Pipeline
        A fitted model, or a fitted pipeline that holds one.
    X : object
        Held-out documents, in the form that `estimator` takes.
    y : None
        Ignored.

    Returns
    -------
    float
        Higher is better. In a small fold many words never meet, which favours few, broad topics.
    """
    return float(coherence(estimator, X).mean())


def diversity(model: Any, n: int = 25) -> float:
    """Return the share of distinct words among all the topics' most probable words.

    Parameters
    ----------
    model : topic model or Pipeline
        A fitted model, or a fitted pipeline that holds one.
    n : int, default=25
        The number of words per topic.

    Returns
    -------
    float
        1 if no two topics share a word, and 1 / n_components_ if all are alike.
    """
    columns = top_columns(fitted(model), n)
    return len(np.unique(columns)) / columns.size


def exclusivity(model: Any, n: int = 10) -> np.ndarray:
    """Return how far each topic's most probable words belong to it alone.

    Parameters
    ----------
    model : topic model or Pipeline
        A fitted model, or a fitted pipeline that holds one.
    n : int, default=10
        The number of words per topic.

    Returns
    -------
    ndarray of shape (n_components_,)
        The mean over those words of p(word | topic), divided by its sum over all topics. It is 1
        if no other topic uses them, and 1 / n_components_ if all topics use them alike.
    """
    estimator = fitted(model)
    columns = top_columns(estimator, n)
    shares = word_probabilities(estimator, columns) / summed_probabilities(estimator)[columns]
    return shares.mean(axis=1)
