"""Reading the time to a given perplexity off the measured curves."""

from math import inf

import numpy as np
import pandas as pd

REFERENCE = "tomotopy"
OURS = "sklearn-ftm"


def time_to_reach(curve: pd.DataFrame, target: float) -> float:
    """Estimate when a curve first crosses the target; infinite if it never does.

    Perplexity falls about linearly in 1 / time, so that is the scale of the interpolation.
    """
    reached = np.flatnonzero(curve["perplexity"] <= target)
    if not len(reached):
        return inf
    pair = curve.iloc[[reached[0], max(0, reached[0] - 1)]]
    return float(1 / np.interp(target, pair["perplexity"], 1 / pair["seconds"]))


def reference(points: pd.DataFrame) -> pd.Series:
    """Return the end of the reference run, which sets the target."""
    return points[points["library"] == REFERENCE].iloc[-1]


def peer_times(points: pd.DataFrame) -> pd.Series:
    """Return each peer's time to the target."""
    target = reference(points).perplexity
    curves = points[points["library"] != OURS].groupby("library", sort=False)
    return pd.Series({library: time_to_reach(curve, target) for library, curve in curves})


def our_times(points: pd.DataFrame) -> pd.Series:
    """Return each seed's time to the target, which is a measured fit and never interpolated."""
    last = points[points["library"] == OURS].drop_duplicates("seed", keep="last")
    return last["seconds"].where(last["perplexity"] <= reference(points).perplexity, inf)
