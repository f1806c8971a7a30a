PYTHON ?= python3
BIN := .venv/bin

.PHONY: setup demo test lint

demo: .venv/installed
	$(BIN)/rearing run demo

setup: .venv/installed
	$(BIN)/python scripts/get_spacy_model.py

test: setup
	$(BIN)/pytest -n auto --maxprocesses 4 --dist loadfile

lint: .venv/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

.venv/installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet -c constraints.txt -e ".[dev]"
	touch $@
