"""Faults that users have reported in other topic-model libraries, restated as small inputs.

Ctrl-C is in test_robustness.py, with the other tests that need a process of their own. The
pyLDAvis export is in test_plot.py.
"""

import pickle
import threading
import tracemalloc
import warnings

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.exceptions import DataConversionWarning
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.model_selection import GridSearchCV

from sklearn_ftm import (
    FlexibleLDA,
    FocusedTopicModel,
    GibbsLDA,
    HierarchicalDirichletProcess,
    perplexity_scorer,
)
from sklearn_ftm.datasets import make_lda_corpus
from sklearn_ftm.metrics import coherence

X, TRUTH = make_lda_corpus(200, 200, 4, 50, random_state=0)


def assert_same_fit(model, other):
    names = {name for name in vars(model) if name.endswith("_")}
    assert "components_" in names
    for name in names:
        assert_array_equal(getattr(model, name), getattr(other, name), err_msg=name)


@pytest.fixture
def started_threads(monkeypatch):
    started, start = [], threading.Thread.start
    monkeypatch.setattr(threading.Thread, "start", lambda self: (started.append(self), start(self)))
    return started


@pytest.mark.parametrize("model_class", [GibbsLDA, FlexibleLDA])
def test_search_prefers_the_planted_number_of_topics(model_class):
    """scikit-learn #6777, gensim #701"""
    X, _ = make_lda_corpus(240, 1500, 5, 40, random_state=0)
    grid = {"n_components": [1, 2, 5]}
    scoring = {"score": lambda model, X: model.score(X), "perplexity": perplexity_scorer}
    search = GridSearchCV(model_class(random_state=0), grid, scoring=scoring, cv=2, refit=False)
    results = search.fit(X).cv_results_
    assert list(results["rank_test_score"]) == list(results["rank_test_perplexity"]) == [3, 2, 1]


def test_repeating_the_test_set_keeps_the_perplexity(make_model):
    """scikit-learn #8943"""
    model, test = make_model().fit(X[:150]), X[150:]
    repeated = sparse.vstack([test] * 5)
    assert model.perplexity(repeated) == pytest.approx(model.perplexity(test), rel=1e-9)
    assert model.score(repeated) == pytest.approx(5 * model.score(test), rel=1e-9)


def test_one_topic_has_the_unigram_perplexity(make_model):
    """tomotopy #156"""
    rng = np.random.default_rng(0)
    train = rng.multinomial(50, np.arange(1, 11) / 55, 200)
    model = make_model(1, topic_word_prior=0.5, max_iter=200).fit(train)
    unigram = (train.sum(axis=0) + 0.5) / (train.sum() + 5)
    lengths = np.arange(2, 12)  # a document of one word leaves no doubt about what is scored
    expected = np.exp(-np.average(np.log(unigram), weights=lengths - lengths // 2))
    # A nonparametric model lends a few tokens to topics that come and go.
    tolerance = 1e-5 if hasattr(model, "n_components") else 0.03
    assert model.perplexity(np.diag(lengths)) == pytest.approx(expected, rel=tolerance)


@pytest.mark.parametrize("model_class", [FocusedTopicModel, HierarchicalDirichletProcess])
def test_defaults_report_the_planted_topics_and_no_dead_slots(model_class):
    """gensim #1784, tomotopy #152"""
    model = model_class(random_state=0).fit(X)
    proportions = model.transform(X)
    assert model.n_components_ == len(model.components_) == len(model.topic_weight_) == 4
    assert proportions.shape[1] == len(model.get_feature_names_out()) == 4
    assert proportions.mean(axis=0).min() > 0.1


def test_two_word_document(make_model):
    """tomotopy #49"""
    document = np.zeros((1, X.shape[1]))
    document[0, TRUTH.components[0].argsort()[-2:]] = 1
    model = make_model().fit(X)
    (proportions,) = model.transform(document)
    assert proportions.min() > 0
    assert proportions.sum() == pytest.approx(1)
    assert proportions.argmax() == (model.components_ @ document[0]).argmax()


@pytest.mark.parametrize("n_init", [1, 2])
def test_result_does_not_depend_on_threads(make_model, n_init, started_threads, eight_cores):
    """tomotopy #63"""
    X, _ = make_lda_corpus(2000, 3000, 10, 150, random_state=0)
    alone = make_model(20, max_iter=12, n_init=n_init, n_jobs=1).fit(X)
    for n_jobs in 2, 5:
        started_threads.clear()
        model = make_model(20, max_iter=12, n_init=n_init, n_jobs=n_jobs).fit(X)
        assert len(started_threads) > 1
        assert_same_fit(model, alone)
    assert_array_equal(model.transform(X), alone.transform(X))
    assert model.score(X) == alone.score(X)


@pytest.mark.parametrize("n_topics", [100, 600])
def test_many_topics_do_not_depend_on_threads(n_topics, eight_cores):
    X, _ = make_lda_corpus(1000, 1000, 10, 60, random_state=0)
    models = [GibbsLDA(n_topics, max_iter=6, n_jobs=n, random_state=0).fit(X) for n in (1, 3)]
    assert_same_fit(*models)


def test_empty_documents_change_nothing(make_model):
    """tomotopy #161"""
    padded = np.insert(X.toarray(), [0, 0, 17, 200], 0, axis=0)
    model = make_model().fit(padded)
    assert_same_fit(model, make_model().fit(X))
    proportions = model.transform(padded)
    assert_allclose(proportions.sum(axis=1), np.ones(204))
    assert_array_equal(proportions[padded.any(axis=1)], model.transform(X))


@pytest.mark.parametrize("empty", [np.zeros((3, 4)), sparse.csr_array((3, 4))])
def test_corpus_without_tokens_is_an_error(make_model, empty):
    with pytest.raises(ValueError, match="no tokens"):
        make_model().fit(empty)


def test_document_is_independent_of_its_batch(make_model):
    """gensim #193"""
    model = make_model().fit(X)
    batch = sparse.vstack([X[:20], 300 * X[20], X[21] * 0, X[22:] > 2], format="csr")
    together = model.transform(batch)
    order = np.random.default_rng(0).permutation(len(together))
    assert_array_equal(model.transform(batch[order]), together[order])
    assert_array_equal(np.vstack([model.transform(row) for row in batch[:30]]), together[:30])
    assert_array_equal(model.transform(batch), together)


def test_warm_start_survives_pickling(make_model):
    """tomotopy #204"""
    model = make_model(warm_start=True, n_jobs=2).fit(X)
    reloaded = pickle.loads(pickle.dumps(model))
    assert_same_fit(reloaded.fit(X), model.fit(X))
    with pytest.raises(ValueError, match="same X"):
        reloaded.fit(X[1:])


def test_large_sparse_corpus_is_never_densified(make_model):
    """tomotopy #162"""
    n_documents, n_words = 200_000, 100_000
    words = np.random.default_rng(0).integers(n_words, size=2 * n_documents)
    X = sparse.csr_array((np.ones(len(words)), words, np.arange(0, len(words) + 1, 2)))
    tracemalloc.start()
    try:
        model = make_model(max_iter=2).fit(X)
        proportions = model.transform(X[:20_000])
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert np.isfinite(proportions).all()
    assert peak < 2**29  # dense, X takes 150 GiB


def test_huge_cell_is_refused_naming_the_memory(make_model):
    with pytest.raises(ValueError, match=r"1e\+12 tokens.* [\d,]+ GiB"):
        make_model().fit(sparse.csr_array([[1, 10**12], [2, 0]]))


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("measure", ["npmi", "umass"])
def test_top_word_that_the_reference_lacks_has_a_finite_coherence(make_model, measure):
    """gensim #3040"""
    model, reference = make_model().fit(X), X.toarray()
    reference[:, model.components_.argmax(axis=1)] = 0
    assert np.isfinite(coherence(model, reference, measure=measure)).all()


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_whole_floats_are_counts(make_model, dtype):
    """lda #30"""
    assert_same_fit(make_model().fit(X.astype(dtype)), make_model().fit(X))


@pytest.mark.filterwarnings("error")
def test_unused_word_changes_nothing(make_model):
    wider = np.insert(X.toarray(), 7, 0, axis=1)
    model, plain = make_model().fit(wider), make_model().fit(X)
    assert model.components_.min() > 0
    seen = plain.word_counts_ > 0
    assert_array_equal(np.delete(model.components_, 7, 1)[:, seen], plain.components_[:, seen])
    assert_allclose(model.transform(wider), plain.transform(X), atol=1e-3)


def test_tf_idf_gives_usable_topics_and_one_warning(make_model):
    weights = TfidfTransformer().fit_transform(X)
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        model = make_model(max_iter=200).fit(weights)
    assert [warning.category for warning in caught] == [DataConversionWarning]
    assert_same_fit(model, make_model(max_iter=200).fit(X > 0))
    assert model.score(X > 0) > 0


def test_fit_transform_warns_once_about_fractions(make_model):
    with pytest.warns(DataConversionWarning) as caught:
        make_model().fit_transform(X / 3)
    assert len(caught) == 1


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("eta", [1e-10, 1e6])
@pytest.mark.parametrize("prior", [1e-10, 1e6])
def test_extreme_priors_give_finite_results(make_model, prior, eta):
    """MALLET #42"""
    model = make_model(topic_word_prior=eta, max_iter=20)
    model.set_params(**dict.fromkeys({"alpha", "gamma", "tau"} & set(model.get_params()), prior))
    model.fit(X[:30])
    assert np.isfinite(model.log_likelihood_trace_).all()
    assert np.isfinite(model.components_).all() and model.components_.min() > 0
    assert_allclose(model.transform(X[:40]).sum(axis=1), 1)
    assert np.isfinite(model.perplexity(X[:40]))


@pytest.mark.parametrize(("n_jobs", "n_copies"), [(None, 20), (1, 20), (-1, 1)])
def test_no_thread_starts_unless_asked_for_and_useful(
    make_model, n_jobs, n_copies, started_threads
):
    """scikit-learn #10259, #5118"""
    counts = sparse.vstack([X] * n_copies)
    make_model(n_jobs=n_jobs, max_iter=10).fit(counts).transform(counts)
    assert not started_threads
