"""The names that a user typed into topics.csv."""

from pathlib import Path
from typing import NamedTuple

from sklearn.pipeline import Pipeline

from .. import name_topics, top_words
from .._reading._topic_names import topic_names
from ._columns import Columns
from ._messages import tell
from ._results import N_TABLE_WORDS, unguarded
from ._table import NoTextColumnError, Table
from ._text import read_lines, tidy


class NamedRow(NamedTuple):
    topic: str
    name: str
    words: list[str]


def read_names(path: Path) -> list[NamedRow]:
    """The rows of a topic table, if there is one that has names."""
    if not path.is_file():
        return []
    try:
        lines = read_lines(path, "utf-8")
    except ValueError:
        raise ValueError(f'{path} is not UTF-8 text. Save it again as "CSV UTF-8".') from None
    try:
        rows = list(Table(str(path), lines, Columns("name", "topic", ["words"])).documents())
    except NoTextColumnError:
        return []
    return [
        NamedRow(tidy(row.id), unguarded(tidy(row.text)), _split(unguarded(row.groups["words"])))
        for row in rows
    ]


def apply_names(pipeline: Pipeline, rows: list[NamedRow]) -> None:
    """Name each topic as its first edited row does, if that row still shows the topic's words."""
    current, words = topic_names(pipeline), top_words(pipeline, N_TABLE_WORDS)
    numbers = {str(topic): topic for topic in range(len(current))}
    names: dict[int, str] = {}
    unused = []
    for row in rows:
        topic = numbers.get(row.topic)
        if topic is None or not set(row.words) <= set(words[topic]):
            # An automatic label's words may have left the vocabulary since.
            is_label = all(w in row.words or w in pipeline[0].vocabulary_ for w in _split(row.name))
            if not is_label and row.name not in current:
                unused.append(row)
        elif row.name != current[topic] and names.setdefault(topic, row.name) != row.name:
            unused.append(row)
    name_topics(pipeline, names)
    for row in unused:
        tell(f"The name {row.name!r} is not used: topic {row.topic} has other words or a new name.")


def _split(words: str) -> list[str]:
    return [word.strip() for word in words.split(", ") if word.strip()]
