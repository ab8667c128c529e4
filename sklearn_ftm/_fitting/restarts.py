"""Running the search's chains: side by side where that pays, and otherwise in turn."""

from collections.abc import Callable, Iterator, Sequence

from .._sampling.chain import Chain
from .._sampling.local_chain import FIRST_RATE, LocalChain
from .._utils.threads import Result, Threads, work
from .footprint import bytes_apart
from .schedule import Search


def restarts(
    chain: Chain, task: Callable[[Chain, int], Result], seeds: Sequence[int], search: Search
) -> Iterator[Result]:
    """For each seed, run a task that starts anew. This may leave the chain with any topics."""
    if not isinstance(chain, LocalChain):
        return (task(chain, seed) for seed in seeds)

    def apart(seed: int, threads: Threads) -> Result:
        return task(LocalChain.start(chain.corpus, threads), seed)

    def here(seed: int) -> Result:
        result = task(chain, seed)
        chain.clusters[:], chain.rates[:] = 0, FIRST_RATE  # as `apart` leaves them
        return result

    # Threads that have a chain each never wait for one another, or pass counts between caches.
    is_small = bytes_apart(chain.n_tokens, chain.n_documents, len(chain.vocabulary), search) > 0
    if is_small and chain.threads.worth(work(chain.n_tokens, search.n_start)) > 1:
        return chain.threads.apart(apart, seeds)
    return map(here, seeds)
