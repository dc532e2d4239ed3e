PYTHON ?= python3
BIN := .venv/bin
# DIR reaches the shell as data, so any folder name is safe.
export GARDEN_DIR := $(value DIR)

.PHONY: install run test lint screenshots bench

install: .venv/installed

.venv/installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint constraints.txt --editable ".[dev]"
	$(BIN)/python -m compileall -q core garden_app
	touch $@

run: install
	@$(BIN)/garden $${GARDEN_DIR:+"$$GARDEN_DIR"}

test: install
	$(BIN)/pytest

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

screenshots: install
	$(BIN)/python tests/screenshots.py screenshots

bench: install
	$(BIN)/python tests/benchmarks/run.py $(ARGS)
