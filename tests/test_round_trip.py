"""Random tables, written by four libraries as files, pipes and folders, come back cell for cell."""

import csv
import os
import threading
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal
from itertools import product
from pathlib import Path

import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet as pq
import pytest
from inputs import ENGINES

TEXTS = ["a", "NA", "é ü", 'say "hi"', "a,b", "a;b", "x\ny", "007", " pad ", "=1+1", "東京", "a\\b"]
MAKERS = {
    "id": lambda rng: int(rng.integers(2**53, 2**62)),
    "count": lambda rng: int(rng.integers(-9, 999)),
    "ratio": lambda rng: float(rng.normal() * 10.0 ** rng.integers(-9, 9)),
    "price": lambda rng: Decimal(int(rng.integers(10**18))).scaleb(-2),
    "note": lambda rng: TEXTS[rng.integers(len(TEXTS))],
    "zip": lambda rng: f"{rng.integers(9999):05}",
    "flag": lambda rng: bool(rng.integers(2)),
    "day": lambda rng: date(1, 1, 1) + timedelta(int(rng.integers(400_000, 3_000_000))),
    "time": lambda rng: datetime.fromtimestamp(int(rng.integers(2e15)) / 1e6, UTC),
    "tags": lambda rng: rng.integers(9, size=rng.integers(3)).tolist(),
}


def with_duckdb(cells, path):
    duckdb.connect().from_arrow(cells).query("t", f"COPY t TO '{path}'")


WRITERS = {
    ("pandas", "csv"): lambda t, path: t.to_pandas(types_mapper=pd.ArrowDtype).to_csv(path),
    ("pandas", "parquet"): lambda t, path: t.to_pandas(types_mapper=pd.ArrowDtype).to_parquet(path),
    ("polars", "csv"): lambda t, path: pl.from_arrow(t).write_csv(path),
    ("polars", "parquet"): lambda t, path: pl.from_arrow(t).write_parquet(path),
    ("duckdb", "csv"): with_duckdb,
    ("duckdb", "parquet"): with_duckdb,
    ("arrow", "csv"): pyarrow.csv.write_csv,
    ("arrow", "parquet"): pq.write_table,
}


def random_table(rng, kind):
    rows = int(rng.integers(9, 60))
    columns = {"x": rng.normal(size=rows)}
    for name in rng.permutation([n for n in MAKERS if n != "tags" or kind == "parquet"])[:6]:
        cells = [MAKERS[name](rng) for _ in range(rows)]
        columns[name] = pa.array(cells, mask=rng.random(rows) < rng.choice([0, 0.3]))
    return pa.table(columns)


def files_of(name):
    return sorted(Path(name).glob("part-*")) if Path(name).is_dir() else [Path(name)]


def rows_of(name):
    """Text as text, and Parquet as Python's values."""
    rows = []
    for path in files_of(name):
        if path.suffix == ".parquet":
            rows += [list(row.values()) for row in pq.read_table(path).to_pylist()]
        else:
            with path.open(newline="") as file:
                rows += list(csv.reader(file))[1:]
    return rows


def says_the_same(text, value):
    if value is None or isinstance(value, str):
        return text == (value or "")
    if isinstance(value, bool):
        return text == str(value).lower()
    if isinstance(value, date):
        return type(value).fromisoformat(text) == value
    return text == str(value) if isinstance(value, list) else Decimal(text) == Decimal(str(value))


def require_open_to_all(name, rows):
    paths = list(map(str, files_of(name)))
    if name.endswith(".csv"):
        readers = pd.read_csv, lambda path: pl.read_csv(path, infer_schema_length=None)
    else:
        readers = pd.read_parquet, pl.read_parquet
    for read in (*readers, lambda path: duckdb.connect().sql(f"FROM '{path}'").arrow().read_all()):
        assert sum(len(read(path)) for path in paths) == rows


@pytest.mark.parametrize(("writer", "kind"), WRITERS)
@pytest.mark.parametrize("shape", ["file", "pipe", "folder"])
@pytest.mark.parametrize("seed", range(2))
def test_rows_and_cells_survive(cli, writer, kind, shape, seed):
    rng = np.random.default_rng([seed, *f"{writer}{kind}{shape}".encode()])
    cells, source = random_table(rng, kind), "in" if shape == "folder" else f"in.{kind}"
    if shape == "folder":
        Path(source).mkdir()
        for number, rows in enumerate(np.array_split(np.arange(len(cells)), 3)):
            WRITERS[writer, kind](cells.take(rows), f"in/part-{number}.{kind}")
    else:
        WRITERS[writer, kind](cells, source)
    given, labels = rows_of(source), set()
    for engine, form in product(["memory"] if shape == "pipe" else ENGINES, ["csv", "parquet"]):
        name, path = f"{engine}.{form}", source
        if shape == "pipe":
            os.mkfifo(path := f"pipe-{form}")
            contents = Path(source).read_bytes()
            threading.Thread(target=Path(path).write_bytes, args=[contents], daemon=True).start()
        cli("cluster", path, "-k", 3, "-c", "x", "--engine", engine, "-o", name)
        found = rows_of(name)
        labels.add(tuple(int(row.pop()) for row in found))
        if form == kind:
            assert found == given
        else:
            texts, values = (given, found) if kind == "csv" else (found, given)
            for text_row, value_row in zip(texts, values, strict=True):
                assert all(map(says_the_same, text_row, value_row)), (text_row, value_row)
        require_open_to_all(name, len(cells))
    assert len(labels) == 1
