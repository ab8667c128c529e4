"""A formula and a table as the design matrix of a regression."""

import warnings
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from formulaic import Formula, ModelSpec, SimpleFormula, model_matrix
from formulaic.errors import FormulaicError
from sklearn.utils import gen_batches

from .._reading._documents import cluster_codes

_CELLS_PER_BATCH = 2**20  # formulaic takes milliseconds for even the smallest matrix


@dataclass(frozen=True)
class Design:
    data: pd.DataFrame  # the documents that take part, indexed by their positions in X
    matrix: np.ndarray
    spec: ModelSpec
    clusters: np.ndarray | None

    @property
    def degrees_of_freedom(self) -> int:
        if self.clusters is None:
            return self.matrix.shape[0] - self.matrix.shape[1]
        return len(np.unique(self.clusters)) - 1

    def is_numeric(self, column: str) -> bool:
        """Whether the column holds numbers that the formula does not make into groups."""
        factors = [each for each, names in self.spec.factor_variables.items() if column in names]
        is_grouped = any(each in self.spec.factor_contrasts for each in factors)
        return self.data[column].dtype.kind in "iuf" and not is_grouped

    def mean_rows(self, column: str, values: Any) -> np.ndarray:
        """For each value, the mean row of the matrix if every document had it."""
        n_documents, means = len(self.data), []
        for batch in gen_batches(len(values), 1 + _CELLS_PER_BATCH // self.matrix.size):
            changed = pd.concat([self.data] * len(values[batch]), ignore_index=True)
            changed[column] = pd.Series(values[batch]).repeat(n_documents).set_axis(changed.index)
            matrix = self.spec.get_model_matrix(changed).to_numpy(float)
            means.append(matrix.reshape(-1, *self.matrix.shape).mean(axis=1))
        return np.concatenate(means)


def make_design(data: Any, formula: str, cluster: Any, has_tokens: np.ndarray) -> Design:
    """The design for the documents that have tokens, and every value that is needed."""
    data = _as_frame(data, len(has_tokens))
    clusters = cluster_codes(cluster, data, len(data))
    if not isinstance(formula, str):
        raise TypeError(f"formula must be a string such as 'party', not {formula!r}.")
    try:
        parsed = Formula(formula.strip().removeprefix("~"))
        if not isinstance(parsed, SimpleFormula):
            raise ValueError(f"formula must be a right-hand side such as 'party', not {formula!r}.")
        used = model_matrix(parsed, data, context={}).model_spec.variables_by_source.get("data", [])
        data = data[[name for name in data if name in used]]
        is_whole = data.notna().all(axis=1) & (clusters is None or clusters >= 0)
        data = _without_unused_levels(data[has_tokens & is_whole])
        matrix = model_matrix(parsed, data, context={}, na_action="ignore")
    except FormulaicError as error:
        raise ValueError(f"The formula {formula!r} cannot be used with data: {error}") from error
    if n_lost := np.count_nonzero(has_tokens & ~is_whole):
        warnings.warn(
            f"{n_lost:,} of {len(has_tokens):,} documents are left out, since they lack a value "
            "that the formula or cluster needs.",
            stacklevel=4,
        )
    clusters = None if clusters is None else clusters[data.index]
    design = Design(data, matrix.to_numpy(float), matrix.model_spec, clusters)
    _check_estimable(design)
    return design


def _as_frame(data: Any, n_documents: int) -> pd.DataFrame:
    if isinstance(data, Mapping):  # by position, whatever index each column has
        data = pd.DataFrame({name: pd.Series(each).array for name, each in data.items()})
    if not isinstance(data, pd.DataFrame) or len(data) != n_documents:
        raise ValueError(
            f"data must be a data frame, or a dict of columns, with one row for each of the "
            f"{n_documents:,} documents."
        )
    return pd.DataFrame(
        {name: _as_variable(each) for name, each in data.reset_index(drop=True).items()},
        range(n_documents),
    )


def _as_variable(column: pd.Series) -> pd.Series:
    if isinstance(column.dtype, pd.PeriodDtype):
        column = column.dt.to_timestamp()
    elif column.dtype == object and pd.api.types.infer_dtype(column) in ("date", "datetime"):
        column = pd.to_datetime(column, utc=True)
    if column.dtype.kind == "M":  # dates count in years
        days = column.dt.day_of_year - 1 + (column - column.dt.normalize()) / pd.Timedelta(days=1)
        return column.dt.year + days / (365 + column.dt.is_leap_year)
    return column.astype(object) if isinstance(column.dtype, pd.StringDtype) else column


def _without_unused_levels(data: pd.DataFrame) -> pd.DataFrame:
    data = data.copy()
    for name in data.select_dtypes("category"):
        data[name] = data[name].cat.remove_unused_categories()
    return data


def _check_estimable(design: Design) -> None:
    matrix = design.matrix
    if constant := [name for name, values in design.data.items() if values.nunique() < 2]:
        raise ValueError(f"These columns do not vary among the documents: {constant}.")
    if not np.isfinite(matrix).all():
        raise ValueError("The formula gives infinite or undefined values for some documents.")
    if not 0 < matrix.shape[1] < len(matrix) or design.degrees_of_freedom < 1:
        raise ValueError(
            f"The formula has {matrix.shape[1]:,} terms. It needs at least one, more documents "
            "than terms, and two clusters or more if there are any."
        )
    if np.linalg.matrix_rank(matrix / np.abs(matrix).max(axis=0).clip(1e-300)) < matrix.shape[1]:
        raise ValueError(
            "The formula's terms cannot be told apart: one is constant, or follows from the others."
        )
    basis = np.linalg.qr(matrix)[0]
    leverages = (basis**2).sum(axis=1)
    if design.clusters is not None:  # only a cluster whose leverages sum to 1 can decide a term
        heavy = np.flatnonzero(np.bincount(design.clusters, leverages) > 0.99)
        leverages = np.array([np.linalg.norm(basis[design.clusters == c], 2) ** 2 for c in heavy])
    if (leverages > 1 - 1e-8).any():
        unit = "document" if design.clusters is None else "cluster"
        raise ValueError(
            f"A term of the formula rests on a single {unit}, so its error is unknown. Join rare "
            "groups, or use a smoother trend."
        )
