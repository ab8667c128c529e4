"""What a stream can do with some documents: start from them, search them, or only add them."""

from collections.abc import Collection
from copy import deepcopy
from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse

from .._inference.burstiness import PLAIN, Burstiness
from .._inference.topics import Topics
from .._sampling.corpus import Corpus, Vocabulary, count_words
from .._sampling.local_chain import LocalChain
from .._sampling.sampler import Priors, Sampler
from .._sampling.word_prior import WordPrior
from .._utils.progress import progress
from .._utils.threads import Threads
from . import stream_schedule as tuning
from .averaging import average
from .fit import Run, fit_topics
from .footprint import Size, check_schedule
from .outliers import without_outliers
from .repeats import learn_burstiness, sample_documents
from .schedule import START_ETA, Request, Schedule
from .stream_chain import StreamChain
from .stream_past import Past


@dataclass(frozen=True)
class Steps:
    """The settings of one call."""

    priors: Priors
    request: Request
    seed: int
    threads: Threads
    verbose: int
    named: Collection[int] = ()  # topics, which are never replaced

    def start(
        self, X: sparse.csr_array, fewest: int, is_brief: bool, burstiness: Burstiness | None = None
    ) -> Topics:
        """Find at least so many topics in these documents alone, and a burstiness unless given."""
        kept = self._kept(X)
        burstiness = burstiness or self._learn_burstiness(kept)
        rng, tables = np.random.default_rng(self.seed), burstiness.tables(kept)
        size, request = Size.of(tables), replace(self.request, fewest=fewest)
        schedule = tuning.first_search(request, size.n_tokens, size.n_documents, is_brief)
        check_schedule(size, self.priors, schedule, self.threads)
        corpus = Corpus.from_counts(tables, rng)
        del tables, kept
        with progress(self.verbose, schedule.n_sweeps) as report:
            chain = LocalChain.start(corpus, self.threads)
            run = Run.start(chain, self.priors, schedule, rng, report)
            topics = fit_topics(run, self.priors, schedule)
        return replace(topics, word_counts=count_words(X), burstiness=burstiness)

    def search(
        self, topics: Topics, X: sparse.csr_array, fewest: int, burstiness: Burstiness | None
    ) -> Topics:
        """Add documents that may bring new topics, and that count for more than the frozen ones."""
        is_large = X.shape[0] >= tuning.SMALL_BATCH  # a few documents cannot show what is usual
        kept = self._kept(X) if is_large or burstiness is None else X
        topics = replace(topics, burstiness=burstiness or self._learn_burstiness(kept))
        tables = topics.burstiness.tables(kept if is_large else X)
        request = replace(self.request, fewest=fewest)
        size, n_past = Size.of(tables), int(topics.table_counts.sum())
        sizes = (size.n_tokens, size.n_documents), (n_past, topics.n_documents)
        schedule = tuning.later_search(request, *sizes, len(topics))
        chain, rng = self._chain(topics, tables, size, schedule, tuning.RECENCY)
        del tables, kept
        word_prior = self._word_prior(topics, chain.past.words)
        # The past's counts are expectations, smoother than samples: learned from them, eta would
        # grow. So it is learned only beside a short past, which was too little to learn it from.
        if self.priors.eta is None and size.n_tokens > n_past:
            eta = START_ETA * (chain.vocabulary.counts / schedule.search.n_start).clip(1)
            word_prior = replace(word_prior, eta=eta.astype(np.float32), learned=True)
        with progress(self.verbose, schedule.n_sweeps) as report:
            run = Run.start(chain, self.priors, schedule, rng, report, word_prior)
            estimate = run.finish(self.priors, schedule)
        past = chain.past
        del run, chain
        return past.joined(estimate, self.priors, count_words(X))

    def add(self, topics: Topics, X: sparse.csr_array) -> Topics:
        """Add documents to the topics as they stand."""
        tables = topics.burstiness.tables(X)
        size = Size.of(tables)
        schedule = tuning.addition(self.request, size.n_tokens, size.n_documents, len(topics))
        chain, rng = self._chain(topics, tables, size, schedule, recency=1)
        del tables
        word_prior = self._word_prior(topics, chain.past.words)
        with progress(self.verbose, schedule.n_sweeps) as report:
            run = Run(Sampler(chain, deepcopy(topics.proportions), word_prior, rng, report))
            run.impose(self.priors, schedule)
            run.sampler.scatter(len(topics))
            run.sampler.sweep(schedule.burn_in.n_sweeps)
            estimate = average(run.sampler, schedule.averaging.n_sweeps)
        past = chain.past
        del run, chain
        return past.joined(estimate, self.priors, count_words(X))

    def _kept(self, X: sparse.csr_array) -> sparse.csr_array:
        return without_outliers(X) if self.priors.is_bursty else X

    def _learn_burstiness(self, X: sparse.csr_array) -> Burstiness:
        if not self.priors.is_bursty:
            return PLAIN
        size = Size.of(X)
        n_tokens = size.n_tokens * tuning.PILOT_SAVING  # a larger corpus gives a smaller share
        sample = sample_documents(X, n_tokens=n_tokens, n_documents=size.n_documents)
        request = tuning.pilot_request(self.request)
        return learn_burstiness(sample, self.priors, request, self.threads)

    def _chain(
        self, topics: Topics, tables: sparse.csr_array, size: Size, schedule: Schedule, recency: int
    ) -> tuple[StreamChain, np.random.Generator]:
        rng, counts = np.random.default_rng([self.seed, topics.n_documents]), count_words(tables)
        counts += topics.table_counts * (counts > 0)
        size = replace(size, word_counts=counts[counts > 0])
        check_schedule(size, self.priors, schedule, self.threads)
        corpus = Corpus.from_counts(tables, rng, counts)
        past = Past(topics, corpus.vocabulary, np.arange(len(topics)), self.named, recency)
        return StreamChain(corpus, self.threads, past, rng), rng

    def _word_prior(self, topics: Topics, words: Vocabulary) -> WordPrior:
        """The past's, for a batch's words. A new word is taken to be like the rarest so far."""
        if self.priors.eta is not None:
            return WordPrior.given(self.priors.eta, words.columns)
        by_column, counts = np.atleast_2d(topics.word_prior).min(axis=0), topics.table_counts
        eta, is_new = by_column[words.columns], counts[words.columns] == 0
        absent = by_column[counts > 0].sum() - eta[~is_new].sum()
        eta[is_new] = by_column[counts == counts[counts > 0].min()].mean()
        return WordPrior(eta.astype(np.float32), max(absent, 0))
