PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
HOST ?= 127.0.0.1
PORT ?= 8080

.PHONY: run test test-tools lint

# The shell reads URL from the environment, so nothing in it is taken for shell syntax.
run: export SITE_URL := $(value URL)
run: $(VENV)/.run
	@exec $(BIN)/silkline up --host "$(HOST)" --port "$(PORT)" "$${SITE_URL:---sample}"

test: $(VENV)/.test
	$(BIN)/python -m pytest --numprocesses 3 --dist loadfile $(ARGS)

# What the specification and accessibility checks need, from npm. Without it they are skipped.
test-tools: $(VENV)/.test
	$(BIN)/python -m tests.specification
	npm install --prefix .cache/axe --ignore-scripts --no-audit --no-fund --loglevel=error axe-core@4.14.1

lint: $(VENV)/.lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(0 if sys.version_info >= (3, 11) else "Silkline needs Python 3.11 or newer: make PYTHON=python3.11")'
	$(PYTHON) -m venv $(VENV)

$(VENV)/.run: requirements.txt pyproject.toml | $(BIN)/pip
	@echo "Installing Silkline into $(VENV), which takes a minute."
	$(BIN)/pip install --quiet --editable .
	@touch $@

$(VENV)/.test $(VENV)/.lint: requirements.txt pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable ".[test,lint]"
	@touch $(VENV)/.run $(VENV)/.test $(VENV)/.lint
