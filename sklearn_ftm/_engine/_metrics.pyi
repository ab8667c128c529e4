import numpy as np

def add_presence(
    proportions: np.ndarray,
    by_word: np.ndarray,
    words: np.ndarray,
    counts: np.ndarray,
    totals: np.ndarray,
) -> None: ...

class ParticleFilter:
    def __init__(
        self, alpha: np.ndarray, tau: np.ndarray, p: np.ndarray, n_particles: int
    ) -> None: ...
    def read(self, likelihoods: np.ndarray, uniforms: np.ndarray) -> float: ...
