"""The warm-up that finds the topics, and how many there are.

Single tokens cannot divide a topic in two or unite two halves. So, under a learned Dirichlet
prior, the warm-up splits every topic, sweeps, and merges those pairs that the evidence does not
keep apart. These moves are heuristic, and end before any sweep that is averaged.
"""

from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import replace

import numpy as np
from scipy.special import gammaln

from ._dirichlet import DirichletProportions
from ._engine import _scalar
from ._sampler import Sampler

MAX_SLOTS = 4096
_CYCLE_SWEEPS = 28
_FIRST_SPLIT = 100  # topics
_ETA_STEPS = 8  # to catch up after holding it
_TOPICS_PER_REFINING_SWEEP = 5
_FEWEST_SWEEPS_TO_REFINE = 4
_MOST_SWEEPS_TO_REFINE = 48
_WORDS_PER_TASK = 4096
_FEWEST_TOKENS = 10  # per child of a split


def plant_seeds(sampler: Sampler, n_sweeps: int) -> None:
    """Sweep as if each topic's prior held a fair share of tokens from around its seed words."""
    prior = sampler.word_prior
    assert prior.pseudo_counts is not None
    company = sampler.chain.count_company(prior.pseudo_counts)
    company *= sampler.chain.n_tokens / sampler.chain.n_topics / company.sum(axis=0).clip(1e-30)
    pseudo_counts = np.ascontiguousarray(prior.pseudo_counts + company, np.float32)
    sampler.word_prior = replace(prior, pseudo_counts=pseudo_counts)
    sampler.run(n_sweeps)
    sampler.word_prior = prior


def find_topics(sampler: Sampler, n_sweeps: int, price: float) -> None:
    """Search for the topics that each raise the log evidence by more than `price`."""
    chain, start = sampler.chain, len(sampler.log_likelihoods)
    many = min(_FIRST_SPLIT, chain.n_tokens // 100)
    n_cycles = max(1, n_sweeps // _CYCLE_SWEEPS)
    for cycle in range(n_cycles):
        n_found = chain.n_topics if cycle else 1
        # Not from clusters: those that mix several topics would survive the merges.
        if cycle or chain.n_topics < many:
            split(sampler, many if cycle < 2 else 0)
        end = start + n_sweeps * (cycle + 1) // n_cycles
        with _steady_word_prior(sampler, n_found):
            sampler.run(n_sweeps // n_cycles * 2 // 3)
            # A round of merges can at most halve the topics. The last cycle merges all it can.
            merge_in_rounds(sampler, price, 1 if cycle == n_cycles - 1 else 0.9, end)
        sampler.run(end - len(sampler.log_likelihoods))


def merge_in_rounds(sampler: Sampler, price: float, enough: float, end: int) -> None:
    """Merge until a round leaves the share `enough` of the topics, sweeping up to number `end`."""
    chain, shrinking = sampler.chain, True
    while shrinking and chain.n_topics > chain.n_past_topics:
        before = chain.n_topics
        merge(sampler, price)
        shrinking = chain.n_topics < enough * before
        sampler.run(min(2, end - len(sampler.log_likelihoods)))


@contextmanager
def _steady_word_prior(sampler: Sampler, n_found: int) -> Iterator[None]:
    """Hold a learned eta high while topics are in pieces, if they have over a token per word.

    Learned from the pieces, it would come to justify them. And a small one would freeze them
    into patterns of words that no merge of two can mend.
    """
    prior, chain = sampler.word_prior, sampler.chain
    tokens_per_word = chain.n_tokens / len(prior.eta)
    if not prior.learned or tokens_per_word < n_found:
        yield
        return
    # The median word's count. In text the mean is far above most words', and would blur them.
    word_counts = chain.corpus.word_counts
    typical = np.median(word_counts) * chain.n_tokens / word_counts.sum()
    least = np.float32(typical / max(chain.n_topics, _FIRST_SPLIT) / 2)
    sampler.word_prior = replace(prior, eta=np.maximum(prior.eta, least), learned=False)
    yield
    sampler.word_prior = prior
    for _ in range(_ETA_STEPS):
        chain.update_word_prior(prior, sampler.rng)


def find_given_number(sampler: Sampler, n_sweeps: int) -> None:
    """Start with spare topics if that is cheap, then merge the closest until none is left over."""
    n_topics, n_sweeps = sampler.chain.n_topics, min(n_sweeps, _MOST_SWEEPS_TO_REFINE)
    # The cost of the merges grows with the topics, and must be small beside that of the sweeps.
    if n_topics > _TOPICS_PER_REFINING_SWEEP * n_sweeps or n_sweeps < _FEWEST_SWEEPS_TO_REFINE:
        _start_from_clusters(sampler, n_topics)
        return
    end = len(sampler.log_likelihoods) + n_sweeps
    _start_from_clusters(sampler, max(32, n_topics + n_topics // 4))
    is_dense = np.median(sampler.chain.corpus.word_counts) > sampler.chain.n_topics
    with _steady_word_prior(sampler, n_topics) if is_dense else nullcontext():
        sampler.run(n_sweeps * 3 // 4)
        while (excess := sampler.chain.n_topics - n_topics) > 0:
            merge(sampler, np.inf, n_topics + excess // 3)
            sampler.run(min(2, end - len(sampler.log_likelihoods)))


def _start_from_clusters(sampler: Sampler, n_topics: int) -> None:
    concentration = sampler.proportions.document_prior().base.sum()
    sampler.chain.cluster(n_topics, sampler.rng)
    sampler.proportions = DirichletProportions(np.full(n_topics, concentration / n_topics))


def split(sampler: Sampler, n_topics: int) -> None:
    """Deal each topic at random to two or more children, about `n_topics` in all."""
    sizes = sampler.chain.sizes
    bounds = np.round(np.cumsum(sizes) / sizes.sum() * n_topics).astype(np.int64)
    n_children = np.maximum(np.diff(bounds, prepend=0), 2)
    n_children = np.minimum(n_children, sizes // _FEWEST_TOKENS).clip(1)
    if n_children.sum() > MAX_SLOTS:
        return
    alpha = sampler.proportions.document_prior().base
    sampler.chain.reassign(np.cumsum(n_children) - n_children, n_children, sampler.seed())
    sampler.proportions = DirichletProportions(np.repeat(alpha / n_children, n_children))


def merge(sampler: Sampler, price: float, fewest: int = 1) -> bool:
    """Merge disjoint pairs of topics, best first, and return whether there were any."""
    chain, alpha = sampler.chain, sampler.proportions.document_prior().base
    gains = merge_gains(sampler)
    if chain.n_past_topics:
        gains[:, _are_leftovers(sampler)] += chain.n_tokens
    parents = np.arange(chain.n_topics)
    free = chain.sizes > 0
    empty = np.flatnonzero(~free)
    empty = empty[empty >= chain.n_past_topics][: chain.n_topics - fewest]
    parents[empty] = chain.sizes.argmax()
    n_left = chain.n_topics - len(empty)
    pairs = np.argwhere(np.triu(gains > -price, 1) & free & free[:, None])
    pairs = pairs[pairs[:, 1] >= chain.n_past_topics]
    for a, b in pairs[np.argsort(-gains[tuple(pairs.T)], kind="stable")[: 50 * n_left]].tolist():
        if free[a] and free[b] and n_left > fewest:
            parents[b], free[a], free[b] = a, False, False
            n_left -= 1
    if n_left == chain.n_topics:
        return False
    labels = np.unique(parents[parents], return_inverse=True)[1]
    chain.reassign(labels, np.ones_like(labels))
    sampler.proportions = DirichletProportions(np.bincount(labels, alpha))
    return True


def _are_leftovers(sampler: Sampler) -> np.ndarray:
    """Which small topics are spread over their documents more thinly than the average.

    A batch has too few sweeps to drain the topics that were tried on it in vain. What remains
    of them mixes several others, so that no single merge accounts for it.
    """
    sizes = sampler.chain.sizes
    tables = sampler.resample_documents(sampler.proportions.document_prior()).tables
    return (sizes < 0.05 * sampler.chain.n_tokens) & (sizes < tables * sizes.sum() / tables.sum())


def merge_gains(sampler: Sampler) -> np.ndarray:
    """For each pair of topics, the log odds that they are one.

    That is the change in the joint probability of words and topics, less the entropy of the
    tokens' choice between the two, which the merged state does not have to pay for.
    """
    chain, word_prior = sampler.chain, sampler.word_prior
    table = chain.counts

    def word_gains(first: int) -> np.ndarray:
        gains = np.zeros((chain.n_topics, chain.n_topics))
        for start in range(first, min(first + _WORDS_PER_TASK, len(table)), 1024):
            rows = slice(start, start + 1024)
            counts = table[rows].astype(np.float32)
            _scalar.add_word_merge_gains(counts, word_prior.eta[rows], chain.n_past_topics, gains)
        return gains

    words = chain.threads.sum(word_gains, range(0, len(table), _WORDS_PER_TASK))
    mass, sizes = word_prior.totals(chain.n_topics), chain.sizes
    apart = gammaln(sizes + mass)
    normalisers = apart + apart[:, None] - gammaln(sizes + mass + sizes[:, None]) - gammaln(mass)
    prior = sampler.proportions.document_prior()
    return words + words.T + normalisers + chain.merge_gains(prior, word_prior)
