"""Held-out perplexity against time."""

from math import ceil

import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, NullFormatter

from ..corpora import TITLES
from . import curves

_COLUMNS = 3


def perplexity_against_time(rows: pd.DataFrame) -> Figure:
    """Draw one panel per corpus and number of topics, and one curve per library."""
    peers = [name for name in rows["library"].unique() if name != curves.OURS]
    colours = {curves.OURS: "black"} | {name: f"C{i}" for i, name in enumerate(peers)}
    cases = rows.groupby(["corpus", "topics"], sort=False)
    n_rows = ceil((len(cases) + 1) / _COLUMNS)  # the legend has a panel of its own
    figure = Figure(figsize=(3.6 * _COLUMNS, 3.1 * n_rows), layout="constrained")
    lines = {}
    for place, ((corpus, n_topics), points) in enumerate(cases, 1):
        axes = figure.add_subplot(n_rows, _COLUMNS, place)
        for library, curve in points[~(points["seed"] > 0)].groupby("library", sort=False):
            style = {"color": colours[library], "marker": "o", "markersize": 3}
            (lines[library],) = axes.plot(curve["seconds"], curve["perplexity"], **style)
        target = curves.reference(points).perplexity
        lines["target"] = axes.axhline(target, color="0.5", linestyle="--", linewidth=1)
        axes.set(title=f"{TITLES[corpus]}, {n_topics} topics", xscale="log", xlabel="seconds")
        axes.xaxis.set_major_formatter(FuncFormatter(lambda seconds, _: f"{seconds:g}"))
        axes.xaxis.set_minor_formatter(NullFormatter())
        lowest = min(target, points["perplexity"].min())
        axes.set(ylabel="held-out perplexity", ylim=(0.97 * lowest, 1.4 * target))
        axes.grid(alpha=0.3)
    axes = figure.add_subplot(n_rows, _COLUMNS, len(cases) + 1)
    names = [*colours, "target"]
    axes.legend([lines[name] for name in names], names, loc="center", frameon=False)
    axes.set_axis_off()
    return figure
