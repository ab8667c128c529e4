"""The benchmark corpora as count matrices, with their held-out splits.

They are read from the folder named by ``SKLEARN_FTM_DATA``. Without it only 20 Newsgroups is
available, through scikit-learn's download.
"""

import json
import lzma
import os
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.datasets import fetch_20newsgroups
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.model_selection import KFold, train_test_split

TITLES = {
    "20newsgroups": "20 Newsgroups",
    "reuters21578": "Reuters-21578",
    "ohsumed": "OHSUMED",
    "nips": "NIPS",
    "stackoverflow_titles": "Stack Overflow titles",
    "banking77": "Banking77",
    "search_snippets": "Search snippets",
    "twins_gut": "Gut microbiome",
    "library_heist": "Library heist",
}
# Documents and words in "Focused Topic Models". OHSUMED stands in for its PNAS abstracts.
PAPER_SIZES = {"20newsgroups": (1000, 1407), "reuters21578": (2000, 1472), "ohsumed": (1766, 2452)}
N_FOLDS = 5

Split = tuple[sparse.csr_matrix, sparse.csr_matrix]


@dataclass(frozen=True)
class Dataset:
    """A documents x words count matrix with no empty row, and the names of both axes."""

    X: sparse.csr_matrix
    words: np.ndarray
    labels: np.ndarray

    def split(self) -> Split:
        """Return a fixed 90% of the documents for training and the rest for testing."""
        return _without_unseen_words(*train_test_split(self.X, test_size=0.1, random_state=0))

    def folds(self) -> list[Split]:
        """Return the fixed (train, test) matrices of a five-fold cross-validation."""
        rows = KFold(N_FOLDS, shuffle=True, random_state=0).split(self.X)
        return [_without_unseen_words(self.X[train], self.X[test]) for train, test in rows]


def available(names: list[str]) -> list[str]:
    """Return those of the named corpora that can be loaded here."""
    return [name for name in names if _folder() or name == "20newsgroups"]


@cache
def load(name: str) -> Dataset:
    """Load a whole corpus. Text loses its stop words and words in fewer than five documents."""
    if name == "twins_gut":
        return read_table(name)
    texts, labels = read_texts(name)
    if name == "library_heist":
        # The paper follows "Text Mining with R": its stop list, and every other word kept.
        stop_words = set(_path("tidytext_stop_words.txt").read_text("utf-8").split())
        tokenize = CountVectorizer(token_pattern=r"\w+(?:'\w+)*").build_analyzer()
        vectorizer = CountVectorizer(
            analyzer=lambda text: [word for word in tokenize(text) if word not in stop_words]
        )
        return _count(texts, labels, vectorizer)
    return _count(texts, labels, _vectorizer())


@cache
def load_paper_sample(name: str) -> Dataset:
    """Load a random sample with as many documents and words as in "Focused Topic Models"."""
    n_documents, n_words = PAPER_SIZES[name]
    texts, labels = read_texts(name)
    # The spare documents replace those that the small vocabulary leaves empty.
    rows = np.random.default_rng(0).permutation(len(texts))[: n_documents + 100]
    sample = [texts[row] for row in rows]
    vectorizer = _vectorizer(max_features=n_words).fit(sample[:n_documents])
    data = _count(sample, labels[rows], _vectorizer(vocabulary=vectorizer.vocabulary_))
    return Dataset(data.X[:n_documents], data.words, data.labels[:n_documents])


def _folder() -> str | None:
    return os.environ.get("SKLEARN_FTM_DATA")


def _path(file_name: str) -> Path:
    folder = _folder()
    if not folder:
        raise FileNotFoundError(f"Set SKLEARN_FTM_DATA to the folder that holds {file_name}.")
    return Path(folder, file_name)


def read_texts(name: str) -> tuple[list[str], np.ndarray]:
    """Return a corpus's documents, and their labels as strings."""
    if name == "20newsgroups" and not _folder():
        posts = fetch_20newsgroups(subset="all", remove=("headers",))
        return posts.data, np.array(posts.target_names)[posts.target]
    with lzma.open(_path(f"{name}.jsonl.xz"), "rt", encoding="utf-8") as lines:
        records = [json.loads(line) for line in lines]
    return [each["text"] for each in records], np.array([str(each["label"]) for each in records])


def read_frame(name: str) -> pd.DataFrame:
    """Return a corpus's documents, with all that is known of each."""
    return pd.read_json(_path(f"{name}.jsonl.xz"), lines=True)


def read_table(name: str) -> Dataset:
    """Return a corpus that is stored as counts."""
    words, labels = (
        np.array(_path(f"{name}.{axis}.txt").read_text("utf-8").splitlines())
        for axis in ("vocab", "labels")
    )
    return Dataset(sparse.csr_matrix(sparse.load_npz(_path(f"{name}.npz"))), words, labels)


def _vectorizer(**options: object) -> CountVectorizer:
    return CountVectorizer(
        stop_words="english", token_pattern=r"\b[a-z]{3,}\b", min_df=5, **options
    )


def _count(texts: list[str], labels: np.ndarray, vectorizer: CountVectorizer) -> Dataset:
    X = sparse.csr_matrix(vectorizer.fit_transform(texts), dtype=np.int32)
    X.sort_indices()
    keep = X.getnnz(axis=1) > 0
    return Dataset(X[keep], vectorizer.get_feature_names_out(), labels[keep])


def _without_unseen_words(train: sparse.csr_matrix, test: sparse.csr_matrix) -> Split:
    """Drop the words that training lacks, so that every library has the same vocabulary."""
    seen = train.getnnz(axis=0) > 0
    return train[:, seen], test[:, seen]
