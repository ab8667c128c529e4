"""One self-contained HTML page about a fitted model."""

import base64
import io
import os
import warnings
from collections.abc import Callable, Iterator, Mapping
from numbers import Integral
from pathlib import Path
from typing import Any

import jinja2
import matplotlib.style
import numpy as np
import pandas as pd
from matplotlib.backends.backend_svg import FigureCanvasSVG
from matplotlib.figure import Figure
from numpy.typing import ArrayLike
from sklearn.utils import check_scalar

from .. import __version__
from .._pipeline import fitted
from .._reading._documents import (
    cluster_codes,
    counts_and_proportions,
    nonempty_rows,
    one_per_document,
)
from .._reading._grouping import MAX_GROUPS, read_grouping
from .._reading._vocabulary import word_names
from ..metrics import diversity
from ._cards import Documents, topic_cards
from ._common import numbered
from ._comparison import Comparison
from ._convergence import ConvergenceDisplay, learns_topic_count
from ._frequency import FrequencyDisplay
from ._groups import MAX_ROWS, GroupProportionsDisplay, largest_groups
from ._settings import described, settings_of

_LEAST_STABILITY = 0.7


def write_report(
    model: Any,
    X: Any,
    path: str | os.PathLike,
    *,
    texts: ArrayLike | None = None,
    ids: ArrayLike | None = None,
    groups: ArrayLike | None = None,
    data: Any = None,
    cluster: ArrayLike | str | None = None,
    n_examples: int = 10,
    settings: Mapping[str, Any] | None = None,
    feature_names: ArrayLike | None = None,
    proportions: ArrayLike | None = None,
) -> None:
    """Write an HTML page with each topic's words, measures and example documents.

    The page is one file and loads nothing else. It quotes the documents, so share it as you
    would share them. It uses the names from :func:`~sklearn_ftm.name_topics`, marks topics whose
    stability is below 0.7, and states the seed, the settings and the version.

    Parameters
    ----------
    model : topic model or Pipeline
        A fitted model, or a fitted pipeline that holds one.
    X : object
        Documents, in the form that `model` takes.
    path : str or path-like
        The file to write or replace.
    texts : array-like of shape (n_documents,), default=None
        The texts to quote. By default `X`, if it holds strings, or else each document's most
        frequent words.
    ids : array-like of shape (n_documents,), default=None
        The documents' names. By default their positions.
    groups : array-like of shape (n_documents,), default=None
        Each document's group, such as its author. It is like one column of `data`, but numbers
        and dates become a trend only if they have more than 30 values, other than 0, 1, 2, ...
    data : DataFrame or dict of array-like, default=None
        Columns to compare the topics by, one at a time, with a row for each document. Numbers
        and dates with three or more values become trends, even if they are strings. Other
        columns, and categorical ones, become groups. Each mean comes with its number of
        documents and a 95% interval. A column that holds the texts is skipped.
    cluster : array-like of shape (n_documents,) or str, default=None
        What the documents belong to, such as the speech that each passage is from, if they are
        not independent. It widens the intervals. A string names a column of `data`, which is
        then not compared.
    n_examples : int, default=10
        Example documents per topic, at most. Three are shown, and the rest on a click.
    settings : dict, default=None
        More settings to state, such as how `X` was made. Lists are counted, not shown.
    feature_names : array-like of shape (n_words,), default=None
        The word of each column, unless the model knows them.
    proportions : array-like of shape (n_documents, n_components_), default=None
        The topic model's ``transform`` of `X`, if already computed.
    """
    check_scalar(n_examples, "n_examples", Integral, min_val=0)
    estimator, names = fitted(model), word_names(model, feature_names)
    if isinstance(X, Iterator):
        X = list(X)
    counts, proportions = counts_and_proportions(model, X, proportions)
    if texts is None and getattr(X, "ndim", 1) == 1 and any(isinstance(each, str) for each in X):
        texts = X
    n_documents, rows = len(proportions), nonempty_rows(counts)
    clusters = cluster_codes(cluster, data, n_documents)
    if clusters is not None:  # a document without a cluster stands alone
        clusters = np.where(clusters < 0, n_documents + np.arange(n_documents), clusters)[rows]
    quoted = None if texts is None else one_per_document(texts, "texts", n_documents)
    columns = _columns(groups, data, cluster, n_documents)
    if quoted is not None:  # data is often the whole table, texts and all
        quoted = quoted.astype(object)
        columns = [each for each in columns if not quoted.equals(each[1].astype(object))]
    comparisons = [
        Comparison(name, read_grouping(column[rows], is_groups), proportions[rows], clusters)
        for name, column, is_groups in columns
    ]
    documents = Documents(
        counts,
        proportions,
        quoted,
        None if ids is None else one_per_document(ids, "ids", n_documents),
        [(name, column) for name, column, _ in columns],
    )
    topics = topic_cards(estimator, names, documents, n_examples)
    page = _template().render(
        model=type(estimator).__name__,
        version=__version__,
        seed=estimator.random_state if isinstance(estimator.random_state, Integral) else None,
        settings=([("Input", described(settings))] if settings else []) + settings_of(model),
        n_documents=n_documents,
        n_empty=n_documents - len(rows),
        n_tokens=counts.sum(),
        n_words=len(names),
        n_sweeps=estimator.n_iter_,
        learns_topic_count=learns_topic_count(estimator),
        diversity=diversity(estimator),
        topics=topics,
        comparisons=comparisons,
        has_clusters=clusters is not None,
        figures=_figures(estimator, names, topics, comparisons),
        least_stability=_LEAST_STABILITY,
        max_groups=MAX_GROUPS,
        max_rows=MAX_ROWS,
    )
    Path(path).write_text(page, encoding="utf-8", errors="replace")


def _columns(
    groups: Any, data: Any, cluster: Any, n_documents: int
) -> list[tuple[str, pd.Series, bool]]:
    """Each column to compare: its name, its values, and whether it was given as groups."""
    columns = []
    if groups is not None:
        name = getattr(groups, "name", None) or "group"
        columns.append((str(name), one_per_document(groups, "groups", n_documents), True))
    if data is not None and not isinstance(data, pd.DataFrame | Mapping):
        raise ValueError("data must be a data frame, or a dict of columns such as {'year': years}.")
    for name, values in () if data is None else data.items():
        if not (isinstance(cluster, str) and name == cluster):
            columns.append(
                (str(name), one_per_document(values, f"data[{name!r}]", n_documents), False)
            )
    return columns


def _figures(
    estimator: Any, names: np.ndarray, topics: list[dict[str, Any]], comparisons: list[Comparison]
) -> dict[Any, str]:
    """The images, by name, or by the comparison that they show."""
    figures: dict[Any, str] = {
        "convergence": _image(
            lambda ax: ConvergenceDisplay.from_estimator(estimator, ax=ax),
            (9, 3),
            2 if learns_topic_count(estimator) else 1,
        )
    }
    if any(topic["frequency"] is not None for topic in topics):
        figures["frequency"] = _image(
            lambda ax: FrequencyDisplay.from_estimator(estimator, feature_names=names, ax=ax),
            (9, 5),
        )
    words = [[topic["name"]] for topic in topics]
    for each in comparisons:
        if not each.is_trend and not each.shows_all:
            heat_map = GroupProportionsDisplay(
                **largest_groups(each.labels, each.result), words=words
            )
            figures[each] = _image(heat_map.plot, heat_map.figure_size)
    return figures


def _template() -> jinja2.Template:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__, "."),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"percent": _percent, "thousands": "{:,}".format}
    environment.globals["numbered"] = numbered
    return environment.get_template("report.html")


def _image(draw: Callable[[Any], object], size: tuple[float, float], n_panels: int = 1) -> str:
    """A figure as the address of an SVG image, in which no script can run."""
    buffer = io.BytesIO()
    # Text stays text, so the browser supplies the glyphs that matplotlib's font lacks.
    settings: Any = {"svg.fonttype": "none", "svg.hashsalt": "report"}
    with matplotlib.style.context(["default", settings]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        figure = Figure(figsize=size, layout="constrained")
        draw(figure.subplots(1, n_panels))
        FigureCanvasSVG(figure).print_svg(buffer, metadata={"Date": None})  # savefig draws twice
    return "data:image/svg+xml;base64," + base64.b64encode(buffer.getvalue()).decode()


def _percent(share: float) -> str:
    return f"{share:.{0 if share >= 0.0995 else 1 if share >= 0.00095 else 2}%}"
