"""The word that each column stands for."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn.pipeline import make_pipeline

from .._pipeline import fitted, steps_of


def known_names(model: Any) -> np.ndarray | None:
    """The model's words, if its pipeline or the data frame that it was fitted on named them."""
    *steps, estimator = steps_of(model)
    names = getattr(estimator, "feature_names_in_", None)
    if names is None and steps:
        try:
            names = make_pipeline(*steps).get_feature_names_out()
        except AttributeError:  # a step, such as HashingVectorizer, has no names to give
            return None
    return None if names is None else as_names(names)


def word_names(model: Any, feature_names: ArrayLike | None) -> np.ndarray:
    """The word of each column: as given, or else as the model knows them."""
    n_words = fitted(model).n_features_in_
    names = known_names(model) if feature_names is None else as_names(feature_names)
    if names is None:
        raise ValueError(
            "This model does not know its words. Pass the whole pipeline, or "
            "feature_names=vectorizer.get_feature_names_out()."
        )
    if len(names) != n_words:
        raise ValueError(f"There are {len(names):,} feature_names for {n_words:,} words.")
    return names


def as_names(feature_names: Any) -> np.ndarray:
    # Objects, because an array of strings gives every word the room of the longest.
    if np.asarray(feature_names, object).ndim != 1:
        raise ValueError(
            "feature_names must be a list of words in column order, such as "
            "vectorizer.get_feature_names_out()."
        )
    return np.array([str(name) for name in feature_names], object)
