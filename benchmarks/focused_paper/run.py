"""The search for the outside HDPs' settings, everyone's cross-validation, and the slow checks."""

from collections.abc import Iterator
from functools import cache, partial
from itertools import product

import numpy as np
import pandas as pd

from sklearn_ftm import metrics

from .. import evaluation, reference
from ..adapters import ours
from ..adapters.common import Fit
from ..corpora import Split, load_paper_sample
from ..results import Row
from .peers import PEERS

# The paper's models: one chain, no model of repeated words, and every topic kept.
PAPER = ours.PLAIN | {"min_topic_gain": 0, "max_iter": 300}
OUR_MODELS = {
    "FTM": partial(ours.fit, "FTM", **PAPER),
    "FTM, length modelled": partial(ours.fit, "FTM", document_length="modelled", **PAPER),
    "HDP": partial(ours.fit, "HDP", **PAPER),
}
# A chain stays near one explanation of a document, so many short ones beat a long one.
GIBBS_CHAINS = 16
GIBBS_SWEEPS = 50
DRAWS_PER_DOCUMENT = 5
CHANCE_BINS = (0, 0.01, 0.1, 0.3, 0.5, 0.7, 0.9, 1)


def search(name: str, corpora: list[str]) -> Iterator[Row]:
    """Score each setting of a peer's grid on the first fold."""
    peer = PEERS[name]
    for corpus, settings in product(corpora, peer.grid):
        train, test = _folds(corpus)[0]
        model = evaluation.as_estimator(peer.fit(train, peer.search_sweeps, **settings), train)
        yield {
            "corpus": corpus,
            "peer": name,
            "settings": settings,
            "topics": len(model.components_),
            "perplexity": model.perplexity(test),
        }


def validate_peer(name: str, search: pd.DataFrame) -> Iterator[Row]:
    """Cross-validate a peer at its defaults, and at the settings that won its search."""
    peer = PEERS[name]
    winners = search.groupby("corpus", sort=False)["perplexity"].idxmin()
    for winner in search.loc[winners].itertuples():
        for label, sweeps, settings in (
            ("defaults", peer.default_sweeps, {}),
            ("best", peer.best_sweeps, winner.settings),
        ):
            for fold, (train, _) in enumerate(_folds(winner.corpus)):
                fit = peer.fit(train, sweeps, **settings)
                row = _score(winner.corpus, f"{name} HDP, {label}", fold, fit)
                yield row | {"peer": name, "settings": settings}


def validate_ours(corpora: list[str]) -> Iterator[Row]:
    """Cross-validate our models."""
    for corpus, (name, fit_model) in product(corpora, OUR_MODELS.items()):
        yield _score(corpus, name, 0, _first_fit(corpus, name))
        for fold, (train, _) in enumerate(_folds(corpus)[1:], 1):
            yield _score(corpus, name, fold, fit_model(train))


def score_by_gibbs(corpora: list[str]) -> Iterator[Row]:
    """Score the first fold by the fold-in, and by Gibbs chains that see the same tokens."""
    for corpus, name in product(corpora, ("FTM", "HDP")):
        model = _first_fit(corpus, name).model
        seen, held_out = evaluation.halves(_folds(corpus)[0][1])
        slow = evaluation.as_reference(model)
        score = partial(evaluation.perplexity_of, topics=slow.topics, X=held_out)
        first, second = (
            reference.posterior(slow, seen, GIBBS_SWEEPS, GIBBS_CHAINS // 2, seed)[0]
            for seed in range(2)
        )
        yield {
            "corpus": corpus,
            "model": name,
            "fold-in": score(model.transform(seen)),
            "Gibbs": score((first + second) / 2),
            "Gibbs, half the chains": (score(first) + score(second)) / 2,
        }


def calibration(corpora: list[str]) -> Iterator[Row]:
    """Compare `presence_proba` with the truth, in documents drawn from the first fold's FTM."""
    rng = np.random.default_rng(0)
    for corpus in corpora:
        model = _first_fit(corpus, "FTM").model
        lengths = _folds(corpus)[0][1].sum(axis=1).A1.repeat(DRAWS_PER_DOCUMENT)
        present = rng.random((len(lengths), model.n_components_)) < model._topics.prior.chance
        lengths, present = lengths[present.any(axis=1)], present[present.any(axis=1)]
        weights = present * rng.gamma(model.topic_weight_, size=present.shape)
        words = (weights + 1e-300) @ evaluation.as_reference(model).topics
        X = rng.multinomial(lengths, words / words.sum(axis=1, keepdims=True))
        pairs = pd.DataFrame({"stated": model.presence_proba(X).ravel(), "true": present.ravel()})
        bins = pd.cut(pairs["stated"], CHANCE_BINS, include_lowest=True)
        for _, group in pairs.groupby(bins, observed=True):
            yield {"corpus": corpus, **group.mean().to_dict(), "pairs": len(group)}


@cache
def _folds(corpus: str) -> list[Split]:
    return load_paper_sample(corpus).folds()


@cache
def _first_fit(corpus: str, name: str) -> Fit:
    return OUR_MODELS[name](_folds(corpus)[0][0])


def _score(corpus: str, name: str, fold: int, fit: Fit) -> Row:
    train, test = _folds(corpus)[fold]
    model = evaluation.as_estimator(fit, train)
    correlation = partial(metrics.presence_proportion_correlation, model, train)
    return {
        "corpus": corpus,
        "model": name,
        "fold": fold,
        "perplexity": model.perplexity(test),
        "correlation, all topics": correlation(min_proportion=0),
        "correlation, larger topics": correlation(),
        "topics": len(model.components_),
        "sweeps": fit.sweeps,
    }
