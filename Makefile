PYTHON ?= python3
PROFILE ?= apptainer
BIN := .venv/bin
PYTEST := $(BIN)/pytest --numprocesses 2 --dist loadgroup --no-loadscope-reorder

.PHONY: demo test lint install nf-test test-slow test-images test-slurm

install: .venv/installed

.venv/installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint constraints.txt --editable '.[all,qc,dev]'
	touch $@

demo: install
	$(BIN)/txinfer demo -o demo

test: install
	$(PYTEST)

test-slow: install
	$(PYTEST) -m slow

nf-test: install .nf-test/fixtures
	nf-test test $(NF_TEST_FLAGS)

.nf-test/fixtures: tests/nf-test/fixtures.py $(shell find src -name '*.py')
	rm -rf $@ $@.partial
	$(BIN)/python tests/nf-test/fixtures.py $@.partial
	mv $@.partial $@

test-images: install
	TXINFER_TEST_PROFILE=$(PROFILE) $(PYTEST) -m 'not (without_images or slurm)' tests/nextflow

test-slurm: install
	$(BIN)/pytest -m slurm tests/nextflow

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
