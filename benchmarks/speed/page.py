"""The page, from the stored results."""

from math import isfinite
from pathlib import Path

import pandas as pd

from .. import publish, results
from . import figures, race
from .sections import SECTIONS


def write() -> None:
    parts, targets = {"plot": ""}, []
    for name, section in SECTIONS.items():
        rows = results.read(f"speed_{name}")
        parts[name] = publish.NOT_MEASURED
        if rows.empty:
            continue
        judged = list(section.judge(rows))
        targets += judged
        if name == "quality":
            figure = figures.perplexity_against_time(rows)
            parts["plot"] = publish.save_figure(figure, "speed", "Held-out perplexity against time")
            rows = _race_table(rows)
        parts[name] = f"{publish.table(rows)}\n\n{publish.target_table(judged)}"
    missed = [target for target in targets if not target.met]
    publish.save_page(
        "benchmarks",
        Path(__file__).with_name("page.md"),
        tally=f"{len(targets) - len(missed)} of the {len(targets)} cases meet their target.",
        missed=f"These do not:\n\n{publish.target_table(missed)}" if missed else "",
        machine=results.machines(f"speed_{name}" for name in SECTIONS),
        **parts,
    )


def _race_table(rows: pd.DataFrame) -> pd.DataFrame:
    """Give each library's last run, and its time to the target or a bound on that time."""
    tables = []
    for _, points in rows.groupby(["corpus", "topics"], sort=False):
        times = race.finishing_times(points)
        last = points.drop_duplicates("library", keep="last")
        verdicts = [
            _time_or_bound(times[run.library], run.seconds) if run.library in times else ""
            for run in last.itertuples()
        ]
        tables.append(last.assign(seconds_to_the_target=verdicts))
    return pd.concat(tables)


def _time_or_bound(seconds: float, longest_run: float) -> str:
    return f"{seconds:.3g}" if isfinite(seconds) else f"over {longest_run:.3g}"
