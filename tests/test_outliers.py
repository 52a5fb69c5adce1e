"""Cut-offs, the column to blame, and trimming."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from inputs import PENGUINS, blobs, table, text_file, written

import mstcluster

SAVE, MODEL = ("--save-model", "model.json"), ("--model", "model.json")


@pytest.mark.parametrize("columns", [1, 2, 8, 30])
@pytest.mark.parametrize("rows", [200, 30_000])
def test_few_rows_of_clean_clusters_are_outliers(rng, rows, columns):
    points = blobs(rng, 2 * rows, columns, 3)[0]
    result = mstcluster.cluster(points[:rows], k=3, outliers=True)
    assert result.added["outlier"].mean() <= 0.011
    assert result.model.predict(points[rows:], outliers=True).added["outlier"].mean() <= 0.025


@pytest.mark.parametrize("options", ["", "--scale standard", "--engine dask", "-a kmedoids"])
def test_the_most_extreme_rows_are_outliers(cli, rng, options):
    points = blobs(rng, 2000, 3, 3)[0]
    points[5, 2], points[6, 0], points[7] = 1e6, -1e4, np.nan
    cli(
        "cluster",
        table(points),
        "-k",
        4,
        "--outliers",
        "--distance",
        "-o",
        "out.parquet",
        *options.split(),
        *SAVE,
    )
    rows = written("out.parquet")
    assert rows.loc[5:6, ["outlier", "outlier_column"]].values.tolist() == [
        [True, "x2"],
        [True, "x0"],
    ]
    assert rows.loc[7, ["outlier", "outlier_column"]].isna().all()
    cli("predict", "in.parquet", *MODEL, "--outliers", "--distance", "-o", "again.parquet")
    pd.testing.assert_frame_equal(written("again.parquet"), rows)


def test_many_far_rows_cannot_hide_each_other(rng):
    points = blobs(rng, 3000, 4, 3)[0]
    points[:120, 1] = -9999
    with pytest.warns(mstcluster.ClusterWarning):
        added = mstcluster.cluster(points, k=3, outliers=True).added
    assert (added["outlier_column"][:120] == "1").all()


def test_the_blame_on_a_map():
    places = [[50 + n / 100, 8 + n % 7 / 100] for n in range(100)] + [[50.5, 30], [20, 8]]
    frame = pd.DataFrame(places, columns=["lat", "lon"])
    model = mstcluster.cluster(frame[:100], k=1, metric="geo").model
    assert list(model.predict(frame, outliers=True).added["outlier_column"][100:]) == ["lon", "lat"]


@pytest.mark.parametrize(
    "options", ["--scale none", "--scale none --engine dask", "", "--metric manhattan --scale none"]
)
def test_trimmed_rows_move_no_center(cli, rng, options):
    points, truth = blobs(rng, 1000, 2, 3)
    points[:30], points[30:50] = rng.normal(size=(30, 2)) + 400, rng.uniform(-900, 900, (20, 2))
    report = cli.json(
        "cluster", table(points), "-k", 3, "--trim", 0.05, "-o", "out.parquet", *options.split()
    )
    rows = written("out.parquet")
    assert rows["outlier"].sum() == report["outliers"] == 50
    assert rows["outlier"][:50].sum() >= 49
    assert rows["cluster"].notna().all()
    assert pd.crosstab(truth[50:], rows["cluster"][50:].to_numpy()).max(axis=1).sum() == 950
    if "manhattan" not in options:
        means = rows[~rows["outlier"].astype(bool)].groupby("cluster")[["x0", "x1"]].mean()
        centers = [list(cluster["center"].values()) for cluster in report["clusters"]]
        assert means.to_numpy() == pytest.approx(np.array(centers), abs=1e-6)


def test_what_outliers_refuse(cli):
    assert "needs centers" in cli.error("cluster", PENGUINS, "-k", 2, "-a", "tree", "--outliers")
    assert "--trim has no effect" in cli.error(
        "cluster", PENGUINS, "-k", 2, "-a", "tree", "--trim", 0.1
    )
    source = text_file("x,outlier / 1,a / 2,b / 9,c")
    assert "--outlier-column" in cli.error("cluster", source, "-k", 2, "--outliers")
    cli("cluster", source, "-k", 2, "--outlier-column", "odd", *SAVE)
    assert list(written("in.clustered.csv"))[2:] == ["cluster", "odd", "odd_column"]
    assert json.loads(Path("model.json").read_text())["outlier_share"] == 0


def test_a_cut_off_is_the_distance_that_holds_99_percent_widened_for_a_small_cluster(rng):
    points = np.append(rng.random(400), 100 + rng.random(2500))[:, None]
    result = mstcluster.cluster(points, 2, scale="none")
    fit = result.model.saved.first
    for number, cutoff in zip(fit.numbers, fit.cutoffs, strict=True):
        lengths = result.distances[result.labels == number]
        assert cutoff == pytest.approx(lengths.quantile(0.99) * (1 + len(lengths) ** -0.5), 3e-3)
