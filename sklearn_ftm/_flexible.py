"""Flexible LDA (Ascari and Giampino): a flexible Dirichlet prior on topic proportions."""

from collections.abc import Collection
from dataclasses import dataclass
from numbers import Real
from typing import Any

import numpy as np

from ._base import Counts
from ._dirichlet import draw_concentration
from ._document_prior import DocumentPrior, Kind
from ._parametric import ParametricTopicModel
from ._sampler import Parameters, Sampler
from ._sklearn import Interval, StrOptions
from ._validation import AUTO, MAX_PRIOR, is_learned


@dataclass
class FlexibleProportions:
    """A document draws a cluster c from p, then proportions from Dirichlet(alpha + tau e_c)."""

    alpha: np.ndarray
    tau: np.ndarray | float
    p: np.ndarray
    tau_per_topic: bool = False
    fixed: Collection[str] = ()

    def document_prior(self) -> DocumentPrior:
        return DocumentPrior(self.alpha, Kind.CLUSTER, self.tau, self.p)

    def update(self, sampler: Sampler) -> None:
        sums, rng = sampler.resample_documents(self.document_prior()), sampler.rng
        if "alpha" not in self.fixed:
            self.alpha = draw_concentration(sums.tables, sums.exposure, rng)
        if "tau" not in self.fixed and self.tau_per_topic:
            self.tau = draw_concentration(sums.boost_tables, sums.exposure_on, rng)
        elif "tau" not in self.fixed:
            self.tau = float(draw_concentration(sums.boost_tables.sum(), sums.exposure[0], rng))
        if "p" not in self.fixed:
            self.p = rng.dirichlet(1 + sums.n_on)

    def parameters(self) -> Parameters:
        return {"alpha_": self.alpha, "tau_": self.tau, "p_": self.p}


class FlexibleLDA(ParametricTopicModel):
    _parameter_constraints = {
        **ParametricTopicModel._parameter_constraints,
        "tau": [
            StrOptions({"auto", "per_topic"}),
            Interval(Real, 0, MAX_PRIOR, closed="both"),
            "array-like",
        ],
        "p": [AUTO, "array-like"],
    }

    alpha_: np.ndarray
    tau_: np.ndarray | float
    p_: np.ndarray

    def __init__(
        self,
        n_components: int = 10,
        *,
        alpha: Any = "auto",
        tau: Any = "auto",
        p: Any = "auto",
        topic_word_prior: Any = "auto",
        max_iter: int = 400,
        n_init: int = 1,
        warm_start: bool = False,
        n_jobs: int | None = None,
        random_state: Any = None,
        verbose: int = 0,
    ) -> None:
        self.n_components = n_components
        self.alpha = alpha
        self.tau = tau
        self.p = p
        self.topic_word_prior = topic_word_prior
        self.max_iter = max_iter
        self.n_init = n_init
        self.warm_start = warm_start
        self.n_jobs = n_jobs
        self.random_state = random_state
        self.verbose = verbose

    def _given_priors(self) -> dict[str, Any]:
        given = {**super()._given_priors(), "tau_per_topic": not np.isscalar(self.tau)}
        if is_learned(self.tau):
            given["tau_per_topic"] = self.tau == "per_topic"
        else:
            tau = self._per_topic("tau", least=0)
            given["tau"] = tau if given["tau_per_topic"] else float(tau[0])
        if not is_learned(self.p):
            given["p"] = self._per_topic("p", least=0)
            if not np.isclose(given["p"].sum(), 1, atol=1e-3):
                raise ValueError(f"p must sum to 1, not {given['p'].sum():g}.")
        return given

    def _make_proportions(self, shapes: np.ndarray) -> FlexibleProportions:
        return FlexibleProportions(shapes, 1.0, shapes / shapes.sum())  # the same as LDA

    def _fitted_prior(self) -> DocumentPrior:
        return DocumentPrior(self.alpha_, Kind.CLUSTER, self.tau_, self.p_)

    def cluster_proba(self, X: Counts) -> np.ndarray:
        """Infer the probability of each document's cluster. Cluster k favours topic k.

        Parameters
        ----------
        X : {array-like, sparse matrix} of shape (n_documents, n_words)
            Word counts.

        Returns
        -------
        ndarray of shape (n_documents, n_components_)
            Rows sum to 1.
        """
        return self._fold_in().chances(self._check_counts(X))

    def predict(self, X: Counts) -> np.ndarray:
        """Infer each document's most probable cluster.

        Parameters
        ----------
        X : {array-like, sparse matrix} of shape (n_documents, n_words)
            Word counts.

        Returns
        -------
        ndarray of shape (n_documents,)
            The number of the topic that the cluster favours.
        """
        return self.cluster_proba(X).argmax(axis=1)
