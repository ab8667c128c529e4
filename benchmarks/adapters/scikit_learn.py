"""scikit-learn's variational LDA. A sweep is one pass over the corpus."""

from time import perf_counter

import numpy as np
from scipy import sparse
from scipy.special import digamma
from sklearn.decomposition import LatentDirichletAllocation

from .common import Fit, Topics


def fit_lda(X: sparse.csr_matrix, n_topics: int, sweeps: int, eta: float) -> Fit:
    """Fit with the online method, which gains more than the batch method from a few passes."""
    model = LatentDirichletAllocation(
        n_topics,
        topic_word_prior=eta,
        learning_method="online",
        batch_size=512,
        total_samples=X.shape[0],
        random_state=0,
    )
    start = perf_counter()
    # Unlike `fit`, `partial_fit` does not end with an extra pass to compute the bound.
    for _ in range(sweeps):
        model.partial_fit(X)
    seconds = perf_counter() - start
    alpha = np.full(n_topics, model.doc_topic_prior_)
    return Fit(Topics(model.components_, alpha), sweeps, seconds)


def with_topics(components: np.ndarray) -> LatentDirichletAllocation:
    """Return a default estimator that holds the given pseudo-counts, ready to `transform`."""
    n_topics, n_words = components.shape
    model = LatentDirichletAllocation(n_topics).partial_fit(np.ones((1, n_words)))
    model.components_ = components.astype(np.float64, order="C")  # as its own fit leaves them
    totals = model.components_.sum(axis=1, keepdims=True)
    model.exp_dirichlet_component_ = np.exp(digamma(model.components_) - digamma(totals))
    return model
