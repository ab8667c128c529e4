"""Each section's stored rows as a table, with its ratios taken round by round."""

from collections.abc import Callable
from math import isfinite

import pandas as pd

from ..results import Row
from . import curves
from .curves import OURS
from .spread import Spread
from .sweeps import LONG, SHORT

CASE = ["corpus", "topics"]


def sweeps(rows: pd.DataFrame) -> pd.DataFrame:
    def summarise(runs: pd.DataFrame) -> Row:
        seconds = runs.pivot(index=["sweeps", "round"], columns="library", values="seconds")
        ratios = seconds.drop(columns=OURS).min(axis=1) / seconds[OURS]
        tokens = runs["tokens"].iloc[0]
        rates = (LONG * tokens / 1e6 / seconds.loc[LONG].median()).round(1)
        row = {"tokens": tokens, **rates[runs["library"].unique()]}
        return row | {f"{n} sweeps": Spread(ratios[n]) for n in (LONG, SHORT)}

    return _by(rows, CASE, summarise)


def race(rows: pd.DataFrame) -> pd.DataFrame:
    def summarise(points: pd.DataFrame) -> Row:
        peers, ours = curves.peer_times(points), curves.our_times(points)
        return {
            "target": curves.reference(points).perplexity,
            "1,000 sweeps": curves.reference(points).seconds,
            "quickest peer": peers.idxmin(),
            "its seconds": peers.min(),
            "our seconds": ours.median() if isfinite(ours.median()) else "not reached",
            "times sooner": Spread(peers.min() / ours),
        }

    return _by(rows, CASE, summarise)


def last_fits(rows: pd.DataFrame) -> pd.DataFrame:
    """Give each library's last fit in the race, and ours for the first seed."""
    rows = rows[~(rows["seed"] > 0)].drop(columns="seed")
    return rows.drop_duplicates([*CASE, "library"], keep="last")


def threads(rows: pd.DataFrame) -> pd.DataFrame:
    def summarise(runs: pd.DataFrame) -> Row:
        seconds, processor = (
            runs.pivot(index="round", columns="setting", values=clock)
            for clock in ("seconds", "processor")
        )
        one, two = seconds["one thread"], seconds["two threads"]
        costs = processor.drop(columns="one thread").div(processor["one thread"], axis=0)
        row = {"topics found": runs["topics"].median(), "seconds": Spread(one)}
        row["speed-up"] = Spread(one / two)
        return row | {setting: Spread(cost) for setting, cost in costs.items()}

    return _by(rows, ["fit"], summarise)


def command(rows: pd.DataFrame) -> pd.DataFrame:
    def summarise(runs: pd.DataFrame) -> Row:
        row = {"seconds": Spread(runs["this release"])}
        if "earlier release" in runs:
            row["earlier release"] = Spread(runs["earlier release"])
            row["ratio"] = Spread(runs["this release"] / runs["earlier release"])
        return row

    return _by(rows, ["documents"], summarise)


def transform(rows: pd.DataFrame) -> pd.DataFrame:
    def summarise(runs: pd.DataFrame) -> Row:
        ours, theirs = (
            runs[runs["library"] == name].set_index("round") for name in (OURS, "scikit-learn")
        )
        return {
            "our milliseconds": Spread(1e3 * ours["seconds"]),
            "times as fast": Spread(theirs["seconds"] / ours["seconds"]),
            "our error": f"{ours['error'].mean():.0%}",
            "its error": f"{theirs['error'].mean():.0%}",
            "our perplexity": ours["perplexity"].mean(),
            "its perplexity": theirs["perplexity"].mean(),
        }

    return _by(rows, CASE, summarise)


def memory(rows: pd.DataFrame) -> pd.DataFrame:
    return rows.assign(ratio=[Spread([ratio]) for ratio in rows[OURS] / rows["tomotopy"]])


def features(rows: pd.DataFrame) -> pd.DataFrame:
    def summarise(runs: pd.DataFrame) -> Row:
        milliseconds = Spread(1e3 * runs["seconds"])
        return {"milliseconds": milliseconds, "ratio": Spread(runs["seconds"] / runs["fit"])}

    table = _by(rows, ["documents", "fit", "task"], summarise)
    return table.rename(columns={"fit": "seconds of the fit"})


def growth(rows: pd.DataFrame) -> pd.DataFrame:
    def summarise(runs: pd.DataFrame) -> Row:
        seconds = runs.pivot(index="round", columns="documents", values="seconds")
        times = {f"{n:,} documents": Spread(column) for n, column in seconds.items()}
        return times | {"ratio": Spread(seconds.iloc[:, 1] / seconds.iloc[:, 0])}

    return _by(rows, CASE, summarise)


def _by(
    rows: pd.DataFrame, keys: list[str], summarise: Callable[[pd.DataFrame], Row]
) -> pd.DataFrame:
    groups = rows.groupby(keys, sort=False)
    return pd.DataFrame(dict(zip(keys, key, strict=True)) | summarise(each) for key, each in groups)
