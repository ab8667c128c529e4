"""Tables and verdicts from the stored results."""

from collections.abc import Iterator
from pathlib import Path

import pandas as pd

from .. import publish, results
from ..publish import Target
from . import figures
from .peers import PEERS


def write() -> None:
    ours, peers = results.read("focused_ours"), results.read("focused_peers")
    folds = pd.concat([ours.assign(ours=True), peers.assign(ours=False)])
    measures = ["perplexity", "correlation", "topics", "sweeps"]
    means = folds.groupby(["corpus", "model", "ours"], sort=False)[measures].mean().reset_index()
    by_corpus = pd.concat(rows for _, rows in means.groupby("corpus", sort=False))
    publish.save_page(
        "focused_paper",
        Path(__file__).with_name("page.md"),
        targets=publish.target_table(_targets(means)),
        means=publish.table(by_corpus.drop(columns="ours").round({"topics": 0})),
        perplexity=publish.save_figure(
            figures.box_plots(folds, "perplexity", "held-out perplexity"),
            "focused_perplexity",
            "Box plots of held-out perplexity by model and corpus",
        ),
        correlation=publish.save_figure(
            figures.box_plots(folds, "correlation", "presence-proportion correlation"),
            "focused_correlation",
            "Box plots of the presence-proportion correlation by model and corpus",
        ),
        search=publish.table(_search_summary(results.read("focused_search"))),
        machine=results.machines(["focused_ours", "focused_peers"]),
    )


def _targets(means: pd.DataFrame) -> Iterator[Target]:
    for corpus, rows in means.groupby("corpus", sort=False):
        if rows["ours"].nunique() < 2:
            continue
        ftm, hdp = (rows[rows["model"] == name].iloc[0] for name in ("FTM", "HDP"))
        outside = rows.loc[~rows["ours"], "perplexity"].min()
        ratio = ftm.perplexity / outside
        yield Target("Perplexity, FTM / best outside HDP", corpus, ratio, at_most=0.95)
        ratio = ftm.perplexity / hdp.perplexity
        yield Target("Perplexity, FTM / our HDP", corpus, ratio, at_most=1)
        difference = ftm.correlation - hdp.correlation
        yield Target("Correlation, FTM minus our HDP", corpus, difference, at_most=0)


def _search_summary(search: pd.DataFrame) -> pd.DataFrame:
    rows = []
    for (corpus, peer), tried in search.groupby(["corpus", "peer"], sort=False):
        best = tried.loc[tried["perplexity"].idxmin(), "settings"]
        rows.append(
            {
                "corpus": corpus,
                "library": peer,
                "settings tried": len(tried),
                "sweeps each": PEERS[peer].search_sweeps,
                "best": ", ".join(f"`{key}={value}`" for key, value in best.items()),
            }
        )
    return pd.DataFrame(rows)
