"""Gaps invent nothing: no cluster, no K and no value of a center."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from inputs import ROOT, table

import mstcluster

pytestmark = pytest.mark.filterwarnings("ignore::mstcluster.ClusterWarning")


def holed(rng, frame, share=0.1):
    return frame.mask(rng.random(frame.shape) < share)


def test_blank_cells_add_nothing_to_a_clear_k(rng):
    frame = pd.read_parquet(ROOT / "sample_data" / "deliveries.parquet")
    whole = mstcluster.elbow(frame)
    found = mstcluster.elbow(holed(rng, frame[whole.to_dict()["columns"]]))
    assert (found.suggested_k, found.clear) == (whole.suggested_k, True) == (25, True)


def test_blank_cells_cost_no_small_cluster(rng):
    places = np.array([(0, 0), (0, 20), (20, 0), (20, 20), (26, 26)])
    truth = rng.choice(5, 3000, p=[0.32, 0.32, 0.32, 0.02, 0.02])
    frame = holed(rng, pd.DataFrame(places[truth] + rng.normal(size=(3000, 2))))
    centers = mstcluster.cluster(frame, 5).centers[["0", "1"]].to_numpy()
    assert np.linalg.norm(centers[:, None] - places, axis=2).min(axis=0).max() < 1.5


@pytest.mark.parametrize("seed", range(4))
def test_with_many_gaps_the_fit_is_as_good_as_one_from_the_medians(seed):
    rng = np.random.default_rng(seed)
    frame = holed(
        rng, pd.DataFrame(rng.random((600, 6)) < rng.uniform(0.1, 0.5, 6), dtype=float), 0.2
    )
    starts = mstcluster.cluster(frame, 3, missing="median").centers
    ours, theirs = mstcluster.cluster(frame, 3), mstcluster.cluster(frame, init_file=starts)
    assert ours.to_dict()["sse"] <= 1.02 * theirs.to_dict()["sse"]


def test_a_blank_cell_leaves_a_tight_cluster_tight(rng):
    places = np.array([(0, 0), (0, 20), (20, 0), (20, 20)])
    frame = holed(rng, pd.DataFrame(places.repeat(300, axis=0) + rng.normal(size=(1200, 2))))
    report = mstcluster.cluster(frame, 4, stability=True, outliers=True).to_dict()
    assert report["silhouette"] > 0.85
    assert min(cluster["stability"] for cluster in report["clusters"]) > 0.95
    assert 0 < report["outliers"] < 30


@pytest.mark.parametrize("algorithm", ["kmeans", "kmedoids"])
def test_a_value_that_a_cluster_lacks_is_empty_in_its_center(cli, rng, algorithm):
    age = np.repeat([8, 40, 70], 100) + rng.normal(size=300)
    income = np.where(age < 18, np.nan, 1000 * age + rng.normal(0, 3000, 300))
    words = "cluster", table(age, income=income, tall=np.where(age < 18, 120, 170)), "-a", algorithm
    report = cli.json(*words, "-k", 3, "--save-model", "m", "--centers", "c.csv")
    model = json.loads(Path("m").read_text())
    for clusters in (report["clusters"], model["clusters"]):
        empty = {c["center"]["tall"] for c in clusters if c["center"]["income"] is None}
        assert empty == {120}
    assert ",,120" in Path("c.csv").read_text()
    assert cli.json(*words, "--init-file", "c.csv")["sse"] == pytest.approx(report["sse"])
    table(age, income=np.where(age < 18, 0, income), tall=np.where(age < 18, 120, 170))
    moves = cli.json(*words, "--match", "m")["match"]["moves"]
    assert max(move["deviations"] for move in moves) < 0.2


def test_a_medoid_with_a_gap_keeps_one_unit_and_does_not_move(rng):
    frame = holed(rng, pd.DataFrame(rng.uniform(20, 100, (60, 4))), 0.15)
    options = {"algorithm": "kmedoids", "metric": "cosine"}
    result = mstcluster.cluster(frame, 12, **options)
    centers = result.centers[["0", "1", "2", "3"]].to_numpy()
    assert np.isnan(centers).any()
    assert np.array_equal(centers, frame.to_numpy()[result.centers["source_row"]], equal_nan=True)
    again = mstcluster.cluster(frame, match=result.model, **options)
    assert again.labels.equals(result.labels)
    assert max(again.to_dict()["match"]["moved"].values()) < 1e-9


def test_a_group_too_alike_for_k_gets_fewer_clusters(rng):
    frame = holed(rng, pd.DataFrame(rng.integers(1, 3, (600, 2)), dtype=float))
    report = mstcluster.cluster(frame.assign(g=np.arange(600) % 100), 3, by="g").to_dict()
    assert len(report["groups"]) == 100
    assert "got fewer clusters" in report["notes"][0]


def test_a_models_spread_is_of_the_values_that_are_there(rng):
    frame = holed(rng, pd.DataFrame(rng.lognormal(size=(80, 3))), 0.3)
    spread = mstcluster.cluster(frame, 2, scale="none").model.saved.first.spread
    assert spread.mean_gap == pytest.approx((frame - frame.mean()).abs().mean().to_numpy())


@pytest.mark.parametrize("seed", range(10))
def test_rounding_decides_no_label_of_a_row_with_two_values(seed):
    rng = np.random.default_rng(seed)
    frame = holed(rng, pd.DataFrame(rng.random((40, 4)) + np.array([0, 0, 0, 50])), 0.3)
    centers = mstcluster.cluster(frame, 5, metric="correlation").model.saved.first.centers
    steps = np.diff(np.sort(centers, axis=0), axis=0)
    assert not ((steps > 0) & (steps < 1e-13)).any()
