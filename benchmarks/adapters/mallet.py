"""MALLET's sparse Gibbs sampler, through the `mallet` command on the PATH.

It is timed by the arrival of its log lines, which leaves out the start of Java and the reading
of the corpus. The log has a line every ten sweeps, so sweeps are rounded up to tens.
"""

import re
import shutil
import subprocess
from math import ceil
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter

import numpy as np
from scipy import sparse

from .common import ALPHA, ETA, Fit, Topics, token_lists


def is_installed() -> bool:
    return shutil.which("mallet") is not None


def version() -> str:
    """Return the version in the conda record, as the command does not report its own."""
    prefix = Path(shutil.which("mallet") or "").resolve().parent.parent
    records = [path.name.split("-")[1] for path in prefix.glob("conda-meta/mallet-*.json")]
    return records[0] if records else "(version unknown)"


def fit_lda(
    X: sparse.csr_matrix, n_topics: int, sweeps: int, eta: float = ETA, learn: bool = False
) -> Fit:
    """Fit LDA with fixed priors, or with priors learned from the start."""
    sweeps = 10 * ceil(sweeps / 10)
    with TemporaryDirectory() as name:
        folder = Path(name)
        _import_corpus(X, folder)
        options = {
            "input": "corpus.mallet",
            "num-topics": n_topics,
            "num-iterations": sweeps,
            "alpha": ALPHA * n_topics,
            "beta": eta,
            "optimize-interval": 10 if learn else 0,
            "optimize-burn-in": 0,
            "show-topics-interval": 0,
            "random-seed": 1,
            "word-topic-counts-file": "counts.txt",
            "output-topic-keys": "keys.txt",
        }
        marks, eta = _train(_command("train-topics", options), folder, eta)
        topics = _read_topics(folder, (n_topics, X.shape[1]), eta)
    tens = max(1, sweeps // 50)
    late_sweep_seconds = (marks[-1] - marks[-1 - tens]) / (10 * tens)
    return Fit(topics, sweeps, marks[-1] - marks[0], marks[tens] - marks[0], late_sweep_seconds)


def _command(name: str, options: dict[str, object]) -> list[str]:
    flags = [part for key, value in options.items() for part in (f"--{key}", str(value))]
    return ["mallet", name, *flags]


def _import_corpus(X: sparse.csr_matrix, folder: Path) -> None:
    lines = (f"name label {' '.join(tokens)}\n" for tokens in token_lists(X))
    (folder / "corpus.txt").write_text("".join(lines))
    options: dict[str, object] = {
        "input": "corpus.txt",
        "output": "corpus.mallet",
        "token-regex": "[0-9]+",
        "keep-sequence": "true",
    }
    subprocess.run(_command("import-file", options), cwd=folder, check=True, capture_output=True)


def _train(command: list[str], folder: Path, eta: float) -> tuple[list[float], float]:
    """Return the clock before the first sweep and after every tenth, and the last eta."""
    marks, log = [], ""
    with subprocess.Popen(
        command, cwd=folder, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    ) as process:
        for line in process.stdout or ():
            log += line
            if re.match(r"total tokens|<\d+>", line):
                marks.append(perf_counter())
            elif learned := re.match(r"\[beta: ([\d.,]+)\]", line):
                eta = float(learned[1].replace(",", "."))
    if process.returncode:
        raise RuntimeError(f"MALLET failed:\n{log}")
    return marks, eta


def _read_topics(folder: Path, shape: tuple[int, int], eta: float) -> Topics:
    components = np.full(shape, eta)
    for line in (folder / "counts.txt").read_text().splitlines():
        _, column, *cells = line.split()
        for cell in cells:
            topic, count = map(int, cell.split(":"))
            components[topic, int(column)] += count
    keys = (folder / "keys.txt").read_text().splitlines()
    return Topics(components, np.array([float(key.split()[1].replace(",", ".")) for key in keys]))
