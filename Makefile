PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
SAMPLE := sample_data/itsyourturn
# The tests' frames are tiny, and threads would only contend with the other test processes.
PYTEST := POLARS_MAX_THREADS=1 $(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist loadgroup

.PHONY: demo test test-all test-lowest lint lab bench clean

demo: $(VENV)/.with-core
	$(BIN)/ladder-audit standings $(SAMPLE) --rules itsyourturn
	@# The sample has breaches planted in it, and finding them is this target's success.
	$(BIN)/ladder-audit audit $(SAMPLE) --rules itsyourturn --fail-on never
	@mkdir -p build
	$(BIN)/ladder-audit chart $(SAMPLE) --rules itsyourturn -o build/trajectory.png

test: $(VENV)/.with-test
	$(PYTEST) -m "not slow"

test-all: $(VENV)/.with-test
	$(PYTEST)

# All the tests, in an environment of its own, on the lowest version of each dependency that pyproject.toml allows.
test-lowest:
	@mkdir -p build
	sed -nE 's/^  "([a-z0-9-]+)(\[.*\])?>=(.*)",$$/\1==\3/p' pyproject.toml > build/lowest.txt
	$(MAKE) test-all VENV=build/lowest PIP_OPTIONS="--constraint build/lowest.txt"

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
	$(BIN)/python -m pip install --quiet --disable-pip-version-check $(PIP_OPTIONS) --editable '.$(if $(filter core,$*),,[$*])'
	@touch $@
