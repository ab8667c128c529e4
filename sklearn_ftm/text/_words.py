"""From a text to its words, in lower case and in one spelling."""

import html
import unicodedata
import warnings

import regex

_ENTITY = regex.compile(r"&(?:amp;)*(#?\w+;)")  # feeds escape twice
# Only what is shaped like a tag. An HTML parser would also swallow "x<y and all that follows".
_MARKUP = regex.compile(
    r"""<(script|style)\b[^<>]*+>(?s:.{0,200000}?)</\1\s*>
    | <!--(?s:.{0,200000}?)-->
    | <[!?](?:doctype|xml)[^<>]*+>
    | </?[a-z][\w:-]*+ (?:\s[^<>=]*+=(?:"[^"<]*+"|[^<>])*+ | \s*+/?) >
    | \x1b\[[\d;]*+m""",
    regex.IGNORECASE | regex.VERBOSE,
)
_LINK = regex.compile(
    r"""(?<![a-z0-9.+_-])(?:
        (?:(?:https?|ftp)://|www\.) [^\s<>"]++
        | [a-z0-9.-]+ \.(?:com|org|gov|edu|co|io|ly|be)/ [^\s<>"]*+
        | [a-z0-9.+_-]++ @ [a-z0-9-]++ (?:\.[a-z0-9-]++)++
    )""",
    regex.VERBOSE,
)
# The two joiners stay, since they are part of Persian and Indic spelling. U+0640 only stretches.
_INVISIBLE = regex.compile(r"\xad\s*|(?![\u200b-\u200d])[\p{Default_Ignorable_Code_Point}\u0640]")
# Normalisation would glue a trademark or footnote sign to its word.
_RAISED = regex.compile(r"[\u2122\u2120\xb9\xb2\xb3\u2070\u2074-\u2079]")
_APOSTROPHE = regex.compile(r"[\u2019\u02bc\xb4]")
_NOT = regex.compile(r"\b[a-z]+n't\b")
# A letter and more. An apostrophe ends a word (l'été, Ann's), except in Cyrillic (Ukrainian).
_WORD = regex.compile(
    r"""(?<![\p{L}\p{M}\p{N}]) (?! [a-z](?!\w) | (?<=')(?:ll|re|ve)\b )
    \p{L} [\p{L}\p{M}\p{N}]*+
    (?: (?: [_\u200c\u200d\u05f4]++ | (?<=\p{Cyrillic})' | (?<=l)\xb7 ) [\p{L}\p{M}\p{N}]++ )*+""",
    regex.VERBOSE,
)
# Longer than a word, in the scripts that are written without spaces.
_CLAUSE = regex.compile(r"[\p{Han}\p{Hiragana}]{6,}|[\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]{20,}")
_LETTER = regex.compile(r"[\p{L}\p{M}]")


def clean(text: str, language: str | None) -> str:
    """The text in lower case, without markup, links or typographic variants of its letters."""
    return without_links(normalised(text, language))


def normalised(text: str, language: str | None) -> str:
    if "&" in text:
        text = _ENTITY.sub(lambda match: html.unescape(f"&{match[1]}"), text)
    text = _MARKUP.sub(" ", text)
    if not text.isascii():
        text = _APOSTROPHE.sub("'", _RAISED.sub(" ", _INVISIBLE.sub("", text)))
        text = unicodedata.normalize("NFKC", text)
        # NFKC takes a Thai and a Lao vowel apart, and lower() a Turkish capital.
        text = text.replace("\u0e4d\u0e32", "\u0e33").replace("\u0ecd\u0eb2", "\u0eb3")
        text = text.replace("İ", "i")
    if language == "turkish":
        text = text.replace("I", "\u0131")
    return text.lower()


def without_links(text: str) -> str:
    return _LINK.sub(" ", text) if "/" in text or "@" in text or "www." in text else text


def find_words(text: str) -> list[str]:
    """The words of a clean text."""
    return _WORD.findall(_NOT.sub("not", text) if "n't" in text else text)


def fold(word: str) -> str:
    """What the spellings of one word share, such as "straße" and "strasse"."""
    return word.casefold().replace("\u200c", "").replace("\u200d", "")


def check_spaces(texts: list[str], tolerated_share: float) -> None:
    """Warn of texts without spaces between their words, and refuse more than a share of them."""
    n_unspaced = sum(map(_lacks_spaces, texts))
    message = (
        f"{n_unspaced:,} of the {len(texts):,} documents have no spaces between their words, as "
        "in Chinese, Japanese or Thai, so whole clauses would count as words. Put spaces in with "
        "a segmenter, such as jieba, fugashi or PyThaiNLP."
    )
    if n_unspaced > tolerated_share * len(texts):
        raise ValueError(message)
    if n_unspaced:
        warnings.warn(message, stacklevel=2)


def _lacks_spaces(text: str) -> bool:
    in_clauses = 0 if text.isascii() else sum(map(len, _CLAUSE.findall(text)))
    return in_clauses > 0 and in_clauses > 0.4 * len(_LETTER.findall(text))
