"""From the vocabulary options to a vectorizer, and from texts to word counts."""

import re
from argparse import Namespace
from pathlib import Path
from typing import Any

from ..text import TextVectorizer
from ..text._languages import NEGATIONS, function_words
from ..text._vectorizer import WITHHELD
from ._messages import with_option_names
from ._text import read_lines

# "#" is the usual mark, and "|" that of Snowball's lists. "c#" is no comment.
_COMMENT = re.compile(r"^\s*(?:#|//).*|\s#(?:\s.*|$)|(?:^|\s)\|.*")


def make_vectorizer(options: Namespace) -> TextVectorizer:
    lists = [choice.lower() for choice in options.stop_words or ()]
    language = options.language or next((each for each in lists if each in NEGATIONS), "english")
    # Naming other lists replaces English, but not a language that was asked for.
    drops_function = language in lists or not lists or (options.language and "none" not in lists)
    return TextVectorizer(
        language=language,
        stop_words=_read_stop_words(options, language),
        keep_function_words=not drops_function,
        stem=options.stem,
        phrases=options.phrases,
        token_pattern=options.token_pattern,
        min_df=options.min_documents or "auto",
        max_df=options.max_share or "auto",
        max_features=options.max_words,
    )


def renew_stop_words(vectorizer: Any, options: Namespace) -> None:
    """Give a loaded vectorizer the stop words that its file does not hold."""
    if options.stop_words:
        if not isinstance(vectorizer, TextVectorizer):
            raise ValueError(f"{options.model} holds its own stop words: leave --stop-words out.")
        vectorizer.stop_words = _read_stop_words(options, vectorizer.language)
    elif vectorizer.stop_words == WITHHELD:
        raise ValueError(
            f"{options.model} was fitted with stop words, which a saved model does not hold. Give "
            "them again with --stop-words FILE, or let them in with --stop-words none."
        )


def _read_stop_words(options: Namespace, language: str | None) -> list[str] | None:
    """The entries of the lists, other than that of the vectorizer's own language."""
    entries: set[str] = set()
    for choice in options.stop_words or ():
        if choice.lower() in ("none", language):
            continue
        if choice.lower() in NEGATIONS:
            entries.update(function_words(choice.lower()))
        elif Path(choice).exists():
            lines = read_lines(Path(choice), options.encoding)
            entries.update(_COMMENT.sub("", line) for line in lines)
        else:
            raise ValueError(
                f"--stop-words {choice} is not a file, none, or one of {', '.join(NEGATIONS)}."
            )
    return sorted(entries) or None


def count_words(vectorizer: TextVectorizer, texts: list[str]) -> Any:
    try:
        return vectorizer.fit_transform(texts)
    except ValueError as error:
        raise ValueError(with_option_names(error)) from None
