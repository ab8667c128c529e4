"""Between topics and what people read: their words, their documents, and seed words."""

from collections.abc import Iterable, Sequence
from numbers import Integral, Real
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse
from scipy.stats import rankdata
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.utils import check_array, check_scalar
from sklearn.utils.validation import check_is_fitted, validate_data

from ._base import BaseTopicModel
from ._pipeline import final_model, model_input
from ._validation import as_counts, check_structure

_DEFAULT_WEIGHTS = {"probability": 1.0, "relevance": 0.6, "frex": 0.5}
_ENOUGH_TOKENS = 20


def top_words(
    model: Any,
    n: int = 10,
    *,
    feature_names: ArrayLike | None = None,
    method: str = "probability",
    weight: float | None = None,
) -> list[list[str]]:
    """Return the words that describe each topic, best first.

    Parameters
    ----------
    model : topic model or Pipeline
        A fitted model, or a fitted pipeline that ends in one.
    n : int, default=10
        Words per topic, at most. Words absent from training are never returned.
    feature_names : array-like of shape (n_words,), default=None
        The word of each column. A pipeline, or a model fitted on a data frame, knows them.
    method : {"probability", "relevance", "frex"}, default="probability"
        ``"probability"`` ranks by p(word | topic). The others favour words that set the topic
        apart. ``"relevance"`` (Sievert and Shirley, 2014) mixes the logs of that probability and
        of its ratio to p(word). ``"frex"`` (Bischof and Airoldi, 2012) is the harmonic mean of
        the word's quantiles in probability and in exclusivity.
    weight : float, default=None
        The weight of probability in the mix, from 0 to 1. By default 0.6 for relevance and 0.5
        for FREX.

    Returns
    -------
    list of list of str
        One list per topic.
    """
    columns = top_columns(fitted(model), n, method, weight)
    return word_names(model, feature_names)[columns].tolist()


def top_documents(model: Any, X: Any, n: int = 5, *, min_tokens: int | None = None) -> np.ndarray:
    """Return the documents in which each topic has its largest proportions, best first.

    Parameters
    ----------
    model : topic model or Pipeline
        A fitted model, or a fitted pipeline that ends in one.
    X : object
        Documents, in the form that `model` takes.
    n : int, default=5
        Documents per topic, at most.
    min_tokens : int, default=None
        Shorter documents are skipped, since a few words fall in one topic by chance. By default
        20, or the median length if that is less.

    Returns
    -------
    ndarray of shape (n_components_, n)
        Positions in `X`.
    """
    return top_rows(*counts_and_proportions(model, X), n, min_tokens)


def seed_word_prior(
    seeds: Iterable[Iterable[str]],
    feature_names: ArrayLike,
    n_components: int | None = None,
    *,
    strength: float = 10.0,
    base: float = 0.01,
) -> np.ndarray:
    """Build a `topic_word_prior` that draws the first topics towards chosen words.

    Pass it to :class:`GibbsLDA` or :class:`FlexibleLDA`, which then keep the topics in this order.

    Parameters
    ----------
    seeds : list of list of str
        The seed words of topic 0, of topic 1, and so on.
    feature_names : array-like of shape (n_words,)
        The word of each column, as from a vectorizer's ``get_feature_names_out()``.
    n_components : int, default=None
        The model's number of topics; those beyond `seeds` are free. By default, one per list.
    strength : float, default=10.0
        The pseudo-count that a seed word gains in its topic. A fit starts from the seeds at any
        strength. A large one keeps them among the top words even if the documents disagree.
    base : float, default=0.01
        The pseudo-count of every word in every topic.

    Returns
    -------
    ndarray of shape (n_components, n_words)
        The prior.
    """
    topics = list(seeds)
    if not topics or any(isinstance(words, str) for words in topics):
        raise ValueError("seeds must hold a list of words per topic, as in [['cat'], ['oak']].")
    n_components = len(topics) if n_components is None else n_components
    check_scalar(n_components, "n_components", Integral, min_val=len(topics))
    for name, value in ("strength", strength), ("base", base):
        check_scalar(value, name, Real, min_val=0, include_boundaries="neither")
    names = _as_names(feature_names)
    column_of = {word: column for column, word in enumerate(names)}
    prior = np.full((n_components, len(names)), float(base))
    for topic, words in enumerate(map(list, topics)):
        if unknown := [word for word in words if word not in column_of]:
            raise ValueError(
                f"These seed words of topic {topic} are not in the vocabulary: {unknown}. The "
                "vectorizer may have changed their case, or dropped them as rare or as stop words."
            )
        prior[topic, [column_of[word] for word in words]] += strength
    return prior


def fitted(model: Any) -> BaseTopicModel:
    """The fitted topic model that `model` is, or that it ends in."""
    estimator = final_model(model)
    check_is_fitted(estimator)
    return estimator


def topic_totals(estimator: BaseTopicModel) -> np.ndarray:
    return estimator.components_.sum(axis=1, dtype=np.float64)


def word_probabilities(estimator: BaseTopicModel, columns: np.ndarray | None = None) -> np.ndarray:
    """p(word | topic), for every word or for each topic's own row of `columns`."""
    counts = estimator.components_
    if columns is not None:
        counts = np.take_along_axis(counts, columns, axis=1)
    return counts / topic_totals(estimator)[:, None]


def summed_probabilities(estimator: BaseTopicModel) -> np.ndarray:
    """Each word's p(word | topic), summed over topics: the denominator of exclusivity."""
    return np.einsum("k,kw->w", 1 / topic_totals(estimator), estimator.components_)


def top_columns(
    estimator: BaseTopicModel, n: int, method: str = "probability", weight: float | None = None
) -> np.ndarray:
    """The columns of `top_words`, as topics x n."""
    check_scalar(n, "n", Integral, min_val=1)
    if method not in _DEFAULT_WEIGHTS:
        raise ValueError(f"method must be one of {list(_DEFAULT_WEIGHTS)}, not {method!r}.")
    if weight is None:
        weight = _DEFAULT_WEIGHTS[method]
    elif method == "probability":
        raise ValueError("weight needs method='relevance' or method='frex'.")
    elif not 0 <= weight <= 1:
        raise ValueError(f"weight must be between 0 and 1, not {weight!r}.")
    seen = np.flatnonzero(estimator.word_counts_)
    # A topic's own total does not change the order of its words, so counts serve throughout.
    if method == "frex":
        overall = summed_probabilities(estimator)[seen]
    elif method == "relevance":
        overall = estimator.components_.sum(axis=0, dtype=np.float64)[seen] ** (1 - weight)
    best = []
    for row in estimator.components_:
        scores = row[seen]
        if method == "frex":
            scores = 1 / (weight / rankdata(scores) + (1 - weight) / rankdata(scores / overall))
        elif method == "relevance":
            scores = scores / overall
        best.append(seen[largest(scores, n)])
    return np.array(best)


def top_rows(
    counts: sparse.csr_array, proportions: np.ndarray, n: int, min_tokens: int | None = None
) -> np.ndarray:
    """The rows of `top_documents`, as topics x n."""
    check_scalar(n, "n", Integral, min_val=1)
    lengths = counts.sum(axis=1)
    if min_tokens is None:
        min_tokens = min(_ENOUGH_TOKENS, int(np.median(lengths[lengths > 0])))
    check_scalar(min_tokens, "min_tokens", Integral, min_val=1)
    rows = np.flatnonzero(lengths >= min_tokens)
    if not len(rows):
        raise ValueError(f"No document has min_tokens={min_tokens} tokens.")
    return np.array([rows[largest(column[rows], n)] for column in proportions.T])


def largest(values: np.ndarray, n: int) -> np.ndarray:
    """Where the n largest values are, largest first. Ties go to the earlier position."""
    n = min(n, len(values))
    candidates = np.flatnonzero(values >= np.partition(values, -n)[-n])
    return candidates[np.argsort(-values[candidates], kind="stable")[:n]]


def known_names(model: Any) -> np.ndarray | None:
    """The model's words, if its pipeline or the data frame that it was fitted on named them."""
    steps = []
    while isinstance(model, Pipeline):
        steps += [step for _, step in model.steps[:-1]]
        model = model[-1]
    names = getattr(model, "feature_names_in_", None)
    if names is None and steps:
        try:
            names = make_pipeline(*steps).get_feature_names_out()
        except AttributeError:  # a step, such as HashingVectorizer, has no names to give
            return None
    return None if names is None else _as_names(names)


def word_names(model: Any, feature_names: ArrayLike | None) -> np.ndarray:
    """The word of each column: as given, or else as the model knows them."""
    n_words = fitted(model).n_features_in_
    names = known_names(model) if feature_names is None else _as_names(feature_names)
    if names is None:
        raise ValueError(
            "This model does not know its words. Pass the whole pipeline, or "
            "feature_names=vectorizer.get_feature_names_out()."
        )
    if len(names) != n_words:
        raise ValueError(f"There are {len(names):,} feature_names for {n_words:,} words.")
    return names


def _as_names(feature_names: Any) -> np.ndarray:
    # Objects, because an array of strings gives every word the room of the longest.
    if np.asarray(feature_names, object).ndim != 1:
        raise ValueError(
            "feature_names must be a list of words in column order, such as "
            "vectorizer.get_feature_names_out()."
        )
    return np.array([str(name) for name in feature_names], object)


def one_per_document(values: Any, name: str, n_documents: int) -> Sequence:
    """Values by position, whatever index a data frame's column has."""
    if isinstance(values, str) or len(values := list(values)) != n_documents:
        raise ValueError(f"{name} must hold one value for each of the {n_documents:,} documents.")
    return values


def read_counts(model: Any, X: Any) -> sparse.csr_array:
    """The counts that reach the topic model, without the words absent from training."""
    estimator = fitted(model)
    X = model_input(model, X)
    check_structure(X)
    counts = as_counts(validate_data(estimator, X, accept_sparse="csr", reset=False))
    counts = counts.astype(np.int32)  # a copy, so the caller's matrix is left alone
    if not estimator.word_counts_.all():
        counts.data[(estimator.word_counts_ == 0)[counts.indices]] = 0
    counts.eliminate_zeros()
    if not counts.nnz:
        raise ValueError("X holds no token of a word seen in training.")
    return counts


def counts_and_proportions(
    model: Any, X: Any, proportions: ArrayLike | None = None
) -> tuple[sparse.csr_array, np.ndarray]:
    """`read_counts` and `transform`, with one pass through the pipeline."""
    estimator = fitted(model)
    X = model_input(model, X)
    counts = read_counts(estimator, X)
    if proportions is None:
        proportions = estimator.transform(X)
    checked = check_array(
        proportions, dtype=np.float64, order="C", ensure_non_negative=True, input_name="proportions"
    )
    shape = (counts.shape[0], estimator.n_components_)
    if checked.shape != shape or not np.allclose(checked.sum(axis=1), 1, atol=0.01):
        raise ValueError(f"proportions must be transform(X): of shape {shape}, rows summing to 1.")
    return counts, checked
