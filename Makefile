PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
ENGINE := $(wildcard $(addprefix sklearn_ftm/_engine/*.,pyx pxi pxd h))
SANITIZERS := -fsanitize=address,undefined -fno-sanitize-recover=undefined
KERNEL_TESTS := $(addprefix tests/test_,clustering.py exact_posteriors.py merge_evidence.py fold_in.py stream.py robustness.py user_cases.py)
PLATFORM_TESTS := test-windows test-arm test-newest test-oldest

.PHONY: demo test lint doc readme benchmark sanitize clean $(PLATFORM_TESTS)
.SECONDARY:

demo: $(VENV)/built
	$(BIN)/python -m sklearn_ftm demo

test: $(VENV)/extra-test
	$(BIN)/python -m pytest -n 2

# mypy reads the types of the optional libraries, which the tests install.
lint: $(VENV)/extra-lint $(VENV)/extra-test
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	PATH="$(abspath $(BIN)):$$PATH" cython-lint $(filter-out %.h,$(ENGINE))
	$(BIN)/mypy

doc: $(VENV)/extra-doc
	$(BIN)/sphinx-build -W --keep-going -q doc build/html

readme: $(VENV)/extra-plot
	$(BIN)/python doc/refresh_readme.py

benchmark: $(VENV)/extra-benchmark
	$(BIN)/python -m benchmarks.speed

# Builds a copy with bounds checks and gcc's sanitizers, and tests that copy.
sanitize: $(VENV)/extra-test
	rm -rf build/sanitize && mkdir -p build/sanitize
	cp -r sklearn_ftm tests setup.py pyproject.toml README.md LICENSE* build/sanitize
	rm -f build/sanitize/sklearn_ftm/_engine/*.so
	SKLEARN_FTM_CHECKED=1 CC=gcc CFLAGS="$(SANITIZERS)" LDFLAGS="$(SANITIZERS)" \
		$(BIN)/pip install -q --no-deps --target build/sanitize/site ./build/sanitize
	cd build/sanitize && rm -r sklearn_ftm && \
		PYTHONPATH=site LD_PRELOAD="$$(gcc -print-file-name=libasan.so)" ASAN_OPTIONS=detect_leaks=0 \
		$(abspath $(BIN))/python -m pytest -n 2 $(KERNEL_TESTS)

# Each builds and tests a copy of the checkout in an environment of its own: see doc/platforms.md.
$(PLATFORM_TESTS): test-%:
	KERNEL_TESTS="$(KERNEL_TESTS)" .ci/platforms/$*.sh

clean:
	rm -rf build dist doc/auto_examples doc/generated $(VENV) sklearn_ftm/_engine/*.so

$(VENV)/pyvenv.cfg:
	$(PYTHON) -m venv $(VENV)

$(VENV)/built: $(VENV)/pyvenv.cfg pyproject.toml setup.py $(ENGINE)
	$(BIN)/pip install -q -e .
	touch $@

# Asking pip for the extra itself would compile the package again.
$(VENV)/extra-%: $(VENV)/built
	$(BIN)/python -c "from importlib.metadata import requires; \
		print(*(r.split(';')[0] for r in requires('sklearn-ftm') if r.endswith('\"$*\"')), sep='\n')" > $@.txt
	$(BIN)/pip install -q -r $@.txt
	touch $@
