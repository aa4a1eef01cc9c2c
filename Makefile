PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/installed
RUNNABLE := .venv/runnable

.PHONY: demo check test lint install

demo: $(RUNNABLE)
	$(BIN)/webmine demo

# The test workers fill the cores already, so further threads for arithmetic would only spin.
check test: export OMP_NUM_THREADS = 1
check test: export OPENBLAS_NUM_THREADS = 1
# Each module is compiled once, and not by every process that imports it.
unexport PYTHONDONTWRITEBYTECODE

check: lint
	$(BIN)/pytest -n 2 --dist loadfile -m "not slow"

test: $(INSTALLED)
	$(BIN)/pytest -n 3 --dist loadfile --no-loadscope-reorder

lint: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy webmine spiders pipelines
	$(BIN)/lint-imports

install: $(INSTALLED)

$(INSTALLED): requirements.txt pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet -r requirements.txt
	touch $@ $(RUNNABLE)

# The same versions, without the extras and the developers' tools.
$(RUNNABLE): requirements.txt pyproject.toml
	$(PYTHON) -m venv .venv
	grep -v '^-e' requirements.txt > .venv/pins.txt
	$(BIN)/pip install --quiet --constraint .venv/pins.txt --editable .
	touch $@
