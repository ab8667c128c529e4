"""The one fit loop: a chain, priors and a schedule in, fitted topics out."""

from dataclasses import dataclass, field, replace

import numpy as np
from scipy import sparse

from .._inference.topics import Topics
from .._sampling.chain import Chain
from .._sampling.dirichlet import DirichletProportions
from .._sampling.sampler import Priors, Sampler, strides
from .._sampling.word_prior import WordPrior, spread_eta
from .._utils.memory import check_memory
from .._utils.progress import Report, no_report
from . import schedule as tuning
from .averaging import Estimate, average
from .consensus import Pool
from .footprint import table_bytes
from .restarts import restarts
from .schedule import Schedule
from .search import confirm_topics, find_topics, plant, stand_in


@dataclass
class Run:
    """A chain under way. A warm start goes on from it."""

    sampler: Sampler
    pool: Pool = field(default_factory=Pool)
    n_spare: int = 0  # sweeps that the search has left to the burn-in
    reported: list[int] = field(default_factory=list)  # the slots of the last topics, in order

    @classmethod
    def start(
        cls,
        chain: Chain,
        priors: Priors,
        schedule: Schedule,
        rng: np.random.Generator,
        report: Report = no_report,
        word_prior: WordPrior | None = None,
    ) -> "Run":
        """Search for the topics, and hand them over to the model."""
        eta = tuning.START_ETA * (chain.vocabulary.counts / schedule.search.n_start).clip(1)
        word_prior = word_prior or WordPrior.of(priors.eta, chain.vocabulary, eta)
        run = cls(Sampler(chain, DirichletProportions(np.ones(1)), word_prior, rng, report))
        if (phase := schedule.searching).n_chains == 1:
            run.n_spare = find_topics(run.sampler, priors, schedule.search, phase.n_sweeps)
        else:
            run._find_consensus(priors, schedule)
        sampler = run.sampler
        if n_sweeps := schedule.confirming.n_sweeps:
            run.n_spare += confirm_topics(sampler, priors, schedule.search, n_sweeps)
        sampler.proportions = priors.model.from_dirichlet(sampler.proportions.document_prior().base)
        run.impose(priors, schedule)
        chain.resize(sampler.proportions.n_topics)
        n_settling = min(tuning.SETTLING_SWEEPS, schedule.burn_in.n_sweeps)
        for step, n_sweeps in enumerate(strides(n_settling, tuning.STRIDE)):
            sampler.proportions.settle(sampler.statistics, is_first=step == 0)
            sampler.update_priors()
            sampler.sweep(n_sweeps)
        run.n_spare -= n_settling
        return run

    def _find_consensus(self, priors: Priors, schedule: Schedule) -> None:
        """Search with several chains, and plant the topics that recur."""
        sampler, phase, word_prior = self.sampler, schedule.searching, self.sampler.word_prior
        whole = sampler.chain

        def search(chain: Chain, seed: int) -> tuple[Sampler, sparse.csr_array, int]:
            rng = np.random.default_rng(seed)
            own = Sampler(chain, sampler.proportions, word_prior, rng, sampler.report)
            n_spare = find_topics(own, priors, schedule.search, phase.n_sweeps)
            return replace(own, chain=whole), chain.word_counts(), n_spare

        seeds = [sampler.seed() for _ in range(phase.n_chains)]
        for own, counts, n_spare in restarts(whole, search, seeds, schedule.search):
            self.sampler, self.n_spare = own, n_spare
            if not self.pool.add(counts, own.proportions.document_prior().base):
                break
        sums, shapes = self.pool.consensus(schedule.keeps_order)
        self.sampler.proportions = stand_in(priors, shapes)
        self.sampler.scatter(len(shapes))
        plant(self.sampler, sums, schedule.consensus.n_sweeps)

    def impose(self, priors: Priors, schedule: Schedule) -> None:
        self.sampler.proportions = replace(
            self.sampler.proportions,
            **priors.given,
            **priors.settings,
            fixed=set(priors.given),
            price=schedule.search.price,
            max_topics=schedule.search.most,
        )

    def finish(self, priors: Priors, schedule: Schedule) -> Estimate:
        """Burn in, and average."""
        # A learned number of topics was not known before the search.
        chain = self.sampler.chain
        words, n_topics = chain.vocabulary, int(np.count_nonzero(chain.sizes))
        n_bytes = table_bytes(len(words), words.n_columns, n_topics)
        check_memory(n_bytes, f"A table of {words.n_columns:,} words x {n_topics:,} topics")
        self.impose(priors, schedule)
        self.sampler.update_proportions()
        self.sampler.run(schedule.burn_in.n_sweeps + self.n_spare, tuning.STRIDE)
        self.n_spare = 0
        return average(self.sampler, schedule.averaging.n_sweeps)


def fit_topics(run: Run, priors: Priors, schedule: Schedule) -> Topics:
    estimate = run.finish(priors, schedule)
    slots = _select_topics(estimate, schedule, run.reported)
    run.reported = slots.tolist()
    vocabulary = estimate.vocabulary
    eta = priors.eta
    if eta is None:
        eta = spread_eta(estimate.eta, vocabulary.columns, vocabulary.n_columns)
    stability = (
        run.pool.stability(estimate.counts)[slots] if schedule.search.most > 1 else np.ones(1)
    )
    by_word = estimate.take_counts(slots)
    return estimate.to_topics(slots, priors, by_word, eta, vocabulary.counts_by_column(), stability)


def _select_topics(estimate: Estimate, schedule: Schedule, earlier: list[int]) -> np.ndarray:
    """The slots to report. Those reported earlier that survive come first."""
    order = np.argsort(-estimate.sizes, kind="stable")
    if schedule.keeps_order:
        order = np.arange(len(order))
    if schedule.learns_number:
        keep = estimate.lasting[order]
        keep[: schedule.search.fewest] = True
        earlier = [slot for slot in earlier if slot < len(order) and estimate.lasting[slot]]
        order = order[keep]
    return np.array(list(dict.fromkeys([*earlier, *order]))[: schedule.search.most])
