"""Sphinx settings. The pages' examples are run by pytest."""

import re

from sphinx_gallery.sorting import ExplicitOrder

import sklearn_ftm

project = "sklearn-ftm"
author = "the sklearn-ftm developers"
copyright = author
release = sklearn_ftm.__version__
extensions = [
    "myst_parser",
    "numpydoc",
    "sphinx.ext.autodoc",
    "sphinx.ext.autosummary",
    "sphinx_gallery.gen_gallery",
]
html_theme = "furo"
html_title = project
default_role = "literal"
smartquotes = False  # it would curl the quotes of values such as "auto"
myst_heading_anchors = 3
numpydoc_show_class_members = False
autodoc_typehints = "none"
autodoc_default_options = {
    "members": True,
    "inherited-members": "BaseEstimator,_MetadataRequester,_SetOutputMixin",
}
sphinx_gallery_conf = {
    "examples_dirs": "../examples",
    "gallery_dirs": "auto_examples",
    "download_all_examples": False,
    "write_computation_times": False,
    "within_subsection_order": ExplicitOrder(
        ["plot_rare_topics.py", "plot_clustering.py", "plot_effects_over_time.py", "*"]
    ),
}


def escape_fitted_names(app, what, name, obj, options, lines):
    """In a shape such as (n_components_,), reStructuredText would read a link."""
    lines[:] = [re.sub(r"(?<![.`])\b(n_\w+)_(?=[ ,).])", r"\1\\_", line) for line in lines]


def trim_examples(app, page, source):
    """Only doctest needs the empty line that ends an example."""
    source[0] = re.sub(r"(```pycon\n.*?)\n+```", r"\1\n```", source[0], flags=re.DOTALL)


def link_to_gallery(app, page, source):
    """In the repository a link leads to an example's script, and here to its page."""
    source[0] = re.sub(r"\(\.\./examples/(\w+)\.py\)", r"(auto_examples/\1.rst)", source[0])


def keep_options_whole(app, page, template, context, doctree):
    """A browser would break an option such as --min-gain at its hyphens."""
    context["metatags"] = context.get("metatags", "") + "<style>.pre { white-space: pre }</style>"


def setup(app):
    app.connect("autodoc-process-docstring", escape_fitted_names, priority=900)
    app.connect("source-read", trim_examples)
    app.connect("source-read", link_to_gallery)
    app.connect("html-page-context", keep_options_whole)
