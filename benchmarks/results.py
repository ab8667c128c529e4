"""Measurements on disk: one JSON file of flat rows per experiment, with the machine's details."""

import json
import os
import platform
import re
from collections.abc import Iterable
from importlib.metadata import version
from pathlib import Path
from typing import Any

import pandas as pd

import sklearn_ftm
from sklearn_ftm._engine import INSTRUCTION_SET

from .adapters import mallet

FOLDER = Path(__file__).parent / "results"

Row = dict[str, Any]


def record(name: str, rows: Iterable[Row]) -> None:
    """Print each row as it is measured, then replace the named results with them all."""
    lines = []
    for row in rows:
        lines.append(json.dumps({key: _rounded(value) for key, value in row.items()}))
        print(name, lines[-1], flush=True)
    FOLDER.mkdir(exist_ok=True)
    body = ",\n".join(lines)
    text = f'{{"machine": {json.dumps(_describe_machine())},\n"rows": [\n{body}\n]}}\n'
    (FOLDER / f"{name}.json").write_text(text, "utf-8")


def read(name: str) -> pd.DataFrame:
    """Return the named rows, or an empty table if they have not been measured."""
    return pd.DataFrame(_read(name).get("rows", []))


def machines(names: Iterable[str]) -> str:
    """Describe the hardware and software behind the named results."""
    return "\n\n".join(dict.fromkeys(filter(None, (_read(name).get("machine") for name in names))))


def _read(name: str) -> dict[str, Any]:
    path = FOLDER / f"{name}.json"
    return json.loads(path.read_text("utf-8")) if path.exists() else {}


def _rounded(value: Any) -> Any:
    return float(f"{value:.5g}") if isinstance(value, float) else value


def _describe_machine() -> str:
    cpuinfo = Path("/proc/cpuinfo")
    model = re.search(r"model name\s*: (.*)", cpuinfo.read_text()) if cpuinfo.exists() else None
    software = [f"sklearn-ftm {sklearn_ftm.__version__} ({INSTRUCTION_SET} build)"]
    software += [f"{name} {version(name)}" for name in ("gensim", "topica", "tomotopy")]
    if build := os.environ.get("TOMOTOPY_ISA"):
        software[-1] += f" ({build} build)"
    software += [f"scikit-learn {version('scikit-learn')}", f"NumPy {version('numpy')}"]
    if mallet.is_installed():
        software.append(f"MALLET {mallet.version()}")
    return (
        f"{model[1] if model else platform.machine()}, {os.cpu_count()} cores, "
        f"{platform.system()}, Python {platform.python_version()}; {', '.join(software)}."
    )
