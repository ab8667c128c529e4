"""What the workers do: the engine's own steps, on one block against the whole corpus's counts.

No task changes its arguments, and each is given its seed. So Dask can run it anywhere, and again
when a worker has died.
"""

import copy
from dataclasses import dataclass, replace
from typing import cast

import numpy as np
from dask.sizeof import sizeof
from scipy import sparse

from .._engine import _scalar
from .._sampling.clustering import Centroids, count_passes
from .._sampling.corpus import Corpus, smallest_integer
from .._sampling.document_prior import DocumentPrior
from .._sampling.local_chain import LocalChain, aligned_zeros
from .._sampling.word_evidence import word_evidence
from .._sampling.word_prior import WordPrior
from .._utils.threads import Threads
from ._table import Change, Table, combined


@dataclass(frozen=True)
class Block:
    """A block's documents, which stay on their worker, and the last step's result, which travels.

    It holds no table of counts, or every block would hold a whole one.
    """

    corpus: Corpus
    topics: np.ndarray
    clusters: np.ndarray
    rates: np.ndarray
    result: object

    @classmethod
    def of(cls, chain: LocalChain, result: object) -> "Block":
        return cls(chain.corpus, chain.topics, chain.clusters, chain.rates, result)

    def open(self, table: Table, n_topics: int) -> LocalChain:
        """A chain against every block's counts. It shares them, and the block's topics."""
        own = self.topics, self.clusters.copy(), self.rates.copy()
        return LocalChain(self.corpus, *own, table.counts, table.totals.copy(), n_topics, Threads())

    def open_alone(self) -> LocalChain:
        """A chain on a copy of the block, for a step that counts its tokens afresh."""
        count_type = smallest_integer(self.corpus.vocabulary.counts.max())
        chain = self.open(Table(np.zeros(0, count_type), np.zeros(0, np.int32)), 0)
        chain.topics = chain.topics.copy()
        return chain

    def __sizeof__(self) -> int:
        # Dask weighs this before it moves a block to another worker, or to disk.
        corpus = self.corpus
        return sizeof(
            [corpus.words, corpus.offsets, self.topics, self.clusters, self.rates, self.result]
        )


def result(block: Block) -> object:
    return block.result


def tokenise(X: sparse.csr_array, word_counts: np.ndarray, *, seed: int) -> Block:
    corpus = Corpus.from_counts(X, np.random.default_rng(seed), word_counts)
    return Block.of(LocalChain.start(corpus, Threads()), None)


def reassign(block: Block, *, first_child: np.ndarray, n_children: np.ndarray, seed: int) -> Block:
    chain = block.open_alone()
    chain.reassign(first_child, n_children, seed)
    return _with_all_counts(chain)


def sample_corpus(block: Block, *, share: float, seed: int) -> Corpus:
    corpus = block.corpus
    lengths = np.diff(corpus.offsets)
    chosen = np.random.default_rng(seed).random(len(lengths)) < share
    return _with_documents(corpus, corpus.words[:-2][chosen.repeat(lengths)], lengths[chosen])


def find_centroids(*samples: Corpus, n_topics: int, seed: int) -> Centroids:
    words = np.concatenate([sample.words[:-2] for sample in samples])
    lengths = np.concatenate([np.diff(sample.offsets) for sample in samples])
    corpus, rng = _with_documents(samples[0], words, lengths), np.random.default_rng(seed)
    centroids = Centroids.empty(len(corpus.vocabulary), n_topics)
    clusters = np.zeros(corpus.n_documents, np.uint16)
    for number in range(count_passes(corpus.n_tokens)):
        centroids.improve(corpus, clusters, number == 0, rng, Threads())
    return centroids


def _with_documents(corpus: Corpus, words: np.ndarray, lengths: np.ndarray) -> Corpus:
    offsets, rounds = np.r_[0, lengths.cumsum()], np.array([0, len(lengths)])
    return replace(corpus, words=np.pad(words, (0, 2)), offsets=offsets, rounds=rounds)


def follow_centroids(block: Block, centroids: Centroids, *, n_topics: int, seed: int) -> Block:
    chain, rng = block.open_alone(), np.random.default_rng(seed)
    copy.deepcopy(centroids).improve(block.corpus, chain.clusters, True, rng, Threads())
    chain.follow_clusters(n_topics, int(rng.integers(2**63)))
    return _with_all_counts(chain)


def _with_all_counts(chain: LocalChain) -> Block:
    return Block.of(chain, Change.from_zero(Table(chain.counts, chain.totals)))


def sweep(
    block: Block, table: Table, word_prior: WordPrior, *, prior: DocumentPrior, seed: int
) -> Block:
    chain = block.open(table, len(prior.base))
    chain.topics = chain.topics.copy()
    chain.counts = aligned_zeros(table.counts.shape, table.counts.dtype)
    chain.counts[:] = table.counts
    log_likelihoods = tuple(chain.sweep(prior, word_prior, 1, seed))
    swept = Table(chain.counts, chain.totals, log_likelihoods)
    return Block.of(chain, Change.between(table, swept))


def resample_documents(
    block: Block,
    table: Table,
    *,
    prior: DocumentPrior,
    seed: int,
    hidden_mass: np.ndarray | None,
    n_rates: int,
) -> Block:
    """The result is the statistics, and the rates of `n_rates` evenly spaced documents.

    `hidden_mass` belongs to those documents. Each stands for its neighbours in length.
    """
    chain = block.open(table, len(prior.base))
    n = chain.n_documents
    if hidden_mass is not None:
        hidden_mass = hidden_mass[np.arange(n) * n_rates // n]
    statistics = np.array(chain.resample_documents(prior, seed, hidden_mass))
    middles = (2 * np.arange(n_rates) + 1) * n // (2 * n_rates)
    return Block.of(chain, (statistics, chain.rates[middles]))


def expected_counts(
    block: Block, table: Table, word_prior: WordPrior, *, prior: DocumentPrior
) -> np.ndarray:
    return block.open(table, len(prior.base)).add_expected_counts(prior, word_prior, None)


def evidence_apart(
    block: Block, table: Table, word_prior: WordPrior, *, prior: DocumentPrior, words: slice
) -> np.ndarray:
    """The evidence of the block's documents, and of its share of the words."""
    chain = block.open(table, len(prior.base))
    evidence = chain.document_evidence(prior, word_prior)
    if len(counts := table.counts[words]):
        own_prior = WordPrior(word_prior.eta[words])
        evidence[0] += word_evidence(counts, chain.sizes, own_prior, Threads())
    return evidence


def word_counts(table: Table, *, n_topics: int) -> sparse.csr_array:
    return sparse.csr_array(table.counts[:, :n_topics])


def count_presence(block: Block, *, n_topics: int) -> np.ndarray:
    return _scalar.count_presence(block.corpus.offsets, block.topics, n_topics)


def sample_counts(block: Block, *, n_topics: int, step: int) -> sparse.csr_array:
    return block.corpus.sample_counts(block.topics, n_topics, step)


def count_company(block: Block, seeds: np.ndarray) -> np.ndarray:
    return block.open_alone().count_company(seeds)


def combine_changes(*blocks: Block) -> Change:
    return combined(*(cast(Change, block.result) for block in blocks))


def draw_word_prior(word_prior: WordPrior, table: Table, *, seed: int) -> WordPrior:
    return word_prior.redrawn(table.counts, table.totals, np.random.default_rng(seed), Threads())


def constant(*, value: object) -> object:
    """Unlike scattered data, a task's constant outlives the worker that held it."""
    return value
