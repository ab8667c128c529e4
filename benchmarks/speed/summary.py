"""The tables and sentences of the manual's page. Each must hold whichever way its numbers fall."""

from collections.abc import Iterator

import pandas as pd

from .. import publish, results
from ..corpora import TITLES
from ..quality import cells
from ..quality.page import LONG, NOT_TEXT, SECTIONS
from .curves import OURS, REFERENCE


def parts(tables: dict[str, pd.DataFrame], last_fits: pd.DataFrame) -> dict[str, str]:
    """Return the text for each of the page's places."""
    columns = {
        "race": ["corpus", "topics", "quickest peer", "its seconds", "times sooner"],
        "transform": ["topics", "times as fast", "our error", "its error"],
    }
    shown = {name: tables[name].filter(columns[name]) for name in columns}
    return {name: publish.table(table) for name, table in shown.items()} | {
        "sweeps": _sweeps(tables["sweeps"]),
        "check": _check(last_fits),
        "defaults": "\n".join(f"- {line}" for line in _defaults(tables)) or publish.NOT_MEASURED,
        "quality": "\n".join(f"- {line}" for line in _quality()),
    }


def _sweeps(table: pd.DataFrame) -> str:
    if table.empty:
        return publish.NOT_MEASURED
    wide = table.pivot(index="corpus", columns="topics", values="200 sweeps")
    wide = wide.loc[table["corpus"].unique()].rename(columns="{:,} topics".format)
    worst = min(table.to_dict("records"), key=lambda row: row["200 sweeps"].median)
    short = sorted(table["40 sweeps"], key=lambda ratio: ratio.median)
    return (
        f"{publish.table(wide.reset_index())}\n\n"
        f"Our weakest case is {TITLES[worst['corpus']]} with {worst['topics']:,} topics. In short "
        f"fits of 40 sweeps, the ratios run from {short[0].rounded} to {short[-1].rounded}."
    )


def _check(last_fits: pd.DataFrame) -> str:
    if "left to right" not in last_fits:
        return ""
    scores = last_fits.set_index(["library", "corpus", "topics"])[["fold-in", "left to right"]]
    ratios = (scores.loc[OURS] / scores.loc[REFERENCE]).dropna().mean()
    return (
        "We score every library's topics with our own inference, which might favour us. As a "
        f"check, on {len(scores.loc[OURS].dropna())} of these cases we also used the standard "
        "left-to-right estimator. It puts our last fit's perplexity at "
        f"{ratios['left to right']:.2f} times tomotopy's, where ours gives {ratios['fold-in']:.2f}."
    )


def _defaults(tables: dict[str, pd.DataFrame]) -> Iterator[str]:
    for row in tables["threads"].to_dict("records"):
        if row["fit"] == "default FTM":
            yield (
                f"`FocusedTopicModel()` takes {row['seconds'].rounded} seconds on one thread. "
                f"Two threads are {row['speed-up'].rounded} times as fast."
            )
    for seconds in tables["command"].get("seconds", ()):
        yield f"`sklearn-ftm fit` takes {seconds.rounded} seconds from the file to the report."
    for row in tables["memory"].to_dict("records"):
        yield (
            f"Plain LDA with {row['topics']} topics needs {row[OURS]:.0f} MB, "
            f"and tomotopy's needs {row['tomotopy']:.0f} MB."
        )


def _quality() -> Iterator[str]:
    rows = pd.concat(map(results.read, SECTIONS))
    if rows.empty:
        return
    rows = rows[(rows["cell"].map(cells.kind) == "real") & ~rows["cell"].str.startswith(NOT_TEXT)]
    npmi, ami = (rows.pivot_table(name, "cell", "model", "max") for name in ("NPMI", "AMI"))
    yield (
        "The top words of `GibbsLDA` are more coherent (by NPMI) than tomotopy's on "
        f"{_wins(npmi['LDA'], npmi['tomotopy'])} samples of real text, and than those of "
        f"scikit-learn's NMF on {_wins(npmi['LDA'], npmi['NMF'])}."
    )
    yield (
        "The clusters of `FlexibleLDA` match known labels more closely than the better of NMF and "
        f"k-means on {_wins(ami['Flexible'], ami[['NMF', 'LSA']].max(axis=1))} samples."
    )
    long = rows[rows["length"] >= LONG].set_index("cell")
    ours, theirs = (long[long["model"] == name] for name in ("LDA", "tomotopy"))
    plain, repeats = (
        (ours["perplexity"] / theirs[name]).mean() for name in ("perplexity", "with_repeats")
    )
    yield (
        f"On long texts, the perplexity of `GibbsLDA` averages {plain:.2f} times tomotopy's. If "
        f"tomotopy's topics are given our model of repeated words, that becomes {repeats:.2f}."
    )
    agreement = rows.loc[rows["model"] == "FTM", "agreement"]
    yield (
        f"The focused model's topics from two seeds have a mean cosine of {agreement.mean():.2f}, "
        f"and {agreement.min():.2f} on the worst sample. Identical topics would have 1."
    )


def _wins(ours: pd.Series, theirs: pd.Series) -> str:
    lead = (ours - theirs).dropna()
    return f"{(lead > 0).sum()} of {len(lead)}"
