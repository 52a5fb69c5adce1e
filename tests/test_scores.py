import numpy as np
import pandas as pd
import pytest
from inputs import UNSCALED, blobs, column, table, tied
from sklearn.metrics import adjusted_rand_score, silhouette_score


def test_silhouette_uses_unsquared_distances(cli):
    report = cli.json("cluster", column(0, 2, 6, 8), "-k", 2, *UNSCALED)
    assert report["silhouette"] == pytest.approx(0.657, abs=5e-4)
    assert report["explained_variance"] == pytest.approx(0.9)
    assert report["total_distance"] == 4


@pytest.mark.parametrize("metric", ["euclidean", "manhattan", "cosine"])
def test_scores_match_scikit_learn(cli, rng, metric):
    with_single = np.append(blobs(rng, 300, 3, 4, 3)[0], [[500, -900, 0]], axis=0)
    for points in (with_single, tied(rng, 301, 3) + 1):
        truth = rng.integers(3, size=301)
        options = "-k", 5, "--truth", "truth", "--metric", metric, *UNSCALED
        report = cli.json("cluster", table(points, truth=truth), *options)
        labels = pd.read_parquet("in.clustered.parquet")["cluster"]
        assert report["silhouette"] == pytest.approx(
            silhouette_score(points, labels, metric=metric)
        )
        assert report["ari"] == pytest.approx(adjusted_rand_score(truth, labels))


def test_the_estimated_silhouette_is_close(cli, rng):
    points = blobs(rng, 21_000, 2, 5, 3)[0]
    report = cli.json("cluster", table(points), "-k", 5, *UNSCALED)
    labels = pd.read_parquet("in.clustered.parquet")["cluster"]
    assert report["silhouette_is_estimate"]
    expected = silhouette_score(points, labels, sample_size=7000, random_state=0)
    assert report["silhouette"] == pytest.approx(expected, abs=0.015)


@pytest.mark.parametrize("k", [1, 3])
def test_an_undefined_silhouette_is_null(cli, k):
    assert cli.json("cluster", column(1, 2, 9), "-k", k)["silhouette"] is None


def test_rand_index_does_not_overflow(cli):
    rows = np.arange(200_000)
    source = table(rows % 2, truth=rows // 2 % 2)
    report = cli.json("cluster", source, "-k", 2, "--truth", "truth")
    assert report["ari"] == pytest.approx(-0.000005, abs=1e-9)
