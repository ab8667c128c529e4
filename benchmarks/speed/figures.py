"""Held-out perplexity against time."""

from typing import Any

import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter

from ..corpora import TITLES
from . import race


def perplexity_against_time(rows: pd.DataFrame) -> Figure:
    """Draw one panel per corpus and number of topics, and one curve per library."""
    rows = rows.dropna(subset="perplexity")
    peers = [name for name in rows["library"].unique() if not name.startswith(race.OURS)]
    styles: dict[str, dict[str, Any]] = {name: {"color": f"C{i}"} for i, name in enumerate(peers)}
    styles[race.OURS] = {"color": "black"}
    styles[race.DEFAULT_LDA] = {"color": "black", "marker": "*", "markersize": 11, "linestyle": ""}
    cases = rows.groupby(["corpus", "topics"], sort=False)
    n_rows = rows["corpus"].nunique()
    n_columns = len(cases) // n_rows
    figure = Figure(figsize=(2.5 + 4.2 * n_columns, 3.8 * n_rows), layout="constrained")
    panels = figure.subplots(n_rows, n_columns, squeeze=False).ravel()
    for axes, ((corpus, n_topics), points) in zip(panels, cases, strict=True):
        for library, curve in points.groupby("library", sort=False):
            style = {"marker": "o", "markersize": 4, **styles[library]}
            axes.plot(curve["seconds"], curve["perplexity"], label=library, **style)
        target = race.reference(points).perplexity
        axes.axhline(target, color="0.5", linestyle="--", linewidth=1, label="target")
        axes.set(title=f"{TITLES[corpus]}, {n_topics} topics", xscale="log", xlabel="seconds")
        axes.xaxis.set_major_formatter(FuncFormatter(lambda seconds, _: f"{seconds:g}"))
        axes.set(ylabel="held-out perplexity", ylim=(0.93 * target, 1.45 * target))
        axes.grid(alpha=0.3)
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside right upper")
    return figure
