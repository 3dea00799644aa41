# Each target sets up what it needs in .venv. `make PYTHON=python3.13 test` chooses the Python.
PYTHON ?= python3
BIN := .venv/bin
# Without cached bytecode, each start compiles all of the Hy source again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo test lint coverage

demo: .venv/has-core
	$(BIN)/qo demo

test: .venv/has-dev
	$(BIN)/pytest -n 2

# `make lint FILES="quasiopt/trees tests/brute.hy"` checks only those.
lint: .venv/has-dev
	$(BIN)/hy -m tools.lint $(FILES)

coverage: .venv/has-dev
	$(BIN)/python -m coverage run -m pytest
	$(BIN)/python -m coverage report

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/has-core: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

.venv/has-dev: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable ".[dev]"
	touch $@ .venv/has-core
