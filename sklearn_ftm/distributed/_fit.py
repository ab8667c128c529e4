"""The public function: an estimator's own fit loop, run on a chain that lives on a cluster."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

import dask
import numpy as np
from dask.distributed import Client, LocalCluster, get_client

from .._fitting.whole import fit_chain
from .._inference.burstiness import PLAIN
from .._models.base import BaseTopicModel, Model
from ._cluster_chain import ClusterChain
from ._input import load_blocks, row_blocks
from ._repeats import to_tables


def fit(estimator: Model, X: Any, client: Client | None = None) -> Model:
    """Fit a topic model to blocks of documents that stay on the workers of a Dask cluster.

    In a sweep, each block sees the other blocks as the sweep found them. So the result depends
    on the blocks and on `random_state`, but not on the workers, even if some die on the way.

    Parameters
    ----------
    estimator : estimator
        Any of the four topic models, without `warm_start`. Its `n_jobs` is not used: each
        block takes one of a worker's threads.
    X : Dask array of shape (n_documents, n_words), or list of delayed objects or futures
        Word counts, in blocks of rows over the same words. A block is anything that
        ``estimator.fit`` accepts, and may be empty. It must be the same if computed again.
    client : dask.distributed.Client, default=None
        The cluster. By default, that of the current client; if there is none, processes on this
        machine that last for the call and listen on loopback only. A script that starts
        processes must guard its work with ``if __name__ == "__main__":``.

    Returns
    -------
    estimator : estimator
        The same estimator, fitted, with no tie to the cluster. If the fit fails or is
        interrupted, it is left as it was.
    """
    if not isinstance(estimator, BaseTopicModel):
        raise TypeError(
            f"estimator must be a topic model of sklearn_ftm, not a {type(estimator).__name__}."
        )
    estimator._validate_params()
    estimator._given_priors()  # raises now, rather than once the corpus is loaded
    if estimator.warm_start:
        raise ValueError("warm_start=True needs a saved chain, which a fit on Dask does not keep.")
    sources = row_blocks(X)
    with estimator._all_or_nothing(), _connected(client) as client:
        loaded = load_blocks(estimator, sources, client)
        priors, request, seed = estimator._priors(), estimator._request(), estimator._seed()
        word_counts, burstiness = loaded.word_counts, PLAIN
        if priors.is_bursty:
            burstiness, loaded = to_tables(client, loaded, priors, request)
        rng = np.random.default_rng(seed)
        chain = ClusterChain(client, loaded, rng)
        del loaded  # the workers free the count matrices once the chain has taken their tokens
        topics, _ = fit_chain(chain, priors, request, rng, estimator.verbose)
        estimator._store(replace(topics, word_counts=word_counts, burstiness=burstiness))
    estimator._warn_unless_converged()
    return estimator


@contextmanager
def _connected(client: Client | None) -> Iterator[Client]:
    client = client or _current_client()
    if client is not None:
        yield client
    else:
        with local_cluster() as cluster, Client(cluster, set_as_default=False) as client:
            yield client


def _current_client() -> Client | None:
    try:
        return get_client()
    except ValueError:
        return None


def local_cluster(**options: Any) -> LocalCluster:
    """Start worker processes that no other machine can reach."""
    # Dask's profiler wakes every 10 ms in every process, and only the dashboard shows its results.
    with dask.config.set({"distributed.worker.profile.enabled": False}):
        # Dask serves HTTP even without a dashboard, so that address must be given too.
        return LocalCluster(
            host="127.0.0.1",
            dashboard_address="127.0.0.1:0",
            scheduler_kwargs={"dashboard": False},
            **options,
        )
