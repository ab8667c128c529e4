"""The tables, and the folder that they go to."""

import csv
import os
import re
import shutil
import sys
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, TextIO

import numpy as np
import pandas as pd

from ._messages import tell
from ._readers import Documents

N_TABLE_WORDS = 20
_EXCERPT_LENGTH = 100
# Where a cell can start. A spreadsheet set to semicolons also splits our cells at those.
# The signs include their full-width and small forms, which East Asian spreadsheets run too.
_FORMULA = re.compile(
    r"""(^|[;\t\r\n])(?=[\s"]*[=+\-@\uff1d\uff0b\uff0d\uff20\ufe62\ufe63\ufe66\ufe6b])"""
)
_NEGATIVE = re.compile(r"-\d+(?:[.,]\d+)?(?:[eE][+-]?\d+)?")


def topic_rows(table: pd.DataFrame) -> list[list[Any]]:
    table = table.round(6).reset_index().astype(object)
    return [list(table), *table.where(table.notna(), "").to_numpy().tolist()]


def document_rows(
    documents: Documents, lengths: np.ndarray, proportions: np.ndarray
) -> Iterator[list[Any]]:
    labels = {"id": documents.ids}
    results = ["excerpt", "tokens", "main_topic"]
    results += [f"topic_{topic}" for topic in range(proportions.shape[1])]
    groups = documents.groups
    if len(groups) == 1:
        groups = {"group": next(iter(groups.values()))}
    for name, column in *groups.items(), *documents.kept.items():
        while name in results or labels.get(name, column) != column:
            name = f"input_{name}"
        labels[name] = column
    yield [*labels, *results]
    for row, (text, length) in enumerate(zip(documents.texts, lengths.tolist(), strict=True)):
        yield [
            *(column[row] for column in labels.values()),
            " ".join(text[: 10 * _EXCERPT_LENGTH].replace("\0", " ").split())[:_EXCERPT_LENGTH],
            length,
            int(proportions[row].argmax()) if length else "",
            *proportions[row].round(6).tolist(),
        ]


def write_rows(rows: Iterable[list[Any]], file: TextIO) -> None:
    """Write CSV in which an apostrophe keeps a spreadsheet from running text as a formula."""
    writer = csv.writer(file, quoting=csv.QUOTE_NONNUMERIC, lineterminator="\n")
    for row in rows:
        writer.writerow([_guarded(cell) if isinstance(cell, str) else cell for cell in row])


def _guarded(cell: str) -> str:
    return cell if _NEGATIVE.fullmatch(cell) else _FORMULA.sub(r"\1'", cell)


def unguarded(cell: str) -> str:
    """A cell of ours, as it was before it was written."""
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell[1:]) else cell


def write_table(rows: Iterable[list[Any]], path: Path) -> None:
    # Excel recognises UTF-8 only by its byte-order mark.
    with open(path, "w", encoding="utf-8-sig", newline="") as file:
        write_rows(rows, file)


def _check_free(out: Path, names: Sequence[str], overwrite: bool, source: Path) -> None:
    """Raise unless the files `names` may be written in `out`."""
    if out.exists() and not out.is_dir():
        raise ValueError(f"--out must be a folder, but {out} is a file.")
    taken = [name for name in names if (out / name).exists()]
    if source.exists() and any(source.samefile(out / name) for name in taken):
        raise ValueError(f"The results would replace the input, {source}. Choose another --out.")
    if taken and not overwrite:
        raise ValueError(
            f"{out} already holds {', '.join(taken)}. Choose another --out, or add --overwrite."
        )


def _copy_access(earlier: Path, new: Path) -> None:
    """Let nobody read the new file who could not read the one that it replaces."""
    if earlier.exists():
        shutil.copymode(earlier, new)
        if sys.platform == "win32":  # its files have no group
            return
        try:
            os.chown(new, -1, earlier.stat().st_gid)
        except PermissionError:  # the file's group is not ours to give
            new.chmod(new.stat().st_mode & ~0o070)


@contextmanager
def staging(out: Path, names: Sequence[str], overwrite: bool, source: Path) -> Iterator[Path]:
    """A folder for the files `names`, which move to `out` together once they are all written.

    Until then earlier results stay whole. After a failure, what was written is kept too.
    """
    _check_free(out, names, overwrite, source)
    new_folders = [each for each in (out, *out.parents) if not each.exists()]
    out.mkdir(parents=True, exist_ok=True)
    draft = Path(tempfile.mkdtemp(prefix="unfinished-", dir=out))
    try:
        yield draft
        _check_free(out, names, overwrite, source)  # another run may have finished meanwhile
        for name in names:
            if (draft / name).exists():
                _copy_access(out / name, draft / name)
                (draft / name).replace(out / name)
            else:
                (out / name).unlink(missing_ok=True)  # it describes the replaced results
    finally:
        if any(draft.iterdir()):
            tell(f"The files written so far are in {draft}.")
        for folder in draft, *new_folders:
            with suppress(OSError):  # only an empty folder goes
                folder.rmdir()
