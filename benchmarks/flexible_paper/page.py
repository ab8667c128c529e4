"""The manual's page, from the stored results."""

from pathlib import Path

import numpy as np
import pandas as pd

from .. import publish, results
from . import figures


def write(fits: pd.DataFrame, seeds: pd.DataFrame) -> None:
    summary = fits.groupby(["priors", "model"], sort=False).agg(
        chapters_restored=("restored", "sum"), mean_largest_proportion=("theta", _concentration)
    )
    fixed = fits[fits["priors"] == "fixed"]
    flexible = fixed[fixed["model"] == "Flexible LDA"]
    words = flexible[["book"]].assign(top_words=flexible["top_words"].map(", ".join))
    publish.save_page(
        "flexible_paper",
        Path(__file__).with_name("page.md"),
        summary=publish.table(summary.reset_index()),
        figure=publish.save_figure(
            figures.box_plots(fixed), "flexible_fixed", "Box plots of topic proportions by book"
        ),
        words=publish.table(words),
        n_restored=str((seeds["restored"] == seeds["chapters"]).sum()),
        n_seeds=str(len(seeds)),
        machine=results.machines(["flexible_fits", "flexible_seeds"]),
    )


def _concentration(theta_by_book: pd.Series) -> float:
    return float(np.vstack(theta_by_book.tolist()).max(axis=1).mean())
