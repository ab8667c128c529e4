"""Whole fits of LDA with fixed priors, against the exact Gibbs samplers of the peers."""

from collections.abc import Callable, Iterator
from functools import partial

from scipy import sparse

from ..adapters import mallet, ours, tomotopy, topica
from ..adapters.common import Fit
from ..results import Row
from .curves import OURS
from .options import Options
from .timing import LONG_ROUNDS, ROUNDS, median_seconds

CASES = [
    *(("nips", n_topics) for n_topics in (20, 100, 500)),
    *(("20newsgroups", n_topics) for n_topics in (20, 100, 500, 2000)),
    *(("stackoverflow_titles", n_topics) for n_topics in (20, 100, 500, 2000)),
    ("reuters21578", 100),
    ("banking77", 100),
]
MOST_TOKENS = 400_000
SHORT, LONG = 40, 200  # sweeps
CLOSE = 1.1  # a peer within this factor of the fastest stays in for the later rounds


def measure(options: Options) -> Iterator[Row]:
    """Let the libraries take turns, since a machine's speed drifts."""
    for corpus, n_topics in options.cases(CASES):
        X = options.sample(corpus, MOST_TOKENS)
        case = {"corpus": corpus, "topics": n_topics, "tokens": int(X.sum())}
        timers = {OURS: _ours, "tomotopy": _tomotopy, "topica": partial(_sparse, topica.fit_lda)}
        if mallet.is_installed():
            timers["MALLET"] = partial(_sparse, mallet.fit_lda)
        for round_ in range(ROUNDS if n_topics <= 100 else LONG_ROUNDS):
            times = {library: timer(X, n_topics) for library, timer in timers.items()}
            for library, by_sweeps in times.items():
                for sweeps, seconds in by_sweeps.items():
                    run = {"round": round_, "library": library, "sweeps": sweeps}
                    yield case | run | {"seconds": seconds}
            if round_ == 0:
                del times[OURS]
                timers = {name: timers[name] for name in [OURS, *_contenders(times)]}


def _contenders(times: dict[str, dict[int, float]]) -> list[str]:
    best = {sweeps: min(peer[sweeps] for peer in times.values()) for sweeps in (SHORT, LONG)}
    return [name for name, peer in times.items() if any(peer[n] <= CLOSE * best[n] for n in best)]


def _ours(X: sparse.csr_matrix, n_topics: int) -> dict[int, float]:
    return {sweeps: median_seconds(ours.fit_lda, X, n_topics, sweeps) for sweeps in (SHORT, LONG)}


def _tomotopy(X: sparse.csr_matrix, n_topics: int) -> dict[int, float]:
    seconds = tomotopy.sweep_seconds(X, n_topics)
    return {sweeps: sweeps * seconds for sweeps in (SHORT, LONG)}


def _sparse(fit_lda: Callable[..., Fit], X: sparse.csr_matrix, n_topics: int) -> dict[int, float]:
    """A sparse sampler speeds up as its counts concentrate, so it is credited its final pace."""
    fit = fit_lda(X, n_topics, LONG)
    return {SHORT: fit.early_seconds, LONG: min(fit.seconds, LONG * fit.late_sweep_seconds)}
