"""Making room in a fitted model for more words."""

from dataclasses import replace

import numpy as np
from scipy import sparse

from .._fitting.streaming import Recent
from .._inference.topics import Topics, stored
from .._models.base import BaseTopicModel


def widen(model: BaseTopicModel, n_words: int) -> None:
    """Append columns for words that the model has not seen, and that have the least prior."""
    names, recent = model._topic_names, model._recent
    model._store(_widened(model._topics, n_words))
    model._topic_names = names
    model._recent = recent and _widened_recent(recent, n_words)
    if np.ndim(model.topic_word_prior):  # given by word, as for seed words
        given = np.asarray(model.topic_word_prior, np.float64)
        model.topic_word_prior = _padded(given, n_words, given.min())


def _widened_recent(recent: Recent, n_words: int) -> Recent:
    X = recent.X
    X = sparse.csr_array((X.data, X.indices, X.indptr), (X.shape[0], X.shape[1] + n_words))
    return replace(recent, before=recent.before and _widened(recent.before, n_words), X=X)


def _widened(topics: Topics, n_words: int) -> Topics:
    least = topics.word_prior.min()
    components, totals = stored(_padded(topics.components, n_words, least))
    return replace(
        topics,
        components=components,
        totals=totals,
        word_prior=_padded(topics.word_prior, n_words, least),
        word_counts=_padded(topics.word_counts, n_words, 0),
        table_counts=_padded(topics.table_counts, n_words, 0),
    )


def _padded(array: np.ndarray, n_words: int, value: float) -> np.ndarray:
    return np.pad(array, [(0, 0)] * (array.ndim - 1) + [(0, n_words)], constant_values=value)
