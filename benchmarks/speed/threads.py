"""Fits of all of 20 Newsgroups on one thread, on two, on too many, and on a busy machine."""

import subprocess
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from time import process_time

from joblib import cpu_count

from ..adapters import ours
from ..adapters.common import ALPHA, ETA
from ..results import Row
from .options import Options
from .timing import LONG_ROUNDS, ROUNDS

FIXED = ours.PLAIN | {"alpha": ALPHA, "topic_word_prior": ETA}
FITS = {
    "default FTM": ("FTM", {}),
    "default LDA, 20 topics": ("LDA", {"n_components": 20}),
    "40 sweeps, 100 topics": ("LDA", {"n_components": 100, "max_iter": 40, **FIXED}),
}
CROWDED = "default LDA, 20 topics"


def measure(options: Options) -> Iterator[Row]:
    """Yield the time on the clock and the processor time of each fit."""
    X, cores = options.sample("20newsgroups"), cpu_count()
    for name, (model, parameters) in FITS.items():
        settings = {"one thread": (1, 0), "two threads": (2, 0)}
        if name == CROWDED:
            settings |= {"too many threads": (4 * cores, 0), "busy machine": (2, cores)}
        for seed in range(LONG_ROUNDS if name.startswith("default") else ROUNDS):
            for setting, (n_jobs, n_rivals) in settings.items():
                with _rivals(n_rivals):
                    start = process_time()
                    fit = ours.fit(model, X, seed, n_jobs=n_jobs, **parameters)
                    cost = {"seconds": fit.seconds, "processor": process_time() - start}
                case = {"fit": name, "topics": int(fit.model.n_components_)}
                yield case | {"round": seed, "setting": setting} | cost


@contextmanager
def _rivals(n_processes: int) -> Iterator[None]:
    with ExitStack() as stack:
        for _ in range(n_processes):
            rival = stack.enter_context(subprocess.Popen([sys.executable, "-c", "while 1: pass"]))
            stack.callback(rival.kill)
        yield
