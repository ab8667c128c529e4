"""A fitted model or pipeline as a header and arrays, and back."""

from importlib import import_module
from typing import Any

import numpy as np
from sklearn.pipeline import Pipeline
from sklearn.utils.validation import check_is_fitted

from .._inference.burstiness import Burstiness
from .._inference.topics import stored
from .._models.base import BaseTopicModel
from .._reading._topic_names import name_topics
from .._utils.validation import MAX_TOPICS
from ._archive import Arrays
from ._parameters import decode_parameters, encode_parameters
from ._vectorizers import VECTORIZERS, describe_vectorizer, restore_vectorizer

_LARGEST = 1e30  # the kernels add these values up in single precision

# A field is the attribute of that name, with its type and its possible shapes: K counts topics,
# V words, T sweeps, S statistics and B the burstiness's parameters. The empty shape is a single
# number.
_COMMON_FIELDS: dict[str, tuple[str, ...]] = {
    "components_": ("float32", "KV"),
    "word_counts_": ("int64", "V"),
    "topic_word_prior_": ("float64", "V", "KV"),
    "n_documents_": ("int64", ""),
    "n_iter_": ("int64", ""),
    "log_likelihood_trace_": ("float64", "T"),
    "n_components_trace_": ("int64", "T"),
    "_statistics": ("float64", "SK"),
    "_table_counts": ("int64", "V"),
    "burstiness_": ("float64", "B"),
    "topic_frequency_": ("float64", "K"),
    "topic_dominance_": ("float64", "K"),
    "topic_stability_": ("float64", "K"),
}
_ONLY_SHOWN = "log_likelihood_trace_", "topic_frequency_", "topic_dominance_", "topic_stability_"


def _models() -> dict[str, type[BaseTopicModel]]:
    """The topic models that the package exports, by name."""
    package = import_module("..", __package__)
    exports = {name: getattr(package, name) for name in package.__all__}
    return {
        name: each
        for name, each in exports.items()
        if isinstance(each, type) and issubclass(each, BaseTopicModel)
    }


def _fields(cls: type[BaseTopicModel]) -> dict[str, tuple[str, ...]]:
    own = {name: ("float64", *saved.shapes) for name, saved in cls._PROPORTIONS.SAVED.items()}
    return {**_COMMON_FIELDS, **own}


def describe(model: Any, arrays: Arrays) -> dict[str, Any]:
    """The header's account of `model`. Its arrays are added to `arrays`."""
    if hasattr(model, "best_estimator_"):
        raise TypeError("save does not store a search. Pass its best_estimator_.")
    steps = [step for _, step in model.steps] if type(model) is Pipeline else [model]
    kinds = [type(step) for step in steps]
    starts = [[], *([kind] for kind in VECTORIZERS.values())]
    if kinds[-1] not in _models().values() or kinds[:-1] not in starts:
        raise TypeError(
            "save takes a sklearn_ftm topic model, or a Pipeline of a TextVectorizer or "
            f"CountVectorizer and one, not {' + '.join(kind.__name__ for kind in kinds)}. "
            "Use pickle or joblib for that."
        )
    header = {"model": _describe_model(steps[-1], arrays)}
    if type(model) is Pipeline:
        names = [name for name, _ in model.steps]
        header["pipeline"] = {"names": names, "verbose": bool(model.verbose)}
    if len(steps) == 2:
        header["vectorizer"] = describe_vectorizer(steps[0], arrays)
    return header


def _describe_model(model: BaseTopicModel, arrays: Arrays) -> dict[str, Any]:
    check_is_fitted(model)
    for name, (dtype, *_) in _fields(type(model)).items():
        arrays[name] = np.asarray(getattr(model, name), dtype)
    feature_names = getattr(model, "feature_names_in_", None)
    return {
        "class": type(model).__name__,
        "parameters": encode_parameters(model, arrays),
        "feature_names": None if feature_names is None else feature_names.tolist(),
        "topic_names": sorted(model._topic_names.items()),
        "output": getattr(model, "_sklearn_output_config", {}).get("transform"),
    }


def restore(header: dict[str, Any], arrays: Arrays) -> Any:
    if header["format"] == 1:
        _upgrade_format_1(header, arrays)
    arrays.setdefault("_empty_draws", np.array(0.0))
    model = _restore_model(header["model"], arrays)
    if "pipeline" not in header:
        return model
    steps = [model]
    if entry := header.get("vectorizer"):
        words = _check_words(entry["words"], model.n_features_in_)
        steps.insert(0, restore_vectorizer(entry, words, arrays))
    named_steps = list(zip(header["pipeline"]["names"], steps, strict=True))
    return Pipeline(named_steps, verbose=header["pipeline"]["verbose"])


def _upgrade_format_1(header: dict[str, Any], arrays: Arrays) -> None:
    """Its models are plain ones, and the documents that would give the new figures are gone."""
    header["model"]["parameters"]["burstiness"] = False
    arrays["_table_counts"], arrays["burstiness_"] = arrays["word_counts_"], np.array(Burstiness())
    for name in "topic_frequency_", "topic_dominance_", "topic_stability_":
        arrays[name] = np.full(len(arrays["components_"]), np.nan)


def _restore_model(entry: dict[str, Any], arrays: Arrays) -> BaseTopicModel:
    model = _models()[entry["class"]](**decode_parameters(entry, arrays))
    model._validate_params()
    fields = _fields(type(model))
    _check_fields(fields, arrays)
    for name in fields:
        setattr(model, name, arrays[name] if arrays[name].ndim else arrays[name].item())
    model.components_, model._component_totals = stored(model.components_)
    model.burstiness_ = Burstiness(*arrays["burstiness_"].tolist())
    model._store(model._topics)  # for the attributes that follow from those
    name_topics(model, dict(entry.get("topic_names", [])))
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
    sizes = {
        "K": shape[0],
        "V": shape[1],
        "T": arrays["log_likelihood_trace_"].size,
        "S": 5,
        "B": 3,
    }
    for name, (dtype, *layouts) in fields.items():
        array = arrays[name]
        shapes = [tuple(sizes[axis] for axis in layout) for layout in layouts]
        if array.shape not in shapes:
            expected = " or ".join(map(str, shapes))
            raise ValueError(f"{name} has shape {array.shape}, but must have shape {expected}.")
        if array.dtype.name != dtype:
            raise ValueError(f"{name} has type {array.dtype}, but must have type {dtype}.")
        if name in (*_ONLY_SHOWN, "burstiness_"):
            continue
        if not 0 <= array.min(initial=0) <= array.max(initial=0) <= _LARGEST:
            raise ValueError(f"{name} holds NaN, negative or huge values.")
    discount, strength, exponent = arrays["burstiness_"]
    if not (0 <= discount < 1 and 0 <= strength <= _LARGEST and 0 <= exponent <= 1):
        raise ValueError("burstiness_ is out of range.")
    if ((arrays["_table_counts"] > 0) != (arrays["word_counts_"] > 0)).any():
        raise ValueError("_table_counts and word_counts_ disagree on the words that were seen.")
    if not arrays["components_"].min() >= 1 / _LARGEST:
        raise ValueError("components_ must be strictly positive.")


def _check_words(words: Any, n_words: int) -> list[str]:
    if not isinstance(words, list) or not all(isinstance(word, str) for word in words):
        raise ValueError("Words must be strings.")
    if len(words) != n_words:
        raise ValueError(f"There are {len(words):,} words, but the topics have {n_words:,}.")
    return words
