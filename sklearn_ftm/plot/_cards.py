"""What the report says of each topic: its words, its measures and its examples."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from .._models.base import BaseTopicModel
from .._reading._documents import top_rows
from .._reading._grouping import as_text
from .._reading._ranking import largest
from .._reading._words import held_words
from ..metrics import exclusivity
from ..metrics._table import N_SCORED_WORDS, table_of
from ._examples import excerpt

_WEAKEST_EXAMPLE = 0.25  # of the best one's proportion; a rare topic soon runs out of documents


@dataclass(frozen=True)
class Documents:
    counts: sparse.csr_array
    proportions: np.ndarray
    texts: pd.Series | None
    ids: pd.Series | None
    facts: list[tuple[str, pd.Series]]

    def example(self, row: int, topic: int, words: list[str], names: np.ndarray) -> dict[str, Any]:
        if self.texts is None:
            cells = slice(*self.counts.indptr[row : row + 2])
            frequent = self.counts.indices[cells][
                largest(self.counts.data[cells], 3 * N_SCORED_WORDS)
            ]
            text = ", ".join(names[frequent])
        else:
            text = str(self.texts[row])
        facts = [(name, as_text(column[row])) for name, column in self.facts]
        return {
            "name": f"Document {row}" if self.ids is None else self.ids[row],
            "facts": [f"{name}: {value}" for name, value in facts if value],
            "proportion": self.proportions[row, topic],
            "pieces": excerpt(text, words),
        }


def topic_cards(
    estimator: BaseTopicModel, names: np.ndarray, documents: Documents, n_examples: int
) -> list[dict[str, Any]]:
    """The rows of the topic table, with None for what is unknown, and more."""
    counts, proportions = documents.counts, documents.proportions
    table = table_of(estimator, names, counts, proportions)
    table["exclusivity"] = exclusivity(estimator, N_SCORED_WORDS)
    words, probabilities = held_words(estimator, names, N_SCORED_WORDS)
    # Both are about ten words, so they would judge a topic with fewer by words that it lacks.
    table.loc[[len(each) < N_SCORED_WORDS for each in words], ["coherence", "exclusivity"]] = np.nan
    relevant, _ = held_words(estimator, names, 2 * N_SCORED_WORDS, "relevance", 0.3)
    best_rows = top_rows(counts, proportions, max(n_examples, 1))
    cards = table.astype(object).where(table.notna(), None).to_dict("records")
    for k, (card, rows) in enumerate(zip(cards, best_rows, strict=True)):
        distinctive = [word for word in relevant[k] if word not in words[k]][:N_SCORED_WORDS]
        marked = words[k] + distinctive
        rows = rows[proportions[rows, k] >= _WEAKEST_EXAMPLE * proportions[rows[0], k]]
        card |= {
            "number": k,
            "words": words[k],
            "probabilities": probabilities[k],
            "distinctive": distinctive,
            "keywords": " ".join([card["name"], *marked]),
            "examples": [documents.example(row, k, marked, names) for row in rows[:n_examples]],
        }
    return cards
