"""Count the topics found from three starts, and write benchmarks/TOPIC_COUNT.md."""

from argparse import ArgumentParser

from threadpoolctl import threadpool_limits

from .. import results
from . import page, run


def main() -> None:
    parser = ArgumentParser(prog="python -m benchmarks.topic_count", description=__doc__)
    parser.add_argument(
        "--sections",
        nargs="*",
        choices=list(run.SECTIONS),
        default=list(run.SECTIONS),
        help="what to rerun; with no names, only the page is written",
    )
    parser.add_argument("--seeds", type=int, default=10, help="planted corpora of each kind")
    options = parser.parse_args()
    with threadpool_limits(1):
        for name in options.sections:
            results.record(f"count_{name}", run.SECTIONS[name](options.seeds))
    page.write()


if __name__ == "__main__":
    main()
