"""What a topic is called: the name that the user gave it, or else its automatic label."""

from collections.abc import Iterable, Mapping
from numbers import Integral
from typing import Any

from numpy.typing import ArrayLike

from .._pipeline import fitted, known_words
from ._words import top_words

_N_WORDS = 3
_LONGEST_LABEL = 32  # so that a figure has room for the whole of it


def name_topics(model: Any, names: Mapping[int, str | None] | Iterable[str | None]) -> Any:
    """Name topics, for every table, figure and report.

    The names are stored in the model, and saved with it. ``partial_fit`` keeps them. ``fit``
    forgets them, since it makes new topics. A topic with no name is called by up to three of its
    words, as ranked by ``top_words(model, method="relevance")``.

    Parameters
    ----------
    model : topic model or Pipeline
        A fitted model, or a fitted pipeline that holds one.
    names : dict of int to str, or list of str
        Names by topic number, which leaves other topics as they are, or one name for each topic.
        None or a blank string removes a name.

    Returns
    -------
    topic model or Pipeline
        `model` itself.

    Examples
    --------
    >>> from sklearn_ftm import GibbsLDA, name_topics, topic_table
    >>> X = [[9, 0], [0, 5]]
    >>> model = name_topics(GibbsLDA(2, random_state=0).fit(X), {0: "Pets"})
    >>> topic_table(model, X, feature_names=["cat", "oak"])["name"].tolist()
    ['Pets', 'oak']
    """
    estimator = fitted(model)
    merged = dict(estimator._topic_names)
    for topic, name in _by_topic(names, estimator.n_components_).items():
        if not isinstance(topic, Integral) or int(topic) not in range(estimator.n_components_):
            raise ValueError(
                f"There is no topic {topic!r}: they are numbered from 0 to "
                f"{estimator.n_components_ - 1}."
            )
        if not isinstance(name, str | None):
            raise TypeError(f"The name of topic {topic} must be a string or None, not {name!r}.")
        merged[int(topic)] = " ".join((name or "").split())
    estimator._topic_names = {topic: name for topic, name in merged.items() if name}
    if estimator._topic_names:
        estimator._recent = None  # learned anew from those documents, a topic might belie its name
    return model


def _by_topic(names: Any, n_topics: int) -> dict:
    if hasattr(names, "items"):  # a table's column goes by its index, however it is sorted
        return dict(names.items())
    if isinstance(names, str | set) or len(names := list(names)) != n_topics:
        raise ValueError(
            f"names must be a list of {n_topics} names, or a dict such as {{0: 'Trade'}}."
        )
    return dict(enumerate(names))


def topic_names(model: Any, feature_names: ArrayLike | None = None) -> list[str]:
    """Each topic's name, or else its automatic label."""
    given = fitted(model)._topic_names
    labels = _automatic_labels(model, feature_names)
    return [given.get(topic, label) for topic, label in enumerate(labels)]


def _automatic_labels(model: Any, feature_names: ArrayLike | None = None) -> list[str]:
    """A few words that set each topic apart, or its number if it has none or they are unknown."""
    topics: list[list[str]] = [[]] * fitted(model).n_components_
    if feature_names is not None or known_words(model) is not None:
        topics = top_words(model, _N_WORDS, feature_names=feature_names, method="relevance")
    return [_label(words) or f"Topic {topic}" for topic, words in enumerate(topics)]


def _label(words: list[str]) -> str:
    label = ", ".join(words)
    return _label(words[:-1]) if len(label) > _LONGEST_LABEL and len(words) > 1 else label
