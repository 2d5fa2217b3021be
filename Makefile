PYTHON ?= python3
export PATH := $(CURDIR)/.venv/bin:$(PATH)

.PHONY: run test test-slow test-all lint bench

# The EMD compiles in the background, while the first stages leave a core idle.
run: .venv/installed
	@.venv/bin/python -c 'import bearing_rul; bearing_rul.decompose([0.0])' &
	@.venv/bin/python -m bearing_rul.runtime.git
	.venv/bin/python -m dvc repro
	@.venv/bin/bearing-rul results --format table

test: .venv/installed
	.venv/bin/python -m pytest -n 2 -m "not slow"

test-slow: .venv/installed
	.venv/bin/python -m pytest -n 2 -m slow

test-all: .venv/installed
	.venv/bin/python -m pytest -n 2

lint: .venv/installed
	.venv/bin/ruff check .
	.venv/bin/ruff format --check .
	.venv/bin/mypy
	.venv/bin/lint-imports

bench: run
	.venv/bin/python benchmarks/emd_speed.py
	.venv/bin/python benchmarks/csv_speed.py
	.venv/bin/python benchmarks/year_of_files.py
	.venv/bin/python benchmarks/features_speed.py
	.venv/bin/python benchmarks/training_speed.py
	.venv/bin/python benchmarks/scale.py
	.venv/bin/python benchmarks/general_speed.py
	.venv/bin/python benchmarks/whole_runs.py .

.venv/installed: requirements.lock pyproject.toml
	@"$(PYTHON)" -c 'import sys; sys.exit("needs Python 3.11 or later: make PYTHON=python3.11" if sys.version_info < (3, 11) else 0)'
	"$(PYTHON)" -m venv .venv
	.venv/bin/python -m pip install --quiet -r requirements.lock
	.venv/bin/python -m pip install --quiet --no-deps --editable .
	touch $@
