"""Documents from a folder of text files."""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from ._columns import Document
from ._messages import tell_count
from ._text import read_lines

_SUFFIXES = (".txt", ".text", ".md", ".markdown")


def folder_documents(folder: Path, encoding: str) -> Iterator[Document]:
    skipped = []
    for file in sorted(_entries(folder, folder.resolve(), set())):
        name = file.relative_to(folder)
        text = _text_of(file, encoding)
        if text is None:
            skipped.append(name.as_posix())
        else:
            groups = {"group": name.parts[0]} if len(name.parts) > 1 else {}
            yield Document(text, name.as_posix(), groups)
    tell_count("Left out, as not text files or as links to what is already read", skipped)


def _text_of(file: Path, encoding: str) -> str | None:
    if not file.is_file():
        return None
    if file.suffix.lower() in _SUFFIXES:
        return "".join(read_lines(file, encoding))
    if not file.suffix:
        with suppress(ValueError):  # it may be a program
            text = "".join(read_lines(file, encoding))
            return None if "\0" in text else text
    return None


def _entries(folder: Path, root: Path, followed: set[Path]) -> Iterator[Path]:
    """All that is not hidden, at any depth. A link is entered unless it would repeat files."""
    # Unlike Path.rglob, this fails on a folder that it cannot read.
    with os.scandir(folder) as entries:
        visible = sorted(Path(entry) for entry in entries if not entry.name.startswith("."))
    for entry in visible:
        if entry.is_dir() and entry.is_symlink():
            target = entry.resolve()
            read = (root, *followed)
            if any(target.is_relative_to(each) or each.is_relative_to(target) for each in read):
                yield entry
                continue
            followed.add(target)
        yield from _entries(entry, root, followed) if entry.is_dir() else [entry]
