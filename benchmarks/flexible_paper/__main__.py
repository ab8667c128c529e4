"""Sort the chapters of three books with LDA and Flexible LDA, and write doc/flexible_paper.md."""

from argparse import ArgumentParser

from threadpoolctl import threadpool_limits

from .. import results
from . import page, run


def main() -> None:
    parser = ArgumentParser(prog="python -m benchmarks.flexible_paper", description=__doc__)
    parser.add_argument("--only", choices=["page"], help="write the page from the stored results")
    if not parser.parse_args().only:
        with threadpool_limits(1):
            results.record("flexible_fits", run.long_fits())
            results.record("flexible_seeds", run.default_fits())
    page.write()


if __name__ == "__main__":
    main()
