"""Held-out perplexity against time, until it matches that of tomotopy's 1,000 sweeps."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from math import ceil, inf

import numpy as np
import pandas as pd

from .. import evaluation, reference
from ..adapters import gensim, mallet, ours, scikit_learn, tomotopy, topica
from ..adapters.common import Fit
from ..corpora import Split
from ..results import Row
from .curves import OURS, REFERENCE, time_to_reach
from .options import Options
from .timing import ROUNDS

CASES = [
    ("20newsgroups", 100),
    ("ohsumed", 20),
    ("ohsumed", 100),
    ("stackoverflow_titles", 20),
    ("search_snippets", 20),
]
STOPS = (10, 20, 30, 45, 65, 90, 130, 180, 250, 350, 500, 700, 1000)
N_SAMPLES = 10
OUR_SWEEPS = (3, 5, 7, 10, 12, 15, 19, 24, 30, 38, 48, 60, 80, 110, 150, 200, 280, 400, 560)
# Each peer's fit and its shortest run.
PEERS: dict[str, tuple[Callable[..., Fit], int]] = {
    "topica sparse": (partial(topica.fit_tuned_lda, sampler="sparse"), 20),
    "MALLET": (partial(mallet.fit_lda, learn=True), 20),
    "topica cvb0": (partial(topica.fit_tuned_lda, sampler="cvb0", alpha=0.02), 5),
    "topica warp": (partial(topica.fit_tuned_lda, sampler="warp"), 20),
    "scikit-learn": (scikit_learn.fit_lda, 1),
    "gensim": (gensim.fit_lda, 1),
}
# With more topics, all but these and tomotopy fall behind, and take minutes to do so.
FEW_TOPICS, WITH_MANY_TOPICS = 20, ["topica sparse"]
CHECKED = CASES[:2]  # by the left-to-right estimator, whose cost is the square of a length
CHECKED_DOCUMENTS, CHECKED_LENGTH, N_PARTICLES = 500, 100, 5


def measure(options: Options) -> Iterator[Row]:
    """Yield the points of every library's curve."""
    for corpus, n_topics in options.cases(CASES):
        split = options.split(corpus)
        for point, fit in _race(split, n_topics):
            if fit and (corpus, n_topics) in CHECKED and not point.get("seed"):
                point |= _check(split, fit)
            yield {"corpus": corpus, "topics": n_topics, **point}


def _race(split: Split, n_topics: int) -> Iterator[tuple[Row, Fit | None]]:
    """Yield each point, with its fit if that is the last of a curve."""
    train, _ = split
    trace = partial(tomotopy.trace_lda, train, n_topics, STOPS, N_SAMPLES)
    yield from (curve := _curve(split, REFERENCE, trace(), 0))
    target, deadline = curve[-1][0]["perplexity"], curve[-1][0]["seconds"]

    first = 0
    for seed in range(ROUNDS):
        fit_ours = partial(ours.fit, "LDA", train, seed, n_components=n_topics, **ours.PLAIN)
        fits = (fit_ours(max_iter=sweeps) for sweeps in OUR_SWEEPS[first:])
        curve = _curve(split, OURS, fits, target)
        yield from ((row | {"seed": seed}, fit) for row, fit in curve)
        if seed == 0:  # the others skip the fits that were far too short
            first = max(0, len(curve) - 3)

    # The usual eta of 0.01 is far from the best. This rule follows short searches on 20 Newsgroups.
    eta = n_topics**-0.5
    peers = {"tomotopy, tuned": lambda _: trace(eta=eta / 2)}
    for name in PEERS if n_topics <= FEW_TOPICS else WITH_MANY_TOPICS:
        fit_lda, sweeps = PEERS[name]
        if name != "MALLET" or mallet.is_installed():
            peers[name] = partial(_longer_fits, partial(fit_lda, train, n_topics, eta=eta), sweeps)
    for name, fits_until in peers.items():
        yield from (curve := _curve(split, name, fits_until(deadline), target, deadline))
        deadline = min(deadline, time_to_reach(pd.DataFrame(row for row, _ in curve), target))


def _longer_fits(fit_lda: Callable[[int], Fit], sweeps: int, deadline: float) -> Iterator[Fit]:
    """Yield separate fits, each three times as long, or just long enough to pass the deadline."""
    while True:
        yield (fit := fit_lda(sweeps))
        growth = 1.25 * deadline / fit.seconds
        sweeps = ceil(fit.sweeps * (growth if growth < 8 else 3))


def _curve(
    split: Split, library: str, fits: Iterable[Fit], target: float, deadline: float = inf
) -> list[tuple[Row, Fit | None]]:
    train, test = split
    points = []
    for fit in fits:
        perplexity = evaluation.as_estimator(fit, train).perplexity(test)
        point = {"library": library, "sweeps": fit.sweeps, "seconds": fit.seconds}
        points.append(point | {"perplexity": perplexity})
        if perplexity <= target or fit.seconds >= deadline:
            break
    return [(point, fit if point is points[-1] else None) for point in points]


def _check(split: Split, fit: Fit) -> Row:
    """Score the shorter test documents both by our fold-in and without it."""
    train, test = split
    lengths = test.sum(axis=1).A1
    X = test[(lengths > 0) & (lengths <= CHECKED_LENGTH)][:CHECKED_DOCUMENTS]
    model = evaluation.as_estimator(fit, train)
    log_likelihood = reference.left_to_right(evaluation.as_reference(model), X, N_PARTICLES)
    return {"fold-in": model.perplexity(X), "left to right": np.exp(-log_likelihood / X.sum())}
