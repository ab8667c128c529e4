"""Fitting on a Dask cluster, whose workers hold the documents."""

try:
    import dask.array
    import dask.distributed  # noqa: F401
except ImportError as error:
    raise ImportError(
        "sklearn_ftm.distributed needs Dask: pip install 'sklearn-ftm[dask]'"
    ) from error

from ._fit import fit

__all__ = ["fit"]
