"""What the command line may narrow or widen."""

from collections.abc import Sequence
from dataclasses import dataclass

from ..corpora import available


@dataclass(frozen=True)
class Options:
    """The corpora and numbers of topics asked for. None leaves the choice to each section."""

    chosen_corpora: list[str] | None = None
    chosen_topics: list[int] | None = None

    def corpora(self, default: Sequence[str] = ("20newsgroups",)) -> list[str]:
        return self.chosen_corpora or available(list(default))

    def topics(self, default: Sequence[int]) -> list[int]:
        return self.chosen_topics or list(default)

    def models(self) -> list[tuple[str, int | None]]:
        """Return our four models, with the number of topics of those that need one."""
        topics = self.topics([20, 100])
        sized = [*(("LDA", n_topics) for n_topics in topics), ("Flexible LDA", topics[0])]
        return [*sized, ("HDP", None), ("FTM", None)]
