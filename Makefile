PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
SAMPLE := sample_data/itsyourturn

.PHONY: demo test lint lab bench clean

demo: $(VENV)/.with-core
	$(BIN)/ladder-audit standings $(SAMPLE) --rules itsyourturn
	@# The sample has breaches planted in it, and finding them is this target's success.
	$(BIN)/ladder-audit audit $(SAMPLE) --rules itsyourturn --fail-on never
	@mkdir -p build
	$(BIN)/ladder-audit chart $(SAMPLE) --rules itsyourturn -o build/trajectory.png

test: $(VENV)/.with-test
	@# The tests' frames are tiny, and threads would only contend with the other test processes.
	POLARS_MAX_THREADS=1 $(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist loadgroup

lint: $(VENV)/.with-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

lab: $(VENV)/.with-lab
	$(BIN)/jupyter lab notebooks

bench: $(VENV)/.with-lab
	$(BIN)/python benchmarks/speed.py

clean:
	rm -rf $(VENV) build

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Python 3.11 or later is needed: try make PYTHON=python3.12")'
	$(PYTHON) -m venv $(VENV)

# One marker for each extra in pyproject.toml; `core` is none of them.
$(VENV)/.with-%: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable '.$(if $(filter core,$*),,[$*])'
	@touch $@
