"""What the two models with a given number of topics share."""

from numbers import Integral
from typing import Any

import numpy as np

from . import _search
from ._averaging import Estimate
from ._base import BaseTopicModel
from ._dirichlet import DirichletProportions
from ._sampler import Sampler
from ._sklearn import Interval
from ._validation import AUTO, MAX_TOPICS, POSITIVE, check_prior, is_learned

_FEWEST_SWEEPS_TO_CAP_ETA = 60
_MOST_SWEEPS_TO_PLANT = 20


class ParametricTopicModel(BaseTopicModel):
    _parameter_constraints = {
        **BaseTopicModel._parameter_constraints,
        "n_components": [Interval(Integral, 1, MAX_TOPICS, closed="both")],
        "alpha": [AUTO, POSITIVE, "array-like"],
    }

    n_components: int
    alpha: Any

    _has_given_topics = True

    @property
    def _n_start_topics(self) -> int:
        return self.n_components

    def _given_priors(self) -> dict[str, Any]:
        return {} if is_learned(self.alpha) else {"alpha": self._per_topic("alpha")}

    def _per_topic(self, name: str, **limits: float) -> np.ndarray:
        shape = (self.n_components,)
        return check_prior(name, getattr(self, name), shape, **limits) * np.ones(shape)

    def _has_fixed_order(self) -> bool:
        arrays = [getattr(self, name) for name in self._given_priors() if hasattr(self, name)]
        return np.ndim(self.topic_word_prior) == 2 or any(np.ndim(array) for array in arrays)

    def _check_same_topics(self) -> None:
        if self.n_components != self.n_components_:
            raise ValueError(
                f"n_components is {self.n_components}, but the model to continue has "
                f"{self.n_components_} topics."
            )

    def _warm_up(self, sampler: Sampler, n_sweeps: int) -> None:
        end = len(sampler.log_likelihoods) + n_sweeps
        is_first = not sampler.chain.n_past_topics
        is_free = is_first and not self._has_fixed_order() and self.n_components > 1
        # A common word learns a high eta, which spreads it over the tops of all topics. Held low
        # for a while, it settles in a few, and mostly stays there.
        is_capped = is_free and n_sweeps >= _FEWEST_SWEEPS_TO_CAP_ETA
        if is_capped:
            sampler.word_prior.ceiling = 0.5
        if is_free:
            _search.find_given_number(sampler, n_sweeps * 2 // 3)
        if not is_learned(self.alpha):
            sampler.proportions = DirichletProportions(self._per_topic("alpha"), {"alpha"})
        if is_first and sampler.word_prior.pseudo_counts is not None:
            _search.plant_seeds(sampler, min(n_sweeps // 3, _MOST_SWEEPS_TO_PLANT))
        sampler.run((end - len(sampler.log_likelihoods)) // 2)
        if is_capped:
            sampler.word_prior.ceiling = np.inf

    def _select_topics(self, estimate: Estimate) -> np.ndarray:
        if self._has_fixed_order():
            return np.arange(self.n_components)
        return np.argsort(-estimate.sizes, kind="stable")
