"""Learning the burstiness on a worker, from a sample of every block."""

import numpy as np
from dask.distributed import Client
from scipy import sparse

from .._fitting.repeats import learn_burstiness, sample_documents
from .._fitting.schedule import Request
from .._inference.burstiness import Burstiness
from .._sampling.corpus import count_words
from .._sampling.sampler import Priors
from .._utils.threads import Threads
from ._graph import Graph
from ._input import Loaded


def to_tables(
    client: Client, loaded: Loaded, priors: Priors, request: Request
) -> tuple[Burstiness, Loaded]:
    """The burstiness, and the blocks without their repeats."""
    graph = Graph(client)
    size = {"n_tokens": loaded.word_counts.sum(), "n_documents": loaded.n_documents.sum()}
    samples = graph.map(sample_documents, loaded.matrices, **size)
    learned = graph.task(_learn, *samples, priors=priors, request=request)
    tables = graph.map(_tables, loaded.matrices, learned)
    (burstiness, counts), futures = graph.run(
        [learned, graph.sum(graph.map(count_words, tables))], tables
    )
    return burstiness, Loaded(futures, loaded.n_documents, np.asarray(counts))


def _learn(*samples: sparse.csr_array, priors: Priors, request: Request) -> Burstiness:
    return learn_burstiness(sparse.vstack(samples, "csr"), priors, request, Threads())


def _tables(X: sparse.csr_array, burstiness: Burstiness) -> sparse.csr_array:
    return burstiness.tables(X)
