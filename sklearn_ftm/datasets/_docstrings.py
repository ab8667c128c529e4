"""Real text that is already installed."""

import importlib
import inspect
import re
from collections import Counter

from sklearn.utils import Bunch

_DOCUMENTED_MODULES = {
    "scipy": "cluster.hierarchy fft integrate interpolate linalg ndimage optimize signal "
    "sparse.csgraph sparse.linalg spatial.distance special stats",
    "sklearn": "cluster datasets decomposition ensemble feature_selection linear_model manifold "
    "metrics model_selection neighbors preprocessing svm",
}


def load_docstrings() -> Bunch:
    """Load the prose of the installed SciPy's and scikit-learn's docstrings.

    Returns
    -------
    Bunch
        ``data`` holds the texts, ``names`` the objects that they describe, and ``target`` the
        objects' modules.
    """
    found: dict[str, str] = {}
    for package, modules in _DOCUMENTED_MODULES.items():
        for module_name in modules.split():
            module = importlib.import_module(f"{package}.{module_name}")
            for name in sorted(set(module.__all__) & set(vars(module))):
                text = inspect.getdoc(getattr(module, name)) or ""
                text = re.split(r"\n(?:Examples|References|Methods|Array API.*)\n-", text)[0]
                # Headings, type lines, directives and code are not prose.
                text = re.sub(r".*\n-{3,}|.* : .*|\.\. .*|:\w+:|`+[^`]*`+|\\\w+", "", text)
                found.setdefault(text, f"{module.__name__}.{name}")
    paragraphs = {
        name: [" ".join(part.split()) for part in re.split(r"\n\s*\n", text)]
        for text, name in found.items()
    }
    # A paragraph pasted into many docstrings would become a topic of its own.
    copies = Counter(part for parts in paragraphs.values() for part in set(parts))
    texts = {
        name: "\n\n".join(part for part in parts if part and copies[part] <= 3)
        for name, parts in paragraphs.items()
    }
    names = [name for name, text in texts.items() if len(text.split()) >= 30]
    return Bunch(
        data=[texts[name] for name in names],
        names=names,
        target=[name.rsplit(".", 1)[0] for name in names],
    )
