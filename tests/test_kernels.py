import math

import numpy as np
import pytest
import references
from inputs import blobs, tied
from scipy.spatial.distance import cdist

from mstcluster import watch
from mstcluster.kernels.assignment import Assignment
from mstcluster.kernels.distances import Targets, paired_rdists
from mstcluster.kernels.distinct import first_copies, hash_rows
from mstcluster.kernels.medoid import medoid
from mstcluster.kernels.metrics import COSINE, EUCLIDEAN, GEO, MANHATTAN
from mstcluster.kernels.nearest import nearest_centers
from mstcluster.kernels.totals import extractors_for
from mstcluster.points.quantiles import weighted_quantiles


def assignment(points, weights, centers):
    extractors = extractors_for(
        len(points), np.abs(points).max(axis=0), weights.min(), weights.max(), points
    )
    return Assignment(points, weights, extractors, centers)


@pytest.mark.parametrize("columns", [1, 2, 7, 8, 17, 70])
@pytest.mark.parametrize(("metric", "name"), [(EUCLIDEAN, "euclidean"), (MANHATTAN, "cityblock")])
def test_distances_match_scipy(rng, columns, metric, name):
    a, b = rng.normal(size=(23, columns)) + 1e9, rng.normal(size=(37, columns)) + 1e9
    assert np.allclose(Targets(b, metric).lengths_from(a), cdist(a, b, name), rtol=1e-13)


def test_a_pair_has_the_same_key_in_every_kernel(rng):
    a, b = rng.normal(size=(2, 40, 19))
    blocked = Targets(b, EUCLIDEAN).rdists_from(a).diagonal()
    assert np.array_equal(blocked, paired_rdists(a, b, np.arange(40), EUCLIDEAN))


@pytest.mark.parametrize("k", [1, 3, 20, 70, 300])
@pytest.mark.parametrize("columns", [1, 3, 8, 40])
def test_bounded_lloyd_gives_the_labels_of_a_full_search(rng, k, columns):
    for points in (blobs(rng, 1500, columns, 9, 2)[0], tied(rng, 1500, columns)):
        weights = rng.uniform(0.5, 2, len(points))
        centers = points[:k].copy()
        rows = assignment(points, weights, centers)
        for _ in range(7):
            totals = rows.follow(centers)
            keys = Targets(centers, EUCLIDEAN).rdists_from(points)
            assert np.array_equal(rows.labels, keys.argmin(axis=1))
            assert totals.sse == pytest.approx(weights @ keys.min(axis=1), abs=1e-6)
            assert np.allclose(totals.weights, np.bincount(rows.labels, weights, k))
            centers = totals.means(centers)


@pytest.mark.parametrize("size", [1e-90, 1.0, 1e90])
def test_near_ties_and_far_outliers_are_labelled_exactly(rng, size):
    centers = rng.normal(size=(60, 12))
    midpoints = (centers[rng.integers(60, size=3000)] + centers[rng.integers(60, size=3000)]) / 2
    points = (midpoints + rng.normal(size=midpoints.shape) * 1e-11) * size
    points[0] *= 1e9
    centers = np.concatenate([centers * size, points[:1]])
    expected = list(map(references.first_least, Targets(centers, EUCLIDEAN).rdists_from(points)))
    assert np.array_equal(nearest_centers(points, centers, EUCLIDEAN), expected)


def test_ties_go_to_the_lowest_center(rng):
    points, centers = tied(rng, 2000, 3), tied(rng, 90, 3)
    assert np.array_equal(
        nearest_centers(points, centers, EUCLIDEAN), references.nearest(points, centers)
    )


def test_means_do_not_depend_on_the_order_of_the_rows(rng):
    points = rng.normal(size=(5000, 3)) * [1e-8, 1, 1e8]
    forward, backward = (
        assignment(order, np.ones(5000), points[:4].copy())
        .follow(points[:4].copy())
        .means(points[:4])
        for order in (points, points[::-1].copy())
    )
    assert np.array_equal(forward, backward)


def test_a_huge_outlier_costs_the_other_means_no_precision(rng):
    points = np.append(rng.normal(size=999) + 5, 3e38)[:, None]
    centers = points[-2:].copy()
    means = assignment(points, np.ones(1000), centers).follow(centers).means(centers)
    assert means[0, 0] == pytest.approx(math.fsum(points[:-1, 0]) / 999, rel=1e-12)


def test_first_copies(rng):
    points = tied(rng, 70_000, 3) - 2
    points[::2] *= -1  # makes negative zeros
    _, first, inverse = np.unique(points + 0.0, axis=0, return_index=True, return_inverse=True)
    assert np.array_equal(first_copies(points, hash_rows(points, 0)), first[inverse.ravel()])


@pytest.mark.parametrize("metric", [EUCLIDEAN, MANHATTAN, COSINE, GEO], ids=lambda m: m.name)
@pytest.mark.parametrize("columns", [1, 3, 40])
def test_medoid_is_exact(rng, metric, columns):
    shapes = rng.normal(size=(900, columns)), rng.exponential(size=(900, columns)) ** 3
    for points in (*shapes, tied(rng, 900, columns) + 1, blobs(rng, 900, columns, 2)[0]):
        points, weights = metric.project(points), rng.uniform(0.1, 5, 900)
        sums = Targets(points, metric).lengths_from(points) @ weights
        assert sums[medoid(points, weights, metric)] == pytest.approx(sums.min(), rel=1e-11)


def test_copies_of_the_medoid_are_not_measured(rng):
    points = np.append(rng.normal(size=(500, 2)), np.zeros((20_000, 2)), axis=0)
    with watch.watching(watch.Watch()):
        assert medoid(points, np.ones(len(points)), EUCLIDEAN) == 500
        assert watch.distances_counted() < 501**2


def test_weighted_median_is_that_of_the_repeated_values(rng):
    for _ in range(30):
        values, weights = rng.normal(size=8), rng.integers(1, 4, 8)
        found = weighted_quantiles(values, weights.astype(float), np.array(weights.sum() / 2))
        assert found == pytest.approx(np.median(np.repeat(values, weights)))


@pytest.mark.parametrize("offset", [0, 1e7])
def test_wide_rows_are_screened_to_the_labels_of_a_full_search(rng, offset):
    centers = tied(rng, 50, 64) + offset
    on_borders = (centers[:-1] + centers[1:]) / 2
    points = np.vstack([blobs(rng, 3000, 64, 9, 1)[0] + offset, on_borders, centers])
    points[::500, :9] = np.nan
    keys = np.array([np.nansum((points - center) ** 2, axis=1) for center in centers])
    assert np.array_equal(nearest_centers(points, centers, EUCLIDEAN), keys.argmin(axis=0))
