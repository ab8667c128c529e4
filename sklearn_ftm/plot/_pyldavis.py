"""The hand-over to pyLDAvis."""

from typing import Any

from numpy.typing import ArrayLike

from .._reading import counts_and_proportions, fitted, word_names, word_probabilities
from ._optional import require


def to_pyldavis(
    model: Any, X: Any, *, feature_names: ArrayLike | None = None, **options: Any
) -> Any:
    """Prepare pyLDAvis's interactive map of the topics, with the model's own topic numbers.

    Parameters
    ----------
    model : topic model or Pipeline
        A fitted model with at least two topics, or a fitted pipeline that ends in one.
    X : object
        Documents, in the form that `model` takes.
    feature_names : array-like of shape (n_words,), default=None
        The word of each column, unless the model knows them.
    **options
        Passed to ``pyLDAvis.prepare``.

    Returns
    -------
    pyLDAvis.PreparedData
        For ``pyLDAvis.display`` or ``pyLDAvis.save_html``.
    """
    pyldavis = require("pyLDAvis", install="pyLDAvis")
    estimator, names = fitted(model), word_names(model, feature_names)
    if estimator.n_components_ < 2:
        raise ValueError("pyLDAvis needs at least two topics.")
    counts, proportions = counts_and_proportions(model, X)
    return pyldavis.prepare(
        word_probabilities(estimator),
        proportions,
        counts.sum(axis=1),
        names,
        counts.sum(axis=0),
        **{"sort_topics": False, "start_index": 0, "n_jobs": 1, **options},
    )
