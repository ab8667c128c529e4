"""tomotopy's collapsed Gibbs samplers."""

from collections.abc import Iterable, Iterator
from time import perf_counter
from typing import Any

import numpy as np
import tomotopy
from scipy import sparse

from .common import ALPHA, ETA, Fit, Topics, in_column_order, token_lists

INSTRUCTION_SET = tomotopy.isa


def fit_lda(X: sparse.csr_matrix, n_topics: int, sweeps: int) -> Fit:
    """Fit LDA with fixed priors."""
    model = fixed_prior_lda(X, n_topics)
    seconds, late_sweep_seconds = _train_in_two_parts(model, sweeps)
    return Fit(_topics(model), sweeps, seconds, late_sweep_seconds)


def fixed_prior_lda(X: sparse.csr_matrix, n_topics: int) -> tomotopy.LDAModel:
    """Return an untrained model with fixed priors that holds the documents."""
    model = tomotopy.LDAModel(k=n_topics, alpha=ALPHA, eta=ETA, seed=0)
    model.optim_interval = 0
    return _add_documents(model, X)


def trace_lda(
    X: sparse.csr_matrix, n_topics: int, stops: Iterable[int], **settings: Any
) -> Iterator[Fit]:
    """Run one chain, which learns alpha, and yield its state after each number of sweeps."""
    model = _add_documents(tomotopy.LDAModel(k=n_topics, seed=0, **settings), X)
    seconds = 0.0
    for sweeps in stops:
        seconds += _train(model, sweeps - model.global_step)
        yield Fit(_topics(model), sweeps, seconds)


def fit_hdp(X: sparse.csr_matrix, sweeps: int, learn: bool = True, **settings: Any) -> Fit:
    """Fit the HDP; `learn=False` holds both concentrations fixed."""
    model = _add_documents(tomotopy.HDPModel(seed=0, **settings), X)
    if not learn:
        model.optim_interval = 0
    seconds, late_sweep_seconds = _train_in_two_parts(model, sweeps)
    # The conversion drops the dead slots and estimates a per-topic prior.
    lda, _ = model.convert_to_lda()
    return Fit(_topics(lda), sweeps, seconds, late_sweep_seconds)


def _add_documents(model: tomotopy.LDAModel, X: sparse.csr_matrix) -> tomotopy.LDAModel:
    for tokens in token_lists(X):
        model.add_doc(tokens)
    return model


def _train(model: tomotopy.LDAModel, sweeps: int) -> float:
    start = perf_counter()
    model.train(sweeps, workers=1)
    return perf_counter() - start


def _train_in_two_parts(model: tomotopy.LDAModel, sweeps: int) -> tuple[float, float]:
    late_sweeps = max(1, sweeps // 4)
    early, late = _train(model, sweeps - late_sweeps), _train(model, late_sweeps)
    return early + late, late / late_sweeps


def _topics(model: tomotopy.LDAModel) -> Topics:
    components = np.array([model.get_topic_word_dist(topic) for topic in range(model.k)])
    return Topics(in_column_order(components, model.used_vocabs), np.array(model.alpha))
