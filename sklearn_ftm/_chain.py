"""The tokens' topics and their counts: the state that every model shares."""

from collections.abc import Callable
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from scipy import sparse

from ._clustering import Centroids, count_passes
from ._corpus import Corpus, cut, smallest_integer
from ._document_prior import DocumentPrior, padded
from ._engine import _scalar, kernels
from ._memory import check_fit_memory
from ._threads import WORK_PER_CALL, Threads, work
from ._word_prior import WordPrior

_TOKENS_PER_TASK = 2**17
_TOKENS_PER_MERGE_CALL = 2**19


class DocumentStatistics(NamedTuple):
    """Sums over documents of their auxiliary variables, one value per topic."""

    tables: np.ndarray  # CRT draws that belong to a topic's base, or to phi
    boost_tables: np.ndarray  # those that belong to tau
    n_on: np.ndarray  # documents in which the topic is on
    exposure_on: np.ndarray  # their rates
    exposure: np.ndarray  # the rates of all documents


def _aligned_zeros(shape: tuple[int, int], dtype: type) -> np.ndarray:
    """An array that starts on a cache line, so that a row touches as few as it can."""
    size = shape[0] * shape[1]
    memory: np.ndarray = np.zeros(size + 32, dtype)
    start = -memory.ctypes.data % 64 // memory.itemsize
    return memory[start : start + size].reshape(shape)


class Chain:
    """Topic assignments for a corpus, all in topic 0 at first.

    Topics are numbered slots, some of which may be empty. `counts` (words x slots) and `totals`
    are padded to whole vectors.
    """

    n_past_topics = 0  # the first slots, if they hold the counts of earlier batches

    def __init__(self, corpus: Corpus, threads: Threads) -> None:
        self.corpus = corpus
        self.threads = threads
        self.n_documents = corpus.n_documents
        self.n_tokens = corpus.n_tokens
        self.topics = np.zeros(corpus.n_tokens, np.uint16)
        self.clusters = np.zeros(corpus.n_documents, np.uint16)
        self.rates = np.full(corpus.n_documents, np.log(2), np.float32)
        self._parts: dict[int, np.ndarray] = {}
        self.recount(1)

    @property
    def sizes(self) -> np.ndarray:
        """The number of tokens in each slot."""
        return self.totals[: self.n_topics]

    def recount(self, n_topics: int) -> None:
        self.n_topics = n_topics
        shape = len(self.corpus.vocabulary), padded(n_topics)
        self._make_room(n_topics)
        self.counts = _aligned_zeros(shape, self._count_type(self.corpus))
        self.totals = np.zeros(shape[1], np.int32)
        _scalar.count_tokens(self.corpus.words, self.topics, self.counts, self.totals)

    def _make_room(self, n_topics: int) -> None:
        vars(self).pop("counts", None)  # or two tables would be held at once
        check_fit_memory(0, len(self.corpus.vocabulary), padded(n_topics))

    def _count_type(self, corpus: Corpus) -> type:
        return smallest_integer(corpus.word_counts.max())

    def scatter(self, n_topics: int, seed: int) -> None:
        """Deal the tokens of a new chain at random to `n_topics` slots."""
        self.reassign(np.array([0]), np.array([n_topics]), seed)

    def cluster(self, n_topics: int, rng: np.random.Generator) -> None:
        """Start again with one topic for each cluster of documents."""
        self._make_room(n_topics)
        centroids = Centroids.empty(len(self.corpus.vocabulary), n_topics)
        for number in range(count_passes(self.n_tokens)):
            centroids.improve(self.corpus, self.clusters, number == 0, rng)
        del centroids
        self.follow_clusters(n_topics, int(rng.integers(2**63)))

    def follow_clusters(self, n_topics: int, seed: int) -> None:
        """Give tokens their document's cluster, but for a few that let every topic grow."""
        _scalar.follow_clusters(self.corpus.offsets, self.clusters, self.topics, n_topics, seed)
        self.recount(n_topics)

    def count_company(self, seeds: np.ndarray) -> np.ndarray:
        """For words x topics weights of seed words, sum the documents by their density of each."""
        corpus = self.corpus
        tokens = np.ones(corpus.n_tokens, np.float32), corpus.words[:-2], corpus.offsets
        X = sparse.csr_array(tokens, shape=(corpus.n_documents, len(seeds)))
        density = sparse.diags_array(1 / np.diff(corpus.offsets)) @ (X @ sparse.csr_array(seeds))
        return (X.T @ density).toarray()

    def resize(self, n_topics: int) -> None:
        """Add empty slots at the end, or drop them."""
        self.n_topics = n_topics
        if padded(n_topics) > len(self.totals):
            extra = padded(n_topics) - len(self.totals)
            narrow = self.counts
            self._make_room(n_topics)
            self.counts = _aligned_zeros((len(narrow), padded(n_topics)), narrow.dtype.type)
            self.counts[:, :-extra] = narrow
            self.totals = np.pad(self.totals, (0, extra))

    def reassign(self, first_child: np.ndarray, n_children: np.ndarray, seed: int = 0) -> None:
        """Deal slot k's tokens to n_children[k] slots from first_child[k], at random."""
        _scalar.reassign(self.topics, first_child, n_children, seed)
        self.recount(int((first_child + n_children).max()))

    def sweep(
        self, prior: DocumentPrior, word_prior: WordPrior, n_sweeps: int, seed: int
    ) -> np.ndarray:
        """Redraw every token `n_sweeps` times, and return each sweep's log-likelihood."""
        rows = self._sparse_rows(word_prior)
        state = kernels.State(self, prior, word_prior, rows)
        n_threads = self._n_threads()
        if n_threads not in self._parts:
            self._parts[n_threads] = self.corpus.parts(n_threads)
        parts = self._parts[n_threads]
        step = max(1, len(parts) * WORK_PER_CALL // work(self.n_tokens, self.n_topics))
        end = n_sweeps * len(parts)
        log_likelihood = np.zeros(n_sweeps, np.int64)
        for first in range(0, end, step):
            sweeper = kernels.Sweeper(
                state, parts, first, min(first + step, end), seed, log_likelihood
            )
            self.threads.map(kernels.Sweeper.run, [sweeper] * n_threads)
        if rows is not None:
            rows.write_back()
        return log_likelihood / kernels.LOG_LIKELIHOOD_SCALE

    def resample_documents(
        self,
        prior: DocumentPrior,
        word_prior: WordPrior,
        seed: int,
        hidden_mass: np.ndarray | None = None,
    ) -> DocumentStatistics:
        """Redraw the auxiliary variables. `hidden_mass` is that of present topics with no slot."""
        state = kernels.State(self, prior, word_prior)
        sums = self.threads.map(
            lambda documents: kernels.resample_documents(state, *documents, seed, hidden_mass),
            self._ranges(self.n_tokens // _TOKENS_PER_TASK),
        )
        return DocumentStatistics(*sum(sums[1:], sums[0]))

    def update_word_prior(self, word_prior: WordPrior, rng: np.random.Generator) -> None:
        word_prior.update(self.counts, self.sizes, rng, self.threads)

    def add_expected_counts(
        self, prior: DocumentPrior, word_prior: WordPrior, out: np.ndarray
    ) -> None:
        """Add every token's conditional distribution to `out`, which is shaped like `counts`."""
        rows = self._sparse_rows(word_prior)
        state = kernels.State(self, prior, word_prior, rows)
        self._share_out(kernels.add_conditionals, state, out, False)
        if rows is not None:
            by_entry = rows.zeros()
            self._share_out(kernels.add_sparse_conditionals, state, by_entry)
            rows.add_to(by_entry, out)

    def merge_gains(self, prior: DocumentPrior, word_prior: WordPrior) -> np.ndarray:
        """For each pair of topics, the documents' side of the log odds in favour of a merge."""
        entropy = np.zeros((self.n_topics, len(self.totals)), np.float32)
        state = kernels.State(self, prior, word_prior)
        self._share_out(kernels.add_conditionals, state, entropy, True)
        gains = -entropy[:, : self.n_topics].astype(np.float64)

        def document_gains(documents: tuple[int, int]) -> np.ndarray:
            offsets = self.corpus.offsets[documents[0] : documents[1] + 1]
            return _scalar.document_merge_gains(
                offsets, self.topics, prior.base, self.n_past_topics
            )

        gains += self.threads.sum(
            document_gains, self._ranges(self.n_tokens // _TOKENS_PER_MERGE_CALL)
        )
        return gains + gains.T

    def _sparse_rows(self, word_prior: WordPrior) -> "kernels.SparseRows | None":
        suitable = self.counts.dtype == np.uint16 and word_prior.pseudo_counts is None
        # Building the rows reads every count, which only enough tokens can repay.
        worthwhile = self.n_tokens > 4 * len(self.counts)
        if suitable and worthwhile and self.n_topics > kernels.MAX_DENSE_TOPICS:
            return kernels.SparseRows(self.counts, padded(self.n_topics))
        return None

    def _share_out(self, kernel: Callable[..., None], state: "kernels.State", *out: object) -> None:
        """Run a kernel over all documents, with each thread owning some rows of the output."""
        n_threads = self._n_threads()
        for first, last in self._ranges(work(self.n_tokens, self.n_topics) // WORK_PER_CALL):
            tasks = [(state, first, last, *out, i, n_threads) for i in range(n_threads)]
            self.threads.map(lambda task: kernel(*task), tasks)

    def _n_threads(self) -> int:
        n_per_round = self.corpus.n_documents // (len(self.corpus.rounds) - 1)
        return min(n_per_round, self.threads.worth(work(self.n_tokens, self.n_topics)))

    def _ranges(self, n_cuts: int) -> list[tuple[int, int]]:
        if n_cuts == 0:
            return [(0, self.corpus.n_documents)]
        return list(pairwise(cut(self.corpus.offsets, n_cuts + 1)))
