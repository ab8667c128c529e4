"""Fitting on a real cluster of two worker processes."""

import gc
import pickle
from collections import Counter
from itertools import pairwise

import numpy as np
import psutil
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.base import clone
from sklearn.decomposition import LatentDirichletAllocation
from sklearn.exceptions import DataConversionWarning

pytest.importorskip("dask.distributed")

import cloudpickle
import dask
import dask.array as da
from dask.distributed import Client

from sklearn_ftm import FocusedTopicModel, GibbsLDA, datasets, distributed
from sklearn_ftm._sampling.corpus import Corpus
from sklearn_ftm._sampling.document_prior import DocumentPrior
from sklearn_ftm._sampling.local_chain import LocalChain
from sklearn_ftm._sampling.word_prior import WordPrior
from sklearn_ftm._utils.threads import Threads
from sklearn_ftm.distributed import _fit
from sklearn_ftm.distributed._cluster_chain import ClusterChain
from sklearn_ftm.distributed._graph import FAN_IN
from sklearn_ftm.distributed._input import load_blocks
from sklearn_ftm.distributed._table import Change, Table, changed, combined

N_TOPICS = 5
CORPUS, TRUTH = datasets.make_focused_corpus(1000, 300, N_TOPICS, 60, alpha=1.5, random_state=0)
X, HELD_OUT = CORPUS[:800], CORPUS[800:]


def delayed(*blocks):
    return [dask.delayed(block, traverse=False) for block in blocks]


def split(X, n_blocks=8):
    return delayed(*(X[rows] for rows in np.array_split(np.arange(X.shape[0]), n_blocks)))


def quick(**parameters):
    return GibbsLDA(
        **{"n_components": 3, "max_iter": 2, "n_init": 1, "random_state": 0, **parameters}
    )


def assert_same_fit(a, b):
    assert vars(a).keys() == vars(b).keys()
    for name, value in vars(a).items():
        assert_array_equal(value, getattr(b, name), err_msg=name)


def after_sweeps(monkeypatch, action):
    """Call `action` with the number of sweeps so far, after each run of sweeps."""
    sweep, done = ClusterChain.sweep, []

    def watched(*arguments):
        log_likelihoods = sweep(*arguments)
        done.extend(log_likelihoods)
        action(len(done))
        return log_likelihoods

    monkeypatch.setattr(ClusterChain, "sweep", watched)


@pytest.fixture(scope="module")
def client():
    with (
        _fit.local_cluster(n_workers=2, threads_per_worker=1) as cluster,
        Client(cluster, set_as_default=False) as client,
    ):
        yield client


def test_as_good_as_one_process(client, make_model, monkeypatch):
    monkeypatch.setattr("sklearn_ftm.distributed._cluster_chain._SAMPLED_RATES", 100)
    # With no topic to spare, an LDA sometimes settles with two planted topics in one.
    model = make_model(8, max_iter=120)
    alone = clone(model).fit(X)
    assert distributed.fit(model, split(X, 4), client) is model
    assert model.n_components_ == getattr(model, "n_components", N_TOPICS)
    found = model.components_ / model.components_.sum(axis=1, keepdims=True)
    distances = np.abs(TRUTH.components[:, None] - found).sum(axis=2) / 2
    assert distances.min(axis=1).max() < 0.1
    assert model.perplexity(HELD_OUT) == pytest.approx(alone.perplexity(HELD_OUT), rel=0.02)
    assert model.log_likelihood_trace_[-1] == pytest.approx(alone.log_likelihood_trace_[-1], 0.02)
    # It is an ordinary estimator.
    assert vars(model).keys() == vars(alone).keys()
    assert (model.n_iter_, model.n_documents_) == (120, 800)
    assert_array_equal(model.word_counts_, alone.word_counts_)
    assert pickle.loads(pickle.dumps(model)).partial_fit(HELD_OUT).n_documents_ == 1000


@pytest.mark.parametrize(("n_blocks", "n_extra"), [(10, 0), (3, 400)], ids=["tree", "wide counts"])
def test_steps_match_one_chain_with_the_same_topics(client, n_blocks, n_extra):
    # With one common word, counts are wide though the evidence still reads every token.
    counts = sparse.csr_array(X[:200].toarray() + n_extra * (np.arange(X.shape[1]) == 0))
    rng = np.random.default_rng(0)
    loaded = load_blocks(quick(), split(counts, n_blocks), client)
    chain = ClusterChain(client, loaded, rng)
    word_prior = WordPrior(np.full(len(chain.vocabulary), 0.1, np.float32))
    prior = DocumentPrior(np.full(20, 0.5))
    chain.reassign(np.array([0]), np.array([4]), 0)
    chain.resize(20)
    chain.sweep(prior, word_prior, 2, seed=1)

    parts = client.gather(chain._blocks)
    words = np.concatenate(
        [part.corpus.words[:-2] for part in parts] + [parts[0].corpus.words[-1:]]
    )
    offsets = np.cumsum(np.concatenate([[0], *(np.diff(part.corpus.offsets) for part in parts)]))
    corpus = Corpus(words, offsets, np.arange(201), chain.vocabulary)
    whole = LocalChain.start(corpus, Threads())
    whole.topics = np.concatenate([part.topics for part in parts])
    whole.recount(20)

    first, second = client.gather(list(chain._tables.values()))
    assert first.counts.dtype == (np.uint16 if n_extra == 0 else np.int32)
    assert_array_equal(first.counts, whole.counts)
    assert_array_equal(second.counts, whole.counts)
    assert_array_equal(chain.sizes, whole.sizes)
    gains = chain.evidence_apart(prior, word_prior)
    assert_allclose(gains, whole.evidence_apart(prior, word_prior), atol=1e-3 * np.abs(gains).max())
    assert (chain.word_counts() != whole.word_counts()).nnz == 0
    assert_allclose(chain.count_presence(), whole.count_presence())
    expected = [each.add_expected_counts(prior, word_prior, None) for each in (chain, whole)]
    assert_allclose(*expected, rtol=1e-3)
    # These are draws, whose sums over 200 documents differ by a few percent.
    sums, reference = (each.resample_documents(prior, 2) for each in (chain, whole))
    assert sums.tables.sum() == pytest.approx(reference.tables.sum(), rel=0.1)
    assert sums.exposure[0] == pytest.approx(reference.exposure[0], rel=0.1)
    assert sums.exposure[0] == pytest.approx(chain.rates.sum(), rel=1e-4)


@pytest.mark.parametrize("count_type", [np.uint16, np.int32])
@pytest.mark.parametrize("largest", [1, 128, 129, 2**15 + 1, 2**16])
def test_changes_rebuild_a_table(count_type, largest):
    rng = np.random.default_rng(0)
    counts = rng.integers(largest, size=(10, 5000, 16)).astype(count_type)
    tables = [Table(each, each.sum(axis=0, dtype=np.int32)) for each in counts]
    changes = [Change.between(*pair) for pair in pairwise(tables)]
    for steps in (changes, [combined(*changes[:8]), changes[8]]):
        rebuilt = changed(tables[0], *steps)
        assert_array_equal(rebuilt.counts, tables[-1].counts)
        assert_array_equal(rebuilt.totals, tables[-1].totals)


def test_sweeps_send_less_than_a_table(client):
    def count_sent():
        sent = client.run(lambda dask_worker: dask_worker.transfer_outgoing_bytes_total)
        return sum(sent.values())

    rng = np.random.default_rng(0)
    blocks = [dask.delayed(sparse.eye_array)(20_000, format="csr") for _ in range(2)]
    chain = ClusterChain(client, load_blocks(quick(), blocks, client), rng)
    priors = DocumentPrior(np.full(64, 0.5)), WordPrior(np.full(20_000, 0.1, np.float32))
    chain.reassign(np.array([0]), np.array([64]), 0)
    chain.sweep(*priors, 1, seed=0)
    before = count_sent()
    chain.sweep(*priors, 10, seed=1)
    assert 0 < (count_sent() - before) / 10 < 20_000 * 64 * 2 / 2


def test_clusters_of_a_sample_span_blocks_on_different_themes(client, monkeypatch):
    monkeypatch.setattr("sklearn_ftm.distributed._cluster_chain._CLUSTERED_TOKENS", 1)
    rng = np.random.default_rng(0)
    themes = np.kron(np.eye(3), np.ones(20))
    blocks = delayed(*(rng.poisson(themes[np.resize(own, 200)]) for own in ([0, 1], [2, 1])))
    chain = ClusterChain(client, load_blocks(quick(), blocks, client), rng)
    chain.cluster(3, rng)
    by_theme = themes @ chain.word_counts().toarray()
    assert sorted(by_theme.argmax(axis=1)) == [0, 1, 2]
    assert (by_theme.max(axis=1) > 0.7 * by_theme.sum(axis=1)).all()


def test_a_worker_without_blocks_keeps_no_table(client):
    chain = ClusterChain(client, load_blocks(quick(), delayed(X), client), np.random.default_rng(0))
    chain.reassign(np.array([0]), np.array([4]), 0)
    [table] = client.gather(list(chain._tables.values()))
    assert table.counts.sum() == X.sum()


def test_equal_blocks_draw_differently(client):
    loaded = load_blocks(quick(), delayed(X[:1], X[:1]), client)
    chain = ClusterChain(client, loaded, np.random.default_rng(0))
    chain.reassign(np.array([0]), np.array([4]), 0)
    first, second = client.gather(chain._blocks)
    assert np.mean(first.topics == second.topics) < 0.5


def test_memory_is_flat_and_documents_stay_on_the_workers(client, monkeypatch):
    # With so many words, one eta is larger than all of a sweep's tasks.
    n_words = 50_000

    def load(seed):
        return sparse.csr_array(np.random.default_rng(seed).poisson(1, (4, n_words)))

    scheduler, held, recorded, at_client = client.cluster.scheduler, {}, {}, {}

    def weigh(n_sweeps):
        if n_sweeps < 12 or (held and n_sweeps < 40):
            return
        tasks = list(scheduler.tasks.values())
        held[n_sweeps] = sum(task.nbytes for task in tasks if task.who_has)
        recorded[n_sweeps] = len(cloudpickle.dumps([task.run_spec for task in tasks]))
        # This process holds the scheduler too.
        at_client[n_sweeps] = sum(
            type(each) in (Corpus, sparse.csr_array) and n_words in _sizes_of(each)
            for each in gc.get_objects()
        )
        matrices = [task for task in tasks if task.prefix.name == "matrix"]
        assert len(matrices) >= 2 and not any(task.who_wants for task in matrices)

    after_sweeps(monkeypatch, weigh)
    distributed.fit(
        quick(max_iter=40, burstiness=False),
        [dask.delayed(load)(seed) for seed in range(2)],
        client,
    )
    first, last = held
    # The state before the last is freed a moment later.
    assert held[last] < 2.5 * held[first]
    assert (recorded[last] - recorded[first]) / (last - first) < 5000
    assert not any(at_client.values())


def _sizes_of(holder):
    if isinstance(holder, Corpus):
        return [len(holder.vocabulary)] if holder.n_tokens else []
    return holder.shape if holder.nnz else []


def test_dask_arrays_futures_and_empty_blocks_give_the_same_fit(client):
    reference = distributed.fit(quick(), split(X, 2), client)
    array = da.from_array(X.toarray(), chunks=(400, 200)).map_blocks(sparse.csr_matrix)
    futures = client.compute(split(X, 2))
    mixed = delayed(X[:0], X[:400].tocoo(), X[:3] * 0, X[400:].toarray().astype(np.float32))
    for blocks in (array, futures, mixed):
        assert_same_fit(distributed.fit(quick(), blocks, client), reference)


def test_parallel_restarts_and_seed_words(client):
    prior = np.full((3, X.shape[1]), 0.01)
    prior[1, 0] = 1000
    model = quick(topic_word_prior=prior, n_init=2)
    serial = distributed.fit(clone(model), split(X, 2), client)
    distributed.fit(model.set_params(n_jobs=2), split(X, 2), client)
    assert_array_equal(model.components_, serial.components_)
    assert model.components_[:, 0].argmax() == 1


def test_column_names(client):
    pandas = pytest.importorskip("pandas")
    frame = pandas.DataFrame(X[:20].toarray()).add_prefix("word")
    model = distributed.fit(quick(), delayed(frame[:0], frame[:10], frame[10:]), client)
    assert_array_equal(model.feature_names_in_, frame.columns)
    with pytest.raises(ValueError, match="Block 1 does not have the column names"):
        distributed.fit(model, delayed(frame, frame.iloc[:, ::-1]), client)
    assert not hasattr(distributed.fit(model, delayed(X[:20]), client), "feature_names_in_")


def test_fractions_warn_once(client):
    with pytest.warns(DataConversionWarning) as caught:
        model = distributed.fit(quick(), split(X[:20] * 1.001, 2), client)
    assert [each.filename for each in caught] == [__file__]
    assert model.word_counts_.sum() == X[:20].sum()


@pytest.mark.parametrize(
    ("blocks", "parameters", "error", "message"),
    [
        (delayed(X, -X), {}, ValueError, "block 1: Negative"),
        (delayed(X, X * np.nan), {}, ValueError, "block 1: .*NaN"),
        (delayed(X, np.ones(300)), {}, ValueError, "block 1: Expected 2D"),
        (delayed(X, X[:, :7]), {}, ValueError, "Block 1 has 7 words"),
        (delayed(X[:0], X * 0), {}, ValueError, "no tokens"),
        (delayed(*[np.full((100, 1), 2**24)] * 2), {}, ValueError, "limit for one fit"),
        ([], {}, ValueError, "no blocks"),
        (da.ones(5), {}, ValueError, "2 dimensions"),
        (X, {}, TypeError, "Dask array"),
        ([X], {}, TypeError, "Dask array"),
        (delayed(X), {"max_iter": 0}, ValueError, "max_iter"),
        (delayed(X), {"alpha": [1, 2]}, ValueError, "alpha"),
        (delayed(X), {"topic_word_prior": [1, 2]}, ValueError, "topic_word_prior"),
        (delayed(X), {"warm_start": True}, ValueError, "warm_start"),
    ],
)
def test_bad_input_leaves_the_estimator_as_it_was(client, blocks, parameters, error, message):
    model = quick().fit(X[:50, :100]).set_params(**parameters)
    before = pickle.loads(pickle.dumps(model))
    with pytest.raises(error, match=message):
        distributed.fit(model, blocks, client)
    assert_same_fit(model, before)


def test_other_estimators_are_refused():
    with pytest.raises(TypeError, match="topic model of sklearn_ftm"):
        distributed.fit(LatentDirichletAllocation(), split(X))


def test_the_current_client_is_used(client, monkeypatch):
    monkeypatch.delattr(_fit, "local_cluster")
    with client.as_current():
        assert distributed.fit(quick(), split(X, 2)).n_documents_ == 800


def test_own_cluster_listens_on_loopback_and_ends(client, monkeypatch):
    me = psutil.Process()
    before, hosts = set(me.children(recursive=True)), Counter()

    def look(_):
        for process in [me, *set(me.children(recursive=True)) - before]:
            listening = [c for c in process.net_connections() if c.status == psutil.CONN_LISTEN]
            hosts.update((process == me, c.laddr.ip) for c in listening)

    reference = distributed.fit(quick(), split(X), client)
    after_sweeps(monkeypatch, look)
    monkeypatch.setattr("distributed.deploy.local.nprocesses_nthreads", lambda: (1, 3))
    # One worker with three threads gives the result of two with one each.
    assert_same_fit(distributed.fit(quick(), split(X)), reference)
    assert set(hosts) == {(True, "127.0.0.1"), (False, "127.0.0.1")}
    assert set(me.children(recursive=True)) <= before


def test_many_workers_and_one_that_joins_give_the_same_fit(client, monkeypatch):
    model, blocks = quick(max_iter=5, burstiness=False), split(X, FAN_IN + 2)
    reference = distributed.fit(clone(model), blocks, client)
    options = {"threads_per_worker": 1, "processes": False, "protocol": "tcp"}
    with (
        _fit.local_cluster(n_workers=FAN_IN + 1, **options) as cluster,
        Client(cluster, set_as_default=False) as crowd,
    ):

        def grow(_):
            cluster.scale(FAN_IN + 2)
            crowd.wait_for_workers(FAN_IN + 2)

        after_sweeps(monkeypatch, grow)
        assert_same_fit(distributed.fit(model, blocks, crowd), reference)


def test_a_killed_worker_does_not_change_the_result(client, monkeypatch):
    model = FocusedTopicModel(init_components=8, max_iter=24, n_init=2, random_state=0)
    reference = distributed.fit(clone(model), split(X), client)
    victim, killed = psutil.Process(client.cluster.workers[0].pid), []

    def kill(n_sweeps):
        if n_sweeps >= 16 and not killed:
            killed.extend(len(keys) for keys in client.has_what().values())
            victim.kill()

    after_sweeps(monkeypatch, kill)
    distributed.fit(model, split(X), client)
    assert len(killed) == 2 and min(killed) > 0
    assert not victim.is_running()
    assert_same_fit(model, reference)
