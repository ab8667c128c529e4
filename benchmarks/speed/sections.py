"""The sections by name: how each is measured, and how it is judged."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import pandas as pd

from ..publish import Target
from ..results import Row
from . import inference, memory, quality, sweeps, targets, threads
from .options import Options


class Section(NamedTuple):
    run: Callable[[Options], Iterator[Row]]
    judge: Callable[[pd.DataFrame], Iterator[Target]]


SECTIONS = {
    "sweeps": Section(sweeps.fixed_priors, targets.fixed_priors),
    "avx2": Section(sweeps.avx2, targets.avx2),
    "nonparametric": Section(sweeps.nonparametric, targets.nonparametric),
    "overhead": Section(sweeps.overhead, targets.overhead),
    "quality": Section(quality.curves, targets.quality),
    "transform": Section(inference.transform, targets.transform),
    "threads": Section(threads.two_threads, targets.two_threads),
    "schedule": Section(threads.critical_path, targets.critical_path),
    "search": Section(threads.grid_search, targets.grid_search),
    "memory": Section(memory.peak, targets.peak),
    "growth": Section(memory.growth, targets.growth),
    "small": Section(inference.small, targets.small),
}
