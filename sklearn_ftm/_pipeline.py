"""Reaching the topic model inside a pipeline."""

from typing import Any

from sklearn.pipeline import Pipeline

from ._base import BaseTopicModel


def final_model(model: Any) -> BaseTopicModel:
    """The topic model that `model` is, or that it ends in."""
    while isinstance(model, Pipeline):
        model = model[-1]
    if not isinstance(model, BaseTopicModel):
        raise TypeError(
            "Expected a sklearn_ftm topic model or a Pipeline that ends in one, "
            f"not {type(model).__name__}."
        )
    return model


def model_input(model: Any, X: Any) -> Any:
    """X as it reaches the topic model, after the pipeline's earlier steps."""
    while isinstance(model, Pipeline):
        X = model[:-1].transform(X) if len(model) > 1 else X
        model = model[-1]
    return X


def perplexity_scorer(estimator: Any, X: Any, y: object = None) -> float:
    """Return minus the held-out perplexity, for ``scoring=`` in a search.

    Parameters
    ----------
    estimator : topic model or Pipeline
        A fitted model, or a fitted pipeline that ends in one.
    X : object
        Held-out documents, in the form that `estimator` takes.
    y : None
        Ignored.

    Returns
    -------
    float
        Higher is better. To compare vocabularies of different sizes, use the model's own
        ``score`` instead.
    """
    return -final_model(estimator).perplexity(model_input(estimator, X))
