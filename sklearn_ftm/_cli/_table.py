"""Documents from a table, whatever its separator and whatever is above its header."""

import csv
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Any

from ._columns import Columns, Document, listed
from ._messages import tell_count
from ._text import gaps

SEPARATORS = ",;\t|"
_NO_SEPARATOR = "\x1f"  # the csv module needs one, even for a single column
MAX_TITLE_ROWS = 20
_QUOTED = re.compile(r' *"[^"]*(?:""[^"]*)*" *')


class NoTextColumnError(ValueError):
    """No row of a table can be its header."""


@dataclass(frozen=True)
class Table:
    place: str
    lines: list[str]
    columns: Columns
    literal_quotes: bool = False

    def documents(self) -> Iterator[Document]:
        csv.field_size_limit(2**31 - 1)
        start, separator = self._find_header()
        rows = self._rows(start, separator)
        _, header = next(rows)
        layout = self.columns.find(header, self.place)
        read = set()
        for number, (line, row) in enumerate(rows, 1):
            # Files that were joined repeat the header.
            if not _n_filled(row) or (row == header and len(header) > 1):
                continue
            if len(row) < layout.n_needed or _n_filled(row[len(header) :]):
                raise ValueError(
                    f"{self.place}, line {line}: the header has {len(header)} cells, but this row "
                    f"has {len(row)}. Put quotes around text that holds {separator!r} or a line "
                    "break, and remove lines that are not rows."
                )
            read.add(number)
            yield layout.document(row, number)
        tell_count("Left out, as empty rows or repeats of the header", gaps(read))

    def _find_header(self) -> tuple[int, str]:
        """The first line that names the text column, and the separator that shows it."""
        filled = (n for n, line in enumerate(self.lines) if line.strip(f'{SEPARATORS}" \n'))
        top = list(islice(filled, MAX_TITLE_ROWS))
        if not top:
            raise NoTextColumnError(f"{self.place} holds no documents.")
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
        raise NoTextColumnError(
            f"{self.place} has no column {self.columns.text!r}: its first row holds "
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
        """The rows from the header on, each with the number of the line where it starts."""
        header = self.lines[start]
        if separator == "\t" and '"' not in header and _are_rows(self.lines[start:], header, "\t"):
            # Most programs put no quotes in such a file, so a stray one must not join its lines.
            return enumerate(map(self._tabbed_cells, self.lines[start:]), start + 1)
        return self._quoted_rows(start, separator)

    def _tabbed_cells(self, line: str) -> list[str]:
        cells = line.removesuffix("\n").split("\t")
        if self.literal_quotes:
            return cells
        return [c.strip()[1:-1].replace('""', '"') if _QUOTED.fullmatch(c) else c for c in cells]

    def _quoted_rows(self, start: int, separator: str) -> Iterator[tuple[int, list[str]]]:
        reader, number = self._parse(start, separator, strict=True), start + 1
        doubtful, n_joined = [], 0
        try:
            for row in reader:
                yield number, row
                lines = self.lines[number - 1 : start + reader.line_num]
                n_joined += len(lines) > 1
                if len(lines) > 1 and self._may_be_rows(lines, row, start, separator):
                    doubtful.append(number)
                number += len(lines)
        except csv.Error as error:
            raise ValueError(
                f"{self.place}, line {number}: a quoted cell does not end properly ({error}). If "
                "quotation marks in this file are just text, use --literal-quotes."
            ) from None
        # Among many real line breaks, a few pieces have a row's number of commas by chance.
        if 2 * len(doubtful) >= n_joined:
            tell_count(
                "If quotation marks in this file are just text, use --literal-quotes. Lines where "
                "one joins what could be several rows",
                doubtful,
            )

    def _may_be_rows(self, lines: list[str], row: list[str], start: int, separator: str) -> bool:
        if separator == _NO_SEPARATOR:
            return not self.place.lower().endswith(".csv")
        has_tabs = separator == "\t" and any("\t" in cell for cell in row)
        return has_tabs or _are_rows(lines, self.lines[start], separator)

    def _parse(self, start: int, separator: str, strict: bool) -> Any:
        return csv.reader(
            islice(self.lines, start, None),
            delimiter=separator,
            quoting=csv.QUOTE_NONE if self.literal_quotes else csv.QUOTE_MINIMAL,
            skipinitialspace=True,
            strict=strict,
        )


def _are_rows(lines: list[str], header: str, separator: str) -> bool:
    """Whether each line on its own is as wide as the header."""
    n_separators = header.count(separator)
    return all(line.count(separator) == n_separators for line in lines if line.strip())


def _n_filled(row: list[str]) -> int:
    return sum(bool(cell.strip()) for cell in row)
