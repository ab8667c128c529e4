"""Time sklearn-ftm beside the other libraries, and write doc/benchmarks.md."""

from argparse import ArgumentParser

from threadpoolctl import threadpool_limits

from .. import results
from ..corpora import TITLES
from . import page
from .options import Options
from .sections import SECTIONS


def main() -> None:
    parser = ArgumentParser(prog="python -m benchmarks.speed", description=__doc__)
    parser.add_argument(
        "--sections",
        nargs="*",
        choices=list(SECTIONS),
        default=list(SECTIONS),
        help="each replaces its own stored results; with no names, only the page is written",
    )
    parser.add_argument("--corpora", nargs="+", choices=list(TITLES))
    parser.add_argument("--topics", nargs="+", type=int)
    arguments = parser.parse_args()
    options = Options(arguments.corpora, arguments.topics)
    with threadpool_limits(1):
        for name in arguments.sections:
            results.record(f"speed_{name}", SECTIONS[name].run(options))
    page.write()


if __name__ == "__main__":
    main()
