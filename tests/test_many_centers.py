"""Large K, where rows settle by shortlists. The threshold is lowered so that inputs stay small."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import references
from inputs import DASK, UNSCALED, blobs, centers_of, sizes_of, table, tied, written
from sklearn.cluster import KMeans

from mstcluster.seeding import seeds

K = 260


@pytest.fixture(autouse=True)
def every_sweep_is_costly(monkeypatch):
    monkeypatch.setattr(seeds, "COSTLY_SWEEP", 0)


@pytest.mark.parametrize("columns", [3, 48])
def test_labels_are_the_nearest_centers_and_beat_scikit_learn(cli, rng, columns):
    points = blobs(rng, 8000, columns, 100, 2)[0]
    report = cli.json("cluster", table(points), "-k", K, *UNSCALED, "-o", "out.parquet")
    expected = references.nearest(points, centers_of(report))
    assert np.array_equal(written("out.parquet")["cluster"], expected)
    assert report["sse"] < KMeans(K, random_state=0).fit(points).inertia_


@pytest.mark.parametrize("options", ["", "--weights x0 --metric cosine", "--effort quick"])
def test_row_order_threads_and_engine_leave_no_trace(cli, rng, options):
    points = np.column_stack([tied(rng, 7000, 1), rng.normal(size=(7000, 11)).round(1)])
    points[rng.integers(7000, size=300), 3] = np.nan
    run, order = ("-k", K, *options.split()), rng.permutation(7000)
    labels = cli.labels(table(points), *run, "--threads", 1)
    assert np.array_equal(cli.labels(table(points[order]), *run, "--threads", 3), labels[order])
    Path("parts").mkdir()
    for number, part in enumerate(np.split(points, [900, 4000])):
        table(part, f"parts/{number}.parquet")
    cli("cluster", "parts", *run, *DASK, "-o", "out.parquet")
    assert np.array_equal(written("out.parquet")["cluster"], labels)


@pytest.mark.parametrize("effort", ["quick", "normal"])
def test_no_cluster_is_empty_when_distinct_rows_are_few(cli, rng, effort):
    for values in (7, 8, 12):
        run = "cluster", table(tied(rng, 9000, 3, values)), "-k", K, "--effort", effort
        sizes = sizes_of(cli.json(*run))
        assert len(sizes) == K
        assert min(sizes) > 0


def test_a_stopping_rule_adds_exact_iterations(cli, rng):
    run = "cluster", table(rng.random((6000, 4))), "-k", K, "-o", "out.parquet"
    assert cli.json(*run, "--max-iter", 1)["iterations"] == 1
    centers = centers_of(cli.json(*run, "--tol", 0))
    assert np.allclose(pd.read_parquet("out.parquet").groupby("cluster").mean(), centers)


def test_seeds_are_different_rows_of_the_input(cli, rng):
    points = rng.random((6000, 4))
    found = cli.json("seed", table(points), "-k", K)["seeds"]
    rows = [seed["source_row"] for seed in found]
    assert len(set(rows)) == K
    assert np.array_equal([list(seed["center"].values()) for seed in found], points[rows])


def test_a_long_curve_never_rises_and_finds_the_true_k(cli, rng):
    report = cli.json("elbow", table(blobs(rng, 9000, 6, 170)[0]), "--k-max", 220, *UNSCALED)
    assert [step["k"] for step in report["curve"]] == list(range(1, 221))
    assert (np.diff([step["sse"] for step in report["curve"]]) <= 0).all()
    assert (report["suggested_k"], report["clear"]) == (170, True)
