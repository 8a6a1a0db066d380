PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test lint stub

demo: .venv/.installed
	$(BIN)/firth demo

test: .venv/.installed-dev
	$(BIN)/python -m compileall -q src  # Once, and not in each process that the tests start.
	$(BIN)/pytest -n auto --maxprocesses 4 --dist loadfile --no-loadscope-reorder

lint: .venv/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

stub: .venv/.installed-dev
	$(BIN)/python scripts/write_stub.py

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/.installed: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

.venv/.installed-dev: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable ".[dev]"
	touch $@ .venv/.installed
