"""Topics as labelled points, with a share on each axis."""

from collections.abc import Sequence
from itertools import product

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import LogLocator, NullFormatter
from matplotlib.transforms import Bbox

from ._common import BLUE, ORANGE, percent_tick, topic_label

SMALLEST_SHARE = 1e-6  # a topic that the documents lack would otherwise stretch the axes
_N_LABELS = 12
_RADIUS = 3  # of a marker, in points


def draw_points(ax: Axes, x: np.ndarray, y: np.ndarray, is_marked: np.ndarray) -> None:
    colours = np.where(is_marked, ORANGE, BLUE)
    ax.scatter(x, y, s=(2 * _RADIUS) ** 2, c=colours, alpha=0.75, linewidth=0)
    ax.set(xscale="log", yscale="log")
    left = x.min() / 1.6 / (x.max() / x.min()) ** 0.15  # room to name the rarest topics
    ax.set_xlim(left, min(x.max() * 1.6, 1.15))
    ax.set_ylim(y.min() / 1.25, min(y.max() * 1.25, 1.15))
    for axis, shares in (ax.xaxis, x), (ax.yaxis, y):
        decades = np.ptp(np.log10(shares))
        steps = [1, 2, 3, 4, 5, 7] if decades < 1 else [1, 2, 5] if decades < 3 else [1]
        axis.set_major_locator(LogLocator(subs=steps))
        axis.set_major_formatter(percent_tick)
        axis.set_minor_formatter(NullFormatter())


def name_points(
    ax: Axes, x: np.ndarray, y: np.ndarray, focus: np.ndarray, words: Sequence[list[str]] | None
) -> None:
    """Label the topics whose `focus` is farthest from 0, by their number alone if room is short."""
    order = np.argsort(-np.abs(focus))
    radius = ax.figure.dpi * _RADIUS / 72
    points = [Bbox([at, at]).padded(radius) for at in ax.transData.transform(np.c_[x, y])]
    taken: list[Bbox] = []
    for topic in order[y[order] > SMALLEST_SHARE][: 3 * _N_LABELS]:
        away = -1 if focus[topic] > 0 else 1  # from the crowd
        places = (away, 0), (-away, 0), (0, -away), (0, away)
        for name, (right, up) in product((topic_label(topic, words), str(topic)), places):
            text = ax.annotate(
                name,
                (x[topic], y[topic]),
                xytext=(5 * right, 5 * up),
                textcoords="offset points",
                ha=("right", "center", "left")[1 + right],
                va=("top", "center", "bottom")[1 + up],
                fontsize="small",
                in_layout=False,
            )
            box = text.get_window_extent().padded(1)
            inside = ax.bbox.contains(*box.min) and ax.bbox.contains(*box.max)
            if inside and not box.count_overlaps(points + taken):
                taken.append(box)
                break
            text.remove()
        if len(taken) == _N_LABELS:
            break
