"""Flexible LDA (Ascari and Giampino): a flexible Dirichlet prior on topic proportions."""

from dataclasses import dataclass
from numbers import Real
from typing import Any

import numpy as np

from .._fitting.fit import Run
from .._inference.leading_words import lean_to_leading_words, topic_lengths
from .._inference.topics import Topics
from .._sampling.dirichlet import draw_concentration, draw_shapes
from .._sampling.document_prior import DocumentPrior, Kind
from .._sampling.proportions import NUMBER, PER_TOPIC, Proportions, Saved, Statistics
from .._utils.sklearn import Interval, StrOptions
from .._utils.validation import AUTO, MAX_PRIOR, is_learned
from .base import Counts
from .docstrings import SEEDED_WORD_PRIOR, SHARED_ATTRIBUTES, SHARED_PARAMETERS
from .parametric import ParametricTopicModel


@dataclass
class FlexibleProportions(Proportions):
    """A document draws a cluster c from p, then proportions from Dirichlet(alpha + tau e_c)."""

    SAVED = {
        "alpha_": Saved("alpha", (PER_TOPIC,)),
        "tau_": Saved("tau", (NUMBER, PER_TOPIC)),
        "p_": Saved("p", (PER_TOPIC,)),
    }

    alpha: np.ndarray
    tau: np.ndarray | float
    p: np.ndarray
    tau_per_topic: bool = False

    @classmethod
    def from_dirichlet(cls, shapes: np.ndarray) -> "FlexibleProportions":
        return cls(shapes, 1.0, shapes / shapes.sum())  # the same as LDA

    def document_prior(self) -> DocumentPrior:
        return DocumentPrior(self.alpha, Kind.CLUSTER, self.tau, self.p)

    def update(self, statistics: Statistics, rng: np.random.Generator) -> None:
        sums = statistics.draw_sums(self.document_prior())
        if "alpha" not in self.fixed:
            self.alpha = draw_shapes(sums, rng)
        if "tau" not in self.fixed and self.tau_per_topic:
            self.tau = self._draw_tau(sums.boost_tables, sums.exposure_on, rng)
        elif "tau" not in self.fixed:
            self.tau = float(self._draw_tau(sums.boost_tables.sum(), sums.exposure[0], rng))
        if "p" not in self.fixed:
            self.p = rng.dirichlet(1 + sums.n_on)

    def _draw_tau(
        self, tables: np.ndarray, exposure: np.ndarray, rng: np.random.Generator
    ) -> np.ndarray:
        """A learned tau is at least 1. LDA is both 0 and 1, but near 0 a cluster means nothing."""
        proposal = draw_concentration(tables, exposure, rng)
        return np.where(proposal >= 1, proposal, np.maximum(self.tau, 1))


class FlexibleLDA(ParametricTopicModel):
    __doc__ = f"""LDA with a flexible Dirichlet prior, which also clusters the documents.

    A document draws a cluster from `p`. Its proportions are then Dirichlet, with `tau` added to
    the `alpha` of that cluster's topic.

    Parameters
    ----------
    n_components : int, default=10
        The number of topics.
    alpha : "auto", float or array-like of shape (n_components,), default="auto"
        The Dirichlet prior on topic proportions: the value per topic, not the sum. "auto" learns
        one value per topic.
    tau : "auto", "per_topic", float or array-like of shape (n_components,), default="auto"
        How strongly a cluster favours its topic; 0 is LDA. "auto" learns one value of at least 1,
        and "per_topic" one for each topic.
    p : "auto" or array-like of shape (n_components,), default="auto"
        The clusters' probabilities.
    {SEEDED_WORD_PRIOR}
    {SHARED_PARAMETERS.format(max_iter=200)}

    Attributes
    ----------
    alpha_ : ndarray of shape (n_components,)
        Alpha, as given or its posterior mean.
    tau_ : float or ndarray of shape (n_components,)
        Tau, likewise.
    p_ : ndarray of shape (n_components,)
        The clusters' probabilities, likewise.
    {SHARED_ATTRIBUTES}

    References
    ----------
    Ascari and Giampino, "A flexible topic model".

    Examples
    --------
    >>> from sklearn.metrics import adjusted_rand_score
    >>> from sklearn_ftm.datasets import make_flexible_corpus
    >>> X, truth = make_flexible_corpus(n_components=3, random_state=0)
    >>> clusters = FlexibleLDA(3, random_state=0).fit(X).predict(X)
    >>> adjusted_rand_score(truth.clusters, clusters) > 0.9
    True
    """

    _PROPORTIONS = FlexibleProportions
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
        burstiness: bool = True,
        max_iter: int = 200,
        n_init: int = 8,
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
        self.burstiness = burstiness
        self.max_iter = max_iter
        self.n_init = n_init
        self.warm_start = warm_start
        self.n_jobs = n_jobs
        self.random_state = random_state
        self.verbose = verbose

    def _given_priors(self) -> dict[str, Any]:
        given = super()._given_priors()
        if not is_learned(self.tau):
            tau = self._per_topic("tau", least=0)
            given["tau"] = float(tau[0]) if np.isscalar(self.tau) else tau
        if not is_learned(self.p):
            given["p"] = self._per_topic("p", least=0)
            if not np.isclose(given["p"].sum(), 1, atol=1e-3):
                raise ValueError(f"p must sum to 1, not {given['p'].sum():g}.")
        return given

    def _settings(self) -> dict[str, Any]:
        return {"tau_per_topic": is_learned(self.tau) and self.tau == "per_topic"}

    def _store(self, topics: Topics, run: Run | None = None) -> None:
        super()._store(topics, run)
        self._topic_lengths = topic_lengths(topics)  # which would be most of a small `predict`

    def cluster_proba(self, X: Counts) -> np.ndarray:
        """Infer the probability of each document's cluster. Cluster k favours topic k.

        With ``burstiness=False`` it is the paper's posterior. Otherwise the highest probability may
        go to another likely cluster, whose topic is led by the document's words. That clusters
        short texts better.

        Parameters
        ----------
        X : {array-like, sparse matrix} of shape (n_documents, n_words)
            Word counts.

        Returns
        -------
        ndarray of shape (n_documents, n_components_)
            Rows sum to 1.
        """
        fold_in, X = self._fold_in(), self._check_counts(X)
        chances = fold_in.chances(X)
        if not self.burstiness:
            return chances
        return lean_to_leading_words(chances, X, fold_in.topics, self._topic_lengths)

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

    def fit_predict(self, X: Counts, y: object = None) -> np.ndarray:
        """Learn topics from a corpus, and infer its documents' clusters.

        Parameters
        ----------
        X : {array-like, sparse matrix} of shape (n_documents, n_words)
            Word counts.
        y : None
            Ignored.

        Returns
        -------
        ndarray of shape (n_documents,)
            The same as ``fit(X).predict(X)``.
        """
        return self.fit(X).predict(X)
