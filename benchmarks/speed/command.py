"""`sklearn-ftm fit` on all of 20 Newsgroups, from the file to the report."""

import os
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

import sklearn_ftm

from ..results import Row
from .options import Options
from .timing import median_seconds

ARGUMENTS = "fit posts.csv --group-column group --out results --overwrite --quiet --jobs 1"


def measure(options: Options) -> Iterator[Row]:
    """Time the command, and that of an earlier release if there is one."""
    checkouts = {"this release": Path(sklearn_ftm.__file__).parent.parent}
    if options.earlier:
        checkouts["earlier release"] = options.earlier.resolve()
    texts, labels = options.texts()
    with TemporaryDirectory() as folder:
        pd.DataFrame({"text": texts, "group": labels}).to_csv(
            Path(folder, "posts.csv"), index=False
        )
        times = {name: median_seconds(_run, path, folder) for name, path in checkouts.items()}
    yield {"documents": len(texts), **times}


def _run(checkout: Path, folder: str) -> None:
    if not (checkout / "sklearn_ftm").is_dir():  # or the installed package would stand in for it
        raise FileNotFoundError(f"{checkout} holds no sklearn_ftm.")
    variables = {"PYTHONPATH": str(checkout), "OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
    command = [sys.executable, "-m", "sklearn_ftm", *ARGUMENTS.split()]
    subprocess.run(
        command, cwd=folder, env=os.environ | variables, stdout=subprocess.DEVNULL, check=True
    )
