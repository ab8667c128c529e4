"""Box plots over the folds, as in the paper's figure 2."""

import pandas as pd
from matplotlib.figure import Figure

from ..corpora import TITLES


def box_plots(folds: pd.DataFrame, measure: str, label: str) -> Figure:
    """Draw one panel per corpus and one box per model. Our models are in colour."""
    names = list(folds["model"].unique())
    figure = Figure(figsize=(11, 3.8), layout="constrained")
    panels = figure.subplots(1, folds["corpus"].nunique(), sharey=True, squeeze=False)[0]
    for axes, (corpus, rows) in zip(panels, folds.groupby("corpus", sort=False), strict=True):
        for name, model in rows.groupby("model"):
            axes.boxplot(
                model[measure].dropna(),
                positions=[names.index(name)],
                orientation="horizontal",
                widths=0.6,
                whis=(0, 100),
                manage_ticks=False,
                patch_artist=True,
                boxprops={"facecolor": "C0" if model["ours"].all() else "0.85"},
                medianprops={"color": "black"},
            )
        axes.set_yticks(range(len(names)), names)
        axes.set(title=TITLES[corpus], xlabel=label, ylim=(len(names) - 0.5, -0.5))
        axes.grid(axis="x", alpha=0.3)
    return figure
