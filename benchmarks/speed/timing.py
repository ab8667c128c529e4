"""Measuring devices that several sections share."""

import os
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from statistics import median
from time import perf_counter
from typing import TypeVar
from unittest.mock import patch

Result = TypeVar("Result")

ROUNDS = 3
LONG_ROUNDS = 2  # where a round takes about a minute
_LEAST_SECONDS = 0.2


def median_seconds(function: Callable[..., object], *arguments: object) -> float:
    """Time a call, repeating it if it is short."""
    times: list[float] = []
    while sum(times) < _LEAST_SECONDS:
        start = perf_counter()
        function(*arguments)
        times.append(perf_counter() - start)
    return median(times)


def in_new_process(function: Callable[..., Result], *arguments: object, **variables: str) -> Result:
    """Call a function in a fresh interpreter, with extra environment variables."""
    with patch.dict(os.environ, variables), ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()
