"""The project's targets, judged on the medians in the sections' tables."""

from collections.abc import Iterator
from math import prod

import pandas as pd

from ..corpora import TITLES
from ..publish import Target
from .spread import Spread


def judge(tables: dict[str, pd.DataFrame]) -> Iterator[Target]:
    """A section that has not been measured has an empty table, and no verdicts."""
    for case, row in _cases(tables["sweeps"]):
        goal = 5 if row.topics <= 500 else 4
        yield _target("Speed of 200 sweeps / fastest exact peer's", case, row["200 sweeps"], goal)
    for case, row in _cases(tables["sweeps"]):
        yield _target("Speed of 40 sweeps / fastest exact peer's", case, row["40 sweeps"], 4)
    yield from _race(tables["race"])
    yield from _threads(tables["threads"], tables["race"])
    for ratio in tables["command"].get("ratio", ()):
        claim = "Time of `sklearn-ftm fit` / the earlier release's"
        yield _target(claim, "20 Newsgroups", ratio, at_most=0.5)
    for case, row in _cases(tables["memory"]):
        goal = 0.5 if row.topics <= 100 else 0.667
        yield _target("Peak memory / tomotopy's", case, row.ratio, at_most=goal)
    if not tables["features"].empty:
        for n_documents, rows in tables["features"].groupby("documents"):
            worst = max(rows.itertuples(), key=lambda row: row.ratio.median)
            case = f"{n_documents:,} texts: {worst.task}"
            yield _target(
                "Time of the slowest other task / the fit's", case, worst.ratio, at_most=1
            )
    for case, row in _cases(tables["growth"]):
        yield _target("Growth of time with ten times the documents", case, row.ratio, at_most=10)


def _race(table: pd.DataFrame) -> Iterator[Target]:
    claim, medians = "Time to the target, quickest peer / ours", []
    for case, row in _cases(table):
        medians.append(row["times sooner"].median)
        yield _target(claim, case, row["times sooner"], 20)
    if medians:
        yield _target(claim, "geometric mean", Spread([prod(medians) ** (1 / len(medians))]), 50)


def _threads(table: pd.DataFrame, race: pd.DataFrame) -> Iterator[Target]:
    yardsticks = [row for case, row in _cases(race) if case == "20 Newsgroups, 100 topics"]
    for _, row in table.iterrows():
        for yardstick in yardsticks if row.fit == "default FTM" else ():
            share = Spread(seconds / yardstick["1,000 sweeps"] for seconds in row.seconds.values)
            claim = "Time of a fit / tomotopy's 1,000 sweeps at 100 topics"
            yield _target(claim, row.fit, share, at_most=0.08)
        goal = 1.8 if row.fit.startswith("default") else 1.7
        yield _target("Speed-up on two threads", row.fit, row["speed-up"], goal)
        for setting, cost in row[["too many threads", "busy machine"]].dropna().items():
            claim = f"Processor time, {setting} / one thread"
            yield _target(claim, row.fit, cost, at_most=1.2)


def _target(
    claim: str,
    case: str,
    ratio: Spread,
    at_least: float | None = None,
    at_most: float | None = None,
) -> Target:
    return Target(claim, case, ratio.median, at_least, at_most, str(ratio))


def _cases(table: pd.DataFrame) -> Iterator[tuple[str, pd.Series]]:
    for _, row in table.iterrows():
        yield f"{TITLES[row.corpus]}, {row.topics:,} topics", row
