"""What the figures share: colours, axes, labels and the choice of topics."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from .._reading._names import known_names
from .._reading._ranking import largest
from .._reading._words import top_words

BLUE, ORANGE, GREY = "#2b6cb0", "#c05621", "#8a94a3"
_LONGEST_LABEL = 28

# How the docstring of a display with named topics and one Axes ends.
WORDS_AND_AXES = """words : list of list of str, default=None
        A few words that name each topic.

    Attributes
    ----------
    ax_ : Axes
        The axes.
    figure_ : Figure
        The figure."""


def make_axes(
    ax: Any, n: int, size: tuple[float, float], n_columns: int | None = None
) -> np.ndarray:
    """The caller's n axes, or else a new figure's, each of `size` inches."""
    if ax is None:
        from matplotlib import pyplot  # late, because the report must not start a GUI

        n_rows = math.ceil(n / (n_columns or max(4, math.isqrt(n))))
        n_columns = math.ceil(n / n_rows)
        figure = pyplot.figure(
            figsize=(size[0] * n_columns, size[1] * n_rows), layout="constrained"
        )
        ax = [figure.add_subplot(n_rows, n_columns, place + 1) for place in range(n)]
    axes = np.ravel(ax)
    if len(axes) != n or not all(isinstance(each, Axes) for each in axes):
        raise ValueError(f"ax must hold {n} matplotlib Axes.")
    for each in axes:
        each.spines[["top", "right"]].set_visible(False)
        each.spines[["left", "bottom"]].set_color(GREY)
        each.tick_params(color=GREY)
    return axes


def label(text: object) -> str:
    """Users' text as one short line, in which matplotlib finds no mathematics."""
    line = "".join(each if each.isprintable() else " " for each in str(text))
    if len(line) > _LONGEST_LABEL:
        line = line[: _LONGEST_LABEL - 1] + "…"
    return line.replace("$", r"\$")


def percent_tick(share: float, _: object) -> str:
    return f"{100 * share:.3g}%"


def naming_words(model: Any, feature_names: ArrayLike | None) -> list[list[str]] | None:
    """A few words to name each topic by, if the words are known."""
    if feature_names is None and known_names(model) is None:
        return None
    return top_words(model, 3, feature_names=feature_names, method="relevance")


def topic_label(topic: int, words: Sequence[list[str]] | None) -> str:
    if words is None:
        return f"Topic {topic}"
    ends = np.cumsum([len(word) + 2 for word in words[topic]])
    n_words = max(1, int(np.searchsorted(ends, _LONGEST_LABEL - 2)))
    return label(f"{topic}: {', '.join(words[topic][:n_words])}")


def choose_topics(topics: ArrayLike | None, sizes: np.ndarray, limit: int) -> np.ndarray:
    """The topics that were asked for, or else the `limit` largest, in the model's order."""
    if topics is None:
        return np.sort(largest(sizes, limit))
    chosen = np.ravel(topics)
    if (
        chosen.dtype.kind not in "iu"
        or not chosen.size
        or not np.isin(chosen, range(len(sizes))).all()
    ):
        raise ValueError(f"topics must hold topic numbers, from 0 to {len(sizes) - 1}.")
    return chosen
