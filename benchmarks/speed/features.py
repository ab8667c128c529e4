"""What a user does before and after a fit, beside that fit, on few texts and on many."""

from collections.abc import Callable, Iterator
from copy import deepcopy
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
from matplotlib import pyplot as plt
from sklearn.pipeline import Pipeline, make_pipeline

import sklearn_ftm
from sklearn_ftm import metrics, plot
from sklearn_ftm.effects import estimate_effects
from sklearn_ftm.text import TextVectorizer

from ..results import Row
from .options import Options
from .timing import LONG_ROUNDS, median_seconds

SIZES = 300, 5000


def measure(options: Options) -> Iterator[Row]:
    """Every task starts from the texts, as the fit does."""
    for n_texts in SIZES:
        texts, labels = options.texts(n_texts)
        pipe = make_pipeline(TextVectorizer(), sklearn_ftm.FocusedTopicModel(random_state=0))
        case = {"documents": len(texts), "fit": median_seconds(pipe.fit, texts)}
        with TemporaryDirectory() as folder:
            for name, task in _tasks(pipe, texts, labels, Path(folder)).items():
                for round_ in range(LONG_ROUNDS):
                    yield case | {"task": name, "round": round_, "seconds": median_seconds(task)}


def _tasks(
    pipe: Pipeline, texts: list[str], labels: np.ndarray, folder: Path
) -> dict[str, Callable[[], object]]:
    # The posts have no dates or authors. Any will cost as much.
    rows = np.arange(len(texts))
    data = {"group": labels, "year": 1990 + rows % 30, "author": rows // 5}
    effects = partial(estimate_effects, pipe, texts, data, cluster="author")
    names = [f"name {topic}" for topic in range(pipe[-1].n_components_)]

    def draw(display: Callable[..., Any], *arguments: object) -> None:
        figure = display(*arguments).figure_
        figure.savefig(folder / "figure.png")
        plt.close(figure)

    def save_and_load() -> None:
        sklearn_ftm.save(pipe, folder / "model.npz")
        sklearn_ftm.load(folder / "model.npz")

    return {
        "`TextVectorizer`": partial(TextVectorizer().fit_transform, texts),
        "`TextVectorizer`, stems and phrases": partial(
            TextVectorizer(stem=True, phrases=True).fit_transform, texts
        ),
        "`topic_table`": partial(sklearn_ftm.topic_table, pipe, texts),
        "`name_topics`": partial(sklearn_ftm.name_topics, pipe, names),
        "`coherence`": partial(metrics.coherence, pipe, texts),
        "`estimate_effects`, groups, a spline and clusters": partial(
            effects, "group + bs(year, df=5)"
        ),
        "`EffectsDisplay`, a trend": partial(
            draw, plot.EffectsDisplay.from_estimator, pipe, texts, data, "year"
        ),
        "`FrequencyDisplay`": partial(draw, plot.FrequencyDisplay.from_estimator, pipe),
        "`write_report`, with groups": partial(
            plot.write_report, pipe, texts, folder / "report.html", groups=labels
        ),
        "`save` and `load`": save_and_load,
        "`update`, a tenth more texts": lambda: sklearn_ftm.update(deepcopy(pipe), texts[::10]),
    }
