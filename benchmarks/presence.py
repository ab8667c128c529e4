"""Test what the FTM says of rare and dominant topics, and write benchmarks/PRESENCE.md."""

from collections.abc import Iterator
from functools import partial
from itertools import product

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.metrics.pairwise import cosine_similarity

from sklearn_ftm import FocusedTopicModel, datasets, metrics

from . import publish
from .evaluation import SAME_TOPIC
from .publish import Target
from .quality import cells
from .results import Row
from .sections import Benchmark

N_WORDS = 1000
COMMON_TOPICS = {
    "LDA, alpha 0.1": partial(datasets.make_lda_corpus, n_components=20, alpha=0.1),
    "LDA, alpha 0.01": partial(datasets.make_lda_corpus, n_components=5, alpha=0.01),
    "FTM": partial(datasets.make_focused_corpus, n_components=10),
}
WEIGHTS = np.geomspace(0.2, 30, 8)
REAL_CELLS = ("20newsgroups-1500", "reuters21578-1500", "banking77-1500", "search_snippets-1500")
MEASURES = ("frequency", "dominance", "presence", "weight")


def rare(n_seeds: int) -> Iterator[Row]:
    for recipe, length in product(COMMON_TOPICS, (10, 15, 25, 60, 300)):
        found, presence = [], []
        for seed in range(n_seeds):
            X, _ = COMMON_TOPICS[recipe](990, N_WORDS, document_length=length, random_state=seed)
            rng = np.random.default_rng(seed)
            topic = rng.permutation(np.arange(N_WORDS) < 25) / 25
            X = sparse.vstack([X, sparse.csr_matrix(rng.multinomial(length, topic, 10))])
            model = FocusedTopicModel(random_state=seed).fit(X)
            cosines = cosine_similarity([topic], model.components_)[0]
            found.append(cosines.max() > 0.7)
            presence.append(model.topic_presence_[cosines.argmax()])
        is_close = np.abs(np.log2(np.divide(presence, 0.01))) <= 1
        yield {
            "recipe": recipe,
            "tokens": length,
            "found": float(np.mean(found)),
            "right": float(np.mean(is_close & found)),
            "median_presence": float(np.median(presence)),
        }


def recovery(n_seeds: int) -> Iterator[Row]:
    for length in 25, 150:
        ratios, chances, present = [], [], []
        for seed in range(n_seeds):
            pi = np.random.default_rng(seed).uniform(0.1, 0.5, len(WEIGHTS))
            priors = {"topic_presence": pi, "topic_weight": WEIGHTS}
            X, truth = datasets.make_focused_corpus(
                3000, document_length=length, random_state=seed, **priors
            )
            model = FocusedTopicModel(random_state=seed).fit(X[:2000])
            cosines = cosine_similarity(truth.components, model.components_)
            match, is_found = cosines.argmax(axis=1), cosines.max(axis=1) >= SAME_TOPIC
            by_pi = model.topic_presence_[match] / truth.presence[:2000].mean(axis=0)
            by_phi = model.topic_weight_[match] / WEIGHTS
            ratios.append(np.where(is_found, [by_pi, by_phi], np.nan))
            chances.append(model.presence_proba(X[2000:])[:, match[is_found]].ravel())
            present.append(truth.presence[2000:, is_found].ravel())
        error = _calibration_error(np.concatenate(chances), np.concatenate(present))
        for weight, logs in zip(WEIGHTS, np.log(ratios).T, strict=True):
            means = np.exp(np.nanmean(logs, axis=1)).tolist()
            yield {
                "tokens": length,
                "phi": float(weight),
                "found": float(np.isfinite(logs[0]).mean()),
                **dict(zip(("pi_over_truth", "phi_over_truth"), means, strict=True)),
                "calibration_error": error,
            }


def _calibration_error(chances: np.ndarray, present: np.ndarray) -> float:
    bins = (chances * 10).astype(int).clip(max=9)
    return float(np.abs(np.bincount(bins, chances - present)).sum() / len(chances))


def real(_: int) -> Iterator[Row]:
    for name in REAL_CELLS:
        X = cells.load(name).train
        first = FocusedTopicModel(random_state=0).fit(X)
        for change, seed, n_sweeps in ("seed", 1, 300), ("3,000 sweeps", 0, 3000):
            other = FocusedTopicModel(max_iter=n_sweeps, random_state=seed).fit(X)
            matches, cosines = metrics.match_topics(first, other)
            recurs = (matches >= 0) & (cosines >= SAME_TOPIC)
            row = {"cell": name, "change": change, "topics": first.n_components_}
            row["recurring"] = int(recurs.sum())
            for measure in MEASURES:
                a, b = (getattr(each, f"topic_{measure}_") for each in (first, other))
                gaps = np.abs(np.log(a[recurs] / b[matches[recurs]]))
                row[measure] = float(np.mean(gaps <= np.log(1.5)))
            yield row


def _targets(rows: dict[str, pd.DataFrame]) -> Iterator[Target]:
    for length, cases in rows["rare"].groupby("tokens"):
        claim = "Share of seeds with the rare topic's presence right, worst recipe"
        yield Target(claim, f"{length} tokens", cases.right.min(), at_least=0.9)
    for length, cases in rows["recovery"].groupby("tokens"):
        for name in "pi", "phi":
            bias = 100 * (cases[f"{name}_over_truth"] - 1).abs().max()
            yield Target(f"Largest bias in {name}, %", f"{length} tokens", bias, at_most=10)
        error = cases.calibration_error.max()
        yield Target("Calibration error", f"{length} tokens", error, at_most=0.02)
    for (change, cases), measure in product(rows["real"].groupby("change"), MEASURES[:2]):
        claim = f"Share of recurring topics whose {measure} agrees, worst corpus"
        yield Target(claim, change, cases[measure].min(), at_least=0.9)


def main() -> None:
    benchmark = Benchmark("presence", "presence", {f.__name__: f for f in (rare, recovery, real)})
    rows = benchmark.run(__doc__, n_seeds=10)
    benchmark.write_page(
        "PRESENCE.md",
        "presence_page.md",
        targets=publish.target_table(_targets(rows)),
        rare=publish.table(rows["rare"]),
        recovery=publish.table(rows["recovery"].drop(columns="calibration_error")),
        real=publish.table(rows["real"]),
    )


if __name__ == "__main__":
    main()
