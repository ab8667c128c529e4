"""Finding topics that only hold a little of the others, which no merge of two explains.

The rare words that such a topic has come to own make it seem worth its price. But it takes little
of its documents, and its top words are those of the other topics.
"""

import numpy as np

from .._sampling.chain import Chain
from . import schedule

_EM_STEPS = 16


def find_leftovers(chain: Chain) -> np.ndarray:
    """Whether each topic is one."""
    n_documents, shares = chain.count_presence()
    dominance = shares / n_documents.clip(1)
    # Stop words may lead every topic, so only the light ones are judged by their top words.
    is_light = dominance < np.median(dominance) / schedule.UNUSUAL
    is_widespread = n_documents > np.median(n_documents) * schedule.UNUSUAL
    found = (n_documents > 0) & (is_light | is_widespread & (dominance < np.median(dominance)))
    counts, sizes, others = chain.word_counts(), chain.sizes, ~found
    for topic in np.flatnonzero(found):
        by_word = counts[:, [topic]].toarray()[:, 0].astype(np.float64)
        top = np.argsort(-by_word, kind="stable")[: schedule.TOP_WORDS]
        table = counts[top].toarray().astype(np.float64)
        table = np.vstack([table, sizes - table.sum(axis=0)])  # all other words count as one
        # Smoothed evenly, a topic with few tokens would seem to hold these very words.
        totals = table.sum(axis=1, keepdims=True) + 1
        table += totals / totals.sum()
        own, shares = table[:, topic], table / table.sum(axis=0)
        gain = np.sum(own * np.log(shares[:, topic] / _best_mixture(own, shares[:, others])))
        found[topic] = gain < schedule.LEAST_TOP_GAIN * own[:-1].sum()
    # Nor can more topics be told apart than there are documents.
    found[np.argsort(-dominance, kind="stable")[chain.n_documents :]] = True
    return found


def _best_mixture(counts: np.ndarray, topics: np.ndarray) -> np.ndarray:
    """The words' probabilities under the mixture of words x topics that fits these counts best."""
    weights = np.full(topics.shape[1], 1 / topics.shape[1])
    for _ in range(_EM_STEPS):
        weights *= counts / (topics @ weights) @ topics / counts.sum()
    return topics @ weights
