"""Threads that live for one call, so that a later fork is safe."""

import os
import sys
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError, ThreadPoolExecutor
from contextlib import suppress
from functools import reduce
from itertools import chain
from multiprocessing import parent_process
from threading import Event
from typing import TypeVar

import numpy as np
from joblib import cpu_count
from joblib.parallel import get_active_backend

Item = TypeVar("Item")
Result = TypeVar("Result")

# Work is counted in tokens x topics. A kernel call takes this much at most, to answer Ctrl-C.
WORK_PER_CALL = 2**29
_WORK_PER_THREAD = 2**21
_TOKEN_OVERHEAD = 100


def work(n_tokens: int, n_topics: int) -> int:
    return int(n_tokens) * (n_topics + _TOKEN_OVERHEAD)


def count_threads(n_jobs: int | None) -> int:
    """The threads that `n_jobs` asks for. None is one, unless `parallel_config` says otherwise."""
    if n_jobs is None:
        n_jobs = get_active_backend()[1] or 1
    if n_jobs < 0:  # not joblib's count, which is of a backend's workers, or of a whole cluster's
        return max(1, min(cpu_count() + 1 + n_jobs, _share_of_cores()))
    # Threads beyond the cores would only cut the work into smaller and slower parts.
    return 1 if n_jobs == 1 else min(n_jobs, cpu_count())


def _share_of_cores() -> int:
    """What "all cores" may take, where other workers of joblib or Dask run beside this one."""
    if distributed := sys.modules.get("distributed"):
        with suppress(ValueError):
            distributed.get_worker()
            return 1  # a worker runs as many tasks at once as it has cores
    share = os.environ.get("OMP_NUM_THREADS", "")
    return int(share) if parent_process() is not None and share.isdigit() else cpu_count()


class Threads:
    """A context manager that maps a function which releases the GIL over items."""

    def __init__(self, n_threads: int = 1, cancelled: Event | None = None) -> None:
        self.n_threads, self._cancelled = n_threads, cancelled
        self._pool = ThreadPoolExecutor(n_threads) if n_threads > 1 else None

    def __enter__(self) -> "Threads":
        return self

    def __exit__(self, *_: object) -> None:
        if self._pool:
            self._pool.shutdown(cancel_futures=True)

    def __reduce__(self) -> tuple[type, tuple]:
        return Threads, ()

    def worth(self, amount_of_work: int) -> int:
        """How many threads this much work can keep busy."""
        return max(1, min(self.n_threads, amount_of_work // _WORK_PER_THREAD))

    def check(self) -> None:
        """Only the main thread hears Ctrl-C, so any other must ask between its kernel calls."""
        if self._cancelled and self._cancelled.is_set():
            raise CancelledError

    def map(self, function: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
        self.check()
        if self._pool is None or len(items) == 1:
            return [function(item) for item in items]
        return list(self._pool.map(function, items))

    def apart(
        self, function: Callable[[Item, "Threads"], Result], items: Sequence[Item]
    ) -> Iterator[Result]:
        """Map a long function, giving each call its own share of the threads.

        After Ctrl-C, or once the caller stops reading, the calls end at their next `check`.
        """
        assert self._pool is not None
        cancelled = Event()

        def run(item: Item) -> Result:
            with Threads(max(1, self.n_threads // len(items)), cancelled) as share:
                return function(item, share)

        try:
            yield from self._pool.map(run, items)
        finally:
            cancelled.set()

    def sum(self, function: Callable[[Item], np.ndarray], items: Sequence[Item]) -> np.ndarray:
        """Add up the results in order, holding only one per thread at a time."""
        step = self.n_threads
        groups = (self.map(function, items[i : i + step]) for i in range(0, len(items), step))
        return reduce(np.add, chain.from_iterable(groups))
