"""How often each topic occurs, against how much of a document it takes."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from .._pipeline import fitted
from ._common import GREY, WORDS_AND_AXES, make_axes, naming_words
from ._scatter import SMALLEST_SHARE, draw_points, name_points


class FrequencyDisplay:
    __doc__ = f"""Each topic's dominance against its frequency.

    Topics at the top left are rare but fill their documents; those at the bottom right are common
    but slight. The most extreme are named. Create it with :meth:`from_estimator`.

    Parameters
    ----------
    frequency, dominance : array-like of shape (n_components,)
        The model's ``topic_frequency_`` and ``topic_dominance_``.
    {WORDS_AND_AXES}
    """

    def __init__(
        self,
        *,
        frequency: ArrayLike,
        dominance: ArrayLike,
        words: Sequence[list[str]] | None = None,
    ) -> None:
        self.frequency = np.asarray(frequency)
        self.dominance = np.asarray(dominance)
        self.words = words
        if not np.isfinite([self.frequency, self.dominance]).all(axis=0).any():
            raise ValueError(
                "The topics' frequency and dominance are unknown, as in a model that an earlier "
                "release saved. Fit it again, or use PresenceDisplay."
            )

    @classmethod
    def from_estimator(
        cls, model: Any, *, feature_names: ArrayLike | None = None, ax: Axes | None = None
    ) -> "FrequencyDisplay":
        """Draw a fitted model's topics, as they were in its training documents.

        Parameters
        ----------
        model : topic model or Pipeline
            A fitted model, or a fitted pipeline that holds one.
        feature_names : array-like of shape (n_words,), default=None
            The word of each column, unless the model knows them.
        ax : Axes, default=None
            By default a new figure.

        Returns
        -------
        display : FrequencyDisplay
            The plotted display.
        """
        estimator = fitted(model)
        return cls(
            frequency=estimator.topic_frequency_,
            dominance=estimator.topic_dominance_,
            words=naming_words(model, feature_names),
        ).plot(ax)

    def plot(self, ax: Axes | None = None) -> "FrequencyDisplay":
        """Draw on `ax`, or on a new figure. Return the display."""
        (self.ax_,) = make_axes(ax, 1, (8, 5))
        ax, self.figure_ = self.ax_, self.ax_.figure
        x, y = np.fmax([self.frequency, self.dominance], SMALLEST_SHARE)
        shown = np.minimum(x, y) > SMALLEST_SHARE
        middle_x, middle_y = np.median(x[shown]), np.median(y[shown])
        draw_points(ax, x[shown], y[shown], ((x < middle_x) & (y > middle_y))[shown])
        ax.set_xlabel("Frequency: documents that hold the topic")
        ax.set_ylabel("Dominance: its share of those documents")
        for draw_line, middle in (ax.axvline, middle_x), (ax.axhline, middle_y):
            draw_line(middle, color=GREY, linestyle="--", linewidth=1, zorder=0)
        ax.set_title(
            "Dashed: the medians. Orange: rarer and more dominant than most.",
            loc="left",
            y=1,
            fontsize="small",
        )
        focus = np.log(y / middle_y) - np.log(x / middle_x)
        name_points(ax, x, np.where(shown, y, SMALLEST_SHARE), focus, self.words)
        return self
