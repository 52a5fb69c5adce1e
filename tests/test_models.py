"""Saved models, `predict`, `--match`, `check` and the gates."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from inputs import PENGUINS, ROOT, UNSCALED, blobs, column, table, text_file, tied

from mstcluster.model.file import model_json, read_model

SAVE = "--save-model", "model.json"
MODEL = "--model", "model.json"
FORMAT_1 = ROOT / "tests" / "models" / "format-1.json"
FORMAT_2 = FORMAT_1.with_name("format-2.json")


def predicted(cli, source, model="model.json"):
    cli("predict", source, "--model", model, "-o", "new.parquet")
    return pd.read_parquet("new.parquet")["cluster"].fillna(-1).astype(int).tolist()


def holds(whole, part):
    """Whether every value of `part` is in `whole`, which may have more keys."""
    if isinstance(part, dict):
        return all(holds(whole[key], value) for key, value in part.items())
    if isinstance(part, list):
        return len(whole) == len(part) and all(map(holds, whole, part))
    return whole == part


def failures(report):
    return {check["name"]: check for check in report["checks"] if not check["passed"]}


@pytest.mark.parametrize(
    "options",
    [
        "",
        "--missing median --scale robust --log body_mass_g --categorical island,sex",
        "--metric manhattan",
        "--metric cosine --weights body_mass_g",
        "--metric geo -c bill_length_mm,bill_depth_mm -a clarans",
    ],
)
def test_predict_repeats_the_fit(cli, options):
    cli("cluster", PENGUINS, "-k", 4, "--distance", *SAVE, *options.split())
    cli("predict", PENGUINS, *MODEL, "--distance", "-o", "again.csv")
    assert Path("again.csv").read_bytes() == Path("penguins.clustered.csv").read_bytes()
    assert cli.json("check", PENGUINS, *MODEL)["passed"]


def test_predict_breaks_ties_as_the_fit_did(cli, rng):
    source = table(tied(rng, 500, 2))
    labels = cli.labels(source, "-k", 7, "-a", "kmedoids", *SAVE, *UNSCALED)
    assert predicted(cli, source) == labels.tolist()


def test_columns_match_by_name(cli):
    labels = cli.labels(text_file("a,b / 0,9 / 9,0"), "-k", 2, *SAVE)
    assert predicted(cli, text_file("B,a / 9,0", "new.csv")) == [labels[0]]
    for command in ("predict", "check"):
        assert "lacks the column 'b'" in cli.error(command, text_file("a / 1", "new.csv"), *MODEL)


def test_predict_with_unseen_levels_and_gaps(cli):
    source = text_file("c,x / a,1 / a,2 / b,9 / b,8 / b,9")
    cli("cluster", source, "-k", 2, "--categorical", "c", *SAVE)
    new = text_file("c,x / zzz,1 / b, / b,9", "new.csv")
    assert predicted(cli, new) == [1, 0, 0]
    assert "new to the model" in cli("predict", new, *MODEL).err
    assert predicted(cli, text_file("c,x,n / ,,1", "new.csv")) == [-1]


@pytest.mark.parametrize("path", [FORMAT_1, FORMAT_2])
def test_a_released_format_always_loads_whole(cli, path):
    again, saved = json.loads(model_json(read_model(path))), json.loads(path.read_text())
    for document in (again, saved):
        del document["written_by"], document["format_version"]
        for cluster in document["clusters"]:
            cluster["center"] = [round(value, 6) for value in cluster["center"].values()]
    assert holds(again, saved)
    shares = np.bincount(predicted(cli, PENGUINS, path)) / 344
    assert {c["cluster"]: c["share"] for c in saved["clusters"]} == dict(enumerate(shares))


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ('"format_version": 1', '"format_version": 4', "Upgrade"),
        ('"unit": ""', '"unit": []', "'unit'"),
        ('"next_cluster": 3', '"next_cluster": 1e30', "'next_cluster'"),
        ('"clusters"', '"klusters"', "'clusters' is missing"),
        ('"point": [', '"point": [1,', "'point'"),
        ('"factor": [', '"factor": [NaN,', "'factor'"),
        ('"euclidean"', '"hamming"', "hamming"),
        ("{", "", "damaged"),
    ],
)
def test_damaged_or_newer_models(cli, old, new, cause):
    Path("model.json").write_text(FORMAT_1.read_text().replace(old, new))
    assert cause in cli.error("predict", PENGUINS, *MODEL)


def test_match_keeps_numbers_and_never_reuses_one(cli):
    match = "--match", "model.json", *SAVE
    assert cli.labels(column(1, 2, 3, 50, 51), "-k", 2, *SAVE).tolist() == [0, 0, 0, 1, 1]
    assert cli.labels(column(1, 2, 3, 50, 51, 52, 53), *match).tolist() == [0, 0, 0, 1, 1, 1, 1]
    report = cli.json("cluster", column(50, 51, 52, 53, 55), "-k", 1, *match)
    assert (report["match"]["gone"], list(report["match"]["moved"])) == ([0], ["1"])
    report = cli.json("cluster", column(50, 52, 900, 901, 902), "-k", 2, *match)
    assert report["match"]["new"] == [2]
    assert predicted(cli, column(51, 950)) == [1, 2]


def test_match_measures_moves_in_the_earlier_scaling(cli):
    cli("cluster", column(-1, -1, 1, 1), "-k", 2, *SAVE)
    report = cli.json("cluster", column(-1, -1, 1.5, 1.5), "--match", "model.json")
    assert report["match"]["moved"] == pytest.approx({"0": 0, "1": 0.5})
    other = text_file("x,y / 1,2 / 5,9")
    assert "differs in 'y'" in cli.error("cluster", other, "--match", "model.json", "-c", "x,y")


@pytest.mark.parametrize(("baseline", "today"), [(150, 150), (5000, 60), (300, 5000)])
@pytest.mark.parametrize("columns", [2, 10])
def test_check_passes_fresh_rows_from_the_same_source(cli, rng, baseline, today, columns):
    points = blobs(rng, baseline + 4 * today, columns, 4, 3)[0]
    points[:, 0] = rng.lognormal(size=len(points))
    cli("cluster", table(points[:baseline]), "-k", 4, *SAVE)
    for fresh in np.split(points[baseline:], 4):
        assert cli.json("check", table(fresh), *MODEL)["passed"]


@pytest.mark.parametrize("factor", [1000, 2.54, 1 / 2.54, 1 / 1000])
def test_check_fails_a_change_of_units_and_names_the_column(cli, rng, factor):
    points = rng.normal(size=(4000, 4))
    cli("cluster", table(points[:2000]), "-k", 3, *SAVE)
    changed = table(points[2000:] * [1, 1, factor, 1])
    found = failures(cli.json("check", changed, *MODEL, code=1))
    assert found["outliers" if factor > 1 else "shrink"]["columns"] == ["x2"]
    assert "x2" in cli("check", changed, *MODEL, "-q", code=1).out


def test_check_reports_outliers_shift_and_missing_values(cli, rng):
    points, truth = blobs(rng, 2000, 2, 3)
    cli("cluster", table(points), "-k", 3, "--missing", "error", *SAVE)
    lopsided = table(np.concatenate([points, points[truth == 0] + 0.001]))
    assert list(failures(cli.json("check", lopsided, *MODEL, code=1))) == ["shift"]
    assert cli.json("check", lopsided, *MODEL, "--max-shift", 0.3)["passed"]
    points[7, 0], points[100:400, 1] = 1e4, np.nan
    found = failures(cli.json("check", table(points), *MODEL, "--max-outliers", 0, code=1))
    assert found["outliers"]["rows"][0] == 7
    assert (found["missing"]["value"], found["missing"]["columns"]) == (0.15, ["x1"])
    empty = failures(cli.json("check", table(points[100:400]), *MODEL, code=1))
    assert empty["outliers"]["value"] is None


@pytest.mark.parametrize(
    "options",
    [
        "-k 2 --min-silhouette 0.99",
        "-k 2 --min-size 3",
        "-k 2 --min-size 0.45",
        "-k 1 --min-silhouette -1",
    ],
)
def test_a_failed_gate_exits_1_and_replaces_nothing(cli, options):
    source = column(1, 2, 3, 50, 51)
    Path("in.clustered.csv").write_text("last night")
    assert "FAILED" in cli("cluster", source, *options.split(), *SAVE, code=1).out
    assert sorted(path.name for path in Path().iterdir()) == ["in.clustered.csv", "in.csv"]
    assert Path("in.clustered.csv").read_text() == "last night"
    assert cli.json("cluster", source, "-k", 2, "--min-size", 2, "--min-silhouette", 0.9)["passed"]


def test_levels_match_however_they_are_spelled(cli):
    options = "-k", 3, "--categorical", "g,b", *SAVE
    labels = cli.labels(text_file("g,b / 1,true / 2,true / 2,false"), *options)
    assert predicted(cli, text_file("g,b / 1.0,TRUE / 2.0,True / 2.0,False")) == labels.tolist()


def test_another_unit_is_refused(cli):
    cli("cluster", column("1%", "2%", "90%"), "-k", 2, *SAVE)
    assert "the model's was in %" in cli.error("predict", column(0.9, 0.01), *MODEL)


def test_a_model_of_format_2_with_groups_limits_and_na_as_a_level(cli):
    path = FORMAT_1.with_name("format-2-groups.json")
    again, saved = json.loads(model_json(read_model(path))), json.loads(path.read_text())
    assert holds(again["groups"], saved["groups"])
    assert again["groups"][0]["missing_by_feature"] == pytest.approx([1 / 152, 1 / 152, 0])
    report = cli.json("check", PENGUINS, "--model", path)
    assert [[c["size"] for c in g["clusters"]] for g in report["groups"]] == [
        [76] * 2,
        [34] * 2,
        [62] * 2,
    ]


def test_an_empty_name_is_no_model(cli):
    assert "Cannot read the model ''" in cli.error("predict", table([1, 2, 9]), "--model", "")
