"""The speed and the accuracy of `transform`, against scikit-learn's with the very same model."""

from collections.abc import Iterator

import numpy as np

from .. import evaluation, reference
from ..adapters import ours, scikit_learn
from ..adapters.common import ALPHA
from ..results import Row
from .curves import OURS
from .options import Options
from .timing import ROUNDS, median_seconds

CASES = [("20newsgroups", 20), ("20newsgroups", 100)]
FIT_SWEEPS = 100
# The posterior is sampled for some of the shorter test documents.
N_DOCUMENTS, MOST_TOKENS, N_CHAINS, N_SWEEPS = 200, 200, 8, 200


def measure(options: Options) -> Iterator[Row]:
    """The error is the share of a document that is put in other topics than the posterior's."""
    for corpus, n_topics in options.cases(CASES):
        train, test = options.split(corpus)
        model = ours.fit_lda(train, n_topics, FIT_SWEEPS).model
        libraries = {
            OURS: model,
            "scikit-learn": scikit_learn.with_topics(model.components_, ALPHA),
        }
        slow, lengths = evaluation.as_reference(model), test.sum(axis=1).A1
        some = test[(lengths > 0) & (lengths <= MOST_TOKENS)][:N_DOCUMENTS]
        posterior, _ = reference.posterior(slow, some, N_SWEEPS, N_CHAINS)
        seen, held_out = evaluation.halves(test)
        accuracy = {
            name: {
                "error": float(np.abs(each.transform(some) - posterior).sum(axis=1).mean() / 2),
                "perplexity": evaluation.perplexity_of(each.transform(seen), slow.topics, held_out),
            }
            for name, each in libraries.items()
        }
        for round_ in range(ROUNDS):
            for name, each in libraries.items():
                case = {"corpus": corpus, "topics": n_topics, "round": round_, "library": name}
                yield case | {"seconds": median_seconds(each.transform, test)} | accuracy[name]
