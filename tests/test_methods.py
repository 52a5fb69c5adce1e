from itertools import product

import numpy as np
import pandas as pd
import pytest
import references
from inputs import UNSCALED, blobs, column, distinct, same_groups, sizes_of, table, tied
from scipy.spatial.distance import cdist

from mstcluster import watch
from mstcluster.algorithms.clarans import search
from mstcluster.algorithms.rank_order import neighbours, rank_order
from mstcluster.algorithms.swaps import BATCH, Medoids
from mstcluster.kernels.distances import Targets
from mstcluster.kernels.metrics import EUCLIDEAN
from mstcluster.points.sample import Sample
from mstcluster.seeding import prim_sample
from mstcluster.seeding.random_rows import draw_indices
from mstcluster.settings.catalog import ALGORITHMS, CUTS, PICKS, SEEDINGS
from mstcluster.settings.method import Method

WITH_CENTERS = [name for name, entry in ALGORITHMS.items() if entry.centers]
STARTS = [("--init", name) for name in SEEDINGS] + [("--cut", cut, "--init", "mst") for cut in CUTS]
METHODS = [("-a", name, *start) for name, start in product(WITH_CENTERS, STARTS)]
METHODS += [("-a", "tree", "--cut", cut) for cut in CUTS]
METHODS += [("--pick", pick) for pick in PICKS] + [("--init", "random", "--polish")]


def sample_of(points, weights):
    rows = np.arange(len(points))
    return Sample(points, rows, np.ones_like(rows), weights, weights, rows.astype(np.uint64))


def source_rows(entries):
    return sorted(entry["source_row"] for entry in entries)


@pytest.mark.parametrize("method", METHODS, ids=" ".join)
def test_contract(cli, rng, method):
    spread = rng.normal(size=(9, 2))
    cases = [
        (spread, 1),
        (spread, 9),
        (np.repeat(spread[:4], 5, axis=0), 4),
        (tied(rng, 60, 2), 5),
        (spread[:, :1], 3),
        (np.column_stack([spread, np.ones(9)]), 3),
    ]
    for points, k in cases:
        labels = cli.labels(table(points), "-k", k, "-c", "x*", *method, *UNSCALED)
        centers = pd.read_parquet("labels.centers.parquet")
        assert np.bincount(labels).tolist() == sorted(centers["cluster_size"], reverse=True)
        assert centers["cluster"].tolist() == list(range(k))
        values = centers.filter(like="x").to_numpy()
        if "tree" not in method:
            lengths = cdist(points, values)
            assert np.allclose(lengths[np.arange(len(points)), labels], lengths.min(axis=1))
        if "source_row" in centers:
            assert np.array_equal(values, points[centers["source_row"]])


@pytest.mark.parametrize(
    "points", [[[1.0]], [[1.0]] * 3, [[1.0], [2.0]], [[0.0, 1], [0, 2], [0, 9]]]
)
def test_rank_order_on_tiny_inputs(cli, points):
    report = cli.json("cluster", table(points), "-a", "rank-order", "-c", "x*")
    assert sum(sizes_of(report)) == len(points)
    assert report["single_row_classes"] == sizes_of(report).count(1)


@pytest.mark.parametrize("metric", ["euclidean", "cityblock"])
def test_variance_distance_equals_the_unpruned_reference(cli, rng, metric):
    options = "-k", 5, "--metric", metric.replace("cityblock", "manhattan"), *UNSCALED
    for points in (blobs(rng, 1200, 3, 5, 3)[0], tied(rng, 400, 3, 7)):
        matrix, source = cdist(points, points, metric), table(points)
        starts = references.variance_distance_seeds(matrix, 5)
        seeds = cli.json("seed", source, "--init", "variance-distance", *options)["seeds"]
        assert source_rows(seeds) == sorted(starts)
        labels, medoids = references.alternate(matrix, starts)
        report = cli.json("cluster", source, "-a", "variance-distance", *options)
        assert source_rows(report["clusters"]) == sorted(medoids)
        assert same_groups(pd.read_parquet("in.clustered.parquet")["cluster"], labels)
        assert 0 < report["pruned_share"] < 1


def test_variance_distance_says_when_it_widens_its_candidates(cli):
    report = cli.json("seed", column(0, 1, 2, 50, 200), "-k", 5, "--init", "variance-distance")
    assert "densest" in report["warnings"][0]


def test_swap_prices_match_recomputing_the_cost(rng):
    for points, k in product((rng.normal(size=(90, 3)), distinct(tied(rng, 90, 3))), (1, 4)):
        weights, matrix = rng.uniform(0.5, 2, len(points)), cdist(points, points)
        medoids = Medoids(sample_of(points, weights), np.arange(k), EUCLIDEAN)
        for place in (40, 41, 42):
            medoids.swap(place % k, place)
            expected = [
                references.swap_changes(matrix, weights, list(medoids.indices), row)
                for row in range(30)
            ]
            assert np.allclose(medoids.price(np.arange(30)), np.minimum(expected, 0))


@pytest.mark.parametrize("metric", ["euclidean", "manhattan", "precomputed"])
def test_kmedoids_ends_where_no_swap_helps(cli, rng, metric):
    for points in (blobs(rng, 150, 3, 6, 1)[0], tied(rng, 150, 3)):
        matrix = cdist(points, points, "euclidean" if metric == "euclidean" else "cityblock")
        source = table(matrix if metric == "precomputed" else points)
        options = "-k", 6, "-a", "kmedoids", "--init", "random", "--metric", metric, *UNSCALED
        report = cli.json("cluster", source, *options)
        medoids, weights = source_rows(report["clusters"]), np.ones(150)
        assert report["total_distance"] == pytest.approx(matrix[:, medoids].min(axis=1).sum())
        changes = [references.swap_changes(matrix, weights, medoids, row) for row in range(150)]
        assert np.min(changes) > -1e-9


@pytest.mark.parametrize("algorithm", ["kmedoids", "clarans"])
def test_medoids_from_a_sample_are_exact_on_all_rows(cli, rng, algorithm):
    points = blobs(rng, 900, 2, 4, 4)[0]
    options = "-k", 4, "-a", algorithm, "--sample-size", 60, *UNSCALED
    medoids = source_rows(cli.json("cluster", table(points), *options)["clusters"])
    assert references.alternate(cdist(points, points), medoids)[1] == medoids


def test_clarans_equals_trying_one_row_at_a_time(rng):
    for points in (rng.normal(size=(120, 2)), distinct(tied(rng, 120, 2, 30))):
        weights, matrix = rng.uniform(1, 2, len(points)), cdist(points, points)
        found = Medoids(sample_of(points, weights), np.arange(4), EUCLIDEAN)
        search(found, 40, np.random.default_rng(1))
        draws = np.random.default_rng(1)
        rows = (row for _ in range(999) for row in draws.integers(len(points), size=BATCH))
        medoids, failures = [0, 1, 2, 3], 0
        while failures < 40:
            changes = references.swap_changes(matrix, weights, medoids, row := next(rows))
            failures += 1
            if changes.min() < -1e-9:
                medoids[changes.argmin()], failures = row, 0
        assert found.indices.tolist() == medoids


@pytest.mark.parametrize("limit", [0.0, 0.3, 9.0])
def test_prim_sample_takes_the_heaviest_even_draw(rng, limit):
    for points in (rng.normal(size=(80, 2)), distinct(tied(rng, 80, 3, 40))):
        weights, draws = np.ones(len(points)), np.random.default_rng(0)
        trees = {}
        for places in (draw_indices(weights, 5, draws) for _ in range(50)):
            edges = references.spanning_tree(cdist(points[places], points[places]))
            trees[tuple(places)] = np.array([length for *_, length in edges])
        variation = {places: tree.std() / tree.mean() for places, tree in trees.items()}
        heaviest_first = sorted(trees, key=lambda places: -trees[places].sum())
        most_even = min(variation, key=variation.get)
        expected = next((p for p in heaviest_first if variation[p] <= limit), most_even)
        method = Method(draws=50, max_variation=limit)
        found = prim_sample.propose(sample_of(points, weights), 5, method, EUCLIDEAN)
        assert tuple(found.indices) == expected


@pytest.mark.parametrize("threshold", [5, 14, 20])
def test_rank_order_matches_the_reference(rng, threshold):
    for points in (blobs(rng, 220, 4, 5, 2)[0], distinct(tied(rng, 200, 3, 9)), rng.random((9, 2))):
        found, _ = rank_order(points, Method(rank_threshold=threshold), EUCLIDEAN)
        assert same_groups(found, references.rank_order(cdist(points, points), threshold))


@pytest.mark.parametrize("seed", range(12))
def test_rank_order_keeps_its_lists_exact_over_many_rounds(monkeypatch, seed):
    monkeypatch.setattr(neighbours, "SPARE_ENTRIES", seed % 3)
    rng = np.random.default_rng(seed)
    grid = 4.0 ** (seed % 4)  # a power of two, so that ties are exact
    points = distinct((blobs(rng, 260, 1 + seed % 6, 3, 3)[0] * grid).round() / grid)
    low, high = (None, 0.0, 0.3)[seed % 3], (np.inf, 1.3)[seed % 2]
    method = Method(rank_threshold=7 + seed % 5, min_cohesion=low, max_cohesion=high)
    matrix = Targets(points, EUCLIDEAN).lengths_from(points)
    expected = references.rank_order(matrix, method.rank_threshold, low, high)
    assert same_groups(rank_order(points, method, EUCLIDEAN)[0], expected)


@pytest.mark.parametrize("seed", range(8))
def test_rank_order_keeps_its_lists_exact_among_categories(monkeypatch, seed):
    monkeypatch.setattr(neighbours, "SPARE_ENTRIES", 2 + 3 * (seed % 4))
    levels = np.random.default_rng(seed).integers(5 + seed % 3, size=(300, 4))
    points = distinct(np.eye(8)[levels].reshape(300, -1))
    low, high = (None, 0.0)[seed % 2], (np.inf, 1.9)[seed % 4 // 2]
    method = Method(rank_threshold=8 + seed, min_cohesion=low, max_cohesion=high)
    expected = references.rank_order(cdist(points, points), method.rank_threshold, low, high)
    assert same_groups(rank_order(points, method, EUCLIDEAN)[0], expected)


def test_the_cohesion_split_changes_the_result(cli, rng):
    points = blobs(rng, 150, 2, 3, 5)[0]
    matrix, source = cdist(points, points), table(np.concatenate([points, points[:20]]))
    labels = cli.labels(source, "-a", "rank-order", "--max-cohesion", 0.4, *UNSCALED)
    assert same_groups(labels[:150], references.rank_order(matrix, high=0.4))
    assert not same_groups(labels[:150], references.rank_order(matrix, split=False))
    assert np.array_equal(labels[150:], labels[:20])


@pytest.mark.parametrize("sample_size", ["all", 1000])
def test_tree_separates_rings(cli, rng, sample_size):
    angle, ring = rng.uniform(0, 2 * np.pi, 3000), rng.integers(1, 3, 3000)
    points = np.column_stack([np.cos(angle), np.sin(angle)]) * rng.normal(ring, 0.04)[:, None]
    options = "-k", 2, "-a", "tree", "--sample-size", sample_size
    assert same_groups(cli.labels(table(points), *options), ring)


def test_a_matrix_with_names_gives_the_result_of_its_points(cli, rng):
    points = blobs(rng, 40, 2, 3)[0]
    names = [f"p{n}" for n in range(40)]
    pd.DataFrame(cdist(points, points), names, names).to_csv("matrix.csv")
    expected = cli.labels(table(points), "-k", 3)
    for algorithm in ("kmedoids", "clarans", "tree"):
        found = cli.labels("matrix.csv", "-k", 3, "-a", algorithm, "--metric", "precomputed")
        assert same_groups(found, expected)


@pytest.mark.parametrize(
    ("matrix", "cause"),
    [
        ([[0, 1, 2], [1, 0, 3]], "square"),
        ([[0, 1], [2, 0]], "mirror"),
        ([[1, 1], [1, 0]], "not zero"),
        ([[0, -1], [-1, 0]], "negative"),
    ],
)
def test_bad_matrices(cli, matrix, cause):
    assert cause in cli.error("cluster", table(matrix), "-k", 1, "--metric", "precomputed")


@pytest.mark.parametrize(
    ("options", "advice"),
    [
        ("-a kmeans --metric manhattan", "-a kmedoids"),
        ("-a variance-distance --metric precomputed", "-a kmedoids"),
        ("--cut gain --metric manhattan", "--cut balanced"),
        ("--polish --metric manhattan", "--no-polish"),
        ("--mst boruvka --metric precomputed", "prim"),
        ("-a kmedoids --pick mean", "--pick medoid"),
        ("-a rank-order", "Remove -k"),
        ("--init random --cut longest", "--cut has no effect"),
        ("-a kmedoids --tol 0.1", "--tol has no effect"),
        ("-a tree --pick medoid", "--pick has no effect"),
        ("--draws 5", "--draws has no effect"),
        ("--init random --init-file in.csv", "--init has no effect"),
        ("-a tree --save-model m.json", "needs centers"),
        ("--metric geo --scale standard", "--scale"),
        ("-a kmedoids --engine dask", "--engine memory"),
    ],
)
def test_refusals_name_the_alternative(cli, options, advice):
    assert advice in cli.error("cluster", column(1, 2, 9), "-k", 2, *options.split())


@pytest.mark.parametrize(
    ("options", "faster"),
    [
        ("-a rank-order", "-a tree"),
        ("-k 2 --mst prim", "boruvka"),
        ("-k 2 --init variance-distance", "--sample-size"),
        ("-k 2 -a kmedoids", "--sample-size"),
    ],
)
def test_long_quadratic_jobs_are_announced(cli, rng, monkeypatch, options, faster):
    source = table(rng.normal(size=(200, 2)))
    assert not cli.json("cluster", source, *options.split())["warnings"]
    monkeypatch.setattr(watch, "TERMS_A_SECOND", 1)
    warnings = cli.json("cluster", source, *options.split())["warnings"]
    assert any("hours" in warning and faster in warning for warning in warnings)


def test_kmedoids_finds_central_rows_that_the_sample_lacks(cli, rng):
    points = blobs(rng, 13_000, 30, 3, 0.2)[0]
    report = cli.json("cluster", table(points), "-k", 3, "-a", "kmedoids", *UNSCALED)
    medoids = source_rows(report["clusters"])
    for candidate in np.linalg.norm(points - points.mean(axis=0), axis=1).argsort()[:20]:
        lengths = cdist(points, points[[*medoids, candidate]])
        swapped = min(np.delete(lengths, n, axis=1).min(axis=1).sum() for n in range(3))
        assert swapped >= report["total_distance"] * (1 - 1e-9)
