"""Which cells of a row, or values of a record, make up a document."""

from dataclasses import dataclass
from typing import NamedTuple

from ._text import tidy


class Document(NamedTuple):
    text: str
    id: str | None = None
    group: str | None = None


@dataclass(frozen=True)
class Columns:
    """The names that the user asked for. They match whatever their letter case and spacing."""

    text: str = "text"
    id: str | None = None
    group: str | None = None

    def has_text(self, names: list[str]) -> bool:
        return _key(self.text) in map(_key, names)

    def find(self, names: list[str], place: str) -> list[int | None]:
        """Where the text, the id and the group are."""
        has_id = "id" in map(_key, names)
        wanted = {
            "--text-column": self.text,
            "--id-column": self.id or ("id" if has_id else None),
            "--group-column": self.group,
        }
        return [
            None if name is None else _find_column(names, name, option, place)
            for option, name in wanted.items()
        ]


def pick_document(row: list[str], columns: list[int | None]) -> Document:
    text, name, group = (None if column is None else row[column] for column in columns)
    return Document(text or "", name, group)


def listed(names: list[str]) -> str:
    return ", ".join(repr(name[:40]) for name in names[:30]) or "nothing"


def _find_column(names: list[str], name: str, option: str, place: str) -> int:
    exact = [column for column, each in enumerate(names) if each == name]
    matches = exact or [column for column, each in enumerate(names) if _key(each) == _key(name)]
    if len(matches) != 1:
        raise ValueError(
            f"{place} has {'more than one' if matches else 'no'} column {name!r}, among "
            f"{listed(names)}. Choose one with {option}."
        )
    return matches[0]


def _key(name: str) -> str:
    return " ".join(tidy(name).casefold().replace("_", " ").split())
