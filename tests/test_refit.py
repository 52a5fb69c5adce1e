"""A nightly refit is as careful as `check`, and keeps what the model knew."""

import numpy as np
import pandas as pd
import pytest
from inputs import sizes_of, table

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
