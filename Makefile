# Each target sets up what it needs in .venv, given only Python 3.15 or later.
#   make demo     learn Catalan from its words alone
#   make test     run the tests; those that compare with pynini need `make pynini` to succeed
#   make lint     check style, types and the direction of imports
#   make bench    time every command beside its peers (options in BENCH="...")
#   make pynini   install pynini, which has no build for Python 3.15, under Python 3.14

PYTHON ?= $(firstword $(shell for python in python3 python3.15 python; \
	do $$python -c 'import sys; sys.exit(sys.version_info < (3, 15))' 2>/dev/null && echo $$python && break; done))
PYNINI_BASE_PYTHON ?= python3.14
VENV ?= .venv
BIN := $(VENV)/bin
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check --editable

.PHONY: demo test lint bench pynini

demo: $(VENV)/mdlc.installed
	$(BIN)/mdlc learn examples/catalan/start.mdl examples/catalan/corpus.txt

test: $(VENV)/tests.installed
	@$(MAKE) --silent pynini || echo "pynini is not installed, so the comparisons with it are skipped"
	@# The tests start mdlc hundreds of times, and PYTHONDONTWRITEBYTECODE would slow each start.
	$(BIN)/python -m compileall -q mdlc
	$(BIN)/python -m pytest --numprocesses auto --maxprocesses 4 --dist worksteal $(TESTS)

lint: $(VENV)/tests.installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

pynini: $(VENV)/pynini.installed

bench: $(VENV)/tests.installed pynini
	$(BIN)/python -m tests.benchmarks.speed $(BENCH)

$(BIN)/pip:
	@test -n "$(PYTHON)" || { echo "mdlc needs Python 3.15 or later: make PYTHON=/path/to/python"; exit 1; }
	$(PYTHON) -m venv $(VENV)

$(VENV)/mdlc.installed: pyproject.toml | $(BIN)/pip
	@echo "Installing mdlc in $(VENV)"
	$(INSTALL) .
	@touch $@

$(VENV)/tests.installed: pyproject.toml | $(BIN)/pip
	@echo "Installing mdlc and its test tools in $(VENV)"
	$(INSTALL) ".[test]"
	@touch $@ $(VENV)/mdlc.installed

# PyPI has wheels for x86-64 Linux only; conda-forge has builds for other platforms.
$(VENV)/pynini.installed: | $(BIN)/pip
	@echo "Installing pynini in $(VENV)/pynini"
	{ $(PYNINI_BASE_PYTHON) -m venv --clear $(VENV)/pynini && $(VENV)/pynini/bin/python -m pip install \
		--quiet --disable-pip-version-check --only-binary :all: "pynini>=2.1.7"; } || \
	{ rm -rf $(VENV)/pynini && micromamba create --yes --quiet --prefix $(abspath $(VENV))/pynini \
		--channel conda-forge "pynini>=2.1.7"; }
	@touch $@
