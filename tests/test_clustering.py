"""The clustering of documents from which the two LDAs start."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.metrics import adjusted_rand_score

from sklearn_ftm import GibbsLDA
from sklearn_ftm._sampling.clustering import Centroids
from sklearn_ftm._sampling.corpus import Corpus
from sklearn_ftm._sampling.local_chain import LocalChain
from sklearn_ftm._utils.threads import Threads
from sklearn_ftm.datasets import make_lda_corpus


def document_vectors(corpus):
    counts = np.zeros((corpus.n_documents, len(corpus.vocabulary)))
    owners = np.repeat(np.arange(corpus.n_documents), np.diff(corpus.offsets))
    np.add.at(counts, (owners, corpus.words[:-2]), 1)
    return np.sqrt(counts) * np.log1p(corpus.n_tokens / corpus.vocabulary.counts)


@pytest.mark.parametrize("n_clusters", [1, 5, 17, 130])
def test_each_document_joins_the_sum_that_it_lengthens_most(n_clusters, instruction_set):
    X, _ = make_lda_corpus(300, 100, 6, 30, random_state=0)
    corpus = Corpus.from_counts(sparse.csr_array(X), np.random.default_rng(0))
    vectors = document_vectors(corpus)
    centroids = Centroids.empty(vectors.shape[1], n_clusters)
    clusters = np.zeros(corpus.n_documents, np.uint16)
    sums = np.zeros((n_clusters, vectors.shape[1]))
    for seed in range(2):
        before = clusters.copy()
        centroids.improve(corpus, clusters, seed == 0, np.random.default_rng(seed), Threads())
        for d in np.random.default_rng(seed).permutation(corpus.n_documents):
            if seed:
                sums[before[d]] -= vectors[d]
            gains = np.linalg.norm(sums + vectors[d], axis=1) - np.linalg.norm(sums, axis=1)
            assert gains[clusters[d]] == pytest.approx(gains.max(), rel=2e-3)
            sums[clusters[d]] += vectors[d]
    assert_allclose(centroids.sums[:, :n_clusters], sums.T, atol=1e-2)
    assert_allclose(centroids.squares, (sums**2).sum(axis=1), rtol=1e-4)


def test_most_tokens_start_in_their_documents_cluster():
    themes = np.kron(np.eye(4), np.full(50, 0.02))
    rng = np.random.default_rng(0)
    X = sparse.csr_array(rng.multinomial(40, np.repeat(themes, 100, axis=0)))
    chain = LocalChain.start(Corpus.from_counts(X, rng), Threads())
    chain.cluster(4, rng)
    assert adjusted_rand_score(chain.corpus.words[:-2:40] // 50, chain.clusters) > 0.6
    follows = chain.topics == np.repeat(chain.clusters, 40)
    assert follows.mean() == pytest.approx(0.75 + 0.25 / 4, abs=0.02)
    assert_array_equal(chain.sizes, np.bincount(chain.topics))


def test_a_few_sweeps_find_the_themes_of_short_documents():
    """From a random start, the same sweeps reach 0.55."""
    X, truth = make_lda_corpus(6000, 2000, 30, 10, alpha=0.01, random_state=0)
    model = GibbsLDA(30, max_iter=6, random_state=0).fit(X)
    found = model.components_ / model.components_.sum(axis=1, keepdims=True)
    assert (np.sqrt(truth.components) @ np.sqrt(found).T).max(axis=1).mean() > 0.85
