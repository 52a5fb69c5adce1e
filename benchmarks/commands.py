"""Whole commands, from process start to exit."""

import shutil
import sys
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.harness import (
    MSTCLUSTER,
    Place,
    best_command,
    best_in_turns,
    blobs,
    command,
    heading,
    ratio,
    row,
    save,
)

K = 20


def script(name: str) -> tuple[str, Path]:
    return sys.executable, Path(__file__).parent / "scripts" / f"{name}.py"


def megabytes(run) -> str:
    return f"{run.peak_bytes / 1e6:,.0f} MB"


def whole_commands(place: Place) -> None:
    heading("Whole commands", "job", "peer", "mstcluster", "peer's time", "lead")

    def race(job: str, peer: str, ours: tuple, theirs: tuple) -> None:
        mine, other = best_in_turns(place, (MSTCLUSTER, *ours), theirs)
        row(job, peer, mine.seconds, other.seconds, ratio(other.seconds / mine.seconds))

    for rows, kind, peers in (
        (300, "csv", ["pandas"]),
        (1_000_000, "csv", ["pandas"]),
        (3_000_000, "csv", ["pandas", "polars"]),
        (3_000_000, "parquet", ["polars"]),
    ):
        source = save(blobs(rows, 8, K).round(6), place.scratch / f"{rows}.{kind}")
        k = min(K, rows // 60)
        for peer in peers:
            theirs = *script(f"cluster_{peer}"), source, f"theirs.{kind}", k
            race(f"cluster {rows:,} × 8, {kind}", peer, ("cluster", source, "-k", k), theirs)
    command(place, MSTCLUSTER, "cluster", "1000000.csv", "-k", K, "--save-model", "model.json")
    ours = "predict", "1000000.csv", "--model", "model.json", "-o", "ours.csv"
    race(
        "predict 1,000,000 × 8, csv",
        "pandas",
        ours,
        (*script("predict_pandas"), "1000000.csv", "theirs.csv", "model.json"),
    )
    labels = [pd.read_csv(place.scratch / name)["cluster"] for name in ("ours.csv", "theirs.csv")]
    assert labels[0].equals(labels[1]), "results differ"
    source = save(blobs(200_000, 8, K).round(6), place.scratch / "elbow.csv")
    race(
        "elbow 200,000 × 8, K to 30",
        "a loop over K",
        ("elbow", source, "--k-max", 30),
        (*script("elbow_loop"), source, 30),
    )


def start_up(place: Place) -> None:
    heading("Start-up", "job", "against", "mstcluster", "its time", "times as long")
    source = save(blobs(300, 8, 5).round(6), place.scratch / "small.csv")
    cold = command(
        place,
        MSTCLUSTER,
        "cluster",
        source,
        "-k",
        5,
        env={"MSTCLUSTER_CACHE_DIR": str(place.scratch / "empty")},
    )
    peer = best_command(place, *script("cluster_pandas"), source, "theirs.csv", 5)
    row(
        "first run, nothing compiled",
        "the pandas script",
        cold.seconds,
        peer.seconds,
        ratio(cold.seconds / peer.seconds),
    )
    python = sys.executable, "-c"
    ours, bare = best_in_turns(place, (MSTCLUSTER, "--help"), (*python, "import click"))
    row("--help", "import click", ours.seconds, bare.seconds, ratio(ours.seconds / bare.seconds))
    imports = *python, "import click, numba, numpy, pyarrow, rich.console"
    for small in (source, save(blobs(300, 8, 5), place.scratch / "small.parquet")):
        ours, bare = best_in_turns(place, (MSTCLUSTER, "cluster", small, "-k", 5), imports)
        times = ours.seconds, bare.seconds, f"{ours.seconds / bare.seconds:.2f}x"
        row(f"300 rows of {small.suffix[1:]}", "importing five libraries", *times)


def growth(place: Place) -> None:
    heading("Time and peak memory", "input", "options", "seconds", "memory")

    def measure(name: str, points: np.ndarray, kind: str, *runs: str) -> None:
        source = save(points, place.scratch / f"growth.{kind}")
        for words in runs:
            verb, *options = words.split()
            run = best_command(place, MSTCLUSTER, verb, source, *options)
            row(f"{name}, {kind}", f"`{words}`", run.seconds, megabytes(run))

    default = f"cluster -k {K}"
    for rows, columns in (500_000, 8), (5_000_000, 8), (500_000, 80):
        measure(f"{rows:,} × {columns}", blobs(rows, columns, K).round(6), "csv", default)
    medoids = (f"{default} -a {name}" for name in ("kmedoids", "clarans", "variance-distance"))
    measure(
        "1,000,000 × 8",
        blobs(1_000_000, 8, K),
        "parquet",
        default,
        *medoids,
        f"{default} --plot a.png",
    )
    measure("10,000,000 × 8", blobs(10_000_000, 8, K), "parquet", default)
    measure("100,000 × 8", blobs(100_000, 8, K, 12), "parquet", "cluster -a rank-order")
    trees = (f"seed -k {K} --edges edges.parquet --mst {name}" for name in ("prim", "kruskal"))
    measure("50,000 × 16", blobs(50_000, 16, K), "parquet", *trees)
    measure(
        "1,000,000 identical rows",
        np.ones((1_000_000, 2)),
        "parquet",
        "seed -k 1 -c x* --edges edges.parquet",
    )


def engines(place: Place) -> None:
    heading(
        "Engines, on Parquet parts of 1,000,000 × 8", "rows", "engine", "seconds", "memory", "SSE"
    )
    folder, base = place.scratch / "parts", blobs(1_000_000, 8, K, 0)
    offsets = blobs(1_000_000, 8, K) - base
    folder.mkdir()
    for parts in (10, 100):
        for part in range(len(list(folder.iterdir())), parts):
            save(
                offsets + np.random.default_rng(part).normal(size=base.shape),
                folder / f"{part}.parquet",
            )
        for engine in ("memory", "dask") if parts == 10 else ("dask",):
            words = MSTCLUSTER, "cluster", folder, "-k", K, "--engine", engine, "--json"
            run = (best_command if parts == 10 else command)(place, *words)
            row(
                f"{parts * len(base):,}",
                engine,
                run.seconds,
                megabytes(run),
                f"{run.json['sse']:,.0f}",
            )
        if parts == 10:
            run = command(place, *script("cluster_dask_ml"), folder, "theirs", K)
            sse = _standardised_sse(pd.read_parquet(place.scratch / "theirs"))
            row(f"{parts * len(base):,}", "dask-ml", run.seconds, megabytes(run), f"{sse:,.0f}")
    shutil.rmtree(folder)


def _standardised_sse(rows: pd.DataFrame) -> float:
    labels = rows.pop("cluster")
    return float(
        ((rows - rows.groupby(labels).transform("mean")) ** 2 / rows.var(ddof=0)).sum().sum()
    )
