"""From a folder or a file, as people save them, to documents."""

import os
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from ._columns import Columns, Document
from ._json import json_documents
from ._table import SEPARATORS, Table
from ._text import read_lines, read_text, tidy

FORMATS = {
    ".txt": "lines",
    ".csv": "table",
    ".tsv": "table",
    ".tab": "table",
    ".jsonl": "jsonl",
    ".json": "jsonl",
    ".ndjson": "jsonl",
}


@dataclass
class Documents:
    texts: list[str] = field(default_factory=list)
    ids: list[str] = field(default_factory=list)
    groups: list[str] | None = None


@dataclass(frozen=True)
class Reader:
    """The input options of the command line."""

    format: str | None = None
    encoding: str = "utf-8"
    text_column: str = "text"
    id_column: str | None = None
    group_column: str | None = None
    literal_quotes: bool = False

    def read(self, path: Path) -> Documents:
        found = list(self._documents(path))
        if not found:
            raise ValueError(f"{path} holds no {'.txt files' if path.is_dir() else 'documents'}.")
        documents = Documents()
        for number, (text, name, _) in enumerate(found, 1):
            documents.texts.append(tidy(text))
            documents.ids.append(str(number) if name is None else tidy(name))
        if self.group_column or any(each.group for each in found):
            documents.groups = [tidy(each.group or "") for each in found]
        return documents

    def _documents(self, path: Path) -> Iterable[Document]:
        if not path.exists():
            raise ValueError(f"{path} does not exist.")
        kind = "folder" if path.is_dir() else self.format or FORMATS.get(path.suffix.lower())
        if kind is None:
            raise ValueError(
                f"{path} does not end in {', '.join(FORMATS)}. Save a spreadsheet as CSV, unpack "
                "a compressed file, or name the format with --format."
            )
        columns = Columns(self.text_column, self.id_column, self.group_column)
        if kind in ("folder", "lines") and columns != Columns():
            raise ValueError(
                f"{path} is read as plain text, without columns. For a table, use --format table."
            )
        if kind == "folder":
            return self._folder(path)
        lines = read_lines(path, self.encoding)
        if kind == "table":
            return Table(path, lines, columns, self.literal_quotes).documents()
        if kind == "jsonl":
            return json_documents(path, lines, columns)
        return self._plain_lines(path, lines)

    def _folder(self, folder: Path) -> Iterator[Document]:
        for file in sorted(_text_files(folder)):
            name = file.relative_to(folder)
            group = name.parts[0] if len(name.parts) > 1 else None
            yield Document(read_text(file, self.encoding), name.as_posix(), group)

    def _plain_lines(self, path: Path, lines: list[str]) -> list[Document]:
        lines = [line for line in lines if line.strip()]
        # Excel saves tab-separated tables as .txt.
        cells = re.split(f"[{SEPARATORS}]", lines[0]) if lines and not self.format else []
        if len(cells) > 1 and Columns().has_text(cells):
            raise ValueError(
                f"{path} starts like a table. Use --format table, or --format lines to read "
                "each line as a document."
            )
        return [Document(line) for line in lines]


def _text_files(folder: Path) -> Iterator[Path]:
    # Unlike Path.rglob, this fails on a folder that it cannot read.
    with os.scandir(folder) as entries:
        visible = [entry for entry in entries if not entry.name.startswith(".")]
    for entry in visible:
        if entry.is_dir(follow_symlinks=False):
            yield from _text_files(Path(entry))
        elif entry.name.lower().endswith(".txt"):
            yield Path(entry)
