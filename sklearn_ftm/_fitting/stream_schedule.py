"""When a stream searches for its topics anew, and what it does with its sweeps.

The section `constants` of `python -m benchmarks.scale` tests most of these.
"""

from dataclasses import replace

from .._sampling.unbounded import MAX_SLOTS
from .schedule import (
    FEWEST_CLUSTERS,
    MOST_TO_MERGE,
    OPTIMISM,
    OVERSHOOT,
    PILOT_TOKENS,
    SEARCH_SWEEPS,
    Request,
    Schedule,
    make_schedule,
    price_of_topic,
)

RECENT_TOKENS = 2**19  # that a stream holds, to search them anew
GROWTH = 1.9  # of the stream between searches: under 2, so that a second like batch counts
LARGE_BATCH = 0.3  # of the stream, which is searched at once
LEAST_GROWTH = 1.125  # of the recent documents between searches, if their words have changed
CALL_TOKENS = 128  # that a call adds to that growth, since it takes about as long
RECENCY = 3  # the weight of a searched token, against a frozen one

SEARCH_SHARE = 0.6  # of max_iter, over the root of a document's tokens
FEWEST_SWEEPS = 8  # of a search
FEWEST_TO_SPARE = 16  # to start with more topics than a given number
FEWEST_TO_COUNT = 24  # where the number is learned: unsettled blends of topics pass for topics
SMALL_BATCH = 500  # documents. Such batches set off many searches, so each is half as long.
MOST_GAIN = 3  # clusters at the start, over the topics so far
LEARNED_START_ALPHA = 1.4  # times that of a fit, so that those blends come apart sooner
GIVEN_START_ALPHA = 2.0  # at most, beside a given number: so few updates could not bring it down
PILOT_SAVING = 8  # the tokens from which a fit learns the burstiness, over those of a stream
PILOT_TOPICS = 64  # with far fewer than the corpus has, the rest would pass for repeats


def pilot_stage(n_tokens: float) -> int:
    """The burstiness is learned again at each stage, and each has four times the tokens."""
    return int(min(n_tokens, PILOT_TOKENS // PILOT_SAVING)).bit_length() // 2


def pilot_request(request: Request) -> Request:
    """The topics are not merged: that would take longer than all the sweeps."""
    n_topics = request.most if request.min_gain is None else min(request.most, PILOT_TOPICS)
    n_sweeps = min(2 * FEWEST_SWEEPS, request.n_sweeps)
    return Request(n_sweeps, 1, n_topics, n_topics, n_topics, None, request.has_fixed_order)


def first_search(
    request: Request, n_tokens: int, n_documents: int, is_brief: bool = False
) -> Schedule:
    """One short chain. The longer the documents, the fewer sweeps their topics take to form."""
    learns_number = request.min_gain is not None
    n_sweeps = int(SEARCH_SHARE * request.n_sweeps * (n_documents / n_tokens) ** 0.5)
    n_sweeps = min(max(n_sweeps, FEWEST_TO_COUNT * learns_number), SEARCH_SWEEPS)
    n_sweeps = min(max(n_sweeps // (1 + is_brief), FEWEST_SWEEPS), request.n_sweeps // 2)
    request = replace(request, n_chains=1)
    if request.fewest > 1:
        request = replace(request, n_start=min(request.n_start, MOST_GAIN * request.fewest))
    if n_sweeps < FEWEST_TO_SPARE:
        request = replace(request, n_sweeps=n_sweeps)  # whose schedule has no spare topics
    schedule = make_schedule(request, n_tokens, n_documents)
    alpha = schedule.search.start_alpha
    alpha = alpha * LEARNED_START_ALPHA if learns_number else min(alpha, GIVEN_START_ALPHA)
    search = replace(schedule.search, start_alpha=alpha, n_settling=n_sweeps // 2)
    # Sweeps under a model's own priors cost the most, and add the least to a short chain.
    return _with_sweeps(
        replace(schedule, search=search),
        searching=n_sweeps,
        confirming=n_sweeps // 4 * learns_number,
        burn_in=0,
        averaging=max(1, n_sweeps * 3 // 4),
    )


def later_search(
    request: Request, batch: tuple[int, int], past: tuple[int, int], n_frozen: int
) -> Schedule:
    """For (tokens, documents) that join frozen topics. Spare ones may follow or replace those."""
    schedule = first_search(request, *batch)
    n_start = min(int(request.fewest * OVERSHOOT) + FEWEST_CLUSTERS, MAX_SLOTS)
    can_replace = schedule.searching.n_sweeps >= FEWEST_SWEEPS and 1 < n_frozen <= MOST_TO_MERGE
    if request.has_fixed_order or not (n_frozen < request.most or can_replace):
        n_start = n_frozen
    # The price stops growing with the past, so that the recent documents can still pay it.
    n_tokens = min(batch[0] + past[0], max(batch[0], RECENT_TOKENS))
    search = replace(
        schedule.search,
        n_start=n_start,
        is_clustered=n_start > n_frozen,
        optimism=OPTIMISM,
        price=price_of_topic(request, n_tokens, batch[1] + past[1]),
        n_frozen=n_frozen,
    )
    # The burn-in brings the priors back from the search's to what the past had learned.
    return _with_sweeps(replace(schedule, search=search), burn_in=schedule.searching.n_sweeps // 2)


def addition(request: Request, n_tokens: int, n_documents: int, n_frozen: int) -> Schedule:
    """For documents that join frozen topics, and bring none."""
    request = replace(request, fewest=n_frozen, most=n_frozen, has_fixed_order=True)
    schedule = first_search(request, n_tokens, n_documents, is_brief=True)
    n_sweeps = schedule.searching.n_sweeps // 2
    return replace(
        _with_sweeps(schedule, searching=0, confirming=0, burn_in=n_sweeps, averaging=1),
        search=replace(schedule.search, n_frozen=n_frozen),
    )


def _with_sweeps(schedule: Schedule, **by_phase: int) -> Schedule:
    phases = {name: replace(getattr(schedule, name), n_sweeps=n) for name, n in by_phase.items()}
    return replace(schedule, **phases)
