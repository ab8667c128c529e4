"""A whole fit of a matrix in memory: its burstiness, and then its topics."""

from dataclasses import replace

import numpy as np
from scipy import sparse

from .._inference.burstiness import PLAIN
from .._inference.topics import Topics
from .._sampling.chain import Chain
from .._sampling.corpus import Corpus, count_words
from .._sampling.local_chain import LocalChain
from .._sampling.sampler import Priors
from .._utils.progress import progress
from .._utils.threads import Threads
from .._utils.validation import document_lengths
from .fit import Run, fit_topics
from .footprint import Size, check_fit
from .outliers import without_outliers
from .repeats import learn_burstiness, sample_documents
from .schedule import Request, make_schedule


def fit_matrix(
    X: sparse.csr_array, priors: Priors, request: Request, seed: int, threads: Threads, verbose: int
) -> tuple[Topics, Run]:
    check_fit(Size.of(X, without_repeats=priors.is_bursty), priors, request, threads)
    burstiness, kept = PLAIN, X
    if priors.is_bursty:
        kept = without_outliers(X)
        n_documents, n_tokens = int(np.count_nonzero(document_lengths(kept))), int(kept.data.sum())
        sample = sample_documents(kept, n_tokens=n_tokens, n_documents=n_documents)
        burstiness = learn_burstiness(sample, priors, request, threads)
        del sample
    rng, tables = np.random.default_rng(seed), burstiness.tables(kept)
    if priors.is_bursty:
        check_fit(Size.of(tables), priors, request, threads)  # only now are the tokens known
    corpus = Corpus.from_counts(tables, rng)
    del tables, kept
    chain = LocalChain.start(corpus, threads)
    topics, run = fit_chain(chain, priors, request, rng, verbose)
    return replace(topics, word_counts=count_words(X), burstiness=burstiness), run


def fit_chain(
    chain: Chain, priors: Priors, request: Request, rng: np.random.Generator, verbose: int
) -> tuple[Topics, Run]:
    schedule = make_schedule(request, chain.n_tokens, chain.n_documents)
    with progress(verbose, schedule.n_sweeps) as report:
        run = Run.start(chain, priors, schedule, rng, report)
        return fit_topics(run, priors, schedule), run
