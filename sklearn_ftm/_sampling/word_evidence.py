"""What the words say for keeping two topics apart."""

import numpy as np
from numpy.polynomial import chebyshev

from .._engine import kernels
from .._utils.memory import pieces
from .._utils.threads import Threads
from .document_prior import padded
from .word_prior import WordPrior

_WORDS_PER_TASK = 2048
_TOPICS_PER_STEP = 128
# What a topic's own tokens give is smooth in the log of its share, so a few shares tell the rest.
_NODES = chebyshev.chebpts1(16)
_TO_COEFFICIENTS = np.linalg.inv(chebyshev.chebvander(_NODES, len(_NODES) - 1))


def word_evidence(
    table: np.ndarray, sizes: np.ndarray, word_prior: WordPrior, threads: Threads
) -> np.ndarray:
    """For each pair, the log Bayes factor of two topics against one, given the tokens' topics."""
    n_topics, span, sizes = len(sizes), padded(len(sizes)), sizes.clip(1)
    middle = -np.log1p(sizes.max() / sizes.min()) / 2  # of the logs of all shares
    shares = np.exp(middle * (1 + _NODES)).astype(np.float32)
    concentrations = 2 * word_prior.eta  # between topics of one size, that is the model's own prior

    def task(first: int) -> np.ndarray:
        sums = np.zeros((span, len(shares)), np.float32), np.zeros((span, span), np.float32)
        last = min(first + _WORDS_PER_TASK, len(table))
        kernels.add_word_evidence(table, concentrations, shares, first, last, *sums)
        return np.hstack(sums, dtype=np.float64)

    sums = threads.sum(task, range(0, len(table), _WORDS_PER_TASK))
    coefficients = _TO_COEFFICIENTS @ sums[:n_topics, : len(shares)].T
    evidence = sums[:n_topics, len(shares) :][:, :n_topics]
    for rows in pieces(n_topics, _TOPICS_PER_STEP):
        places = -np.log1p(sizes / sizes[rows, None]) / middle - 1
        evidence[rows] += chebyshev.chebval(places, coefficients[:, rows, None], tensor=False)
    return evidence + evidence.T
