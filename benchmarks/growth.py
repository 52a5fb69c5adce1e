"""Inputs whose cost could grow faster than their size, each at one and at ten times the size."""

import gzip
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.harness import MSTCLUSTER, Place, best_command, blobs, command, heading, ratio, row

rng = np.random.default_rng(0)


def weighted_tree(place: Place, rows: int) -> list:
    frame = pd.DataFrame(blobs(rows, 2, 10), columns=["x", "y"]).assign(w=rng.random(rows))
    frame.to_parquet(path := place.scratch / "weighted.parquet")
    options = "-a tree --cut balanced --weights w --sample-size all"
    return ["cluster", path, "-k", 10, *options.split()]


def tied_ranks(place: Place, rows: int) -> list:
    levels = pd.DataFrame(rng.integers(10, size=(rows, 5))).add_prefix("c")
    levels.to_parquet(path := place.scratch / "levels.parquet")
    return ["cluster", path, "-a", "rank-order", "--categorical", "c*", "--scale", "standard"]


def names_in_another_case(place: Place, columns: int) -> list:
    frame = pd.DataFrame(rng.random((50, columns))).add_prefix("x")
    frame.to_csv(path := place.scratch / "wide.csv", index=False)
    command(place, MSTCLUSTER, "cluster", path, "-k", 2, "--save-model", "model.json")
    frame.rename(columns=str.upper).to_csv(path, index=False)
    return ["predict", path, "--model", "model.json"]


def text_columns(place: Place, columns: int) -> list:
    frame = pd.DataFrame(rng.choice(["red", "green", "x1"], (20, columns))).add_prefix("t")
    frame.assign(x=rng.random(20)).to_csv(path := place.scratch / "text.csv", index=False)
    return ["cluster", path, "-k", 2]


def small_parts(place: Place, count: int) -> list:
    (folder := place.scratch / f"parts{count}").mkdir(exist_ok=True)
    for number in range(count):
        pd.DataFrame(rng.random((10, 3))).add_prefix("x").to_csv(
            folder / f"{number}.csv", index=False
        )
    return ["cluster", folder, "-k", 3]


def small_parts_on_dask(place: Place, count: int) -> list:
    return [*small_parts(place, count), "--engine", "dask"]


def blank_lines(place: Place, lines: int) -> list:
    path = Path(place.scratch, "blank.csv.gz")
    path.write_bytes(gzip.compress(b"x,y\n1,2\n2,1\n9,8\n" + b"\n" * lines))
    return ["cluster", path, "-k", 2]


CASES = (
    ("`-a tree --cut balanced --weights`, all of {:,} rows", weighted_tree, 20_000),
    ("`-a rank-order` on five categories, {:,} rows", tied_ranks, 800),
    ("`predict` on {:,} columns named in another case", names_in_another_case, 2000),
    ("20 rows of {:,} text columns", text_columns, 9000),
    ("{:,} parts of 10 rows", small_parts, 500),
    ("{:,} parts of 10 rows, on Dask", small_parts_on_dask, 500),
    ("three rows and {:,} blank lines, gzipped", blank_lines, 1_600_000),
)


def awkward_inputs(place: Place) -> None:
    heading("Awkward inputs", "input", "seconds", "at ten times the size", "growth")
    for name, make, size in CASES:
        once, tenfold = (
            best_command(place, MSTCLUSTER, *make(place, n)).seconds for n in (size, 10 * size)
        )
        row(name.format(size), once, tenfold, ratio(tenfold / once))
