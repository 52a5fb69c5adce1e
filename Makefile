PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test lint bench docs lock clean

demo: .venv/ready
	mkdir -p build
	$(BIN)/mstcluster cluster sample_data/penguins.csv -k 3 -o build/penguins.csv

test: .venv/ready
	$(BIN)/pytest -q

lint: .venv/ready
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# make bench DATA=folder ONLY="lloyd tree"
bench: .venv/peers
	$(BIN)/python -m benchmarks $(if $(DATA),--data "$(DATA)") $(ONLY)

docs: .venv/ready
	$(BIN)/python tests/reference_page.py > docs/options.md
	$(BIN)/mstcluster seed sample_data/deliveries.parquet -k 25 --plot docs/tree.png -o /dev/null -q

# Needs uv.
lock:
	uv pip compile -q pyproject.toml --universal --python-version 3.11 --all-extras --group dev \
		--group s3 --no-header --no-annotate -o requirements.lock

clean:
	rm -rf .venv build

.venv/ready: pyproject.toml requirements.lock
	$(PYTHON) -m venv .venv
	$(BIN)/pip install -q -r requirements.lock -e .
	touch $@

.venv/peers: .venv/ready benchmarks/requirements.txt
	$(BIN)/pip install -q -c requirements.lock -r benchmarks/requirements.txt
	touch $@
