"""Cross-validate the FTM and the HDPs on three corpora, and write doc/focused_paper.md."""

from argparse import ArgumentParser

from threadpoolctl import threadpool_limits

from .. import corpora, results
from . import page, run


def main() -> None:
    parser = ArgumentParser(prog="python -m benchmarks.focused_paper", description=__doc__)
    parser.add_argument(
        "--only",
        choices=["ours", "peers", "page"],
        help="rerun only these models, or none, and reuse the stored results of the rest",
    )
    only = parser.parse_args().only
    names = corpora.available(list(corpora.PAPER_SIZES))
    with threadpool_limits(1):
        if only in (None, "peers"):
            results.record("focused_search", run.search_peers(names))
            results.record("focused_peers", run.validate_peers(results.read("focused_search")))
        if only in (None, "ours"):
            results.record("focused_ours", run.validate_ours(names))
    page.write()


if __name__ == "__main__":
    main()
