"""Documents from JSON: one object per line, or one list of objects or of strings."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ._columns import Columns, Document, pick_document


def json_documents(path: Path, lines: list[str], columns: Columns) -> Iterator[Document]:
    is_list = next((line for line in lines if line.strip()), "").lstrip().startswith("[")
    for place, record in _list_items(path, lines) if is_list else _line_objects(path, lines):
        if isinstance(record, str):
            record = {columns.text: record}
        if not isinstance(record, dict):
            raise ValueError(f"{place} must be an object or a string.")
        names, values = list(record), list(record.values())
        found = columns.find(names, place)
        for column in found:
            if column is not None and isinstance(values[column], list | dict):
                raise ValueError(f"{place}: {names[column]!r} must be a string or a number.")
        yield pick_document(["" if value is None else str(value) for value in values], found)


def _list_items(path: Path, lines: list[str]) -> Iterator[tuple[str, Any]]:
    try:
        items = _parse("".join(lines))
    except (ValueError, RecursionError) as error:
        raise ValueError(f"{path} is not one JSON list: {error}.") from None
    for number, item in enumerate(items, 1):
        yield f"{path}, item {number}", item


def _line_objects(path: Path, lines: list[str]) -> Iterator[tuple[str, Any]]:
    for number, line in enumerate(lines, 1):
        if not line.strip():
            continue
        place = f"{path}, line {number}"
        try:
            record = _parse(line)
        except (ValueError, RecursionError):
            record = None
        if not isinstance(record, dict):
            raise ValueError(
                f"{place}: expected a list, or one whole JSON object per line, not {line[:60]!r}."
            )
        yield place, record


def _parse(text: str) -> Any:
    # Numbers stay as written, since they are ids or text here.
    return json.loads(
        text, parse_int=str, parse_float=str, parse_constant=lambda _: "", strict=False
    )
