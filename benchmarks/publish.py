"""Markdown tables, verdicts, and the writing of pages and figures into doc/."""

from collections.abc import Iterable
from dataclasses import dataclass
from numbers import Real
from pathlib import Path
from typing import Any

import pandas as pd
from matplotlib.figure import Figure

from .corpora import TITLES

DOC = Path(__file__).parent.parent / "doc"
NOT_MEASURED = "Not measured."


@dataclass(frozen=True)
class Target:
    """One measured value and the bound that it should respect."""

    claim: str
    case: str
    value: float
    at_least: float | None = None
    at_most: float | None = None
    shown: str | None = None  # in place of the value, such as with its spread

    @property
    def met(self) -> bool:
        if self.at_least is not None:
            return self.value >= self.at_least
        return self.at_most is not None and self.value <= self.at_most


def target_table(targets: Iterable[Target]) -> str:
    """Tabulate targets with their verdicts."""
    rows = [
        {
            "measure": target.claim,
            "case": target.case,
            "target": f"≤ {target.at_most:g}"
            if target.at_least is None
            else f"≥ {target.at_least:g}",
            "measured": target.shown or target.value,
            "verdict": "met" if target.met else "**missed**",
        }
        for target in targets
    ]
    return table(pd.DataFrame(rows))


def table(frame: pd.DataFrame) -> str:
    """Format a table's columns, without its index, as Markdown."""
    if frame.empty:
        return NOT_MEASURED
    header = [str(column).replace("_", " ") for column in frame.columns]
    rules = ["---:" if dtype.kind in "if" else "---" for dtype in frame.dtypes]
    body = [[_cell(value) for value in row] for row in frame.itertuples(index=False)]
    return "\n".join(f"| {' | '.join(row)} |" for row in [header, rules, *body])


def save_figure(figure: Figure, name: str, description: str) -> str:
    """Write a figure, and return the Markdown that shows it."""
    (DOC / "figures").mkdir(parents=True, exist_ok=True)
    figure.savefig(DOC / "figures" / f"{name}.png", dpi=110)
    return f"![{description}](figures/{name}.png)"


def save_page(name: str, template: Path, **parts: str) -> None:
    """Fill in a template's named places, and write it as a page."""
    DOC.mkdir(exist_ok=True)
    notice = f"% Written by python -m benchmarks.{template.parent.name}; edit its page.md.\n\n"
    write_page(DOC / f"{name}.md", notice, template, **parts)


def write_page(page: Path, notice: str, template: Path, **parts: str) -> None:
    """Write a notice and a filled-in template to any path."""
    page.write_text(notice + template.read_text("utf-8").format(**parts), "utf-8")
    print(f"Wrote {page}")


def _cell(value: Any) -> str:
    if pd.isna(value):
        return ""
    if not isinstance(value, Real):
        return TITLES.get(value, str(value))
    return f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"
