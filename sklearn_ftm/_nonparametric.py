"""What the two models that learn their number of topics share.

The kernels see a finite model. Before each run of sweeps, a model draws those unused topics whose
weight is above a small threshold, and only topics above it exchange tokens. The threshold does
not depend on the tokens' topics, so this is a valid Gibbs step of the unbounded model.
"""

from numbers import Integral, Real
from typing import Any

import numpy as np

from . import _search
from ._averaging import Estimate
from ._base import BaseTopicModel
from ._chain import Chain
from ._sampler import Sampler
from ._search import MAX_SLOTS
from ._sklearn import Interval
from ._stream import settle_trials
from ._validation import AUTO, POSITIVE, is_learned

_SEARCH_SHARE = 0.8  # of the sweeps before the averaging
_LEAST_PRICE = 10.0
_FEWEST_TOKENS = 25


def add_topics(chain: Chain, *columns: tuple[np.ndarray, np.ndarray]) -> list[np.ndarray]:
    """Give the empty slots to new topics, and fit the number of slots to the need.

    Each column is a parameter's values by slot, and its values for the new topics. The result
    is each parameter by slot again, with zero where a slot is left over.
    """
    used = np.flatnonzero(chain.sizes)
    n_new = min(len(columns[0][1]), max(0, MAX_SLOTS - len(used)))
    n_slots = max(used[-1] + 1, len(used) + n_new)
    free = np.ones(n_slots, bool)
    free[used] = False
    chain.resize(n_slots)
    by_slot = np.zeros((len(columns), n_slots))
    by_slot[:, used] = [old[used] for old, _ in columns]
    by_slot[:, np.flatnonzero(free)[:n_new]] = [new[:n_new] for _, new in columns]
    return list(by_slot)


class NonparametricTopicModel(BaseTopicModel):
    _parameter_constraints = {
        **BaseTopicModel._parameter_constraints,
        "alpha": [AUTO, POSITIVE],
        "gamma": [AUTO, POSITIVE],
        "init_components": [Interval(Integral, 1, MAX_SLOTS, closed="both")],
        "min_topic_gain": [AUTO, Interval(Real, 0, 1, closed="both")],
    }

    alpha: Any
    gamma: Any
    init_components: int
    min_topic_gain: Any

    @property
    def _n_start_topics(self) -> int:
        return self.init_components

    def _given_priors(self) -> dict[str, Any]:
        priors = {"alpha": self.alpha, "gamma": self.gamma}
        return {name: float(value) for name, value in priors.items() if not is_learned(value)}

    def _price(self, n_tokens: float) -> float:
        """What a topic must add to the log evidence."""
        if is_learned(self.min_topic_gain):
            # A fine topic costs time in proportion to the corpus, so large ones get coarser.
            return n_tokens * np.clip(4e-7 * np.sqrt(n_tokens), 2e-4, 1e-3)
        return n_tokens * self.min_topic_gain

    def _warm_up(self, sampler: Sampler, n_sweeps: int) -> None:
        # In a stream the price grows slower than the past, so that one batch can still pay it.
        n_tokens = np.sqrt(float(sampler.chain.n_tokens) * sampler.chain.sizes.sum())
        price = max(_LEAST_PRICE, self._price(n_tokens))
        if sampler.chain.n_past_topics:
            settle_trials(sampler, n_sweeps, price)
        else:
            _search.find_topics(sampler, int(n_sweeps * _SEARCH_SHARE), price)

    def _select_topics(self, estimate: Estimate) -> np.ndarray:
        n_tokens = estimate.sizes.sum()
        least = max(min(_FEWEST_TOKENS, n_tokens / 20), self._price(n_tokens) / 2)
        order = np.argsort(-estimate.sizes, kind="stable")
        keep = estimate.lasting[order] & (estimate.sizes[order] >= least)
        keep[0] = True
        return order[keep]
