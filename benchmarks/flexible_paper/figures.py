"""Box plots of the chapters' topic proportions, as in the paper's figure 1."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure


def box_plots(fits: pd.DataFrame) -> Figure:
    """Draw one row of panels per model, and one column per true book."""
    figure = Figure(figsize=(10, 5), layout="constrained")
    grid = figure.subplots(
        fits["model"].nunique(), fits["book"].nunique(), sharex=True, sharey=True
    )
    for axes, fit in zip(grid.flat, fits.itertuples(), strict=True):
        boxes = axes.boxplot(
            np.array(fit.theta),
            widths=0.6,
            manage_ticks=False,
            patch_artist=True,
            medianprops={"color": "black"},
            flierprops={"markersize": 3},
        )["boxes"]
        for topic, box in enumerate(boxes):
            box.set_facecolor(f"C{topic}")
        axes.set(xticks=range(1, len(boxes) + 1), xlabel="topic", ylim=(-0.03, 1.03))
        axes.set_ylabel(f"{fit.model}: proportion")
        axes.grid(axis="y", alpha=0.3)
        axes.label_outer()
    for axes, book in zip(grid[0], fits["book"].unique(), strict=True):
        axes.set_title(book, fontsize=10)
    return figure
