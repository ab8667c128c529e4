"""Whether a chain had stopped improving by the time that it was averaged."""

import numpy as np

from .schedule import AVERAGED_SHARE

_LEAST_RISE = 0.005  # per token: half a percent of perplexity
_NOISE = 3.0  # times the root of the number of tokens, which chance alone can give


def has_converged(log_likelihoods: np.ndarray, n_tokens: int) -> bool:
    """Compare the two halves of the averaged sweeps."""
    half = max(1, int(len(log_likelihoods) * AVERAGED_SHARE) // 2)
    if len(log_likelihoods) < 2:
        return False
    rise = np.median(log_likelihoods[-half:]) - np.median(log_likelihoods[-2 * half : -half])
    return bool(rise <= _LEAST_RISE * n_tokens + _NOISE * np.sqrt(n_tokens))
