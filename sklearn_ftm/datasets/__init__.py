"""Corpora with known topics, one generator per model, and real text that needs no download."""

from ._docstrings import load_docstrings
from ._generators import make_flexible_corpus, make_focused_corpus, make_hdp_corpus, make_lda_corpus

__all__ = [
    "load_docstrings",
    "make_flexible_corpus",
    "make_focused_corpus",
    "make_hdp_corpus",
    "make_lda_corpus",
]
