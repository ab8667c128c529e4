"""Clustering short documents by the words that lead the topics.

A likelihood gives every token an equal say. But the subject of a title is mostly in one frequent
keyword, and its rare words add noise. A cosine weighs each word by how far it leads a topic.
"""

import numpy as np
from scipy import sparse

from .._utils.memory import pieces
from .topics import Topics

_POWER = 12  # of the cosine, over the document's tokens: a long one needs no help
_CELLS_PER_STEP = 2**18


def topic_lengths(topics: Topics) -> np.ndarray:
    return np.sqrt(np.einsum("wk,wk->k", *[topics.components.T] * 2, dtype=np.float64))


def lean_to_leading_words(
    chances: np.ndarray, X: sparse.csr_array, topics: Topics, lengths: np.ndarray
) -> np.ndarray:
    """Give the highest chance, in place, to the cluster that is best by chance and cosine together.

    The two exchange their chances, since the product would be far too sure of itself.
    """
    for rows in pieces(X.shape[0], max(1, _CELLS_PER_STEP // len(topics))):
        seen = X[rows].astype(np.float32)
        seen.data *= topics.word_counts[seen.indices] > 0
        n_tokens = seen.sum(axis=1)[:, None]
        cosines = (seen.sqrt() @ topics.components.T / lengths).clip(1e-30)
        part, each = chances[rows], np.arange(len(cosines))
        powers = _POWER / n_tokens.clip(1) * (n_tokens > 0)
        with np.errstate(divide="ignore"):
            best = (np.log(part) + powers * np.log(cosines)).argmax(axis=1)
        top = part.argmax(axis=1)
        part[each, best], part[each, top] = part[each, top], part[each, best]
    return chances
