"""Centers are as precise as their members, and weights mean the same everywhere."""

import os
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from inputs import DASK, UNSCALED, blobs, centers_of, column, process, sizes_of, table, text_file

from mstcluster.kernels.metrics import EUCLIDEAN
from mstcluster.kernels.nearest import nearest_centers
from mstcluster.settings.inputs import SCALES


@pytest.mark.parametrize("scale", SCALES)
@pytest.mark.parametrize("fill", [1e20, -1e20])
def test_a_fill_value_costs_the_other_centers_nothing(cli, scale, fill):
    source = text_file(f"temp,y / 19,1 / 21,2 / 20,8 / 22,9 / {fill},5")
    report = cli.json("cluster", source, "-k", 3, "--scale", scale)
    assert centers_of(report).tolist() == [[20, 1.5], [21, 8.5], [fill, 5]]


@pytest.mark.parametrize("scale", SCALES)
def test_microseconds_keep_their_last_digit(cli, scale):
    start = 1_700_000_000_000_000
    source = column(*(start + n for n in (0, 1, 2, 3, 3, 11, 12, 12, 13, 14)))
    centers = centers_of(cli.json("cluster", source, "-k", 4, "--scale", scale)).ravel()
    assert sorted(centers - start) == pytest.approx([0.5, 2.67, 11.67, 13.5], abs=0.26)


def test_members_that_cancel_give_zero(cli):
    assert centers_of(cli.json("cluster", column(-3, 1, 2, 70), "-k", 2)).tolist() == [[0], [70]]


def test_a_copy_without_weight_is_no_peer(cli):
    source = text_file("x,w / 0.5,1 / 4.5,1 / 9.5,1 / 20.5,1 / 20.5,0")
    for engine in ((), DASK):
        report = cli.json("cluster", source, "-k", 2, "--weights", "w", *engine)
        assert report["silhouette"] == pytest.approx(0.439, abs=5e-4)


def test_a_file_passes_its_own_check_whatever_its_weights(cli, rng):
    points, weights = rng.normal(size=(2000, 2)), np.repeat([0, 1], [800, 1200])
    source = table(points * np.where(weights, 1, 3)[:, None], w=weights)
    cli("cluster", source, "-k", 3, "--weights", "w", "--save-model", "model.json")
    assert cli.json("check", source, "--model", "model.json")["passed"]


def test_shares_are_of_the_weight(cli):
    words = "cluster", text_file("x,w / 1,1 / 2,1 / 9,8"), "-k", 2, "--weights", "w"
    assert ["0", "1", "8", "80.0%"] in [line.split()[:4] for line in cli(*words).out.splitlines()]
    assert [cluster["weight"] for cluster in cli.json(*words)["clusters"]] == [8, 2]


def test_the_lightest_weights_still_form_a_cluster(cli):
    source = text_file("x,w / 0,1 / 1,1 / 50,1e-30 / 51,1e-30")
    report = cli.json("cluster", source, "-k", 3, "--weights", "w")
    assert centers_of(report).ravel().tolist() == pytest.approx([0, 1, 50.5], rel=1e-12)


@pytest.mark.parametrize("kind", ["int64", "float32", "float64", "str"])
def test_a_number_can_be_called_missing_in_any_type(cli, kind):
    source = table(pd.Series([1, 2, -999, 9]).astype(float).astype(kind))
    assert sizes_of(cli.json("cluster", source, "-k", 2, "--na", -999)) == [2, 1]


def test_folder_names_and_an_index_are_features_only_if_named(cli):
    frame = pd.DataFrame({"x": [1, 2, 9, 8], "year": [2023, 2024] * 2, "month": [3, 3, 4, 9]})
    frame.to_parquet("hive", partition_cols=["year", "month"])
    assert cli.json("cluster", "hive", "-k", 2)["columns"] == ["x"]
    assert cli.json("cluster", "hive", "-k", 2, "-c", "x,month")["columns"] == ["x", "month"]
    frame[["x"]].set_axis(pd.Index([70, 3, 41, 8], name="customer")).to_parquet("in.parquet")
    assert cli.json("cluster", "in.parquet", "-k", 2)["columns"] == ["x"]


@pytest.mark.parametrize("name", ["Cluster", "CLUSTER", "Cluster 2"])
def test_earlier_labels_are_no_feature_in_any_case(cli, name):
    source = text_file(f"x,{name} / 1,0 / 2,3 / 3,0 / 8,3 / 9,0 / 10,3")
    assert cli.labels(source, "-k", 2).tolist() == [0, 0, 0, 1, 1, 1]


@pytest.mark.parametrize(("offset", "slip"), [(0, 9999999999), (1.7e12, 0)])
def test_the_running_error_does_not_drift(cli, rng, offset, slip):
    points = rng.normal(size=(4000, 2)) + offset
    starts = table(points[:6].copy(), "starts.parquet")
    points[77, 0] += slip
    words = "cluster", table(points), "--init-file", starts, *UNSCALED
    memory, dask = cli.json(*words), cli.json(*words, *DASK)
    assert memory["iterations"] == dask["iterations"] > 5
    assert np.array_equal(centers_of(memory), centers_of(dask))


def test_lanes_of_either_width_give_the_same_bytes(cli, rng):
    points = blobs(rng, 3000, 9, 6, 2)[0]
    points[::7, 2] = np.nan
    source, outputs = table(points, "in.csv"), set()
    for lanes in ("8", "16"):
        env = os.environ | {"MSTCLUSTER_LANES": lanes}
        assert process("cluster", source, "-k", 6, "--distance", env=env).returncode == 0
        outputs.add(Path("in.clustered.csv").read_bytes() + Path("in.centers.csv").read_bytes())
    assert len(outputs) == 1


@pytest.mark.parametrize("spoil", [np.asfortranarray, lambda points: points.astype(np.float32)])
def test_a_kernel_refuses_an_array_that_it_would_misread(rng, spoil):
    points = rng.normal(size=(50, 3))
    with pytest.raises(TypeError, match=r"must be a C-ordered .*numpy\.float64"):
        nearest_centers(spoil(points), points[:4], EUCLIDEAN)
