"""The tables, and the folder that they go to."""

import csv
import re
import sys
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, TextIO

import numpy as np

from ._readers import Documents

_EXCERPT_LENGTH = 100
# Where a cell can start. A spreadsheet set to semicolons also splits our cells at those.
_FORMULA = re.compile(r"""(^|[;\t\r\n])(?=[\s"]*[=+\-@])""")


def topic_rows(words: Sequence[Sequence[str]], shares: np.ndarray) -> Iterator[list[Any]]:
    yield ["topic", "share", "words"]
    for topic, share in enumerate(shares.round(6).tolist()):
        yield [topic, share, ", ".join(words[topic])]


def document_rows(
    documents: Documents, lengths: np.ndarray, proportions: np.ndarray
) -> Iterator[list[Any]]:
    labels = {"id": documents.ids}
    if documents.groups:
        labels["group"] = documents.groups
    topics = [f"topic_{topic}" for topic in range(proportions.shape[1])]
    yield [*labels, "excerpt", "tokens", "main_topic", *topics]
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
        writer.writerow([_FORMULA.sub(r"\1'", c) if isinstance(c, str) else c for c in row])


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
                (draft / name).replace(out / name)
            else:
                (out / name).unlink(missing_ok=True)  # it describes the replaced results
    finally:
        if any(draft.iterdir()):
            tell(f"The files written so far are in {draft}.")
        for folder in draft, *new_folders:
            with suppress(OSError):  # only an empty folder goes
                folder.rmdir()


def tell(message: str) -> None:
    """Messages stay out of standard output, which holds the result."""
    print(message, file=sys.stderr)
