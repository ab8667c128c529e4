"""From a folder or a file, as people save them, to documents."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from ._columns import Columns, Document
from ._folder import folder_documents
from ._json import json_documents
from ._messages import tell, tell_count
from ._table import SEPARATORS, Table
from ._text import filled_lines, read_lines, tidy

FORMATS = {
    ".txt": "lines",
    ".csv": "table",
    ".tsv": "table",
    ".tab": "table",
    ".xlsx": "workbook",
    ".xlsm": "workbook",
    ".jsonl": "jsonl",
    ".json": "jsonl",
    ".ndjson": "jsonl",
}
# How R, Excel, pandas and databases write a missing value.
MISSING = {"NA", "N/A", "n/a", "#N/A", "NaN", "nan", "<NA>", "NULL", "null", r"\N"}
_MANY_REPEATS, _FEWEST_REPEATS = 0.05, 5


@dataclass
class Documents:
    texts: list[str]
    ids: list[str]
    groups: dict[str, list[str]] = field(default_factory=dict)
    kept: dict[str, list[str]] = field(default_factory=dict)
    clusters: list[str] | None = None


@dataclass(frozen=True)
class Reader:
    """The input options of the command line."""

    format: str | None = None
    encoding: str = "utf-8"
    sheet: str | None = None
    text_column: str = "text"
    id_column: str | None = None
    group_column: Sequence[str] | None = None
    cluster_column: str | None = None
    keep_columns: Sequence[str] | None = None
    literal_quotes: bool = False

    def read(self, path: Path) -> Documents:
        found = list(self._documents(path))
        if not found:
            raise ValueError(f"{path} holds no {'text files' if path.is_dir() else 'documents'}.")
        texts, ids = [tidy(each.text) for each in found], [tidy(each.id) for each in found]
        missing = [name for name, text in zip(ids, texts, strict=True) if text in MISSING]
        tell_count("Texts read as empty, since they only mark a missing value", missing)
        texts = ["" if text in MISSING else text for text in texts]
        _tell_repeats(texts)
        groups = _by_column([each.groups for each in found])
        clusters = groups[self.cluster_column] if self.cluster_column else None
        if self.cluster_column and self.cluster_column not in (self.group_column or ()):
            del groups[self.cluster_column]
        return Documents(texts, ids, groups, _by_column([each.kept for each in found]), clusters)

    def _documents(self, path: Path) -> Iterable[Document]:
        if not path.exists():
            raise ValueError(f"{path} does not exist.")
        kind = "folder" if path.is_dir() else self.format or FORMATS.get(path.suffix.lower())
        if kind is None:
            raise ValueError(
                f"{path} does not end in {', '.join(FORMATS)}. Save a spreadsheet as .xlsx, unpack "
                "a compressed file, or name the format with --format."
            )
        groups = tuple(filter(None, [*(self.group_column or ()), self.cluster_column]))
        columns = Columns(self.text_column, self.id_column, groups, self.keep_columns)
        if kind in ("folder", "lines") and columns != Columns():
            raise ValueError(
                f"{path} is read as plain text, without columns. For a table, use --format table."
            )
        if kind == "workbook":
            from ._workbook import workbook_documents  # late, because openpyxl is slow to import

            return workbook_documents(path, columns, self.sheet)
        if self.sheet is not None:
            raise ValueError(f"{path} is not a workbook: leave --sheet out.")
        if kind == "folder":
            return folder_documents(path, self.encoding)
        lines = read_lines(path, self.encoding)
        if kind == "table":
            return Table(str(path), lines, columns, self.literal_quotes).documents()
        if kind == "jsonl":
            return json_documents(path, lines, columns)
        return self._plain_lines(path, lines)

    def _plain_lines(self, path: Path, lines: list[str]) -> Iterator[Document]:
        # Excel saves tab-separated tables as .txt.
        cells = re.split(f"[{SEPARATORS}]", next(filter(str.strip, lines), ""))
        if not self.format and len(cells) > 1 and Columns().has_text(cells):
            raise ValueError(
                f"{path} starts like a table. Use --format table, or --format lines to read "
                "each line as a document."
            )
        return (Document(line, str(number)) for number, line in filled_lines(lines))


def _by_column(rows: list[dict[str, str]]) -> dict[str, list[str]]:
    names = dict.fromkeys(name for row in rows for name in row)
    return {name: [tidy(row.get(name, "")) for row in rows] for name in names}


def _tell_repeats(texts: list[str]) -> None:
    filled = [" ".join(text.casefold().split()) for text in texts if text]
    n_repeats = len(filled) - len(set(filled))
    if n_repeats >= max(_FEWEST_REPEATS, _MANY_REPEATS * len(filled)):
        tell(
            f"{n_repeats:,} of the {len(texts):,} documents repeat an earlier one. They all count, "
            "so a text with many copies can become a topic of its own."
        )
