"""The vectorizer for real text."""

import math
import warnings
from collections.abc import Callable, Iterable
from functools import partial
from numbers import Integral
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.utils.validation import check_is_fitted

from .._utils.sklearn import Interval, StrOptions
from ._languages import LANGUAGES, NEGATIONS
from ._terms import Candidate, Terms
from ._words import check_spaces, clean

WITHHELD = "withheld"  # the stop_words of a loaded vectorizer, since a file does not hold them
# Up to this many documents: the fewest that a word must be in, and the largest share.
_WORD_LIMITS = {9: (1, 1.0), 99: (2, 0.9), 1999: (2, 0.5), math.inf: (5, 0.5)}
_UNSPACED_SHARE = 0.2


class TextVectorizer(CountVectorizer):
    """Count the words of real text, as the command line does.

    It finds whole words in any script, gives their spellings one column, and drops markup, links,
    numbers and function words. Chinese, Japanese and Thai need spaces between their words first.

    Parameters
    ----------
    language : str or None, default="english"
        Whose function words to drop and whose stems to use, such as "french". None is no language.
    stop_words : list of str, default=None
        More words to drop, such as names. :func:`~sklearn_ftm.save` does not store them.
    keep_function_words : bool, default=False
        Whether to count words like "the".
    stem : bool, default=False
        Whether to count the forms of a word as one, which is shown in its most frequent form.
    phrases : bool, default=False
        Whether frequent pairs, like "credit card", and negated words, like "not easy", count as
        one word in place of their parts.
    token_pattern : str, default=None
        A regular expression for a word of the cleaned text, in place of the built-in rule.
    min_df : "auto", int or float, default="auto"
        Drop words in fewer documents than this number or share. "auto" is 1 below 10 documents, 2
        below 2,000, and then 5.
    max_df : "auto", int or float, default="auto"
        Drop words in more documents than this number or share. "auto" is 1.0 below 10 documents,
        0.9 below 100, and then 0.5.
    max_features : int or None, default=50000
        Keep only this many of the most frequent words.

    Attributes
    ----------
    vocabulary_ : dict
        The column of each word.
    common_words_ : list of str
        The words that `max_df` dropped.

    Examples
    --------
    >>> from sklearn_ftm.text import TextVectorizer
    >>> texts = ["<b>Cards</b> aren't easy", "My card: https://example.org/1", "An easy card"]
    >>> TextVectorizer(stem=True, phrases=True).fit(texts).get_feature_names_out().tolist()
    ['card', 'easy', 'not easy']
    """

    _parameter_constraints: dict[str, list] = {
        "language": [StrOptions(set(LANGUAGES)), None],
        "stop_words": [StrOptions({WITHHELD}), list, tuple, set, frozenset, None],
        "keep_function_words": ["boolean"],
        "stem": ["boolean"],
        "phrases": ["boolean"],
        "token_pattern": [str, None],
        "min_df": [StrOptions({"auto"}), *CountVectorizer._parameter_constraints["min_df"]],
        "max_df": [StrOptions({"auto"}), *CountVectorizer._parameter_constraints["max_df"]],
        "max_features": [Interval(Integral, 1, None, closed="left"), None],
    }
    # The options of CountVectorizer that its inherited methods read.
    vocabulary, fixed_vocabulary_, binary, dtype = None, False, False, np.int64
    input, encoding, decode_error = "content", "utf-8", "strict"

    def __init__(
        self,
        *,
        language: str | None = "english",
        stop_words: Any = None,
        keep_function_words: bool = False,
        stem: bool = False,
        phrases: bool = False,
        token_pattern: str | None = None,
        min_df: Any = "auto",
        max_df: Any = "auto",
        max_features: int | None = 50_000,
    ) -> None:
        self.language = language
        self.stop_words = stop_words
        self.keep_function_words = keep_function_words
        self.stem = stem
        self.phrases = phrases
        self.token_pattern = token_pattern
        self.min_df = min_df
        self.max_df = max_df
        self.max_features = max_features

    def fit_transform(self, raw_documents: Iterable[Any], y: object = None) -> sparse.csr_matrix:
        """Learn the vocabulary, and count its words.

        Parameters
        ----------
        raw_documents : iterable of str
            The texts. None and NaN are empty texts.
        y : None
            Ignored.

        Returns
        -------
        sparse matrix of shape (n_documents, n_words)
            The counts.
        """
        terms = self._terms()
        lacks_list = self.language not in (None, *NEGATIONS)
        if lacks_list and not (self.keep_function_words or self.stop_words):
            warnings.warn(
                f"No function words are known for {self.language}. Give them as stop words.",
                stacklevel=2,
            )
        is_stopped = self._stop_test(terms)
        documents = self._split(raw_documents, terms, _UNSPACED_SHARE)
        pairs = {pair for pair in terms.find_pairs(documents) if not is_stopped(pair)}
        tally = terms.tally(documents, pairs)
        allowed = [each for key, each in tally.candidates().items() if not is_stopped(key)]
        least, most = document_limits(self, len(documents))
        kept = [each for each in allowed if least <= each.n_documents <= most]
        if not kept:
            raise ValueError(
                f"No words are left: apart from stop words, none is in at least {least:,} and at "
                f"most {most:,} of the {len(documents):,} documents. Change min_df, max_df or "
                "stop_words."
            )
        kept.sort(key=lambda each: (-each.n_tokens, each.spelling))
        words = sorted(each.spelling for each in kept[: self.max_features])
        self.vocabulary_ = {word: column for column, word in enumerate(words)}
        self.common_words_ = sorted(each.spelling for each in allowed if each.n_documents > most)
        columns = self._columns(terms)
        if self.phrases:  # the words of a dropped pair count on their own
            tally = terms.tally(documents, columns)
        return tally.by_key(columns, len(words))

    def transform(self, raw_documents: Iterable[Any]) -> sparse.csr_matrix:
        """Count the words of the vocabulary.

        Parameters
        ----------
        raw_documents : iterable of str
            The texts. None and NaN are empty texts.

        Returns
        -------
        sparse matrix of shape (n_documents, n_words)
            The counts.
        """
        check_is_fitted(self, "vocabulary_")
        terms = self._terms()
        columns = self._columns(terms)
        tally = terms.tally(self._split(raw_documents, terms), columns)
        return tally.by_key(columns, len(self.vocabulary_))

    def build_analyzer(self) -> Callable[[str], list[str]]:
        """Return a function from a text to the words of the vocabulary in it, in order."""
        check_is_fitted(self, "vocabulary_")
        terms = self._terms()
        names = {terms.key(word): word for word in self.vocabulary_}

        def analyze(text: str) -> list[str]:
            keys = map(terms.key, terms.join(terms.split(self._as_text(text)), names))
            return [names[key] for key in keys if key in names]

        return analyze

    def build_preprocessor(self) -> Callable[[str], str]:
        """Return the function that drops markup and links, and gives letters one form."""
        return partial(clean, language=self.language)

    def build_tokenizer(self) -> Callable[[str], list[str]]:
        """Return a function from a text to all its words, function words included."""
        return self._terms().words

    def _terms(self) -> Terms:
        if isinstance(self.stop_words, str) and self.stop_words != WITHHELD:
            raise ValueError(
                f"stop_words must be a list of further words to drop, not {self.stop_words!r}. "
                "The function words of language, English by default, are dropped without it."
            )
        self._validate_params()
        if self.stem and self.language is None:
            raise ValueError("Stems need a language.")
        return Terms(
            self.language, self.keep_function_words, self.stem, self.phrases, self.token_pattern
        )

    def _split(self, texts: Iterable[Any], terms: Terms, unspaced: float = 1) -> list[list[str]]:
        texts = [self._as_text(text) for text in as_list(texts)]
        if self.token_pattern is None:
            check_spaces(texts, unspaced)
        return [terms.split(text) for text in texts]

    def _as_text(self, text: Any) -> str:
        if isinstance(text, str | bytes):
            return self.decode(text)
        if text is None or str(text) in ("nan", "<NA>"):  # how data frames hold a blank answer
            return ""
        raise ValueError(f"A document must be a string, not {type(text).__name__}.")

    def _stop_test(self, terms: Terms) -> Callable[[str], bool]:
        """A function that tells whether a key holds one of the user's stop words."""
        if self.stop_words == WITHHELD:
            raise ValueError(
                "This vocabulary was made with stop words, which a saved model does not hold. To "
                "learn new words, set stop_words again, to the same words or to none."
            )
        keys = {terms.key(word) for entry in self.stop_words or () for word in terms.words(entry)}
        return lambda key: key in keys or not keys.isdisjoint(key.split(" "))

    def _columns(self, terms: Terms) -> dict[str, int]:
        return {terms.key(word): column for word, column in self.vocabulary_.items()}

    def _unknown(self, texts: list[Any]) -> dict[str, Candidate]:
        """The terms that are neither in the vocabulary nor were kept out of it on purpose."""
        terms = self._terms()
        is_stopped = self._stop_test(terms)
        known = set(map(terms.key, [*self.vocabulary_, *self.common_words_]))
        found = terms.tally(self._split(texts, terms, _UNSPACED_SHARE), known).candidates()
        return {
            key: each for key, each in found.items() if key not in known and not is_stopped(key)
        }


def document_limits(vectorizer: CountVectorizer, n_documents: int) -> tuple[int, int]:
    """The fewest and the most of `n_documents` that a word may be in."""
    automatic = next(limits for size, limits in _WORD_LIMITS.items() if n_documents <= size)
    given = vectorizer.min_df, vectorizer.max_df
    limits = [auto if each == "auto" else each for each, auto in zip(given, automatic, strict=True)]
    least, most = (each if isinstance(each, Integral) else each * n_documents for each in limits)
    return math.ceil(float(least)), math.floor(float(most))


def as_list(texts: Any) -> list[Any]:
    """The texts as a list. A string or a table would pass for its letters or its header."""
    if isinstance(texts, str | bytes) or getattr(texts, "ndim", 1) != 1:
        raise ValueError(f"Expected a list or a column of texts, not a {type(texts).__name__}.")
    return list(texts)
