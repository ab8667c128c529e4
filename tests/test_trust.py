"""Default answers that a user could not check: outliers, convergence and clusters."""

import warnings

import numpy as np
import pytest
from scipy import sparse
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics import adjusted_mutual_info_score
from sklearn.metrics.pairwise import cosine_similarity
from sklearn.pipeline import make_pipeline

from sklearn_ftm import FlexibleLDA, GibbsLDA
from sklearn_ftm._fitting.outliers import without_outliers
from sklearn_ftm.datasets import make_lda_corpus

X, TRUTH = make_lda_corpus(600, 1000, 10, 60, random_state=0)
GIANT = np.random.default_rng(0).multinomial(10**6, np.full(1000, 1e-3), 1)


@pytest.mark.parametrize("extra", [GIANT, X[[0] * 3000]], ids=["giant", "copies"])
def test_one_document_takes_no_topic(extra):
    corpus = sparse.vstack([X, sparse.csr_matrix(extra)])
    model = GibbsLDA(10, n_init=2, random_state=0).fit(corpus)
    assert cosine_similarity(TRUTH.components, model.components_).max(axis=1).min() > 0.9
    assert model.word_counts_.sum() == corpus.sum()


def test_only_outliers_are_reduced():
    short_answers = np.tile(np.arange(1000) < 3, (3000, 1))
    stored_zeros = sparse.csr_matrix(np.tile(np.arange(1000) < 30, (3000, 1)).astype(int))
    stored_zeros.data *= stored_zeros.indices < 3
    books = np.random.default_rng(0).multinomial(20_000, TRUTH.components)
    for extra in X, sparse.vstack([X] * 30), X[[0] * 5], short_answers, stored_zeros, books:
        corpus = sparse.csr_array(sparse.vstack([X, sparse.csr_matrix(extra)]))
        assert without_outliers(corpus).sum() == corpus.sum()
    corpus = sparse.csr_array(sparse.vstack([X, sparse.csr_matrix(GIANT)]))
    reduced = without_outliers(corpus).toarray()
    assert reduced[:-1].tolist() == X.toarray().tolist()
    assert reduced.sum(axis=0).all()
    assert reduced[-1].sum() <= 60 + np.count_nonzero(X.sum(axis=0) == 0)
    assert corpus.sum() == X.sum() + 10**6


def test_short_chain_warns_and_default_does_not(make_model):
    with pytest.warns(ConvergenceWarning, match="max_iter=4"):
        short = make_model(max_iter=4, n_init=1).fit(X)
    assert not short.converged_
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        assert make_model(max_iter=200).fit(X).set_params(max_iter=1).converged_
        make_model(max_iter=4).partial_fit(X).partial_fit(X)


def test_clusters_of_an_lda_corpus_are_its_main_topics():
    corpus, truth = make_lda_corpus(40, 1000, 5, 1000, alpha=0.2, random_state=0)
    model = FlexibleLDA(5, n_init=1, max_iter=400, random_state=0)
    clusters = make_pipeline(model).fit_predict(corpus)
    assert adjusted_mutual_info_score(truth.proportions.argmax(axis=1), clusters) > 0.7


def test_title_follows_its_keyword():
    """Topic 0 is led by word 0. Topic 1 alone has met words 2 and 3, but seldom."""
    model = FlexibleLDA(2, max_iter=5, n_init=1, random_state=0).fit(np.eye(4) * 20)
    model.components_ = np.asfortranarray([[90, 10, 0.01, 0.01], [0.1, 96, 2, 2]], np.float32)
    model._component_totals, model.alpha_ = model.components_.sum(axis=1), np.full(2, 0.1)
    model.tau_, model.p_ = 1.0, np.full(2, 0.5)
    title = [[1, 0, 2, 2]]
    leaning = model.cluster_proba(title)[0]
    assert model.predict(title) == 0
    posterior = model.set_params(burstiness=False).cluster_proba(title)[0]
    assert model.predict(title) == 1
    assert leaning.tolist() == posterior[::-1].tolist()
