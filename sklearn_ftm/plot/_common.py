"""What the figures share: colours, axes, labels and the choice of topics."""

import math
import textwrap
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from .._reading._ranking import largest
from .._reading._topic_names import topic_names

BLUE, ORANGE, GREY = "#2b6cb0", "#c05621", "#8a94a3"
_LONGEST_LABEL, _LONGEST_NAME = 28, 60
_JOINERS = "\u200c\u200d"  # unprintable, but part of Persian and Indic words

# How the docstring of a display with named topics and one Axes ends.
WORDS_AND_AXES = """words : list of list of str, default=None
        A few words that name each topic, or a list of just its name.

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


def label(text: object, longest: int = _LONGEST_LABEL) -> str:
    """Users' text as one short line, in which matplotlib finds no mathematics."""
    line = "".join(each if each.isprintable() or each in _JOINERS else " " for each in str(text))
    if len(line) > longest:
        line = line[: longest - 1] + "…"
    return line.replace("$", r"\$")


def percent_tick(share: float, _: object) -> str:
    return f"{100 * share:.3g}%"


def naming_words(model: Any, feature_names: ArrayLike | None) -> list[list[str]]:
    """The topics' names, as the `words` of a display."""
    return [[name] for name in topic_names(model, feature_names)]


def topic_label(topic: int, words: Sequence[list[str]] | Mapping[int, list[str]] | None) -> str:
    return label(numbered(topic, ", ".join(words[topic]) if words else ""), _LONGEST_NAME)


def numbered(topic: int, name: str) -> str:
    return f"Topic {topic}" if name in ("", f"Topic {topic}") else f"{topic}: {name}"


def set_panel_title(ax: Axes, topic: int, name: str) -> None:
    title = textwrap.fill(label(numbered(topic, name), _LONGEST_NAME), 20)
    # Without y, matplotlib measures every tick label again to place the title.
    ax.set_title(title, loc="left", y=1, fontsize="medium", fontweight="bold")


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
