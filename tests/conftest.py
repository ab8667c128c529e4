"""Fixtures that several test modules share."""

import os
from importlib import import_module
from pathlib import Path

import pytest

from sklearn_ftm import FlexibleLDA, FocusedTopicModel, GibbsLDA, HierarchicalDirichletProcess
from sklearn_ftm._engine import USABLE_SETS

MODELS = {
    "lda": GibbsLDA,
    "flexible": FlexibleLDA,
    "hdp": HierarchicalDirichletProcess,
    "focused": FocusedTopicModel,
}


@pytest.fixture(params=MODELS)
def make_model(request):
    """Each estimator in turn, seeded and quick. The nonparametric ones start from `n_topics`."""
    model_class = MODELS[request.param]
    name = "n_components" if request.param in ("lda", "flexible") else "init_components"

    quick = {"max_iter": 60, "n_init": 2, "random_state": 0}

    def make(n_topics=4, **parameters):
        return model_class(**{name: n_topics, **quick, **parameters})

    return make


@pytest.fixture(params=USABLE_SETS)
def instruction_set(request, monkeypatch):
    """Run chains and the fold-in on each build of the kernels that this machine supports."""
    kernels = import_module(f"sklearn_ftm._engine._{request.param}")
    users = "local_chain", "clustering", "word_evidence"
    for module in *(f"_sampling.{name}" for name in users), "_inference.fold_in":
        monkeypatch.setattr(f"sklearn_ftm.{module}.kernels", kernels)
    return request.param


@pytest.fixture
def eight_cores(monkeypatch):
    """Let `n_jobs` have up to eight threads on any machine."""
    monkeypatch.setattr("sklearn_ftm._utils.threads.cpu_count", lambda: 8)
    monkeypatch.delenv("OMP_NUM_THREADS", raising=False)


@pytest.fixture(scope="session")
def data_folder():
    """The folder of real corpora."""
    if not os.environ.get("SKLEARN_FTM_DATA"):
        pytest.skip("SKLEARN_FTM_DATA is not set.")
    return Path(os.environ["SKLEARN_FTM_DATA"])
