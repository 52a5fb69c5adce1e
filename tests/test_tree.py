import numpy as np
import pandas as pd
import pytest
import references
from inputs import UNSCALED, blobs, column, distinct, same_groups, table, text_file, tied
from scipy.cluster.hierarchy import linkage
from scipy.spatial.distance import cdist

from mstcluster.kernels.list_search import nearest_others
from mstcluster.kernels.metrics import EUCLIDEAN, MANHATTAN
from mstcluster.tree import kruskal, ward
from mstcluster.tree.balanced_cut import balanced_cut
from mstcluster.tree.boruvka import nearest_rows
from mstcluster.tree.build import spanning_tree
from mstcluster.tree.gain_cut import gain_cut
from mstcluster.tree.ward import merge_order, merged_groups

BUILDERS = ["prim", "kruskal", "boruvka"]
SIX_NODES = (
    "a,b,c,d,e,f / 0,5,1,4,2,3 / 5,0,2,5,3,4 / 1,2,0,3,5,4 / "
    "4,5,3,0,4,5 / 2,3,5,4,0,5 / 3,4,4,5,5,0"
)


def pairs(edges):
    return list(zip(edges.low.tolist(), edges.high.tolist(), strict=True))


@pytest.mark.parametrize("builder", BUILDERS)
@pytest.mark.parametrize("metric", ["euclidean", "cityblock"])
def test_edges_are_the_canonical_tree_on_ties_and_duplicates(cli, rng, builder, metric):
    for columns in (1, 2, 4):
        points = tied(rng, 120, columns)
        name = metric.replace("cityblock", "manhattan")
        options = "--mst", builder, "--metric", name, "--edges", "edges.csv", *UNSCALED
        cli("seed", table(points), "-k", 2, *options)
        expected = references.spanning_tree(cdist(points, points, metric))
        assert np.allclose(pd.read_csv("edges.csv"), expected)


@pytest.mark.parametrize("metric", [EUCLIDEAN, MANHATTAN], ids=lambda m: m.name)
def test_builders_agree_on_awkward_shapes(rng, metric):
    line = np.arange(3000.0)[:, None] * [1, 2]
    grid = np.indices((50, 50)).reshape(2, -1).T * 0.1
    geometric = 1.3 ** np.arange(500)[:, None]
    shapes = line, grid, geometric, np.eye(150), tied(rng, 4000, 6, 3), blobs(rng, 3000, 5, 30)[0]
    for points in map(distinct, (*shapes, line[:2], line[:17], rng.permutation(grid))):
        prim, *others = (spanning_tree(points, metric, builder).edges for builder in BUILDERS)
        for edges in others:
            assert pairs(edges) == pairs(prim)
            assert np.array_equal(edges.rdists, prim.rdists)


@pytest.mark.parametrize("builder", BUILDERS)
def test_lengths_match_single_linkage(rng, builder):
    points = blobs(rng, 2500, 7, 5)[0]
    lengths = spanning_tree(points, EUCLIDEAN, builder).lengths
    assert np.allclose(lengths, linkage(points, "single")[:, 2])


def test_kruskal_is_exact_when_it_must_fold_its_edges_early(rng, monkeypatch):
    monkeypatch.setattr(kruskal, "EDGES_HELD", 100)
    points = rng.normal(size=(4000, 3))
    found, expected = (spanning_tree(points, EUCLIDEAN, name).edges for name in ("kruskal", "prim"))
    assert pairs(found) == pairs(expected)


@pytest.mark.parametrize("builder", ["prim", "kruskal"])
def test_six_node_example_weighs_eleven(cli, builder):
    options = "--metric", "precomputed", "--mst", builder
    assert cli.json("seed", text_file(SIX_NODES), "-k", 2, *options)["tree"]["weight"] == 11


def test_zero_edges_are_edges(cli):
    cli("seed", column(0, 0, 5, 5), "-k", 2, "--edges", "edges.csv", *UNSCALED)
    assert pd.read_csv("edges.csv").to_numpy().tolist() == [[0, 1, 0], [2, 3, 0], [0, 2, 5]]


def test_edges_cite_rows_of_the_input(cli):
    cli("seed", text_file("n,x / a, / b,1 / c,4"), "-k", 1, "--edges", "edges.csv", *UNSCALED)
    assert pd.read_csv("edges.csv").to_numpy().tolist() == [[1, 2, 3]]


def test_gain_ignores_the_outlier_that_longest_follows(cli):
    source = column(0, 1, 2, 3, 4, 8, 9, 10, 11, 12, 18)
    for cut, sizes in (("gain", [6, 5]), ("longest", [10, 1])):
        seeds = cli.json("seed", source, "-k", 2, "--cut", cut, *UNSCALED)["seeds"]
        assert [seed["size"] for seed in seeds] == sizes


def test_gain_cut_matches_trying_every_edge(rng):
    for columns in (1, 3, 20):
        points, weights = rng.normal(size=(30, columns)), rng.uniform(0.5, 3, 30)
        edges = spanning_tree(points, EUCLIDEAN).edges
        expected = references.gain_cut(points, weights, pairs(edges), 7)
        assert same_groups(gain_cut(points, weights, edges, 7), expected)


def test_ward_matches_trying_every_pair(rng):
    for columns in (1, 3, 20):
        points, weights = rng.normal(size=(18, columns)), rng.uniform(0.5, 3, 18)
        merges = merge_order(points, weights, 2)
        for k in (2, 5):
            assert same_groups(merged_groups(18, merges, k), references.ward(points, weights, k))


@pytest.mark.parametrize("limit", [0.1, 0.3, 1.0])
def test_balanced_cut_follows_the_genie_rule(rng, limit):
    for points in (rng.normal(size=(70, 2)) ** 3, distinct(tied(rng, 70, 2, 12))):
        edges = spanning_tree(points, EUCLIDEAN).edges
        count = len(points)
        for weights in (np.ones(count), rng.integers(1, 9, count) / 4):
            expected = references.genie(weights, pairs(edges), 4, limit)
            assert same_groups(balanced_cut(weights, edges, 4, limit), expected)


def test_ward_returns_often_enough_to_answer_a_signal(rng):
    count, budget = 3000, 10_000
    state = rng.normal(size=(count, 2)), np.ones(count), np.full(count, -1), np.empty(count)
    done, measured = ward._merge(*state, np.empty((2, count - 1), np.int64), 0, budget)
    assert (done, measured <= budget + count) == (0, True)


@pytest.mark.parametrize(("metric", "name"), [(EUCLIDEAN, "sqeuclidean"), (MANHATTAN, "cityblock")])
def test_visitors_and_neighbours_are_those_of_a_full_search(rng, metric, name):
    for points in (distinct(tied(rng, 900, 3, 12)), rng.normal(size=(700, 6)), np.eye(3)):
        visitors = np.vstack([points[:50] + 0.5, 3 * rng.normal(size=(333, points.shape[1]))])
        expected = cdist(visitors, points, name).argmin(axis=1)
        assert np.array_equal(nearest_rows(points, visitors, metric), expected)
        count = min(7, len(points) - 1)
        ranked = cdist(points, points, name).argsort(axis=1, kind="stable")
        assert np.array_equal(
            nearest_others(points, metric, count).classes, ranked[:, 1 : count + 1]
        )


def test_the_sparse_cut_is_not_fooled_by_a_trail_or_by_uneven_sizes(cli, rng):
    large, small = rng.normal(size=(3000, 2)), rng.normal([9, 0], 0.5, (200, 2))
    trail = np.column_stack([np.linspace(3, 8, 15), np.zeros(15)])
    source = table(np.vstack([large, small, trail, [[-30, 0]]]))
    truth, run = np.repeat([0, 1], [3000, 200]), ("-k", 2, "-a", "tree", *UNSCALED)
    assert same_groups(cli.labels(source, *run)[:3200], truth)
    assert not same_groups(cli.labels(source, *run, "--cut", "longest")[:3200], truth)


@pytest.mark.parametrize("rows", [2, 3, 9, 60, 12_000])
def test_the_sparse_cut_gives_k_parts_in_any_row_order(cli, rng, rows):
    points = distinct(tied(rng, 3 * rows, 3, 40))[:rows]
    order = rng.permutation(rows)
    for k in {1, 2, min(rows, 7), min(rows, 60)}:
        run = "-k", k, "-a", "tree", *UNSCALED
        labels = cli.labels(table(points), *run)
        assert len(set(labels)) == k
        assert np.array_equal(cli.labels(table(points[order]), *run), labels[order])
