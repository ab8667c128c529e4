"""From a folder or a file, as people save them, to documents."""

import csv
import json
import os
import re
import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

FORMATS = {
    ".txt": "lines",
    ".csv": "table",
    ".tsv": "table",
    ".tab": "table",
    ".jsonl": "jsonl",
    ".json": "jsonl",
    ".ndjson": "jsonl",
}

_SEPARATORS = ",;\t|"
_NO_SEPARATOR = "\x1f"  # the csv module needs one, even for a single column
_MAX_TITLE_ROWS = 20
_COLOUR_CODE = re.compile(r"\x1b\[[\d;]*m")  # in logs; its "m" would join the next word


class Document(NamedTuple):
    text: str
    id: str | None = None
    group: str | None = None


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
            documents.texts.append(_tidy(text))
            documents.ids.append(str(number) if name is None else _tidy(name))
        if self.group_column or any(each.group for each in found):
            documents.groups = [_tidy(each.group or "") for each in found]
        return documents

    def text(self, path: Path) -> str:
        return _tidy("".join(self._lines(path)))

    def _lines(self, path: Path) -> list[str]:
        try:
            text = path.read_text(self.encoding)
        except LookupError:
            raise ValueError(f"--encoding {self.encoding} is not a known text encoding.") from None
        except UnicodeError as error:
            raise ValueError(
                f"{path} is not {self.encoding} text ({error}). Name its encoding, as in "
                "--encoding cp1252 (Western Windows) or --encoding utf-16."
            ) from None
        # Files that were joined have byte-order marks inside too.
        return [line.removeprefix("\ufeff") + "\n" for line in text.split("\n")]

    def _documents(self, path: Path) -> Iterable[Document]:
        if not path.exists():
            raise ValueError(f"{path} does not exist.")
        kind = "folder" if path.is_dir() else self.format or FORMATS.get(path.suffix.lower())
        if kind == "table":
            return self._table(path)
        if kind == "jsonl":
            return self._json_lines(path)
        if kind is None:
            raise ValueError(
                f"{path} does not end in {', '.join(FORMATS)}. Save a spreadsheet as CSV, unpack "
                "a compressed file, or name the format with --format."
            )
        if self.text_column != "text" or self.id_column or self.group_column:
            raise ValueError(
                f"{path} is read as plain text, without columns. For a table, use --format table."
            )
        return self._folder(path) if kind == "folder" else self._plain_lines(path)

    def _folder(self, folder: Path) -> Iterator[Document]:
        for file in sorted(_text_files(folder)):
            name = file.relative_to(folder)
            group = name.parts[0] if len(name.parts) > 1 else None
            yield Document(self.text(file), name.as_posix(), group)

    def _plain_lines(self, path: Path) -> list[Document]:
        lines = [line for line in self._lines(path) if line.strip()]
        # Excel saves tab-separated tables as .txt.
        cells = re.split(f"[{_SEPARATORS}]", lines[0]) if lines and not self.format else []
        if len(cells) > 1 and self._has_text(cells):
            raise ValueError(
                f"{path} starts like a table. Use --format table, or --format lines to read "
                "each line as a document."
            )
        return [Document(line) for line in lines]

    def _json_lines(self, path: Path) -> Iterator[Document]:
        for number, line in enumerate(self._lines(path), 1):
            if not line.strip():
                continue
            place = f"{path}, line {number}"
            try:
                # Numbers stay as written, since they are ids or text here.
                record = json.loads(
                    line, parse_int=str, parse_float=str, parse_constant=lambda _: "", strict=False
                )
            except (ValueError, RecursionError):
                record = None
            if not isinstance(record, dict):
                raise ValueError(
                    f"{place}: expected one whole JSON object per line, not {line[:60]!r}."
                )
            names, values = list(record), list(record.values())
            columns = self._columns(names, place)
            for column in columns:
                if column is not None and isinstance(values[column], list | dict):
                    raise ValueError(f"{place}: {names[column]!r} must be a string or a number.")
            yield _document(["" if value is None else str(value) for value in values], columns)

    def _table(self, path: Path) -> Iterator[Document]:
        lines = self._lines(path)
        csv.field_size_limit(2**31 - 1)
        start, separator = self._find_header(lines, path)
        rows = self._rows(lines, start, separator, path)
        _, header = next(rows)
        columns = self._columns(header, str(path))
        n_needed = 1 + max(column or 0 for column in columns)
        for number, row in rows:
            if len(row) < n_needed or _filled(row[len(header) :]):
                raise ValueError(
                    f"{path}, line {number}: the header has {len(header)} cells, but this row has "
                    f"{len(row)}. Put quotes around text that holds {separator!r} or a line "
                    "break, and remove lines that are not rows."
                )
            if row != header or len(header) == 1:  # files that were joined repeat the header
                yield _document(row, columns)

    def _find_header(self, lines: list[str], path: Path) -> tuple[int, str]:
        """The first line that names the text column, and the separator that shows it."""
        filled = (n for n, line in enumerate(lines) if line.strip(f'{_SEPARATORS}" \n'))
        top = list(islice(filled, _MAX_TITLE_ROWS))
        if not top:
            raise ValueError(f"{path} holds no documents.")

        def cells(start: int, separator: str) -> list[str]:
            return next(self._parse(lines, start, separator, strict=False))

        def as_header(start: int) -> tuple[int, str]:
            """Its most cells under a separator that shows the text column; 0 if none does."""
            naming = [each for each in _SEPARATORS if self._has_text(cells(start, each))]
            return max(((len(cells(start, each)), each) for each in naming), default=(0, ""))

        for position, start in enumerate(top):
            width, separator = as_header(start)
            # A lone "Text" right above a wider header is a title.
            if width == 1 and all(as_header(n)[0] < 2 for n in top[position + 1 : position + 2]):
                return start, _NO_SEPARATOR
            if width > 1:
                # Below a row that is as full, this is data that happens to say "text".
                n_names = max(2, _filled(cells(start, separator)))
                if all(_filled(cells(n, separator)) < n_names for n in top[:position]):
                    return start, separator
        first = max((cells(top[0], each) for each in _SEPARATORS), key=_filled)
        raise ValueError(
            f"{path} has no column {self.text_column!r}: its first row holds {_listed(first)}. "
            "Choose a column with --text-column, or make the header the first row."
        )

    def _rows(
        self, lines: list[str], start: int, separator: str, path: Path
    ) -> Iterator[tuple[int, list[str]]]:
        """The rows that are not empty, each with the number of the line where it starts."""
        reader, number = self._parse(lines, start, separator, strict=True), start + 1
        try:
            for row in reader:
                if _filled(row):
                    yield number, row
                number = start + reader.line_num + 1
        except csv.Error as error:
            raise ValueError(
                f"{path}, line {number}: a quoted cell does not end properly ({error}). If "
                "quotation marks in this file are just text, use --literal-quotes."
            ) from None

    def _parse(self, lines: list[str], start: int, separator: str, strict: bool) -> Any:
        return csv.reader(
            islice(lines, start, None),
            delimiter=separator,
            quoting=csv.QUOTE_NONE if self.literal_quotes else csv.QUOTE_MINIMAL,
            skipinitialspace=True,
            strict=strict,
        )

    def _has_text(self, names: list[str]) -> bool:
        return _key(self.text_column) in map(_key, names)

    def _columns(self, names: list[str], place: str) -> list[int | None]:
        """Where the text, the id and the group are."""
        has_id = "id" in map(_key, names)
        wanted = {
            "--text-column": self.text_column,
            "--id-column": self.id_column or ("id" if has_id else None),
            "--group-column": self.group_column,
        }
        return [
            None if name is None else _find_column(names, name, option, place)
            for option, name in wanted.items()
        ]


def _find_column(names: list[str], name: str, option: str, place: str) -> int:
    exact = [column for column, each in enumerate(names) if each == name]
    matches = exact or [column for column, each in enumerate(names) if _key(each) == _key(name)]
    if len(matches) != 1:
        raise ValueError(
            f"{place} has {'more than one' if matches else 'no'} column {name!r}, among "
            f"{_listed(names)}. Choose one with {option}."
        )
    return matches[0]


def _document(row: list[str], columns: list[int | None]) -> Document:
    text, name, group = (None if column is None else row[column] for column in columns)
    return Document(text or "", name, group)


def _text_files(folder: Path) -> Iterator[Path]:
    # Unlike Path.rglob, this fails on a folder that it cannot read.
    with os.scandir(folder) as entries:
        visible = [entry for entry in entries if not entry.name.startswith(".")]
    for entry in visible:
        if entry.is_dir(follow_symlinks=False):
            yield from _text_files(Path(entry))
        elif entry.name.lower().endswith(".txt"):
            yield Path(entry)


def _key(name: str) -> str:
    """A column's name, whatever its letter case and spacing."""
    return " ".join(_tidy(name).casefold().replace("_", " ").split())


def _tidy(text: str) -> str:
    """One spelling for accented letters, and no lone surrogates, which cannot be written."""
    text = _COLOUR_CODE.sub("", text).strip().encode(errors="replace").decode()
    return unicodedata.normalize("NFC", text)


def _filled(row: list[str]) -> int:
    return sum(bool(cell.strip()) for cell in row)


def _listed(names: list[str]) -> str:
    return ", ".join(repr(name[:40]) for name in names[:30]) or "nothing"
