from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import references
from inputs import (
    UNSCALED,
    blobs,
    centers_of,
    column,
    same_groups,
    sizes_of,
    table,
    text_file,
    tied,
)
from sklearn.cluster import KMeans


def test_too_few_distinct_rows(cli):
    assert "only 2 distinct rows" in cli.error("cluster", column(1, 1, 1, 9, 9), "-k", 3)


def test_a_useless_start_leaves_no_empty_cluster(cli):
    starts = column(0, 10, 1000, name="starts.csv")
    report = cli.json("cluster", column(0, 1, 10, 11, 20, 21), "--init-file", starts, *UNSCALED)
    assert centers_of(report).ravel().tolist() == [0.5, 10.5, 20.5]
    assert report["sse"] == 1.5


def test_timestamps_lose_nothing(cli):
    source = column(*(1_700_000_000 + n for n in (0, 1, 2, 10, 11, 12)))
    report = cli.json("cluster", source, "-k", 2, "--save-model", "m.json", *UNSCALED)
    assert sizes_of(report) == [3, 3]
    assert report["silhouette"] == pytest.approx(0.8657, abs=5e-5)
    cli("predict", source, "--model", "m.json", "-o", "again.csv")
    assert Path("again.csv").read_text() == Path("in.clustered.csv").read_text()


def test_rectangle(cli):
    source = text_file("a,b / 0,0 / 0,1 / 4,0 / 4,1")
    assert cli.json("cluster", source, "-k", 2, *UNSCALED)["sse"] == 1


def test_stopping_early_is_reported(cli):
    options = "--init-file", column(0, 1, name="starts.csv"), "--max-iter", 1, *UNSCALED
    report = cli.json("cluster", column(0, 1, 2, 3, 4, 10), *options)
    assert (report["converged"], report["iterations"]) == (False, 1)
    assert "Not converged" in report["warnings"][0]


@pytest.mark.parametrize("iterations", [1, 4, 300])
def test_matches_scikit_learn_from_the_same_starts(cli, rng, iterations):
    points = blobs(rng, 3000, 5, 12, 2)[0]
    options = "--init-file", table(points[:12], "starts.csv"), "--max-iter", iterations, "--tol", 0
    peer = KMeans(12, init=points[:12], max_iter=iterations, tol=0).fit(points)
    assert same_groups(cli.labels(table(points), *options, *UNSCALED), peer.labels_)


@pytest.mark.parametrize("rows", [100, 400])
def test_same_bytes_on_any_number_of_threads(cli, rows):
    source = table(np.indices((rows, rows)).reshape(2, -1).T * 0.1, "grid.csv")
    outputs = set()
    for threads in (1, 2, 5):
        cli("cluster", source, "-k", 4, "--threads", threads, "--distance")
        outputs.add(tuple(Path(f"grid.{n}.csv").read_bytes() for n in ("clustered", "centers")))
    assert len(outputs) == 1


@pytest.mark.parametrize("scale", ["standard", "robust", "minmax"])
def test_row_order_changes_no_label(cli, rng, scale):
    points = np.column_stack([tied(rng, 30_000, 3, 20), rng.exponential(size=30_000).round(1)])
    order = rng.permutation(len(points))
    options = "-k", 9, "--scale", scale
    labels = cli.labels(table(points), *options)
    assert np.array_equal(cli.labels(table(points[order]), *options), labels[order])


def test_every_label_is_the_nearest_written_center(cli, rng):
    points = rng.normal(size=(4000, 3)) * [1, 50, 0.01] + 7
    cli("cluster", table(points, "in.csv"), "-k", 11, "--tol", 0.01, "--distance")
    rows, centers = pd.read_csv("in.clustered.csv"), pd.read_csv("in.centers.csv")
    scaled, means = points / points.std(axis=0), centers.iloc[:, 2:].to_numpy() / points.std(axis=0)
    assert np.array_equal(rows["cluster"], references.nearest(scaled, means))
    assert np.allclose(rows["distance"], np.linalg.norm(scaled - means[rows["cluster"]], axis=1))
    assert centers["cluster_size"].tolist() == np.bincount(rows["cluster"]).tolist()
    assert centers["cluster_size"].is_monotonic_decreasing


def test_one_run_finds_every_cluster_of_a_crowded_grid(cli, rng):
    truth = rng.integers(64, size=25_000)
    points = np.column_stack(divmod(truth, 8)) * 7 + rng.normal(size=(25_000, 2))
    report = cli.json("cluster", table(points, truth=truth), "-k", 64, "--truth", "truth")
    assert report["ari"] > 0.99
    assert report["sample_rows"] == 10_000


def test_a_far_pair_survives_sampling(cli, rng):
    source = table(np.append(rng.random(100_000), [5000, 5001]))
    report = cli.json("cluster", source, "-k", 2, "--scale", "standard")
    assert sizes_of(report) == [100_000, 2]
    assert report["silhouette_is_estimate"]
    assert report["silhouette"] > 0.99


def test_the_sample_gives_a_repeated_row_its_weight(cli, rng):
    source = table(np.append(np.full(500_000, 50.0), rng.normal(size=500_000)))
    seeds = cli.json("seed", source, "-k", 2)["seeds"]
    assert [seed["size"] for seed in seeds] == pytest.approx([500_000, 500_000], rel=0.02)


def test_a_rare_row_among_few_distinct_ones_is_not_sampled_away(cli):
    source = table(np.repeat([0.0, 5, 10], [60_000, 1, 60_000]))
    assert sizes_of(cli.json("cluster", source, "-k", 3)) == [60_000, 60_000, 1]


def test_seeds_and_centers_can_start_a_run(cli, rng):
    source = table(blobs(rng, 500, 3, 4)[0], "in.csv")
    expected = cli.labels(source, "-k", 4, "--centers", "centers.csv")
    cli("seed", source, "-k", 4)
    seeds, rows = pd.read_csv("in.seeds.csv"), pd.read_csv(source)
    assert np.array_equal(seeds[rows.columns], rows.iloc[seeds["source_row"]])
    for starts in ("in.seeds.csv", "centers.csv"):
        assert np.array_equal(cli.labels(source, "--init-file", starts), expected)
    assert "has 4 centers" in cli.error("cluster", source, "--init-file", "centers.csv", "-k", 3)


def test_polishing_finds_the_clusters_that_the_cut_misses(cli, rng):
    centers = np.indices((6, 6)).reshape(2, -1).T * 4.5
    points = centers[rng.integers(36, size=3000)] + rng.normal(size=(3000, 2))
    best = KMeans(36, init=centers).fit(points).inertia_
    for seeding in ((), ("--cut", "longest"), ("--init", "random")):
        words = "cluster", table(points), "-k", 36, *UNSCALED, *seeding
        assert cli.json(*words, "--polish")["sse"] < 1.002 * best
        assert not seeding or cli.json(*words, "--no-polish")["sse"] > 1.03 * best


def test_the_default_polishes(cli, rng):
    words = "cluster", table(rng.lognormal(size=(800, 5))), "-k", 25
    assert cli.json(*words)["sse"] < 0.99 * cli.json(*words, "--no-polish")["sse"]


def test_on_a_small_table_the_centers_are_the_means_of_the_output(cli, rng):
    cli("cluster", table(rng.random((30_000, 3)), "in.csv"), "-k", 12)
    means = pd.read_csv("in.clustered.csv").groupby("cluster").mean()
    assert np.allclose(pd.read_csv("in.centers.csv")[means.columns], means, rtol=1e-12)


def test_more_effort_finds_less_error_than_ten_restarts(cli, rng):
    points = rng.lognormal(size=(300, 4))
    words = "cluster", table(points), "-k", 15, *UNSCALED, "--effort"
    quick, normal, thorough = (cli.json(*words, e)["sse"] for e in ("quick", "normal", "thorough"))
    assert thorough <= normal < quick
    assert normal < KMeans(15, n_init=10, random_state=0).fit(points).inertia_
