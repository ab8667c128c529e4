"""Default fits of the FTM and the HDP to planted and to real corpora."""

from collections.abc import Iterator
from itertools import product

import numpy as np

from sklearn_ftm import datasets

from .. import corpora, evaluation
from ..adapters import ours
from ..results import Row

MODELS = ("FTM", "HDP")
STARTS = {"1": {"init_components": 1}, "default": {}, "200": {"init_components": 200}}
GENERATORS = {"FTM": datasets.make_focused_corpus, "LDA": datasets.make_lda_corpus}
PLANTED_TOPICS = (4, 20, 60)
N_WORDS = 1000
DOCUMENT_LENGTH = 60


def planted(n_seeds: int) -> Iterator[Row]:
    """Count the seeds on which every topic is recovered and their number is within 10%."""
    for source, n_topics in product(GENERATORS, PLANTED_TOPICS):
        samples = [
            GENERATORS[source](
                n_documents=max(200, 20 * n_topics),
                n_words=N_WORDS,
                n_components=n_topics,
                document_length=DOCUMENT_LENGTH,
                random_state=seed,
            )
            for seed in range(n_seeds)
        ]
        for name, start in product(MODELS, STARTS):
            found, recovered = [], []
            for seed, (X, truth) in enumerate(samples):
                model = ours.fit(name, X, seed, **STARTS[start]).model
                matched = evaluation.planted_cosines(model, truth.components)
                found.append(int(model.n_components_))
                recovered.append(int(np.sum(matched >= evaluation.SAME_TOPIC)))
            yield {
                "drawn_from": source,
                "planted": n_topics,
                "model": name,
                "start": start,
                "found": found,
                "recovered": recovered,
            }


def real(_: int) -> Iterator[Row]:
    """Fit the three corpora of the FTM's paper from each start."""
    for corpus, name in product(corpora.available(list(corpora.PAPER_SIZES)), MODELS):
        X = corpora.load_paper_sample(corpus).X
        found = {
            f"from_{start}": int(ours.fit(name, X, **parameters).model.n_components_)
            for start, parameters in STARTS.items()
        }
        yield {"corpus": corpus, "model": name, **found}
