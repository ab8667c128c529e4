"""How many threads `n_jobs` stands for."""

import pytest
from joblib import Parallel, delayed, parallel_config

from sklearn_ftm._utils.threads import count_threads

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
