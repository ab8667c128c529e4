"""One evaluator for every library's topics: the same inference, scored on the same tokens."""

from copy import copy
from typing import Any

import numpy as np
from scipy import sparse
from scipy.optimize import linear_sum_assignment
from sklearn.metrics.pairwise import cosine_similarity

from sklearn_ftm import FocusedTopicModel, GibbsLDA, metrics
from sklearn_ftm._engine._scalar import split_tokens
from sklearn_ftm._fitting.repeats import complete_twice, fit_repeats

from . import reference
from .adapters.common import Fit, Topics

# A peer may report a weight that has underflowed to zero.
_SMALLEST_ALPHA = 1e-10
# A planted topic is recovered if the found topic matched to it has at least this cosine.
SAME_TOPIC = 0.9


def as_estimator(fit: Fit, train: sparse.csr_matrix) -> Any:
    """Return our own model as it is, and a peer's topics as a fitted `GibbsLDA`."""
    if not isinstance(fit.model, Topics):
        return fit.model
    word_counts = np.asarray(train.sum(axis=0)).ravel()
    components = fit.model.components.astype(np.float64)
    alpha = np.maximum(fit.model.alpha.astype(np.float64), _SMALLEST_ALPHA)
    return GibbsLDA._from_topics(components, alpha, word_counts)


def with_repeats(model: Any, X: sparse.csr_matrix) -> Any:
    """Return a plain model with the burstiness that suits X best. That favours it on X."""
    burstiness = fit_repeats(complete_twice(model._fold_in(), sparse.csr_array(X)))
    model = copy(model)
    model.burstiness_ = burstiness
    return model


def npmi(model: Any, X: sparse.csr_matrix) -> float:
    """Return the mean NPMI coherence of the topics' ten top words."""
    return float(np.mean(metrics.coherence(model, X, n=10, measure="npmi")))


def planted_cosines(model: Any, planted: np.ndarray) -> np.ndarray:
    """Pair planted and found topics one to one, and return the cosine of each pair."""
    similarity = cosine_similarity(planted, model.components_)
    return similarity[linear_sum_assignment(similarity, maximize=True)]


def as_reference(model: Any) -> reference.Model:
    """Hand a fitted FTM, HDP or LDA to the slow estimators."""
    prior = model._topics.prior
    if isinstance(model, FocusedTopicModel):
        return reference.Model(model.components_, prior.boost, prior.chance)
    return reference.Model(model.components_, prior.base)


def halves(X: sparse.csr_matrix) -> list[sparse.csr_matrix]:
    """Return the tokens that `perplexity` sees and those that it predicts, where it sees any."""
    X = X[X.sum(axis=1).A1 > 1].sorted_indices()
    parts = split_tokens(X.indptr.astype(np.int64), X.indices, X.data)
    return [sparse.csr_matrix((each, X.indices, X.indptr), X.shape) for each in parts]


def perplexity_of(proportions: np.ndarray, topics: np.ndarray, X: sparse.csr_matrix) -> float:
    """Return the perplexity of documents with the given proportions."""
    return float(np.exp(-X.multiply(np.log(proportions @ topics)).sum() / X.sum()))
