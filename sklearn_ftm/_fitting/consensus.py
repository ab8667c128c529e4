"""Pooling the topics of several short chains, so that the result depends little on the seed."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from statistics import median_low

import numpy as np
from scipy import sparse
from scipy.cluster.hierarchy import fcluster, ward
from scipy.optimize import linear_sum_assignment
from scipy.spatial.distance import squareform

from .._sampling.document_prior import padded
from .._utils.memory import check_memory, pieces

_WORDS_PER_PRODUCT = 1024
MOST_TOPICS = 4096  # every pair of them is compared


def grouping_bytes(n_topics: int) -> int:
    return 20 * n_topics**2


@dataclass
class Pool:
    """The topics that each chain found."""

    counts: list[sparse.csr_array] = field(default_factory=list)  # words x topics
    shapes: list[np.ndarray] = field(default_factory=list)

    def add(self, counts: sparse.csr_array, shapes: np.ndarray) -> bool:
        """Add a chain's topics, and return whether there is room for as many again."""
        self.counts.append(counts)
        self.shapes.append(shapes)
        return sum(map(len, self.shapes)) + len(shapes) <= MOST_TOPICS

    def consensus(self, keeps_order: bool) -> tuple[np.ndarray, np.ndarray]:
        """Group similar topics. Return their padded sums of counts, and shapes in one chain."""
        n_words, n_topics = self.counts[0].shape[0], median_low(map(len, self.shapes))
        n_bytes = max(grouping_bytes(sum(map(len, self.shapes))), 4 * n_words * padded(n_topics))
        check_memory(n_bytes, f"Pooling {len(self.counts)} chains of {n_topics:,} topics")
        tree = ward(self._distances())
        tree[:, 2] = np.arange(1, len(tree) + 1)  # tied heights could give too few groups
        groups = fcluster(tree, n_topics, "maxclust") - 1
        members = np.eye(n_topics, dtype=np.float32)[groups]
        if keeps_order:
            votes = members.reshape(-1, n_topics, n_topics).sum(axis=0)
            members = members[:, linear_sum_assignment(votes, maximize=True)[1]]
        shapes = np.concatenate(self.shapes) @ members / len(self.shapes)
        sums = np.zeros((n_words, padded(n_topics)), np.float32)
        grouping = sparse.csr_array(members)
        for words, counts in self._side_by_side():
            sums[words, :n_topics] = (counts @ grouping).toarray()
        return sums, shapes

    def stability(self, by_word: np.ndarray) -> np.ndarray:
        """For words x topics counts, each topic's mean cosine with a chain's closest topic."""
        if len(self.counts) < 2:
            return np.full(by_word.shape[1], np.nan)
        closest = []
        for counts in self.counts:
            found = counts.T.astype(np.float32)
            lengths = np.sqrt(found.power(2).sum(axis=1)).clip(1)
            closest.append((found @ by_word / lengths[:, None]).max(axis=0))
        lengths = np.sqrt(np.einsum("wk,wk->k", by_word, by_word, dtype=np.float64))
        return (np.mean(closest, axis=0) / lengths.clip(1e-30)).clip(max=1)

    def _distances(self) -> np.ndarray:
        """Hellinger distances between all topics, in which no few common words dominate."""
        products = np.zeros((sum(map(len, self.shapes)),) * 2)
        for _, counts in self._side_by_side():
            roots = np.sqrt(counts.toarray())
            products += roots.T @ roots
        lengths = np.sqrt(products.diagonal()).clip(1)
        products /= lengths
        products /= lengths[:, None]
        return np.sqrt((1 - squareform(products, checks=False)).clip(0))

    def _side_by_side(self) -> Iterator[tuple[slice, sparse.csr_array]]:
        """All chains' counts, for some words at a time."""
        for words in pieces(self.counts[0].shape[0], _WORDS_PER_PRODUCT):
            yield words, sparse.hstack([each[words] for each in self.counts], "csr", np.float32)
