"""From texts to word counts, with defaults that suit the number of documents."""

import math
import re
from argparse import Namespace
from collections.abc import Callable
from pathlib import Path
from typing import Any

from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS, CountVectorizer

from ._text import read_text

# A letter and more, but not the "don" of "don't" or the "ve" of "we've", which stop lists miss.
WORD = r"\b(?!(?<=['\u2019])(?:ll|re|ve)\b)[^\W\d_]\w+\b(?!['\u2019]t\b)"
# Up to this many documents: the fewest that a word must be in, and the largest share.
_WORD_LIMITS = {9: (1, 1.0), 99: (2, 0.9), 1999: (2, 0.5), math.inf: (5, 0.5)}


def count_words(texts: list[str], options: Namespace) -> tuple[CountVectorizer, Any]:
    least, share = next(limits for size, limits in _WORD_LIMITS.items() if len(texts) <= size)
    least, share = options.min_documents or least, options.max_share or share
    vectorizer = CountVectorizer(
        token_pattern=options.token_pattern,
        min_df=least,
        max_df=share,
        max_features=options.max_words,
    )
    try:
        tokenize = vectorizer.build_tokenizer()
    except (re.error, ValueError) as error:
        raise ValueError(f"--token-pattern is not valid: {error}") from None
    vectorizer.set_params(stop_words=_stop_words(options.stop_words, options.encoding, tokenize))
    try:
        return vectorizer, vectorizer.fit_transform(texts)
    except ValueError:
        raise ValueError(
            f"No words are left: apart from stop words, none is in at least {least} and at most "
            f"{share:.0%} of the {len(texts):,} documents. Check --text-column and --encoding, "
            "or change --min-documents, --max-share or --stop-words."
        ) from None


def _stop_words(
    choices: list[str] | None, encoding: str, tokenize: Callable[[str], list[str]]
) -> list[str] | str | None:
    if choices is None:
        return "english"
    words: set[str] = set()
    for choice in choices:
        if choice.lower() == "english":
            words.update(ENGLISH_STOP_WORDS)
        elif choice.lower() != "none":
            if not Path(choice).exists():
                raise ValueError(f"--stop-words {choice} is not english, none or a file.")
            words.update(tokenize(read_text(Path(choice), encoding).lower()))
    return sorted(words) or None
