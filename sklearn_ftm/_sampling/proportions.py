"""What a model supplies: its prior on topic proportions, and how that is learned."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, ClassVar, NamedTuple, TypeVar

import numpy as np
from scipy import sparse

from .chain import Chain, DocumentStatistics
from .document_prior import DocumentPrior
from .unbounded import MAX_SLOTS

Parameters = dict[str, np.ndarray | float]
Self = TypeVar("Self", bound="Proportions")

NUMBER, PER_TOPIC = "", "K"


class Saved(NamedTuple):
    """A field that is averaged over the chain, published as a fitted attribute, and saved."""

    field: str
    shapes: tuple[str, ...]  # those that it may have


class Statistics:
    """All that a prior learns of the tokens."""

    def __init__(self, chain: Chain, rng: np.random.Generator) -> None:
        self._chain, self._rng = chain, rng
        self.last_sums: DocumentStatistics | None = None

    @property
    def n_documents(self) -> int:
        return self._chain.n_documents

    @property
    def sizes(self) -> np.ndarray:
        return self._chain.sizes

    @property
    def rates(self) -> np.ndarray:
        return self._chain.rates

    def sample_counts(self, n_documents: int) -> sparse.csr_array:
        return self._chain.sample_counts(n_documents)

    def draw_sums(
        self, prior: DocumentPrior, hidden_mass: np.ndarray | None = None
    ) -> DocumentStatistics:
        """Redraw the documents' auxiliary variables, given which the parameters are conjugate."""
        seed = int(self._rng.integers(2**63))
        self.last_sums = self._chain.resample_documents(prior, seed, hidden_mass)
        return self.last_sums


@dataclass
class Proportions(ABC):
    """The parameters of a prior on topic proportions. An array has one value per slot."""

    SAVED: ClassVar[Mapping[str, Saved]]  # by the name of the fitted attribute

    fixed: Collection[str] = field(default=(), kw_only=True)  # the fields that are not learned
    price: float = field(default=0.0, kw_only=True)  # the prior has a factor exp(-price) per topic
    max_topics: int = field(default=MAX_SLOTS, kw_only=True)

    @classmethod
    @abstractmethod
    def from_dirichlet(cls: type[Self], shapes: np.ndarray) -> Self:
        """Parameters close to the Dirichlet prior under which the topics were found."""

    @abstractmethod
    def document_prior(self) -> DocumentPrior:
        """The prior under which tokens are swept."""

    @abstractmethod
    def update(self, statistics: Statistics, rng: np.random.Generator) -> None:
        """Redraw the parameters. The chain then takes the number of slots that they have."""

    @property
    def n_topics(self) -> int:
        """The number of slots."""
        return len(self.document_prior().base)

    def settle(self, statistics: Statistics, is_first: bool) -> None:
        """Early in the burn-in, move parameters further than their updates could."""
        return

    @staticmethod
    def total_shape(given: Mapping[str, Any]) -> float | None:
        """The sum of a document's shapes, if the given fields fix it whatever the topics are."""
        return None

    @staticmethod
    def log_odds_of_topic(given: Mapping[str, Any]) -> float:
        """How much the given fields favour one more topic."""
        return 0.0

    def select(self: Self, slots: np.ndarray) -> Self:
        fields = {saved.field: getattr(self, saved.field) for saved in self.SAVED.values()}
        return replace(
            self, **{name: each[slots] for name, each in fields.items() if np.ndim(each)}
        )

    def parameters(self) -> Parameters:
        return {name: getattr(self, saved.field) for name, saved in self.SAVED.items()}

    @classmethod
    def from_parameters(cls: type[Self], parameters: Parameters, **settings: Any) -> Self:
        fields: dict[str, Any] = {each.field: parameters[name] for name, each in cls.SAVED.items()}
        return cls(**fields, **settings)
