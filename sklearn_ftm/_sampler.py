"""One Markov chain: sweeps over the tokens, with the priors updated in between."""

from collections.abc import Collection
from dataclasses import dataclass, field
from typing import Protocol

import numpy as np

from ._chain import Chain, DocumentStatistics
from ._document_prior import DocumentPrior
from ._progress import Report, no_report
from ._word_prior import WordPrior

Parameters = dict[str, np.ndarray | float]


class Proportions(Protocol):
    """A model's own state: the parameters of its prior on topic proportions."""

    fixed: Collection[str]  # the parameters that are not learned

    def document_prior(self) -> DocumentPrior:
        """The prior under which tokens are swept."""

    def update(self, sampler: "Sampler") -> None:
        """Redraw the parameters given the tokens' topics."""

    def parameters(self) -> Parameters:
        """Fitted attributes by name. An array has one value per slot."""


@dataclass
class Sampler:
    chain: Chain
    proportions: Proportions
    word_prior: WordPrior
    rng: np.random.Generator
    report: Report = no_report
    log_likelihoods: list[float] = field(default_factory=list)
    topic_counts: list[int] = field(default_factory=list)
    statistics: DocumentStatistics | None = None  # from the last update, if it needed any
    n_updates: int = 0  # since that of the word prior

    @property
    def stride(self) -> int:
        """Sweeps per update of the priors: more where a sweep costs less than Python does."""
        return 4 if self.chain.n_tokens > 5000 else 16

    def seed(self) -> int:
        return int(self.rng.integers(2**63))

    def sweep(self, n_sweeps: int) -> None:
        prior = self.proportions.document_prior()
        self.log_likelihoods.extend(self.chain.sweep(prior, self.word_prior, n_sweeps, self.seed()))
        n_topics = int(np.count_nonzero(self.chain.sizes))
        self.topic_counts.extend([n_topics] * n_sweeps)
        self.report(n_sweeps, n_topics)

    def update_priors(self) -> None:
        self.proportions.update(self)
        # This update reads every count, so it is rarer where there are few tokens per count.
        n_counts = len(self.word_prior.eta) * self.chain.n_topics
        self.n_updates += 1
        if self.word_prior.learned and self.n_updates > n_counts // (20 * self.chain.n_tokens):
            self.n_updates = 0
            self.chain.update_word_prior(self.word_prior, self.rng)

    def resample_documents(
        self, prior: DocumentPrior, hidden_mass: np.ndarray | None = None
    ) -> DocumentStatistics:
        self.statistics = self.chain.resample_documents(
            prior, self.word_prior, self.seed(), hidden_mass
        )
        return self.statistics

    def run(self, n_sweeps: int) -> None:
        for size in strides(n_sweeps, self.stride):
            self.sweep(size)
            self.update_priors()


def strides(n_sweeps: int, stride: int) -> list[int]:
    return [min(stride, left) for left in range(n_sweeps, 0, -stride)]
