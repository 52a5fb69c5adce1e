"""A name may break a tie that the values leave. It never outweighs them."""

import numpy as np
import pandas as pd
import pytest
from inputs import ENGINES, blobs, same_groups, table, text_file

import mstcluster

pytestmark = pytest.mark.filterwarnings("ignore::mstcluster.ClusterWarning")


def facts(data, k=3, **options):
    return mstcluster.cluster(pd.DataFrame(data), k, **options).to_dict()


@pytest.mark.parametrize("first", ["#", "#key", "Key:"])
def test_a_line_of_full_width_is_the_header(cli, first):
    rows = (f"k{n},{('chef', 'cook')[n % 2]},{('low', 'high')[n % 2]}" for n in range(8))
    report = cli.json("cluster", text_file(" / ".join([f"{first},role,level", *rows])), "-k", 2)
    assert (report["rows"], report["columns"]) == (8, ["role", "level"])


def test_skewed_whole_numbers_are_features_whatever_their_names_end_in(rng):
    names = "sales_per_store spend_per_customer minutes_on_phone COD maxbid Madrid lines_of_code"
    data = {name: 100 + rng.lognormal(5, 1, 300).astype(int) for name in [*names.split(), "index"]}
    report = facts(data | {"ORDERNUMBER": np.repeat(np.arange(10100, 10160), 5)})
    assert (report["columns"], report["left_out"]) == ([*data], {"ORDERNUMBER": "identifier"})


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize("spelling", ["{:05}", "{}"])
def test_an_identifier_is_no_trait_whoever_chose_the_features(cli, engine, spelling):
    keys = list(map(spelling.format, range(1, 41)))
    source = table(np.repeat([10.5, 90.5], 20), "in.csv", customer=keys, ref=keys)
    fit = cli.json("cluster", source, "-k", 2, "-c", "x0", "--save-model", "m", "--engine", engine)
    for report in (fit, cli.json("predict", source, "--model", "m", "--engine", engine)):
        assert {t["column"] for c in report["clusters"] for t in c["traits"]} == {"x0"}


@pytest.mark.parametrize("names", ["ShopLon,ShopLat", "SHOPLNG,SHOPLAT", "gps long,gps lat"])
def test_latitude_and_longitude_are_found_by_name_in_any_style(cli, names):
    source = text_file(f"{names} / 10,70 / 14,70 / 10,72 / 14,72")
    # So far north, four degrees of longitude are shorter than two of latitude.
    labels = cli.labels(source, "-k", 2, "--metric", "geo")
    assert labels[0] == labels[1] != labels[2] == labels[3]
    assert "--metric geo" in cli.json("cluster", source, "-k", 2)["hints"][0]


def test_the_order_of_unnamed_coordinates_is_not_guessed(cli):
    words = "cluster", text_file("a,b / 10,70 / 14,70 / 10,72"), "-k", 2, "--metric", "geo"
    assert "-c LATITUDE,LONGITUDE" in cli.error(*words)
    assert "b (latitude)" in cli(*words, "-c", "b,a").out


def test_a_coordinate_that_was_left_out_is_named(cli):
    source = text_file("lat,lon / 1.5,2.5 / 2.5,3.5 / 3.5, / 4.5, / 5.5,")
    assert "'lon' was left out (mostly empty)" in cli.error("cluster", source, "--metric", "geo")


def test_a_categorical_of_numbers_is_a_category(rng):
    data = {"plan": pd.Categorical([10, 20, 30] * 10), "x": rng.normal(size=30)}
    center = facts(data, mixed=True)["clusters"][0]["center"]
    assert list(center) == ["plan=10", "plan=20", "plan=30", "x"]
    assert facts(data)["left_out"] == {"plan": "categories"}


@pytest.mark.parametrize("name", ["revenue", "revenue_last_year", "spend_this_month"])
def test_no_name_turns_a_check_off(cli, rng, name):
    points, money = blobs(rng, 900, 2, 3)[0], rng.integers(2000, 90_000, 900)
    cli("cluster", table(points, **{name: money}), "-k", 3, "--save-model", "m")
    source = table(points, **{name: money // 1000})
    assert name in cli("check", source, "--model", "m", "-q", code=1).out
    assert name in cli("cluster", source, "--match", "m", "--save-model", "m", "-q", code=1).out


def test_a_part_of_a_date_is_a_feature_only_on_request_and_then_judged(rng):
    frame = pd.DataFrame(blobs(rng, 900, 2, 3)[0]).assign(
        Year=rng.integers(2018, 2024, 900), month=rng.integers(1, 13, 900), day=rng.poisson(40, 900)
    )
    result, later = mstcluster.cluster(frame, 4), frame.assign(Year=2027)
    assert result.to_dict()["left_out"] == dict.fromkeys(["Year", "month"], "part of a date")
    assert result.model.predict(later).labels.equals(result.labels)
    assert result.model.check(later)
    for request in ({"columns": "0,1,Year"}, {"mixed": True}):
        assert not mstcluster.cluster(frame, 4, **request).model.check(later)


def test_a_few_codes_beside_amounts_are_shown_as_shares_and_hinted_at(cli, rng):
    points, truth = blobs(rng, 300, 2, 3)
    source = table(points, Channel=1 + (truth == 0), Region=1 + truth)
    report = cli.json("cluster", source, "-k", 3, "--save-model", "m")
    assert "--categorical Channel,Region" in report["hints"][0]
    for found in (report, cli.json("predict", source, "--model", "m")):
        traits = [t for c in found["clusters"] for t in c["traits"] if t["column"] == "Region"]
        assert {(t["level"], t["value"]) for t in traits} == {("1", 1), ("2", 1), ("3", 1)}


def test_ratings_on_one_scale_keep_their_means(rng):
    report = facts({f"q{n}": rng.integers(1, 6, 300) for n in range(4)} | {"x": rng.random(300)})
    assert not report["hints"]
    assert {t["level"] for c in report["clusters"] for t in c["traits"]} == {None}


@pytest.mark.parametrize("top", [99, 100, 199, 999])
def test_the_dearest_price_is_no_placeholder(rng, top):
    data = {"price": rng.choice([9, 19, 29, top], 400), "noise": rng.normal(size=400)}
    result = mstcluster.cluster(data, 2)
    assert same_groups(result.labels, data["price"] == top)
    assert not result.to_dict()["capped"]
    assert len(result.to_dict()["warnings"]) == (top == 999)


@pytest.mark.parametrize("mark", [-999, -777, 1000])
def test_a_repeated_far_value_is_capped_however_it_is_spelled_or_sorted(rng, mark):
    report = facts({"x": np.append(np.full(400, mark), rng.normal(50, 9, 1600))})
    assert 400 <= report["capped"]["x"] < 410
    assert f"--na {mark}" in report["warnings"][0]


@pytest.mark.parametrize(
    "cell", ["2024-01-99", "2024-02-31", "2024-13-01", "2024-01-01 99:99", "31/04/2024", "soon"]
)
@pytest.mark.parametrize("choice", [("-c", "on,x"), ("--mixed",)])
def test_a_date_that_does_not_exist_stops_the_run(cli, cell, choice):
    form = "{}/01/2024" if "/" in cell else "2024-01-{}"
    days = [*map(form.format, range(11, 29)), cell]
    source = text_file(" / ".join(["on,x", *(f"{day},{n / 7}" for n, day in enumerate(days))]))
    assert f"'{cell}' in column 'on', line 20" in cli.error("cluster", source, "-k", 2, *choice)


def test_iso_dates_may_be_spelled_in_several_ways_in_one_column():
    cells = ["2024-03", "2024-03-01", "2024-03-01 00:00 UTC", "2024-03-01T00:00:00.000000000"]
    cells += ["2024-03-01T01:30:00 +01:30", "2024-02-29 23:00-01", "2024-03-01T00:00:00Z"]
    assert facts({"on": cells}, 1, columns="on")["sse"] == 0


def test_a_panels_key_is_told_by_its_values_alone(rng):
    report = facts({"unit": np.arange(1, 71).repeat(4), "age": rng.integers(1, 71, 280)})
    assert report["left_out"] == {"unit": "identifier"}


def test_a_medoid_is_named_by_its_identifier_whoever_chose_the_features():
    data = {"id": [7, 3, 9, 4], "x": [1.5, 2.5, 3.5, 90]}
    for options in ({}, {"columns": "x"}):
        centers = mstcluster.cluster(data, 2, algorithm="kmedoids", **options).centers
        assert centers["source_name"].tolist() == ["id 3", "id 4"]


def test_a_town_in_a_matrix_of_distances_is_no_identifier():
    towns = ["Lisbon", "Madrid", "Toledo", "Oslo", "Bergen"]
    places = np.array([0, 500, 510, 2900, 3000])
    matrix = pd.DataFrame(abs(places[:, None] - places), columns=towns)
    assert mstcluster.cluster(matrix, 2, metric="precomputed").labels.tolist() == [0, 0, 0, 1, 1]
