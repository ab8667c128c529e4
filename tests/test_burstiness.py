"""A document's repeats of its own words."""

from itertools import product

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse

from sklearn_ftm import GibbsLDA, HierarchicalDirichletProcess, load, save
from sklearn_ftm._inference.burstiness import Burstiness, Completion
from sklearn_ftm.datasets import make_lda_corpus

DISCOUNT, CONCENTRATION = 0.5, 20.0


def bursty_corpus(n_documents, length, seed=0):
    """Pitman-Yor draws around one of three topics each."""
    rng = np.random.default_rng(seed)
    X = np.zeros((n_documents, 900), int)
    for d, row in enumerate(X):
        sizes, words = np.zeros(0), []
        for _ in range(length):
            weights = np.append(sizes - DISCOUNT, CONCENTRATION + DISCOUNT * len(sizes)).cumsum()
            table = weights.searchsorted(rng.random() * weights[-1])
            if table == len(sizes):
                sizes, words = np.append(sizes, 0), [*words, d % 3 * 300 + rng.integers(300)]
            sizes[table] += 1
            row[words[table]] += 1
    return sparse.csr_array(X)


X = bursty_corpus(360, 80)


def test_the_burstiness_does_not_depend_on_the_seed():
    first, second = (GibbsLDA(3, max_iter=20, random_state=seed).fit(X) for seed in (0, 1))
    assert first.burstiness_ == second.burstiness_
    assert first.burstiness_.exponent < 1


def exact_prediction(document, base, discount, concentration):
    """The next word's distribution, and each word's mean tables, summed over all seatings."""
    seatings = [([], 1.0)]  # of (word, size) tables
    for n, word in enumerate(document):
        grown = []
        for tables, p in seatings:
            opening = (concentration + discount * len(tables)) * base[word]
            grown.append(([*tables, (word, 1)], p * opening / (n + concentration)))
            for i, (dish, size) in enumerate(tables):
                joined = [*tables[:i], (dish, size + 1), *tables[i + 1 :]]
                grown += [(joined, p * (size - discount) / (n + concentration))] * (dish == word)
        seatings = grown
    nexts, counts = [], []
    for tables, _ in seatings:
        weights = (concentration + discount * len(tables)) * base
        for dish, size in tables:
            weights[dish] += size - discount
        nexts.append(weights / weights.sum())
        counts.append(np.bincount([dish for dish, _ in tables], minlength=len(base)))
    chances = [p for _, p in seatings]
    return np.average(nexts, 0, chances), np.average(counts, 0, chances)


def prediction(seen, tables, base, burstiness):
    cells = Completion(np.ones(len(base)), base, seen, seen.sum(), tables, tables.sum())
    return sum(cells.probabilities(burstiness))


@pytest.mark.parametrize("document", list(product(range(3), repeat=4))[::7])
def test_prediction_against_enumeration(document):
    """It is exact given the mean tables. Rounded powers of the counts stand in for those."""
    base, seen = np.array([0.6, 0.3, 0.1]), np.bincount(document, minlength=3)
    burstiness = Burstiness(0.4, 1 / 2.0, 0.7)
    exact, tables = exact_prediction(document, base, 0.4, 2.0)
    assert_allclose(prediction(seen, tables, base, burstiness), exact)
    rounded = prediction(seen, burstiness.count_tables(seen), base, burstiness)
    assert rounded.sum() == pytest.approx(1)
    assert_allclose(rounded, exact, atol=0.08)


def test_planted_burstiness_is_learned():
    discount, strength, exponent = GibbsLDA(3, random_state=0).fit(X).burstiness_
    assert discount == pytest.approx(DISCOUNT, abs=0.15)
    assert 1 / strength == pytest.approx(CONCENTRATION, rel=0.5)
    assert 0.5 <= exponent < 0.7


def test_repeats_predict_and_the_topics_hold_the_tables(make_model):
    model, plain = (make_model(3, burstiness=each).fit(X[:300]) for each in (True, False))
    assert model.perplexity(X[300:]) < 0.6 * plain.perplexity(X[300:])
    tables = np.rint(X[:300].toarray() ** model.burstiness_.exponent)
    assert_allclose((model.components_ - model.topic_word_prior_).sum(0), tables.sum(0), atol=0.01)
    assert_array_equal(model.word_counts_, X[:300].sum(axis=0))
    assert plain.burstiness_ == (0, 0, 1)


@pytest.mark.parametrize("length", [5, 50, 1000])
def test_without_burstiness_it_is_the_plain_model(make_model, length):
    X, _ = make_lda_corpus(30_000 // length, 300, 4, length, random_state=0)
    model, plain = (make_model(burstiness=each, max_iter=200).fit(X) for each in (True, False))
    assert_array_equal(model.components_, plain.components_)


def test_one_repeated_word_does_not_take_over_a_document():
    model = GibbsLDA(3, random_state=0).fit(X)
    document = np.zeros((1, 900))
    document[0, 0], document[0, 300:330] = 60, 1
    assert model.transform(document).argmax() == model.components_[:, 300].argmax()


def test_copies_of_a_word_buy_no_topics():
    assert HierarchicalDirichletProcess(n_init=2, random_state=0).fit(X).n_components_ == 3


def test_streams_and_files_follow_it(tmp_path):
    model = GibbsLDA(3, n_init=1, random_state=0).fit(X[:200])
    save(model, tmp_path / "model.npz")
    loaded = load(tmp_path / "model.npz")
    assert loaded.perplexity(X[300:]) == model.perplexity(X[300:])
    loaded.partial_fit(X[200:300])
    tables = np.rint(X[:300].toarray() ** model.burstiness_.exponent).sum()
    assert (loaded.components_ - loaded.topic_word_prior_).sum() == pytest.approx(tables, rel=1e-4)
    assert loaded.word_counts_.sum() == X[:300].sum()
