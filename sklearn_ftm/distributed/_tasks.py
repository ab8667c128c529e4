"""What the workers do: the engine's own steps, on one block against the whole corpus's counts.

No task changes its arguments, and each is given its seed. So Dask can run it anywhere, and again
when a worker has died.
"""

import copy
from dataclasses import dataclass, replace
from typing import NamedTuple, cast

import numpy as np
from dask.sizeof import sizeof
from scipy import sparse

from .._chain import Chain
from .._clustering import Centroids
from .._corpus import Corpus
from .._document_prior import DocumentPrior
from .._threads import Threads
from .._word_prior import WordPrior


@dataclass(frozen=True)
class Table:
    """Counts, or changes to them, and the log-likelihood of the sweep that led to them."""

    counts: np.ndarray
    totals: np.ndarray
    log_likelihood: float = 0.0

    def __add__(self, other: "Table") -> "Table":
        return Table(
            self.counts + other.counts,
            self.totals + other.totals,
            self.log_likelihood + other.log_likelihood,
        )

    def __sizeof__(self) -> int:
        return self.counts.nbytes


class Change(NamedTuple):
    """The difference between two tables. Unsigned counts wrap around, and wrap back when added."""

    cells: np.ndarray  # in the flattened counts
    values: np.ndarray
    totals: np.ndarray
    log_likelihood: float
    n_words: int

    @classmethod
    def between(cls, old: Table, new: Table) -> "Change":
        cells = np.flatnonzero(new.counts != old.counts)
        values = new.counts.take(cells) - old.counts.take(cells)
        cells = cells.astype(np.min_scalar_type(new.counts.size))
        return cls(cells, values, new.totals - old.totals, new.log_likelihood, len(new.counts))


@dataclass(frozen=True)
class Block:
    """A block's chain, which stays on its worker, and the last step's result, which travels."""

    chain: Chain
    result: object

    @classmethod
    def of(cls, chain: Chain, result: object) -> "Block":
        del chain.counts, chain.totals  # or every block would hold a whole table
        return cls(chain, result)

    def open(self, table: Table, n_topics: int) -> Chain:
        """A copy of the chain that counts every block's tokens. It shares `table.counts`."""
        chain = self.copy_chain()
        chain.counts, chain.totals, chain.n_topics = table.counts, table.totals.copy(), n_topics
        return chain

    def copy_chain(self) -> Chain:
        chain = copy.copy(self.chain)
        for name in ("topics", "clusters", "rates"):
            setattr(chain, name, getattr(chain, name).copy())
        return chain

    def __sizeof__(self) -> int:
        # Dask weighs this before it moves a block to another worker, or to disk.
        return sizeof([*vars(self.chain).values(), *vars(self.chain.corpus).values(), self.result])


def result(block: Block) -> object:
    return block.result


def drop_result(block: Block) -> Block:
    return Block(block.chain, None)


def tokenise(X: sparse.csr_array, word_counts: np.ndarray, *, seed: int) -> Block:
    corpus = Corpus.from_counts(X, np.random.default_rng(seed), word_counts)
    return Block.of(Chain(corpus, Threads()), None)


def reassign(block: Block, *, first_child: np.ndarray, n_children: np.ndarray, seed: int) -> Block:
    chain = block.copy_chain()
    chain.reassign(first_child, n_children, seed)
    return _with_all_counts(chain)


def cluster(block: Block, centroids: Centroids, *, are_new: bool, seed: int) -> Block:
    chain, centroids = block.copy_chain(), copy.deepcopy(centroids)
    centroids.improve(chain.corpus, chain.clusters, are_new, np.random.default_rng(seed))
    return Block(chain, centroids)


def follow_clusters(block: Block, *, n_topics: int, seed: int) -> Block:
    chain = block.copy_chain()
    chain.follow_clusters(n_topics, seed)
    return _with_all_counts(chain)


def _with_all_counts(chain: Chain) -> Block:
    empty = Table(np.zeros_like(chain.counts), np.zeros_like(chain.totals))
    return Block.of(chain, Change.between(empty, Table(chain.counts, chain.totals)))


def sweep(
    block: Block, table: Table, word_prior: WordPrior, *, prior: DocumentPrior, seed: int
) -> Block:
    chain = block.open(table, len(prior.base))
    chain.counts = chain.counts.copy()
    (log_likelihood,) = chain.sweep(prior, word_prior, 1, seed)
    return Block.of(chain, Change.between(table, Table(chain.counts, chain.totals, log_likelihood)))


def resample_documents(
    block: Block,
    table: Table,
    word_prior: WordPrior,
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
    statistics = np.array(chain.resample_documents(prior, word_prior, seed, hidden_mass))
    middles = (2 * np.arange(n_rates) + 1) * n // (2 * n_rates)
    return Block.of(chain, (statistics, chain.rates[middles]))


def expected_counts(
    block: Block, table: Table, word_prior: WordPrior, *, prior: DocumentPrior
) -> np.ndarray:
    out = np.zeros(table.counts.shape, np.float32)
    block.open(table, len(prior.base)).add_expected_counts(prior, word_prior, out)
    return out


def merge_gains(
    block: Block, table: Table, word_prior: WordPrior, *, prior: DocumentPrior
) -> np.ndarray:
    return block.open(table, len(prior.base)).merge_gains(prior, word_prior)


def count_company(block: Block, seeds: np.ndarray) -> np.ndarray:
    return block.chain.count_company(seeds)


def sum_changes(*blocks: Block) -> Table:
    changes = cast(list[Change], [block.result for block in blocks])
    totals = sum((change.totals for change in changes[1:]), changes[0].totals)
    counts = np.zeros((changes[0].n_words, len(totals)), changes[0].values.dtype)
    for change in changes:
        # Not np.add.at, which is ten times slower on arrays that have been pickled.
        counts.reshape(-1)[change.cells.astype(np.intp)] += change.values
    return Table(counts, totals, sum(change.log_likelihood for change in changes))


def apply_change(table: Table, change: Table) -> Table:
    return replace(table, log_likelihood=0.0) + change


def widen(table: Table, *, extra: int) -> Table:
    return Table(np.pad(table.counts, ((0, 0), (0, extra))), np.pad(table.totals, (0, extra)))


def summarise(table: Table) -> tuple[np.ndarray, float]:
    return table.totals, table.log_likelihood


def update_word_prior(word_prior: WordPrior, table: Table, *, seed: int) -> WordPrior:
    word_prior = copy.copy(word_prior)
    word_prior.update(table.counts, table.totals, np.random.default_rng(seed), Threads())
    return word_prior


def constant(*, value: object) -> object:
    """Unlike scattered data, a task's constant outlives the worker that held it."""
    return value
