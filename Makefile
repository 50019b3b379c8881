PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet
# Parallel tests already fill the cores.
ONE_THREAD := OPENBLAS_NUM_THREADS=1 OMP_NUM_THREADS=1
PYTEST := -m pytest -q -n auto --maxprocesses 4 --dist loadscope
LIBRARY_TESTS := tests/formula tests/model tests/inference tests/selection tests/display \
	tests/tables tests/plot tests/explanation tests/reference tests/test_fit.py
# The notebooks that are stored with their outputs.
STORED := notebooks/*.ipynb notebooks/assignments notebooks/project
JOBS ?= 2

.PHONY: lab test lint verify sweeps lowest notebooks slides book bench

lab: .venv/has-lab
	$(BIN)/lmteach start my-course

# mypy uses one core, so it runs beside the notebooks. Each of their kernels imports lmteach.
test: .venv/has-test
	$(BIN)/python -m compileall -q lmteach
	$(MAKE) --jobs 2 lint verify
	$(ONE_THREAD) $(BIN)/python $(PYTEST)

lint: .venv/has-test
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

verify: .venv/has-test
	$(ONE_THREAD) $(BIN)/lmteach verify --jobs $(JOBS) $(STORED)

sweeps: .venv/has-test
	$(ONE_THREAD) $(BIN)/python $(PYTEST) -m sweep

lowest: .venv/has-test
	rm -rf build/lowest
	$(BIN)/uv venv --quiet --python 3.11 build/lowest
	$(BIN)/uv pip install --quiet --python build/lowest --resolution lowest-direct --editable ".[pytest]"
	$(ONE_THREAD) build/lowest/bin/python $(PYTEST) $(LIBRARY_TESTS)

notebooks: .venv/has-test
	$(BIN)/python scripts/build_glossary.py
	$(ONE_THREAD) $(BIN)/lmteach verify --update --jobs $(JOBS) $(STORED)

slides: .venv/has-book
	$(ONE_THREAD) $(BIN)/lmteach verify --jobs $(JOBS) notebooks/lectures notebooks/tutorials
	$(ONE_THREAD) $(BIN)/python scripts/check_slides.py

book: .venv/has-book
	$(BIN)/python scripts/build_book.py

bench: .venv/has-bench
	env -u OPENBLAS_CORETYPE -u OPENBLAS_L2_SIZE $(BIN)/python -m benchmarks $(ONLY)

# The version is checked first, so that no environment of an old Python is left behind.
$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11))' || { \
		echo "lmteach requires a different Python than $(PYTHON): 3.11 or later."; \
		echo "Install one, and name it, as in: make $(or $(MAKECMDGOALS),lab) PYTHON=python3.13"; \
		exit 1; } >&2
	$(PYTHON) -m venv .venv

# The stored outputs are those of the pinned versions, so the tests take no others.
.venv/has-%: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) --constraint constraints.txt --editable ".[$*]"
	touch $@

# A reader's Python may be newer than the pins, or their machine may have no wheels of them.
.venv/has-lab .venv/has-book: .venv/has-%: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) --only-binary :all: --constraint constraints.txt --editable ".[$*]" 2>/dev/null \
		|| $(INSTALL) --prefer-binary --editable ".[$*]"
	touch $@
