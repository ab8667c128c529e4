"""A chain in this process's memory. Its methods are described in `Chain`."""

from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import pairwise

import numpy as np
from scipy import sparse

from .._engine import _scalar, kernels
from .._utils.memory import check_memory, pieces
from .._utils.threads import WORK_PER_CALL, Threads, work
from .chain import DocumentStatistics
from .clustering import Centroids, count_passes
from .corpus import Corpus, Vocabulary, cut, smallest_integer
from .document_prior import DocumentPrior, padded
from .word_evidence import word_evidence
from .word_prior import WordPrior

FIRST_RATE = np.log(2)
_TOKENS_PER_TASK = 2**17
# The evidence for merges is read from a sample of at least this many tokens. Its standard
# error is then about 4% of a topic's default price, however large the corpus is.
_TOKENS_FOR_EVIDENCE = 2**17
_SAMPLED_PER_TASK = 2**15
_CELLS_PER_COPY = 2**18
# Single precision would lose small terms beside the counts of words that are commoner than this,
# so their sums move to double precision after so many tokens.
_COMMON_COUNT = 2**14
_TOKENS_PER_SUM = 2**19


def aligned_zeros(shape: tuple[int, int], dtype: np.dtype) -> np.ndarray:
    """An array that starts on a cache line, so that a row touches as few as it can."""
    size = shape[0] * shape[1]
    memory: np.ndarray = np.zeros(size + 32, dtype)
    start = -memory.ctypes.data % 64 // memory.itemsize
    return memory[start : start + size].reshape(shape)


def widened(sums: np.ndarray | None, shape: tuple[int, ...]) -> np.ndarray:
    """Sums of expected counts, with room for any slots that a chain has gained."""
    if sums is None:
        return np.zeros(shape, np.float32)
    if sums.shape == shape:
        return sums
    check_memory(4 * shape[0] * shape[1], f"A table of {shape[0]:,} words x {shape[1]:,} topics")
    return np.pad(sums, ((0, 0), (0, shape[1] - sums.shape[1])))


@dataclass
class LocalChain:
    corpus: Corpus
    topics: np.ndarray  # by token
    clusters: np.ndarray  # by document
    rates: np.ndarray  # by document
    counts: np.ndarray  # words x slots, padded to whole vectors. It may count other tokens too.
    totals: np.ndarray  # by padded slot
    n_topics: int
    threads: Threads
    _parts: dict[int, np.ndarray] = field(default_factory=dict)

    @classmethod
    def start(
        cls, corpus: Corpus, threads: Threads, largest_count: int | None = None
    ) -> "LocalChain":
        """All tokens in one slot. `largest_count` is by default that of the commonest word."""
        count_type = smallest_integer(largest_count or corpus.vocabulary.counts.max())
        chain = cls(
            corpus,
            topics=np.zeros(corpus.n_tokens, np.uint16),
            clusters=np.zeros(corpus.n_documents, np.uint16),
            rates=np.full(corpus.n_documents, FIRST_RATE, np.float32),
            counts=np.zeros(0, count_type),
            totals=np.zeros(0, np.int32),
            n_topics=0,
            threads=threads,
        )
        chain.recount(1)
        return chain

    @property
    def vocabulary(self) -> Vocabulary:
        return self.corpus.vocabulary

    @property
    def n_documents(self) -> int:
        return self.corpus.n_documents

    @property
    def n_tokens(self) -> int:
        return self.corpus.n_tokens

    @property
    def sizes(self) -> np.ndarray:
        return self.totals[: self.n_topics]

    def recount(self, n_topics: int) -> None:
        self.n_topics = n_topics
        self._make_room(n_topics)
        self.counts = aligned_zeros((len(self.vocabulary), padded(n_topics)), self.counts.dtype)
        self.totals = np.zeros(padded(n_topics), np.int32)
        _scalar.count_tokens(self.corpus.words, self.topics, self.counts, self.totals)

    def _make_room(self, n_topics: int, cell_bytes: int | None = None) -> None:
        self.counts = np.zeros(0, self.counts.dtype)  # or two tables would be held at once
        n_bytes = len(self.vocabulary) * padded(n_topics) * (cell_bytes or self.counts.itemsize)
        check_memory(n_bytes, f"A table of {len(self.vocabulary):,} words x {n_topics:,} topics")

    def cluster(self, n_topics: int, rng: np.random.Generator) -> None:
        self._make_room(n_topics, cell_bytes=4)
        centroids = Centroids.empty(len(self.vocabulary), n_topics)
        for number in range(count_passes(self.n_tokens)):
            centroids.improve(self.corpus, self.clusters, number == 0, rng, self.threads)
        del centroids
        self.follow_clusters(n_topics, int(rng.integers(2**63)))

    def follow_clusters(self, n_topics: int, seed: int) -> None:
        """Give tokens their document's cluster, but for a few that let every topic grow."""
        _scalar.follow_clusters(self.corpus.offsets, self.clusters, self.topics, n_topics, seed)
        self.recount(n_topics)

    def word_counts(self) -> sparse.csr_array:
        table = self.counts[:, : self.n_topics]
        parts = pieces(len(table), _CELLS_PER_COPY // self.n_topics)
        return sparse.vstack([sparse.csr_array(table[words]) for words in parts], "csr")

    def count_presence(self) -> np.ndarray:
        return _scalar.count_presence(self.corpus.offsets, self.topics, self.n_topics)

    def sample_counts(self, n_documents: int) -> sparse.csr_array:
        step = -(-self.n_documents // n_documents)
        return self.corpus.sample_counts(self.topics, self.n_topics, step)

    def count_company(self, seeds: np.ndarray) -> np.ndarray:
        corpus = self.corpus
        tokens = np.ones(corpus.n_tokens, np.float32), corpus.words[:-2], corpus.offsets
        X = sparse.csr_array(tokens, shape=(corpus.n_documents, len(seeds)))
        density = sparse.diags_array(1 / np.diff(corpus.offsets)) @ (X @ sparse.csr_array(seeds))
        return (X.T @ density).toarray()

    def resize(self, n_topics: int) -> None:
        self.n_topics = n_topics
        if padded(n_topics) > len(self.totals):
            extra = padded(n_topics) - len(self.totals)
            narrow = self.counts
            self._make_room(n_topics)
            self.counts = aligned_zeros((len(narrow), padded(n_topics)), narrow.dtype)
            self.counts[:, :-extra] = narrow
            self.totals = np.pad(self.totals, (0, extra))

    def reassign(self, first_child: np.ndarray, n_children: np.ndarray, seed: int = 0) -> None:
        _scalar.reassign(self.topics, first_child, n_children, seed)
        self.recount(int((first_child + n_children).max()))

    def sweep(
        self, prior: DocumentPrior, word_prior: WordPrior, n_sweeps: int, seed: int
    ) -> np.ndarray:
        rows = self._sparse_rows(word_prior)
        state = self._state(prior, word_prior, rows)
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
            del sweeper  # or two buffers of moves would be held at once
        if rows is not None:
            rows.write_back()
        return log_likelihood / kernels.LOG_LIKELIHOOD_SCALE

    def resample_documents(
        self, prior: DocumentPrior, seed: int, hidden_mass: np.ndarray | None = None
    ) -> DocumentStatistics:
        tokens = self._tokens(prior)
        sums = self.threads.map(
            lambda documents: kernels.resample_documents(tokens, *documents, seed, hidden_mass),
            self._ranges(self.n_tokens // _TOKENS_PER_TASK),
        )
        return DocumentStatistics(*sum(sums[1:], sums[0]))

    def draw_word_prior(self, word_prior: WordPrior, rng: np.random.Generator) -> WordPrior:
        return word_prior.redrawn(self.counts, self.sizes, rng, self.threads)

    def add_expected_counts(
        self, prior: DocumentPrior, word_prior: WordPrior, sums: np.ndarray | None
    ) -> np.ndarray:
        sums = widened(sums, self.counts.shape)
        rows = self._sparse_rows(word_prior)
        state = self._state(prior, word_prior, rows)
        n_cuts = max(
            work(self.n_tokens, self.n_topics) // WORK_PER_CALL, self.n_tokens // _TOKENS_PER_SUM
        )
        common = np.flatnonzero(self.vocabulary.counts > _COMMON_COUNT)
        common_sums = sums[common].astype(np.float64)
        by_entry = None if rows is None else rows.zeros()
        for documents in self._ranges(n_cuts):
            sums[common] = 0
            self._share_out(kernels.add_conditionals, state, *documents, sums)
            common_sums += sums[common]
            if by_entry is not None:
                self._share_out(kernels.add_sparse_conditionals, state, *documents, by_entry)
        sums[common] = common_sums
        if rows is not None and by_entry is not None:
            rows.add_to(by_entry, sums)
        return sums

    def evidence_apart(self, prior: DocumentPrior, word_prior: WordPrior) -> np.ndarray:
        evidence = self.document_evidence(prior, word_prior)
        evidence[0] += word_evidence(self.counts, self.sizes, word_prior, self.threads)
        return evidence

    def document_evidence(self, prior: DocumentPrior, word_prior: WordPrior) -> np.ndarray:
        """The part of `evidence_apart` that is a sum over documents."""
        state = self._state(prior, word_prior)
        one_in = max(1, self.n_tokens // _TOKENS_FOR_EVIDENCE)

        def task(documents: tuple[int, int]) -> np.ndarray:
            return kernels.measure_separation(state, *documents, one_in)

        n_cuts = self.n_tokens // (one_in * _SAMPLED_PER_TASK)
        evidence = one_in * self.threads.sum(task, self._ranges(n_cuts))
        return np.add(evidence, evidence.transpose(0, 2, 1), dtype=np.float64)

    def _tokens(self, prior: DocumentPrior) -> "kernels.Tokens":
        if len(prior.base) != self.n_topics:
            raise ValueError("The prior does not have the chain's number of topics.")
        corpus, shapes = self.corpus, kernels.Shapes(*prior.packed)
        return kernels.Tokens(
            corpus.offsets, corpus.words, self.topics, self.clusters, self.rates, shapes
        )

    def _state(
        self, prior: DocumentPrior, word_prior: WordPrior, rows: "kernels.SparseRows | None" = None
    ) -> "kernels.State":
        tokens = self._tokens(prior)
        smoothing = np.full(len(self.totals), np.inf, np.float32)  # which keeps tokens out
        np.copyto(smoothing[: self.n_topics], word_prior.totals(self.n_topics), where=prior.active)
        eta, pseudo_counts = word_prior.eta, word_prior.pseudo_counts
        return kernels.State(tokens, self.counts, self.totals, eta, pseudo_counts, smoothing, rows)

    def _sparse_rows(self, word_prior: WordPrior) -> "kernels.SparseRows | None":
        if self.n_topics <= kernels.MAX_DENSE_TOPICS or word_prior.pseudo_counts is not None:
            return None
        # They add up a word's counts in 16 bits. Counts that were rounded may each be one too high.
        fits = self.vocabulary.counts.max() + self.n_topics < 2**16
        # Building the rows reads every count, which only enough tokens can repay.
        if fits and self.counts.dtype == np.uint16 and self.n_tokens > 4 * len(self.counts):
            return kernels.SparseRows(self.counts, padded(self.n_topics))
        return None

    def _share_out(self, kernel: Callable[..., None], *arguments: object) -> None:
        """Run a kernel with each thread owning some rows of the output."""
        n_threads = self._n_threads()
        self.threads.map(lambda owner: kernel(*arguments, owner, n_threads), range(n_threads))

    def _n_threads(self) -> int:
        n_per_round = self.corpus.n_documents // (len(self.corpus.rounds) - 1)
        return min(n_per_round, self.threads.worth(work(self.n_tokens, self.n_topics)))

    def _ranges(self, n_cuts: int) -> list[tuple[int, int]]:
        if n_cuts == 0:
            return [(0, self.corpus.n_documents)]
        return list(pairwise(cut(self.corpus.offsets, n_cuts + 1)))
