"""The one form in which every model hands its prior on topic proportions to the kernels."""

from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property

import numpy as np

from .._utils.validation import TINY


def padded(n_topics: int) -> int:
    """Room for `n_topics` in whole groups of vectors, on any instruction set."""
    group = 16 if n_topics <= 128 else 64
    return -(-n_topics // group) * group


class Kind(IntEnum):
    """Which topics are on in a document."""

    PLAIN = 0  # none
    CLUSTER = 1  # exactly one, topic k with probability chance[k]
    PRESENCE = 2  # topic k with probability chance[k], independently; base is zero


@dataclass(frozen=True)
class DocumentPrior:
    """Proportions are Dirichlet(base + on * boost), with `on` drawn for each document."""

    base: np.ndarray
    kind: Kind = Kind.PLAIN
    boost: np.ndarray | float = 0.0
    chance: np.ndarray | float = 0.5
    rate: float = 0.0  # lambda, if lengths are modelled; 0 if they are given
    active: np.ndarray | bool = True  # tokens neither enter nor leave other topics
    spare: float = 0.0  # the base of all topics that have no slot

    @cached_property
    def packed(self) -> tuple[int, int, np.ndarray, float, float]:
        """The arguments of the kernels' Shapes."""
        n_topics = len(self.base)
        rows = np.zeros((3, padded(n_topics)), np.float32)
        chance = np.clip(self.chance, 1e-30, 1 - 1e-9)
        if self.kind == Kind.PRESENCE:
            rows[1, :n_topics] = np.maximum(self.boost, TINY)
            rows[2, :n_topics] = np.log(chance / (1 - chance))
        else:
            rows[0, :n_topics] = np.maximum(self.base, TINY)
            rows[1, :n_topics] = self.boost
            rows[2, :n_topics] = np.log(chance)
        return self.kind, n_topics, rows, self.base.sum() + self.spare, self.rate
