"""A nightly refit is as careful as `check`, and keeps what the model knew."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from inputs import sizes_of, table

import mstcluster

SAVE, MODEL = ("--save-model", "m"), ("--model", "m")
RENEW = "--match", "m", *SAVE


def trips(rng, rows=900):
    kind = rng.integers(3, size=rows)
    columns = {"miles": rng.normal(300 + 90 * kind, 30), "wait": rng.normal(20 * (kind == 1), 2)}
    return pd.DataFrame(columns).assign(g=rng.choice([*"abc"], rows))


def saved(frame):
    frame.to_csv("in.csv", index=False)
    return "in.csv"


@pytest.mark.parametrize(
    "options", [("--balance", 0), ("--sizes", "70:80"), ("--trim", 0.1), ("-a", "kmedoids")]
)
def test_a_model_remembers_its_algorithm_limits_and_trimming(cli, rng, options):
    words = "cluster", saved(trips(rng, 300))
    first, again = cli.json(*words, "-k", 4, *options, *SAVE), cli.json(*words, *RENEW)
    assert (again["method"], sorted(sizes_of(again))) == (first["method"], sorted(sizes_of(first)))
    assert again["sse"] == pytest.approx(first["sse"])
    plain = cli.json(*words, "--match", "m", "-a", "kmeans", "--trim", 0)
    assert plain["sse"] == pytest.approx(cli.json(*words, "-k", 4)["sse"], rel=0.1)


def test_missing_judges_each_column(cli, rng):
    def gappy(shares):
        return table(np.where(rng.random((1000, 20)) < shares, np.nan, rng.normal(size=(1000, 20))))

    cli("cluster", gappy(0.15), "-k", 3, *SAVE)
    assert cli.json("check", gappy(0.15), *MODEL)["passed"]
    report = cli.json("check", gappy(np.where(np.arange(20) == 7, 0.58, 0.15)), *MODEL, code=1)
    [found] = [check for check in report["checks"] if check["name"] == "missing"]
    assert (found["passed"], found["columns"]) == (False, ["x7"])
    assert "rows have no 'x7'" in found["detail"]


def test_a_model_that_cannot_repeat_its_fit_says_so_and_passes_its_own_table(cli, rng):
    source = table(rng.choice([1.5, 2.5, 4, 7, 11, 16], 600, p=[0.5, 0.1, 0.1, 0.1, 0.1, 0.1]))
    [warning] = cli.json("cluster", source, "-k", 4, "--balance", 0, *SAVE)["warnings"]
    assert "cannot repeat" in warning
    assert cli.json("check", source, *MODEL)["passed"]
    assert not cli.json("cluster", source, "-k", 4, "--balance", 0)["warnings"]


FAULTS = {
    "kilometres": lambda f: f.assign(miles=f["miles"] * 1.609),
    "every row twice": lambda f: pd.concat([f, f]),
    "mostly blank": lambda f: f.assign(wait=f["wait"].mask(np.arange(len(f)) % 5 < 3)),
    "other keys": lambda f: f.assign(g=f["g"].str.upper(), miles=f["miles"] * 1000),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_what_check_fails_replaces_no_model(cli, rng, fault):
    cli("cluster", saved(trips(rng)), "-k", 3, *SAVE, *(["--by", "g"] * (fault == "other keys")))
    cli("cluster", saved(trips(rng)), *RENEW)
    before, source = Path("m").read_bytes(), saved(FAULTS[fault](trips(rng)))
    by_check, by_refit = (
        {check["name"] for check in cli.json(*words, code=1)["checks"] if not check["passed"]}
        for words in (("check", source, *MODEL), ("cluster", source, *RENEW))
    )
    assert by_refit - {"move"} == by_check - {"shift", "outliers"} != set()
    assert Path("m").read_bytes() == before


def test_a_refit_follows_a_shift_that_check_fails(cli, rng):
    cli("cluster", saved(trips(rng)), "-k", 3, *SAVE)
    today = trips(rng, 1200)
    source = saved(today[(today["wait"] < 10) | (rng.random(1200) < 0.4)])
    assert "shift" in cli("check", source, *MODEL, "-q", code=1).out
    cli("cluster", source, *RENEW)


def test_a_group_that_is_absent_today_keeps_its_clusters(cli, rng):
    frame = trips(rng).assign(kind=lambda f: np.where(f["wait"] > 10, "slow", "fast"))
    frame.loc[frame.index[frame["g"] == "b"][:5], "kind"] = "rare"
    cli("cluster", saved(frame), "-k", 3, "--by", "g", "--mixed", *SAVE)
    labels = mstcluster.load_model("m").predict(frame).labels
    cli("cluster", saved(frame.query("g != 'b'")), *RENEW)
    assert mstcluster.load_model("m").predict(frame).labels.equals(labels)
    cli("cluster", saved(frame), *RENEW)


def test_limits_that_format_2_did_not_record_are_asked_for(cli, rng):
    words = "cluster", saved(trips(rng, 300))
    cli(*words, "-k", 4, "--balance", 0, *SAVE)
    Path("m").write_text(json.dumps(json.loads(Path("m").read_text()) | {"format_version": 2}))
    assert "--balance" in cli(*words, *RENEW, "-q", code=1).out
    cli(*words, *RENEW, "--balance", 0)
    assert sizes_of(cli.json(*words, *RENEW)) == [75] * 4


def test_the_mail_of_a_failed_refit_opens_with_the_verdict_and_its_cause(cli, rng):
    cli("cluster", saved(trips(rng)), "-k", 3, *SAVE)
    source = saved(FAULTS["every row twice"](trips(rng)))
    title, _, cause, *_ = cli("cluster", source, *RENEW, "-q", code=1).out.splitlines()
    assert title == "1 of 7 checks failed on in.csv, so the model was not replaced"
    assert "100.0% of the rows have a copy" in cause
