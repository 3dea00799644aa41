# Each target sets up what it needs in .venv. `make PYTHON=python3.13 test` chooses the Python.
PYTHON ?= python3
BIN := .venv/bin
# Without cached bytecode, each start compiles all of the Hy source again.
unexport PYTHONDONTWRITEBYTECODE
LOWEST-TESTS := tests/project/test_laws.hy tests/project/test_transcripts.hy tests/released tests/tables \
	tests/modelling/test_importing.hy tests/exports/test_estimators.hy tests/merging/test_voting.hy tests/games/test_arenas.hy

.PHONY: demo test test-lowest lint coverage

demo: .venv/has-core
	$(BIN)/qo demo

test: .venv/has-dev
	$(BIN)/pytest -n 2

# The tests that lean most on other libraries, with each at the lowest version that pyproject.toml declares.
test-lowest: build/lowest/has-dev
	build/lowest/bin/pytest -n 2 $(LOWEST-TESTS)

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

build/lowest/has-dev: pyproject.toml
	$(PYTHON) -m venv --clear build/lowest
	sed -n '/^\[project\]/,/^\[project.scripts\]/p' pyproject.toml | grep -oE '"[a-z][a-z-]*[>~]=[0-9.]+' \
		| sed -E 's/"//; s/[>~]=/==/' >build/lowest/constraints.txt
	build/lowest/bin/python -m pip install --quiet --constraint build/lowest/constraints.txt --editable ".[dev]"
	touch $@
