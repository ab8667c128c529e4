"""A chain whose documents are on a cluster, so that the ordinary fit loop can drive it."""

from collections.abc import Callable, Sequence
from itertools import pairwise

import numpy as np
from dask.distributed import Client
from scipy import sparse

from .._sampling.chain import DocumentStatistics
from .._sampling.corpus import Vocabulary
from .._sampling.document_prior import DocumentPrior, padded
from .._sampling.local_chain import FIRST_RATE, widened
from .._sampling.word_prior import WordPrior
from . import _table, _tasks
from ._graph import Copies, Graph, Key, Node
from ._input import Loaded

_SAMPLED_RATES = 1024
# Finding the clusters is serial, so it reads a sample: the larger of these two.
_CLUSTERED_TOKENS = 2**20
_DOCUMENTS_PER_CLUSTER = 32


class ClusterChain:
    """A `Chain`. Each method maps the same method over the blocks, and sums their results.

    Each worker keeps its own table of counts, and the workers exchange only their changes to it.
    So the scheduler holds nothing large, and can still repeat every step after a worker has died.
    """

    def __init__(self, client: Client, loaded: Loaded, rng: np.random.Generator) -> None:
        self.vocabulary = Vocabulary.of(loaded.word_counts)
        self.n_documents = int(loaded.n_documents.sum())
        self.n_tokens = int(loaded.word_counts.sum())
        share = min(1, _SAMPLED_RATES / self.n_documents)
        self._n_rates = np.ceil(share * loaded.n_documents).astype(int).tolist()
        self.rates = np.full(sum(self._n_rates), FIRST_RATE, np.float32)

        self._graph = graph = Graph(client)
        graph.deal_blocks(len(loaded.matrices))
        word_counts = graph.task(_tasks.constant, value=loaded.word_counts)
        seeds = self._seeds(int(rng.integers(2**63)))
        blocks = graph.map(_tasks.tokenise, loaded.matrices, word_counts, each={"seed": seeds})
        self._blocks: Sequence[Node] = blocks
        self._tables: Copies = {}  # the first step makes them, and counts the tokens
        self._totals, self._n_topics = np.array([self.n_tokens]), 1
        # The word prior that the cluster holds, and the client's copy of it.
        self._word_prior: Node = graph.task(_tasks.constant, value=None)
        self._sent: WordPrior | None = None

    @property
    def sizes(self) -> np.ndarray:
        return self._totals[: self._n_topics]

    def cluster(self, n_topics: int, rng: np.random.Generator) -> None:
        """One worker clusters a sample of every block. Then all blocks join those clusters."""
        graph, seed = self._graph, int(rng.integers(2**63))
        share = max(
            _CLUSTERED_TOKENS / self.n_tokens, _DOCUMENTS_PER_CLUSTER * n_topics / self.n_documents
        )
        each = {"seed": self._seeds(seed, 1)}
        samples = graph.map(_tasks.sample_corpus, self._blocks, each=each, share=share)
        centroids = graph.task(_tasks.find_centroids, *samples, n_topics=n_topics, seed=seed)
        each = {"seed": self._seeds(seed, 2)}
        self._blocks = graph.map(
            _tasks.follow_centroids, self._blocks, centroids, each=each, n_topics=n_topics
        )
        self._recount(n_topics)

    def count_company(self, seeds: np.ndarray) -> np.ndarray:
        shared = self._graph.task(_tasks.constant, value=seeds)
        counts = self._graph.map(_tasks.count_company, self._blocks, shared)
        return self._run([self._graph.sum(counts)])[0]

    def resize(self, n_topics: int) -> None:
        self._n_topics = n_topics
        extra = padded(n_topics) - len(self._totals)
        if extra > 0:
            self._tables = self._graph.everywhere(_table.widened, self._tables, extra=extra)
            self._totals = np.pad(self._totals, (0, extra))

    def reassign(self, first_child: np.ndarray, n_children: np.ndarray, seed: int = 0) -> None:
        self._blocks = self._graph.map(
            _tasks.reassign,
            self._blocks,
            each={"seed": self._seeds(seed)},
            first_child=first_child,
            n_children=n_children,
        )
        self._recount(int((first_child + n_children).max()))

    def sweep(
        self, prior: DocumentPrior, word_prior: WordPrior, n_sweeps: int, seed: int
    ) -> np.ndarray:
        self._graph.deal_blocks(len(self._blocks))  # workers may have come or gone
        for number in range(n_sweeps):
            seeds = self._seeds(seed, number)
            self._blocks = self._map(_tasks.sweep, prior, word_prior, seed=seeds)
            self._tables = self._graph.everywhere(_table.changed, self._tables, *self._changes())
        return np.array(self._summarise()[-n_sweeps:])

    def resample_documents(
        self, prior: DocumentPrior, seed: int, hidden_mass: np.ndarray | None = None
    ) -> DocumentStatistics:
        masses: Sequence = [None] * len(self._blocks)
        if hidden_mass is not None:
            masses = np.split(hidden_mass, np.cumsum(self._n_rates)[:-1])
        each = {"seed": self._seeds(seed), "hidden_mass": masses, "n_rates": self._n_rates}
        self._blocks = self._graph.map(
            _tasks.resample_documents, self._blocks, self._tables, each=each, prior=prior
        )
        sums, rates = zip(*self._run(self._graph.map(_tasks.result, self._blocks)), strict=True)
        self.rates = np.concatenate(rates)
        return DocumentStatistics(*np.sum(sums, axis=0))

    def draw_word_prior(self, word_prior: WordPrior, rng: np.random.Generator) -> WordPrior:
        # Drawn on the client, every eta would stay in the scheduler's record of the tasks.
        seed = int(rng.integers(2**63))
        self._word_prior = drawn = self._graph.task(
            _tasks.draw_word_prior, self._send(word_prior), self._tables, seed=seed
        )
        self._sent = word_prior = self._run([drawn])[0]
        return word_prior

    def add_expected_counts(
        self, prior: DocumentPrior, word_prior: WordPrior, sums: np.ndarray | None
    ) -> np.ndarray:
        [counts] = self._run([self._sum(_tasks.expected_counts, prior, word_prior)])
        sums = widened(sums, counts.shape)
        sums += counts
        return sums

    def evidence_apart(self, prior: DocumentPrior, word_prior: WordPrior) -> np.ndarray:
        bounds = np.linspace(0, len(self.vocabulary), len(self._blocks) + 1, dtype=int)
        words = [slice(*ends) for ends in pairwise(bounds.tolist())]
        return self._run([self._sum(_tasks.evidence_apart, prior, word_prior, words=words)])[0]

    def word_counts(self) -> sparse.csr_array:
        counts = self._graph.task(_tasks.word_counts, self._tables, n_topics=self._n_topics)
        return self._run([counts])[0]

    def count_presence(self) -> np.ndarray:
        sums = self._graph.map(_tasks.count_presence, self._blocks, n_topics=self._n_topics)
        return self._run([self._graph.sum(sums)])[0]

    def sample_counts(self, n_documents: int) -> sparse.csr_array:
        step = -(-self.n_documents // n_documents)
        parts = self._graph.map(
            _tasks.sample_counts, self._blocks, n_topics=self._n_topics, step=step
        )
        return sparse.vstack(self._run(parts), "csr")

    def _recount(self, n_topics: int) -> None:
        """Make a new table from the whole counts that the blocks have just reported."""
        self._tables = self._graph.everywhere(_table.from_changes, *self._changes())
        self._summarise()
        self._n_topics = n_topics

    def _seeds(self, *seed: int) -> list[int]:
        """One for each block."""
        return np.random.default_rng(seed).integers(2**63, size=len(self._n_rates)).tolist()

    def _map(
        self, task: Callable, prior: DocumentPrior, word_prior: WordPrior, **each: Sequence
    ) -> list[Key]:
        sent = self._send(word_prior)
        return self._graph.map(task, self._blocks, self._tables, sent, each=each, prior=prior)

    def _sum(
        self, task: Callable, prior: DocumentPrior, word_prior: WordPrior, **each: Sequence
    ) -> Key:
        return self._graph.sum(self._map(task, prior, word_prior, **each))

    def _changes(self) -> list[Key]:
        """What the blocks have just reported, in few enough parts for every worker to fetch all."""
        changes = self._graph.by_worker(_tasks.combine_changes, self._blocks)
        return self._graph.reduce(_table.combined, changes)

    def _summarise(self) -> tuple[float, ...]:
        """Fetch the new totals, and return the log-likelihoods since the last recount."""
        summary = self._graph.task(_table.summary, self._tables)
        [(self._totals, log_likelihoods)] = self._run([summary])
        return log_likelihoods

    def _send(self, word_prior: WordPrior) -> Node:
        """The cluster's copy of a word prior."""
        if word_prior is not self._sent:
            self._sent = word_prior
            self._word_prior = self._graph.task(_tasks.constant, value=self._sent)
        return self._word_prior

    def _run(self, keys: Sequence[Key]) -> list:
        """One round trip. The workers keep the latest state, and free what came before."""
        state = [self._word_prior, *self._blocks, *self._tables.values()]
        values, (self._word_prior, *kept) = self._graph.run(keys, state)
        self._blocks, tables = kept[: len(self._blocks)], kept[len(self._blocks) :]
        self._tables = dict(zip(self._tables, tables, strict=True))
        return values
