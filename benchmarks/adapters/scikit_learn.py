"""scikit-learn's variational LDA, NMF and LSA. A sweep is one pass over the corpus."""

from time import perf_counter

import numpy as np
from scipy import sparse
from scipy.special import digamma
from sklearn.cluster import KMeans
from sklearn.decomposition import NMF, LatentDirichletAllocation, TruncatedSVD
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.preprocessing import normalize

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


def fit_nmf(X: sparse.csr_matrix, n_topics: int) -> Fit:
    """Factorise tf-idf weights. A document's group is the topic that holds most of its weight."""
    model = NMF(n_topics, max_iter=1000, random_state=0)
    start = perf_counter()
    weights = model.fit_transform(TfidfTransformer().fit_transform(X))
    seconds = perf_counter() - start
    clusters = (weights * np.linalg.norm(model.components_, axis=1)).argmax(axis=1)
    topics = Topics(model.components_, np.ones(n_topics))
    return Fit(topics, model.n_iter_, seconds, clusters=clusters)


def fit_lsa(X: sparse.csr_matrix, n_topics: int, n_dimensions: int) -> Fit:
    """Run k-means on normalised LSA vectors of tf-idf weights. The topics are the centres."""
    svd = TruncatedSVD(min(n_dimensions, *X.shape), random_state=0)
    model = KMeans(n_topics, n_init=10, random_state=0)
    start = perf_counter()
    model.fit(normalize(svd.fit_transform(TfidfTransformer().fit_transform(X))))
    seconds = perf_counter() - start
    topics = Topics(svd.inverse_transform(model.cluster_centers_).clip(0), np.ones(n_topics))
    return Fit(topics, model.n_iter_, seconds, clusters=model.labels_)


def with_topics(components: np.ndarray, alpha: float) -> LatentDirichletAllocation:
    """Return a default estimator that holds the given pseudo-counts, ready to `transform`."""
    n_topics, n_words = components.shape
    model = LatentDirichletAllocation(n_topics, doc_topic_prior=alpha)
    model.partial_fit(np.ones((1, n_words)))
    model.components_ = components.astype(np.float64, order="C")  # as its own fit leaves them
    totals = model.components_.sum(axis=1, keepdims=True)
    model.exp_dirichlet_component_ = np.exp(digamma(model.components_) - digamma(totals))
    return model
