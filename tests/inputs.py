"""Small inputs for tests."""

import shlex
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd

ROOT = Path(__file__).parents[1]
PENGUINS = ROOT / "sample_data" / "penguins.csv"
COMMAND = [sys.executable, "-m", "mstcluster"]
ENGINES = ["memory", "dask"]
DASK = "--engine", "dask"
UNSCALED = "--scale", "none"


def text_file(content, name="in.csv"):
    """` / ` separates lines."""
    Path(name).write_bytes((content.replace(" / ", "\n") + "\n").encode())
    return name


def column(*values, name="in.csv"):
    return text_file(" / ".join(["x", *map(str, values)]), name)


def table(points, name="in.parquet", **more):
    frame = pd.DataFrame(points).add_prefix("x").assign(**more)
    if name.endswith(".parquet"):
        frame.to_parquet(name)
    else:
        frame.to_csv(name, index=False)
    return name


def blobs(rng, rows, columns, k, spread=20.0):
    """Points, and the blob that each is from."""
    truth = rng.integers(k, size=rows)
    return rng.normal(size=(rows, columns)) + spread * rng.normal(size=(k, columns))[truth], truth


def tied(rng, rows, columns, values=5):
    """Small integers: full of ties and duplicates, and exact in floating point."""
    return rng.integers(values, size=(rows, columns)).astype(float)


def distinct(points):
    return points[np.sort(np.unique(points, axis=0, return_index=True)[1])]


def same_groups(a, b):
    return np.array_equal(pd.factorize(np.asarray(a))[0], pd.factorize(np.asarray(b))[0])


def centers_of(report):
    return np.array([list(cluster["center"].values()) for cluster in report["clusters"]])


def sizes_of(report):
    return [cluster["size"] for cluster in report["clusters"]]


def written(name):
    """A table that the command wrote, whether one file or a folder of parts."""
    paths = sorted(Path(name).glob("part-*")) if Path(name).is_dir() else [Path(name)]
    if ".parquet" in paths[0].suffixes:
        return pd.concat(map(pd.read_parquet, paths), ignore_index=True)
    frames = (pd.read_csv(path, dtype=str, keep_default_na=False) for path in paths)
    return pd.concat(frames, ignore_index=True)


def shell(line, **details):
    line = line.replace("mstcluster", shlex.join(COMMAND))
    words = ["bash", "-o", "pipefail", "-c", line]
    return subprocess.run(words, capture_output=True, timeout=120, **details)


def names():
    return sorted(path.name for path in Path().iterdir())


def process(*words, **details):
    return subprocess.run([*COMMAND, *map(str, words)], capture_output=True, timeout=120, **details)
