# Each target installs what it needs into .venv, at the versions in constraints.txt.
PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin

.PHONY: demo test lint wheel-check benchmark

demo: $(VENV)/core.installed
	$(BIN)/fenlei demo
	@echo "First put fenlei on your PATH with: . $(BIN)/activate"

test: $(VENV)/dev.installed
	$(BIN)/pytest -n auto --maxprocesses 4 --dist loadfile

lint: $(VENV)/dev.installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

wheel-check: $(BIN)/pip
	.ci/wheel-check $(BIN)/python

benchmark: $(if $(DATA),$(VENV)/dev.installed $(VENV)/peers.installed)
	$(if $(DATA),,$(error Name the folder of public data: make benchmark DATA=FOLDER [SUITES=...]))
	$(BIN)/python benchmarks/run.py "$(DATA)" $(SUITES)

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Needs Python 3.11 or newer: make PYTHON=python3.11")'
	$(PYTHON) -m venv $(VENV)

$(VENV)/%.installed: pyproject.toml constraints.txt | $(BIN)/pip
	$(BIN)/pip install --quiet --disable-pip-version-check -c constraints.txt -e ".$(if $(filter core,$*),,[$*])"
	@touch $@
