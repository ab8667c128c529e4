"""Tables and verdicts from the stored results."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from .. import publish
from ..corpora import TITLES
from ..publish import Target
from .run import STARTS


def parts(rows: dict[str, pd.DataFrame]) -> dict[str, str]:
    return {
        "targets": publish.target_table(_targets(rows)),
        "planted": publish.table(_planted_table(rows["planted"])),
        "real": publish.table(rows["real"]),
    }


def _successes(row: pd.Series) -> np.ndarray:
    close = np.abs(np.array(row.found) - row.planted) <= 0.1 * row.planted
    return close & (np.array(row.recovered) == row.planted)


def _planted_table(planted: pd.DataFrame) -> pd.DataFrame:
    if planted.empty:
        return planted
    cells = [
        f"{_successes(row).sum()}/{len(row.found)} ({min(row.found)} to {max(row.found)})"
        for _, row in planted.iterrows()
    ]
    wide = planted.assign(cell=cells).pivot(
        index=["drawn_from", "planted", "model"], columns="start", values="cell"
    )
    return wide[list(STARTS)].add_prefix("from ").reset_index()


def _targets(rows: dict[str, pd.DataFrame]) -> Iterator[Target]:
    planted, real = rows["planted"], rows["real"]
    if not planted.empty:
        for (name, n_topics), cases in planted.groupby(["model", "planted"]):
            worst = min(_successes(case).mean() for _, case in cases.iterrows())
            claim = "Share of seeds that succeed, from the worst start and source"
            yield Target(claim, f"{name}, {n_topics} topics", worst, at_least=0.9)
    for _, row in real.iterrows():
        counts = row.filter(like="from_")
        case = f"{row.model}, {TITLES[row.corpus]}"
        yield Target("Most / fewest topics found", case, counts.max() / counts.min(), at_most=1.2)
