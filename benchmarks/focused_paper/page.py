"""The full report and the manual's short page, from the stored results."""

from collections.abc import Iterator
from pathlib import Path

import pandas as pd

from .. import publish, results
from ..publish import Target
from . import figures, run
from .peers import PEERS

ALL, LARGER = CORRELATIONS = "correlation, all topics", "correlation, larger topics"


def write() -> None:
    ours, peers = results.read("focused_ours"), results.read("focused_peers")
    gibbs, calibration = results.read("focused_gibbs"), results.read("focused_calibration")
    if ours.empty or peers.empty:
        return print("The pages need stored results of our models and of a peer.")
    folds = pd.concat([ours.assign(ours=True), peers.assign(ours=False)])
    measures = ["perplexity", *CORRELATIONS, "topics", "sweeps"]
    means = folds.groupby(["corpus", "model"], sort=False)[measures].mean()
    outside = means["perplexity"].drop(list(run.OUR_MODELS), level="model").groupby("corpus").min()
    ftm, hdp = (means.xs(name, level="model") for name in ("FTM", "HDP"))
    outside, wins = outside[ftm.index], _wins(ours)
    scores = gibbs.set_index(["model", "corpus"])
    ratios = scores.loc["FTM"] / scores.loc["HDP"]
    means = means.loc[ftm.index].reset_index().round({"topics": 0})
    publish.write_page(
        results.FOLDER.with_name("FOCUSED_PAPER.md"),
        "<!-- Written by python -m benchmarks.focused_paper; edit its report.md. -->\n\n",
        Path(__file__).with_name("report.md"),
        targets=publish.target_table(_targets(ftm, hdp, outside, ratios["Gibbs"])),
        means=publish.table(means),
        gibbs=publish.table(
            gibbs.assign(**{name: gibbs[name].map("{:.1f}".format) for name in ratios})
        ),
        chains=str(run.GIBBS_CHAINS),
        sweeps=str(run.GIBBS_SWEEPS),
        calibration=publish.table(calibration.round(3)),
        search=publish.table(_search_summary(results.read("focused_search"))),
        machine=results.machines(["focused_ours", "focused_peers"]),
    )
    perplexity = {
        "FTM": ftm["perplexity"],
        "our HDP": hdp["perplexity"],
        "best other HDP": outside,
        "folds where the FTM beats our HDP": wins["perplexity"],
    }
    correlation = {
        "FTM": _two_correlations(ftm),
        "our HDP": _two_correlations(hdp),
        "folds where the FTM's is lower": wins[ALL] + " (" + wins[LARGER] + ")",
    }
    by_method = ratios[["fold-in", "Gibbs"]].map(lambda ratio: f"{ratio - 1:+.1%}")
    publish.save_page(
        "focused_paper",
        Path(__file__).with_name("page.md"),
        perplexity=_by_corpus(perplexity),
        beats_ours=_count(ftm["perplexity"] < hdp["perplexity"]),
        beats_others=_count(ftm["perplexity"] < outside),
        gibbs=_by_corpus(
            {"by `perplexity`": by_method["fold-in"], "by sampling": by_method["Gibbs"]}
        ),
        correlation=_by_corpus(correlation),
        lower=_count(ftm[ALL] < hdp[ALL]),
        lower_larger=_count(ftm[LARGER] < hdp[LARGER]),
        plot=publish.save_figure(
            figures.box_plots(folds, "perplexity", "held-out perplexity"),
            "focused_perplexity",
            "Box plots of held-out perplexity by model and corpus",
        ),
    )


def _wins(ours: pd.DataFrame) -> pd.DataFrame:
    """Count the folds of each corpus in which the FTM has the lower value."""
    scores = ours.set_index(["model", "corpus", "fold"])[["perplexity", *CORRELATIONS]]
    return (scores.loc["FTM"] < scores.loc["HDP"]).groupby("corpus", sort=False).agg(_count)


def _count(holds: pd.Series) -> str:
    return f"{holds.sum()} of {len(holds)}"


def _two_correlations(means: pd.DataFrame) -> pd.Series:
    return means[ALL].map("{:.2f}".format) + means[LARGER].map(" ({:.2f})".format)


def _by_corpus(columns: dict[str, pd.Series]) -> str:
    return publish.table(pd.DataFrame(columns).reset_index())


def _targets(
    ftm: pd.DataFrame, hdp: pd.DataFrame, outside: pd.Series, by_gibbs: pd.Series
) -> Iterator[Target]:
    for claim, values, bound in (
        ("Perplexity, FTM / our HDP", ftm["perplexity"] / hdp["perplexity"], 1),
        ("The same by Gibbs sampling, first fold", by_gibbs, 1),
        ("Perplexity, FTM / best outside HDP", ftm["perplexity"] / outside, 0.95),
        ("Correlation over all topics, FTM minus our HDP", ftm[ALL] - hdp[ALL], 0),
        ("The same over the larger topics", ftm[LARGER] - hdp[LARGER], 0),
    ):
        for corpus, value in values.items():
            yield Target(claim, corpus, value, at_most=bound, shown=f"{value:.3f}")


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
