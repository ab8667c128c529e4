"""A ratio that was measured several times, written with no more digits than that supports."""

from collections.abc import Iterable
from math import floor, log10
from statistics import median


class Spread:
    def __init__(self, values: Iterable[float]) -> None:
        self.values = sorted(values)
        self.median = median(self.values)

    @property
    def rounded(self) -> str:
        """The median alone."""
        return self._format(self.median)

    def __str__(self) -> str:
        low, high = self._format(self.values[0]), self._format(self.values[-1])
        return self.rounded if len(self.values) == 1 else f"{self.rounded} ({low} to {high})"

    def _format(self, value: float) -> str:
        """Stop at the first digit that the rounds dispute. A third digit follows only a 1."""
        if not value:
            return "0"
        leading, radius = floor(log10(value)), (self.values[-1] - self.values[0]) / 2
        last = floor(log10(radius)) if radius else leading - 1
        most_digits = 3 if value < 2 * 10**leading else 2
        last = min(max(last, leading + 1 - most_digits), leading)
        return f"{round(value, -last):,.{max(0, -last)}f}"
