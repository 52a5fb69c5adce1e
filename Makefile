PYTHON ?= python3
# The releases of the dependencies to use: locked, newest or lowest. Each has its own environment.
RELEASES ?= locked
VENV := $(patsubst %-locked,%,.venv-$(RELEASES))
BIN := $(VENV)/bin

EVERYTHING := -e '.[dask,sklearn]' --group dev
locked := -e . -r requirements.lock
newest := $(EVERYTHING)
lowest := $(EVERYTHING) --group s3 --resolution lowest-direct

.PHONY: demo test promises floors wheels lint bench docs lock clean

demo: $(VENV)/ready
	mkdir -p build
	$(BIN)/mstcluster cluster sample_data/penguins.csv -k 3 -o build/penguins.csv

test: $(VENV)/ready
	$(BIN)/pytest -q -rs

# Drawn tables and options against the manual's promises. `make test` runs the first hundred or so.
promises: $(VENV)/ready
	MSTCLUSTER_CASES=$(or $(CASES),5000) $(BIN)/pytest -q tests/test_promises.py

# The oldest releases that pyproject.toml allows have wheels only for the oldest Python.
floors:
	$(MAKE) test RELEASES=lowest PYTHON=python3.11

wheels: $(VENV)/ready
	$(BIN)/python .ci/wheels.py

lint: $(VENV)/ready
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# make bench DATA=folder ONLY="lloyd tree"
bench: $(VENV)/peers
	$(BIN)/python -m benchmarks $(if $(DATA),--data "$(DATA)") $(ONLY)

docs: $(VENV)/ready
	$(BIN)/python tests/reference_page.py > docs/options.md
	$(BIN)/mstcluster seed sample_data/deliveries.parquet -k 25 --plot docs/tree.png -o /dev/null -q
	mkdir -p build
	$(BIN)/mstcluster cluster sample_data/penguins.csv -k 3 --names 0=Small,1=Large,2=Long-billed \
		--report build/segments.html -o /dev/null -q
	chromium --headless --disable-background-networking $(if $(filter 0,$(shell id -u)),--no-sandbox) \
		--hide-scrollbars --window-size=1000,820 --screenshot=docs/report.png build/segments.html

lock: $(BIN)/uv
	$(BIN)/uv pip compile -q pyproject.toml --universal --python-version 3.11 --all-extras \
		--group dev --group s3 --no-header --no-annotate -o requirements.lock

clean:
	rm -rf .venv .venv-* build

$(BIN)/uv:
	$(PYTHON) -m venv $(VENV)
	$(BIN)/pip install -q uv

$(VENV)/ready: pyproject.toml requirements.lock | $(BIN)/uv
	$(BIN)/uv pip install -q --compile-bytecode --python $(VENV) $($(RELEASES))
	touch $@

$(VENV)/peers: $(VENV)/ready benchmarks/requirements.txt
	$(BIN)/pip install -q -c requirements.lock -r benchmarks/requirements.txt
	touch $@
