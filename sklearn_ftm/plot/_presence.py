"""Topics' presence against their proportion."""

from collections.abc import Sequence
from itertools import product
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import LogLocator, NullFormatter
from matplotlib.transforms import Bbox
from numpy.typing import ArrayLike

from ..metrics import presence_and_proportion
from ..metrics._presence import correlation_of
from ._common import (
    BLUE,
    GREY,
    ORANGE,
    WORDS_AND_AXES,
    make_axes,
    naming_words,
    percent_tick,
    topic_label,
)

_N_LABELS = 12
_SMALLEST_SHARE = 1e-6  # a topic that X lacks would otherwise stretch the axes


class PresenceDisplay:
    __doc__ = f"""Each topic's share of tokens against the share of documents that it is in.

    Topics far above the diagonal are rare but dominate their documents; those below it are spread
    thinly. The most extreme are named. Create it with :meth:`from_estimator`.

    Parameters
    ----------
    presence, proportion : array-like of shape (n_components,)
        As from :func:`~sklearn_ftm.metrics.presence_and_proportion`.
    {WORDS_AND_AXES}
    """

    def __init__(
        self,
        *,
        presence: ArrayLike,
        proportion: ArrayLike,
        words: Sequence[list[str]] | None = None,
    ) -> None:
        self.presence = np.asarray(presence)
        self.proportion = np.asarray(proportion)
        self.words = words

    @classmethod
    def from_estimator(
        cls, model: Any, X: Any, *, feature_names: ArrayLike | None = None, ax: Axes | None = None
    ) -> "PresenceDisplay":
        """Draw a fitted model's topics in a corpus.

        Parameters
        ----------
        model : topic model or Pipeline
            A fitted model, or a fitted pipeline that ends in one.
        X : object
            Documents, in the form that `model` takes.
        feature_names : array-like of shape (n_words,), default=None
            The word of each column, unless the model knows them. Without words, topics are
            named by number.
        ax : Axes, default=None
            By default a new figure.

        Returns
        -------
        display : PresenceDisplay
            The plotted display.
        """
        words = naming_words(model, feature_names)
        presence, proportion = presence_and_proportion(model, X)
        return cls(presence=presence, proportion=proportion, words=words).plot(ax)

    def plot(self, ax: Axes | None = None) -> "PresenceDisplay":
        """Draw on `ax`, or on a new figure. Return the display."""
        (self.ax_,) = make_axes(ax, 1, (8, 5))
        ax, self.figure_ = self.ax_, self.ax_.figure
        x, y = np.maximum([self.presence, self.proportion], _SMALLEST_SHARE)
        typical = np.median(y / x)
        focus = np.log(y / x / typical)
        ax.scatter(x, y, s=36, c=np.where(focus > np.log(2), ORANGE, BLUE), alpha=0.75, linewidth=0)
        ax.set(xscale="log", yscale="log")
        ax.set(xlabel="Documents that hold the topic", ylabel="Share of all tokens")
        left = x.min() / 1.6 / (x.max() / x.min()) ** 0.15  # room to name the rarest topics
        ax.set(xlim=(left, min(x.max() * 1.6, 1.15)), ylim=(y.min() / 1.6, y.max() * 1.6))
        ends = np.array(ax.get_xlim())
        ax.plot(ends, typical * ends, color=GREY, linestyle="--", linewidth=1, zorder=0)
        for axis, shares in (ax.xaxis, x), (ax.yaxis, y):
            axis.set_major_locator(
                LogLocator(subs=[1, 2, 5] if np.ptp(np.log10(shares)) < 3 else [1])
            )
            axis.set_major_formatter(percent_tick)
            axis.set_minor_formatter(NullFormatter())
        ax.set_title(
            "Dashed: median tokens per document. Orange: over twice that.",
            loc="left",
            fontsize="small",
        )
        if np.isfinite(correlation := correlation_of(self.presence, self.proportion)):
            ax.set_title(f"Correlation {correlation:.2f}", loc="right", fontsize="small")
        self._name_topics(x, y, focus)
        return self

    def _name_topics(self, x: np.ndarray, y: np.ndarray, focus: np.ndarray) -> None:
        """Label the topics farthest from the line, by their number alone if room is short."""
        ax, order = self.ax_, np.argsort(-np.abs(focus))
        points = ax.transData.transform(np.c_[x, y])
        taken: list[Bbox] = []
        for topic in order[self.proportion[order] > _SMALLEST_SHARE][: 3 * _N_LABELS]:
            sides = (-1, 1) if focus[topic] > 0 else (1, -1)  # away from the line first
            for name, side in product((topic_label(topic, self.words), str(topic)), sides):
                text = ax.annotate(
                    name,
                    (x[topic], y[topic]),
                    xytext=(5 * side, 0),
                    textcoords="offset points",
                    ha="left" if side > 0 else "right",
                    va="center",
                    fontsize="small",
                    in_layout=False,
                )
                box = text.get_window_extent().padded(1)
                inside = ax.bbox.x0 < box.x0 and box.x1 < ax.bbox.x1
                if inside and not box.count_contains(points) and not box.count_overlaps(taken):
                    taken.append(box)
                    break
                text.remove()
            if len(taken) == _N_LABELS:
                break
