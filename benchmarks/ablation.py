"""Take out each constant of the schedule in turn, and write benchmarks/ABLATION.md."""

from argparse import ArgumentParser
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from itertools import product
from math import inf
from pathlib import Path
from time import process_time
from unittest.mock import patch

import pandas as pd
from threadpoolctl import threadpool_limits

from sklearn_ftm._fitting import schedule

from . import publish, results
from .adapters import ours
from .quality import cells, run
from .results import Row

MOST_TOKENS = 125_000
# Each value switches its constant off where that can be done, and otherwise changes it by far.
CHANGES = {
    "none": {},
    "none, but another seed": {},
    **{
        f"{name} = {value:g}": {name: value}
        for name, value in [
            ("AVERAGED_SHARE", 0),
            ("N_SAMPLES", 1),
            ("STRIDE", 16),
            ("START_ALPHA", 0.01),
            ("START_ALPHA", 1),
            ("MOST_START_ALPHA", inf),
            ("START_ETA", 1),
            ("SEARCH_SWEEPS", 8),
            ("MERGING_SWEEPS", 0),
            ("PLANTING_SWEEPS", 0),
            ("MOST_PLANTING_SWEEPS", 16),
            ("DEARER", 1e9),
            ("MOST_TO_MERGE", 0),
            ("PARTNERS", 1),
            ("PARTNERS", 1000),
            ("OPTIMISM", 0),
            ("OPTIMISM", 1),
            ("SMALL_OPTIMISM", schedule.OPTIMISM),
            ("GAIN", 1e-3),
            ("FEW_DOCUMENTS", 1),
            ("UNUSUAL", inf),
            ("LEAST_TOP_GAIN", inf),
            ("LEAST_BURSTINESS", inf),
            ("LEAST_EXPONENT", 0),
        ]
    },
}
PAGE = """# What each constant is worth

Each row changes one constant of `sklearn_ftm/_fitting/schedule.py`. It fits the default HDP and LDA
once to the {n_cells} cells of [the quality benchmark](quality/RESULTS.md) that are set aside and
have at most {most:,} tokens. Perplexity and time are relative to the first row, and the second
shows how much is chance. A cell is miscounted if it has planted topics or none, and the HDP's
number is over 10% off.

{table}

`OVERSHOOT`, `TOP_WORDS`, `LEAST_PRICE`, `CROWDED`, `SETTLING_SWEEPS` and the constants of the pilot
fit are not tested here. Nor is `FEWEST_CLUSTERS`, which leaves these default fits alone.
[The page on streams](STREAMS.md) tests their constants. `UNUSUAL` and `SMALL_OPTIMISM` show no gain
here. Each mends a fault that these cells lack, and that `tests/test_default_answers.py` holds.
`DEARER`, `MOST_PLANTING_SWEEPS` and `PARTNERS` show none either. The first is for many planted
topics, the second for agreement between seeds, and the third bounds the pairs that a round reads.

Measured on: {machine}
"""


def measure(change: str, name: str) -> list[Row]:
    """Fit both models to one cell."""
    cell, rows = cells.load(name), []
    for model, size in ("HDP", {}), ("LDA", {"n_components": cell.k}):
        with threadpool_limits(1), patch.dict(vars(schedule), CHANGES[change]):
            start = process_time()
            fit = ours.fit(model, cell.train, int("seed" in change), **size)
            row = {
                "change": change,
                "cell": name,
                "model": model,
                "seconds": process_time() - start,
            }
        scores = run.score(fit.model, cell)
        row |= {
            key: scores[key] for key in ("topics", "perplexity", "NPMI", "AMI") if key in scores
        }
        rows.append(row | {"true_topics": cell.n_topics})
    return rows


def _measure_all() -> Iterator[Row]:
    names = [name for name in cells.ASIDE if cells.load(name).train.sum() <= MOST_TOKENS]
    with ProcessPoolExecutor(2) as pool:
        for rows in pool.map(measure, *zip(*product(CHANGES, names), strict=True)):
            yield from rows


def _summarise(rows: pd.DataFrame, first: pd.DataFrame) -> Row:
    is_real = rows.index.get_level_values("cell").map(cells.kind) == "real"
    real, made = rows[is_real], rows[~is_real].loc["HDP"]
    excess = 100 * (rows["perplexity"] / first["perplexity"] - 1)
    topics = real.loc["HDP", "topics"]
    return {
        "topics on real cells": f"{topics.min()} to {topics.max()}",
        "miscounted cells": int((abs(made["topics"] / made["true_topics"] - 1) > 0.101).sum()),
        "HDP perplexity, %": round(excess["HDP"].mean(), 1),
        "LDA perplexity, %": round(excess["LDA"].mean(), 1),
        "AMI": round(real["AMI"].mean(), 3),
        "NPMI": round(real["NPMI"].mean(), 3),
        "time": round(rows["seconds"].sum() / first["seconds"].sum(), 2),
    }


def main() -> None:
    parser = ArgumentParser(prog="python -m benchmarks.ablation", description=__doc__)
    parser.add_argument("--page", action="store_true", help="only write the page")
    if not parser.parse_args().page:
        results.record("ablation", _measure_all())
    rows = results.read("ablation")
    by_change = dict(list(rows.set_index(["model", "cell"]).groupby("change", sort=False)))
    table = [
        {"change": change, **_summarise(each, by_change["none"])}
        for change, each in by_change.items()
    ]
    text = PAGE.format(
        n_cells=rows["cell"].nunique(),
        most=MOST_TOKENS,
        table=publish.table(pd.DataFrame(table)),
        machine=results.machines(["ablation"]),
    )
    notice = "<!-- Written by python -m benchmarks.ablation. -->\n\n"
    Path(__file__).with_name("ABLATION.md").write_text(notice + text, "utf-8")


if __name__ == "__main__":
    main()
