"""Documents from a table, whatever its separator and whatever is above its header."""

import csv
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

from ._columns import Columns, Document, listed, pick_document

SEPARATORS = ",;\t|"
_NO_SEPARATOR = "\x1f"  # the csv module needs one, even for a single column
_MAX_TITLE_ROWS = 20


@dataclass(frozen=True)
class Table:
    path: Path
    lines: list[str]
    columns: Columns
    literal_quotes: bool

    def documents(self) -> Iterator[Document]:
        csv.field_size_limit(2**31 - 1)
        start, separator = self._find_header()
        rows = self._rows(start, separator)
        _, header = next(rows)
        columns = self.columns.find(header, str(self.path))
        n_needed = 1 + max(column or 0 for column in columns)
        for number, row in rows:
            if len(row) < n_needed or _n_filled(row[len(header) :]):
                raise ValueError(
                    f"{self.path}, line {number}: the header has {len(header)} cells, but this row "
                    f"has {len(row)}. Put quotes around text that holds {separator!r} or a line "
                    "break, and remove lines that are not rows."
                )
            if row != header or len(header) == 1:  # files that were joined repeat the header
                yield pick_document(row, columns)

    def _find_header(self) -> tuple[int, str]:
        """The first line that names the text column, and the separator that shows it."""
        filled = (n for n, line in enumerate(self.lines) if line.strip(f'{SEPARATORS}" \n'))
        top = list(islice(filled, _MAX_TITLE_ROWS))
        if not top:
            raise ValueError(f"{self.path} holds no documents.")
        for position, start in enumerate(top):
            width, separator = self._as_header(start)
            above, next_row = top[:position], top[position + 1 : position + 2]
            # A lone "Text" right above a wider header is a title.
            if width == 1 and all(self._as_header(n)[0] < 2 for n in next_row):
                return start, _NO_SEPARATOR
            if width > 1:
                # Below a row that is as full, this is data that happens to say "text".
                n_names = max(2, _n_filled(self._cells(start, separator)))
                if all(_n_filled(self._cells(n, separator)) < n_names for n in above):
                    return start, separator
        first = max((self._cells(top[0], each) for each in SEPARATORS), key=_n_filled)
        raise ValueError(
            f"{self.path} has no column {self.columns.text!r}: its first row holds "
            f"{listed(first)}. Choose one with --text-column, or make the header the first row."
        )

    def _as_header(self, start: int) -> tuple[int, str]:
        """A line's most cells under a separator that shows the text column; 0 if none does."""
        rows = {each: self._cells(start, each) for each in SEPARATORS}
        widths = [(len(row), each) for each, row in rows.items() if self.columns.has_text(row)]
        return max(widths, default=(0, ""))

    def _cells(self, start: int, separator: str) -> list[str]:
        return next(self._parse(start, separator, strict=False))

    def _rows(self, start: int, separator: str) -> Iterator[tuple[int, list[str]]]:
        """The rows that are not empty, each with the number of the line where it starts."""
        reader, number = self._parse(start, separator, strict=True), start + 1
        try:
            for row in reader:
                if _n_filled(row):
                    yield number, row
                number = start + reader.line_num + 1
        except csv.Error as error:
            raise ValueError(
                f"{self.path}, line {number}: a quoted cell does not end properly ({error}). If "
                "quotation marks in this file are just text, use --literal-quotes."
            ) from None

    def _parse(self, start: int, separator: str, strict: bool) -> Any:
        return csv.reader(
            islice(self.lines, start, None),
            delimiter=separator,
            quoting=csv.QUOTE_NONE if self.literal_quotes else csv.QUOTE_MINIMAL,
            skipinitialspace=True,
            strict=strict,
        )


def _n_filled(row: list[str]) -> int:
    return sum(bool(cell.strip()) for cell in row)
