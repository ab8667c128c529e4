#!/usr/bin/env bash
# Builds and tests with the oldest Python and libraries that pyproject.toml allows.
source "$(dirname "$0")/common.sh"
get_python "python=$(sed -n 's/^requires-python = ">=\(.*\)"/\1/p' pyproject.toml)" pip
python=$work/python/bin/python

# The build needs a newer NumPy than the wheel does, so it has an environment of its own.
sed -i '/^requires = /s/>=/==/g' pyproject.toml
"$python" -m pip wheel -q --no-deps --wheel-dir dist .
rm -r sklearn_ftm

requirements plot dask effects | sed 's/>=/==/' > requirements.txt
"$python" -m pip install -q -r requirements.txt hypothesis pytest
"$python" -m pip install -q --no-deps --force-reinstall dist/*.whl
# The long statistical tests check the kernels, which these versions do not affect.
"$python" -m pytest -q --tb=short tests --ignore=tests/test_{exact_posteriors,learned_priors,topic_search}.py
