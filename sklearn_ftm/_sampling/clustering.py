"""A quick clustering of the documents, from which a chain starts.

From a random start, topics take hundreds of sweeps to share out the themes, and often do so badly.
"""

from dataclasses import dataclass

import numpy as np

from .._engine import kernels
from .._utils.threads import WORK_PER_CALL, Threads, work
from .corpus import Corpus
from .document_prior import padded

_MOST_PASSES = 3
_ENOUGH_TOKENS = 2**24


def count_passes(n_tokens: int) -> int:
    """The passes are serial, and a large corpus settles the clusters within its first."""
    return min(_MOST_PASSES, max(1, _ENOUGH_TOKENS // n_tokens))


@dataclass
class Centroids:
    sums: np.ndarray  # words x padded clusters: the sums of their documents' vectors
    squares: np.ndarray  # the squared length of each sum

    def __sizeof__(self) -> int:
        return self.sums.nbytes

    @classmethod
    def empty(cls, n_words: int, n_clusters: int) -> "Centroids":
        return cls(np.zeros((n_words, padded(n_clusters)), np.float32), np.zeros(n_clusters))

    def improve(
        self,
        corpus: Corpus,
        clusters: np.ndarray,
        are_new: bool,
        rng: np.random.Generator,
        threads: Threads,
    ) -> None:
        """Move each document in turn to its best cluster. New ones are not in the sums yet."""
        if are_new:
            clusters.fill(len(self.squares))
        word_counts = corpus.vocabulary.counts
        rarity = np.log1p(word_counts.sum() / word_counts).astype(np.float32)
        n_calls = 1 + work(corpus.n_tokens, len(self.squares)) // WORK_PER_CALL
        for order in np.array_split(rng.permutation(corpus.n_documents), n_calls):
            threads.check()
            kernels.improve_clusters(
                corpus.offsets, corpus.words, rarity, order, clusters, self.sums, self.squares
            )
