PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin

.PHONY: demo test perf perf-gpu docs

demo: $(VENV)/.base
	$(BIN)/contam demo

test: $(VENV)/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/pytest

# CORPUS is a folder of Pile-format shards, and BENCHMARK a JSON Lines file of questions. Both are optional.
perf: $(VENV)/.dev
	$(BIN)/python perf/commands.py $(if $(CORPUS),--corpus $(CORPUS)) $(if $(BENCHMARK),--benchmark $(BENCHMARK))

# Installs nothing, so that it runs with no network, on whichever PyTorch is there. DEVICE=cpu rehearses it.
perf-gpu:
	PYTHONPATH=. $(firstword $(wildcard $(BIN)/python) $(PYTHON)) perf/model_gpu.py $(if $(DEVICE),--device $(DEVICE))

docs: $(VENV)/.dev
	$(BIN)/python tools/make_reference.py

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.base: pyproject.toml | $(BIN)/python
	$(BIN)/pip install --quiet --editable .
	touch $@

$(VENV)/.dev: pyproject.toml | $(BIN)/python
	$(BIN)/pip install --quiet --editable '.[dev]'
	touch $@
