"""What the four estimators share: validation, the fit loop, fold-in and scoring."""

import copy
from abc import ABCMeta, abstractmethod
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from numbers import Integral
from typing import Any, TypeAlias, TypeVar

import joblib
import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils import Tags, check_random_state
from sklearn.utils.validation import check_is_fitted, validate_data

from ._averaging import Estimate, Result, average
from ._chain import Chain
from ._corpus import Corpus
from ._dirichlet import DirichletProportions
from ._document_prior import DocumentPrior
from ._inference import FoldIn
from ._memory import check_fit_memory
from ._progress import progress
from ._sampler import Proportions, Sampler
from ._sklearn import Interval, fit_context
from ._stream import learn_batch
from ._threads import Threads, count_threads
from ._validation import (
    AUTO,
    POSITIVE,
    as_counts,
    check_prior,
    check_structure,
    fingerprint,
    is_learned,
)
from ._word_prior import WordPrior, spread_eta

Model = TypeVar("Model", bound="BaseTopicModel")
Counts: TypeAlias = Any  # an array, a sparse matrix or a data frame

_AVERAGED_SHARE = 0.4
_START_ALPHA = 10.0  # summed over the topics
_START_ETA = 0.1


class BaseTopicModel(
    ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator, metaclass=ABCMeta
):
    """A topic model that is fitted by collapsed Gibbs sampling."""

    _parameter_constraints: dict[str, list] = {
        "topic_word_prior": [AUTO, POSITIVE, "array-like"],
        "max_iter": [Interval(Integral, 1, None, closed="left")],
        "n_init": [Interval(Integral, 1, None, closed="left")],
        "warm_start": ["boolean"],
        "n_jobs": [None, Integral],
        "random_state": ["random_state"],
        "verbose": ["verbose"],
    }

    topic_word_prior: Any
    max_iter: int
    n_init: int
    warm_start: bool
    n_jobs: int | None
    random_state: Any
    verbose: int

    _has_given_topics = False
    _saved: tuple[Sampler, np.ndarray] | None = None  # the chain, and the slots last reported

    @property
    @abstractmethod
    def _n_start_topics(self) -> int:
        """The number of topics in a new chain."""

    @abstractmethod
    def _given_priors(self) -> dict[str, Any]:
        """The fields of the model's Proportions that its parameters fix, checked."""

    @abstractmethod
    def _warm_up(self, sampler: Sampler, n_sweeps: int) -> None:
        """Improve a random start under a Dirichlet prior, in at most `n_sweeps`."""

    @abstractmethod
    def _make_proportions(self, shapes: np.ndarray, sampler: Sampler) -> Proportions:
        """The model's own state, from the Dirichlet prior of the warm-up."""

    @abstractmethod
    def _select_topics(self, estimate: Estimate) -> np.ndarray:
        """The slots to report, in order."""

    def _has_fixed_order(self) -> bool:
        """Whether a prior tells the topics apart."""
        return False

    def _check_same_topics(self) -> None:
        """Raise if the parameters rule out continuing from the fitted topics."""

    @abstractmethod
    def _fitted_prior(self) -> DocumentPrior:
        """The prior on a new document's proportions."""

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
        counts = self._fit(X)
        return self._fold_in().proportions(counts)

    @fit_context(prefer_skip_nested_validation=True)
    def _fit(self, X: Counts) -> sparse.csr_array:
        with self._all_or_nothing():
            resuming = self.warm_start and self.__sklearn_is_fitted__()
            X = self._check_corpus(X, reset=not resuming)
            if resuming:
                self._resume(X)
            else:
                self._fit_chains(lambda rng, threads: Chain(Corpus.from_counts(X, rng), threads))
            if self.warm_start:
                self._fingerprint = fingerprint(X)
        return X

    @fit_context(prefer_skip_nested_validation=True)
    def partial_fit(self: Model, X: Counts, y: object = None) -> Model:
        """Learn from one more batch, with what earlier batches taught as its prior.

        The first call is a :meth:`fit`. A later batch gets one chain, and a tenth of `max_iter`
        sweeps, or an eighth if the model learns its number of topics. Earlier topics keep their
        order, and new ones follow them.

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
        if not self.__sklearn_is_fitted__():
            return self.fit(X)
        self._validate_params()  # scikit-learn skips this once fitted
        self._check_same_topics()
        X = self._check_counts(X)
        if X.data.any():
            with self._all_or_nothing():
                learn_batch(self, X)
        return self

    def _fit_chains(self, make_chain: Callable[[np.random.Generator, Threads], Chain]) -> None:
        """Run `n_init` new chains, and keep the best."""
        seeds = check_random_state(self.random_state).randint(2**31 - 1, size=self.n_init)
        n_threads = count_threads(self.n_jobs)
        n_parallel = min(self.n_init, n_threads)

        def run(seed: int) -> Result:
            rng = np.random.default_rng(seed)
            with Threads(n_threads // n_parallel) as threads:
                chain = make_chain(rng, threads)
                alpha = np.full(self._n_start_topics, _START_ALPHA / self._n_start_topics)
                word_prior = self._word_prior(chain.corpus.vocabulary)
                sampler = Sampler(chain, DirichletProportions(alpha), word_prior, rng, report)
                return self._run(sampler, self.max_iter, new=True)

        with progress(self, self.n_init * self.max_iter) as report:
            parallel = joblib.Parallel(n_parallel, backend="threading", return_as="generator")
            results = parallel(joblib.delayed(run)(seed) for seed in seeds)
            self._store(max(results, key=lambda result: result.estimate.log_likelihood))

    def _resume(self, X: sparse.csr_array) -> None:
        if self._saved is None:
            raise ValueError(
                "warm_start=True, but there is no saved chain. Only a fit with warm_start=True "
                "keeps one; partial_fit and save do not."
            )
        self._check_same_topics()
        if fingerprint(X) != self._fingerprint:
            raise ValueError("A warm start needs the same X as the last fit. Try partial_fit.")
        sampler, slots = copy.deepcopy(self._saved)
        if self._has_fixed_order() and np.any(slots != np.arange(len(slots))):
            raise ValueError(
                "A warm start cannot add a per-topic prior, since the saved chain has its topics "
                "in another order. Fit again with warm_start=False."
            )
        if not (sampler.word_prior.learned and is_learned(self.topic_word_prior)):
            sampler.word_prior = self._word_prior(sampler.chain.corpus.vocabulary)
        with (
            progress(self, self.max_iter) as report,
            Threads(count_threads(self.n_jobs)) as threads,
        ):
            sampler.report, sampler.chain.threads = report, threads
            self._store(self._run(sampler, self.max_iter, new=False), slots)

    def _run(self, sampler: Sampler, n_sweeps: int, new: bool) -> Result:
        """The one fit loop: warm-up, burn-in under the model itself, then averaging."""
        n_averaged = max(1, int(n_sweeps * _AVERAGED_SHARE))
        burn_in_end = len(sampler.log_likelihoods) + n_sweeps - n_averaged
        if new:
            n_topics = len(sampler.proportions.document_prior().base)
            sampler.chain.scatter(n_topics, sampler.seed())
            self._warm_up(sampler, n_sweeps - n_averaged)
            shapes = sampler.proportions.document_prior().base
            sampler.proportions = self._make_proportions(shapes, sampler)
        self._start_proportions(sampler.proportions, sampler)
        sampler.run(burn_in_end - len(sampler.log_likelihoods))
        estimate = average(sampler, n_averaged)
        return Result.of(sampler, estimate, self.warm_start and not sampler.chain.n_past_topics)

    def _start_proportions(self, proportions: Proportions, sampler: Sampler) -> None:
        """Fix the given priors, and draw the others."""
        given = self._given_priors()
        vars(proportions).update(given, fixed=set(given))
        proportions.update(sampler)

    def _given_word_prior(self) -> np.ndarray:
        shapes: list[tuple[int, ...]] = [(self.n_features_in_,)]
        if self._has_given_topics:
            shapes.append((self._n_start_topics, self.n_features_in_))
        prior = check_prior("topic_word_prior", self.topic_word_prior, *shapes)
        return prior * np.ones(self.n_features_in_)

    def _word_prior(
        self, vocabulary: np.ndarray, start: np.ndarray | float = _START_ETA, unseen: float = 0.0
    ) -> WordPrior:
        if is_learned(self.topic_word_prior):
            return WordPrior(np.full(len(vocabulary), start, np.float32), unseen, learned=True)
        return WordPrior.given(self._given_word_prior(), vocabulary)

    def _store(self, result: Result, earlier_slots: Iterable[int] = ()) -> None:
        """Report a whole corpus's chain. Topics reported earlier that survive come first."""
        estimate = result.estimate
        earlier = [slot for slot in earlier_slots if self._survives(estimate, slot)]
        slots = np.array(list(dict.fromkeys([*earlier, *self._select_topics(estimate)])))
        if is_learned(self.topic_word_prior):
            prior = spread_eta(estimate.eta, result.vocabulary, self.n_features_in_)
        else:
            prior = self._given_word_prior()
        by_word = np.zeros((self.n_features_in_, len(slots)), np.float32)
        word_counts = np.zeros(self.n_features_in_, np.int64)
        word_counts[result.vocabulary] = result.word_counts
        self._set_fitted(result, slots, by_word, prior, word_counts)

    def _set_fitted(
        self,
        result: Result,
        slots: np.ndarray,
        by_word: np.ndarray,
        prior: np.ndarray,
        word_counts: np.ndarray,
    ) -> None:
        """Set the fitted attributes. The slots' counts and the prior are added to `by_word`."""
        estimate = result.estimate
        result.move_counts(slots, by_word)
        by_word += np.atleast_2d(prior).T
        self._set_topics(by_word.T, word_counts)
        self.topic_word_prior_ = prior
        for name, value in estimate.parameters.items():
            setattr(self, name, value[slots] if isinstance(value, np.ndarray) else float(value))
        self.n_documents_ = result.n_documents
        self.n_iter_ = len(result.log_likelihoods)
        self.log_likelihood_trace_ = result.log_likelihoods
        self.n_components_trace_ = result.topic_counts
        self._statistics = estimate.statistics[:, slots]
        self._saved = (result.sampler, slots) if result.sampler else None

    def _survives(self, estimate: Estimate, slot: int) -> bool:
        return self._has_given_topics or (slot < len(estimate.sizes) and estimate.lasting[slot])

    def _set_topics(self, components: np.ndarray, word_counts: np.ndarray) -> None:
        # Stored word by word, as the fold-in reads it.
        self.components_ = np.asfortranarray(components, np.float32)
        self.n_components_, self.n_features_in_ = components.shape
        self.word_counts_ = word_counts
        self._component_totals = self.components_.sum(axis=1, dtype=np.float64)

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
        n_tokens, log_likelihood, _ = self._fold_in().completion(self._check_counts(X))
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
        _, log_likelihood, baseline = self._fold_in().completion(self._check_counts(X))
        return log_likelihood - baseline

    def _fold_in(self) -> FoldIn:
        check_is_fitted(self)
        return FoldIn(
            self._fitted_prior(),
            self.components_,
            self._component_totals,
            self.word_counts_,
            self.n_jobs,
        )

    def _check_corpus(self, X: Counts, reset: bool) -> sparse.csr_array:
        X = self._check_counts(X, reset)
        if not X.data.any():
            raise ValueError("X holds no tokens: every document is empty.")
        n_chains = min(self.n_init, count_threads(self.n_jobs))
        check_fit_memory(n_chains * int(X.data.sum()), X.shape[1], n_chains * self._n_start_topics)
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

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "components_")

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.positive_only = True
        tags.input_tags.sparse = True
        return tags
