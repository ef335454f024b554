# Every target sets up what it needs: a virtual environment, WordNet and the embedding model.
PYTHON ?= python3
VENV ?= .venv
BIN = $(VENV)/bin
WITHOUT_TORCH = $(addprefix tests/,cli drawing lexicon loaders parsers service store)

.PHONY: run test test-lowest lint bench docs

run: $(VENV)/.ready
	$(BIN)/scenebase serve examples $(ARGS)

test: $(VENV)/.test-ready
	$(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist worksteal $(ARGS)

# The same on the lowest versions that pyproject.toml allows, without the tests that train.
test-lowest: $(VENV)/.ready
	$(BIN)/pip install --quiet uv
	$(BIN)/uv venv --quiet --clear build/lowest
	$(BIN)/uv pip compile --quiet --resolution lowest-direct pyproject.toml -o build/lowest.txt
	$(BIN)/uv pip install --quiet --python build/lowest -r build/lowest.txt --editable '.[test]'
	build/lowest/bin/pytest --numprocesses auto $(or $(ARGS),$(WITHOUT_TORCH))

lint: $(VENV)/.test-ready
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: $(VENV)/.test-ready
	$(BIN)/pip install --quiet --editable '.[bench]'
	$(BIN)/python -m benchmarks $(ARGS)

# Rewrites the parts of the docs that are made from the code.
docs: $(VENV)/.test-ready
	$(BIN)/python -m tests.docs.generated

$(VENV)/.ready: pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(BIN)/pip install --quiet --editable .
	$(BIN)/python -m compileall -q scenebase
	$(BIN)/python -c 'import scenebase.lexicon; scenebase.lexicon.prepare()'
	touch $@

# The scorers that tests compare with go in bare: their own requirements hold NumPy back.
$(VENV)/.test-ready: $(VENV)/.ready
	$(BIN)/pip install --quiet --editable '.[train,test,lint]'
	$(BIN)/pip install --quiet --no-deps factualscenegraph==0.7.3 sgbench==1.0.0 tabulate tifffile
	touch $@
