PYTHON ?= python3
BIN := .venv/bin
# For test-lowest and test-newest: what pytest is given, and where their environments are kept.
TESTS ?= -n auto --maxprocesses 4 --dist loadfile
ENVS ?= .

.PHONY: setup demo test test-kills test-slurm test-install test-lowest test-newest gpu-check lint

demo: .venv/installed
	$(BIN)/rearing run demo

setup: .venv/installed
	$(BIN)/python scripts/get_spacy_model.py

test: setup
	$(BIN)/pytest -n auto --maxprocesses 4 --dist loadfile

test-kills: .venv/installed
	$(BIN)/python benchmarks/kills.py --kills 3 --aim trial train report
	$(BIN)/python benchmarks/kills.py --aim phases

# Needs root. Installs Debian's Slurm if it is missing.
test-slurm: .venv/installed
	scripts/with_slurm.sh $(BIN)/pytest tests/study/engine/cluster/test_real.py

test-install:
	PYTHON=$(PYTHON) scripts/check_install.sh

# Each installs several GB, with the torch that PyPI gives. For a part of the suite, add TESTS=tests/cli.
test-lowest: PYTHON = python3.11
test-lowest:
	scripts/check_versions.sh lowest $(PYTHON) $(ENVS)/.venv-lowest $(TESTS)

test-newest: PYTHON = python3.15
test-newest:
	scripts/check_versions.sh newest $(PYTHON) $(ENVS)/.venv-newest $(TESTS)

# Needs a GPU, and no network once .venv is there. It prints the table for benchmarks/README.md.
gpu-check: .venv/installed
	$(BIN)/python -c "import sys, torch; sys.exit(None if torch.cuda.is_available() else 'There is no GPU.')"
	$(BIN)/pytest -q tests/gpu
	$(BIN)/python benchmarks/gpu_speed.py

lint: .venv/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

.venv/installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet -c constraints.txt -e ".[dev]"
	touch $@
