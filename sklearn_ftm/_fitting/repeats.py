"""Learning a corpus's burstiness, from what a short fit of the plain model fails to predict."""

from dataclasses import replace
from math import ceil

import numpy as np
from scipy import sparse
from scipy.optimize import brentq, minimize

from .._inference.burstiness import PLAIN, Burstiness, Completion
from .._inference.fold_in import FoldIn
from .._sampling.corpus import Corpus, Vocabulary
from .._sampling.local_chain import LocalChain
from .._sampling.sampler import Priors
from .._sampling.word_prior import WordPrior, spread_eta
from .._utils.memory import pieces
from .._utils.threads import Threads
from .._utils.validation import document_lengths
from . import schedule as tuning
from .fit import Run, fit_topics
from .footprint import Size, check_fit
from .schedule import Request, make_schedule

# Counts are rounded to tables, so an exponent that is a little higher can give many more topics.
# It must therefore depend on the corpus alone, and not on the user's seed.
_SEED = 0


def sample_documents(X: sparse.csr_array, *, n_tokens: int, n_documents: int) -> sparse.csr_array:
    """X's part of the sample for `learn_burstiness`, given the size of the whole corpus."""
    rows = np.random.default_rng(_SEED).permutation(np.flatnonzero(document_lengths(X)))
    share = max(tuning.PILOT_TOKENS / n_tokens, tuning.PILOT_DOCUMENTS / n_documents)
    return X[rows[: int(np.ceil(share * len(rows)))]]


def learn_burstiness(
    sample: sparse.csr_array, priors: Priors, request: Request, threads: Threads
) -> Burstiness:
    """The plain model, unless repeats help to predict held-out documents of the sample.

    A small sample is held out fold after fold, in no more fits than the user asks for chains.
    """
    rng = np.random.default_rng(_SEED)
    rows, size = rng.permutation(sample.shape[0]), sample.shape[0] // tuning.PILOT_FOLDS
    n_folds = ceil(tuning.PILOT_FOLDS * tuning.HELD_OUT_TOKENS / sample.data.sum())
    n_folds = min(n_folds, tuning.PILOT_FOLDS, request.n_chains)
    counts = sample[rows[: n_folds * size]].data
    # A repeat can gain no more than the log of the vocabulary's size.
    most_gain = (counts.sum() - np.count_nonzero(counts)) * np.log(sample.shape[1])
    if most_gain <= _least_gain(counts.sum()):
        return PLAIN
    request = replace(request, n_chains=1)

    def complete(fold: slice) -> tuple[Completion, Completion]:
        plain = _fit_briefly(sample[np.delete(rows, fold)], priors, request, rng, threads)
        return complete_twice(plain, sample[rows[fold]])

    return fit_repeats(*map(complete, pieces(n_folds * size, size)))


def _fit_briefly(
    X: sparse.csr_array,
    priors: Priors,
    request: Request,
    rng: np.random.Generator,
    threads: Threads,
) -> FoldIn:
    """Topics over only the words of X, since its other columns may be millions."""
    check_fit(Size.of(X), priors, request, threads)
    corpus = Corpus.from_counts(X, rng)
    words, eta, word_prior = corpus.vocabulary, priors.eta, None
    if eta is not None:
        word_prior = WordPrior.given(eta, words.columns)
        priors = replace(priors, eta=eta[..., words.columns])
    chain = LocalChain.start(replace(corpus, vocabulary=Vocabulary.of(words.counts)), threads)
    schedule = make_schedule(request, chain.n_tokens, chain.n_documents)
    schedule = replace(
        schedule,
        confirming=replace(schedule.confirming, n_sweeps=0),
        burn_in=replace(schedule.burn_in, n_sweeps=0),
        averaging=replace(schedule.averaging, n_sweeps=1),
    )
    run = Run.start(chain, priors, schedule, rng, word_prior=word_prior)
    topics = fit_topics(run, priors, schedule)
    if eta is None:
        eta = spread_eta(topics.word_prior, words.columns, words.n_columns)
    unseen = np.delete(eta.astype(np.float32), words.columns, axis=-1).sum(-1, np.float64)
    topics = replace(topics, totals=topics.totals + unseen, word_counts=words.counts_by_column())
    return FoldIn(topics, columns=words.columns)


def complete_twice(plain: FoldIn, X: sparse.csr_array) -> tuple[Completion, Completion]:
    """Complete documents from all tokens of their other half, and then from its tables alone."""
    cells = plain.completion(X)
    bursty = replace(plain, topics=replace(plain.topics, burstiness=_maximise(cells)))
    return cells, bursty.completion(X)


def fit_repeats(*folds: tuple[Completion, Completion]) -> Burstiness:
    """The burstiness with which given topics best complete the documents of all folds."""
    plain, bursty = (Completion(*np.hstack(parts)) for parts in zip(*folds, strict=True))
    best = _maximise(bursty)._replace(exponent=_maximise(plain).exponent)
    gain = bursty.log_likelihood(best) - plain.log_likelihood(PLAIN)
    return best if gain > _least_gain(plain.counts.sum()) else PLAIN


def _least_gain(n_tokens: float) -> float:
    return np.log1p(n_tokens) + tuning.LEAST_BURSTINESS * n_tokens


def _maximise(cells: Completion) -> Burstiness:
    def loss(x: np.ndarray) -> float:
        return -cells.log_likelihood(Burstiness(x[0], np.exp(-x[1]))) / (1 + cells.counts.sum())

    discount, log_concentration = minimize(loss, [0.5, 4], bounds=[(0, 0.99), (-5, 20)]).x
    best = Burstiness(float(discount), float(np.exp(-log_concentration)))
    new, repeated = cells.probabilities(best)
    again = cells.seen > 0
    counts, seen = cells.counts[again], cells.seen[again]
    n_new = np.sum(counts * (new / (new + repeated))[again])
    if n_new >= counts.sum():
        return best
    # The exponent at which a repeat opens a table as often as the model expects.
    exponent = brentq(lambda e: np.sum(counts * ((seen + 1) ** e - seen**e)) - n_new, 0, 1)
    return best._replace(exponent=max(exponent, tuning.LEAST_EXPONENT))
