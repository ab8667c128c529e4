"""Posterior means over a chain's last sweeps."""

from dataclasses import dataclass, replace

import numpy as np

from ._chain import DocumentStatistics
from ._progress import no_report
from ._sampler import Parameters, Sampler, strides

_MAX_SAMPLES = 10


@dataclass
class Estimate:
    """Means over the samples, by slot."""

    counts: np.ndarray  # words x padded slots: expected counts
    sizes: np.ndarray  # tokens per slot
    lasting: np.ndarray  # whether a slot held tokens throughout, and so is one topic
    eta: np.ndarray
    parameters: Parameters
    statistics: np.ndarray  # the rows of DocumentStatistics
    log_likelihood: float


@dataclass
class Result:
    """What outlives a chain. Letting the chain go first lowers the peak of memory."""

    estimate: Estimate
    vocabulary: np.ndarray
    word_counts: np.ndarray
    n_documents: int
    log_likelihoods: np.ndarray
    topic_counts: np.ndarray
    sampler: Sampler | None

    @classmethod
    def of(cls, sampler: Sampler, estimate: Estimate, keep_chain: bool) -> "Result":
        sampler.report = no_report
        return cls(
            estimate,
            sampler.chain.corpus.vocabulary,
            sampler.chain.corpus.word_counts,
            sampler.chain.n_documents,
            np.array(sampler.log_likelihoods),
            np.array(sampler.topic_counts),
            sampler if keep_chain else None,
        )

    def move_counts(self, slots: np.ndarray, by_word: np.ndarray) -> None:
        """Add some slots' counts to a table over all words. Ours shrinks as that one fills."""
        counts = self.estimate.counts
        for first in reversed(range(0, len(counts), 512)):
            by_word[self.vocabulary[first : len(counts)]] += counts[first:].take(slots, axis=1)
            counts.resize((first, counts.shape[1]), refcheck=False)


def average(sampler: Sampler, n_sweeps: int) -> Estimate:
    """Run the chain on, and average it at evenly spaced sweeps, the last included."""
    chain = sampler.chain
    steps = strides(n_sweeps, sampler.stride)
    sampled = range(len(steps) - 1, -1, -((len(steps) - 1) // _MAX_SAMPLES + 1))
    n_slots = chain.n_topics
    counts = np.zeros(chain.counts.shape, np.float32)
    sizes, lasting = np.zeros(n_slots), np.ones(n_slots, bool)
    eta = np.zeros(len(counts))
    parameters: Parameters = {}
    for step, size in enumerate(steps):
        sampler.sweep(size)
        lasting &= _fitted_to(chain.sizes, n_slots) > 0
        if step in sampled:
            if len(counts.T) != len(chain.totals):
                counts = np.pad(counts, ((0, 0), (0, len(chain.totals) - len(counts.T))))
            prior = replace(sampler.proportions.document_prior(), active=True)
            chain.add_expected_counts(prior, sampler.word_prior, counts)
            sizes += _fitted_to(chain.sizes, n_slots)
        sampler.update_priors()
        if step in sampled:
            eta += sampler.word_prior.eta
            for name, value in sampler.proportions.parameters().items():
                value = _fitted_to(value, n_slots) if isinstance(value, np.ndarray) else value
                parameters[name] = parameters.get(name, 0) + value / len(sampled)
    counts /= len(sampled)
    log_likelihood = float(np.mean(sampler.log_likelihoods[-n_sweeps:]))
    last_statistics = sampler.statistics or np.zeros((len(DocumentStatistics._fields), 1))
    statistics = np.array([_fitted_to(row, n_slots) for row in last_statistics])
    sizes, eta = sizes / len(sampled), eta / len(sampled)
    return Estimate(counts, sizes, lasting, eta, parameters, statistics, log_likelihood)


def _fitted_to(values: np.ndarray, length: int) -> np.ndarray:
    out = np.zeros(length)
    out[: len(values)] = values[:length]
    return out
