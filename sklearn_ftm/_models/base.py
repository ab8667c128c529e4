"""What the four estimators share: their public methods, on top of the fitting layer."""

import copy
import warnings
from abc import ABCMeta, abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from numbers import Integral
from typing import Any, ClassVar, TypeAlias, TypeVar

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import Tags, check_random_state
from sklearn.utils.validation import check_is_fitted, validate_data

from .._fitting.convergence import has_converged
from .._fitting.fit import Run, fit_topics
from .._fitting.footprint import Size, check_fit, check_shape
from .._fitting.schedule import START_ETA, Request, make_schedule
from .._fitting.streaming import Learner, Recent
from .._fitting.whole import fit_matrix
from .._inference.burstiness import PLAIN
from .._inference.fold_in import FoldIn
from .._inference.topics import Topics
from .._sampling.local_chain import LocalChain
from .._sampling.proportions import Proportions
from .._sampling.sampler import Priors
from .._sampling.word_prior import WordPrior
from .._utils.memory import check_memory
from .._utils.progress import no_report, progress
from .._utils.sklearn import Interval, fit_context
from .._utils.threads import Threads, count_threads
from .._utils.validation import (
    AUTO,
    POSITIVE,
    as_counts,
    check_prior,
    check_structure,
    fingerprint,
    is_learned,
)

Model = TypeVar("Model", bound="BaseTopicModel")
Counts: TypeAlias = Any  # an array, a sparse matrix or a data frame


class BaseTopicModel(
    ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator, metaclass=ABCMeta
):
    """A topic model that is fitted by collapsed Gibbs sampling."""

    _parameter_constraints: dict[str, list] = {
        "topic_word_prior": [AUTO, POSITIVE, "array-like"],
        "burstiness": ["boolean"],
        "max_iter": [Interval(Integral, 1, None, closed="left")],
        "n_init": [Interval(Integral, 1, None, closed="left")],
        "warm_start": ["boolean"],
        "n_jobs": [
            None,
            Interval(Integral, None, -1, closed="right"),
            Interval(Integral, 1, None, closed="left"),
        ],
        "random_state": ["random_state"],
        "verbose": ["verbose"],
    }

    topic_word_prior: Any
    burstiness: bool
    max_iter: int
    n_init: int
    warm_start: bool
    n_jobs: int | None
    random_state: Any
    verbose: int

    _PROPORTIONS: ClassVar[type[Proportions]]
    _saved: Run | None = None  # for a warm start
    _recent: Recent | None = None  # for `partial_fit`
    _topic_names: dict[int, str]  # the user's, by topic

    @abstractmethod
    def _request(self) -> Request:
        """The parameters that shape the schedule."""

    @abstractmethod
    def _given_priors(self) -> dict[str, Any]:
        """The fields of the model's Proportions that its parameters fix, checked."""

    def _settings(self) -> dict[str, Any]:
        """The fields of the model's Proportions that choose a form of the model."""
        return {}

    def fit(self: Model, X: Counts, y: object = None) -> Model:
        """Learn topics from a corpus.

        Parameters
        ----------
        X : {array-like, sparse matrix} of shape (n_documents, n_words)
            Word counts. Empty documents are ignored.
        y : None
            Ignored.

        Returns
        -------
        self : object
            The fitted estimator. If the fit fails or is interrupted, it is left as it was.
        """
        self._fit(X)
        self._warn_unless_converged()
        return self

    def fit_transform(self, X: Counts, y: object = None) -> np.ndarray:
        """Learn topics from a corpus, and infer its documents' proportions.

        Parameters
        ----------
        X : {array-like, sparse matrix} of shape (n_documents, n_words)
            Word counts.
        y : None
            Ignored.

        Returns
        -------
        ndarray of shape (n_documents, n_components_)
            The same as ``fit(X).transform(X)``.
        """
        counts = self._fit(X, will_transform=True)
        self._warn_unless_converged()
        return self._fold_in().proportions(counts)

    @property
    def converged_(self) -> bool:
        check_is_fitted(self)
        return has_converged(self.log_likelihood_trace_, self._table_counts.sum())

    def _warn_unless_converged(self) -> None:
        if not self.converged_:
            warnings.warn(
                f"The topics were still improving after max_iter={self.max_iter} sweeps, so more "
                "would change them. Raise max_iter.",
                ConvergenceWarning,
                stacklevel=3,
            )

    @fit_context(prefer_skip_nested_validation=True)
    def _fit(self, X: Counts, will_transform: bool = False) -> sparse.csr_array:
        with self._all_or_nothing():
            resuming = self.warm_start and self.__sklearn_is_fitted__()
            X = self._check_corpus(X, reset=not resuming)
            if will_transform:
                check_memory(8 * X.shape[0] * self._request().fewest, "The result")
            if resuming:
                self._resume(X)
            else:
                with Threads(count_threads(self.n_jobs)) as threads:
                    topics, run = fit_matrix(
                        X, self._priors(), self._request(), self._seed(), threads, self.verbose
                    )
                self._store(topics, run if self.warm_start else None)
            if self.warm_start:
                self._fingerprint = fingerprint(X)
        return X

    @fit_context(prefer_skip_nested_validation=True)
    def partial_fit(self: Model, X: Counts, y: object = None) -> Model:
        """Learn from one more batch of documents.

        Earlier topics keep their order, and new ones follow them. The latest documents, up to about
        half a million tokens, stay in memory and are learned from again, so that early mistakes are
        undone. They are never saved, pickled or copied. A stream runs one short chain, whatever
        `n_init` is, and so leaves `topic_stability_` unknown.

        Parameters
        ----------
        X : {array-like, sparse matrix} of shape (n_documents, n_words)
            Word counts, over the same words as before.
        y : None
            Ignored.

        Returns
        -------
        self : object
            The updated estimator. If the call fails, it is left as it was.
        """
        with self._all_or_nothing():
            if self.__sklearn_is_fitted__():
                self._validate_params()  # scikit-learn skips this once fitted
                self._check_same_topics()
                X, topics, names = self._check_counts(X), self._topics, self._topic_names
            else:
                X, topics, names = self._check_corpus(X, reset=True), None, {}
            if X.data.any():
                settings = self._priors(), self._request(), self._seed()
                with Threads(count_threads(self.n_jobs)) as threads:
                    learner = Learner(*settings, threads, self.verbose, names)
                    topics, recent = learner.learn(topics, self._recent, X)
                self._store(topics)
                self._recent, self._topic_names = recent, names  # earlier topics keep their numbers
        return self

    def _seed(self) -> int:
        return int(check_random_state(self.random_state).randint(2**31 - 1))

    def _resume(self, X: sparse.csr_array) -> None:
        if self._saved is None:
            raise ValueError(
                "warm_start=True, but there is no saved chain. Only a fit with warm_start=True "
                "keeps one; partial_fit and save do not."
            )
        self._check_same_topics()
        if fingerprint(X) != self._fingerprint:
            raise ValueError("A warm start needs the same X as the last fit. Try partial_fit.")
        priors, request = self._priors(), self._request()
        size = Size.of(self.burstiness_.tables(X))
        check_fit(size, priors, request, Threads())
        run = copy.deepcopy(self._saved)
        if request.has_fixed_order and run.reported != sorted(run.reported):
            raise ValueError(
                "A warm start cannot add a per-topic prior, since the saved chain has its topics "
                "in another order. Fit again with warm_start=False."
            )
        sampler, chain = run.sampler, run.sampler.chain
        assert isinstance(chain, LocalChain)
        schedule = make_schedule(request, chain.n_tokens, chain.n_documents, is_searched=False)
        if not (sampler.word_prior.learned and priors.eta is None):
            sampler.word_prior = WordPrior.of(priors.eta, chain.vocabulary, START_ETA)
        with (
            progress(self.verbose, self.max_iter) as sampler.report,
            Threads(count_threads(self.n_jobs)) as chain.threads,
        ):
            topics = fit_topics(run, priors, schedule)
        self._store(
            replace(topics, word_counts=self.word_counts_, burstiness=self.burstiness_), run
        )

    def _check_same_topics(self) -> None:
        request = self._request()
        if request.min_gain is None and request.most != self.n_components_:
            raise ValueError(
                f"n_components is {request.most}, but the model to continue has "
                f"{self.n_components_} topics."
            )
        if not self.burstiness and self.burstiness_ != PLAIN:
            raise ValueError("burstiness is False, but the model to continue has left repeats out.")
        if request.most < self.n_components_:
            raise ValueError(
                f"max_components is {request.most}, but the model to continue already has "
                f"{self.n_components_} topics."
            )

    def _priors(self) -> Priors:
        eta, request = None, self._request()
        if not is_learned(self.topic_word_prior):
            shapes: list[tuple[int, ...]] = [(self.n_features_in_,)]
            if request.min_gain is None:
                shapes.append((request.most, self.n_features_in_))
            eta = check_prior("topic_word_prior", self.topic_word_prior, *shapes)
            eta = eta * np.ones(self.n_features_in_)
        return Priors(
            self._PROPORTIONS, self._given_priors(), self._settings(), eta, self.burstiness
        )

    def _store(self, topics: Topics, run: Run | None = None) -> None:
        """Publish fitted topics as attributes, which `_topics` reads back."""
        self.components_, self._component_totals = topics.components, topics.totals
        self.n_components_, self.n_features_in_ = topics.components.shape
        self.topic_word_prior_ = topics.word_prior
        self.word_counts_ = topics.word_counts
        self._table_counts = topics.table_counts
        self.topic_frequency_ = topics.frequency
        self.topic_dominance_ = topics.dominance
        self.topic_stability_ = topics.stability
        self.n_documents_ = topics.n_documents
        for name, value in topics.proportions.parameters().items():
            setattr(self, name, value)
        self.burstiness_ = topics.burstiness
        self._statistics = topics.statistics
        self.n_iter_ = len(topics.log_likelihoods)
        self.log_likelihood_trace_ = topics.log_likelihoods
        self.n_components_trace_ = topics.topic_counts
        self._saved, self._recent = run, None
        self._topic_names = {}
        if run is not None:
            run.sampler.report = no_report  # which can be pickled

    @property
    def _topics(self) -> Topics:
        check_is_fitted(self)
        parameters = {name: getattr(self, name) for name in self._PROPORTIONS.SAVED}
        return Topics(
            self.components_,
            self._component_totals,
            self.topic_word_prior_,
            self.word_counts_,
            self._table_counts,
            self.n_documents_,
            self._PROPORTIONS.from_parameters(parameters, **self._settings()),
            self._statistics,
            self.topic_frequency_,
            self.topic_dominance_,
            self.topic_stability_,
            self.log_likelihood_trace_,
            self.n_components_trace_,
            self.burstiness_,
        )

    def transform(self, X: Counts) -> np.ndarray:
        """Infer each document's topic proportions, from that document and the model alone.

        Parameters
        ----------
        X : {array-like, sparse matrix} of shape (n_documents, n_words)
            Word counts. Words absent from training are skipped.

        Returns
        -------
        ndarray of shape (n_documents, n_components_)
            Rows sum to 1. An empty document gets the prior's proportions.
        """
        return self._fold_in().proportions(self._check_counts(X))

    def perplexity(self, X: Counts) -> float:
        """Return the perplexity of half of each document's tokens, given the other half.

        The split is seeded by each row's content, so all models are scored on the same tokens.

        Parameters
        ----------
        X : {array-like, sparse matrix} of shape (n_documents, n_words)
            Word counts. Words absent from training are skipped.

        Returns
        -------
        float
            Lower is better.
        """
        n_tokens, log_likelihood, _ = self._fold_in().scores(self._check_counts(X))
        return float(np.exp(-log_likelihood / n_tokens))

    def score(self, X: Counts, y: object = None) -> float:
        """Return the log-likelihood that the topics gain over plain word frequencies.

        It is taken on the tokens that :meth:`perplexity` scores, against the training corpus's
        add-one frequencies. Unlike perplexity, it does not reward a smaller vocabulary.

        Parameters
        ----------
        X : {array-like, sparse matrix} of shape (n_documents, n_words)
            Word counts.
        y : None
            Ignored.

        Returns
        -------
        float
            The sum over documents. Higher is better, and 0 is no better than no topics.
        """
        _, log_likelihood, baseline = self._fold_in().scores(self._check_counts(X))
        return log_likelihood - baseline

    def _fold_in(self) -> FoldIn:
        return FoldIn(self._topics, self.n_jobs)

    def _check_corpus(self, X: Counts, reset: bool) -> sparse.csr_array:
        X = self._check_counts(X, reset)
        if not X.data.any():
            raise ValueError("X holds no tokens: every document is empty.")
        check_shape(X)  # before a given prior is spread over the columns
        return X

    def _check_counts(self, X: Counts, reset: bool = False) -> sparse.csr_array:
        check_structure(X)
        dtypes = [np.float64, np.float32, np.int64, np.int32]
        return as_counts(validate_data(self, X, accept_sparse="csr", dtype=dtypes, reset=reset))

    @contextmanager
    def _all_or_nothing(self) -> Iterator[None]:
        before = dict(vars(self))
        try:
            yield
        except BaseException:
            self.__dict__ = before
            raise

    @property
    def _n_features_out(self) -> int:
        return self.n_components_

    def __getstate__(self) -> dict[str, Any]:
        """A pickle holds none of a stream's documents."""
        state = super().__getstate__()
        return state | {"_recent": None} if "_recent" in state else state

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "components_")

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.positive_only = True
        tags.input_tags.sparse = True
        return tags
