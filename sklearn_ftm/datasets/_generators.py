"""Corpora drawn from each model, with the truth behind them."""

from typing import Any

import numpy as np
from scipy import sparse
from sklearn.utils import Bunch


def make_lda_corpus(
    n_documents: int = 500,
    n_words: int = 1000,
    n_components: int = 10,
    document_length: int = 100,
    *,
    alpha: Any = 0.1,
    topic_word_prior: float = 0.02,
    random_state: Any = None,
) -> tuple[sparse.csr_matrix, Bunch]:
    """Draw a corpus from latent Dirichlet allocation.

    Parameters
    ----------
    n_documents, n_words, n_components, document_length : int
        The size of the corpus, its number of topics, and the tokens in each document.
    alpha : float or array-like of shape (n_components,), default=0.1
        The Dirichlet prior on topic proportions.
    topic_word_prior : float, default=0.02
        The Dirichlet prior on each topic's words.
    random_state : int, Generator or None
        The seed.

    Returns
    -------
    X : sparse matrix of shape (n_documents, n_words)
        Word counts.
    truth : Bunch
        ``components`` (topics x words) and ``proportions`` (documents x topics).
    """
    rng = np.random.default_rng(random_state)
    shapes = np.broadcast_to(alpha, (n_documents, n_components))
    return _draw_corpus(shapes, n_words, document_length, topic_word_prior, rng)


def make_flexible_corpus(
    n_documents: int = 500,
    n_words: int = 1000,
    n_components: int = 10,
    document_length: int = 100,
    *,
    alpha: Any = 0.5,
    tau: Any = 10.0,
    p: Any = None,
    topic_word_prior: float = 0.02,
    random_state: Any = None,
) -> tuple[sparse.csr_matrix, Bunch]:
    """Draw a corpus from flexible LDA.

    A document draws a cluster from `p` (uniform by default), which adds `tau` to that topic's
    `alpha`. The rest is as in :func:`make_lda_corpus`, and the truth also holds ``clusters``.
    """
    rng = np.random.default_rng(random_state)
    clusters = rng.choice(n_components, n_documents, p=p)
    shapes = np.add(alpha, np.multiply(tau, clusters[:, None] == np.arange(n_components)))
    return _draw_corpus(shapes, n_words, document_length, topic_word_prior, rng, clusters=clusters)


def make_hdp_corpus(
    n_documents: int = 500,
    n_words: int = 1000,
    n_components: int | None = None,
    document_length: int = 100,
    *,
    alpha: float = 1.0,
    gamma: float = 5.0,
    topic_word_prior: float = 0.02,
    random_state: Any = None,
) -> tuple[sparse.csr_matrix, Bunch]:
    """Draw a corpus from the hierarchical Dirichlet process.

    The topics' weights break a stick with concentration `gamma`, into `n_components` pieces or,
    by default, until less than one token's share is left. Proportions are Dirichlet(`alpha` x
    weights). The rest is as in :func:`make_lda_corpus`, and the truth also holds ``topic_weight``.
    """
    rng = np.random.default_rng(random_state)
    n_components = n_components or 1 + rng.poisson(gamma * np.log(n_documents * document_length))
    left = np.cumprod(np.r_[1, rng.beta(gamma, 1, n_components - 1), 0])
    weight = left[:-1] - left[1:]
    shapes = np.broadcast_to(alpha * weight, (n_documents, n_components))
    return _draw_corpus(
        shapes, n_words, document_length, topic_word_prior, rng, topic_weight=weight
    )


def make_focused_corpus(
    n_documents: int = 500,
    n_words: int = 1000,
    n_components: int | None = None,
    document_length: int | None = 100,
    *,
    alpha: float = 3.0,
    gamma: float = 5.0,
    topic_presence: Any = None,
    topic_weight: Any = None,
    topic_word_prior: float = 0.02,
    random_state: Any = None,
) -> tuple[sparse.csr_matrix, Bunch]:
    """Draw a corpus from the focused topic model.

    A document has `alpha` topics on average, and at least one. Their presence probabilities come
    from the Indian buffet process or, given `n_components`, are of similar size, so that every
    topic can be found. Their weights are Gamma(`gamma`, 1). `topic_presence` and `topic_weight`
    replace those draws. ``document_length=None`` draws the lengths too, as in the paper.

    The rest is as in :func:`make_lda_corpus`. The truth also holds ``topic_presence``,
    ``topic_weight`` and ``presence`` (documents x topics).
    """
    rng = np.random.default_rng(random_state)
    if topic_presence is not None:
        pi = np.asarray(topic_presence, float)
    elif n_components is None:
        span = np.log(100 * n_documents)
        pi = np.sort(np.exp(-rng.uniform(0, span, 1 + rng.poisson(alpha * span))))[::-1]
    else:
        pi = min(0.5, alpha / n_components) * rng.uniform(0.5, 1.5, n_components)
    phi = rng.standard_gamma(gamma, len(pi)) if topic_weight is None else np.asarray(topic_weight)
    if not pi.any():
        raise ValueError("topic_presence must have a positive value.")
    presence = np.zeros((n_documents, len(pi)), bool)
    while (empty := ~presence.any(axis=1)).any():
        presence[empty] = rng.random((empty.sum(), len(pi))) < pi
    shapes = presence * np.maximum(phi, 1e-12)
    lengths = document_length or rng.negative_binomial(shapes.sum(axis=1), 0.5)
    truth = {"topic_presence": pi, "topic_weight": phi, "presence": presence}
    return _draw_corpus(shapes, n_words, lengths, topic_word_prior, rng, **truth)


def _draw_corpus(
    shapes: np.ndarray,
    n_words: int,
    lengths: Any,
    topic_word_prior: float,
    rng: np.random.Generator,
    **truth: np.ndarray,
) -> tuple[sparse.csr_matrix, Bunch]:
    n_documents, n_components = shapes.shape
    components = _draw_dirichlet(np.full((n_components, n_words), topic_word_prior), rng)
    proportions = _draw_dirichlet(shapes, rng)
    counts = rng.multinomial(lengths, proportions).T
    documents = np.concatenate([np.repeat(np.arange(n_documents), n) for n in counts])
    words = np.concatenate(
        [rng.choice(n_words, n.sum(), p=p) for n, p in zip(counts, components, strict=True)]
    )
    X = sparse.csr_matrix(
        (np.ones(len(words), np.int64), (documents, words)), (n_documents, n_words)
    )
    return X, Bunch(components=components, proportions=proportions, **truth)


def _draw_dirichlet(shapes: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """One draw per row, in logs, since the gamma variates of tiny shapes round to zero."""
    with np.errstate(divide="ignore"):
        logs = np.log(rng.standard_gamma(shapes + 1)) - rng.exponential(size=shapes.shape) / shapes
    draws = np.exp(logs - logs.max(axis=1, keepdims=True))
    return draws / draws.sum(axis=1, keepdims=True)
