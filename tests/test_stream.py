"""The chain of one batch, against the counts that the model held before it."""

import pickle
from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse

from sklearn_ftm import GibbsLDA, HierarchicalDirichletProcess, name_topics
from sklearn_ftm._fitting.stream_chain import StreamChain
from sklearn_ftm._fitting.stream_past import Past
from sklearn_ftm._fitting.streaming import Learner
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
    chain = StreamChain(
        corpus, Threads(), Past(model._topics, corpus.vocabulary, np.arange(4)), rng
    )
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


def test_topics_keep_their_places_when_a_stream_is_given_a_prior_for_each():
    model = GibbsLDA(4, n_init=1, random_state=0).partial_fit(X[:150])
    before = model.transform(X).argmax(axis=1)
    model.set_params(alpha=model.alpha_).partial_fit(X[150:])
    assert np.mean(before == model.transform(X).argmax(axis=1)) > 0.9


def themed(themes, seed=0):
    """A document of 30 tokens for each theme named. Each of the four themes has 20 words."""
    words = np.kron(np.eye(4), np.full(20, 0.05))
    return np.random.default_rng(seed).multinomial(30, words[themes])


def themes_of(model):
    return (model.components_.argmax(axis=1) // 20).tolist()


def with_a_theme_twice(model):
    """Frozen topics of the themes 0, 1, 1 and 2."""
    X = themed([0, 1, 2] * 60)
    counts = (
        np.kron(np.eye(4), np.ones(20))[[0, 1, 1, 2]] * X.sum(axis=0) * [[1], [0.7], [0.3], [1]]
    )
    set_topics(model.fit(X), counts + model.topic_word_prior_, X.sum(axis=0))
    return model


def test_a_duplicate_frozen_topic_gives_way_to_a_new_theme():
    model, batch = with_a_theme_twice(GibbsLDA(4, n_init=1, random_state=0)), themed([3] * 40)
    before = counts_of(model).sum(axis=0)
    themes = themes_of(model.partial_fit(batch))
    assert themes in ([0, 1, 3, 2], [0, 3, 1, 2])
    assert counts_of(model)[themes.index(3), :60].sum() < 10
    assert_allclose(counts_of(model).sum(axis=0), before + batch.sum(axis=0), rtol=1e-4)
    assert model.topic_frequency_[themes.index(3)] == pytest.approx(40 / 220, abs=0.01)


def test_named_topics_do_not_give_way():
    model = with_a_theme_twice(GibbsLDA(4, n_init=1, random_state=0))
    name_topics(model, list("abcd"))
    before = counts_of(model)
    assert np.all(counts_of(model.partial_fit(themed([3] * 40))) > before - 0.1)


def test_distinct_frozen_topics_do_not_give_way_to_pieces_of_one():
    model = GibbsLDA(4, n_init=1, random_state=0).fit(themed([0, 1, 2, 3] * 10))
    themes, before = themes_of(model), counts_of(model)
    model.partial_fit(themed([0] * 1000))
    others = np.flatnonzero(themes)
    assert themes_of(model) == themes
    assert_allclose(counts_of(model)[others], before[others], atol=1)


def test_a_frozen_mistake_fades_faster_than_it_is_diluted():
    # The frozen topics have half of theme 0 in the wrong place, and nothing may replace them.
    X = themed([0, 1] * 100)
    model = GibbsLDA(2, alpha=[0.1, 0.1], topic_word_prior=0.01, random_state=0).fit(X)
    counts = np.kron([[0.8, 0, 0, 0], [0.2, 1, 0, 0]], np.ones(20)) * X.sum(axis=0)
    set_topics(model, counts + 0.01, X.sum(axis=0))
    model.partial_fit(themed([0, 1] * 100, seed=1))
    assert counts_of(model)[1, :20].sum() < 0.75 * counts[1, :20].sum()
    assert counts_of(model).sum() == pytest.approx(2 * X.sum(), rel=1e-4)


def test_the_statistics_of_frozen_documents_fade():
    model = GibbsLDA(2, n_init=1, random_state=0).fit(themed([0] * 270 + [1] * 30))
    model.partial_fit(themed([0] * 30 + [1] * 270))
    assert model.alpha_[1] > 1.4 * model.alpha_[0]


def test_a_weak_frozen_start_does_not_fix_the_burstiness():
    rng = np.random.default_rng(0)
    X = np.array([rng.multinomial(60, rng.dirichlet(np.full(200, 0.05))) for _ in range(200)])
    model = GibbsLDA(2, n_init=1, random_state=0).fit(np.eye(3, 200))
    assert model.burstiness_.exponent == 1 > model.partial_fit(X).burstiness_.exponent


def test_many_topics_do_not_pass_for_repeats():
    X = make_lda_corpus(300, 2000, 40, 100, alpha=1 / 40, random_state=0)[0]
    model = HierarchicalDirichletProcess(max_iter=16, random_state=0).partial_fit(X)
    assert model.burstiness_.exponent == 1


def test_a_steady_stream_is_searched_only_as_it_doubles(monkeypatch):
    model, searched, start = (
        GibbsLDA(4, n_init=1, random_state=0).partial_fit(X[:10]),
        [],
        Learner.start,
    )
    monkeypatch.setattr(
        Learner, "start", lambda *args: searched.append(args[1].shape[0]) or start(*args)
    )
    for first in range(10, 400, 10):
        model.partial_fit(X[first : first + 10])
    assert len(searched) <= 6
    assert searched[-1] > 200


def test_a_stream_holds_no_empty_row_and_no_view_of_a_batch():
    batch = X[:20].astype(np.int32)
    batch.data[: batch.indptr[2]] = 0
    expected, model = batch[2:].toarray(), GibbsLDA(2, max_iter=4).partial_fit(batch)
    batch.data[:] = 0
    assert_array_equal(model._recent.X.toarray(), expected)


def test_a_first_batch_takes_few_sweeps():
    model = GibbsLDA(4, random_state=0).partial_fit(X)
    assert model.n_iter_ < 50
    assert model.perplexity(X) < 1.02 * model.fit(X).perplexity(X)
