"""`--balance` and `--sizes`."""

import itertools

import numpy as np
import pandas as pd
import pytest
from inputs import (
    DASK,
    UNSCALED,
    blobs,
    centers_of,
    column,
    sizes_of,
    table,
    text_file,
    tied,
    written,
)
from scipy.optimize import linprog

import mstcluster
from mstcluster.algorithms.sizes.allotment import allot
from mstcluster.algorithms.sizes.band import Band
from mstcluster.kernels.transport import transport


def keys_of(points, centers):
    return np.nansum((points[:, None] - centers) ** 2, axis=2)


def least_cost(keys, weights, low, high):
    """Rows may be split. With whole counts the optimum splits none."""
    rows, k = keys.shape
    loads = np.kron(weights, np.eye(k))
    once = np.kron(np.eye(rows), np.ones(k))
    limits = np.vstack([loads, -loads]), np.repeat([high, -low], k)
    return linprog((keys * weights[:, None]).ravel(), *limits, once, np.ones(rows)).fun


def lopsided(rng, rows, columns=2):
    return rng.normal(size=(rows, columns)) + 6 * rng.geometric(0.7, size=(rows, 1))


@pytest.mark.parametrize("seed", range(25))
def test_an_allotment_is_the_cheapest_from_any_prices(seed, monkeypatch):
    rng = np.random.default_rng(seed)
    monkeypatch.setattr("mstcluster.algorithms.sizes.allotment.FEW_A_CLUSTER", seed % 2 * 200)
    monkeypatch.setattr("mstcluster.algorithms.sizes.allotment.BORDER_A_CLUSTER", 1)
    rows, k = rng.integers(10, 150), rng.integers(2, 8)
    points = tied(rng, rows, 2) if seed % 3 else lopsided(rng, rows)
    weights = rng.lognormal(size=rows) ** (seed % 5 > 1)
    centers = points[:k] + seed % 4 * rng.normal(size=(k, 2))
    low, high = weights.sum() / k * (1 + np.array([-1, 1]) * rng.choice([0, 0.05, 0.6], 2))
    found = allot(points, weights, centers, rng.normal(size=k) * 5, Band(low, high), np.zeros(k))
    amounts = np.eye(k)[found.labels] * weights[:, None]
    amounts[found.split] = found.shares
    keys = keys_of(points, centers)
    assert amounts.sum(axis=1) == pytest.approx(weights)
    assert not Band(low, high).misses(amounts.sum(axis=0)).any()
    assert (amounts * keys).sum() == pytest.approx(least_cost(keys, weights, low, high))


@pytest.mark.parametrize("kind", ["smooth", "tied", "gaps"])
@pytest.mark.parametrize(
    ("options", "low", "high"),
    [
        ("--balance 0", 40, 41),
        ("--balance 0.1", 37, 44),
        ("--sizes 35:", 35, 203),
        ("--sizes :45", 1, 45),
    ],
)
def test_counts_are_met_at_the_least_cost(cli, rng, kind, options, low, high):
    points = tied(rng, 203, 2, 3) ** 2 if kind == "tied" else lopsided(rng, 203)
    points[:20, 0] = np.nan if kind == "gaps" else points[:20, 0]
    report = cli.json("cluster", table(points), "-k", 5, *UNSCALED, *options.split())
    assert low <= min(sizes_of(report)) <= max(sizes_of(report)) <= high
    keys = keys_of(points, centers_of(report))
    paid = keys[np.arange(203), written("in.clustered.parquet")["cluster"]].sum()
    assert paid == pytest.approx(least_cost(keys, np.ones(203), low, high))
    assert report["sse_without_limits"] <= report["sse"] == pytest.approx(paid)


def test_copies_are_split_to_meet_a_count(cli):
    report = cli.json("cluster", column(*[0] * 90, *[5] * 6, *[9] * 3), "-k", 3, "--balance", 0)
    assert sizes_of(report) == [33, 33, 33]


@pytest.mark.parametrize("seed", range(6))
def test_few_weights_are_met_at_the_least_cost_or_refused(seed):
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame({"x": rng.normal(size=8), "w": rng.integers(1, 9, 8)})
    every = np.array(list(itertools.product(range(3), repeat=8)))
    loads = np.stack([(every == n) @ frame["w"].to_numpy() for n in range(3)], axis=1)
    allowed = every[(np.abs(loads / frame["w"].sum() * 3 - 1) <= 0.06).all(axis=1)]
    if not len(allowed):
        with pytest.raises(mstcluster.UserError, match="must weigh"):
            mstcluster.cluster(frame, k=3, weights="w", balance=0.06, scale="none")
        return
    result = mstcluster.cluster(frame, k=3, weights="w", balance=0.06, scale="none")
    costs = (frame["x"].to_numpy() - result.centers["x"].to_numpy()[allowed]) ** 2 @ frame[
        "w"
    ].to_numpy()
    assert result.to_dict()["sse"] == pytest.approx(costs.min())


@pytest.mark.parametrize("metric", ["euclidean", "cosine", "geo"])
@pytest.mark.parametrize("balance", [0, 0.02])
def test_heavy_tailed_weights_are_balanced(rng, metric, balance):
    frame = pd.DataFrame(lopsided(rng, 6000), columns=["lat", "lon"]).assign(
        w=rng.pareto(1.5, 6000).clip(max=400)
    )
    frame.loc[:9, "w"] = 0
    result = mstcluster.cluster(frame, k=8, weights="w", balance=balance, metric=metric)
    loads = frame["w"].groupby(result.labels).sum()
    assert np.abs(loads / loads.mean() - 1).max() <= (balance or 0.002)
    assert result.labels.notna().all()
    assert (result.model.predict(frame).labels == result.labels).mean() > 0.98


def test_a_model_keeps_the_territories_and_row_order_plays_no_part(cli, rng):
    points, order = lopsided(rng, 5000, 3), rng.permutation(5000)
    labels = cli.labels(table(points), "-k", 6, "--balance", 0, "--save-model", "m.json")
    assert np.array_equal(
        cli.labels(table(points[order]), "-k", 6, "--balance", 0, "--threads", 1), labels[order]
    )
    cli("predict", table(points), "--model", "m.json", "-o", "again.parquet", *DASK)
    assert np.array_equal(written("again.parquet")["cluster"], labels)


def test_limits_that_are_met_anyway_change_nothing(cli, rng):
    source = table(blobs(rng, 300, 2, 3)[0])
    assert np.array_equal(
        cli.labels(source, "-k", 3, "--balance", 0.5), cli.labels(source, "-k", 3)
    )


def test_the_summary_shows_loads_and_cost(cli):
    out = cli("cluster", column(0, 1, 2, 10), "-k", 2, "--balance", 0, *UNSCALED, "--stability").out
    assert "+0.0%" in out
    assert "cost 30.5 in SSE, or 1525.0%" in out


def test_limits_that_cannot_be_met(cli):
    source = text_file("x,w / 1,1 / 2,1 / 3,50 / 4,1 / 5,1 / 6,1")
    assert "at least 4 need 8 rows, and the input has 6" in cli.error(
        "cluster", source, "-k", 2, "--sizes", "4:"
    )
    assert "at most 2 hold 4 rows" in cli.error("cluster", source, "-k", 2, "--sizes", ":2")
    message = cli.error("cluster", source, "-k", 2, "--weights", "w", "--balance", 0.1)
    assert "24.75 to 30.25, but row 2 (counted from 0), of weight 50" in message
    assert sorted(
        sizes_of(cli.json("cluster", source, "-k", 2, "--weights", "w", "--balance", 0))
    ) == [1, 5]
    assert "in memory" in cli.error("cluster", source, "-k", 2, "--balance", 0, *DASK)
    assert "no effect" in cli.error("cluster", source, "-k", 2, "--balance", 0, "-a", "kmedoids")
    assert "a range" in cli.error("cluster", source, "-k", 2, "--sizes", "9:3")


def test_the_flow_ends_on_tied_rows_of_uneven_weight():
    for seed in (3331, 9951, 14695, *range(100)):  # the first three leave crumbs of split rows
        rng = np.random.default_rng(seed)
        points, weights = rng.integers(4, size=(14, 3)) / 3, rng.integers(1, 5, 14) * 41 / 37
        costs = ((points[:, None] - rng.random((4, 3))) ** 2).sum(axis=2)
        even = np.full(4, weights.sum() / 4)
        found = transport(costs, weights, even, even, np.zeros(4))
        assert np.allclose(found.amounts.sum(axis=0), even)
        assert np.allclose(found.amounts.sum(axis=1), weights)
