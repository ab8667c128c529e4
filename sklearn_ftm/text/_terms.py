"""What is counted: content words and phrases, with the forms of each under one key."""

import math
from array import array
from collections import Counter, defaultdict
from collections.abc import Callable, Container, Iterator
from functools import cache, lru_cache
from itertools import chain, count, filterfalse, pairwise
from sys import intern
from typing import NamedTuple

import numpy as np
import regex
from scipy import sparse

from ._languages import NEGATIONS, function_words, stemmer
from ._words import clean, find_words, fold, normalised, without_links

_MOST_PIECES = 2**17  # that are remembered: numbers and links never stop coming
_GAP = ""  # in a list of terms, where no phrase can reach across
_PAUSE = regex.compile(r"\p{P}(?!\S)|\n\s*\n")
_FEWEST_PAIRS = 5
_LEAST_NPMI = 0.5  # halfway from "together by chance" to "never apart"


class Candidate(NamedTuple):
    """A term that might join a vocabulary."""

    spelling: str
    n_documents: int
    n_tokens: int


class Terms:
    """A vectorizer's way of reading. It has no use for the user's stop words, which are private."""

    def __init__(
        self,
        language: str | None,
        keep_function: bool,
        stem: bool,
        phrases: bool,
        pattern: str | None,
    ) -> None:
        self._language, self._phrases = language, phrases
        self._find = find = find_words if pattern is None else _finder(pattern)
        skipped = set() if keep_function else set(map(fold, function_words(language)))
        self._is_skipped = is_skipped = cache(lambda word: fold(word) in skipped)
        self._negations = NEGATIONS.get(language or "", "").split()
        self.key: Callable[[str], str] = cache(fold)
        if stem and language:
            root = cache(stemmer(language))
            self.key = cache(lambda term: fold(" ".join(map(root, term.split(" ")))))

        def content(text: str) -> tuple[str, ...]:  # not a method, or its cache would outlive us
            return tuple(map(intern, filterfalse(is_skipped, find(without_links(text)))))

        self._content, self._content_of_piece = content, lru_cache(_MOST_PIECES)(content)

    def words(self, text: str) -> list[str]:
        return self._find(clean(text, self._language))

    def split(self, text: str) -> list[str]:
        """The terms of a text, before its pairs are joined."""
        if self._phrases:
            clauses = map(self._find, _PAUSE.split(clean(text, self._language)))
            return [intern(term) for words in clauses for term in self._negated(words)]
        text = normalised(text, self._language)
        if self._find is not find_words:
            return list(self._content(text))
        # No word or link of ours spans a space, so each distinct piece between spaces is read once.
        pieces = text.replace("\n", " ").split(" ")
        return list(chain.from_iterable(map(self._content_of_piece, pieces)))

    def _negated(self, words: list[str]) -> Iterator[str]:
        negation, reach = "", 0
        for word in words:
            if word in self._negations:
                negation, reach = word, 2  # "not very easy" is "not easy"
                yield _GAP
            elif self._is_skipped(word):
                reach -= 1
                yield _GAP
            elif reach > 0:
                reach = 0
                yield from (f"{negation} {word}", _GAP)
            else:
                yield word
        yield _GAP

    def join(self, terms: list[str], known: Container[str]) -> list[str]:
        """The terms, with the pairs whose keys are `known` made one."""
        if not self._phrases:
            return terms
        joined = [_GAP]
        for term in terms:
            if term and joined[-1] and f"{self.key(joined[-1])} {self.key(term)}" in known:
                joined[-1:] = [f"{joined[-1]} {term}", _GAP]
            else:
                joined.append(term)
        return [term for term in joined if term]

    def find_pairs(self, documents: list[list[str]]) -> set[str]:
        """The keys of neighbours that meet far more often than chance would have it."""
        if not self._phrases:
            return set()
        keys = [self.key(term) for term in chain.from_iterable(documents)]
        singles = Counter(key for key in keys if key)
        total = singles.total()
        return {
            f"{first} {second}"
            for (first, second), n in Counter(pairwise(keys)).items()
            if n >= _FEWEST_PAIRS and first and second and first != second
            if math.log(n * total / (singles[first] * singles[second]))
            >= _LEAST_NPMI * math.log(total / n)
        }

    def tally(self, documents: list[list[str]], known: Container[str]) -> "Tally":
        """Count the documents' terms, after `join`."""
        numbers: dict[str, int] = defaultdict(count().__next__)
        tokens, ends = array("i"), [0]
        for terms in documents:
            tokens.extend(map(numbers.__getitem__, self.join(terms, known)))
            ends.append(len(tokens))
        counts = np.ones(len(tokens), np.int32), np.asarray(tokens), ends
        X = sparse.csr_matrix(counts, (len(ends) - 1, len(numbers)))
        return Tally(X, list(numbers), list(map(self.key, numbers)))


class Tally(NamedTuple):
    """The counts of every spelling in some documents."""

    X: sparse.csr_matrix
    spellings: list[str]
    keys: list[str]

    def by_key(self, columns: dict[str, int], n_columns: int) -> sparse.csr_matrix:
        """The counts of the keys that have a column."""
        X = self._merged(columns, n_columns).tocsc().tocsr()  # the quickest way to sort its indices
        return X.astype(np.int64)

    def _merged(self, columns: dict[str, int], n_columns: int) -> sparse.csr_matrix:
        places = np.array([columns.get(key, -1) for key in self.keys], np.int32)
        (known,) = np.nonzero(places >= 0)
        cells = np.ones(len(known), np.int32), (known, places[known])
        return self.X @ sparse.csr_matrix(cells, (len(places), n_columns))

    def candidates(self) -> dict[str, Candidate]:
        """Each key, in its most frequent spelling."""
        ranks = zip((-self.X.sum(axis=0)).A1.tolist(), self.spellings, strict=True)
        best: dict[str, tuple[int, str]] = {}
        for key, rank in zip(self.keys, ranks, strict=True):
            best[key] = min(best.get(key, rank), rank)
        X = self._merged(dict(zip(best, count())), len(best))
        sizes = zip(X.getnnz(axis=0).tolist(), X.sum(axis=0).A1.tolist(), strict=True)
        return {key: Candidate(best[key][1], *size) for key, size in zip(best, sizes, strict=True)}


def _finder(pattern: str) -> Callable[[str], list[str]]:
    try:
        compiled = regex.compile(pattern)
    except regex.error as error:
        raise ValueError(f"token_pattern is not valid: {error}") from None
    if compiled.groups > 1:
        raise ValueError("token_pattern is not valid: it may capture one group at most.")
    return lambda text: [word for word in compiled.findall(text) if word]
