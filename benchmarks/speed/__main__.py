"""Time sklearn-ftm beside the other libraries; write benchmarks/SPEED.md and doc/benchmarks.md."""

import os
import warnings
from argparse import ArgumentParser
from importlib import import_module
from pathlib import Path
from time import perf_counter

from sklearn.exceptions import ConvergenceWarning
from threadpoolctl import threadpool_limits

from .. import publish, results
from ..corpora import TITLES
from . import SECTIONS
from .builds import fastest_tomotopy
from .options import Options


def main() -> None:
    parser = ArgumentParser(prog="python -m benchmarks.speed", description=__doc__)
    parser.add_argument(
        "--sections",
        nargs="*",
        choices=SECTIONS,
        default=SECTIONS,
        help="each replaces its own stored results; with no names, only the pages are written",
    )
    parser.add_argument("--corpora", nargs="+", choices=list(TITLES))
    parser.add_argument("--topics", nargs="+", type=int)
    parser.add_argument(
        "--earlier", type=Path, help="a built checkout of an earlier release, for `command`"
    )
    parser.add_argument(
        "--quick", action="store_true", help="try the code on tiny corpora; writes to build/quick"
    )
    arguments = parser.parse_args()
    options = Options(arguments.corpora, arguments.topics, arguments.earlier, arguments.quick)
    warnings.simplefilter("ignore", ConvergenceWarning)  # many fits are short on purpose
    if options.quick:
        root = publish.DOC.parent / "build" / "quick"
        publish.DOC, results.FOLDER = root / "doc", root / "benchmarks" / "results"
        results.FOLDER.mkdir(parents=True, exist_ok=True)
    if arguments.sections:
        os.environ["TOMOTOPY_ISA"] = fastest_tomotopy(options)
    # The modules are imported only now, since tomotopy chooses its build when it is imported.
    for name in arguments.sections:
        section, start = import_module(f".{name}", __package__), perf_counter()
        with threadpool_limits(1):
            results.record(f"speed_{name}", section.measure(options))
        print(f"{name} took {(perf_counter() - start) / 60:.1f} minutes", flush=True)
    import_module(".page", __package__).write()


if __name__ == "__main__":
    main()
