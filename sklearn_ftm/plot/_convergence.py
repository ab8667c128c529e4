"""How a fit went, sweep by sweep."""

from typing import Any

import numpy as np
from matplotlib.ticker import MaxNLocator
from numpy.typing import ArrayLike

from .._pipeline import fitted
from ._common import BLUE, make_axes


class ConvergenceDisplay:
    """The log-likelihood and the number of topics in each sweep.

    The log-likelihood should level off. The count starts high, and falls as topics merge. It
    includes any tiny ones that the model leaves out. Create it with :meth:`from_estimator`.

    Parameters
    ----------
    log_likelihood : array-like of shape (n_iter,)
        The model's ``log_likelihood_trace_``.
    n_components : array-like of shape (n_iter,), default=None
        Its ``n_components_trace_``. Without it there is one panel.

    Attributes
    ----------
    axes_ : ndarray of Axes
        One per trace.
    figure_ : Figure
        The figure.
    """

    def __init__(self, *, log_likelihood: ArrayLike, n_components: ArrayLike | None = None) -> None:
        self.log_likelihood = log_likelihood
        self.n_components = n_components

    @classmethod
    def from_estimator(cls, model: Any, *, ax: Any = None) -> "ConvergenceDisplay":
        """Draw the traces of a fitted model.

        Parameters
        ----------
        model : topic model or Pipeline
            A fitted model, or a fitted pipeline that holds one.
        ax : Axes or array-like of Axes, default=None
            One for the log-likelihood and, if wanted, one for the number of topics. By default a
            new figure, which shows the number of topics if the model learns it.

        Returns
        -------
        display : ConvergenceDisplay
            The plotted display.
        """
        estimator = fitted(model)
        both = learns_topic_count(estimator) if ax is None else np.size(ax) > 1
        return cls(
            log_likelihood=estimator.log_likelihood_trace_,
            n_components=estimator.n_components_trace_ if both else None,
        ).plot(ax)

    def plot(self, ax: Any = None) -> "ConvergenceDisplay":
        """Draw on `ax`, one Axes per trace, or on a new figure. Return the display."""
        traces = {"Log-likelihood": np.asarray(self.log_likelihood)}
        if self.n_components is not None:
            traces["Topics in the chain"] = np.asarray(self.n_components)
        self.axes_ = make_axes(ax, len(traces), (5, 3.2))
        self.figure_ = self.axes_[0].figure
        for panel, (name, trace) in zip(self.axes_, traces.items(), strict=True):
            marker = "." if len(trace) < 30 else ""
            panel.plot(np.arange(len(trace)) + 1, trace, color=BLUE, marker=marker)
            panel.set(xlabel="Sweep", ylabel=name)
            panel.grid(axis="y", alpha=0.3)
            panel.xaxis.set_major_locator(_whole_numbers())
            panel.yaxis.set_major_locator(_whole_numbers())
            panel.yaxis.set_major_formatter("{x:,.0f}")
        for panel in self.axes_[1:]:
            panel.set_ylim(0, 1.1 * panel.get_ylim()[1])
        return self


def learns_topic_count(estimator: Any) -> bool:
    return estimator._request().min_gain is not None


def _whole_numbers() -> MaxNLocator:
    return MaxNLocator(6, integer=True, steps=[1, 2, 5, 10], min_n_ticks=1)
