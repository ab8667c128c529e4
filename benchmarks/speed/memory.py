"""Peak memory. Each fit has its own process. Linux only."""

import re
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from scipy import sparse

from ..adapters import ours, tomotopy
from ..results import Row
from .curves import OURS
from .options import Options
from .timing import in_new_process

SWEEPS = 20


def measure(options: Options) -> Iterator[Row]:
    """Compare the megabytes that a fit adds to a process which holds the count matrix."""
    for corpus, n_topics in options.cases([("20newsgroups", 100), ("20newsgroups", 500)]):
        # Unpickling the matrix would leave freed memory that the fit could reuse unnoticed.
        with TemporaryDirectory() as folder:
            path = Path(folder, "counts.npz")
            sparse.save_npz(path, options.split(corpus)[0], compressed=False)
            sizes = {
                name: in_new_process(_weigh, name, path, n_topics) for name in (OURS, "tomotopy")
            }
        yield {"corpus": corpus, "topics": n_topics, **sizes}


def _weigh(library: str, path: Path, n_topics: int) -> float:
    X = sparse.load_npz(path)
    Path("/proc/self/clear_refs").write_text("5")  # Resets the peak to the present size.
    before = _peak_megabytes()
    if library == OURS:
        ours.fit("LDA", X, n_components=n_topics, max_iter=SWEEPS, **ours.PLAIN)
    else:
        tomotopy.fixed_prior_lda(X, n_topics).train(2, workers=1)
    return _peak_megabytes() - before


def _peak_megabytes() -> float:
    (kibibytes,) = re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())
    return int(kibibytes) * 1024 / 1e6
