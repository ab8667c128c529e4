"""How many threads `n_jobs` stands for, and how they share out long calls."""

from concurrent.futures import CancelledError
from threading import Barrier
from time import sleep

import pytest
from joblib import Parallel, delayed, parallel_config

from sklearn_ftm._utils.threads import Threads, count_threads

pytestmark = pytest.mark.usefixtures("eight_cores")


def counts():
    return [count_threads(n_jobs) for n_jobs in (None, 3, -1, -2, -20)]


def test_negative_numbers_count_back_from_the_cores():
    assert counts() == [1, 3, 8, 7, 1]


def test_there_are_no_more_threads_than_cores():
    assert count_threads(100) == 8


@pytest.mark.parametrize("backend", [{}, {"backend": "threading"}, {"backend": "loky"}])
def test_parallel_config_fills_in_only_none(backend):
    with parallel_config(n_jobs=5, **backend):
        assert counts() == [5, 3, 8, 7, 1]


def test_the_workers_of_parallel_config_do_not_inherit_its_number():
    with parallel_config("threading", n_jobs=2):
        assert Parallel()(delayed(count_threads)(None) for _ in range(2)) == [1, 1]


def test_dask_lends_neither_its_cluster_nor_a_whole_worker():
    distributed = pytest.importorskip("distributed")
    local = {"processes": False, "dashboard_address": None}
    with distributed.Client(n_workers=1, threads_per_worker=12, **local) as client:
        assert client.submit(counts).result() == [1, 3, 1, 1, 1]
        with parallel_config("dask"):
            assert count_threads(-1) == 8
            assert Parallel()(delayed(count_threads)(None) for _ in range(2)) == [1, 1]


@pytest.mark.parametrize(("n_threads", "share"), [(2, 1), (3, 1), (8, 4)])
def test_long_calls_run_side_by_side_and_share_the_threads(n_threads, share):
    barrier = Barrier(2, timeout=60)

    def meet(item, own):
        barrier.wait()
        return item, own.n_threads

    with Threads(n_threads) as threads:
        assert list(threads.apart(meet, "ab")) == [("a", share), ("b", share)]


def test_long_calls_end_when_another_fails():
    barrier, stopped = Barrier(2, timeout=60), []

    def fail_or_work(item, own):
        barrier.wait()
        if item == 0:
            raise MemoryError
        try:
            for _ in range(1000):
                own.map(sleep, [0.01])
        except CancelledError:
            stopped.append(item)

    with pytest.raises(MemoryError), Threads(2) as threads:
        list(threads.apart(fail_or_work, range(2)))
    assert stopped == [1]
