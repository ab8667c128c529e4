"""The memory check, against measured peaks and the limits of containers."""

import tracemalloc
from contextlib import contextmanager
from copy import deepcopy
from functools import partial
from types import SimpleNamespace

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse

from sklearn_ftm import FlexibleLDA, FocusedTopicModel, GibbsLDA, HierarchicalDirichletProcess
from sklearn_ftm._fitting import fit, repeats
from sklearn_ftm._fitting.averaging import Estimate
from sklearn_ftm._utils import memory
from sklearn_ftm._utils.validation import document_lengths, fingerprint

MIB = 2**20
QUICK = {"max_iter": 6, "n_init": 2, "random_state": 0}


def draw(n_documents, length, n_words, spacing=1):
    """Uniform words, of which only every `spacing`th column is used."""
    rows = np.repeat(np.arange(n_documents, dtype=np.int32), length)
    words = np.random.default_rng(0).integers(n_words, size=len(rows), dtype=np.int32) * spacing
    shape = n_documents, n_words * spacing
    return sparse.csr_array((np.ones_like(rows), (rows, words)), shape)


def lda(n_topics, **parameters):
    return GibbsLDA(n_topics, **QUICK | parameters)


TALL, WIDE, HASHED = draw(200_000, 2, 1000), draw(1000, 100, 30_000), draw(300, 50, 1000, 300)
LONG = sparse.csr_array(np.full((3, 100), 3000))
ONE_OF_ALL_WORDS = sparse.csr_array(WIDE.sum(axis=0)[None])
THIRTY_THEMES = sparse.csr_array(np.kron(np.eye(30), np.full((10, 10), 3)))
THIRTY_THEMES.resize(HASHED.shape)
SEEDS = 0.01 + np.eye(20, WIDE.shape[1])

# A model, what it has been fitted on, and the call to measure.
CALLS = {
    "tall": (lda(2), None, "fit", TALL),
    "wide": (lda(100), None, "fit", WIDE),
    "long documents": (lda(2), None, "fit", LONG),
    "unused columns": (lda(20), None, "fit", HASHED),
    "many chains": (lda(120, n_init=8), None, "fit", draw(200, 30, 300)),
    "seed words": (lda(20, topic_word_prior=SEEDS), None, "fit", WIDE),
    "learned number": (FocusedTopicModel(**QUICK), None, "fit", WIDE[:300]),
    "many merges": (
        HierarchicalDirichletProcess(init_components=400, **QUICK),
        None,
        "fit",
        draw(500, 20, 500),
    ),
    "chains side by side": (lda(30, n_jobs=2), None, "fit", draw(60_000, 2, 500)),
    "warm start": (lda(50, warm_start=True), WIDE, "fit", WIDE),
    "first batch": (lda(2, burstiness=False), None, "partial_fit", draw(3000, 200, 5000)),
    "small batch": (lda(20), HASHED, "partial_fit", HASHED[:10]),
    "large batch": (lda(100), WIDE[:300], "partial_fit", WIDE),
    "tall transform": (lda(2), TALL[:100], "transform", TALL),
    "long transform": (FlexibleLDA(48, **QUICK), WIDE, "transform", ONE_OF_ALL_WORDS),
    "long score": (lda(64), WIDE, "score", ONE_OF_ALL_WORDS),
}


@contextmanager
def traced():
    """Yield a function that gives the peak so far."""
    tracemalloc.start()
    try:
        yield lambda: tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def measure(call):
    with traced() as peak:
        call()
        return peak()


@pytest.fixture
def limit(monkeypatch):
    """Make the check see only so many bytes, less what has been traced."""

    def set_limit(n_bytes):
        monkeypatch.setattr(memory, "_LEAST_CHECKED_BYTES", 0)
        monkeypatch.setattr(
            memory, "available_memory", lambda: n_bytes - tracemalloc.get_traced_memory()[0]
        )

    return set_limit


def assert_check_is_close(model, method, X, limit):
    copies = [deepcopy(model) for _ in range(3)]
    for each in copies:
        each._recent = model._recent  # which a copy loses
    first, second, third = (partial(getattr(each, method), X) for each in copies)
    needed = measure(first)
    limit(0.8 * needed)
    with traced() as peak:
        with pytest.raises(MemoryError, match="GiB is available"):
            second()
        assert peak() < 0.8 * needed
    limit(1.3 * needed)
    assert measure(third) < 1.3 * needed


@pytest.mark.parametrize("name", CALLS)
def test_a_call_is_refused_below_its_peak_and_runs_above(name, limit):
    model, earlier, method, X = CALLS[name]
    if earlier is not None:
        model.fit(earlier)
    assert_check_is_close(model, method, X, limit)


def test_learning_anew_from_a_streams_recent_documents_is_counted(limit):
    assert_check_is_close(lda(100).partial_fit(WIDE[:400]), "partial_fit", WIDE[400:], limit)


@pytest.mark.parametrize(
    ("model", "method", "X"),
    [
        (lda(100), "fit", HASHED),
        (FocusedTopicModel(**QUICK), "fit", THIRTY_THEMES),
        (lda(100), "fit_transform", TALL),
    ],
    ids=["given number", "learned number", "proportions"],
)
def test_a_result_that_cannot_fit_is_refused_before_the_burn_in(
    model, method, X, limit, monkeypatch
):
    monkeypatch.setattr(fit, "average", lambda *_: pytest.fail("The fit went on."))
    limit(20 * MIB)
    with pytest.raises(MemoryError, match="GiB is available"):
        getattr(model.set_params(burstiness=False), method)(X)


def test_unused_columns_cost_little_until_the_result(monkeypatch):
    peaks, take_counts = [], Estimate.take_counts
    with traced() as peak:
        monkeypatch.setattr(
            Estimate, "take_counts", lambda *args: peaks.append(peak()) or take_counts(*args)
        )
        model = lda(100).fit(HASHED * 3)
    assert len(peaks) == 3  # the first two are those of the fits which learn the burstiness
    assert peaks[-1] < 0.1 * model.components_.nbytes


@pytest.mark.parametrize("eta", ["auto", 0.5])
def test_burstiness_is_learned_from_topics_that_allow_for_unused_columns(eta, monkeypatch):
    seen, complete = [], repeats.complete_twice
    monkeypatch.setattr(
        repeats, "complete_twice", lambda plain, X: seen.append(plain) or complete(plain, X)
    )
    lda(5, topic_word_prior=eta).fit(HASHED * 3)
    topics, columns = seen[0].topics, seen[0].columns
    by_column = repeats.spread_eta(topics.word_prior, columns, HASHED.shape[1])
    unseen = (
        np.delete(by_column, columns).sum() if eta == "auto" else eta * (300_000 - len(columns))
    )
    assert_allclose(topics.totals, topics.components.sum(axis=1) + unseen, rtol=1e-5)


def test_a_large_batch_is_not_copied():
    X = draw(3000, 200, 5000)
    model = lda(2, burstiness=False)
    deepcopy(model).fit(X)  # a process's first fit also fills caches, whatever its size
    fitting = measure(partial(deepcopy(model).fit, X))
    assert fitting < 7 * X.sum()
    for _ in "first", "later":
        assert measure(partial(model.partial_fit, X)) < 1.2 * fitting


@pytest.mark.parametrize("dtype", ["int32", "int64", "float32", "float64"])
def test_work_in_pieces_covers_every_row(dtype):
    X = TALL.astype(dtype)
    X.data[::3] = 0
    X.data[-20:] = 0
    tidy = X.astype(np.int64)
    tidy.eliminate_zeros()
    assert_array_equal(document_lengths(X), X.sum(axis=1))
    assert_array_equal(document_lengths(tidy), X.sum(axis=1))
    assert fingerprint(X) == fingerprint(tidy) != fingerprint(tidy[::-1])


V1 = {"memory/memory.limit_in_bytes": 512}
V1_MEMBERSHIPS = "5:cpu:/a\n4:memory:/docker/1\n0::/"


@pytest.mark.parametrize(
    ("memberships", "files", "expected"),
    [
        ("0::/", {"memory.max": 512}, 384 + 1000),
        ("0::/", {"memory.max": 512, "memory.swap.max": 0, "memory.swap.current": 0}, 384),
        ("0::/", {"memory.max": 512, "memory.swap.max": 64, "memory.swap.current": 16}, 432),
        ("0::/", {"memory.max": 512, "memory.swap.max": 0, "memory.swap.current": 16}, 384),
        ("0::/", {"memory.max": 512, "memory.swap.max": "max", "memory.swap.current": 0}, 1384),
        ("0::/job/step", {"job/step/memory.max": "max", "job/memory.max": 512}, 1384),
        (V1_MEMBERSHIPS, V1, 1384),
        (V1_MEMBERSHIPS, V1 | {"memory/memory.memsw.limit_in_bytes": 512}, 368),
    ],
    ids=[
        "container",
        "no swap",
        "some swap",
        "swap over its limit",
        "any swap",
        "limit on a parent",
        "version 1",
        "version 1 without swap",
    ],
)
def test_a_containers_limits_are_seen(memberships, files, expected, tmp_path, monkeypatch):
    """In MiB. The machine has 1,000 of swap, and the container uses 128 of memory."""
    usage = {"file": 256, "anon": 128, "total_rss": 128, "total_swap": 16}
    for name, value in files.items():
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(f"{value if value == 'max' else value * MIB}\n")
        path.with_name("memory.stat").write_text(
            "".join(f"{key} {each * MIB}\n" for key, each in usage.items())
        )
    (tmp_path / "memberships").write_text(memberships)
    monkeypatch.setattr(memory, "_MEMBERSHIPS", tmp_path / "memberships")
    monkeypatch.setattr(memory, "_CGROUPS", tmp_path)
    monkeypatch.setattr("psutil.virtual_memory", lambda: SimpleNamespace(available=4000 * MIB))
    monkeypatch.setattr("psutil.swap_memory", lambda: SimpleNamespace(free=1000 * MIB))
    assert memory.available_memory() == expected * MIB
    with pytest.raises(MemoryError, match=f"only {expected / 1024:.2f} GiB"):
        GibbsLDA(1300).fit(HASHED)
