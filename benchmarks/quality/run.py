"""Fit and score our default models, or the references, on one cell."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import product
from time import process_time
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.metrics import adjusted_mutual_info_score
from threadpoolctl import threadpool_limits

from sklearn_ftm import FlexibleLDA, metrics
from sklearn_ftm._fitting.outliers import without_outliers

from .. import evaluation
from ..adapters import ours, scikit_learn, tomotopy, topica
from ..adapters.common import Fit
from ..results import Row
from . import cells
from .cells import Cell

MODELS = ("FTM", "HDP", "LDA", "Flexible", "LDA5", "LDA20", "LDA30")
REFERENCES = ("fixed", "tomotopy", "NMF", "LSA", "GSDMM")
TOMOTOPY_SWEEPS = 1000


def defaults(name: str, models: Sequence[str] = MODELS, n_seeds: int = 2) -> list[Row]:
    """Score each model's first seed. Further seeds only measure the agreement."""
    cell = cells.load(name)
    settings = {
        "FTM": ("FTM", None),
        "HDP": ("HDP", None),
        "LDA": ("LDA", cell.k),
        "Flexible": ("Flexible LDA", cell.k),
        "LDA5": ("LDA", 5),
        "LDA20": ("LDA", 20),
        "LDA30": ("LDA", 30),
    }
    if cells.kind(name) != "real":
        models = [model for model in models if model not in MODELS[4:]]
    if cell.train.shape[0] < 1000:
        models = [model for model in models if model != "LDA30"]

    def measure(estimator: str, k: int | None, n_seeds: int) -> Row:
        fit = partial(ours.fit, estimator, cell.train, **({"n_components": k} if k else {}))
        first, cost = _timed(fit)
        row = score(first.model, cell) | cost
        if n_seeds > 1:
            others = [fit(seed).model for seed in range(1, n_seeds)]
            pairs = [metrics.match_topics(first.model, other) for other in others]
            row["other_topics"] = int(others[0].n_components_)
            row["agreement"] = np.mean([cosines[matches >= 0].mean() for matches, cosines in pairs])
        return row

    seeds = dict.fromkeys(models, n_seeds) | {"LDA5": 1, "LDA20": 1}
    return [
        {"cell": name, "model": each, **measure(*settings[each], seeds[each])} for each in models
    ]


def references(name: str, models: Sequence[str] = REFERENCES) -> list[Row]:
    """Score every setting of each reference, with one seed."""
    cell = cells.load(name)
    rows = []
    for model, setting, function in _reference_fits(cell):
        if model in models:
            fit, cost = _timed(function)
            scores = score(evaluation.as_estimator(fit, cell.train), cell, fit.clusters)
            rows.append({"cell": name, "model": model, "setting": setting, **scores, **cost})
    return rows


def on_one_thread(measure: Callable[[str], list[Row]], name: str) -> list[Row]:
    """Measure a cell without the threads of BLAS and OpenMP."""
    with threadpool_limits(1):
        return measure(name)


def score(model: Any, cell: Cell, clusters: np.ndarray | None = None) -> Row:
    """Score a fitted model. One that comes with `clusters` has only those and its top words."""
    row = {"topics": int(model.n_components_), "NPMI": evaluation.npmi(model, cell.train)}
    if clusters is None:
        proportions = model.transform(cell.train)
        is_flexible = isinstance(model, FlexibleLDA)
        clusters = model.predict(cell.train) if is_flexible else proportions.argmax(axis=1)
        row["perplexity"] = model.perplexity(cell.test)
        if model.n_documents_:  # a peer's topics hold no counts
            row |= _token_accounts(model, cell, proportions)
        else:
            row["with_repeats"] = evaluation.with_repeats(model, cell.test).perplexity(cell.test)
        if cell.truth is not None:
            cosines = evaluation.planted_cosines(model, cell.truth)
            row["recovered"] = np.sum(cosines >= evaluation.SAME_TOPIC) / cell.n_topics
            row["cosine"] = cosines.sum() / cell.n_topics
    row["documents"] = cell.train.shape[0]
    row["length"] = cell.train.sum() / cell.train.shape[0]
    row["minor"] = np.mean(np.bincount(clusters, minlength=row["topics"]) < 3)
    if cell.labels is not None:
        row["AMI"] = adjusted_mutual_info_score(cell.labels, clusters)
    return row


def _token_accounts(model: Any, cell: Cell, proportions: np.ndarray) -> Row:
    """Compare the tokens in `components_` with the corpus, and with those of `transform`."""
    lengths = model.burstiness_.tables(without_outliers(sparse.csr_array(cell.train))).sum(axis=1)
    held = (model.components_.astype(np.float64) - model.topic_word_prior_).sum(axis=1)
    gaps = lengths @ proportions / lengths.sum() - held / held.sum()
    return {"tokens_missing": 1 - held.sum() / lengths.sum(), "share_gap": np.abs(gaps).max()}


def _reference_fits(cell: Cell) -> Iterator[tuple[str, str, Callable[[], Fit]]]:
    X, k = cell.train, cell.k
    for alpha, eta in product((0.01, 0.1, 1.0), (0.01, 0.1)):
        fit = partial(ours.fit, "LDA", X, n_components=k, alpha=alpha, topic_word_prior=eta)
        yield "fixed", f"alpha {alpha:g}, eta {eta:g}", fit
    yield "tomotopy", "", lambda: next(tomotopy.trace_lda(X, k, [TOMOTOPY_SWEEPS]))
    yield "NMF", "", partial(scikit_learn.fit_nmf, X, k)
    for n in sorted({k, 100}):
        yield "LSA", f"{n} dimensions", partial(scikit_learn.fit_lsa, X, k, n)
    for n in (k, 2 * k):
        yield "GSDMM", f"at most {n} topics", partial(topica.fit_gsdmm, X, n)


def _timed(function: Callable[[], Fit]) -> tuple[Fit, Row]:
    start = process_time()
    fit = function()
    return fit, {"sweeps": int(fit.sweeps), "seconds": process_time() - start}
