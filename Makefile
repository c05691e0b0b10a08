# Each target installs what it needs into .venv, at the versions in constraints.txt.
VENV ?= .venv
ifeq ($(OS),Windows_NT)
PYTHON ?= py
SCRIPTS := Scripts
ACTIVATE := $(VENV)\Scripts\activate
else
PYTHON ?= python3
SCRIPTS := bin
ACTIVATE := . $(VENV)/bin/activate
endif
BIN := $(VENV)/$(SCRIPTS)
RUN := "$(BIN)/python" -m
LOWEST := $(VENV)/lowest

# What the lowest versions are tried on: the tests that lean on other libraries.
LOWEST_TESTS ?= tests/demo tests/formats/documents tests/formats/marc tests/formats/test_writers.py tests/report \
	tests/features/embedding tests/prediction/test_folder.py tests/search tests/server/test_app.py \
	tests/sklearn tests/store

.PHONY: demo test lint messages docs site lowest wheel-check benchmark
.DELETE_ON_ERROR:

demo: $(VENV)/core.installed
	$(RUN) fenlei demo
	$(info To put fenlei on your PATH afterwards, run: $(ACTIVATE))

test: $(VENV)/dev.installed
	$(RUN) pytest -n auto --maxprocesses 4 --dist loadfile

lint: $(VENV)/dev.installed
	$(RUN) ruff check .
	$(RUN) ruff format --check .
	$(RUN) mypy
	"$(BIN)/lint-imports"

messages: $(VENV)/dev.installed
	"$(BIN)/python" tests/support/catalogue.py

docs: $(VENV)/dev.installed
	"$(BIN)/python" tests/support/manual.py
	$(MAKE) site

site: $(VENV)/docs.installed
	$(RUN) mkdocs build --strict

lowest: $(VENV)/dev.installed
	$(RUN) uv venv --quiet --clear --python "$(BIN)/python" "$(LOWEST)"
	$(RUN) uv pip install --quiet --python "$(LOWEST)" --resolution lowest-direct -r pyproject.toml --extra all
	$(RUN) uv pip install --quiet --python "$(LOWEST)" -e ".[dev]"
	"$(LOWEST)/$(SCRIPTS)/python" -m pytest -q -n auto --maxprocesses 4 --dist loadfile $(LOWEST_TESTS)

wheel-check: $(VENV)/pyvenv.cfg
	bash .ci/wheel-check "$(BIN)/python"

benchmark: $(if $(DATA),$(VENV)/dev.installed $(VENV)/peers.installed)
	$(if $(DATA),,$(error Name the folder of public data: make benchmark DATA=FOLDER [SUITES=...]))
	"$(BIN)/python" benchmarks/run.py "$(DATA)" $(SUITES)

$(VENV)/pyvenv.cfg:
	@$(PYTHON) -c "import sys; sys.exit(sys.version_info < (3, 11) and 'Needs Python 3.11 or newer: make PYTHON=python3.11')"
	$(PYTHON) -m venv $(VENV)

$(VENV)/%.installed: pyproject.toml constraints.txt | $(VENV)/pyvenv.cfg
	$(RUN) pip install --quiet --disable-pip-version-check -c constraints.txt -e ".$(if $(filter core,$*),,[$*])"
	@echo done > "$@"
