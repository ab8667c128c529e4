"""The outside HDPs: their defaults, and the grids in which their best settings are sought."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from ..adapters import gensim, tomotopy, topica
from ..adapters.common import Fit


@dataclass(frozen=True)
class Peer:
    """An outside HDP. The search runs shorter chains than the cross-validation of its winner."""

    fit: Callable[..., Fit]
    grid: list[dict[str, Any]]
    default_sweeps: int
    search_sweeps: int
    best_sweeps: int


PEERS = {
    "tomotopy": Peer(
        tomotopy.fit_hdp,
        [
            {"eta": eta, **concentrations}
            for eta in (0.02, 0.05, 0.1, 0.2)
            for concentrations in (
                {"initial_k": 100, "alpha": 5, "gamma": 10, "learn": True},
                {"initial_k": 100, "alpha": 100, "gamma": 10, "learn": False},
                {"initial_k": 100, "alpha": 1000, "gamma": 10, "learn": False},
                {"initial_k": 300, "alpha": 300, "gamma": 100, "learn": False},
            )
        ]
        + [
            {"eta": eta, "initial_k": initial_k, "alpha": 2000, "gamma": 100, "learn": False}
            for eta in (0.01, 0.02, 0.05)
            for initial_k in (300, 600)
        ],
        # Its default of 10 is the length of one `train` call, which is meant to be repeated.
        default_sweeps=500,
        search_sweeps=150,
        best_sweeps=400,
    ),
    "topica": Peer(
        topica.fit_hdp,
        [
            {"beta": eta, **concentrations}
            for eta in (0.02, 0.05, 0.1, 0.2)
            for concentrations in (
                {"alpha": 5, "gamma": 20, "resample_conc": True},
                {"alpha": 15, "gamma": 20, "resample_conc": False},
                {"alpha": 5, "gamma": 100, "resample_conc": False},
            )
        ],
        default_sweeps=150,
        search_sweeps=150,
        best_sweeps=400,
    ),
    "gensim": Peer(
        gensim.fit_hdp,
        [
            {"eta": eta, "alpha": alpha, "gamma": gamma, "kappa": 0.6, "tau": 1}
            for eta in (0.01, 0.1, 0.5)
            for alpha, gamma in ((1, 1), (5, 10))
        ],
        default_sweeps=1,
        search_sweeps=4,
        best_sweeps=10,
    ),
}
