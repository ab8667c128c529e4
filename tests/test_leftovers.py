"""Telling a light topic from one that only holds a little of the others."""

import numpy as np
import pytest
from scipy import sparse

from sklearn_ftm._fitting.leftovers import find_leftovers
from sklearn_ftm._sampling.corpus import Corpus
from sklearn_ftm._sampling.local_chain import LocalChain
from sklearn_ftm._utils.threads import Threads


@pytest.mark.parametrize("n_stray", [0, 1, 5])
@pytest.mark.parametrize("has_own_words", [True, False])
def test_a_light_topic_is_judged_by_its_words_beside_a_nearly_empty_one(has_own_words, n_stray):
    """Topics 0 to 4 have ten words each, 5 is in every document, and 6 has few or no tokens."""
    X = np.c_[np.kron(np.eye(5), np.full((20, 10), 5)), np.full((100, 10), has_own_words)]
    X = np.vstack([X, np.arange(60) < n_stray]).astype(np.int32)
    corpus = Corpus.from_counts(sparse.csr_array(X), np.random.default_rng(0))
    chain = LocalChain.start(corpus, Threads())
    chain.topics[:] = corpus.words[:-2] // 10
    if not has_own_words:
        chain.topics[::7] = 5
    chain.topics[corpus.n_tokens - n_stray :] = 6  # the shortest document comes last
    chain.recount(7)
    assert find_leftovers(chain)[:6].tolist() == [False] * 5 + [not has_own_words]
