"""How the time grows from many short documents to ten times as many."""

from collections.abc import Iterator

from scipy import sparse

from ..adapters import ours
from ..results import Row
from .options import Options
from .timing import ROUNDS

COPIES = 5, 50  # the latter makes a million titles
SWEEPS = 20


def measure(options: Options) -> Iterator[Row]:
    """Fit copies of a corpus, with learned priors."""
    for corpus, n_topics in options.cases([("stackoverflow_titles", 100)]):
        sizes = [sparse.vstack([options.sample(corpus)] * n, format="csr") for n in COPIES]
        for round_ in range(ROUNDS):
            for X in sizes:
                fit = ours.fit("LDA", X, n_components=n_topics, max_iter=SWEEPS, **ours.PLAIN)
                case = {"corpus": corpus, "topics": n_topics, "round": round_}
                yield case | {"documents": X.shape[0], "seconds": fit.seconds}
