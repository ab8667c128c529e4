"""What a stream does with its sweeps."""

from dataclasses import replace

from .schedule import (
    FEWEST_CLUSTERS,
    OPTIMISM,
    OVERSHOOT,
    Request,
    Schedule,
    make_schedule,
    price_of_topic,
)

RECENT_TOKENS = 2**19  # that a stream holds, to learn from them anew
STREAM_SHARES = 0.06, 0.4  # of the sweeps, to add a batch and to search the recent ones


def make_stream_schedule(
    request: Request,
    batch: tuple[int, int],
    past: tuple[int, int],
    n_frozen: int,
    is_searched: bool,
) -> Schedule:
    """For (tokens, documents) that join frozen topics. A search may bring new ones."""
    can_grow = is_searched and n_frozen < request.most
    request = replace(
        request,
        n_sweeps=max(1, int(request.n_sweeps * STREAM_SHARES[is_searched])),
        n_chains=1,
        n_start=int(request.fewest * OVERSHOOT) + FEWEST_CLUSTERS,
        most=request.most if can_grow else n_frozen,
        has_fixed_order=not can_grow,
    )
    schedule = make_schedule(request, *batch, is_searched)
    # The price stops growing with the past, so that the recent documents can still pay it.
    n_tokens = min(batch[0] + past[0], max(batch[0], RECENT_TOKENS))
    price = price_of_topic(request, n_tokens, batch[1] + past[1])
    search = replace(schedule.search, price=price, optimism=OPTIMISM, n_frozen=n_frozen)
    return replace(schedule, search=search)
