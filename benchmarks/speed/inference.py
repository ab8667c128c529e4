"""`transform` and `score` against scikit-learn's `transform`, and the cost of small inputs."""

from collections.abc import Iterator
from itertools import product

import numpy as np
from scipy import sparse
from sklearn.decomposition import LatentDirichletAllocation

from .. import corpora
from ..adapters import ours, scikit_learn
from ..results import Row
from .measure import default_fit, median_seconds, split
from .options import Options

SHORT = 20  # tokens


def transform(options: Options) -> Iterator[Row]:
    """Time inference on the test split. scikit-learn's LDA is given the very same topics."""
    for corpus, (name, n_topics) in product(options.corpora(), options.models()):
        _, test = split(corpus)
        model = default_fit(name, corpus, n_topics).model
        peer = scikit_learn.with_topics(model.components_)
        yield {
            "corpus": corpus,
            "model": name,
            "topics": len(model.components_),
            "transform": 1e3 * median_seconds(model.transform, test),
            "score": 1e3 * median_seconds(model.score, test),
            "scikit-learn": 1e3 * median_seconds(peer.transform, test),
            "one short document": 1e3 * median_seconds(model.transform, _short(test, 1)),
        }


def small(options: Options) -> Iterator[Row]:
    """Time default fits of 100 short documents, and of four tokens, which is all overhead."""
    for corpus in options.corpora():
        X = _short(corpora.load(corpus).X, 100)
        X = X[:, X.getnnz(axis=0) > 0]
        peer = median_seconds(LatentDirichletAllocation(random_state=0).fit, X)
        for name, estimator in ours.MODELS.items():
            model = estimator(random_state=0)
            yield {
                "corpus": corpus,
                "model": name,
                "100 documents": 1e3 * median_seconds(model.fit, X),
                "four tokens": 1e3 * median_seconds(model.fit, sparse.csr_matrix(np.ones((2, 2)))),
                "scikit-learn": 1e3 * peer,
            }


def _short(X: sparse.csr_matrix, n_documents: int) -> sparse.csr_matrix:
    """Return the documents whose length is nearest to `SHORT`."""
    lengths = np.asarray(X.sum(axis=1)).ravel()
    return X[np.argsort(np.abs(lengths - SHORT), kind="stable")[:n_documents]]
