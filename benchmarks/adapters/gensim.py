"""gensim's online variational LDA and HDP. A sweep is one pass over the corpus."""

from math import ceil
from time import perf_counter
from typing import Any

from gensim.matutils import Sparse2Corpus
from gensim.models import HdpModel, LdaModel
from scipy import sparse

from .common import Fit, Topics

_HDP_CHUNK = 256


def fit_lda(X: sparse.csr_matrix, n_topics: int, sweeps: int, eta: float) -> Fit:
    """Fit LDA with alpha learned, and without the periodic perplexity estimate."""
    corpus, words = as_corpus(X)
    start = perf_counter()
    model = LdaModel(
        corpus,
        n_topics,
        words,
        passes=sweeps,
        alpha="auto",
        eta=eta,
        chunksize=512,
        eval_every=None,
        random_state=0,
    )
    seconds = perf_counter() - start
    return Fit(Topics(model.get_topics(), model.alpha), sweeps, seconds)


def fit_hdp(X: sparse.csr_matrix, sweeps: int, **settings: Any) -> Fit:
    """Fit the truncated HDP."""
    corpus, words = as_corpus(X)
    chunks = sweeps * ceil(len(corpus) / _HDP_CHUNK)
    start = perf_counter()
    model = HdpModel(
        corpus, words, max_chunks=chunks, chunksize=_HDP_CHUNK, random_state=0, **settings
    )
    seconds = perf_counter() - start
    alpha, components = model.hdp_to_lda()
    return Fit(Topics(components, alpha), sweeps, seconds)


def as_corpus(X: sparse.csr_matrix) -> tuple[list[list[tuple[int, int]]], dict[int, str]]:
    words = {column: str(column) for column in range(X.shape[1])}
    return list(Sparse2Corpus(X, documents_columns=False)), words
