PYTHON ?= python3
BIN := .venv/bin

NPM := $(BIN)/python scripts/console.py

.PHONY: console demo test lint bench chaos

console: .venv/installed
	@$(BIN)/python scripts/console.py

demo: console
	@$(BIN)/rumbo demo

test: console
	@$(BIN)/python scripts/chromium.py
	$(NPM) run --silent test
	$(BIN)/pytest -n auto

lint: .venv/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-logo
	$(BIN)/python scripts/dead_code.py
	$(BIN)/python scripts/migrations.py check
	$(BIN)/python scripts/reference.py check
	$(BIN)/python scripts/sdks.py check
	$(BIN)/python scripts/workflows.py
	$(NPM) run --silent check
	$(NPM) --prefix ../sdk/typescript ci --silent --prefer-offline --ignore-scripts --include=dev
	$(NPM) --prefix ../sdk/typescript run --silent check

bench: console
	$(BIN)/python -m benchmarks $(ONLY)

chaos: .venv/installed
	$(BIN)/python -m benchmarks.chaos $(OPTIONS)

.venv/installed: pyproject.toml requirements.txt
	@$(PYTHON) -c 'import sys; sys.exit("Rumbo needs Python 3.11 or later: make PYTHON=..." if sys.version_info < (3, 11) else 0)'
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --disable-pip-version-check -r requirements.txt -e .
	touch $@

.PHONY: generated hooks release

generated: .venv/installed
	$(BIN)/python scripts/reference.py
	$(BIN)/python scripts/sdks.py

hooks: .venv/installed
	$(BIN)/pre-commit install

release: .venv/installed
	$(BIN)/cz bump --yes
	$(BIN)/pip wheel --quiet --no-deps --wheel-dir dist .
