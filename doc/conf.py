"""Sphinx settings. The pages' examples are run by pytest."""

import re

import sklearn_ftm

project = "sklearn-ftm"
author = "the sklearn-ftm developers"
copyright = author
release = sklearn_ftm.__version__
extensions = ["myst_parser", "numpydoc", "sphinx.ext.autodoc", "sphinx.ext.autosummary"]
html_theme = "furo"
myst_heading_anchors = 3
numpydoc_show_class_members = False
autodoc_typehints = "none"
autodoc_default_options = {
    "members": True,
    "inherited-members": "BaseEstimator,_MetadataRequester,_SetOutputMixin",
}


def escape_fitted_names(app, what, name, obj, options, lines):
    """In a shape such as (n_components_,), reStructuredText would read a link."""
    lines[:] = [re.sub(r"(?<![.`])\b(n_\w+)_(?=[ ,).])", r"\1\\_", line) for line in lines]


def setup(app):
    app.connect("autodoc-process-docstring", escape_fitted_names, priority=900)
