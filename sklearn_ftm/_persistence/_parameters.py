"""An estimator's parameters as JSON and arrays, and back."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from ._archive import Arrays

_COLLECTIONS = {cls.__name__: cls for cls in (tuple, set, frozenset)}


def encode_parameters(estimator: Any, arrays: Arrays) -> dict[str, Any]:
    return {
        name: _encode(value, f"{type(estimator).__name__}'s {name}", arrays)
        for name, value in estimator.get_params(deep=False).items()
    }


def decode_parameters(entry: dict[str, Any], arrays: Arrays) -> dict[str, Any]:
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
