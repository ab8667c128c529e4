"""The search for the topics, and for their number.

Single tokens cannot divide a topic in two or unite two halves. So a chain starts with too many
topics, and merges pairs of them until it reaches a given number, or until each pair is worth its
price. These moves are heuristic, and end before any sweep that is averaged.
"""

from dataclasses import replace

import numpy as np

from .._sampling.dirichlet import DirichletProportions
from .._sampling.sampler import Priors, Sampler
from .._sampling.unbounded import MAX_SLOTS
from .._utils.memory import check_memory
from . import schedule
from .leftovers import find_leftovers
from .schedule import Search


def find_topics(sampler: Sampler, priors: Priors, search: Search, n_sweeps: int) -> int:
    """Start the sampler again and search, in at most `n_sweeps`. Return how many are left."""
    word_prior, n_start = sampler.word_prior, search.n_start
    while True:
        sampler.word_prior = word_prior
        _start(sampler, priors, search, n_start)
        n_left = _merge_down(sampler, priors, search, n_sweeps - search.n_settling)
        has_overshot = n_start >= schedule.OVERSHOOT * sampler.n_topics
        if has_overshot or sampler.n_topics >= search.most or 2 * n_start > MAX_SLOTS:
            return n_left
        n_start *= 2


def _start(sampler: Sampler, priors: Priors, search: Search, n_topics: int) -> None:
    """Start from clusters, and let them settle.

    Eta and the sum of alpha are held. If they were learned, they would come to justify pieces of
    topics, and clusters that blend several.
    """
    word_prior = sampler.word_prior
    learned = stand_in(priors, np.full(n_topics, search.start_alpha / n_topics))
    sampler.restart(replace(learned, fixed={*learned.fixed, "total"}))
    # Clusters of a few documents, under a prior that outweighs them, would hardly ever mix.
    most = max(schedule.MOST_TO_MERGE, sampler.chain.n_documents / schedule.CROWDED)
    is_free = word_prior.learned and search.fewest < search.most and not search.n_frozen
    is_crowded = is_free and n_topics > most
    if is_crowded:
        word_prior = replace(word_prior, eta=word_prior.eta / schedule.CROWDED)
    if search.is_clustered and not is_crowded:
        sampler.chain.cluster(n_topics, sampler.rng)
    else:
        sampler.scatter(n_topics)
    if word_prior.pseudo_counts is not None:
        plant(sampler, _company_of_seeds(sampler), search.n_settling)
    else:
        sampler.word_prior = replace(word_prior, learned=False)
        sampler.run(search.n_settling, schedule.STRIDE)
    sampler.word_prior, sampler.proportions.fixed = word_prior, learned.fixed


def confirm_topics(sampler: Sampler, priors: Priors, search: Search, n_sweeps: int) -> int:
    """Drop the settled topics that are not worth their price. Return the sweeps that are left."""
    n_after = n_sweeps // 8  # for each kind of move
    sampler.run(n_sweeps - 2 * n_after, schedule.STRIDE)
    _dissolve_leftovers(sampler, priors, search)
    sampler.run(n_after, schedule.STRIDE)
    return _merge_down(sampler, priors, search, n_after)


def _dissolve_leftovers(sampler: Sampler, priors: Priors, search: Search) -> None:
    leftovers = np.flatnonzero(find_leftovers(sampler.chain))
    leftovers = leftovers[leftovers >= search.n_frozen][: sampler.n_topics - search.fewest]
    stays = ~np.isin(range(sampler.n_topics), leftovers)
    if not stays.all():
        shapes = sampler.proportions.document_prior().base[stays]
        first_child, n_children = (np.cumsum(stays) - 1) * stays, np.where(stays, 1, len(shapes))
        sampler.chain.reassign(first_child, n_children, sampler.seed())
        sampler.proportions = stand_in(priors, shapes)


def _merge_down(sampler: Sampler, priors: Priors, search: Search, n_sweeps: int) -> int:
    """Merge in rounds, with at most `n_sweeps` in between. Return how many are left."""
    price = search.price - priors.model.log_odds_of_topic(priors.given)
    while _merge(sampler, priors, search, price):
        sampler.run(min(schedule.MERGING_SWEEPS, n_sweeps), schedule.STRIDE)
        n_sweeps -= min(schedule.MERGING_SWEEPS, n_sweeps)
    return n_sweeps


def stand_in(priors: Priors, shapes: np.ndarray) -> DirichletProportions:
    """The Dirichlet prior that stands for a model's: `shapes`, or as near as the user allows."""
    if np.shape(priors.given.get("alpha", 0)) == shapes.shape:
        return DirichletProportions(priors.given["alpha"], fixed={"alpha"})
    if total := priors.model.total_shape(priors.given):
        return DirichletProportions(shapes * total / shapes.sum(), fixed={"total"})
    return DirichletProportions(shapes)


def plant(sampler: Sampler, counts: np.ndarray, n_sweeps: int) -> None:
    """Sweep as if the topics held these words x padded topics counts as well."""
    prior = sampler.word_prior
    sampler.word_prior = prior.with_counts(counts)
    sampler.sweep(n_sweeps)
    sampler.word_prior = prior


def _company_of_seeds(sampler: Sampler) -> np.ndarray:
    """For each topic, a fair share of tokens from the documents that hold its seed words."""
    seeds = sampler.word_prior.pseudo_counts
    assert seeds is not None
    company = sampler.chain.count_company(seeds)
    return company * (sampler.chain.n_tokens / sampler.n_topics / company.sum(axis=0).clip(1e-30))


def merging_bytes(n_topics: int) -> int:
    return 48 * n_topics**2


def _merge(sampler: Sampler, priors: Priors, search: Search, price: float) -> bool:
    """Merge disjoint pairs of topics, the closest first, and return whether there were any."""
    chain, prior, n_topics = sampler.chain, sampler.proportions.document_prior(), sampler.n_topics
    fewest, most = search.fewest, search.most
    if n_topics <= fewest:
        return False
    check_memory(merging_bytes(n_topics), f"Merging {n_topics:,} topics")
    parents, free = np.arange(n_topics), chain.sizes > 0
    empty = np.flatnonzero(~free)[: n_topics - fewest]
    parents[empty] = chain.sizes.argmax()
    n_left = n_topics - len(empty)
    low, high = chain.evidence_apart(prior, sampler.word_prior)
    evidence = (1 - search.optimism) * low + search.optimism * high
    evidence[~(free & free[:, None]) | np.eye(n_topics, dtype=bool)] = np.inf
    # A topic whose closest partners are taken waits for the next round.
    rows = np.repeat(np.arange(n_topics), min(schedule.PARTNERS, n_topics))
    pairs = np.sort([rows, evidence.argsort(kind="stable")[:, : schedule.PARTNERS].ravel()], axis=0)
    # Merges that a ceiling forces go in steps, or they would run out of close pairs.
    forced_to = most + max(0, n_left - most) // 3
    limit = np.inf
    for a, b in pairs.T[evidence[tuple(pairs)].argsort(kind="stable")].tolist():
        if n_left <= fewest or evidence[a, b] >= (price if n_left <= forced_to else limit):
            break
        if free[a] and free[b]:
            parents[b], free[a], free[b] = a, False, False
            n_left -= 1
        elif parents[a] != parents[b]:  # far dearer pairs must not go before this one that waits
            limit = min(limit, max(price, schedule.DEARER * evidence[a, b]))
    if n_left == n_topics:
        return False
    labels = np.unique(parents[parents], return_inverse=True)[1]
    chain.reassign(labels, np.ones_like(labels))
    sampler.proportions = stand_in(priors, np.bincount(labels, prior.base))
    return True
