"""A Dirichlet prior on topic proportions: LDA's, and every model's during its warm-up."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

from ._document_prior import TINY, DocumentPrior
from ._sampler import Parameters, Sampler


def draw_concentration(
    tables: np.ndarray | float, exposure: np.ndarray | float, rng: np.random.Generator
) -> np.ndarray:
    """Draw x in proportion to x^tables exp(-x exposure), under an exponential prior of mean 10."""
    return np.maximum(rng.standard_gamma(1 + tables) / (0.1 + exposure), TINY)


@dataclass
class DirichletProportions:
    alpha: np.ndarray
    fixed: Collection[str] = ()

    def document_prior(self) -> DocumentPrior:
        return DocumentPrior(self.alpha)

    def update(self, sampler: Sampler) -> None:
        if "alpha" not in self.fixed:
            sums = sampler.resample_documents(self.document_prior())
            self.alpha = draw_concentration(sums.tables, sums.exposure, sampler.rng)

    def parameters(self) -> Parameters:
        return {"alpha_": self.alpha}
