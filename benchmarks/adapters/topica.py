"""topica's LDA samplers, its HDP and its GSDMM."""

import warnings
from time import perf_counter
from typing import Any

import numpy as np
import topica
from scipy import sparse

from .common import ALPHA, ETA, Fit, Topics, in_column_order, token_lists

# Draws of theta and likelihood checks cost time and do not change the topics.
_NO_EXTRAS: dict[str, Any] = {"keep_theta_draws": False, "check_every": 0}


def fit_lda(X: sparse.csr_matrix, n_topics: int, sweeps: int) -> Fit:
    """Fit LDA with fixed priors, by the sparse sampler. `sweeps` must be a multiple of five."""
    corpus = _corpus(X)
    model = topica.LDA(
        n_topics, alpha_sum=ALPHA * n_topics, beta=ETA, optimize_interval=0, sampler="sparse"
    )
    marks = [perf_counter()]
    model.fit(
        corpus,
        iters=sweeps,
        num_samples=1,
        sample_interval=1,
        progress=lambda *_: marks.append(perf_counter()),
        progress_interval=sweeps // 5,
        **_NO_EXTRAS,
    )
    late_sweep_seconds = (marks[-1] - marks[-2]) / (sweeps // 5)
    seconds = marks[-1] - marks[0], marks[1] - marks[0], late_sweep_seconds
    return Fit(_topics(model, model.alpha), sweeps, *seconds)


def fit_tuned_lda(
    X: sparse.csr_matrix, n_topics: int, sweeps: int, sampler: str, eta: float, alpha: float = ALPHA
) -> Fit:
    """Fit LDA, averaging five samples of the last quarter. All but CVB0 learn their priors."""
    corpus = _corpus(X)
    model = topica.LDA(
        n_topics,
        alpha_sum=alpha * n_topics,
        beta=eta,
        burn_in=0,
        optimize_interval=10,
        sampler=sampler,
    )
    # The sampling sweeps come on top of `iters`. CVB0 is deterministic and draws none.
    interval = max(1, sweeps // 20)
    iters = sweeps if sampler == "cvb0" else sweeps - 5 * interval
    start = perf_counter()
    model.fit(
        corpus, iters=iters, num_samples=5, sample_interval=interval, progress=False, **_NO_EXTRAS
    )
    seconds = perf_counter() - start
    return Fit(_topics(model, model.alpha), sweeps, seconds)


def fit_hdp(X: sparse.csr_matrix, sweeps: int, **settings: Any) -> Fit:
    """Fit the HDP."""
    corpus = _corpus(X)
    model = topica.HDP(**settings)
    start = perf_counter()
    model.fit(corpus, iters=sweeps, progress_interval=sweeps, keep_theta_draws=False)
    seconds = perf_counter() - start
    # beta is not exposed, but theta_dk is (n_dk + alpha beta_k) / (N_d + alpha), and some
    # document has n_dk = 0.
    weights = model.doc_topic * (np.array(model.doc_lengths) + model.alpha)[:, np.newaxis]
    return Fit(_topics(model, weights.min(axis=0)), sweeps, seconds)


def fit_gsdmm(X: sparse.csr_matrix, max_topics: int, sweeps: int = 30) -> Fit:
    """Fit the mixture of one topic a document, with its default priors and sweeps."""
    corpus = _corpus(X)
    model = topica.GSDMM(max_topics)
    start = perf_counter()
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "GSDMM")  # advice on lengths and cluster sizes
        model.fit(corpus, iters=sweeps, progress_interval=sweeps, progress=False)
    seconds = perf_counter() - start
    topics = _topics(model, np.ones(model.num_topics))
    return Fit(topics, sweeps, seconds, clusters=np.asarray(model.doc_cluster))


def _corpus(X: sparse.csr_matrix) -> topica.Corpus:
    return topica.Corpus.from_documents(list(token_lists(X)))


def _topics(model: Any, alpha: np.ndarray) -> Topics:
    return Topics(in_column_order(model.topic_word, model.vocabulary), np.asarray(alpha))
