"""Differences between groups, and trends, with their intervals."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator
from numpy.typing import ArrayLike

from ._common import (
    BLUE,
    GREY,
    choose_topics,
    label,
    make_axes,
    percent_tick,
    set_panel_title,
    topic_label,
)

_N_POINTS = 80
_MAX_PANELS, _MAX_ROWS = 12, 30


class EffectsDisplay:
    """How topics vary with one column, with 95% intervals. Create it with :meth:`from_estimator`.

    Parameters
    ----------
    effects : DataFrame
        With the columns of :func:`~sklearn_ftm.effects.estimate_effects`. If ``term`` holds
        numbers, each topic's estimates are drawn as a trend. Otherwise each term gets a panel.
    topics : array-like of int, default=None
        The topics to draw. By default the 12 whose trends vary most, or the 30 that differ most.
    column : str, default=""
        What a trend runs over.

    Attributes
    ----------
    axes_ : ndarray of Axes
        One per trend, or one per term.
    figure_ : Figure
        The figure.
    """

    def __init__(
        self, *, effects: pd.DataFrame, topics: ArrayLike | None = None, column: str = ""
    ) -> None:
        self.effects, self.column = effects, column
        self._is_trend = pd.api.types.is_numeric_dtype(effects["term"])
        estimates = effects.groupby("topic")["estimate"]
        highest, lowest = estimates.max(), estimates.min()
        spans = highest - lowest if self._is_trend else np.maximum(highest, -lowest)
        spans = spans.reindex(range(spans.index[-1] + 1), fill_value=-1).to_numpy()
        chosen = choose_topics(topics, spans, _MAX_PANELS if self._is_trend else _MAX_ROWS)
        self.topics = chosen[spans[chosen] >= 0]

    @classmethod
    def from_estimator(
        cls,
        model: Any,
        X: Any,
        data: Any,
        formula: str,
        column: str | None = None,
        *,
        cluster: ArrayLike | str | None = None,
        topics: ArrayLike | None = None,
        ax: Any = None,
    ) -> "EffectsDisplay":
        """Regress the topics' shares, and draw the effect of one column.

        For groups, it draws each one's difference from the first. For numbers with three values
        or more, it draws the expected share along their range. The other columns keep the values
        that the documents have. Needs the extra ``effects``.

        Parameters
        ----------
        model, X, data, formula
            As in :func:`~sklearn_ftm.effects.estimate_effects`.
        column : str, default=None
            The column of `data` to draw, unless the formula uses only one.
        cluster : array-like of shape (n_documents,) or str, default=None
            As in :func:`~sklearn_ftm.effects.estimate_effects`.
        topics : array-like of int, default=None
            The topics to draw. By default those that vary most.
        ax : Axes or array-like of Axes, default=None
            One per trend, or one per group after the first. By default a new figure.

        Returns
        -------
        display : EffectsDisplay
            The plotted display.
        """
        from ..effects._estimate import fit_effects

        effects = fit_effects(model, X, data, formula, cluster)
        design, used = effects.design, list(effects.design.data)
        if column is None and len(used) == 1:
            (column,) = used
        if column is None or column not in used:
            raise ValueError(f"column must be one of those that the formula uses: {used}.")
        values = design.data[column].drop_duplicates().sort_values().tolist()
        if len(values) > 2 and design.is_numeric(column):
            terms: Any = np.linspace(values[0], values[-1], _N_POINTS)
            weights = design.mean_rows(column, terms)
        else:
            rows = design.mean_rows(column, values)
            weights = rows[1:] - rows[0]
            terms = [f"{column}: {value} minus {values[0]}" for value in values[1:]]
        return cls(effects=effects.contrasts(weights, terms), topics=topics, column=column).plot(ax)

    def plot(self, ax: Any = None) -> "EffectsDisplay":
        """Draw on `ax`, one Axes per panel, or on a new figure. Return the display."""
        effects = self.effects[self.effects["topic"].isin(self.topics)]
        if self._is_trend:
            self.axes_ = make_axes(ax, len(self.topics), (3.1, 2.5))
            for panel, topic in zip(self.axes_, self.topics, strict=True):
                self._draw_trend(panel, effects[effects["topic"] == topic])
        else:
            terms = effects.groupby("term", sort=False)
            self.axes_ = make_axes(ax, len(terms), (6.5, 1.2 + 0.24 * len(self.topics)), 2)
            for panel, (_, rows) in zip(self.axes_, terms, strict=True):
                self._draw_differences(panel, rows.sort_values("estimate"))
        self.figure_ = self.axes_[0].figure
        return self

    def _draw_trend(self, ax: Axes, rows: pd.DataFrame) -> None:
        ax.fill_between(rows["term"], rows["lower"], rows["upper"], color=BLUE, alpha=0.22, lw=0)
        ax.plot(rows["term"], rows["estimate"], color=BLUE)
        # A spline's band flares at the ends, and must not flatten the curve.
        ax.set_ylim(0, 1.05 * min(rows["upper"].max(), 2 * rows["estimate"].max(), 1))
        ax.set(xlabel=label(self.column), ylabel="Expected share")
        ax.xaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
        ax.yaxis.set_major_formatter(percent_tick)
        set_panel_title(ax, rows["topic"].iloc[0], rows["name"].iloc[0])

    def _draw_differences(self, ax: Axes, rows: pd.DataFrame) -> None:
        places = np.arange(len(rows))
        colours = np.where((rows["lower"] > 0) | (rows["upper"] < 0), BLUE, GREY)
        ax.hlines(places, rows["lower"], rows["upper"], colors=list(colours))
        ax.scatter(rows["estimate"], places, c=colours, zorder=3)
        ax.axvline(0, color=GREY, linestyle="--", linewidth=1)
        names = {topic: [name] for topic, name in zip(rows["topic"], rows["name"], strict=True)}
        ax.set_yticks(places, [topic_label(topic, names) for topic in rows["topic"]])
        ax.set_ylim(-0.6, len(rows) - 0.4)
        ax.tick_params(axis="y", length=0, labelsize="small")
        ax.xaxis.set_major_formatter(lambda share, _: f"{100 * share:.3g}")
        ax.set_xlabel("Difference in share, percentage points")
        ax.set_title(label(rows["term"].iloc[0], 60), loc="right", fontsize="medium")
