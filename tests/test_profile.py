"""The profile, what sets clusters apart, names and stability."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from inputs import ENGINES, UNSCALED, blobs, column, table, text_file, written

import mstcluster
from mstcluster.data.prepare import prepare
from mstcluster.describe.labelled import LabelledTable
from mstcluster.engines.engine import Partitioned
from mstcluster.evidence.stability import Grade
from mstcluster.library.context import Context
from mstcluster.report.labelled import cluster_records

SAVE, MODEL = ("--save-model", "model.json"), ("--model", "model.json")


def customers(rng, rows):
    points, truth = blobs(rng, rows, 2, 3)
    frame = pd.DataFrame(
        {
            "age": points[:, 0].round(1),
            "assets": np.exp(points[:, 1] / 10 + rng.normal(size=rows)).round(2),
            "visits": rng.poisson(3 + truth).astype(float),
            "home": rng.choice(["own", "rent", "other"], rows),
            "bad": np.where(rng.random(rows) < 0.1 + 0.2 * truth, "yes", "no"),
            "weight": rng.integers(4, size=rows).astype(float),
        }
    )
    gaps = rng.random(frame.shape) < [0.1, 0.1, 0.1, 0.1, 0, 0]
    return frame.mask(gaps)


def by_pandas(frame, is_weighted):
    """A whole weight is as many rows."""
    rows = frame.loc[frame.index.repeat(frame["weight"].astype(int))] if is_weighted else frame
    groups = {str(int(number)): group for number, group in rows.groupby("cluster")}
    for cluster, group in (groups | {"all": rows}).items():
        for name in frame.columns.drop("cluster"):
            yield (cluster, name, "missing", ""), group[name].isna().mean()
            if name in ("home", "bad"):
                for level, share in group[name].value_counts(normalize=True).items():
                    yield (cluster, name, "share", level), share
            else:
                yield (cluster, name, "mean", ""), group[name].mean()
                yield (cluster, name, "median", ""), group[name].median()


def profile_in(name):
    profile = pd.read_parquet(name).fillna({"level": ""})
    return profile.set_index(["cluster", "column", "statistic", "level"])["value"].to_dict()


def parts_of(frame, count=3):
    Path("parts").mkdir()
    for number in range(count):
        frame[number::count].to_csv(f"parts/{number}.csv", index=False)
    return "parts"


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize("options", ["", "--weights weight", "--missing median --log assets"])
def test_the_profile_equals_a_group_by(cli, rng, engine, options):
    source, words = parts_of(customers(rng, 600)), ["-c", "age,assets", *options.split()]
    cli(
        "cluster",
        source,
        "-k",
        3,
        *words,
        "--engine",
        engine,
        "-o",
        "out.parquet",
        "--profile",
        "p.parquet",
    )
    expected = dict(by_pandas(written("out.parquet"), "weights" in options))
    assert profile_in("p.parquet") == pytest.approx(expected, rel=1e-12, abs=1e-13)


def test_a_median_of_partitions_is_near_in_rank(cli, rng, monkeypatch):
    monkeypatch.setattr("mstcluster.tables.pieces.PIECE_BYTES", 50_000)
    frame = pd.DataFrame({"x": rng.lognormal(size=30_000), "y": rng.normal(size=30_000)})
    cli(
        "cluster",
        parts_of(frame),
        "-k",
        2,
        "--engine",
        "dask",
        "-o",
        "out.parquet",
        "--profile",
        "p.parquet",
    )
    rows, profile = written("out.parquet"), profile_in("p.parquet")
    for cluster, group in [*rows.groupby("cluster"), ("all", rows)]:
        assert (group["x"] < profile[str(cluster), "x", "median", ""]).mean() == pytest.approx(
            0.5, abs=0.004
        )
        assert profile[str(cluster), "x", "mean", ""] == pytest.approx(group["x"].mean())


def test_the_summary_shows_true_means_and_the_centers_file_the_geometry(cli):
    source = column(*[0, 9, 99] * 3, *[10**6, 10**7, 10**8] * 2)
    out = cli("cluster", source, "-k", 2, "--log", "x").out
    assert "x 36 against 14,800,022" in out
    assert "x 37,000,000 against" in out
    assert pd.read_csv("in.centers.csv")["x"][0] == pytest.approx(9)


def test_an_outcome_that_is_no_feature_is_shown(cli, rng):
    frame = customers(rng, 3000)
    frame.to_csv("in.csv", index=False)
    out = cli("cluster", "in.csv", "-k", 3, "-c", "age").out
    rates = (
        written("in.clustered.csv").groupby("cluster")["bad"].apply(lambda b: (b == "yes").mean())
    )
    [line] = [line for line in out.splitlines() if line.startswith("bad=yes")]
    assert line.split()[1:4] == [f"{rates[str(n)]:.0%}" for n in range(3)]
    assert "home=" not in out


def test_traits_have_their_values_in_the_json(cli):
    source = text_file("x,kind / " + " / ".join(["1,a"] * 30 + ["7,b"] * 10))
    assert cli.json("cluster", source, "-k", 2)["clusters"][1]["traits"] == [
        {"column": "x", "level": None, "value": 7, "overall": 2.5},
        {"column": "kind", "level": "b", "value": 1, "overall": 0.25},
    ]


@pytest.mark.parametrize(("columns", "k", "offset"), [(1, 40, 1e9), (3, 60, 0), (2, 30, 2000)])
def test_no_two_clusters_read_alike(rng, columns, k, offset):
    summary = mstcluster.cluster(rng.uniform(size=(3000, columns)) + offset, k=k).summary()
    lines = summary.partition("─\n")[2].partition("\n\n")[0].splitlines()
    readings = []
    for line in lines:
        if "%" in line:
            readings.append("")
        readings[-1] += line.rpartition("%")[2].strip()
    assert len(set(readings)) == k


def test_the_luckiest_of_many_idle_columns_is_no_trait(rng):
    frame = pd.DataFrame(rng.choice(["red", "green", "blue"], (80, 1500))).add_prefix("t")
    result = mstcluster.cluster(frame.assign(x=rng.random(80)), k=6).to_dict()
    assert {t["column"] for c in result["clusters"] for t in c["traits"]} == {"x"}


def test_identifiers_describe_no_cluster(rng):
    frame = pd.DataFrame({"user_id": range(200), "x": np.arange(200.0) ** 1.1})
    for options in ({}, {"columns": "x"}):
        result = mstcluster.cluster(frame, k=2, **options)
        assert {t["column"] for c in result.to_dict()["clusters"] for t in c["traits"]} == {"x"}
        assert "user_id" in set(result.profile["column"])


def test_dates_and_text_in_the_profile():
    days = ["2024-01-01", "2024-01-03", "2024-06-01", "2024-06-03"]
    frame = pd.DataFrame({"x": [1, 2, 90, 99], "since": days, "note": ["a", "b", None, "d"]})
    profile = (
        mstcluster.cluster(frame, k=2)
        .profile.set_index(["cluster", "column", "statistic"])
        .sort_index()
    )
    assert profile.loc[("0", "since", "mean")].values.ravel().tolist() == ["2024-01-02", 19724]
    assert profile.loc[("1", "note", "missing"), "value"].item() == 0.5


def test_a_level_is_no_formula_in_a_spreadsheet(cli):
    source = text_file("x,kind / 1,=1+1 / 2,=1+1 / 8,-5 / 9,-5")
    cli("cluster", source, "-k", 2, "--profile", "p.csv")
    assert set(written("p.csv")["level"]) == {"", "'=1+1", "-5"}
    assert written("in.clustered.csv")["kind"][0] == "=1+1"


def test_a_medoid_goes_by_its_name(cli):
    source = text_file(
        "code,town,x / a1,Ayr,1 / b2,Bath,2 / c3,Cork,3.5 / d4,Deal,50 / e5,Ely,51 / f6,Flint,53"
    )
    assert "around Bath" in cli("cluster", source, "-k", 2, "-a", "kmedoids").out
    assert list(written("in.centers.csv")["source_name"]) == ["Bath", "Ely"]


def test_names_pass_through_predict_and_match(cli):
    source = column(1, 2, 3, 50, 51, 100)
    cli("cluster", source, "-k", 3, "--names", "0=Low, loyal,2=High", *SAVE)
    names = ["Low, loyal"] * 3 + ["1", "1", "High"]
    assert list(written("in.clustered.csv")["cluster_name"]) == names
    cli("predict", source, *MODEL, "--names", "1=Mid")
    assert list(written("in.clustered.csv")["cluster_name"])[2:4] == ["Low, loyal", "Mid"]
    report = cli.json("cluster", column(2, 50, 99, 100, 101), "--match", "model.json")
    assert [cluster["name"] for cluster in report["clusters"]] == ["Low, loyal", None, "High"]
    assert "names cluster 7" in cli.error("cluster", source, "-k", 3, "--names", "7=No")
    assert "one name for each" in cli.error("cluster", source, "-k", 3, "--names", "Low")


def test_names_from_python():
    for names in ({0: "a", 1: "b=c"}, ["a", "b=c"], "0=a,1=b=c"):
        added = mstcluster.cluster({"x": [1, 2, 9]}, k=2, names=names).added
        assert list(added["cluster_name"]) == ["a", "a", "b=c"]


@pytest.mark.parametrize("options", ["", "-a kmedoids", "--engine dask"])
def test_stability_tells_a_real_cluster_from_a_slice(cli, rng, options):
    points = np.vstack([rng.normal(size=(600, 3)), rng.normal(size=(100, 3)) + 40])
    report = cli.json(
        "cluster", table(points), "-k", 4, "--stability", *UNSCALED, *options.split(), *SAVE
    )
    *slices, real = (cluster["stability"] for cluster in report["clusters"])
    assert max(slices) < 0.8 < 0.99 < real
    assert cli.json("predict", "in.parquet", *MODEL)["clusters"][3]["stability"] == real


def test_the_words_for_stability_are_the_manuals():
    words = list(map(Grade.of, (0.85, 0.84, 0.75, 0.74, 0.6, 0.59)))
    assert words == ["very stable", "stable", "stable", "loose", "loose", "unstable"]


def test_a_column_that_is_no_feature_first_loses_two_standard_errors():
    noise = np.tile([-1.0, 1.0], 8) + np.repeat([1.4, -1.4], 8)
    report = mstcluster.cluster(
        {"x": np.repeat([0.5, 9.5], 8), "n": noise}, 2, columns="x"
    ).to_dict()
    assert {t["column"] for c in report["clusters"] for t in c["traits"]} == {"x"}


def test_labels_that_no_fit_made_are_described_by_their_means():
    frame = pd.DataFrame({"x": [1.5, 2.5, np.nan, 8.0, 12.0], "y": [np.nan, np.nan, 5.5, 3, 2]})
    labels = np.array([0, 0, 1, 1, 1])
    context = Context("cluster", frame, {})
    with context.starting() as origin:
        prepared = prepare(origin, context.plan.features, 0).first
        labelled = LabelledTable.of(prepared, Partitioned.of(labels), 2)
        assert labelled.sizes.tolist() == [2, 3]
        np.testing.assert_allclose(labelled.center_values, frame.groupby(labels).mean())
        [trait] = cluster_records(labelled, None)[0]["traits"]
    assert trait == {"column": "x", "level": None, "value": 2, "overall": 6}
