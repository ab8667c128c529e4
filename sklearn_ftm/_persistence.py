"""Saving and loading fitted models, without pickle.

The format is specified in doc/saving.md. Files of every earlier format must keep loading: when
the fitted state changes, raise `FORMAT` and convert the older fields in `_restore_model`.
"""

import json
import math
import os
import secrets
import shutil
import zipfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.pipeline import Pipeline
from sklearn.utils.validation import check_is_fitted

from ._base import BaseTopicModel
from ._flexible import FlexibleLDA
from ._focused import FocusedTopicModel
from ._hdp import HierarchicalDirichletProcess
from ._lda import GibbsLDA
from ._validation import MAX_TOPICS, check_memory

FORMAT = 1

Arrays = dict[str, np.ndarray]

_HEADER = "header.json"
_LARGEST = 1e30  # the kernels add these values up in single precision

# A field is the attribute of that name, with its type and its possible shapes: K counts topics,
# V words, T sweeps and S statistics. The empty shape is a single number.
_COMMON_FIELDS: dict[str, tuple[str, ...]] = {
    "components_": ("float32", "KV"),
    "word_counts_": ("int64", "V"),
    "topic_word_prior_": ("float64", "V", "KV"),
    "n_documents_": ("int64", ""),
    "n_iter_": ("int64", ""),
    "log_likelihood_trace_": ("float64", "T"),
    "n_components_trace_": ("int64", "T"),
    "_statistics": ("float64", "SK"),
}
_NUMBER, _PER_TOPIC = ("float64", ""), ("float64", "K")
_NONPARAMETRIC = {"alpha_": _NUMBER, "gamma_": _NUMBER, "topic_weight_": _PER_TOPIC}
_OWN_FIELDS: dict[type, Mapping[str, tuple[str, ...]]] = {
    GibbsLDA: {"alpha_": _PER_TOPIC},
    FlexibleLDA: {"alpha_": _PER_TOPIC, "tau_": ("float64", "", "K"), "p_": _PER_TOPIC},
    HierarchicalDirichletProcess: _NONPARAMETRIC,
    FocusedTopicModel: {**_NONPARAMETRIC, "topic_presence_": _PER_TOPIC},
}
_MODELS = {cls.__name__: cls for cls in _OWN_FIELDS}
_COLLECTIONS = {cls.__name__: cls for cls in (tuple, set, frozenset)}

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
        A fitted model, or a fitted pipeline of a ``CountVectorizer`` and a model. The chain kept
        by ``warm_start=True`` and a pipeline's ``memory`` are not stored.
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
    from . import __version__

    arrays: Arrays = {}
    header = {"format": FORMAT, "written_by": __version__, **_describe(model, arrays)}
    text = json.dumps(header)
    _restore(json.loads(text), arrays)  # never replace a good file by one that would not load
    with _replacing(path) as file, zipfile.ZipFile(file, "w") as archive:
        # A bare ZipInfo has no timestamp, so equal models give equal files.
        archive.writestr(zipfile.ZipInfo(_HEADER), text)
        for name, array in arrays.items():
            with archive.open(zipfile.ZipInfo(f"{name}.npy"), "w", force_zip64=True) as member:
                np.lib.format.write_array(member, array, version=(1, 0), allow_pickle=False)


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
                _check_sizes(archive, os.fstat(file.fileno()).st_size)
                header = json.loads(archive.read(_HEADER))
                if header["format"] in range(1, FORMAT + 1):
                    names = [name[:-4] for name in archive.namelist() if name.endswith(".npy")]
                    return _restore(header, {name: _read_array(archive, name) for name in names})
        except _MALFORMED as error:
            cause = f"{error} is missing or unknown" if isinstance(error, KeyError) else error
            raise ValueError(
                f"{path} is truncated, damaged or not a saved topic model: {cause}"
            ) from error
    raise ValueError(
        f"{path} is in format {header['format']}, but this release reads formats up to {FORMAT}. "
        "Upgrade sklearn-ftm."
    )


@contextmanager
def _replacing(path: str | os.PathLike[str]) -> Iterator[BinaryIO]:
    """A new file that takes the place of `path` in one step, once it is safely on disk."""
    target = Path(path).resolve()
    if target.exists() and not target.is_file():
        raise ValueError(f"{path} exists and is not a regular file.")
    if not target.parent.is_dir():
        raise FileNotFoundError(f"The folder {target.parent} does not exist.")
    draft = target.with_name(f".sklearn-ftm-{secrets.token_hex(8)}.tmp")
    try:
        with open(draft, "xb") as file:
            if target.exists():
                shutil.copymode(target, draft)
            yield file
            file.flush()
            os.fsync(file.fileno())
        os.replace(draft, target)
    finally:
        draft.unlink(missing_ok=True)


def _check_sizes(archive: zipfile.ZipFile, n_bytes: int) -> None:
    """Members are not compressed, so the file's real size bounds what loading allocates."""
    members = archive.infolist()
    if _HEADER not in archive.namelist():
        raise ValueError(f"it has no {_HEADER}.")
    if any(member.compress_type != zipfile.ZIP_STORED for member in members):
        raise ValueError("it has compressed members.")
    if any(member.header_offset < 0 for member in members):
        raise ValueError("its table of contents points outside the file.")
    if sum(max(member.file_size, member.compress_size) for member in members) > n_bytes:
        raise ValueError("it declares more data than it holds.")
    check_memory(n_bytes, "Loading this model")


def _read_array(archive: zipfile.ZipFile, name: str) -> np.ndarray:
    info = archive.getinfo(f"{name}.npy")
    with archive.open(info) as member:
        if np.lib.format.read_magic(member) != (1, 0):
            raise ValueError(f"{name} is not in version 1.0 of NumPy's format.")
        shape, _, dtype = np.lib.format.read_array_header_1_0(member)
        if dtype.kind not in "biuf":
            raise ValueError(f"{name} does not hold numbers.")
        if math.prod(shape) * dtype.itemsize != info.file_size - member.tell():
            raise ValueError(f"{name} declares shape {shape}, which is not what it holds.")
        member.seek(0)
        return np.lib.format.read_array(member, allow_pickle=False)


def _fields(cls: type) -> dict[str, tuple[str, ...]]:
    return {**_COMMON_FIELDS, **_OWN_FIELDS[cls]}


def _describe(model: Any, arrays: Arrays) -> dict[str, Any]:
    """The header's account of `model`. Its arrays are added to `arrays`."""
    steps = [step for _, step in model.steps] if type(model) is Pipeline else [model]
    kinds = [type(step) for step in steps]
    if kinds[-1] not in _OWN_FIELDS or kinds[:-1] not in ([], [CountVectorizer]):
        raise TypeError(
            "save takes a sklearn_ftm topic model, or a Pipeline of a CountVectorizer and one, "
            f"not {' + '.join(kind.__name__ for kind in kinds)}. Use pickle or joblib for that."
        )
    header = {"model": _describe_model(steps[-1], arrays)}
    if type(model) is Pipeline:
        names = [name for name, _ in model.steps]
        header["pipeline"] = {"names": names, "verbose": bool(model.verbose)}
    if len(steps) == 2:
        header["vectorizer"] = {
            "parameters": _encode_parameters(steps[0], arrays),
            "words": steps[0].get_feature_names_out().tolist(),
            "fixed_vocabulary": bool(steps[0].fixed_vocabulary_),
        }
    return header


def _describe_model(model: BaseTopicModel, arrays: Arrays) -> dict[str, Any]:
    check_is_fitted(model)
    for name, (dtype, *_) in _fields(type(model)).items():
        arrays[name] = np.asarray(getattr(model, name), dtype)
    feature_names = getattr(model, "feature_names_in_", None)
    return {
        "class": type(model).__name__,
        "parameters": _encode_parameters(model, arrays),
        "feature_names": None if feature_names is None else feature_names.tolist(),
        "output": getattr(model, "_sklearn_output_config", {}).get("transform"),
    }


def _restore(header: dict[str, Any], arrays: Arrays) -> Any:
    model = _restore_model(header["model"], arrays)
    if "pipeline" not in header:
        return model
    steps = [model]
    if entry := header.get("vectorizer"):
        vectorizer = CountVectorizer(**_decode_parameters(entry, arrays))
        words = _check_words(entry["words"], model.n_features_in_)
        vectorizer.vocabulary_ = {word: column for column, word in enumerate(words)}
        if len(vectorizer.vocabulary_) != len(words):
            raise ValueError("The vocabulary repeats a word.")
        vectorizer.fixed_vocabulary_ = entry["fixed_vocabulary"]
        steps.insert(0, vectorizer)
    named_steps = list(zip(header["pipeline"]["names"], steps, strict=True))
    return Pipeline(named_steps, verbose=header["pipeline"]["verbose"])


def _restore_model(entry: dict[str, Any], arrays: Arrays) -> BaseTopicModel:
    model = _MODELS[entry["class"]](**_decode_parameters(entry, arrays))
    model._validate_params()
    fields = _fields(type(model))
    _check_fields(fields, arrays)
    for name in fields:
        setattr(model, name, arrays[name] if arrays[name].ndim else arrays[name].item())
    model._set_topics(model.components_, model.word_counts_)
    if entry["feature_names"] is not None:
        names = _check_words(entry["feature_names"], model.n_features_in_)
        model.feature_names_in_ = np.array(names, object)
    if entry["output"] is not None:
        model.set_output(transform=entry["output"])
    return model


def _check_fields(fields: dict[str, tuple[str, ...]], arrays: Arrays) -> None:
    """The kernels trust a fitted model's shapes and values."""
    shape = arrays["components_"].shape
    if len(shape) != 2 or 0 in shape or shape[0] > MAX_TOPICS:
        raise ValueError(f"components_ has shape {shape}, not 1 to {MAX_TOPICS} topics x words.")
    sizes = {"K": shape[0], "V": shape[1], "T": arrays["log_likelihood_trace_"].size, "S": 5}
    for name, (dtype, *layouts) in fields.items():
        array = arrays[name]
        shapes = [tuple(sizes[axis] for axis in layout) for layout in layouts]
        if array.shape not in shapes:
            expected = " or ".join(map(str, shapes))
            raise ValueError(f"{name} has shape {array.shape}, but must have shape {expected}.")
        if array.dtype.name != dtype:
            raise ValueError(f"{name} has type {array.dtype}, but must have type {dtype}.")
        if name == "log_likelihood_trace_":
            continue  # only ever displayed
        if not 0 <= array.min(initial=0) <= array.max(initial=0) <= _LARGEST:
            raise ValueError(f"{name} holds NaN, negative or huge values.")
    if not arrays["components_"].min() >= 1 / _LARGEST:
        raise ValueError("components_ must be strictly positive.")


def _check_words(words: Any, n_words: int) -> list[str]:
    if not isinstance(words, list) or not all(isinstance(word, str) for word in words):
        raise ValueError("Words must be strings.")
    if len(words) != n_words:
        raise ValueError(f"There are {len(words):,} words, but the topics have {n_words:,}.")
    return words


def _encode_parameters(estimator: Any, arrays: Arrays) -> dict[str, Any]:
    return {
        name: _encode(value, f"{type(estimator).__name__}'s {name}", arrays)
        for name, value in estimator.get_params(deep=False).items()
    }


def _decode_parameters(entry: dict[str, Any], arrays: Arrays) -> dict[str, Any]:
    return {name: _decode(value, arrays) for name, value in entry["parameters"].items()}


def _encode(value: Any, owner: str, arrays: Arrays) -> Any:
    """A parameter as JSON. What JSON lacks becomes an object with one key, which names its kind."""

    def each(items: Any) -> list[Any]:
        return [_encode(item, owner, arrays) for item in items]

    match value:
        case None | str() | int() | float():
            return value
        case np.bool_() | np.integer():
            return value.item()
        case np.floating():
            return float(value)
        case list() | range():
            return each(value)
        case tuple():
            return {"tuple": each(value)}
        case set() | frozenset():
            kind = "set" if isinstance(value, set) else "frozenset"
            return {kind: each(sorted(value, key=str))}
        case Mapping():
            return {"dict": [each(item) for item in value.items()]}
        case np.dtype():
            return {"dtype": value.name}
        case type() if issubclass(value, (np.number, np.bool_, int, float)):
            return {"dtype": np.dtype(value).name}
        case np.random.RandomState() if value.get_state(legacy=False)["bit_generator"] == "MT19937":
            return {"random_state": each(value.get_state())}
    if callable(value) or not hasattr(value, "__array__"):
        raise TypeError(
            f"{owner} is {value!r}, which save cannot store as plain data. "
            "Use pickle or joblib for this model."
        )
    array = np.asarray(value)
    if array.dtype.kind not in "biuf":
        return {"objects": each(array.tolist())}
    name = f"parameter_{len(arrays)}"
    arrays[name] = array
    return {"array": name}


def _decode(value: Any, arrays: Arrays) -> Any:
    if isinstance(value, list):
        return [_decode(item, arrays) for item in value]
    if not isinstance(value, dict):
        return value
    ((kind, content),) = value.items()
    content = _decode(content, arrays)
    match kind:
        case "array":
            return arrays[content]
        case "objects":
            return np.array(content, object)
        case "dict":
            return dict(content)
        case "dtype":
            return np.dtype(content).type
        case "random_state":
            # NumPy would follow a position outside the key.
            if not 0 <= content[2] <= len(content[1]) == 624:
                raise ValueError("random_state is not the state of a Mersenne Twister.")
            generator = np.random.RandomState()
            generator.set_state(tuple(content))
            return generator
    return _COLLECTIONS[kind](content)
