"""The fit, the description, predict, check, --match and SQL read a cell in one way."""

from decimal import Decimal
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from databases import assert_agrees
from inputs import blobs, same_groups, sizes_of, table

import mstcluster

pytestmark = pytest.mark.filterwarnings("ignore::mstcluster.ClusterWarning")


def test_the_medians_of_many_clusters_are_exact(rng):
    frame = pd.DataFrame(rng.normal(size=(1500, 2)), columns=["x", "y"])
    result = mstcluster.cluster(frame, 40)
    found = result.profile.query("statistic == 'median' and cluster != 'all'")["value"]
    assert found.tolist() == frame.groupby(result.labels).median().to_numpy().ravel().tolist()


@pytest.mark.parametrize("seed", range(12))
def test_weights_give_the_caps_of_repeated_rows(seed):
    rng = np.random.default_rng(seed)
    rows = (15, 60, 300)[seed % 3]
    frame = pd.DataFrame({"x": rng.lognormal(1, 1.5, rows), "n": rng.integers(1, 30, rows)})
    weighted = mstcluster.cluster(frame, 2, weights="n")
    repeated = mstcluster.cluster(frame.loc[frame.index.repeat(frame["n"]), ["x"]], 2)
    ours, theirs = (result.model.saved.first.recipe for result in (weighted, repeated))
    assert np.allclose(ours.caps, theirs.caps)
    assert np.allclose(ours.factor, theirs.factor)


def test_a_date_that_means_missing_is_a_gap_in_any_type(cli, rng, database):
    days = pd.Series(np.datetime64("2024-01-01", "s") + rng.integers(300, size=300) * 86_400)
    days[:90] = np.datetime64("9999-12-31", "s")
    frame = pd.DataFrame({"x0": rng.normal(size=300), "until": days})
    sources = (
        table(frame["x0"].to_numpy(), "in.csv", until=days),
        table(frame["x0"].to_numpy(), until=days),
    )
    text, typed = (mstcluster.cluster(s, 3, mixed=True, na="9999-12-31") for s in sources)
    assert typed.to_dict()["rows_incomplete"] == 90
    assert typed.centers.equals(text.centers)
    assert_agrees(typed.model, frame, database)


def test_na_in_a_category_is_missing_everywhere(rng, database):
    frame = pd.DataFrame({"kind": ["a", "b", "NA", "null"] * 30, "x": rng.normal(size=120)})
    result = mstcluster.cluster(frame, 3, mixed=True)
    assert list(result.centers)[2:] == ["kind=a", "kind=b", "x"]
    assert result.to_dict()["rows_incomplete"] == 60
    overall = result.profile.query("cluster == 'all' and column == 'kind'")
    assert overall["value"].tolist() == [0.5, 0.5, 0.5]
    assert not result.model.predict(frame).to_dict()["warnings"]
    assert_agrees(result.model, frame, database)
    groups = mstcluster.cluster(frame, 2, by="kind")
    assert [group["key"]["kind"] for group in groups.to_dict()["groups"]] == ["a", "b", None]
    assert_agrees(groups.model, frame, database)


def test_na_among_codes_of_two_letters_is_namibia_everywhere(rng, database):
    frame = pd.DataFrame({"land": ["ZA", "BW", "NA", ""] * 30, "x": rng.normal(size=120)})
    for options in ({"mixed": True}, {"by": "land"}):
        result = mstcluster.cluster(frame, 4, **options)
        only = frame.query("land == 'NA'")
        assert result.model.predict(only).labels.equals(result.labels[only.index])
        assert_agrees(result.model, frame, database)
    assert "NA" in mstcluster.cluster(frame, 4, mixed=True).profile["level"].tolist()


TIMES = pd.to_datetime(["2024-01-01 00:00:00.0", "2024-01-01 10:30:00.5", "2024-02-01 00:00:00.0"])
RESPELLINGS = {
    "nanoseconds": (TIMES.as_unit("us"), TIMES.as_unit("ns")),
    "text to time": (["2024-01-01", "2024-01-01T10:30:00.50", "2024-02-01"], TIMES.as_unit("us")),
    "decimals": (["1.50", "2.00", "0.10"], [1.5, 2.0, 0.1]),
    "commas": (["1,50", "2,0", "0,1"], [1.5, 2.0, 0.1]),
    "to decimals": ([1.5, 2.0, 0.1], [Decimal("1.50"), Decimal("2.00"), Decimal("0.10")]),
    "booleans": ([True, False, False], [True, False, False]),
    "yes to true": (["yes", "no", "no"], [True, False, False]),
    "true to 1": ([True, False, False], [1, 0, 0]),
    "padding": (["a", "b", "c"], ["a\t", "b\xa0", " c\r\n"]),
    "versions": (["1.1", "1.10", "2"], ["1.1", "1.10", "2.0"]),
}


@pytest.mark.parametrize("role", ["by", "categorical"])
@pytest.mark.parametrize("case", RESPELLINGS)
def test_keys_and_levels_compare_by_value(rng, database, case, role):
    x, picks = rng.normal(size=90), np.arange(90) % 3
    then, now = (pd.DataFrame({"g": pd.Index(cells)[picks], "x": x}) for cells in RESPELLINGS[case])
    result = mstcluster.cluster(then, 4, **{role: "g"})
    assert result.model.predict(now).labels.equals(result.labels)
    assert result.model.check(now)
    assert_agrees(result.model, now, database)


@pytest.mark.parametrize(
    ("order", "cells"), [("no,yes", [False, True]), ("1,2,5,10", [1.0, 2.0, 5.0, 10.0])]
)
def test_an_ordinal_finds_its_levels_in_a_typed_column(rng, database, order, cells):
    frame = pd.DataFrame({"m": cells * 40}).assign(x=lambda f: rng.normal(size=len(f)))
    result = mstcluster.cluster(frame, 4, ordinal=f"m:{order}")
    assert result.to_dict()["rows_incomplete"] == 0
    assert_agrees(result.model, frame, database)


def test_a_missing_number_is_found_in_single_precision(rng, database):
    frame = pd.DataFrame(rng.normal(size=(200, 2)), columns=["x", "y"], dtype=np.float32)
    frame.loc[:50, "x"] = -999.9
    result = mstcluster.cluster(frame, 4, na="-999.9")
    assert result.to_dict()["rows_incomplete"] == 51
    assert_agrees(result.model, frame, database)


@pytest.mark.parametrize("kind", [{"ordinal": "plan:basic,plus"}, {"categorical": "plan"}])
def test_a_new_level_is_warned_of_and_named_by_check(cli, rng, kind):
    frame = pd.DataFrame({"plan": ["basic", "plus"] * 500, "x": rng.normal(size=1000)})
    mstcluster.cluster(frame, 2, **kind).model.save("m")
    frame.loc[:79, "plan"] = "gold"
    frame.to_csv("in.csv", index=False)
    [warning] = cli.json("predict", "in.csv", "--model", "m")["warnings"]
    assert "80 rows with a level of 'plan' that is new" in warning
    assert "'gold'" in cli("check", "in.csv", "--model", "m", "-q", code=1).out


@pytest.mark.parametrize("tick", ["Excel", 1])
def test_a_tick_box_is_yes_or_no(rng, database, tick):
    has = rng.random((200, 2)) < (0.3, 0.6)
    frame = pd.DataFrame({"Excel": tick, "SQL": "SQL"}, range(200)).where(has)
    for options in ({"columns": "Excel,SQL"}, {}):
        result = mstcluster.cluster(frame, 4, **options)
        assert same_groups(result.labels, has @ [1, 2])
    shares = result.profile.query("cluster == 'all' and level == 'yes'")["value"]
    assert shares.tolist() == has.mean(axis=0).tolist()
    assert_agrees(result.model, frame, database)


def test_a_row_with_no_weight_is_labelled_by_the_fit_as_by_predict():
    frame = pd.DataFrame({"x": [1.5, 2.5, 9.5, 8.5, 7.5], "n": [1, 3, 2, 2, None]})
    result = mstcluster.cluster(frame, 2, weights="n")
    assert result.labels.tolist() == result.model.predict(frame).labels.tolist() == [0, 0, 1, 1, 1]
    assert result.centers["x"].tolist() == [2.25, 9]
    assert "1 row with no weight" in result.to_dict()["warnings"][0]


def test_match_reads_a_table_as_check_does(rng):
    days = [f"{day:02}/{month:02}/2024" for month in range(1, 13) for day in range(1, 29)]
    then = pd.DataFrame({"on": days, "air_time": rng.normal(size=336), "paid": ["yes", "no"] * 168})
    then["gift"] = np.where(rng.random(336) < 0.02, "x", None)
    model = mstcluster.cluster(then, 2, mixed=True).model
    now = then[then["on"] < "13"].rename(columns={"air_time": "Air_Time"})
    now = now.assign(paid=now["paid"] == "yes", gift=None)[now.columns[::-1]]
    assert model.check(now)
    refit = mstcluster.cluster(now, match=model)
    assert refit.model.saved.first.recipe.features == model.saved.first.recipe.features
    assert same_groups(refit.labels, model.predict(now).labels)


@pytest.mark.parametrize("gaps", [0, 0.1])
def test_elbow_describes_the_clusters_that_cluster_gives(rng, gaps):
    points = rng.lognormal(size=(400, 4)) @ rng.random((4, 4))
    points[rng.random(points.shape) < gaps] = np.nan
    curve = mstcluster.elbow(points, k_max=8).curve.set_index("k")
    for k in range(2, 9):
        report = mstcluster.cluster(points, k, stability=True).to_dict()
        assert curve["stability"][k] == min(c["stability"] for c in report["clusters"])
        assert curve["smallest"][k] == pytest.approx(min(sizes_of(report)) / report["rows_used"])
        assert curve["sse"][k] == pytest.approx(report["sse"])
        ratio = report["explained_variance"] / (1 - report["explained_variance"])
        index = ratio * (report["rows_used"] - k) / (k - 1)
        assert curve["calinski_harabasz"][k] == pytest.approx(index)
        assert curve["silhouette"][k] == pytest.approx(report["silhouette"])


def test_stable_slices_of_one_cloud_are_called_so(cli, rng):
    words = "-k", 4, "--stability"
    assert "one cloud" in cli("cluster", table(rng.random((5000, 2))), *words).out
    cli("cluster", "in.parquet", "-k", 4, "--report", "p.html")
    assert "one cloud" in Path("p.html").read_text()
    assert not cli.json("cluster", table(blobs(rng, 500, 2, 6)[0]), *words)["one_cloud"]


def test_the_move_of_a_capped_center_is_told_from_a_mean(cli, rng):
    cli("cluster", table(rng.lognormal(0, 1.5, 2000)), "-k", 3, "--save-model", "m")
    out = cli("cluster", table(rng.lognormal(0.1, 1.5, 2000)), "--match", "m").out
    assert "capped x0 from" in out
    assert "capped or log-scaled column" in " ".join(out.split())


def test_more_clear_clusters_than_elbow_would_try_are_not_called_one_cloud(rng):
    points = blobs(rng, 400, 6, 30)[0]
    assert not mstcluster.cluster(points, 30, stability=True).to_dict()["one_cloud"]
