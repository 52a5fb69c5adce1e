"""The checks on values and copies, and the guard on a nightly refit."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from inputs import ENGINES, PENGUINS, ROOT, blobs, column, table, text_file
from scipy.stats import ks_2samp

import mstcluster

SAVE, MODEL = ("--save-model", "model.json"), ("--model", "model.json")
RENEW = "--match", "model.json", *SAVE
FORMAT_1 = ROOT / "tests" / "models" / "format-1.json"

pytestmark = pytest.mark.filterwarnings("ignore::mstcluster.ClusterWarning")


def orders(rng, rows):
    kind = rng.integers(3, size=rows)
    return pd.DataFrame(
        {
            "amount": rng.lognormal(3 + kind, 0.4).round(2),
            "wait": (rng.exponential(9, rows) + 20 * (kind == 1)).round(),
            "day": rng.integers(1, 32, rows),
            "channel": rng.choice(["web", "shop", "phone"], rows, p=[0.6, 0.3, 0.1]),
            "note": [f"order {n}" for n in rng.integers(10**9, size=rows)],
        }
    )


def first(frame, share):
    return np.arange(len(frame)) < share * len(frame)


FAULTS = {
    "sentinel": (
        "range",
        "wait",
        "-9,999",
        lambda f: f.assign(wait=f.wait.mask(first(f, 0.02), -9999)),
    ),
    "zeroed": (
        "spike",
        "amount",
        "30.0% of 'amount' is 0",
        lambda f: f.assign(amount=f.amount.mask(first(f, 0.3), 0)),
    ),
    "mean": ("spike", "wait", "15.66", lambda f: f.assign(wait=f.wait.mask(first(f, 0.02), 15.66))),
    "added": ("distribution", "wait", "median", lambda f: f.assign(wait=f.wait + 15)),
    "swapped": (
        "distribution",
        "amount",
        "median",
        lambda f: f.assign(wait=f.amount, amount=f.wait),
    ),
    "level": (
        "distribution",
        "channel",
        "'phone' went from",
        lambda f: f.assign(channel=f.channel.replace("web", "phone")),
    ),
    "new level": (
        "spike",
        "channel",
        "a new level",
        lambda f: f.assign(channel=f.channel.replace("web", "WWW")),
    ),
    "twice": ("duplicates", None, "100.0% of the rows", lambda f: pd.concat([f, f])),
}


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize("fault", FAULTS)
def test_a_fault_is_caught_and_explained(cli, rng, fault, engine):
    name, culprit, words, spoil = FAULTS[fault]
    orders(rng, 3000).to_csv("old.csv", index=False)
    cli("cluster", "old.csv", "-k", 4, "--mixed", *SAVE)
    spoil(orders(rng, 3000)).to_csv("new.csv", index=False)
    report = cli.json("check", "new.csv", *MODEL, "--engine", engine, code=1)
    [found] = [check for check in report["checks"] if check["name"] == name]
    assert not found["passed"]
    assert words in found["detail"]
    assert culprit in found["columns"] or culprit is None
    assert len(found["rows"]) == 5
    if fault in ("sentinel", "zeroed", "mean", "twice"):
        assert found["rows"] == [n + 3000 * (fault == "twice") for n in range(5)]


@pytest.mark.parametrize("baseline", [60, 500, 5000])
def test_fresh_rows_of_any_number_pass(rng, baseline):
    model = mstcluster.cluster(orders(rng, baseline), k=3, mixed=True).model
    assert all(model.check(orders(rng, rows)) for rows in (50, 200, baseline, 10 * baseline) * 3)


def test_rows_that_meet_by_chance_are_no_duplicates(rng):
    def dice(rows):
        return rng.integers(6, size=(rows, 4)).astype(float)

    model = mstcluster.cluster(dice(300), k=2).model
    assert model.check(dice(3000))
    assert not model.check(np.tile(dice(300), (2, 1)))
    narrow = mstcluster.cluster(orders(rng, 2000), k=2, columns="wait").model
    assert narrow.check(orders(rng, 2000)[["wait"]])


def test_the_distance_is_kolmogorov_and_smirnovs(rng):
    old, new = rng.normal(size=4000), rng.normal(0.5, 2, size=3000)
    checks = (
        mstcluster.cluster(old, k=2).model.check(new, max_distribution=0.1).checks.set_index("name")
    )
    assert checks.loc["distribution", "value"] == pytest.approx(
        ks_2samp(old, new).statistic, abs=0.025
    )
    assert checks.loc["distribution", "limit"] == 0.1


def test_the_row_count_is_checked_only_on_request(cli):
    cli("cluster", PENGUINS, "-k", 3, *SAVE)
    assert "rows" not in [check["name"] for check in cli.json("check", PENGUINS, *MODEL)["checks"]]
    cli("check", PENGUINS, *MODEL, "--min-rows", 344, "--max-rows", 344)
    assert (
        "at least 345"
        in cli("check", PENGUINS, *MODEL, "--min-rows", 345, "--max-rows", 900, code=1).out
    )
    assert (
        "at most 343"
        in cli("check", PENGUINS, *MODEL, "--min-rows", 1, "--max-rows", 343, code=1).out
    )


def test_a_model_holds_nothing_of_the_other_columns(cli, rng):
    orders(rng, 300).to_csv("old.csv", index=False)
    cli("cluster", "old.csv", "-k", 3, "-c", "amount,wait", *SAVE)
    assert not any(
        word in Path("model.json").read_text()
        for word in ("note", "order", "channel", "web", "day")
    )


def test_a_model_remembers_its_marks_for_missing(cli):
    cli("cluster", column(1, 2, 50, -1), "-k", 2, "--na", -1, *SAVE)
    assert (
        cli.json("predict", column(-1, 2, "none given"), *MODEL, "--na", "none given")["rows_used"]
        == 1
    )


@pytest.mark.parametrize("engine", ENGINES)
def test_a_refit_on_bad_data_replaces_nothing_until_it_is_accepted(cli, rng, engine):
    orders(rng, 3000).to_csv("old.csv", index=False)
    cli("cluster", "old.csv", "-k", 3, *SAVE)
    orders(rng, 3000).to_csv("new.csv", index=False)
    assert cli("cluster", "new.csv", *RENEW, "--engine", engine, "-q").out == ""
    before = Path("model.json").read_bytes()
    FAULTS["sentinel"][-1](orders(rng, 3000)).to_csv("bad.csv", index=False)
    out = cli("cluster", "bad.csv", *RENEW, "--engine", engine, "-q", code=1).out
    assert all(words in out for words in ("'wait'", "-9,999", "--accept-change"))
    assert not list(Path().glob("bad.c*ed*"))
    cli("cluster", "bad.csv", "--match", "model.json", "--save-model", "other.json")
    assert Path("model.json").read_bytes() == before
    cli("cluster", "bad.csv", *RENEW, "--accept-change")
    assert Path("model.json").read_bytes() != before


def test_python_guards_the_file_that_was_matched(cli, rng):
    mstcluster.cluster(orders(rng, 2000), k=3).model.save("model.json")
    bad = FAULTS["zeroed"][-1](orders(rng, 2000))
    for match in ("model.json", mstcluster.load_model("model.json")):
        model = mstcluster.cluster(bad, match=match).model
        with pytest.raises(mstcluster.UserError, match=r"not replaced.*accept_change=True"):
            model.save("./model.json")
    model.save("other.json")
    mstcluster.cluster(bad, match="model.json", accept_change=True).model.save("model.json")
    assert Path("other.json").read_text() == Path("model.json").read_text()


@pytest.mark.parametrize("scale", ["auto", "none"])
def test_moves_are_in_the_inputs_units_and_in_deviations(cli, scale):
    cli("cluster", column(100, 100, 300, 300), "-k", 2, "--scale", scale, *SAVE)
    words = "cluster", column(100, 100, 350, 350), "--match", "model.json"
    move = cli.json(*words)["match"]["moves"][0]
    assert move == {
        "cluster": 1,
        "deviations": 0.5,
        "columns": [{"column": "x", "before": 300, "after": 350}],
    }
    assert "x from 300 to 350" in cli(*words, "--max-move", 0.4, code=1).out
    cli(*words, "--max-move", 0.6)
    assert "without --match" in cli.error("cluster", "in.csv", "-k", 2, "--max-move", 1)


def test_a_refit_stays_with_the_matched_centers_when_they_are_nearly_as_good(cli, rng):
    corners = np.array([[0, 0], [0, 1], [1, 0], [1, 1]]).repeat(100, axis=0) + rng.normal(
        0, 0.02, (400, 2)
    )
    corners = np.column_stack([corners, corners]) * 10
    labels = cli.labels(table(corners * [1.02, 1, 1.02, 1]), "-k", 2, "--scale", "none", *SAVE)
    source = table(corners * [1, 1.02, 1, 1.02])
    assert not np.array_equal(cli.labels(source, "-k", 2, "--scale", "none"), labels)
    assert np.array_equal(cli.labels(source, *RENEW, "--max-move", 0.2), labels)


def test_a_model_of_format_1_runs_the_checks_that_it_can_and_is_guarded(cli):
    Path("model.json").write_bytes(FORMAT_1.read_bytes())
    report = cli.json("check", PENGUINS, *MODEL)
    assert [check["name"] for check in report["checks"]] == [
        "outliers",
        "shift",
        "missing",
        "shrink",
    ]
    assert "Fit and save it again" in report["warnings"][-1]
    assert "needs a newer model" in cli.error("check", PENGUINS, *MODEL, "--max-spike", 0.1)
    frame = pd.read_csv(PENGUINS, keep_default_na=False)
    frame.loc[:9, "flipper_length_mm"] = "-9999"
    frame.to_csv("bad.csv", index=False)
    assert "--accept-change" in cli("cluster", "bad.csv", *RENEW, "-q", code=1).out
    cli("cluster", PENGUINS, *RENEW)
    assert json.loads(Path("model.json").read_text())["format_version"] == 3


def test_a_refit_may_lack_a_level_of_the_model(cli):
    rows = "x,c / 1.1,a / 2.3,b / 4.7,a / 5.1,b"
    cli("cluster", text_file(f"{rows} / 3.2,c / 6.9,c"), "--mixed", "-k", 2, "--save-model", "m")
    assert cli.json("cluster", text_file(rows), "--match", "m", "--save-model", "m")["passed"]


def test_later_dates_in_a_feature_are_warned_of_and_judged(cli, rng):
    def half_year(start):
        days = pd.Timestamp(start) + pd.to_timedelta(rng.integers(180, size=900), "D")
        return table(blobs(np.random.default_rng(1), 900, 3, 3)[0], on=days)

    cli("cluster", half_year("2024-01-01"), "--mixed", "-k", 3, "--save-model", "m")
    assert not cli.json("predict", "in.parquet", "--model", "m")["warnings"]
    for job, code in (("predict", 0), ("check", 1)):
        report = cli.json(job, half_year("2024-07-01"), "--model", "m", code=code)
        assert "-x on" in report["warnings"][0]


def limits_of(result):
    return dict(result.checks[["name", "limit"]].to_numpy())


def test_the_default_limits_are_the_manuals_and_widen_for_a_slice(rng):
    model = mstcluster.cluster(rng.normal(size=(60_000, 1)), k=2).model
    as_large, sliver = (limits_of(model.check(rng.normal(size=(n, 1)))) for n in (60_000, 2000))
    documented = {
        "outliers": (0.05, 0.18),
        "shift": (0.1, 0.35),
        "missing": (0.05, 0.2),
        "shrink": (0.5, 0.75),
        "range": (0.001, 0.005),
        "distribution": (0.25, 0.5),
        "duplicates": (0.1, 0.1),
    }
    for name, limits in documented.items():
        assert (as_large[name], sliver[name]) == pytest.approx(limits, rel=0.1), name


def test_a_refit_leaves_the_matched_centers_when_they_are_much_worse(cli, rng):
    corners = np.array([[0, 0], [0, 1], [1, 0], [1, 1]]).repeat(100, axis=0)
    corners = np.tile(corners + rng.normal(0, 0.02, (400, 2)), 2) * 10
    cli("cluster", table(corners * [1.02, 1, 1.02, 1]), "-k", 2, "--scale", "none", *SAVE)
    source = table(corners * [1, 1.3, 1, 1.3])
    fresh = cli.json("cluster", source, "-k", 2, "--scale", "none")
    assert cli.json("cluster", source, "--match", "model.json")["sse"] == fresh["sse"]


def test_a_value_is_far_beyond_one_width_of_the_baselines_range():
    model = mstcluster.cluster({"x": np.linspace(10, 20, 1000)}, k=2).model
    today = np.append(np.linspace(10, 20, 994), [-0.1, 0.1, 29.9, 30.1, 31, 32])
    assert model.check({"x": today}).checks.set_index("name")["value"]["range"] == 0.004
