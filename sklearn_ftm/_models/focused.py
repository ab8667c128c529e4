"""The focused topic model (Williamson, Wang, Heller and Blei)."""

from typing import Any

import numpy as np

from .._sampling.buffet import FocusedProportions
from .._utils.sklearn import StrOptions
from .base import Counts
from .docstrings import SHARED_ATTRIBUTES, SHARED_PARAMETERS, TOPIC_SEARCH, WORD_PRIOR
from .nonparametric import NonparametricTopicModel

_RATES = {"given": 0.0, "modelled": np.log(2)}


class FocusedTopicModel(NonparametricTopicModel):
    __doc__ = f"""The focused topic model, which learns its number of topics.

    It separates how often a topic occurs (pi) from how much of a document it takes where it does
    (phi). An Indian buffet process chooses each document's topics, and their proportions are
    Dirichlet(phi).

    Parameters
    ----------
    alpha : "auto" or float, default="auto"
        The Indian buffet's parameter: the prior's mean number of topics in a document.
    gamma : "auto" or float, default="auto"
        The shape of the gamma prior on phi. The larger it is, the more evenly a document is
        shared among its topics. A number gives the paper's prior, whose scale is 1. "auto" uses
        a wider one, and keeps phi above 0.1.
    document_length : "given" or "modelled", default="given"
        "given" conditions on each document's length, as LDA does. "modelled" is the paper's
        form, in which a longer document has more topics.
    {TOPIC_SEARCH}
    {WORD_PRIOR}
    {SHARED_PARAMETERS.format(max_iter=300)}

    Attributes
    ----------
    alpha_ : float
        Alpha, as given or its posterior mean.
    gamma_ : float
        Gamma, likewise.
    topic_presence_ : ndarray of shape (n_components_,)
        The probability that each topic is present in a document (pi).
    topic_weight_ : ndarray of shape (n_components_,)
        Each topic's weight where it is present (phi).
    {SHARED_ATTRIBUTES}

    References
    ----------
    Williamson, Wang, Heller and Blei, "Focused topic models".

    Examples
    --------
    >>> from sklearn_ftm.datasets import make_focused_corpus
    >>> X, truth = make_focused_corpus(n_components=4, random_state=0)
    >>> FocusedTopicModel(random_state=0).fit(X).n_components_
    4
    """

    _PROPORTIONS = FocusedProportions
    _parameter_constraints = {
        **NonparametricTopicModel._parameter_constraints,
        "document_length": [StrOptions(set(_RATES))],
    }

    alpha_: float
    gamma_: float
    topic_presence_: np.ndarray
    topic_weight_: np.ndarray

    def __init__(
        self,
        *,
        alpha: Any = "auto",
        gamma: Any = "auto",
        document_length: str = "given",
        init_components: int = 100,
        max_components: int | None = None,
        min_topic_gain: Any = "auto",
        topic_word_prior: Any = "auto",
        burstiness: bool = True,
        max_iter: int = 300,
        n_init: int = 8,
        warm_start: bool = False,
        n_jobs: int | None = None,
        random_state: Any = None,
        verbose: int = 0,
    ) -> None:
        self.alpha = alpha
        self.gamma = gamma
        self.document_length = document_length
        self.init_components = init_components
        self.max_components = max_components
        self.min_topic_gain = min_topic_gain
        self.topic_word_prior = topic_word_prior
        self.burstiness = burstiness
        self.max_iter = max_iter
        self.n_init = n_init
        self.warm_start = warm_start
        self.n_jobs = n_jobs
        self.random_state = random_state
        self.verbose = verbose

    def _settings(self) -> dict[str, Any]:
        return {"rate": _RATES[self.document_length]}

    def presence_proba(self, X: Counts) -> np.ndarray:
        """Infer the probability that each topic is present in each document.

        Parameters
        ----------
        X : {array-like, sparse matrix} of shape (n_documents, n_words)
            Word counts.

        Returns
        -------
        ndarray of shape (n_documents, n_components_)
            Probabilities. A row sums to the expected number of topics in the document.
        """
        fold_in, X = self._fold_in(), self._check_counts(X)
        chances = fold_in.chances(X)
        # Without a token, the fold-in cannot know that the document is no empty draw.
        chances[X @ (self.word_counts_ > 0) == 0] = self.topic_presence_
        return chances
