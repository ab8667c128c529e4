"""Tables and verdicts from the stored results."""

from pathlib import Path

import numpy as np
import pandas as pd

from .. import publish, results
from ..publish import Target
from . import figures


def write() -> None:
    fits, seeds = results.read("flexible_fits"), results.read("flexible_seeds")
    summary = fits.groupby(["priors", "model"], sort=False).agg(
        chapters_restored=("restored", "sum"), mean_largest_proportion=("theta", _concentration)
    )
    fixed = summary.loc["fixed", "mean_largest_proportion"]
    targets = [
        Target(
            "Seeds on which every chapter is restored",
            "`FlexibleLDA(3)`, defaults",
            (seeds["restored"] == seeds["chapters"]).sum(),
            at_least=len(seeds),
        ),
        Target(
            "Mean largest proportion, Flexible LDA minus LDA",
            "equal fixed alpha",
            fixed["Flexible LDA"] - fixed["LDA"],
            at_least=0,
        ),
    ]
    words = fits[["priors", "model", "book"]].assign(top_words=fits["top_words"].map(", ".join))
    plots = {
        priors: publish.save_figure(
            figures.box_plots(rows),
            f"flexible_{priors}",
            f"Box plots of topic proportions by true book, with {priors} priors",
        )
        for priors, rows in fits.groupby("priors")
    }
    publish.save_page(
        "flexible_paper",
        Path(__file__).with_name("page.md"),
        targets=publish.target_table(targets),
        summary=publish.table(summary.reset_index()),
        words=publish.table(words),
        machine=results.machines(["flexible_fits", "flexible_seeds"]),
        **plots,
    )


def _concentration(theta_by_book: pd.Series) -> float:
    return float(np.vstack(theta_by_book.tolist()).max(axis=1).mean())
