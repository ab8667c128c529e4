"""The chain of one batch, against the counts that the model held before it."""

import pickle
from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse

from sklearn_ftm import GibbsLDA, HierarchicalDirichletProcess
from sklearn_ftm._fitting.stream_chain import StreamChain
from sklearn_ftm._inference.topics import stored
from sklearn_ftm._sampling.corpus import Corpus
from sklearn_ftm._utils.threads import Threads
from sklearn_ftm.datasets import make_lda_corpus

X = sparse.csr_array(make_lda_corpus(400, 300, 4, 50, random_state=0)[0])


def counts_of(model):
    return model.components_ - model.topic_word_prior_


def set_topics(model, components, word_counts):
    components, totals = stored(components)
    counts = {"word_counts": word_counts, "table_counts": word_counts}
    model._store(replace(model._topics, components=components, totals=totals, **counts))


def test_words_absent_from_a_batch_keep_their_counts(make_model):
    model, batch = make_model().fit(X), X[:5]
    before, absent = counts_of(model), batch.sum(axis=0) == 0
    after = counts_of(model.partial_fit(batch))
    assert 0 < absent.sum() < 300
    assert_allclose(after[: len(before), absent], before[:, absent], atol=1e-3)
    assert after.sum() - before.sum() == pytest.approx(batch.sum(), rel=1e-3)
    assert_array_equal(model.word_counts_, X.sum(axis=0) + batch.sum(axis=0))


def test_small_batches_add_to_a_count_beyond_single_precision():
    model = GibbsLDA(1, max_iter=2, topic_word_prior=1).fit([[1, 1]])
    set_topics(model, np.array([[2.0**25, 2]]), np.array([2**25, 1]))
    for _ in range(40):
        model.partial_fit([[1, 1]])
    assert counts_of(model)[0] == pytest.approx([2**25 + 40, 41], abs=4)


def test_a_weak_first_batch_is_forgotten(make_model):
    X = make_lda_corpus(3400, 400, 8, 5, alpha=0.05, random_state=0)[0]
    model = make_model(8)
    for first in range(0, 3000, 30):
        model.partial_fit(X[first : first + 30])
    assert model.perplexity(X[3000:]) < 1.05 * make_model(8).fit(X[:3000]).perplexity(X[3000:])


@pytest.mark.parametrize("starts_with_fit", [False, True])
def test_a_theme_that_comes_one_short_document_at_a_time(starts_with_fit):
    themes = np.kron(np.eye(3), np.full(20, 0.05))
    X = np.random.default_rng(0).multinomial(6, np.repeat(themes, [100, 100, 40], axis=0))
    model = HierarchicalDirichletProcess(n_init=2, random_state=0)
    (model.fit if starts_with_fit else model.partial_fit)(X[:200])
    before = model.components_.argmax(axis=1) // 20
    for row in X[200:]:
        model.partial_fit([row])
    assert (model.components_.argmax(axis=1) // 20).tolist() == [*before, 2]
    assert_allclose(counts_of(model).sum(axis=0), X.sum(axis=0), rtol=1e-4)


def test_max_components_holds_the_width():
    blocks = np.kron(np.eye(3, dtype=int), np.full((40, 20), 3))
    model = HierarchicalDirichletProcess(random_state=0).partial_fit(blocks[:80])
    assert model.set_params(max_components=2).partial_fit(blocks[[100] * 90]).n_components_ == 2
    with pytest.raises(ValueError, match="already has 2 topics"):
        model.set_params(max_components=1).partial_fit(blocks)


def test_a_stream_holds_few_documents_and_a_pickle_none(monkeypatch):
    monkeypatch.setattr("sklearn_ftm._fitting.stream_schedule.RECENT_TOKENS", 4000)
    model, held = GibbsLDA(4, n_init=1, random_state=0), []
    for first in range(0, 400, 20):
        model.partial_fit(X[first : first + 20])
        held.append(model._recent.X.sum() if model._recent else 0)
        assert pickle.loads(pickle.dumps(model))._recent is None
    assert 2000 < max(held) < 4000
    assert counts_of(model).sum() == pytest.approx(X.sum(), rel=1e-4)


def test_absent_words_count_in_the_totals():
    model, rng = GibbsLDA(4, max_iter=20, random_state=0).fit(X), np.random.default_rng(0)
    row = X[:1].toarray()[0]
    corpus = Corpus.from_counts(X[:1], rng, (model.word_counts_ + row) * (row > 0))
    chain = StreamChain(corpus, Threads(), model._topics, rng)
    assert len(chain.vocabulary) == X[:1].nnz
    assert_allclose(chain.frozen_sizes, counts_of(model).sum(axis=1), atol=1)


def test_a_word_of_over_16_bits_spread_over_many_topics():
    # No single count needs 32 bits, but the first word's sum wraps around to 4.
    model = GibbsLDA(300, max_iter=40, topic_word_prior=1, burstiness=False, n_init=1).fit(X)
    components = np.ones((300, 300))
    components[:4, 0] += 2**14 - 124
    set_topics(model, components, np.r_[2**16 - 496, np.ones(299, int)])
    batch = np.full((20, 300), 2)
    batch[:, 0] = 25
    counts = counts_of(model.partial_fit(batch)).sum(axis=0)
    assert_allclose(counts, [2**16 + 4, *[41] * 299], rtol=1e-3)


def test_a_long_past_does_not_hide_a_new_theme():
    blocks = np.kron(np.eye(3, dtype=int), np.full((40, 20), 3))
    model = HierarchicalDirichletProcess(random_state=0).fit(blocks[:80])
    set_topics(model, counts_of(model) * 2000 + model.topic_word_prior_, model.word_counts_ * 2000)
    model.partial_fit(blocks[80:])
    assert model.n_components_ == 3
    assert counts_of(model)[2, 40:].sum() == pytest.approx(2400, rel=0.05)


def test_a_large_past_does_not_swallow_a_small_batch():
    model = GibbsLDA(1, max_iter=200, topic_word_prior=1).fit([[1, 1]])
    set_topics(model, np.array([[2e7, 2.0]]), np.array([20_000_000, 1]))
    assert model.partial_fit([[1000, 1]]).components_[0, 0] == pytest.approx(2e7 + 1000, abs=4)


@pytest.mark.parametrize("prior", ["auto", [0.1] * 4, [0.1, 0.1, 0.2, 0.2]])
def test_topics_keep_their_places_when_they_are_learned_anew(prior):
    model = GibbsLDA(4, alpha=prior, n_init=1, random_state=0).partial_fit(X[:150])
    before = model.transform(X).argmax(axis=1)
    after = model.partial_fit(X[150:]).transform(X).argmax(axis=1)
    assert np.mean(before == after) > 0.9
    assert prior == "auto" or model.alpha_.tolist() == prior
