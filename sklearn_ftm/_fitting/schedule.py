"""What a fit does with its sweeps. `print(make_schedule(...))` shows it.

The constants of the search are here. `python -m benchmarks.ablation` tests most.
"""

from dataclasses import dataclass
from enum import Enum

import numpy as np

from .._sampling.unbounded import MAX_SLOTS
from .consensus import MOST_TOPICS

AVERAGED_SHARE = 0.4
N_SAMPLES = 10  # of the averaged sweeps
STRIDE = 4  # sweeps per update of the priors
START_ALPHA = 0.15  # summed over the topics, as a share of a document's tokens
MOST_START_ALPHA = 20.0
START_ETA = 0.1  # times a word's tokens per topic, if that is over one

SEARCH_SWEEPS = 32  # of which half settle the start
MERGING_SWEEPS = 2  # after each round of merges
PLANTING_SWEEPS = 16
MOST_PLANTING_SWEEPS = 64
SETTLING_SWEEPS = 32  # of the burn-in, in which a model's parameters may jump
FEWEST_CLUSTERS = 32  # at the start
OVERSHOOT = 1.25  # topics at the start, over those at the end
MOST_TO_MERGE = 128  # down to a given number
CROWDED = 8  # documents a topic. Under that, many topics start at random, with eta over it.
PARTNERS = 4  # the closest topics, with which one may merge in a round
DEARER = 4.0  # times the evidence of a pair that must wait, at which a round of merges ends
OPTIMISM = 0.4  # the place of a pair's evidence between its low and its high estimate
SMALL_OPTIMISM = 0.47  # where tokens are so few that the low one would merge all topics in turn
SMALL_TOKENS = 1000, 3000  # from that to the other
GAIN = 3e-3  # per token, that a topic must add to the log evidence
FEW_DOCUMENTS = 400  # below which each is so large a part of the corpus that the gain must rise
LEAST_PRICE = 3.0  # odds of 20 to 1
UNUSUAL = 1.5  # times the median topic's frequency, or under its dominance
TOP_WORDS = 10
LEAST_TOP_GAIN = 0.5  # per token of a topic's top words, over a mixture of the other topics

PILOT_TOKENS = 2**18  # from which the burstiness is learned
PILOT_DOCUMENTS = 64  # at least, however long they are
PILOT_FOLDS = 5
HELD_OUT_TOKENS = 2**15  # at which no further fold is fitted
LEAST_BURSTINESS = 0.01  # log-likelihood per token, that modelling repeats must add
LEAST_EXPONENT = 0.5  # any lower, and counts would say too little of the topics


@dataclass(frozen=True)
class Request:
    """What the user has asked for."""

    n_sweeps: int
    n_chains: int
    n_start: int  # topics
    fewest: int
    most: int
    min_gain: float | str | None = None  # None if the number of topics is given
    has_fixed_order: bool = False  # whether a prior tells the topics apart


@dataclass(frozen=True)
class Search:
    """Start with more topics than are needed, let them settle, and merge."""

    n_start: int
    is_clustered: bool
    start_alpha: float
    n_settling: int
    optimism: float
    price: float  # what a topic must add to the log evidence
    fewest: int
    most: int
    n_frozen: int = 0  # the first topics of a stream, which stay whatever they are worth


class Treatment(Enum):
    DIRICHLET = "a learned Dirichlet prior"
    HELD = "the chains' priors"
    MODEL = "the model's own priors"


@dataclass(frozen=True)
class Phase:
    name: str
    n_sweeps: int  # at most; the burn-in takes any that are left over
    priors: Treatment
    n_chains: int = 1

    def __str__(self) -> str:
        return f"{self.name}: {self.n_chains} x {self.n_sweeps} sweeps under {self.priors.value}"


@dataclass(frozen=True)
class Schedule:
    searching: Phase
    consensus: Phase
    confirming: Phase  # the consensus can hold one topic twice, or leftovers
    burn_in: Phase
    averaging: Phase
    search: Search
    learns_number: bool
    keeps_order: bool

    @property
    def phases(self) -> list[Phase]:
        return [self.searching, self.consensus, self.confirming, self.burn_in, self.averaging]

    @property
    def n_sweeps(self) -> int:
        """Of all chains."""
        return sum(phase.n_chains * phase.n_sweeps for phase in self.phases)

    def __str__(self) -> str:
        return "\n".join(map(str, [*self.phases, self.search]))


def make_schedule(
    request: Request, n_tokens: int, n_documents: int, is_searched: bool = True
) -> Schedule:
    learns_number = request.min_gain is not None
    n_averaged = max(1, int(request.n_sweeps * AVERAGED_SHARE))
    n_left = request.n_sweeps - n_averaged
    n_searching = min(SEARCH_SWEEPS, n_left * 2 // 3) * is_searched
    n_left -= n_searching
    n_chains = min(request.n_chains, max(1, MOST_TOPICS // request.fewest))
    if not (is_searched and request.most > 1 and n_left):
        n_chains = 1
    # A longer burn-in would only wander from the consensus.
    n_wanted = max(PLANTING_SWEEPS, 0 if learns_number else n_left - SETTLING_SWEEPS)
    n_planting = min(n_wanted, n_left, MOST_PLANTING_SWEEPS) * (n_chains > 1)
    n_left -= n_planting
    n_confirming = min(4 * n_searching, n_left * 3 // 4) * learns_number
    # A topic that one chain misses, the consensus takes from the others.
    n_clusters = FEWEST_CLUSTERS if learns_number or n_chains == 1 else 0
    n_start = min(max(request.n_start, n_clusters, int(request.fewest * OVERSHOOT)), MAX_SLOTS)
    # Beside a given number, spare topics must have sweeps to settle in, and be cheap to merge.
    can_spare = n_searching == SEARCH_SWEEPS and n_start <= MOST_TO_MERGE
    if request.has_fixed_order or request.most == 1 or not (learns_number or can_spare):
        n_start = request.fewest
    return Schedule(
        Phase("search", n_searching, Treatment.DIRICHLET, n_chains),
        Phase("consensus", n_planting, Treatment.HELD),
        Phase("confirmation", n_confirming, Treatment.DIRICHLET),
        Phase("burn-in", n_left - n_confirming, Treatment.MODEL),
        Phase("averaging", n_averaged, Treatment.MODEL),
        Search(
            n_start,
            not request.has_fixed_order,
            min(START_ALPHA * n_tokens / n_documents, MOST_START_ALPHA),
            n_searching // 2,
            float(np.interp(n_tokens, SMALL_TOKENS, (SMALL_OPTIMISM, OPTIMISM))),
            price_of_topic(request, n_tokens, n_documents),
            request.fewest,
            request.most,
        ),
        learns_number,
        request.has_fixed_order,
    )


def price_of_topic(request: Request, n_tokens: float, n_documents: int) -> float:
    if request.min_gain == "auto":
        return max(LEAST_PRICE, n_tokens * GAIN * max(1, FEW_DOCUMENTS / n_documents) ** 0.5)
    return n_tokens * float(request.min_gain or 0)
