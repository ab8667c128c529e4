"""Measure streams against `fit` and against online LDA, and write benchmarks/STREAMS.md."""

import tracemalloc
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from itertools import product
from math import inf
from time import process_time
from typing import Any
from unittest.mock import patch

import numpy as np
import pandas as pd
from gensim.models import LdaModel
from scipy import sparse
from sklearn.decomposition import LatentDirichletAllocation
from sklearn.pipeline import make_pipeline

from sklearn_ftm import top_words, update
from sklearn_ftm._fitting import stream_schedule
from sklearn_ftm.text import TextVectorizer

from . import corpora, evaluation, publish, results
from .adapters import gensim, ours
from .adapters.common import Fit, Topics
from .publish import Target
from .quality import cells
from .results import Row
from .sections import Benchmark

CELLS = {corpus: f"{corpus}-{sizes[-1]}" for corpus, sizes in cells.REAL_SIZES.items()}
BOUNDS = {128: 1.1, 2000: 1.05}  # on the perplexity over that of fit, by the size of a batch
NONPARAMETRIC = ("FTM", "HDP")
PEER_ETA = 0.1
LAST_KNOWN_YEAR = 1990
# A cell that is set aside, the size of a batch, and whether its subjects come one after another.
ABLATED = {
    "short": ("banking77-6000", 128, False),
    "news": ("reuters21578-1500", 500, False),
    "long": ("planted-dirichlet-k60-len300", 250, False),
    "drifting": ("planted-dirichlet-k20-len30", 128, True),
}
# Each value switches its constant off where that can be done, and otherwise changes it by far.
CHANGES = {
    "RECENT_TOKENS": 2**13, "GROWTH": inf, "LARGE_BATCH": inf, "LEAST_GROWTH": inf, "RECENCY": 1,
    "SEARCH_SHARE": 0.15, "FEWEST_SWEEPS": 2, "FEWEST_TO_SPARE": 0, "FEWEST_TO_COUNT": 0,
    "SMALL_BATCH": 0, "MOST_GAIN": inf, "GIVEN_START_ALPHA": inf, "PILOT_SAVING": 32,
    "PILOT_TOPICS": 16,
}  # fmt: skip

load = cache(cells.load)


def grid() -> Iterator[Row]:
    """One pass of each model, and of each peer with as many topics, in the same batches."""
    for corpus, name, size in product(CELLS, ours.MODELS, BOUNDS):
        cell = load(CELLS[corpus])
        model = _model(name, cell.k)
        seconds = _stream(model, cell.train, size)
        row = {"corpus": corpus, "model": name, "batch": size, "topics": model.n_components_}
        row |= {"perplexity": model.perplexity(cell.test), "seconds": seconds}
        yield row | _fit(corpus, name) | _peers(corpus, model.n_components_, size)


def weak_start() -> Iterator[Row]:
    """A `fit` of one batch, whose documents the model does not keep, and then the stream."""
    for corpus, name in product(("reuters21578", "search_snippets"), ("LDA", "FTM")):
        cell = load(CELLS[corpus])
        model = _model(name, cell.k).fit(cell.train[:128])
        _stream(model, cell.train[128:], 128)
        row = {"corpus": corpus, "model": name, "topics": model.n_components_}
        yield row | {"perplexity": model.perplexity(cell.test)} | _fit(corpus, name)


def single() -> Iterator[Row]:
    """A stream of titles that lacks one subject, and then that subject one title at a time."""
    cell = load(CELLS["stackoverflow_titles"])
    for name, subject in product(NONPARAMETRIC, np.unique(cell.labels)[:4].tolist()):
        is_late = cell.labels == subject
        early, late = cell.train[~is_late][:2000], cell.train[is_late][:100]
        model, column = _model(name), cell.words.tolist().index(subject)
        _stream(model, early, 128)
        rank_before = _best_rank(model, column)
        seconds = _stream(model, late, 1)
        held = (model.components_.astype(np.float64) - model.topic_word_prior_).sum()
        n_tokens = model.burstiness_.tables(sparse.vstack([early, late], "csr")).sum()
        yield {
            "model": name,
            "subject": subject,
            "rank_before": rank_before,
            "rank_after": _best_rank(model, column),
            "share_of_tokens_lost": abs(1 - held / n_tokens),
            "milliseconds_a_call": 1000 * seconds / late.shape[0],
        }


def by_subject() -> Iterator[Row]:
    """Posts sorted by newsgroup, scored on held-out posts of the first five groups."""
    cell = load(CELLS["20newsgroups"])
    is_held_out = np.arange(len(cell.labels)) % 10 == 0
    test = cell.train[is_held_out & np.isin(cell.labels, np.unique(cell.labels)[:5])]
    train, labels = cell.train[~is_held_out], cell.labels[~is_held_out]
    orders = {"shuffled": train, "sorted": train[np.argsort(labels, kind="stable")]}
    for name, (order, X) in product(("LDA", "FTM"), orders.items()):
        model = _model(name, cell.k)
        seconds = _stream(model, X, 128)
        row = {"model": name, "order": order, "topics": model.n_components_}
        yield row | {"perplexity": model.perplexity(test), "seconds": seconds}


def speeches() -> Iterator[Row]:
    """`update` with one year of the State of the Union after another."""
    data = corpora.read_frame("state_of_the_union")
    for name in NONPARAMETRIC:
        pipeline = make_pipeline(TextVectorizer(), _model(name))
        pipeline.fit(data.text[data.year <= LAST_KNOWN_YEAR])
        known, n_before = set(pipeline[0].vocabulary_), pipeline[-1].n_components_
        for _, year in data[data.year > LAST_KNOWN_YEAR].groupby("year"):
            update(pipeline, year.text)
        gained = top_words(pipeline, 10)[n_before:]
        new_words = [[word for word in words if word not in known] for words in gained]
        yield {
            "model": name,
            "topics_before": n_before,
            "topics_gained": len(gained),
            "those_with_new_top_words": sum(map(bool, new_words)),
            "the_most_in_one_topic": ", ".join(max(new_words, key=len, default=[])),
        }


def update_time() -> Iterator[Row]:
    """Calls in a row, on a pipeline that was fitted to 2,000 posts."""
    texts, _ = corpora.read_texts("20newsgroups")
    texts = [texts[row] for row in np.random.default_rng(0).permutation(len(texts))]
    for name in "LDA", "FTM":
        pipeline = make_pipeline(TextVectorizer(), _model(name, 20, n_init=1)).fit(texts[:2000])
        first = 2000
        for size, n_calls in (1, 40), (2000, 3):
            times = []
            for _ in range(n_calls):
                start = process_time()
                update(pipeline, texts[first : first + size])
                times.append(1000 * (process_time() - start))
                first += size
            yield {
                "model": name,
                "texts_a_call": size,
                "calls": n_calls,
                "words": pipeline[-1].n_features_in_,
                "topics": pipeline[-1].n_components_,
                "median_milliseconds": np.median(times),
                "most_milliseconds": max(times),
            }


def memory() -> Iterator[Row]:
    """The peak so far, after three passes, which fill the recent documents twice, and eight."""
    train = load(CELLS["20newsgroups"]).train
    X = train[:, np.argsort(-train.getnnz(axis=0))[:2000]]  # large tables would hide a leak
    for name in "LDA", "FTM":
        model = _model(name, 20)
        with _peak_bytes() as peak:
            for n_passes in range(1, 9):
                _stream(model, X, 300)
                if n_passes in (3, 8):
                    row = {"model": name, "tokens": int(model.word_counts_.sum())}
                    yield row | {"topics": model.n_components_, "peak_megabytes": peak() / 1e6}


def constants() -> Iterator[Row]:
    """The perplexity and the time with one constant changed, over those with none."""
    before, seconds_before = _ablated({})
    for name, value in CHANGES.items():
        after, seconds = _ablated({name: value})
        excess = {case: round(100 * (after[case] / before[case] - 1), 1) for case in after}
        yield {"change": f"`{name}` = {value:g}", **excess, "time": seconds / seconds_before}


def _ablated(change: dict[str, float]) -> tuple[dict[str, float], float]:
    perplexities, seconds = {}, 0.0
    for (case, (name, size, drifts)), kind in product(ABLATED.items(), ("HDP", "LDA")):
        cell = load(name)
        model, X = _model(kind, cell.k, n_init=1), cell.train
        if drifts:
            X = X[np.argsort(cell.labels, kind="stable")]
            model, X = model.fit(X[:size]), X[size:]
        with patch.dict(vars(stream_schedule), change):
            seconds += _stream(model, X, size)
        perplexities[f"{case}, {kind}"] = model.perplexity(cell.test)
    return perplexities, seconds


SECTIONS = {
    each.__name__: each
    for each in (grid, weak_start, single, by_subject, speeches, update_time, memory, constants)
}


def _model(name: str, n_topics: int | None = None, **parameters: Any) -> Any:
    if name not in NONPARAMETRIC:
        parameters["n_components"] = n_topics
    return ours.MODELS[name](random_state=0, **parameters)


def _stream(model: Any, X: sparse.csr_matrix, size: int) -> float:
    """Feed X in batches, and return the processor seconds."""
    batches = [X[first : first + size] for first in range(0, X.shape[0], size)]
    start = process_time()
    for batch in batches:
        model.partial_fit(batch)
    return process_time() - start


def _best_rank(model: Any, column: int) -> int:
    """A word's highest place in any topic."""
    return int((model.components_ >= model.components_[:, [column]]).sum(axis=1).min())


def _fit(corpus: str, name: str) -> Row:
    """The default fit: the quality benchmark's, if that is of this code, or else a new one."""
    sample = "state_of_the_union"
    is_current = np.isclose(_stored_fit(sample, name)[1], _new_fit(sample, name)[1], rtol=1e-4)
    n_topics, perplexity = (_stored_fit if is_current else _new_fit)(corpus, name)
    return {"fit_topics": n_topics, "fit_perplexity": perplexity}


def _stored_fit(corpus: str, name: str) -> tuple[int, float]:
    rows = results.read("quality_ours").set_index(["cell", "model"])
    row = rows.loc[CELLS[corpus], name.removesuffix(" LDA")]
    return int(row["topics"]), row["perplexity"]


@cache
def _new_fit(corpus: str, name: str) -> tuple[int, float]:
    cell = load(CELLS[corpus])
    model = _model(name, cell.k).fit(cell.train)
    return model.n_components_, model.perplexity(cell.test)


@cache
def _peers(corpus: str, n_topics: int, size: int) -> Row:
    cell, row = load(CELLS[corpus]), {}
    for name, peer in PEERS.items():
        fit = peer(cell.train, n_topics, size)
        model = evaluation.with_repeats(evaluation.as_estimator(fit, cell.train), cell.test)
        row |= {f"{name}_perplexity": model.perplexity(cell.test), f"{name}_seconds": fit.seconds}
    return row


def _scikit_learn(X: sparse.csr_matrix, n_topics: int, size: int) -> Fit:
    model = LatentDirichletAllocation(
        n_topics,
        topic_word_prior=PEER_ETA,
        batch_size=size,
        total_samples=X.shape[0],
        random_state=0,
    )
    seconds = _stream(model, X, size)
    return Fit(Topics(model.components_, np.full(n_topics, model.doc_topic_prior_)), 1, seconds)


def _gensim(X: sparse.csr_matrix, n_topics: int, size: int) -> Fit:
    documents, words = gensim.as_corpus(X)
    settings = {"alpha": "auto", "eta": PEER_ETA, "eval_every": None, "random_state": 0}
    start = process_time()
    model = LdaModel(documents, n_topics, words, chunksize=size, **settings)
    seconds = process_time() - start
    return Fit(Topics(model.get_topics(), model.alpha), 1, seconds)


PEERS = {"scikit-learn": _scikit_learn, "gensim": _gensim}


@contextmanager
def _peak_bytes() -> Iterator[Callable[[], int]]:
    # The kernels allocate through NumPy, which reports to tracemalloc.
    tracemalloc.start()
    try:
        yield lambda: tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def _ratios(rows: pd.DataFrame) -> pd.DataFrame:
    """The grid, with each measure over that of fit or of the better peer."""
    if rows.empty:
        return rows
    peers = {
        f"{measure} / peer's": rows[measure] / rows[[f"{p}_{measure}" for p in PEERS]].min(axis=1)
        for measure in ("perplexity", "seconds")
    }
    return rows[["corpus", "model", "batch", "topics", "fit_topics", "seconds"]].assign(
        **{"perplexity / fit's": rows["perplexity"] / rows["fit_perplexity"]}, **peers
    )


def _grid_targets(rows: pd.DataFrame) -> pd.DataFrame:
    """For each target, model and size of batch: how many corpora meet it, and the worst."""
    if rows.empty:
        return rows
    share = rows["topics"] / rows["fit_topics"]
    rows = rows.assign(**{"topics / fit's, or its inverse": np.maximum(share, 1 / share)})
    lines = []
    for (size, name), cases in rows.groupby(["batch", "model"]):
        bounds = {"perplexity / fit's": BOUNDS[size], "perplexity / peer's": 1}
        bounds["seconds / peer's"] = 1
        if name in NONPARAMETRIC:
            bounds["topics / fit's, or its inverse"] = 1.5
        for measure, bound in bounds.items():
            values = cases.set_index("corpus")[measure]
            line = {"measure": measure, "batch": size, "model": name, "target": f"≤ {bound:g}"}
            line |= {"corpora_that_meet_it": f"{(values <= bound).sum()} of {len(values)}"}
            line |= {"median": values.median(), "worst": values.max(), "on": values.idxmax()}
            lines.append(line | {"verdict": "met" if values.max() <= bound else "**missed**"})
    return pd.DataFrame(lines).sort_values("measure", kind="stable")


def _other_targets(rows: dict[str, pd.DataFrame]) -> Iterator[Target]:
    for row in rows["weak_start"].itertuples():
        case = f"{row.model}, {corpora.TITLES.get(row.corpus, row.corpus)}"
        ratio = row.perplexity / row.fit_perplexity
        yield Target("Perplexity after a weak start / fit's", case, ratio, at_most=BOUNDS[128])
    for row in rows["single"].itertuples():
        case = f"{row.model}, {row.subject}"
        yield Target("Share of tokens lost", case, row.share_of_tokens_lost, at_most=1e-5)
        if row.rank_before > 10:
            yield Target(
                "Rank of the new subject's name in a topic", case, row.rank_after, at_most=1
            )
    for row in rows["speeches"].itertuples():
        claim = f"Topics gained with top words unknown in {LAST_KNOWN_YEAR}"
        yield Target(claim, row.model, row.those_with_new_top_words, at_least=1)
    for section, column, claim in (
        ("by_subject", "perplexity", "Perplexity of the early subjects, sorted / shuffled"),
        ("memory", "peak_megabytes", "Peak memory, eight passes / three"),
    ):
        if not rows[section].empty:
            for name, (first, second) in rows[section].groupby("model")[column]:
                yield Target(claim, name, second / first, at_most=1.1)


def main() -> None:
    benchmark = Benchmark("scale", "scale", SECTIONS)
    rows = benchmark.run(__doc__)
    rows["grid"] = _ratios(rows["grid"])
    benchmark.write_page(
        "STREAMS.md",
        "streams_page.md",
        grid_targets=publish.table(_grid_targets(rows["grid"])),
        other_targets=publish.target_table(_other_targets(rows)),
        **{name: publish.table(frame) for name, frame in rows.items()},
    )


if __name__ == "__main__":
    main()
