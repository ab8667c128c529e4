"""What the estimators promise: parameters, fitted attributes, methods and errors."""

import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse, stats
from sklearn.base import clone
from sklearn.exceptions import DataConversionWarning, NotFittedError
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline

from sklearn_ftm import (
    FlexibleLDA,
    FocusedTopicModel,
    GibbsLDA,
    HierarchicalDirichletProcess,
    datasets,
    perplexity_scorer,
)

pytestmark = pytest.mark.filterwarnings("error", "ignore::sklearn.exceptions.ConvergenceWarning")

PARAMETRIC = pytest.mark.parametrize("model_class", [GibbsLDA, FlexibleLDA])
NONPARAMETRIC = pytest.mark.parametrize(
    "model_class", [HierarchicalDirichletProcess, FocusedTopicModel]
)
BLOCKS = np.kron(np.eye(3), np.full(10, 0.1))  # three topics, each with ten words of its own


def block_corpus(sizes=(30, 120, 60), seed=0):
    """Documents of 40 tokens and one topic each, in these numbers."""
    return np.random.default_rng(seed).multinomial(40, np.repeat(BLOCKS, sizes, axis=0))


def blocks_of(model):
    return list((model.components_ @ BLOCKS.T).argmax(axis=1))


def topic_sizes(model):
    return (model.components_ - model.topic_word_prior_).sum(axis=1)


X = block_corpus()


# Fitted attributes


def test_fitted_attributes(make_model):
    model = make_model(3, max_iter=83).fit(X)
    assert model.components_.shape == (model.n_components_, 30)
    assert model.components_.min() > 0
    assert model.topic_word_prior_.shape == (30,)
    assert model.n_iter_ == len(model.log_likelihood_trace_) == 83
    assert model.log_likelihood_trace_[0] < model.log_likelihood_trace_[-1] < 0
    assert topic_sizes(model).sum() == pytest.approx(X.sum(), rel=0.02)


@pytest.mark.parametrize("max_iter", [1, 2, 3, 5, 17, 33, 150])
def test_max_iter_counts_every_sweep(make_model, max_iter):
    assert make_model(max_iter=max_iter).fit(X).n_iter_ == max_iter


def test_priors_are_learned_by_default_and_parameters_stay_as_given(make_model):
    model = make_model()
    parameters = model.get_params()
    priors = {"alpha", "gamma", "tau", "p", "topic_word_prior"} & set(parameters)
    other = clone(model).fit(datasets.make_lda_corpus(100, 30, 4, 30, random_state=0)[0])
    assert model.fit(X).get_params() == parameters
    for name in priors:
        assert parameters[name] == "auto"
        assert np.max(getattr(model, f"{name}_")) != np.max(getattr(other, f"{name}_"))


def test_topics_are_sorted_largest_first_with_their_attributes(make_model):
    model = make_model(3, max_iter=200, n_init=6).fit(X)
    assert blocks_of(model) == [1, 2, 0]
    assert_array_equal(model.transform(400 * BLOCKS).argmax(axis=1), [2, 0, 1])
    by_size = {
        GibbsLDA: "alpha_",
        FlexibleLDA: "p_",
        HierarchicalDirichletProcess: "topic_weight_",
    }
    # Documents of one topic cannot tell pi from phi; test_topic_search follows those.
    if type(model) in by_size:
        assert np.all(np.diff(getattr(model, by_size[type(model)])) < 0)


def test_warm_start_does_not_resume_a_batch(make_model):
    model = make_model(warm_start=True).fit(X).partial_fit(X[:20])
    with pytest.raises(ValueError, match="no saved chain"):
        model.fit(X)


def test_warm_start_refuses_a_new_per_topic_prior():
    model = GibbsLDA(8, max_iter=20, warm_start=True, random_state=0).fit(X)
    with pytest.raises(ValueError, match="per-topic prior"):
        model.set_params(alpha=np.arange(1, 9)).fit(X)


def test_seed_decides_the_result(make_model):
    def trace(random_state):
        return make_model(random_state=random_state).fit(X).log_likelihood_trace_

    assert_array_equal(trace(1), trace(1))
    assert_array_equal(trace(np.random.RandomState(1)), trace(np.random.RandomState(1)))
    assert not np.array_equal(trace(1), trace(2))
    assert not np.array_equal(trace(None), trace(None))


def test_nothing_is_kept_about_single_documents(make_model):
    def size(n_copies, **parameters):
        return len(pickle.dumps(make_model(3, **parameters).fit(np.tile(X, (n_copies, 1)))))

    n_more_documents = 19 * len(X)
    assert size(20) - size(1) < n_more_documents
    assert size(20, warm_start=True) - size(1) > n_more_documents


def test_refit_forgets_the_earlier_fit(make_model):
    model = make_model(warm_start=True).fit(X[:, :20]).set_params(warm_start=False).fit(X)
    assert_array_equal(model.components_, make_model().fit(X).components_)
    assert len(pickle.dumps(model)) < 2 * len(pickle.dumps(make_model().fit(X)))


@pytest.mark.parametrize("n_init", [1, 2])
def test_verbose_shows_progress_and_changes_nothing(make_model, n_init, capsys):
    quiet = make_model(n_init=n_init).fit(X)
    assert capsys.readouterr() == ("", "")
    loud = make_model(n_init=n_init, verbose=1).fit(X)
    assert ("60/60" if n_init == 1 else "100%") in capsys.readouterr().err
    assert_array_equal(loud.components_, quiet.components_)


# Given priors


@pytest.mark.parametrize(
    ("model", "priors"),
    [
        (GibbsLDA(3), {"alpha": 0.3}),
        (GibbsLDA(3), {"alpha": [0.1, 3, 0.5]}),
        (GibbsLDA(3), {"topic_word_prior": 0.01 + BLOCKS}),
        (FlexibleLDA(3), {"alpha": 0.3, "tau": 7}),
        (FlexibleLDA(3), {"tau": 0}),
        (FlexibleLDA(3), {"alpha": (0.1, 3, 0.5), "tau": [1, 0, 9], "p": [0.1, 0.6, 0.3]}),
        (FlexibleLDA(3), {"p": [0, 1, 0]}),
        (HierarchicalDirichletProcess(), {"alpha": 0.3}),
        (HierarchicalDirichletProcess(), {"gamma": 7}),
        (FocusedTopicModel(), {"alpha": 0.3}),
        (FocusedTopicModel(document_length="modelled"), {"gamma": 7}),
    ],
)
def test_given_priors_stay_fixed(model, priors):
    model = clone(model).set_params(max_iter=90, warm_start=True, random_state=0, **priors)
    for method in model.fit, model.fit, model.partial_fit:
        method(X)
        for name, value in priors.items():
            assert_allclose(getattr(model, f"{name}_"), value, rtol=1e-12)


@pytest.mark.parametrize("prior", [0.25, np.linspace(0.1, 3, 31), [2] * 31])
def test_given_word_prior_is_in_the_components(make_model, prior):
    model = make_model(topic_word_prior=prior).fit(np.pad(X, ((0, 0), (0, 1))))
    assert_array_equal(model.topic_word_prior_, np.broadcast_to(prior, 31))
    counts = (model.components_ - model.topic_word_prior_).sum(axis=0)
    assert_allclose(counts, [*X.sum(axis=0), 0], rtol=0.1, atol=1e-5)


@PARAMETRIC
def test_alpha_is_per_topic_and_an_array_fixes_the_order(model_class):
    assert model_class(3, alpha=0.3, max_iter=5).fit(X).alpha_ == pytest.approx([0.3] * 3)
    one_word = np.full((100, 1), 20)  # so that the prior alone decides the sizes
    model = model_class(3, alpha=[20, 200, 60], random_state=0).fit(one_word)
    assert list(topic_sizes(model).argsort()) == [0, 2, 1]


def test_tau_is_one_number_or_one_per_topic():
    assert np.shape(FlexibleLDA(3, max_iter=20).fit(X).tau_) == ()
    assert len(set(FlexibleLDA(3, tau="per_topic", max_iter=20).fit(X).tau_)) == 3


@PARAMETRIC
@pytest.mark.parametrize("order", [[0, 1, 2], [2, 0, 1], [0, 2, 1]])
def test_seed_words_place_their_topics(model_class, order):
    prior = np.full((3, 30), 0.01)
    prior[[0, 1, 2], 10 * np.array(order)] = 5
    assert blocks_of(model_class(3, topic_word_prior=prior, random_state=0).fit(X)) == order


@NONPARAMETRIC
@pytest.mark.parametrize("init_components", [1, 100])
def test_init_components_is_only_a_start(model_class, init_components):
    model = model_class(init_components=init_components, random_state=0).fit(X)
    assert blocks_of(model)[:3] == [1, 2, 0]


@NONPARAMETRIC
def test_documents_of_one_topic_each(model_class):
    """The learned concentrations become tiny here, even those of the largest topics."""
    for seed in range(5):
        model = model_class(random_state=seed).fit(X)
        assert_allclose(topic_sizes(model)[:3], [4800, 2400, 1200], rtol=0.05)


@NONPARAMETRIC
def test_rare_topic_that_dominates_a_few_documents_is_kept(model_class):
    model = model_class(random_state=0).fit(block_corpus((5, 300, 195)))
    assert blocks_of(model) == [1, 2, 0]


# Several chains, and warm starts


def test_n_init_does_not_depend_on_n_jobs(make_model):
    alone, shared = (make_model(n_init=3, n_jobs=n_jobs).fit(X) for n_jobs in (1, 2))
    assert_array_equal(alone.components_, shared.components_)
    assert alone.n_iter_ == 60


@pytest.mark.parametrize("n_init", [1, 2])
def test_warm_start_continues_the_chain(make_model, n_init):
    model = make_model(3, max_iter=200, n_init=n_init, warm_start=True).fit(X)
    trace, order = model.log_likelihood_trace_, blocks_of(model)
    model.set_params(max_iter=5).fit(sparse.coo_array(X.astype(float)))
    assert model.n_iter_ == 205
    assert_array_equal(model.log_likelihood_trace_[:200], trace)
    assert_allclose(model.log_likelihood_trace_[200:], trace[-1], rtol=0.03)
    assert blocks_of(model)[: len(order)] == order


@PARAMETRIC
def test_warm_start_keeps_the_order_when_sizes_cross(model_class):
    X, _ = datasets.make_lda_corpus(300, 200, 8, 30, alpha=0.3, random_state=0)
    model = model_class(16, max_iter=100, warm_start=True, random_state=0).fit(X)
    before = model.components_
    model.set_params(max_iter=2).fit(X)
    similarity = np.corrcoef(before, model.components_)[:16, 16:]
    assert_array_equal(similarity.argmax(axis=1)[:8], range(8))
    assert np.any(np.diff(topic_sizes(model.set_params(max_iter=300).fit(X))) > 0)


def test_partial_fit_keeps_the_order(make_model):
    model = make_model(3, max_iter=200, n_init=6).fit(X)
    model.partial_fit(block_corpus((300, 5, 5), seed=1))
    assert blocks_of(model)[:3] == [1, 2, 0]
    assert topic_sizes(model).argmax() == 2


def test_warm_start_takes_new_priors(make_model):
    model = make_model(warm_start=True).fit(X)
    model.set_params(alpha=0.7, topic_word_prior=0.2).fit(X)
    assert_allclose(model.alpha_, 0.7)
    assert_allclose(model.topic_word_prior_, 0.2)
    model.set_params(alpha="auto", topic_word_prior="auto").fit(X)
    assert np.all(model.alpha_ != pytest.approx(0.7))
    assert np.ptp(model.topic_word_prior_) > 0


def test_warm_start_errors(make_model):
    model = make_model(warm_start=True).fit(X)
    for other in X[::-1], X[1:], 2 * X:
        with pytest.raises(ValueError, match="same X"):
            model.fit(other)
    with pytest.raises(ValueError, match="features"):
        model.fit(X[:, 1:])
    with pytest.raises(ValueError, match="no saved chain"):
        make_model().fit(X).set_params(warm_start=True).fit(X)


@PARAMETRIC
def test_warm_start_refuses_another_number_of_topics(model_class):
    model = model_class(3, max_iter=5, warm_start=True).fit(X)
    with pytest.raises(ValueError, match="n_components"):
        model.set_params(n_components=4).fit(X)


# Methods


def test_empty_document_gets_the_priors_proportions(make_model):
    model = make_model().fit(X)
    if isinstance(model, FocusedTopicModel):
        expected = model.topic_presence_ * model.topic_weight_
    elif isinstance(model, FlexibleLDA):
        expected = model.alpha_ + model.tau_ * model.p_
    else:
        expected = getattr(model, "topic_weight_", model.alpha_)
    assert_allclose(model.transform(np.zeros((1, 30)))[0], expected / expected.sum(), rtol=1e-4)


def test_clusters():
    model = FlexibleLDA(3, max_iter=200, n_init=6, random_state=0).fit(X)
    chances = model.cluster_proba(X)
    assert_allclose(chances.sum(axis=1), 1, rtol=1e-6)
    assert_array_equal(model.predict(X), chances.argmax(axis=1))
    assert_array_equal(model.predict(X), np.repeat([2, 0, 1], [30, 120, 60]))
    assert_allclose(model.cluster_proba(np.zeros((1, 30)))[0], model.p_, rtol=1e-4)


@pytest.mark.parametrize("document_length", ["given", "modelled"])
def test_presence(document_length):
    model = FocusedTopicModel(document_length=document_length, random_state=0).fit(X)
    chances = model.presence_proba(200 * np.array([[1, 0, 0], [0, 1, 1]]) @ BLOCKS)
    assert 0 <= chances.min() <= chances.max() <= 1
    assert blocks_of(model)[:3] == [1, 2, 0]
    assert chances[0, 2] > 0.99 and chances[1, :2].min() > 0.99
    assert chances[0, 1] < model.topic_presence_[1] and chances[1, 2] < model.topic_presence_[2]


def scored_baseline(model, document, n_scored):
    """The scored tokens' log-likelihood under word frequencies, which reveals the split."""
    return -n_scored * np.log(model.perplexity(document)) - model.score(document)


def test_score_is_the_gain_over_add_one_frequencies(make_model):
    model, document = make_model().fit(X), 7 * np.eye(30)[[12]]
    expected = 4 * np.log((X[:, 12].sum() + 1) / (X.sum() + 30))
    assert scored_baseline(model, document, 4) == pytest.approx(expected)
    assert model.score(X) == pytest.approx(model.score(X[:50]) + model.score(X[50:]))
    assert model.score(X) > 0


def test_every_model_is_scored_on_the_same_tokens(make_model):
    test, other = block_corpus(seed=1), GibbsLDA(2, max_iter=3, random_state=5).fit(X)
    baseline = scored_baseline(make_model().fit(X), test, test.sum() / 2)
    assert baseline == pytest.approx(scored_baseline(other, test, test.sum() / 2), rel=1e-9)


def test_scored_tokens_are_a_uniformly_random_half():
    train = np.tile([9, 99], (1, 100))
    model, rng = GibbsLDA(1, max_iter=2).fit(train), np.random.default_rng(0)
    test = np.zeros((4000, 200))
    for row in test:
        row[2 * rng.integers(100)], row[2 * rng.integers(100) + 1] = 1, 2
    baseline = scored_baseline(model, test, 2 * len(test))
    n_rare = (2 * len(test) * np.log(100 / 11_000) - baseline) / np.log(10)
    assert n_rare / len(test) == pytest.approx(2 / 3, abs=0.05)


def test_words_absent_from_training_are_skipped(make_model):
    model = make_model().fit(np.pad(X, ((0, 0), (1, 0))))
    plain, mixed = (np.pad(X, ((0, 0), (1, 0)), constant_values=n) for n in (0, 9))
    assert model.perplexity(mixed) == model.perplexity(plain)
    assert_array_equal(model.transform(mixed), model.transform(plain))
    for method in model.perplexity, model.score:
        with pytest.raises(ValueError, match="nothing to score"):
            method(mixed - plain)


def test_fractions_are_rounded_to_at_least_one(make_model):
    fractions = np.where(X == 1, 0.01, X * (1 + 0.3 / np.maximum(X, 1)))
    with pytest.warns(DataConversionWarning):
        model = make_model().fit(fractions)
    assert_array_equal(model.components_, make_model().fit(X).components_)


def test_pipeline_search_with_the_scorer(make_model):
    texts = [" ".join(f"w{word}" for word in np.repeat(range(30), row)) for row in X]
    texts = np.random.default_rng(0).permutation(texts)
    pipeline = make_pipeline(CountVectorizer(), make_model())
    name = f"{pipeline.steps[-1][0]}__topic_word_prior"
    search = GridSearchCV(pipeline, {name: [1e4, 0.1]}, scoring=perplexity_scorer, cv=2).fit(texts)
    assert search.best_params_ == {name: 0.1}
    vectorizer, model = search.best_estimator_
    counts = vectorizer.transform(texts)
    assert search.score(texts) == perplexity_scorer(model, counts) == -model.perplexity(counts)
    with pytest.raises(TypeError, match="found none"):
        perplexity_scorer(pipeline[:1], texts)


# Errors


@pytest.mark.parametrize(
    ("bad", "cause"),
    [
        (-X, "Negative"),
        (sparse.csr_array(-X), "Negative"),
        (np.where(X == 3, np.nan, X), "NaN"),
        (sparse.csr_array(np.where(X == 3, np.inf, X)), "infinity"),
        (X[:0], "0 sample"),
        (X[:, :0], "0 feature"),
        (X[0], "2D"),
        (X[None], "dim 3"),
        (X * 1j, "Complex"),
        (["some text", "more text"], "strings.*CountVectorizer"),
        (np.array(["some text", "more text"]), "strings.*CountVectorizer"),
        ([["some", "text"], ["more"]], "strings.*analyzer=list"),
    ],
)
def test_bad_input_names_the_cause(make_model, bad, cause):
    model = make_model(max_iter=2).fit(X)
    for method in clone(model).fit, model.transform, model.score, model.partial_fit:
        with pytest.raises(ValueError, match=cause):
            method(bad)


def test_methods_need_a_fit_on_the_same_words(make_model):
    for name in "transform", "perplexity", "score", "presence_proba", "cluster_proba", "predict":
        if method := getattr(make_model(max_iter=2), name, None):
            with pytest.raises(NotFittedError):
                method(X)
            method.__self__.fit(X)
            with pytest.raises(ValueError, match="29 features"):
                method(X[:, 1:])


@pytest.mark.parametrize(
    ("name", "value"),
    [
        *[("alpha", value) for value in (0, -1, np.nan, np.inf, "learn", None, [1, 2], [0] * 4)],
        *[("topic_word_prior", value) for value in (0, [1] * 29, [np.nan] * 30, ["a"] * 30)],
        ("topic_word_prior", np.ones((30, 4))),
        ("max_iter", 0),
        ("n_init", 0),
        ("n_jobs", 0),
    ],
)
def test_bad_parameter_is_named(make_model, name, value):
    with pytest.raises(ValueError, match=name):
        make_model(**{name: value}).fit(X)


@pytest.mark.parametrize(
    ("model", "name"),
    [
        (GibbsLDA(0), "n_components"),
        (FlexibleLDA(2, tau=-1), "tau"),
        (FlexibleLDA(2, tau=[1, 2, 3]), "tau"),
        (FlexibleLDA(2, tau=[[1], [2, 3]]), "tau"),
        (FlexibleLDA(2, p=[0.5, 0.6]), "p must sum to 1"),
        (FlexibleLDA(2, p=[1.5, -0.5]), "of p "),
        (FocusedTopicModel(document_length="fixed"), "document_length"),
        (FocusedTopicModel(gamma=0), "gamma"),
        (FocusedTopicModel(init_components=2, topic_word_prior=np.ones((2, 30))), "word_prior"),
        (HierarchicalDirichletProcess(init_components=0), "init_components"),
    ],
)
def test_bad_parameter_of_one_model_is_named(model, name):
    with pytest.raises(ValueError, match=name):
        model.fit(X)


# Searches on corpora from each model


@pytest.mark.parametrize(
    ("model", "generator", "truth", "far"),
    [
        (GibbsLDA(5), "lda", {"alpha": 0.2}, {"alpha": [0.001, 20]}),
        (
            FlexibleLDA(alpha=0.5),
            "flexible",
            {"tau": 10, "n_components": 5},
            {"tau": [0, 1000], "n_components": [2, 50]},
        ),
        (
            HierarchicalDirichletProcess(),
            "hdp",
            {"alpha": 1, "gamma": 2},
            {"alpha": [0.001, 200]},
        ),
        (
            FocusedTopicModel(),
            "focused",
            {"alpha": 2, "gamma": 2},
            {"gamma": [200]},  # given the learned pi and phi, alpha and a small gamma barely matter
        ),
    ],
    ids=["lda", "flexible", "hdp", "focused"],
)
def test_search_prefers_the_truth_to_distant_priors(model, generator, truth, far):
    size = {"n_components": 5} if generator == "lda" else {}
    make_corpus = getattr(datasets, f"make_{generator}_corpus")
    X, _ = make_corpus(600, 300, document_length=30, random_state=0, **size, **truth)
    centre = {name: [value] for name, value in truth.items()}
    grid = [centre, *({**centre, name: values} for name, values in far.items())]
    model = clone(model).set_params(max_iter=200, random_state=0)
    search = GridSearchCV(model, grid, scoring=perplexity_scorer, cv=2, refit=False).fit(X)
    assert search.best_params_ == truth, search.cv_results_["mean_test_score"]


# The generators


@pytest.mark.parametrize("name", ["lda", "flexible", "hdp", "focused"])
def test_generated_counts_follow_the_truth(name):
    make_corpus = getattr(datasets, f"make_{name}_corpus")
    X, truth = make_corpus(30, 20, 4, 5000, topic_word_prior=0.5, random_state=0)
    assert sparse.issparse(X) and X.dtype.kind == "i"
    assert_array_equal(X.sum(axis=1), np.full((30, 1), 5000))
    assert_allclose(truth.components.sum(axis=1), np.ones(4))
    assert_allclose(truth.proportions.sum(axis=1), np.ones(30))
    expected = 5000 * truth.proportions @ truth.components
    assert np.all(abs(X.toarray() - expected) < 6 * np.sqrt(expected) + 5)
    first, again, other = (make_corpus(20, random_state=seed)[0].toarray() for seed in (1, 1, 2))
    assert np.array_equal(first, again) and not np.array_equal(first, other)


def assert_beta(values, a, b):
    assert stats.kstest(values, "beta", (a, b)).pvalue > 1e-6


def test_lda_generator():
    _, truth = datasets.make_lda_corpus(3000, 5, 3, 1, alpha=[0.3, 1, 2], random_state=0)
    assert_beta(truth.proportions[:, 0], 0.3, 3)
    _, truth = datasets.make_lda_corpus(1, 5, 1000, 1, topic_word_prior=0.4, random_state=0)
    assert_beta(truth.components[:, 0], 0.4, 1.6)


def test_flexible_generator():
    p = [0.2, 0.3, 0.5]
    _, truth = datasets.make_flexible_corpus(5000, 5, 3, 1, tau=[1, 4, 9], p=p, random_state=0)
    assert_allclose(np.bincount(truth.clusters) / 5000, p, atol=0.04)
    assert_beta(truth.proportions[truth.clusters == 1, 1], 4.5, 1)
    assert_beta(truth.proportions[truth.clusters == 2, 1], 0.5, 10)


def test_hdp_generator():
    _, truth = datasets.make_hdp_corpus(3000, 5, None, 1, alpha=4, gamma=2, random_state=0)
    weight = truth.topic_weight
    assert weight.sum() == pytest.approx(1)
    assert_beta(truth.proportions[:, weight.argmax()], 4 * weight.max(), 4 - 4 * weight.max())
    _, truth = datasets.make_hdp_corpus(1, 5, 1000, 1, gamma=50, random_state=0)
    left = truth.topic_weight[::-1].cumsum()[::-1]
    assert_beta((truth.topic_weight / left)[:-1], 1, 50)


def test_focused_generator():
    given = {"topic_presence": [1, 0.5, 0.1], "topic_weight": [2, 3, 1]}
    X, truth = datasets.make_focused_corpus(5000, 5, None, None, random_state=0, **given)
    assert_allclose(truth.presence.mean(axis=0), given["topic_presence"], atol=0.04)
    assert_array_equal(truth.proportions > 0, truth.presence)
    first_two = (truth.presence == [1, 1, 0]).all(axis=1)
    assert_beta(truth.proportions[first_two, 0], 2, 3)
    assert X[first_two].sum(axis=1).mean() == pytest.approx(5, abs=0.4)
    _, truth = datasets.make_focused_corpus(500, 5, None, 1, alpha=100, gamma=3, random_state=0)
    assert truth.presence.sum(axis=1).mean() == pytest.approx(100, abs=35)
    assert stats.kstest(truth.topic_weight, "gamma", (3,)).pvalue > 1e-6
