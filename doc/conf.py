"""Sphinx settings. The pages' examples are run by pytest."""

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
autodoc_default_options = {"members": True, "inherited-members": "BaseEstimator,_MetadataRequester"}
