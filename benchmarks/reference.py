"""Slow inference by Gibbs sampling with fixed topics, which shares nothing with the fold-in.

Topic k is present in a document with chance pi_k, and the proportions are Dirichlet with the
shapes phi of the present topics. With every pi at 1, that is LDA or the HDP.

Let a document have N tokens and present shapes that sum to M, and draw q ~ Beta(M, N). Given q, the
topics are independent, and one without a token is present with odds q^phi pi / (1 - pi). So
presence can be summed out of a token's draw.
"""

import numpy as np
from scipy import sparse
from scipy.special import gammaln

_GROUP = 16


class Model:
    """Topics and their prior, filled up to whole groups with topics that are never present."""

    def __init__(self, components: np.ndarray, phi: np.ndarray, pi: np.ndarray | float = 1) -> None:
        self.n_topics = len(phi)
        spare = 0, -len(phi) % _GROUP
        self.topics = components / components.sum(axis=1, keepdims=True, dtype=np.float64)
        by_word = np.maximum(np.pad(self.topics.T, [(0, 0), spare]), 1e-20)
        self.by_word = np.ascontiguousarray(by_word, np.float32)
        self.phi = np.maximum(np.pad(phi, spare), 1e-12).astype(np.float32)
        self.pi = np.pad(pi * np.ones(len(phi)), spare).astype(np.float32)


def posterior(
    model: Model, X: sparse.csr_matrix, n_sweeps: int, n_chains: int = 1, seed: int = 0
) -> tuple[np.ndarray, np.ndarray]:
    """Return each document's mean proportions and chances of presence. No row may be empty.

    The first fifth of each chain is discarded.
    """
    chains = _Chains(model, X, n_chains, seed)
    weights, presence = np.zeros((2, *chains.counts.shape))
    for sweep in range(-(n_sweeps // 5), n_sweeps - n_sweeps // 5):
        counts = chains.sweep()
        chains.relabel()
        chances = np.where(chains.counts > 0, 1, chains.chances)
        if sweep >= 0:
            # The mean of 1 - q is N / (N + M), so this is N times the Dirichlet's mean.
            weights += -np.expm1(chains.log_q) * (counts + chances * model.phi)
            presence += chances / (n_sweeps - n_sweeps // 5)
        chains.draw_q(chances)
    weights, presence = chains.by_document(weights), chains.by_document(presence)
    return weights / weights.sum(axis=1, keepdims=True), presence


def left_to_right(model: Model, X: sparse.csr_matrix, n_particles: int, seed: int = 0) -> float:
    """Return the log-likelihood of whole documents under a Dirichlet prior.

    Before a token is predicted, every earlier one is drawn again. This is algorithm 3 of Wallach,
    Murray, Salakhutdinov and Mimno, "Evaluation methods for topic models".
    """
    chains, total = _Chains(model, X, n_particles, seed), 0.0
    for position, words in enumerate(chains.words):
        for earlier in range(position):
            chains.draw(earlier, len(words))
        masses = chains.draw(position, len(words))[1].reshape(-1, n_particles)
        total += np.log(masses.mean(axis=1) / (position + model.phi.sum())).sum()
    return float(total)


class _Chains:
    """Chains for each document, longest first, so those that reach a position are a prefix."""

    def __init__(self, model: Model, X: sparse.csr_matrix, n_chains: int, seed: int) -> None:
        self.model, self.n_chains, self.rng = model, n_chains, np.random.default_rng(seed)
        self.log_by_word = np.log(model.by_word)
        lengths = np.asarray(X.sum(axis=1)).ravel()
        self.order = np.argsort(-lengths, kind="stable")
        self.lengths = lengths[self.order].repeat(n_chains)
        self.tokens = np.zeros((len(lengths), lengths.max()), int)
        for row, document in zip(self.tokens, X[self.order], strict=True):
            row[: document.sum()] = self.rng.permutation(document.indices.repeat(document.data))
        self.tokens = self.tokens.repeat(n_chains, axis=0)
        self.words = [column[self.lengths > i] for i, column in enumerate(self.tokens.T)]
        self.topics = np.full(self.tokens.shape, -1)  # a token has none until it is first drawn
        self.counts = np.zeros((len(self.lengths), len(model.phi)), np.float32)
        self._set_q(np.zeros(len(self.lengths)))

    def by_document(self, values: np.ndarray) -> np.ndarray:
        means = values.reshape(len(self.order), self.n_chains, -1).mean(axis=1)
        return means[self.order.argsort(), : self.model.n_topics]

    def sweep(self) -> np.ndarray:
        """Draw every token's topic, and return the sums of the chances that they were drawn by."""
        expected = np.zeros_like(self.counts)
        for position, words in enumerate(self.words):
            weights, masses = self.draw(position, len(words))
            weights *= 1 / masses[:, None]
            expected[: len(words)] += weights
        return expected

    def draw(self, position: int, n_rows: int) -> tuple[np.ndarray, np.ndarray]:
        """Draw one token of the first chains. Return the topics' weights, and their sums."""
        rows, topics = np.arange(n_rows), self.topics[:n_rows, position]
        if topics[0] >= 0:
            self._add(rows, topics, -1)
        weights = self.model.by_word[self.words[position][:n_rows]]
        weights *= self.shapes[:n_rows]
        topics[:], masses = self._choose(weights)
        self._add(rows, topics, 1)
        return weights, masses

    def relabel(self) -> None:
        """Move all tokens of one topic to an unused one, which single draws would hardly do."""
        rows = np.arange(len(self.lengths))
        old = self.topics[rows, self.rng.integers(self.lengths)]
        chain, position = np.nonzero(self.topics == old[:, None])
        sizes = self.counts[rows, old]
        self._add(rows, old, -sizes)
        cells = np.ones(len(chain), np.float32), (chain, self.tokens[chain, position])
        words = sparse.csr_array(cells, (len(rows), len(self.model.by_word)))
        distinct, which = np.unique(sizes, return_inverse=True)
        phi = self.model.phi.astype(float)
        rising = gammaln(phi + distinct[:, None]) - gammaln(phi)
        with np.errstate(divide="ignore"):
            logs = (
                words @ self.log_by_word + rising.astype(np.float32)[which] + np.log(self.chances)
            )
        logs[self.counts > 0] = -np.inf
        new, _ = self._choose(np.exp(logs - logs.max(axis=1, keepdims=True), dtype=float))
        self.topics[chain, position] = new[chain]
        self._add(rows, new, sizes)

    def draw_q(self, chances: np.ndarray) -> None:
        mass = (self.rng.random(chances.shape) < chances) @ self.model.phi
        # A ratio of gammas, in logarithms, since a gamma of small shape would underflow.
        log_own = np.log(self.rng.gamma(mass + 1)) - self.rng.exponential(size=len(mass)) / mass
        self._set_q(log_own - np.logaddexp(log_own, np.log(self.rng.gamma(self.lengths))))

    def _set_q(self, log_q: np.ndarray) -> None:
        phi, pi = self.model.phi, self.model.pi
        self.log_q = log_q[:, None].astype(np.float32)
        on = pi * np.exp(np.maximum(self.log_q * phi, -30))
        self.chances = on / (on + (1 - pi))  # of presence, without a token
        self.shapes = np.where(self.counts > 0, self.counts + phi, self.chances * phi)

    def _add(self, rows: np.ndarray, topics: np.ndarray, change: np.ndarray | int) -> None:
        self.counts[rows, topics] = counts = self.counts[rows, topics] + change
        phi = self.model.phi[topics]
        unused = self.chances[rows, topics] * phi
        self.shapes[rows, topics] = np.where(counts > 0, counts + phi, unused)

    def _choose(self, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Choose a group of topics and then one of them, as long running sums are slow."""
        group_weights = weights.reshape(-1, _GROUP) @ np.ones(_GROUP, weights.dtype)
        groups, masses = self._choose_column(group_weights.reshape(len(weights), -1))
        members = weights.reshape(len(weights), -1, _GROUP)[np.arange(len(weights)), groups]
        return _GROUP * groups + self._choose_column(members)[0], masses

    def _choose_column(self, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        sums = weights.cumsum(axis=1)
        # Strictly below the total, so that a column without weight is never chosen.
        levels = sums[:, -1] * (self.rng.random(len(sums)) * (1 - 1e-6)).astype(sums.dtype)
        return (sums > levels[:, None]).argmax(axis=1), sums[:, -1]
