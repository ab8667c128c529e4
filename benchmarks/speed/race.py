"""Reading the time to a given perplexity off the measured curves."""

from math import inf

import numpy as np
import pandas as pd

REFERENCE = "tomotopy"
OURS = "sklearn-ftm"
DEFAULT_LDA = "sklearn-ftm, default fit"
DEFAULT_FTM = "default FTM"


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


def finishing_times(points: pd.DataFrame) -> dict[str, float]:
    """Return each library's time to the target. Ours is a measured fit, never interpolated."""
    target = reference(points).perplexity
    curves = points[~points["library"].isin([DEFAULT_LDA, DEFAULT_FTM])]
    times = {
        str(library): time_to_reach(curve, target)
        for library, curve in curves.groupby("library", sort=False)
    }
    ours = curves[(curves["library"] == OURS) & (curves["perplexity"] <= target)]
    return times | {OURS: min(ours["seconds"], default=inf)}
