"""Test the intervals of estimate_effects and its known effects, and write benchmarks/EFFECTS.md."""

from collections.abc import Iterator
from functools import cache
from itertools import product
from typing import Any

import numpy as np
import pandas as pd
import topica
from scipy import sparse
from scipy.optimize import linear_sum_assignment
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.pipeline import Pipeline, make_pipeline

from sklearn_ftm import GibbsLDA, top_words
from sklearn_ftm.effects import estimate_effects
from sklearn_ftm.effects._estimate import fit_effects

from . import corpora, publish
from .adapters.common import in_column_order, token_lists
from .results import Row
from .sections import Benchmark

SURVEY, SPEECHES = "immigration_survey", "state_of_the_union"
N_TOPICS = {SURVEY: 3, SPEECHES: 24}
N_SHUFFLES = {SURVEY: 400, SPEECHES: 100}
N_CORPORA, N_DRAWS = 20, 25


@cache
def read(name: str) -> tuple[pd.DataFrame, CountVectorizer, sparse.csr_matrix]:
    data = corpora.read_frame(name)
    vectorizer = CountVectorizer(stop_words="english", min_df=2 if name == SURVEY else 5)
    X = vectorizer.fit_transform(data["text"])
    kept = X.getnnz(axis=1) > 0
    return data[kept].reset_index(drop=True), vectorizer, X[kept]


@cache
def fit(name: str, seed: int = 0) -> Pipeline:
    _, vectorizer, X = read(name)
    return make_pipeline(vectorizer, GibbsLDA(N_TOPICS[name], random_state=seed).fit(X))


class Topica:
    """topica's own LDA, with learned priors, and the draws of its proportions."""

    def __init__(self, X: sparse.csr_matrix, n_topics: int, seed: int = 0) -> None:
        corpus = topica.Corpus.from_documents(list(token_lists(X)))
        model = topica.LDA(n_topics, burn_in=50, optimize_interval=10, seed=seed)
        model.fit(corpus, iters=1000, progress=False)
        self.components_ = in_column_order(model.topic_word, model.vocabulary)
        self.point = np.asarray(model.doc_topic)
        self.draws = topica.composition_theta(model, corpus, nsims=N_DRAWS, seed=seed)

    def effects(self, x: np.ndarray, cluster: Any = None) -> Iterator[tuple[str, pd.DataFrame]]:
        for name, theta in ("topica, draws", self.draws), ("topica, means", self.point):
            found = topica.estimate_effect(theta, x[:, None].astype(float), cluster=cluster)
            rows = [(each.coef[1], each.ci_low[1], each.ci_high[1]) for each in found]
            yield name, pd.DataFrame(rows, columns=["estimate", "lower", "upper"])


def compare(model: Any, peer: Topica, X: Any, x: np.ndarray, cluster: Any = None) -> dict:
    """Each method's effect of x on each topic."""
    ours = estimate_effects(model, X, {"x": x}, "x", cluster=cluster).query("term == 'x'")
    return {"sklearn-ftm": ours.reset_index(), **dict(peer.effects(x, cluster))}


def excludes(table: pd.DataFrame, value: Any = 0) -> pd.Series:
    return (table["lower"] > value) | (table["upper"] < value)


def null() -> Iterator[Row]:
    """Give a random group of documents, or of whole speeches, a label that means nothing."""
    designs = [(SURVEY, "documents", 0.5, False), (SURVEY, "documents", 0.1, False)]
    designs += [(SPEECHES, "documents", share, False) for share in (0.5, 0.01)]
    designs += [(SPEECHES, "speeches", 0.5, False)]
    designs += [(SPEECHES, "speeches", share, True) for share in (0.5, 0.2)]
    peers = {name: Topica(read(name)[2], N_TOPICS[name]) for name in N_TOPICS}
    for name, unit, share, is_clustered in designs:
        (data, _, X), rng = read(name), np.random.default_rng(0)
        units = pd.factorize(data["speech"] if unit == "speeches" else data.index)[0]
        rates = []
        for _ in range(N_SHUFFLES[name]):
            x = (rng.permutation(units.max() + 1) < share * units.max())[units].astype(int)
            tables = compare(fit(name)[-1], peers[name], X, x, units if is_clustered else None)
            rates.append({method: 100 * excludes(each).mean() for method, each in tables.items()})
        design = {"corpus": name.replace("_", " "), "shuffled": unit, "group": f"{share:.0%}"}
        yield design | {"cluster": "yes" * is_clustered} | pd.DataFrame(rates).mean().to_dict()


def planted() -> Iterator[Row]:
    """Half of 1,000 documents move 8.3 points of share from one of eight topics to another."""
    shift = np.array([0.1, -0.1, 0, 0, 0, 0, 0, 0])
    truth = 2 * shift / 2.4
    for (words, eta), length in product([("distinct", 0.02), ("shared", 0.2)], [5, 10, 25, 100]):
        rows = []
        for seed in range(N_CORPORA):
            rng = np.random.default_rng(seed)
            topics, x = rng.dirichlet(np.full(500, eta), 8), np.arange(1000) % 2
            theta = rng.gamma(0.3 + np.outer(2 * x - 1, shift))
            X = rng.multinomial(length, theta / theta.sum(axis=1, keepdims=True) @ topics)
            seen = X.any(axis=0)
            X, topics = sparse.csr_matrix(X[:, seen]), topics[:, seen]
            model, peer = GibbsLDA(8, random_state=seed).fit(X), Topica(X, 8, seed)
            for method, table in compare(model, peer, X, x).items():
                found = (model if method == "sklearn-ftm" else peer).components_
                overlap = np.sqrt(topics) @ np.sqrt(found / found.sum(axis=1, keepdims=True)).T
                table = table.iloc[linear_sum_assignment(overlap, maximize=True)[1]]
                covered = ~excludes(table, truth).to_numpy()
                size = np.mean(table["estimate"].to_numpy()[:2] / truth[:2])
                rows.append((method, size, covered[:2].mean(), covered[2:].mean()))
        table = pd.DataFrame(rows, columns=["method", "size", "covered", "zeros_covered"])
        for method, means in (100 * table.groupby("method").mean()).iterrows():
            yield {"words": words, "tokens": length, "method": method, **means}


def survey() -> Iterator[Row]:
    """The topic that the prompt about anxiety raises most."""
    data, vectorizer, X = read(SURVEY)
    words, x = vectorizer.get_feature_names_out(), data["label"].to_numpy()

    def strongest(method: str, seed: str, table: pd.DataFrame, model: Any) -> Row:
        topic = int(table["estimate"].argmax())
        top = ", ".join(words[np.argsort(-model.components_[topic])[:7]])
        limits = 100 * table.iloc[topic][["estimate", "lower", "upper"]]
        return {"method": method, "seed": seed, "words": top, **limits}

    models = [fit(SURVEY, seed)[-1] for seed in range(5)]
    for seed, model in enumerate(models[:3]):
        peer = Topica(X, N_TOPICS[SURVEY], seed)
        for method, table in compare(model, peer, X, x).items():
            yield strongest(method, str(seed), table, model if method == "sklearn-ftm" else peer)
    pooled = estimate_effects(models, X, data, "label").query("term == 'label'")
    yield strongest("sklearn-ftm", "0 to 4, pooled", pooled, models[0])


def speeches() -> Iterator[Row]:
    """The topic that gives "iraq" the most weight, along a spline and in 2002 to 2007."""
    data, vectorizer, X = read(SPEECHES)
    years = np.arange(data["year"].min(), data["year"].max() + 1)
    for seed in range(3):
        pipe = fit(SPEECHES, seed)
        topic = pipe[-1].components_[:, vectorizer.vocabulary_["iraq"]].argmax()
        effects = fit_effects(pipe[-1], X, data, "bs(year, df=15)", "speech")
        rows = effects.design.mean_rows("year", years)
        trend = effects.contrasts(rows, years).query(f"topic == {topic}").set_index("term")
        during = {"x": data["year"].between(2002, 2007).astype(int)}
        table = estimate_effects(pipe[-1], X, during, "x", cluster=data["speech"])
        limits = 100 * table.query("term == 'x'").iloc[topic][["estimate", "lower", "upper"]]
        words = ", ".join(top_words(pipe, 6)[topic])
        yield {"seed": str(seed), "words": words, "peak": str(trend["estimate"].idxmax()), **limits}


def main() -> None:
    sections = {each.__name__: each for each in (null, planted, survey, speeches)}
    benchmark = Benchmark("effects", "effects", sections)
    tables = {name: publish.table(rows) for name, rows in benchmark.run(__doc__).items()}
    benchmark.write_page("EFFECTS.md", "effects_page.md", **tables)


if __name__ == "__main__":
    main()
