"""The choice of tomotopy's build. The widest, which it takes by itself, is not always fastest."""

from importlib import import_module

from scipy import sparse

from sklearn_ftm._engine import USABLE_SETS

from .options import Options
from .timing import in_new_process


def fastest_tomotopy(options: Options) -> str:
    """Return the value of `TOMOTOPY_ISA` that samples fastest here, or "" to let it choose."""
    builds = [name for name in USABLE_SETS if name.startswith("avx")]
    if not builds:
        return ""
    X = options.sample("20newsgroups", 200_000)
    seconds = {name: in_new_process(_time, X, TOMOTOPY_ISA=name) for name in [*builds, "sse2"]}
    print("Seconds for a sweep of each of tomotopy's builds:", seconds)
    return min(seconds, key=seconds.__getitem__)


def _time(X: sparse.csr_matrix) -> float:
    tomotopy = import_module("..adapters.tomotopy", __package__)
    return min(tomotopy.sweep_seconds(X, 100) for _ in range(3))
