"""tomotopy's collapsed Gibbs samplers."""

from collections.abc import Iterable, Iterator
from time import perf_counter
from typing import Any

import numpy as np
import tomotopy
from scipy import sparse
from scipy.special import digamma

from .common import ALPHA, ETA, Fit, Topics, in_column_order, token_lists

_TIMED_SWEEPS = 10
_FIXED_POINT_STEPS = 200


def sweep_seconds(X: sparse.csr_matrix, n_topics: int) -> float:
    """Time a sweep of LDA with fixed priors. The sampler is dense, so it keeps one pace."""
    model = fixed_prior_lda(X, n_topics)
    _train(model, _TIMED_SWEEPS)
    return _train(model, _TIMED_SWEEPS) / _TIMED_SWEEPS


def fixed_prior_lda(X: sparse.csr_matrix, n_topics: int) -> tomotopy.LDAModel:
    """Return an untrained model with fixed priors that holds the documents."""
    model = tomotopy.LDAModel(k=n_topics, alpha=ALPHA, eta=ETA, seed=0)
    model.optim_interval = 0
    return _add_documents(model, X)


def trace_lda(
    X: sparse.csr_matrix, n_topics: int, stops: Iterable[int], n_samples: int = 1, **settings: Any
) -> Iterator[Fit]:
    """Run one chain, which learns alpha. At each stop, yield the mean of samples since the last."""
    model = _add_documents(tomotopy.LDAModel(k=n_topics, seed=0, **settings), X)
    seconds = 0.0
    for stop in stops:
        samples = []
        for sweeps in np.linspace(model.global_step, stop, n_samples + 1, dtype=int)[1:]:
            seconds += _train(model, int(sweeps) - model.global_step)
            samples.append(_topics(model))
        components = np.mean([sample.components for sample in samples], axis=0)
        yield Fit(Topics(components, samples[-1].alpha), stop, seconds)


def fit_hdp(X: sparse.csr_matrix, sweeps: int, learn: bool = True, **settings: Any) -> Fit:
    """Fit the HDP; `learn=False` holds both concentrations fixed."""
    model = _add_documents(tomotopy.HDPModel(seed=0, **settings), X)
    if not learn:
        model.optim_interval = 0
    seconds = _train(model, sweeps)
    # The conversion drops the dead slots. The prior that it estimates is several times too large.
    lda, _ = model.convert_to_lda()
    return Fit(Topics(_topics(lda).components, _refitted_alpha(lda)), sweeps, seconds)


def _refitted_alpha(model: tomotopy.LDAModel) -> np.ndarray:
    """Maximise the likelihood of the documents' topic counts, by Minka's fixed point."""
    counts = np.array([np.bincount(each.topics, minlength=model.k) for each in model.docs])
    documents, topics = counts.nonzero()
    cells, lengths = counts[documents, topics], counts.sum(axis=1)
    alpha = np.full(model.k, 1 / model.k)
    for _ in range(_FIXED_POINT_STEPS):
        gains = np.bincount(
            topics, digamma(cells + alpha[topics]) - digamma(alpha[topics]), model.k
        )
        alpha *= gains / np.sum(digamma(lengths + alpha.sum()) - digamma(alpha.sum()))
    return alpha


def _add_documents(model: tomotopy.LDAModel, X: sparse.csr_matrix) -> tomotopy.LDAModel:
    for tokens in token_lists(X):
        model.add_doc(tokens)
    return model


def _train(model: tomotopy.LDAModel, sweeps: int) -> float:
    start = perf_counter()
    model.train(sweeps, workers=1)
    return perf_counter() - start


def _topics(model: tomotopy.LDAModel) -> Topics:
    components = np.array([model.get_topic_word_dist(topic) for topic in range(model.k)])
    return Topics(in_column_order(components, model.used_vocabs), np.array(model.alpha))
