"""Measure fitting on two Dask workers against an ordinary fit, and write CLUSTER.md."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from importlib import import_module
from math import ceil
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter, process_time
from typing import Any

import dask
import numpy as np
import pandas as pd
from dask.distributed import Client, Worker
from dask.utils import key_split
from scipy import sparse
from sklearn.base import clone

from sklearn_ftm import FocusedTopicModel, GibbsLDA, distributed
from sklearn_ftm._sampling.corpus import smallest_integer
from sklearn_ftm._sampling.document_prior import padded
from sklearn_ftm.distributed._fit import local_cluster
from sklearn_ftm.distributed._graph import FAN_IN
from sklearn_ftm.distributed._tasks import combine_changes

from . import corpora, publish
from .publish import Target
from .results import Row
from .sections import Benchmark

N_WORKERS = 2
LARGE_TOKENS = 20_000_000
LARGE_TOPICS = 100
LARGE_SWEEPS = (20, 60)
SMALL_BLOCKS = 8
SMALL_MODELS = {"LDA": GibbsLDA(50, max_iter=100), "FTM": FocusedTopicModel(max_iter=100)}


def speed() -> Iterator[Row]:
    """Copies of the corpus, in one block for each worker."""
    train = _split()[0]
    X = sparse.vstack([train] * ceil(LARGE_TOKENS / train.sum()), "csr")
    for n_sweeps in LARGE_SWEEPS:
        model = GibbsLDA(LARGE_TOPICS, max_iter=n_sweeps)
        yield {"case": f"{n_sweeps} sweeps", **_compare(model, X, N_WORKERS)}


def quality() -> Iterator[Row]:
    """The corpus itself in many blocks, each of which misses most of a sweep's changes."""
    for name, model in SMALL_MODELS.items():
        yield {"case": name, **_compare(model, _split()[0], SMALL_BLOCKS)}


@cache
def _split() -> corpora.Split:
    return corpora.load("20newsgroups").split()


def _compare(model: Any, X: sparse.csr_matrix, n_blocks: int) -> Row:
    model = clone(model).set_params(n_init=1, n_jobs=1, random_state=0)
    start = perf_counter()
    alone = clone(model).fit(X)
    fit_seconds = perf_counter() - start
    with _stored_blocks(X, n_blocks) as blocks, _client() as client:
        idle = sum(client.run(process_time).values())
        start, own_start = perf_counter(), process_time()
        distributed.fit(model, blocks, client)
        dask_seconds, own_seconds = perf_counter() - start, process_time() - own_start
        workers_seconds = sum(client.run(process_time).values()) - idle
        changes, sent = np.mean(list(client.run(_bytes_sent).values()), axis=0)
    counts = model._table_counts
    cell_bytes = np.dtype(smallest_integer(counts.max())).itemsize
    return {
        "tokens": int(X.sum()),
        "sweeps": model.n_iter_,
        "fit_seconds": fit_seconds,
        "Dask_seconds": dask_seconds,
        "workers_CPU_seconds": workers_seconds,
        "client_and_scheduler_CPU_seconds": own_seconds,
        "table_MB": np.count_nonzero(counts) * padded(model.n_components_) * cell_bytes / 1e6,
        "change_MB": changes / 1e6,
        "all_MB_per_sweep": sent / model.n_iter_ / 1e6,
        "fit_topics": alone.n_components_,
        "Dask_topics": model.n_components_,
        "fit_perplexity": alone.perplexity(_split()[1]),
        "Dask_perplexity": model.perplexity(_split()[1]),
    }


def _bytes_sent(dask_worker: Worker) -> tuple[float, int]:
    """By Dask's own records: the mean size of a message of changes, and the sum of all messages."""
    changes = [
        message["total"]
        for message in dask_worker.transfer_outgoing_log
        if combine_changes.__name__ in map(key_split, message["keys"])
    ]
    return float(np.mean(changes)), dask_worker.transfer_outgoing_bytes_total


@contextmanager
def _stored_blocks(X: sparse.csr_matrix, n_blocks: int) -> Iterator[list]:
    """Files that the workers read."""
    with TemporaryDirectory() as folder:
        paths = [Path(folder, f"{i}.npz") for i in range(n_blocks)]
        for path, rows in zip(paths, np.array_split(np.arange(X.shape[0]), n_blocks), strict=True):
            sparse.save_npz(path, X[rows], compressed=False)
        yield [dask.delayed(sparse.load_npz)(path) for path in paths]


@contextmanager
def _client() -> Iterator[Client]:
    with local_cluster(n_workers=N_WORKERS, threads_per_worker=1) as local, Client(local) as client:
        client.run(lambda: import_module(distributed.__name__).__name__)  # off the clock
        yield client


def _targets(large: pd.DataFrame, small: pd.DataFrame) -> Iterator[Target]:
    for row in large.itertuples():
        ratio = row.fit_seconds / row.Dask_seconds
        yield Target("Speed, two workers / fit", row.case, ratio, at_least=1.3)
    for row in large.itertuples():
        ratio = row.change_MB / row.table_MB
        yield Target("Bytes, a sweep's changes / the table", row.case, ratio, at_most=1)
    for row in pd.concat([large, small]).itertuples():
        ratio = row.Dask_perplexity / row.fit_perplexity
        yield Target("Perplexity, Dask / fit", row.case, ratio, at_most=1.02)


def _cost_model(large: pd.DataFrame) -> pd.DataFrame:
    """A billion tokens on 16 workers, under the assumptions that the page states."""
    if large.empty:
        return large
    n_tokens, n_words, n_workers, n_threads, bytes_per_second = 1e9, 100_000, 16, 4, 1.25e9
    table = 4 * n_words * padded(LARGE_TOPICS)
    n_messages = FAN_IN - 1 + n_workers - 1
    exchange = n_messages * table / bytes_per_second
    longest = large.iloc[-1]
    rate = longest.tokens * longest.sweeps / longest.Dask_seconds / N_WORKERS
    sampling = n_tokens / n_workers / n_threads / rate
    costs = [
        ("Tokens on a worker, MB", "8 bytes x tokens / workers", 8 * n_tokens / n_workers / 1e6),
        ("A change to every count, MB", "4 bytes x words x topics, padded", table / 1e6),
        ("Exchange per sweep, seconds", f"{n_messages} such changes / network", exchange),
        ("Million tokens a second on a thread", "the longer fit above", rate / 1e6),
        ("Sampling per sweep, seconds", "tokens / threads / that rate", sampling),
        ("400 sweeps, minutes", "400 x (sampling + exchange)", 400 * (sampling + exchange) / 60),
    ]
    return pd.DataFrame(costs, columns=["quantity", "from", "computed"])


def main() -> None:
    benchmark = Benchmark("cluster", "cluster", {"speed": speed, "quality": quality})
    large, small = benchmark.run(__doc__).values()
    both = pd.concat([large, small])
    benchmark.write_page(
        "CLUSTER.md",
        "cluster_page.md",
        targets=publish.target_table(_targets(large, small)),
        time=publish.table(both.filter(regex="case|tokens|^sweeps|seconds")),
        traffic=publish.table(both.filter(regex="case|MB")),
        quality=publish.table(both.filter(regex="case|topics|perplexity")),
        cost_model=publish.table(_cost_model(large)),
    )


if __name__ == "__main__":
    main()
