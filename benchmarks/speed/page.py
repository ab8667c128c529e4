"""The full report and the manual's short page, from the stored results."""

from pathlib import Path

import pandas as pd

from .. import publish, results
from . import SECTIONS, figures, summary, tables, targets


def write() -> None:
    stored = {name: results.read(f"speed_{name}") for name in SECTIONS}
    made = {
        name: rows if rows.empty else getattr(tables, name)(rows) for name, rows in stored.items()
    }
    race, judged = stored["race"], list(targets.judge(made))
    last_fits = race if race.empty else tables.last_fits(race)
    machine = results.machines(f"speed_{name}" for name in SECTIONS)
    publish.write_page(
        results.FOLDER.with_name("SPEED.md"),
        "<!-- Written by python -m benchmarks.speed; edit its report.md. -->\n\n",
        Path(__file__).with_name("report.md"),
        tally=f"{sum(target.met for target in judged)} of {len(judged)}",
        targets=publish.target_table(judged),
        last_fits=publish.table(last_fits),
        machine=machine,
        **{name: publish.table(table) for name, table in made.items()},
    )
    publish.save_page(
        "benchmarks",
        Path(__file__).with_name("page.md"),
        plot=_plot(race),
        machine=machine,
        **summary.parts(made, last_fits),
    )


def _plot(race: pd.DataFrame) -> str:
    if race.empty:
        return ""
    figure = figures.perplexity_against_time(race)
    return publish.save_figure(figure, "speed", "Held-out perplexity against time")
