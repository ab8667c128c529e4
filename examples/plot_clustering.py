"""
Clustering with Flexible LDA
============================

:class:`~sklearn_ftm.FlexibleLDA` gives each document one cluster as well as a mixture
of topics. Each cluster has a topic that describes it, and each document gets a
probability for every cluster. Here we cluster the docstrings of eight SciPy modules,
without telling the model their modules.
"""

# %%
# Fit the model
# -------------

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from sklearn.cluster import KMeans
from sklearn.decomposition import TruncatedSVD
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.metrics import adjusted_mutual_info_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import Normalizer

from sklearn_ftm import FlexibleLDA, datasets, top_words
from sklearn_ftm.text import TextVectorizer

modules = ["fft", "integrate", "interpolate", "linalg"]
modules += ["ndimage", "optimize", "signal", "stats"]
corpus = datasets.load_docstrings()
docs = pd.DataFrame(
    {"text": corpus.data, "module": corpus.target}, index=corpus.names
)
docs = docs[docs["module"].isin([f"scipy.{name}" for name in modules])]

vectorizer = TextVectorizer()
X = vectorizer.fit_transform(docs["text"])
model = FlexibleLDA(len(modules), random_state=0).fit(X)
clusters = model.predict(X)

# %%
# Compare the clusters with the modules
# -------------------------------------
# Cluster k favours topic k, so that topic's words name it. A large module may be
# split by subject, and small ones that share their words may be joined.

words = top_words(make_pipeline(vectorizer, model), 3, method="relevance")
names = [", ".join(topic) for topic in words]
counts = pd.crosstab(clusters, docs["module"])
counts = counts.loc[counts.idxmax(axis=1).sort_values().index]

_, ax = plt.subplots(figsize=(8, 4.5), layout="constrained")
ax.imshow(counts, cmap="Blues", aspect="auto", vmax=1.6 * counts.max(axis=None))
ax.set_xticks(range(len(modules)), modules, rotation=30)
ax.set_yticks(range(len(counts)), [names[cluster] for cluster in counts.index])
ax.set(xlabel="SciPy module", ylabel="Cluster", title="Number of docstrings")
for row, column in np.argwhere(counts):
    ax.text(column, row, counts.iat[row, column], ha="center", va="center")
plt.show()

# %%
# Compare with k-means
# --------------------
# The usual way to cluster text in scikit-learn is k-means on LSA vectors. We give it
# two numbers of dimensions. Adjusted mutual information is 1 if the clusters are the
# modules, and 0 for chance.

found = {"Flexible LDA": clusters}
for n_dimensions in len(modules), 100:
    found[f"k-means, {n_dimensions} dimensions"] = make_pipeline(
        TfidfTransformer(),
        TruncatedSVD(n_dimensions, random_state=0),
        Normalizer(),
        KMeans(len(modules), n_init=10, random_state=0),
    ).fit_predict(X)
for name, labels in found.items():
    print(f"{adjusted_mutual_info_score(docs['module'], labels):.2f}  {name}")

# %%
# This is one corpus and one seed, and on very short texts k-means can be ahead. The
# file ``benchmarks/quality/RESULTS.md`` compares them on many corpora.
#
# Find the doubtful documents
# ---------------------------
# ``cluster_proba`` shows which documents lie between two clusters.

chances = model.cluster_proba(X)
for row in chances.max(axis=1).argsort()[:3]:
    print(docs.index[row])
    for cluster in np.argsort(-chances[row])[:2]:
        print(f"  {chances[row, cluster]:4.0%}  {names[cluster]}")
