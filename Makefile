PYTHON ?= python3
BIN := .venv/bin
PYTEST := $(BIN)/python -m pytest --numprocesses 2 --dist worksteal
CATALOGS := $(patsubst %.po,%.mo,$(wildcard pulshealth/locale/*/LC_MESSAGES/django.po))

# Babel writes a catalog even when it finds a fault in it.
.DELETE_ON_ERROR:
.PHONY: run install catalogs demo test test-slow lint translations pin-release

run: install
	@exec $(BIN)/python manage.py serve

install: .venv/.installed catalogs

catalogs: $(CATALOGS)

# The demo never sees the real store, whatever the environment or .env says.
demo: export PULS_DATA_DIR := $(CURDIR)/.demo
demo: export DATABASE_URL :=
demo: export PULS_BACKUP_KEEP := 0
demo: install
	@test -e .demo/filled || { rm -rf .demo && $(BIN)/python manage.py demo && touch .demo/filled; }
	@exec $(BIN)/python manage.py serve

test: .venv/.installed-dev catalogs
	$(PYTEST) -m "not slow" $(ARGS)

test-slow: .venv/.installed-dev catalogs
	$(PYTEST) -m slow $(ARGS)

lint: .venv/.installed-dev catalogs
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-logo
	$(BIN)/python -m django makemigrations --check --dry-run --settings tests.settings

translations: .venv/.installed-dev
	$(BIN)/python -m tools.catalogs

# make pin-release COMMIT=abc1234 TEST_DATABASE_URL=postgres://...
pin-release: .venv/.installed-dev
	$(BIN)/python -m tests.releases.pin "$(COMMIT)" "$(TEST_DATABASE_URL)"

%.mo: %.po | .venv/.installed
	$(BIN)/pybabel --quiet compile --input-file $< --output-file $@

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit("Python 3.11 or newer is needed: try make PYTHON=python3.11" if sys.version_info < (3, 11) else 0)'
	$(PYTHON) -m venv .venv

.venv/.installed: requirements.txt requirements-build.txt | $(BIN)/python
	$(BIN)/python -m pip install --quiet --requirement requirements.txt --requirement requirements-build.txt
	@touch $@

.venv/.installed-dev: requirements-dev.txt .venv/.installed
	$(BIN)/python -m pip install --quiet --requirement requirements-dev.txt
	@touch $@
