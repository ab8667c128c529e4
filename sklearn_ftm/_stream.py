"""Learning from one batch, in which all earlier batches stand as fixed counts.

The chain holds only the batch's own words. The others count through the topics' totals.
"""

from typing import TYPE_CHECKING

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy import sparse
from sklearn.utils import check_random_state

from . import _search
from ._averaging import Estimate
from ._chain import Chain, DocumentStatistics
from ._corpus import Corpus, count_words, smallest_integer
from ._dirichlet import DirichletProportions
from ._document_prior import DocumentPrior
from ._engine import kernels
from ._memory import check_fit_memory
from ._progress import progress
from ._sampler import Sampler
from ._threads import Threads, count_threads
from ._word_prior import WordPrior, spread_eta

if TYPE_CHECKING:
    from ._base import BaseTopicModel

# The kernels count in 32 bits, so a longer past is scaled down to this many tokens.
_MAX_PAST_TOKENS = 2**30
_FEWEST_TRIALS = 4  # new topics that a nonparametric model tries on each batch
_MOST_TRIALS = 128
_FEWEST_TOKENS = 25  # in a new topic
# The past's counts are expectations under eta, so they hold much of its smoothing already. The
# topics get only this share of a learned eta on top.
_ETA_SHARE = 0.5


def learn_batch(model: "BaseTopicModel", X: sparse.csr_array) -> None:
    """Update a fitted model with checked counts."""
    seed = check_random_state(model.random_state).randint(2**31 - 1)
    rng = np.random.default_rng([seed, model.n_documents_])
    check_fit_memory(X.data.sum(), X.shape[1], 3 * model.n_components_)
    in_batch = count_words(X)
    word_counts = model.word_counts_ + in_batch
    corpus = Corpus.from_counts(X, rng, word_counts * (in_batch > 0))
    alpha = model._fitted_prior().mean_shapes
    if not model._has_given_topics:
        n_trials = min(_FEWEST_TRIALS + len(alpha) // 2, _MOST_TRIALS)
        alpha = np.append(alpha, np.full(n_trials, alpha.mean()))
    eta = np.atleast_2d(model.topic_word_prior_).min(axis=0) / _ETA_SHARE
    absent = (word_counts > 0) & (in_batch == 0)
    word_prior = model._word_prior(corpus.vocabulary, eta[corpus.vocabulary], eta[absent].sum())
    n_sweeps = max(1, model.max_iter // (10 if model._has_given_topics else 8))
    with progress(model, n_sweeps) as report, Threads(count_threads(model.n_jobs)) as threads:
        chain = StreamChain(corpus, threads, model, rng)
        sampler = Sampler(chain, DirichletProportions(alpha), word_prior, rng, report)
        result = model._run(sampler, n_sweeps, new=True)
        if word_prior.learned:
            eta = _next_eta(sampler, chain, eta)
            seen = np.flatnonzero(word_counts)
            prior = spread_eta(eta[seen] * _ETA_SHARE, seen, X.shape[1])
        else:
            prior = model._given_word_prior()
    slots = _kept_slots(result.estimate, chain)
    by_word = np.zeros((X.shape[1], len(slots)), np.float32)
    for words in _row_pieces(len(by_word)):
        by_word[words, : chain.n_past_topics] = _past_counts(model, words)
    model._set_fitted(result, slots, by_word, prior, word_counts)


def settle_trials(sampler: Sampler, n_sweeps: int, price: float) -> None:
    """Let the topics tried on a batch take shape, and merge away those not worth `price`."""
    end = len(sampler.log_likelihoods) + n_sweeps
    sampler.run(n_sweeps * 2 // 3)
    # A round of merges costs many sweeps, so one that removes few topics is the last.
    _search.merge_in_rounds(sampler, price, 0.97, end)
    sampler.run(end - len(sampler.log_likelihoods))


def _row_pieces(n_rows: int) -> list[slice]:
    """Ranges of a table's rows, so that copies of them stay in the cache."""
    return [slice(first, first + 128) for first in range(0, n_rows, 128)]


def _past_counts(model: "BaseTopicModel", words: slice | np.ndarray) -> np.ndarray:
    """The expected counts of earlier batches, as some words x topics."""
    prior = np.atleast_2d(model.topic_word_prior_).T[words].astype(np.float32)
    return (model.components_.T[words] - prior).clip(0)


def _next_eta(sampler: Sampler, chain: "StreamChain", eta: np.ndarray) -> np.ndarray:
    """Eta over all words, after the batch."""
    chain.update_word_prior(sampler.word_prior, sampler.rng)
    # Eta is a word's tables over the topics' exposure, and absent words gain no tables.
    mass = sampler.word_prior.totals(chain.n_topics)
    before, after = (np.log1p(sizes / mass).sum() for sizes in (chain.past_sizes, chain.sizes))
    eta = eta * (before / after)
    eta[chain.corpus.vocabulary] = sampler.word_prior.eta
    return eta


def _kept_slots(estimate: Estimate, chain: Chain) -> np.ndarray:
    """The past's topics, and the new ones that are more than a few stray tokens."""
    keep = estimate.lasting & (estimate.sizes >= max(_FEWEST_TOKENS, chain.n_tokens / 1000))
    keep[: chain.n_past_topics] = True
    return np.flatnonzero(keep)


class StreamChain(Chain):
    """The topics of a fitted model hold the first slots, and never move.

    The corpus's `word_counts` include the model's.
    """

    def __init__(
        self, corpus: Corpus, threads: Threads, model: "BaseTopicModel", rng: np.random.Generator
    ) -> None:
        self.n_past_topics = n_topics = model.n_components_
        self._past_statistics = DocumentStatistics(*model._statistics)
        sizes = (model._component_totals - model.topic_word_prior_.sum(axis=-1)).clip(0)
        room = min(_MAX_PAST_TOKENS, 2**31 - 1 - corpus.n_tokens) * 0.99
        scale = np.float32(min(1, room / (sizes.sum() + 1)))
        # Windows on one row of noise are independent within each word, and within each topic.
        noise = rng.random(len(corpus.vocabulary) + n_topics - 1, np.float32)
        windows = sliding_window_view(noise, n_topics)
        most_in_batch = (corpus.word_counts - model.word_counts_[corpus.vocabulary]).max()
        largest = int(model.components_.max() * scale) + 2 + most_in_batch
        self._rounded: np.ndarray = np.empty(windows.shape, smallest_integer(largest))
        for rows in _row_pieces(len(windows)):
            counts = _past_counts(model, corpus.vocabulary[rows])
            self._rounded[rows] = counts * scale + windows[rows]
        least = self._rounded.sum(axis=0, dtype=np.int32).clip(1)  # an empty slot is given away
        self.past_sizes = np.maximum(np.rint(sizes * scale), least).astype(np.int32)
        super().__init__(corpus, threads)
        self.n_documents += model.n_documents_

    def _count_type(self, corpus: Corpus) -> type:
        return self._rounded.dtype.type

    def _sparse_rows(self, word_prior: WordPrior) -> "kernels.SparseRows | None":
        # They add up a word's counts in 16 bits, and rounding can add one to each.
        fits = self.corpus.word_counts.max() + self.n_past_topics < 2**16
        return super()._sparse_rows(word_prior) if fits else None

    def recount(self, n_topics: int) -> None:
        super().recount(max(n_topics, self.n_past_topics))
        self.counts[:, : self.n_past_topics] += self._rounded
        self.totals[: self.n_past_topics] += self.past_sizes

    def resample_documents(
        self,
        prior: DocumentPrior,
        word_prior: WordPrior,
        seed: int,
        hidden_mass: np.ndarray | None = None,
    ) -> DocumentStatistics:
        sums = super().resample_documents(prior, word_prior, seed, hidden_mass)
        for row, past_row in zip(sums, self._past_statistics, strict=True):
            row[: self.n_past_topics] += past_row
        sums.exposure[self.n_past_topics :] += self._past_statistics.exposure[0]
        return sums
