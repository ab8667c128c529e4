"""Learning from batch after batch.

A batch is first added to the topics as they stand. But what was learned from little data is often
wrong, so the recent batches are also held, and learned from anew whenever they have doubled. Past
`RECENT_TOKENS` they are let go, and stand as frozen counts from then on.
"""

from copy import deepcopy
from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse
from scipy.optimize import linear_sum_assignment

from .._inference.topics import Topics
from .._sampling.corpus import Corpus, count_words
from .._sampling.sampler import Priors, Sampler
from .._sampling.word_prior import WordPrior, spread_eta
from .._utils.memory import check_memory
from .._utils.progress import progress
from .._utils.threads import Threads
from .._utils.validation import document_lengths
from . import stream_schedule as tuning
from .fit import Run
from .footprint import Size, check_schedule
from .schedule import Request
from .stream_chain import StreamChain, row_pieces
from .whole import fit_matrix


@dataclass(frozen=True)
class Recent:
    """The documents that a stream still holds."""

    before: Topics | None  # what was known without them
    X: sparse.csr_array
    n_learned: float  # their tokens when they were last learned from together
    latest: "Recent | None" = None  # those that have come since then

    @classmethod
    def after(cls, before: Topics | None, X: sparse.csr_array) -> "Recent | None":
        n_tokens = X.data.sum()
        if n_tokens >= tuning.RECENT_TOKENS:
            return None
        return cls(before, _without_empty_rows(X), n_tokens)


@dataclass(frozen=True)
class Learner:
    """The settings of one call."""

    priors: Priors
    request: Request
    seed: int
    threads: Threads
    verbose: int

    def learn(
        self, topics: Topics, recent: Recent | None, X: sparse.csr_array, is_nested: bool = False
    ) -> tuple[Topics, Recent | None]:
        """The topics after a batch of checked counts, and what to hold for the next."""
        request = replace(self.request, fewest=len(topics))
        before: Topics | None = topics
        held = X
        if recent is not None:
            check_memory(X.data.nbytes + X.indices.nbytes, "Joining this batch to the recent ones")
            before, held = recent.before, sparse.vstack([recent.X, X], "csr")
            if held.data.sum() < min(2 * recent.n_learned, tuning.RECENT_TOKENS):
                held = _without_empty_rows(held)
                if is_nested or len(topics) == request.most:
                    return _add(topics, X, self, request, False), replace(recent, X=held)
                # A new theme should not wait for the next doubling.
                topics, latest = self.learn(topics, recent.latest, X, is_nested=True)
                return topics, replace(recent, X=held, latest=latest)
        if before is None:
            new, _ = fit_matrix(held, self.priors, request, self.seed, self.threads, self.verbose)
        else:
            new = _add(before, held, self, request, True)
        if len(new) < len(topics):  # a topic has died, but its column must stay
            del new
            new = _add(topics, X, self, request, False)
        else:
            new = _in_order_of(topics, new, len(before or ()))
        return new, Recent.after(before, held)


def _without_empty_rows(X: sparse.csr_array) -> sparse.csr_array:
    """A copy, which the caller's later changes to X cannot reach."""
    return X[np.flatnonzero(document_lengths(X))]


def _add(
    past: Topics, X: sparse.csr_array, learner: Learner, request: Request, is_searched: bool
) -> Topics:
    """Add documents to frozen topics. If they are searched, they may bring new ones."""
    priors, rng = learner.priors, np.random.default_rng([learner.seed, past.n_documents])
    tables = past.burstiness.tables(X)
    size, in_batch = Size.of(tables), count_words(tables)
    table_counts = past.table_counts + in_batch
    n_tokens, n_past = size.n_tokens, int(past.table_counts.sum())
    sizes = (n_tokens, size.n_documents), (n_past, past.n_documents)
    schedule = tuning.make_stream_schedule(request, *sizes, len(past), is_searched)
    size = replace(size, word_counts=table_counts[in_batch > 0])
    check_schedule(size, priors, schedule, learner.threads)
    corpus = Corpus.from_counts(tables, rng, table_counts * (in_batch > 0))
    del tables
    columns, seen = corpus.vocabulary.columns, np.flatnonzero(table_counts)
    eta = np.atleast_2d(past.word_prior).min(axis=0)
    eta[past.table_counts == 0] = eta[past.table_counts > 0].min()
    absent = eta[seen].sum() - eta[columns].sum()
    word_prior = WordPrior.of(priors.eta, corpus.vocabulary, eta[columns], absent)
    # The past's counts are expectations, smoother than samples: learned from them, eta would grow.
    word_prior = replace(word_prior, learned=word_prior.learned and n_tokens > n_past)
    with progress(learner.verbose, schedule.n_sweeps) as report:
        chain = StreamChain(corpus, learner.threads, past, rng)
        if schedule.searching.n_sweeps:
            run = Run.start(chain, priors, schedule, rng, report, word_prior)
        else:
            run = Run(Sampler(chain, deepcopy(past.proportions), word_prior, rng, report))
            run.sampler.scatter(len(past))
            run.sampler.sweep(1)
        estimate = run.finish(priors, schedule)
    keep = estimate.lasting.copy()
    keep[: len(past)] = True
    slots = np.flatnonzero(keep)
    by_word = estimate.take_counts(slots)
    for words in row_pieces(len(by_word)):
        by_word[words, : len(past)] += past.counts(words)
    eta[columns] = estimate.eta
    eta = spread_eta(eta[seen], seen, X.shape[1]) if priors.eta is None else priors.eta
    stability = np.append(past.stability, np.full(len(slots) - len(past), np.nan))
    topics = estimate.to_topics(slots, priors, by_word, eta, table_counts, stability)
    word_counts = past.word_counts + count_words(X)
    return replace(topics, word_counts=word_counts, burstiness=past.burstiness)


def _in_order_of(old: Topics, new: Topics, n_frozen: int) -> Topics:
    """Put each new topic in the place of the old one that it resembles. Any others follow."""
    if len(old) == n_frozen:
        return new
    overlaps = np.zeros((len(old), len(new)))
    for words in row_pieces(old.components.shape[1]):
        roots = [np.sqrt(each.components.T[words] / each.totals) for each in (old, new)]
        overlaps += roots[0].T @ roots[1]
    matched = n_frozen + linear_sum_assignment(overlaps[n_frozen:, n_frozen:], maximize=True)[1]
    return new.in_order(
        np.array(list(dict.fromkeys([*range(n_frozen), *matched, *range(len(new))])))
    )
