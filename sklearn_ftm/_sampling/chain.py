"""What the fitting layer may ask of the tokens' topics, wherever they are held."""

from typing import NamedTuple, Protocol

import numpy as np
from scipy import sparse

from .corpus import Vocabulary
from .document_prior import DocumentPrior
from .word_prior import WordPrior


class DocumentStatistics(NamedTuple):
    """Sums over documents of their auxiliary variables, one value per topic."""

    tables: np.ndarray  # CRT draws that belong to a topic's base, or to phi
    boost_tables: np.ndarray  # those that belong to tau
    n_on: np.ndarray  # documents in which the topic is on
    exposure_on: np.ndarray  # their rates
    exposure: np.ndarray  # the rates of all documents


class Chain(Protocol):
    """A topic for each token of a corpus. Topics are numbered slots, which may be empty.

    A new chain has one slot.
    """

    @property
    def vocabulary(self) -> Vocabulary: ...

    @property
    def n_documents(self) -> int: ...

    @property
    def n_tokens(self) -> int:
        """The tokens that a sweep redraws."""

    @property
    def sizes(self) -> np.ndarray:
        """The number of tokens in each slot."""

    @property
    def rates(self) -> np.ndarray:
        """The documents' auxiliary rates (lambda), or those of an even sample."""

    def reassign(self, first_child: np.ndarray, n_children: np.ndarray, seed: int = 0) -> None:
        """Deal slot k's tokens to n_children[k] slots from first_child[k], at random."""

    def cluster(self, n_topics: int, rng: np.random.Generator) -> None:
        """Start again with one topic for each cluster of documents."""

    def resize(self, n_topics: int) -> None:
        """Add empty slots at the end, or drop them."""

    def sweep(
        self, prior: DocumentPrior, word_prior: WordPrior, n_sweeps: int, seed: int
    ) -> np.ndarray:
        """Redraw every token `n_sweeps` times, and return each sweep's log-likelihood."""

    def resample_documents(
        self, prior: DocumentPrior, seed: int, hidden_mass: np.ndarray | None = None
    ) -> DocumentStatistics:
        """Redraw the auxiliary variables.

        `hidden_mass` is, for each of `rates`, the mass of present topics that have no slot.
        """

    def draw_word_prior(self, word_prior: WordPrior, rng: np.random.Generator) -> WordPrior:
        """One Gibbs step for a learned eta."""

    def add_expected_counts(
        self, prior: DocumentPrior, word_prior: WordPrior, sums: np.ndarray | None
    ) -> np.ndarray:
        """Add every token's conditional distribution to `sums`, which is words x padded slots."""

    def evidence_apart(self, prior: DocumentPrior, word_prior: WordPrior) -> np.ndarray:
        """Two tables: a low and a high estimate of the log odds that two topics are not one.

        The low one is the change in the joint probability, plus the entropy of each token's choice
        between the two given all others. The high one predicts each token from all others.
        """

    def word_counts(self) -> sparse.csr_array:
        """The words x slots counts."""

    def count_presence(self) -> np.ndarray:
        """Two rows: the documents with a token in each slot, and the sum of its shares of them."""

    def sample_counts(self, n_documents: int) -> sparse.csr_array:
        """The documents x slots counts of an even sample of at most about so many documents."""

    def count_company(self, seeds: np.ndarray) -> np.ndarray:
        """For words x topics weights of seed words, sum the documents by their density of each."""
