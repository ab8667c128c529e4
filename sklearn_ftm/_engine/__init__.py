"""The compiled engine. `kernels` is the best build that this machine can run."""

import os
from importlib import import_module
from typing import TYPE_CHECKING

from ._scalar import instruction_sets

_available = instruction_sets()
INSTRUCTION_SET = os.environ.get("SKLEARN_FTM_ISA") or _available[0]
if INSTRUCTION_SET not in _available:
    raise ImportError(
        f"SKLEARN_FTM_ISA is {INSTRUCTION_SET!r}, but this machine runs only {_available}."
    )

if TYPE_CHECKING:
    from . import _baseline as kernels
else:
    kernels = import_module(f"._{INSTRUCTION_SET}", __name__)

__all__ = ["INSTRUCTION_SET", "kernels"]
