"""Which topics recur from one fit to another."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from scipy.optimize import linear_sum_assignment
from sklearn.base import BaseEstimator
from sklearn.preprocessing import normalize

from .._pipeline import fitted
from .._reading._names import known_names


def match_topics(model: Any, other: Any) -> tuple[np.ndarray, np.ndarray]:
    """Pair the topics of two fits one to one, with the largest total similarity.

    Parameters
    ----------
    model, other : topic model or Pipeline
        Fitted models, of any kinds and numbers of topics. If both know their words, as pipelines
        do, their vocabularies may differ.

    Returns
    -------
    matches : ndarray of shape (n_components_,)
        For each topic of `model`, its partner in `other`, or -1 if `other` has none left.
    similarity : ndarray of shape (n_components_,)
        The cosine between the partners' word distributions, from 0 to 1; 0 without a partner.
    """
    ours, theirs = (normalize(fitted(each).components_) for each in (model, other))
    our_words, their_words = known_names(model), known_names(other)
    if our_words is not None and their_words is not None:
        _, here, there = np.intersect1d(our_words, their_words, return_indices=True)
        ours, theirs = ours[:, here], theirs[:, there]
    elif ours.shape[1] != theirs.shape[1]:
        raise ValueError(
            f"The models have {ours.shape[1]:,} and {theirs.shape[1]:,} words. To compare "
            "different vocabularies, pass both pipelines."
        )
    cosines = np.minimum(ours @ theirs.T, 1)
    topics, partners = linear_sum_assignment(cosines, maximize=True)
    matches, similarity = np.full(len(ours), -1), np.zeros(len(ours))
    matches[topics], similarity[topics] = partners, cosines[topics, partners]
    return matches, similarity


def topic_agreement(model: Any, others: Iterable[Any]) -> np.ndarray:
    """Return how well each topic recurs in other fits, such as those from other seeds.

    Parameters
    ----------
    model : topic model or Pipeline
        The fitted model whose topics are judged.
    others : list of topic models or Pipelines
        The other fits.

    Returns
    -------
    ndarray of shape (n_components_,)
        The mean similarity from :func:`match_topics`: near 1 for a topic that every fit finds.
    """
    if isinstance(others, BaseEstimator):  # a pipeline would otherwise yield its steps
        others = [others]
    similarities = [match_topics(model, other)[1] for other in others]
    if not similarities:
        raise ValueError("others must hold at least one fitted model.")
    return np.mean(similarities, axis=0)
