"""What the command line may narrow or widen, and the corpora cut down to match."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product
from math import inf
from pathlib import Path

import numpy as np
from scipy import sparse

from .. import corpora

Case = tuple[str, int]  # a corpus and a number of topics

_QUICK_TOKENS = 10_000
_QUICK_TEXTS = 400
_QUICK_TOPICS = 100


@dataclass(frozen=True)
class Options:
    """None leaves the corpora or the numbers of topics to each section."""

    chosen_corpora: list[str] | None = None
    chosen_topics: list[int] | None = None
    earlier: Path | None = None
    quick: bool = False

    def cases(self, defaults: Sequence[Case]) -> list[Case]:
        chosen = (
            case
            for corpus, n_topics in defaults
            for case in product(self.chosen_corpora or [corpus], self.chosen_topics or [n_topics])
        )
        cases = [case for case in dict.fromkeys(chosen) if corpora.available([case[0]])]
        return [case for case in cases if case[1] <= _QUICK_TOPICS] if self.quick else cases

    def sample(self, corpus: str, n_tokens: float = inf) -> sparse.csr_matrix:
        """Return a corpus, or random documents of it without the words that are rare in those."""
        X = corpora.load(corpus).X
        n_tokens = _QUICK_TOKENS if self.quick else n_tokens
        if X.sum() <= n_tokens:
            return X
        X = X[np.random.default_rng(0).permutation(X.shape[0])]
        X = X[X.sum(axis=1).A1.cumsum() <= n_tokens]
        X = X[:, X.getnnz(axis=0) >= (1 if self.quick else 5)]
        return X[X.getnnz(axis=1) > 0]

    def split(self, corpus: str) -> corpora.Split:
        data = corpora.load(corpus)
        return corpora.Dataset(self.sample(corpus), data.words, data.labels).split()

    def texts(self, n_texts: int | None = None) -> tuple[list[str], np.ndarray]:
        """Return posts of 20 Newsgroups in a random order, and their groups."""
        texts, labels = corpora.read_texts("20newsgroups")
        rows = np.random.default_rng(0).permutation(len(texts))[:n_texts]
        rows = rows[:_QUICK_TEXTS] if self.quick else rows
        return [texts[row] for row in rows], labels[rows]
