"""`--by`, and `--metric correlation`."""

import numpy as np
import pandas as pd
import pytest
from inputs import DASK, PENGUINS, blobs, same_groups, text_file, written

import mstcluster

SAVE, MODEL = ("--save-model", "model.json"), ("--model", "model.json")


@pytest.fixture
def stores(rng):
    frames = [
        pd.DataFrame(blobs(rng, 150 * k, 2, k, 40)[0] * [10**k, 1], columns=["a", "b"]).assign(
            store=store
        )
        for store, k in ((10, 2), (9, 3), (200, 4))
    ]
    frame = pd.concat(frames).sample(frac=1, random_state=1).reset_index(drop=True)
    frame.loc[:10, "a"], frame.loc[11, "b"] = np.nan, 1e6
    return frame


@pytest.mark.parametrize(
    "options",
    [
        {"k": 5},
        {},
        {"k": 3, "algorithm": "kmedoids"},
        {"k": 4, "balance": 0},
        {"k": 3, "trim": 0.05},
    ],
)
def test_each_group_is_clustered_as_its_own_table(stores, options):
    options = options | {"outliers": True, "distance": True}
    result = mstcluster.cluster(stores, by="store", **options)
    assert list(result.centers["store"].unique()) == [9, 10, 200]
    for (store, rows), record in zip(
        stores.groupby("store"), result.to_dict()["groups"], strict=True
    ):
        alone = mstcluster.cluster(rows, exclude="store", **options)
        pd.testing.assert_frame_equal(result.added.loc[rows.index], alone.added)
        assert (record["key"], record["k"], record["sse"]) == (
            {"store": str(store)},
            alone.k,
            alone.to_dict()["sse"],
        )
        profile = (
            result.profile.query("store == @store").drop(columns="store").reset_index(drop=True)
        )
        pd.testing.assert_frame_equal(profile, alone.profile)
        if "algorithm" in options:
            assert list(result.centers.query("store == @store")["source_row"]) == list(
                rows.index[alone.centers["source_row"]]
            )


def test_small_blank_and_empty_groups_do_not_stop_the_run(cli):
    source = text_file("g,h,x / a,1,1 / a,1,2 / b,1,5 / ,1,3 / a,1,9 / ,1,4 / c,1, / a,2,7 / a,2,7")
    report = cli.json("cluster", source, "-k", 2, "--by", "g,h")
    assert list(written("in.clustered.csv")["cluster"]) == [
        "0",
        "0",
        "0",
        "0",
        "1",
        "1",
        "",
        "0",
        "0",
    ]
    assert [(*g["key"].values(), g["k"]) for g in report["groups"]] == [
        ("a", "1", 2),
        ("a", "2", 1),
        ("b", "1", 1),
        (None, "1", 2),
    ]
    assert "2 groups had too few different rows" in report["notes"][0]
    assert list(written("in.centers.csv"))[:3] == ["g", "h", "cluster"]


def test_a_model_carries_the_groups(cli, stores):
    stores.to_csv("in.csv", index=False)
    cli("cluster", "in.csv", "--by", "store", *SAVE, "--plot", "p.png", "--report", "r.html")
    labels = written("in.clustered.csv")["cluster"]
    assert cli.json("check", "in.csv", *MODEL, "--report", "r.html")["passed"]
    assert cli.json("cluster", "in.csv", "--match", "model.json", *SAVE)["passed"]
    stores.assign(store=stores["store"].replace(9, 77).astype(float)).to_csv("new.csv", index=False)
    report = cli.json("predict", "new.csv", *MODEL, "--profile", "p.csv")
    assert report["new_groups"] == [{"key": {"store": "77"}, "rows": 450}]
    assert list(written("new.clustered.csv")["cluster"]) == list(
        labels.where(stores["store"] != 9, "")
    )
    assert "77" in cli("check", "new.csv", *MODEL, code=1).out
    stores.assign(store=1).to_csv("new.csv", index=False)
    assert (
        cli.json("predict", "new.csv", *MODEL, "--outliers", "--report", "r.html")["rows_used"] == 0
    )
    assert not cli.json("check", "new.csv", *MODEL, code=1)["passed"]
    stores.assign(b=stores["b"] + 1e4 * (stores["store"] == 10)).to_csv("new.csv", index=False)
    assert "For store '10'" in cli("check", "new.csv", *MODEL, code=1).out
    assert "in memory" in cli.error("predict", "in.csv", *MODEL, *DASK)


def test_elbow_suggests_a_k_for_each_group(cli, stores):
    found = mstcluster.elbow(stores[12:], by="store")
    assert found.suggested_k == {"9": 3, "10": 2, "200": 4}
    assert list(found.curve)[:2] == ["store", "k"]
    assert "--by species" in cli("elbow", PENGUINS, "--by", "species", "--plot", "p.png").out


def test_the_summary_of_many_groups_is_short(rng):
    frame = pd.DataFrame({"g": np.arange(1200) % 120, "x": rng.normal(size=1200)})
    summary = mstcluster.cluster(frame, k=2, by="g").summary()
    assert len(summary.splitlines()) < 45
    assert "25 largest of 120 groups" in summary


def test_what_groups_refuse(cli):
    assert "in memory" in cli.error("cluster", PENGUINS, "--by", "species", *DASK)
    assert "cannot name" in cli.error("cluster", PENGUINS, "--by", "species", "--names", "0=a")
    source = text_file("g,x / a,1 / b,2 / b,3 / a,4 / b,oops")
    assert "line 6" in cli.error("cluster", source, "-k", 1, "--by", "g")


@pytest.mark.parametrize("algorithm", ["kmeans", "kmedoids", "tree"])
def test_correlation_groups_by_shape_and_not_by_level(rng, algorithm):
    truth, months = rng.integers(3, size=300), np.arange(12)
    shapes = np.sin(months / 2 + 2 * truth[:, None]) + 0.1 * rng.normal(size=(300, 12))
    points = shapes * rng.uniform(1, 50, (300, 1)) + rng.uniform(0, 1000, (300, 1))
    result = mstcluster.cluster(points, k=3, metric="correlation", algorithm=algorithm)
    assert same_groups(result.labels, truth)
    centers = result.centers[list(map(str, months))].to_numpy()[result.labels.to_numpy(int)]
    expected = [
        1 - np.corrcoef(point, center)[0, 1] for point, center in zip(points, centers, strict=True)
    ]
    assert list(result.distances) == pytest.approx(expected, abs=1e-9)


@pytest.mark.parametrize(("groups", "is_quick"), [(50, False), (51, True)])
def test_beyond_fifty_groups_the_search_is_quick(rng, groups, is_quick):
    frame = pd.DataFrame({"x": rng.normal(size=4 * groups), "g": np.arange(groups).repeat(4)})
    assert ("quick search" in repr(mstcluster.cluster(frame, 2, by="g"))) == is_quick
    assert "quick search" not in repr(mstcluster.cluster(frame, 2, by="g", effort="normal"))
