PYTHON ?= python3
export PATH := $(CURDIR)/.venv/bin:$(PATH)

.PHONY: run test test-all lint

run: .venv/installed
	@test -e .git || git init --quiet
	.venv/bin/dvc repro
	@.venv/bin/bearing-rul results --format table

test: .venv/installed
	.venv/bin/python -m pytest -n 2 -m "not slow"

test-all: .venv/installed
	.venv/bin/python -m pytest -n 2

lint: .venv/installed
	.venv/bin/ruff check .
	.venv/bin/ruff format --check .
	.venv/bin/mypy
	.venv/bin/lint-imports

.venv/installed: requirements.lock pyproject.toml
	$(PYTHON) -m venv .venv
	.venv/bin/python -m pip install --quiet -r requirements.lock
	.venv/bin/python -m pip install --quiet --no-deps --editable .
	touch $@
