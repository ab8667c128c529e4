"""Cross-validate the FTM and the HDPs, and write the pages on the focused topic model's paper."""

from argparse import ArgumentParser
from collections.abc import Iterable
from itertools import chain

from threadpoolctl import threadpool_limits

from .. import corpora, results
from . import page, run
from .peers import PEERS


def main() -> None:
    parser = ArgumentParser(prog="python -m benchmarks.focused_paper", description=__doc__)
    parser.add_argument(
        "--only",
        nargs="*",
        choices=["ours", *PEERS],
        default=["ours", *PEERS],
        help="reuse the stored results of the rest; with no names, only the pages are written",
    )
    only = parser.parse_args().only
    names = corpora.available(list(corpora.PAPER_SIZES))
    with threadpool_limits(1):
        for peer in (name for name in only if name in PEERS):
            _replace("focused_search", peer, run.search(peer, names))
            search = results.read("focused_search").query("peer == @peer")
            _replace("focused_peers", peer, run.validate_peer(peer, search))
        if "ours" in only:
            results.record("focused_ours", run.validate_ours(names))
            results.record("focused_gibbs", run.score_by_gibbs(names))
            results.record("focused_calibration", run.calibration(names))
    page.write()


def _replace(name: str, peer: str, rows: Iterable[results.Row]) -> None:
    stored = (row.dropna().to_dict() for _, row in results.read(name).iterrows())
    results.record(name, chain((row for row in stored if row["peer"] != peer), rows))


if __name__ == "__main__":
    main()
