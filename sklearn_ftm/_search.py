"""The warm-up that finds the topics, and how many there are.

Single tokens cannot divide a topic in two or unite two halves. So, under a learned Dirichlet
prior, the warm-up splits every topic, sweeps, and merges those pairs that the evidence does not
keep apart. These moves are heuristic, and end before any sweep that is averaged.
"""

from dataclasses import replace

import numpy as np
from scipy.special import gammaln

from ._dirichlet import DirichletProportions
from ._document_prior import TINY
from ._engine import _scalar
from ._sampler import Sampler


class P:
    least = 48
    kids = 2
    cycle = 32
    piece = 1000
    penalty = 0.0
    log = False
    alpha = 10.0
    eta = 0.1
    rounds = 2


def plant_seeds(sampler: Sampler, n_sweeps: int) -> None:
    """Sweep with each seed word's prior as strong as its count, so that it draws its topic."""
    prior = sampler.word_prior
    assert prior.pseudo_counts is not None
    strength = prior.pseudo_counts.max(axis=1).clip(TINY)
    scale = np.maximum(sampler.chain.counts.sum(axis=1) / strength, 1).astype(np.float32)
    sampler.word_prior = replace(prior, pseudo_counts=prior.pseudo_counts * scale[:, None])
    sampler.run(n_sweeps)
    sampler.word_prior = prior


def find_topics(sampler: Sampler, n_sweeps: int, min_gain: float) -> None:
    price = min_gain * np.sqrt(float(sampler.chain.n_tokens) * sampler.chain.sizes.sum())
    n_cycles = max(1, n_sweeps // P.cycle)
    for cycle in range(n_cycles):
        length = (n_sweeps + cycle) // n_cycles
        if cycle or sampler.chain.n_topics < P.least:
            _split(sampler)
        k = sampler.chain.n_topics
        sampler.run(length - length // 4)
        for _ in range(P.rounds):
            _merge(sampler, price)
            sampler.run(length // 4 // P.rounds)
        if P.log:
            print(k, sampler.chain.n_topics, f"{sampler.word_prior.eta.sum():.0f}", end=" | ")
    while _merge(sampler, price):
        pass


def _split(sampler: Sampler) -> None:
    sizes = sampler.chain.sizes
    n_children = np.maximum(np.ceil(sizes / sizes.sum() * P.least), P.kids).astype(np.int64)
    n_children[sizes < 40] = 1
    first_child = np.cumsum(n_children) - n_children
    alpha = sampler.proportions.document_prior().base
    sampler.chain.reassign(first_child, n_children, P.piece, sampler.seed())
    sampler.proportions = DirichletProportions(np.repeat(alpha / n_children, n_children))


def _merge(sampler: Sampler, price: float) -> int:
    chain = sampler.chain
    gains = _merge_gains(sampler) + price
    parents = np.arange(chain.n_topics)
    free = chain.sizes > 0
    parents[~free] = chain.sizes.argmax()
    pairs = np.argwhere(np.triu(gains > 0, 1) & free & free[:, None])
    for a, b in pairs[np.argsort(-gains[tuple(pairs.T)], kind="stable")].tolist():
        if free[a] and free[b]:
            parents[b], free[a], free[b] = a, False, False
    parents = parents[parents]
    labels = np.unique(parents, return_inverse=True)[1]
    alpha = np.bincount(labels, sampler.proportions.document_prior().base)
    chain.reassign(labels, np.ones_like(labels))
    sampler.proportions = DirichletProportions(alpha)
    return len(labels) - len(alpha)


def _merge_gains(sampler: Sampler) -> np.ndarray:
    """For each pair of topics, the log odds that they are one.

    That is the change in the joint probability of words and topics, less the entropy of the
    tokens' choice between the two, which the merged state no longer has to pay for.
    """
    chain, word_prior = sampler.chain, sampler.word_prior
    words = np.zeros((chain.n_topics, chain.n_topics))
    for first in range(0, len(chain.counts), 1024):
        rows = slice(first, first + 1024)
        counts = chain.counts[rows].astype(np.float32)
        _scalar.add_word_merge_gains(counts, word_prior.eta[rows], words)
    mass, sizes = word_prior.eta.sum(dtype=np.float64) + word_prior.unseen, chain.sizes
    apart = gammaln(sizes + mass)
    normalisers = apart + apart[:, None] - gammaln(sizes + mass + sizes[:, None]) - gammaln(mass)
    documents = chain.merge_gains(sampler.proportions.document_prior(), word_prior)
    return words + words.T + normalisers + documents
