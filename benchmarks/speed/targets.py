"""The project's targets, judged from each section's rows."""

from collections.abc import Iterator

import pandas as pd

from ..corpora import TITLES
from ..publish import Target
from . import race
from .race import OURS
from .threads import LARGE_CORPUS

EXACT_PEERS = ["tomotopy", "topica sparse", "MALLET"]


def fixed_priors(rows: pd.DataFrame) -> Iterator[Target]:
    for case, row in _cases(rows):
        ratio = row[OURS] / row.filter(EXACT_PEERS).max()
        goal = 2 if row.topics > 500 else 4
        yield Target("Speed of a fit / fastest exact Gibbs peer", case, ratio, at_least=goal)


def avx2(rows: pd.DataFrame) -> Iterator[Target]:
    for case, row in _cases(rows):
        yield Target("Speed on AVX2 / tomotopy's", case, row[OURS] / row.tomotopy, at_least=3)


def nonparametric(rows: pd.DataFrame) -> Iterator[Target]:
    for case, row in _cases(rows):
        ratio = row[OURS] / max(row.tomotopy, row.topica)
        yield Target("Speed of a sweep / fastest outside HDP", case, ratio, at_least=4)
        yield Target("Time of a sweep / our LDA's", case, row["our LDA"] / row[OURS], at_most=1.5)


def overhead(rows: pd.DataFrame) -> Iterator[Target]:
    for case, row in _cases(rows):
        ratio = row["priors and averaging"] / row["sampling alone"]
        yield Target("Time of the priors and averaging / sampling", case, ratio, at_most=0.3)
        ratio = row["whole fit"] / row["sampling alone"]
        yield Target("Time of a default fit / its sampling", case, ratio, at_most=1.3)


def quality(rows: pd.DataFrame) -> Iterator[Target]:
    for (corpus, n_topics), points in rows.groupby(["corpus", "topics"], sort=False):
        case = f"{TITLES[corpus]}, {n_topics} topics"
        reference, times = race.reference(points), race.finishing_times(points)
        ours = times.pop(OURS)
        ratio = min(times.values()) / ours
        yield Target("Time to the target, quickest peer / ours", case, ratio, at_least=20)
        default = points[points["library"] == race.DEFAULT_LDA].iloc[0]
        ratio = default.perplexity / reference.perplexity
        yield Target("Perplexity of a default fit / tomotopy's", case, ratio, at_most=0.97)
        difference = default.NPMI - reference.NPMI
        yield Target("NPMI of a default fit minus tomotopy's", case, difference, at_least=0)
        for seconds in points.loc[points["library"] == race.DEFAULT_FTM, "seconds"]:
            claim = "Time of a default FTM fit / 1,000 sweeps of tomotopy's LDA"
            yield Target(claim, case, seconds / reference.seconds, at_most=0.25)


def transform(rows: pd.DataFrame) -> Iterator[Target]:
    for case, row in _cases(rows):
        ratio = row["scikit-learn"] / max(row["transform"], row["score"])
        claim = "Speed of the slower of `transform` and `score` / scikit-learn's"
        yield Target(claim, case, ratio, at_least=5 if row.model == "FTM" else 20)
        claim = "Milliseconds for one short document"
        yield Target(claim, case, row["one short document"], at_most=1)


def two_threads(rows: pd.DataFrame) -> Iterator[Target]:
    for case, row in _cases(rows):
        for method in ("fit", "transform"):
            yield Target(f"Speed-up of `{method}` on two threads", case, row[method], at_least=1.7)


def critical_path(rows: pd.DataFrame) -> Iterator[Target]:
    for case, row in _cases(rows[rows["tokens"] >= LARGE_CORPUS]):
        worst = min(row[f"{n} threads"] / n for n in (8, 16, 32))
        claim = "Computed speed-up / threads on 20M tokens, worst of 8, 16 and 32"
        yield Target(claim, case, worst, at_least=0.7)


def grid_search(rows: pd.DataFrame) -> Iterator[Target]:
    for _, row in rows.iterrows():
        ratio = row.workers * row["threads per worker"] / row.cores
        yield Target("Threads in a grid search / cores", "`n_jobs=-1` on both", ratio, at_most=1)


def peak(rows: pd.DataFrame) -> Iterator[Target]:
    for case, row in _cases(rows):
        yield Target("Peak memory / tomotopy's", case, row[OURS] / row.tomotopy, at_most=0.5)


def growth(rows: pd.DataFrame) -> Iterator[Target]:
    for first in range(0, len(rows), 3):
        (case, small), (_, large), (_, wide) = _cases(rows[first : first + 3])
        for column, name in (("seconds", "time"), ("megabytes", "memory")):
            ratio = large[column] / small[column]
            yield Target(f"Growth of {name} with 10 times the input", case, ratio, at_most=10)
        # A dense documents x topics table would take at least a byte a cell. With fewer
        # documents than this, the growth of the words x topics tables would pass for one.
        if large.documents < 500_000:
            continue
        cells = large.documents * (wide.topics - large.topics)
        per_cell = 1e6 * (wide.megabytes - large.megabytes) / cells
        yield Target("Bytes per extra document-topic pair", case, per_cell, at_most=1)


def small(rows: pd.DataFrame) -> Iterator[Target]:
    for case, row in _cases(rows):
        ours = row["100 documents"]
        yield Target(
            "Time of a small fit / scikit-learn's", case, ours / row["scikit-learn"], at_most=1
        )
        yield Target(
            "Share of a small fit that is overhead", case, row["four tokens"] / ours, at_most=0.5
        )


def _cases(rows: pd.DataFrame) -> Iterator[tuple[str, pd.Series]]:
    for _, row in rows.iterrows():
        topics = f"{row.topics:,} topics" if "topics" in row else None
        yield ", ".join(filter(None, (TITLES[row.corpus], row.get("model"), topics))), row
