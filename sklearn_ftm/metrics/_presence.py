"""How many documents a topic is in, against how much of the corpus it makes up."""

from collections.abc import Iterator
from functools import reduce
from itertools import pairwise
from typing import Any

import numpy as np
from scipy import sparse

from .._engine._metrics import add_presence
from .._models.base import BaseTopicModel
from .._pipeline import fitted
from .._reading._documents import counts_and_proportions, nonempty_rows

MIN_PROPORTION = 0.002


def presence_and_proportion(model: Any, X: Any) -> tuple[np.ndarray, np.ndarray]:
    """Return each topic's share of documents, and its share of tokens.

    Both are expectations, defined alike for every model: given a document's ``transform``, each
    of its tokens is from topic k with probability ~ proportion_k * p(word | topic k).

    Parameters
    ----------
    model : topic model or Pipeline
        A fitted model, or a fitted pipeline that holds one.
    X : object
        Documents, in the form that `model` takes. Empty ones are ignored.

    Returns
    -------
    presence : ndarray of shape (n_components_,)
        The share of documents with at least one token of the topic.
    proportion : ndarray of shape (n_components_,)
        The share of all tokens that are from the topic.
    """
    return presence_of(fitted(model), *counts_and_proportions(model, X))


def presence_proportion_correlation(
    model: Any, X: Any, *, min_proportion: float = MIN_PROPORTION
) -> float:
    """Return the correlation over topics of the two shares in :func:`presence_and_proportion`.

    This is the statistic of "Focused Topic Models". It is lower for a model that tells rare
    topics which dominate their documents from common ones which never do.

    Parameters
    ----------
    model : topic model or Pipeline
        A fitted model, or a fitted pipeline that holds one.
    X : object
        Documents, in the form that `model` takes.
    min_proportion : float, default=0.002
        Only topics with a larger share of tokens count. Tiny topics are near zero on both axes,
        and would raise the correlation by their number alone.

    Returns
    -------
    float
        Pearson's correlation. NaN if fewer than two topics count, or either share is constant.
    """
    if not 0 <= min_proportion < 1:
        raise ValueError(f"min_proportion must be in [0, 1), not {min_proportion!r}.")
    return correlation_of(*presence_and_proportion(model, X), min_proportion)


def presence_of(
    estimator: BaseTopicModel, counts: sparse.csr_array, proportions: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    presence, tokens = reduce(np.add, _expectations(estimator, counts, proportions))
    return presence / len(nonempty_rows(counts)), tokens / tokens.sum()


def document_shares(
    estimator: BaseTopicModel, counts: sparse.csr_array, proportions: np.ndarray
) -> np.ndarray:
    """Each topic's expected share of each document's tokens; zeros for an empty document.

    `proportions` lean towards the prior, most in short documents. These count the tokens alone.
    """
    tokens = np.array([each[1] for each in _expectations(estimator, counts, proportions)])
    return tokens / np.maximum(counts.sum(axis=1), 1)[:, None]


def _expectations(
    estimator: BaseTopicModel, counts: sparse.csr_array, proportions: np.ndarray
) -> Iterator[np.ndarray]:
    """For each document, each topic's chance of a token, and its expected tokens."""
    by_word = np.ascontiguousarray(estimator.components_.T, np.float32)
    scales = 1 / estimator._topics.totals
    words = counts.indices.astype(np.int32, copy=False)
    for row, (start, stop) in zip(proportions, pairwise(counts.indptr), strict=True):
        totals = np.zeros((2, len(scales)))
        add_presence(row * scales, by_word, words[start:stop], counts.data[start:stop], totals)
        yield totals


def correlation_of(
    presence: np.ndarray, proportion: np.ndarray, min_proportion: float = MIN_PROPORTION
) -> float:
    shares = np.array([presence, proportion])[:, proportion > min_proportion]
    if shares.shape[1] < 2 or np.ptp(shares, axis=1).min() < 1e-12:
        return np.nan
    return float(np.corrcoef(shares)[0, 1])
