"""Saving and loading fitted models, without pickle.

The format is specified in doc/file_format.md. Files of every earlier format must keep loading:
when the fitted state changes, raise `FORMAT` and convert the older fields in `_models.restore`.
"""

import json
import os
import zipfile
from typing import Any

from sklearn.pipeline import Pipeline

from .._models.base import BaseTopicModel
from ._archive import Arrays, read_arrays, read_header, write_archive
from ._models import describe, restore

FORMAT = 2

# What zipfile, json, NumPy and the constructors raise when a file's content is wrong.
_MALFORMED = (
    zipfile.BadZipFile, EOFError, LookupError, ValueError, TypeError, AttributeError,
    OverflowError, RuntimeError,
)  # fmt: skip


def save(model: BaseTopicModel | Pipeline, path: str | os.PathLike[str]) -> None:
    """Write a fitted model to one file, which later releases can load too.

    Parameters
    ----------
    model : topic model or Pipeline
        A fitted model, or a fitted pipeline of a ``TextVectorizer`` or ``CountVectorizer`` and a
        model. The chain kept by ``warm_start=True``, a pipeline's ``memory`` and a
        ``TextVectorizer``'s ``stop_words`` are not stored.
    path : str or path-like
        The file, by convention ``*.npz``. An existing one is replaced only once the new one is
        complete.

    Raises
    ------
    TypeError
        If `model` holds code: another kind of step, a subclass, or a callable as a parameter.

    See Also
    --------
    load : Read the file.
    """
    from .. import __version__

    arrays: Arrays = {}
    header = {"format": FORMAT, "written_by": __version__, **describe(model, arrays)}
    text = json.dumps(header)
    restore(json.loads(text), arrays)  # never replace a good file by one that would not load
    write_archive(path, text, arrays)


def load(path: str | os.PathLike[str]) -> Any:
    """Read a model that :func:`save` wrote, in this release or an earlier one.

    Parameters
    ----------
    path : str or path-like
        The file. No code in it is run.

    Returns
    -------
    topic model or Pipeline
        What was saved, ready for ``transform`` and the model's ``partial_fit``.

    Raises
    ------
    ValueError
        If the file is damaged, inconsistent, or in a newer format.

    Examples
    --------
    >>> import tempfile
    >>> from sklearn_ftm import GibbsLDA, load, save
    >>> model = GibbsLDA(2, random_state=0).fit([[9, 7, 0], [0, 1, 8]])
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     save(model, f"{folder}/model.npz")
    ...     load(f"{folder}/model.npz")
    GibbsLDA(n_components=2, random_state=0)
    """
    with open(path, "rb") as file:
        try:
            with zipfile.ZipFile(file) as archive:
                header = json.loads(read_header(archive, os.fstat(file.fileno()).st_size))
                if header["format"] in range(1, FORMAT + 1):
                    return restore(header, read_arrays(archive))
        except _MALFORMED as error:
            cause = f"{error} is missing or unknown" if isinstance(error, KeyError) else error
            raise ValueError(
                f"{path} is truncated, damaged or not a saved topic model: {cause}"
            ) from error
    raise ValueError(
        f"{path} is in format {header['format']}, but this release reads formats up to {FORMAT}. "
        "Upgrade sklearn-ftm."
    )
