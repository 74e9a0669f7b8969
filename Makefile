# Every target sets up what it needs in .venv.
PYTHON ?= $(shell command -v python3.11 || echo python3)
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check -c constraints.txt

.PHONY: install demo test lint faults bench queues

install: .venv/installed

demo: .venv/installed
	$(BIN)/modgate demo

test: .venv/installed-dev
	$(BIN)/pytest -q -n auto

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

faults: .venv/installed-dev
	$(BIN)/python -m benchmarks.faults

bench: .venv/installed-dev
	$(BIN)/python -m benchmarks

queues: .venv/installed-dev
	$(BIN)/python -m benchmarks.queues

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) -e .
	touch $@

.venv/installed-dev: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) -e '.[dev]'
	touch $@ .venv/installed
