"""From a file's bytes to tidy text."""

import re
import unicodedata
from collections.abc import Collection
from pathlib import Path

from ._messages import tell_count

_COLOUR_CODE = re.compile(r"\x1b\[[\d;]*m")  # in logs; its "m" would join the next word


def read_lines(path: Path, encoding: str) -> list[str]:
    try:
        text = path.read_text(encoding)
    except LookupError:
        raise ValueError(f"--encoding {encoding} is not a known text encoding.") from None
    except UnicodeError as error:
        raise ValueError(
            f"{path} is not {encoding} text ({error}). Name its encoding, as in "
            "--encoding cp1252 (Western Windows) or --encoding utf-16."
        ) from None
    # Files that were joined have byte-order marks inside too.
    return [line.removeprefix("\ufeff") + "\n" for line in text.split("\n")]


def filled_lines(lines: list[str]) -> list[tuple[int, str]]:
    """The lines that are not empty, each with its number in the file."""
    filled = {number: line for number, line in enumerate(lines, 1) if line.strip()}
    tell_count("Left out, as empty lines", gaps(filled))
    return list(filled.items())


def gaps(numbers: Collection[int]) -> list[int]:
    """The numbers from 1 to the largest that are not among these."""
    return [number for number in range(1, max(numbers, default=0)) if number not in numbers]


def tidy(text: str) -> str:
    """One spelling for accented letters, and no lone surrogates, which cannot be written."""
    text = _COLOUR_CODE.sub("", text).strip().encode(errors="replace").decode()
    return unicodedata.normalize("NFC", text)
