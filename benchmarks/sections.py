"""The command line of a benchmark whose sections can be rerun one by one."""

from argparse import ArgumentParser
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

import pandas as pd
from threadpoolctl import threadpool_limits

from . import publish, results

Section = Callable[..., Iterable[results.Row]]


@dataclass(frozen=True)
class Benchmark:
    command: str  # its module in this package
    prefix: str  # of the names of its stored results
    sections: Mapping[str, Section]

    def run(self, description: str | None, n_seeds: int | None = None) -> dict[str, pd.DataFrame]:
        """Rerun what the command line names, and return the stored rows of every section.

        With `n_seeds`, the sections take a number of seeds, of which that is the default.
        """
        parser = ArgumentParser(f"python -m benchmarks.{self.command}", description=description)
        parser.add_argument(
            "--sections",
            nargs="*",
            choices=list(self.sections),
            default=list(self.sections),
            help="what to rerun; with no names, only the page is written",
        )
        if n_seeds:
            parser.add_argument("--seeds", type=int, default=n_seeds, help="for planted corpora")
        options = parser.parse_args()
        arguments = [options.seeds] if n_seeds else []
        with threadpool_limits(1):
            for name in options.sections:
                results.record(f"{self.prefix}_{name}", self.sections[name](*arguments))
        return {name: results.read(f"{self.prefix}_{name}") for name in self.sections}

    def write_page(self, page: str, template: str, **parts: str) -> None:
        """Fill in a template, and its place for the machine. Both paths are within this package."""
        folder = Path(__file__).parent
        notice = f"<!-- Written by python -m benchmarks.{self.command}; edit {template}. -->\n\n"
        machine = results.machines(f"{self.prefix}_{name}" for name in self.sections)
        parts["machine"] = machine or publish.NOT_MEASURED
        publish.write_page(folder / page, notice, folder / template, **parts)
