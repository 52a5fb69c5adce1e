"""A usable answer with no options: gaps, far values, identifiers, mixed columns and K."""

import json
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from inputs import DASK, PENGUINS, UNSCALED, blobs, centers_of, same_groups, sizes_of, table
from sklearn.metrics import adjusted_rand_score

import mstcluster
from mstcluster.evidence.choice_of_k import usable_k
from mstcluster.settings.catalog import ALGORITHMS

pytestmark = pytest.mark.filterwarnings("ignore::mstcluster.ClusterWarning")


def holed(rng, points, share=0.25):
    return np.where(rng.random(points.shape) < share, np.nan, points)


def facts(data, k=3, **options):
    return mstcluster.cluster(pd.DataFrame(data), k, **options).to_dict()


@pytest.mark.parametrize("k", [4, 120])
def test_rows_and_centers_use_the_values_that_are_there(rng, k):
    points = holed(rng, blobs(rng, 4000, 5, 4, 2)[0])
    result = mstcluster.cluster(points, k, scale="none", tol=0)
    used, centers = ~np.isnan(points).all(axis=1), result.centers.iloc[:, 2:].to_numpy()
    keys, labels = np.nansum((points[used, None] - centers) ** 2, axis=2), result.labels[used]
    assert result.labels.notna().tolist() == used.tolist()
    assert labels.tolist() == keys.argmin(axis=1).tolist()
    means = pd.DataFrame(points[used]).groupby(labels.to_numpy(int)).mean().to_numpy()
    assert np.allclose(centers, np.where(np.isnan(means), centers, means))
    assert result.to_dict()["sse"] == pytest.approx(keys.min(axis=1).sum())
    assert result.to_dict()["rows_incomplete"] == np.isnan(points).any(axis=1).sum()


@pytest.mark.parametrize(
    "options",
    [
        *({"algorithm": name} for name in ALGORITHMS if name != "rank-order"),
        *({"metric": name} for name in ("manhattan", "cosine", "correlation")),
    ],
    ids=str,
)
def test_gaps_form_no_cluster_under_any_method(rng, options):
    points, truth = blobs(rng, 600, 8, 3)
    points[::3, :3] = np.nan
    result = mstcluster.cluster(points, 3, **options)
    assert same_groups(result.labels, truth)
    if options.get("algorithm") != "tree":
        assert result.model.predict(points).labels.equals(result.labels)


def test_a_row_that_is_mostly_missing_is_labelled_with_a_warning():
    report = facts({"a": [1, 2, 9, 8], "b": [1, 2, 9, None], "c": [2, 1, 8, None]}, 2)
    assert (sizes_of(report), "1 row with most features" in report["warnings"][0]) == ([2, 2], True)


def test_order_engine_and_predict_agree_with_gaps_and_caps(cli, rng):
    points = holed(rng, np.exp(blobs(rng, 30_000, 4, 5, 1)[0]).round(2), 0.1)
    labels = cli.labels(table(points), "-k", 5, "--save-model", "m.json")
    order = rng.permutation(30_000)
    assert np.array_equal(cli.labels(table(points[order]), "-k", 5, "--threads", 3), labels[order])
    Path("parts").mkdir()
    for number, rows in enumerate(np.array_split(points, 3)):
        table(rows, f"parts/{number}.parquet")
    assert cli.json("cluster", "parts", "-k", 5, *DASK, "--save-model", "dask.json")["capped"]
    assert Path("dask.json").read_text() == Path("m.json").read_text()
    predicted = mstcluster.load_model("m.json").predict("parts").labels
    assert predicted.fillna(-1).tolist() == labels.tolist()


@pytest.mark.parametrize("rows", [25, 400, 60_000])
def test_a_table_with_no_far_values_is_scaled_as_by_standard(rng, rows):
    data = {"a": rng.normal(size=rows), "b": rng.random(rows), "c": rng.integers(2, size=rows)}
    auto, standard = (facts(data, scale=scale) for scale in ("auto", "standard"))
    assert (auto["capped"], auto["clusters"]) == ({}, standard["clusters"])


@pytest.mark.parametrize("rows", [60, 3000])
@pytest.mark.parametrize("slip", [1e4, -1e20])
def test_a_slip_neither_takes_a_cluster_nor_squashes_its_column(rng, rows, slip):
    truth = np.arange(rows) % 2
    data = {"x": rng.normal(size=rows) + 12 * truth, "noise": rng.random(rows)}
    data["x"][7] = slip
    result = mstcluster.cluster(data, 2)
    assert same_groups(result.labels[8:], truth[8:])
    assert result.to_dict()["capped"] == {"x": 1}


def test_a_tail_and_a_rare_flag_take_no_tiny_cluster(rng):
    data = {"tail": rng.lognormal(0, 2, 5000), "flag": rng.random(5000) < 0.004}
    data = pd.DataFrame(data | {"a": rng.normal(size=5000)}).astype(float)
    assert min(sizes_of(facts(data, 5, scale="standard"))) < 50
    assert min(sizes_of(facts(data, 5))) > 150


@pytest.mark.parametrize("columns", [[0, 1], [0, 0]])
@pytest.mark.parametrize("far", [(15, 25), (60, -40), (30, 300)])
def test_real_groups_that_lie_far_away_stay(rng, columns, far):
    points, truth = rng.normal(size=(5000, 2)), np.repeat([0, 1, 2], [4800, 100, 100])
    for group in (1, 2):
        points[truth == group, columns[group - 1]] += far[group - 1]
    points[:, 1] = points[:, 1] if columns[1] else points[:, 0] + points[:, 1]
    assert adjusted_rand_score(truth, mstcluster.cluster(points, 3).labels) > 0.97


@pytest.mark.parametrize("share", [0.003, 0.02, 0.2])
@pytest.mark.parametrize("mark", [-999, 9999.99])
def test_a_repeated_far_value_is_named(cli, rng, share, mark):
    source = table(np.where(rng.random(2000) < share, mark, rng.normal(50, 9, 2000)))
    assert f"--na {mark}" in cli.json("cluster", source, "-k", 3)["warnings"][0]
    assert not cli.json("cluster", source, "-k", 3, "--na", mark)["capped"]


def test_identifiers_are_told_by_names_and_values(rng):
    rows = np.arange(600)
    identifiers = {
        "schoolid": rng.integers(1000, 1040, 600),
        "statefips": rng.integers(1, 56, 600),
        "StoreCode": rng.integers(100, 120, 600),
        "Subject": rows // 20 + 1,
        "account_number": rng.integers(10**5, 10**6, 600),
        "ref": rng.permutation(2000)[:600],
        "card": rng.integers(4 * 10**11, 5 * 10**11, 600),
        "Target": rng.integers(2, size=600),
    }
    measurements = {
        "humid": (100 * rng.beta(5, 2, 600)).astype(int),
        "rancid": rng.poisson(3, 600),
        "amount_paid": rng.integers(10, 400, 600),
        "NO": rng.integers(10, 400, 600),
        "child_number": rng.poisson(1.5, 600),
        "population": rng.lognormal(13, 2, 600).astype(int),
        "shelf": rows % 12 + 1,
    }
    report = facts(identifiers | measurements)
    assert (report["columns"], list(report["left_out"])) == ([*measurements], [*identifiers])
    assert "--truth Target" in report["hints"][0]


def test_named_columns_of_any_kind_just_work(cli):
    frame = pd.DataFrame(
        {
            "plan": ["a", "a", "b", "b"],
            "paid": [True, True, False, False],
            "joined": pd.to_datetime(["2020-01-01", "2020-01-03", "2024-06-01", "2024-06-03"]),
            "wait": pd.to_timedelta([60, 120, 90_000, 90_002], "s"),
            "size": ["Low", "mid", "high", "high"],
        }
    )
    frame.to_csv("in.csv", index=False)
    frame.to_parquet("in.parquet")
    options = "-k", 2, "-c", "plan,paid,joined,wait", "--ordinal", "s*:low,mid,high"
    for source in ("in.csv", "in.parquet"):
        labels = cli.labels(source, *options, "--save-model", "m.json", "--centers", "centers.csv")
        center = pd.read_csv("centers.csv").iloc[labels[0], 2:].to_dict()
        flags = {"plan=a": 1, "plan=b": 0, "paid=false": 0, "paid=true": 1}
        assert center == flags | {"joined": "2020-01-02", "wait": 90, "size": 1.5}
        assert mstcluster.load_model("m.json").predict(frame).labels.tolist() == labels.tolist()
        for again in (("--match", "m.json"), (*options, "--init-file", "centers.csv")):
            assert np.array_equal(cli.labels(source, *again), labels)
    assert "'mid'" in cli.error("cluster", "in.csv", "-k", 2, "--ordinal", "size:low,high")


@pytest.mark.parametrize(
    "cells",
    [
        ["2024-01-13T10:00:00+01:00", "2024-01-15 09:00:00Z"],
        ["13/01/2024 09:00", "15/01/2024 09:00"],
        ["1/13/2024 9:00 AM", "1/15/2024 9:00 AM"],
        ["13.01.2024 09:00:00", "15.01.2024 09:00:00"],
    ],
)
def test_dates_as_people_write_them(cells):
    assert (
        facts({"d": cells}, 1, columns="d")["clusters"][0]["center"]["d"] == "2024-01-14T09:00:00"
    )
    with pytest.raises(ValueError, match="day or the month first"):
        facts({"d": ["01/02/2024", "03/04/2024"]}, 1, columns="d")


def test_mixed_takes_what_suits_and_a_category_counts_as_one_number():
    frame = pd.read_csv(PENGUINS).dropna()
    frame = frame.assign(tag=[f"t{n}" for n in range(len(frame))], same="x", user_id="u")
    report = facts(frame, 1, mixed=True, log="*")
    assert list(report["left_out"]) == ["tag", "same", "user_id"]
    assert report["sse"] == pytest.approx(7 * len(frame))
    assert facts(frame[["species", "sex", "tag"]], 2)["columns"] == ["species", "sex"]
    assert "--mixed" in facts(frame[["species", "sex", "body_mass_g"]])["hints"][0]


LISTS = {"indices": pa.list_(pa.int32()), "values": pa.list_(pa.float64())}
SPARK = pa.struct({"type": pa.int8(), "size": pa.int32()} | LISTS)


@pytest.mark.parametrize(
    "cells",
    [
        ["[ 3.  0.\n  4.]", "array([0., 2., 0.], dtype=float32)"],
        ["[3.0,0.0,4.0]", "(3,[1],[2.0])"],
        pa.array([(1, None, None, [3.0, 0, 4]), (0, 3, [1], [2.0])], SPARK),
    ],
)
def test_vectors_as_spark_and_numpy_give_them(cli, cells):
    pq.write_table(pa.table({"v": cells, "x": [1.5, 2.5]}), "in.parquet")
    assert "-c v --metric cosine" in cli.json("cluster", "in.parquet", "-k", 2)["hints"][0]
    report = cli.json("cluster", "in.parquet", "-k", 2, "--metric", "cosine")
    assert centers_of(report).tolist() == [[0, 1, 0], [0.6, 0, 0.8]]


@pytest.mark.parametrize("rows", [300, 5000])
def test_skewed_or_few_valued_columns_are_not_clear(rng, rows):
    for first in (
        rng.lognormal(0, 1.5, rows),
        rng.integers(2, size=rows),
        rng.integers(1, 6, rows),
        rng.exponential(size=rows) * (rng.random(rows) < 0.4),
    ):
        for data in ({"a": first}, {"a": first, "b": rng.poisson(1, rows)}):
            found = mstcluster.elbow(data)
            assert (found.clear, found.suggested_k <= 8) == (False, True)


def test_an_unclear_k_is_sound_and_ignores_the_range(cli, rng):
    source = table(rng.lognormal(size=(3000, 4)))
    reports = [cli.json("elbow", source, "--k-max", most) for most in (10, 25, 60)]
    (k,) = {report["suggested_k"] for report in reports}
    step = reports[0]["curve"][k - 1]
    assert (step["stability"] >= 0.75, step["smallest"] >= 0.025) == (True, True)
    assert "stability" in cli("elbow", source, *UNSCALED).out


def test_the_summary_says_what_was_capped_and_filled(cli):
    frame = pd.read_csv(PENGUINS)
    frame.loc[5, "body_mass_g"], frame.loc[6, "bill_depth_mm"] = 90_000, None
    frame.to_csv("in.csv", index=False)
    lines = cli("cluster", "in.csv", "-k", 3, "--save-model", "m.json").out.splitlines()
    assert {"Left", "Capped", "Gaps"} <= {line.partition(" ")[0] for line in lines}
    assert json.loads(Path("m.json").read_text())["format_version"] == 3


@pytest.mark.parametrize("sigma", [1, 1.5, 2])
def test_the_pieces_of_a_long_tail_are_not_clear(rng, sigma):
    assert not mstcluster.elbow(rng.lognormal(0, sigma, (2000, 2)), scale="standard").clear


def test_a_cap_takes_at_most_a_twentieth_of_the_rows(rng):
    assert facts({"x": rng.lognormal(0, 3, 2000)})["capped"]["x"] == pytest.approx(100, abs=1)


def test_a_rare_level_lies_at_most_three_deviations_from_the_others():
    result = mstcluster.cluster({"c": ["usual"] * 999 + ["rare"]}, 1)
    assert result.distances.max() == pytest.approx(3, rel=0.01)


def test_mixed_takes_a_category_of_up_to_fifty_levels():
    data = {f"c{most}": [f"v{n % most}" for n in range(600)] for most in (50, 51)}
    assert facts(data, 1)["left_out"] == {"c51": "too many different values"}


def test_seconds_since_1970_are_no_identifier(rng):
    data = {"at": rng.integers(16 * 10**8, 17 * 10**8, 300), "x": rng.random(300)}
    assert facts(data)["columns"] == ["at", "x"]


def test_a_duration_keeps_its_sign():
    assert centers_of(facts({"d": ["-PT90S", "-0:01:00"]}, 1, columns="d")).item() == -75


def test_an_unclear_k_is_the_highest_with_no_tiny_or_unstable_cluster():
    curve = {k: SimpleNamespace(sse=1 / k) for k in range(1, 12)}
    figures = {8: (0.9, 0.02), 7: (0.74, 0.1), 6: (0.76, 0.03)}

    def trial(k):
        stability, smallest = figures.get(k, (0.99, 0.2))
        return SimpleNamespace(stability=stability, smallest=smallest)

    verdict = usable_k(curve, range(1, 9), 1000, trial, is_ranked=True)
    assert (verdict.suggested, verdict.runner_up) == (6, 5)
