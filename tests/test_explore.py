"""`elbow`, `compare` and the pictures."""

import shlex
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from inputs import PENGUINS, UNSCALED, blobs, column, table, text_file

EIGHT_GROUPS = [100 * group + offset for group in range(8) for offset in range(3)]


def test_suggests_eight(cli):
    report = cli.json("elbow", column(*EIGHT_GROUPS), "--k-max", 12, *UNSCALED)
    assert (report["suggested_k"], report["clear"], report["advice"]) == (8, True, None)


def test_advises_a_wider_range(cli):
    assert "--k-max 10" in cli("elbow", column(*EIGHT_GROUPS), "--k-max", 5, *UNSCALED).out


@pytest.mark.parametrize(("columns", "k"), [(1, 3), (2, 2), (2, 12), (10, 5), (60, 7)])
def test_finds_separated_blobs(cli, rng, columns, k):
    source = table(blobs(rng, 2000, columns, k, 60 / np.sqrt(columns))[0])
    report = cli.json("elbow", source, *UNSCALED)
    assert (report["suggested_k"], report["clear"]) == (k, True)
    assert cli.json("cluster", source, *UNSCALED)["k"] == k


@pytest.mark.parametrize("columns", [1, 2, 6])
@pytest.mark.parametrize("rows", [200, 3000])
def test_noise_is_not_clear(cli, rng, rows, columns):
    normal = rng.normal(size=(rows, columns))
    for points in (rng.random((rows, columns)), normal, normal @ rng.random((columns, columns))):
        report = cli.json("elbow", table(points), *UNSCALED)
        assert not report["clear"]
        assert 2 <= report["suggested_k"] <= 15


def test_a_line_is_not_clear(cli):
    assert not cli.json("elbow", column(*range(60)), *UNSCALED)["clear"]


def test_the_curve_never_rises(cli, rng):
    curve = cli.json("elbow", column(*range(10_000)), "--k-max", 10, *UNSCALED)["curve"]
    assert curve[0]["sse"] == pytest.approx(83_333_332_500, rel=1e-12)
    assert [entry["k"] for entry in curve] == list(range(1, 11))
    noisy = cli.json("elbow", table(rng.random((900, 2))), "--k-max", 200)["curve"]
    assert all((np.diff([entry["sse"] for entry in found]) <= 0).all() for found in (curve, noisy))


def test_a_sampled_curve_is_disclosed_and_starts_at_the_true_total(cli, rng):
    source = table(blobs(rng, 30_000, 3, 4)[0])
    assert "sample of 10,000 rows" in cli("elbow", source, "--k-max", 6, "-o", "curve.csv").out
    assert pd.read_csv("curve.csv")["sse"][0] == pytest.approx(90_000)


@pytest.mark.parametrize("values", [(1, 9), (1, 9, 1, 9, 1, 9), (1, 2, 9), (5, 5, 5)])
def test_elbow_on_tiny_inputs(cli, values):
    assert "Suggested" in cli("elbow", column(*values), "-c", "x", "--plot", "curve.png").out


def test_compare_scores_like_cluster_and_calls_a_tie_a_tie(cli, rng):
    points, truth = blobs(rng, 400, 2, 3)
    source = table(points, truth=truth)
    report = cli.json("compare", source, "-k", 3, "--truth", "truth", "--runs", 2)
    default, alone = report["methods"][0], cli.json("cluster", source, "-k", 3, "--truth", "truth")
    assert default["method"] == "kmeans:mst:gain"
    assert all(default[key] == pytest.approx(alone[key]) for key in ("sse", "silhouette", "ari"))
    assert default["distance_evaluations"] > alone["distance_evaluations"]
    assert [method["runs"] for method in report["methods"]] == [1, 1, 1, 2, 2, 2, 1]
    assert {"kmeans:mst:gain", "kmedoids:mst:gain"} <= set(report["winners"])


def test_a_method_that_cannot_run_gets_a_row(cli):
    options = "-k", 3, "--metric", "manhattan", "--methods", "kmeans,tree,rank-order,kmedoids"
    first, *others = cli.json("compare", PENGUINS, *options, "-o", "table.csv")["methods"]
    assert "-a kmedoids" in first["error"]
    assert first["sse"] is None
    assert all(method["sse"] and method["error"] is None for method in others)
    assert len(pd.read_csv("table.csv")) == 4
    assert "unknown algorithm" in cli.error("compare", PENGUINS, "-k", 3, "--methods", "dbscan")


@pytest.mark.parametrize(
    "command",
    [
        ("elbow",),
        ("compare", "-k", 3),
        ("compare", "-k", 3, "--methods", "variance-distance:mst:longest"),
        ("compare", "-k", 3, "--methods", "rank-order"),
    ],
)
def test_the_next_command_runs_as_printed(cli, command):
    options = "-x", "body mass g", "--scale", "robust", "-d", ","
    report = cli.json(command[0], PENGUINS, *command[1:], *options)
    rerun = cli.json(*shlex.split(report["command"])[1:])
    assert (rerun["columns"], rerun["scale"]) == (report["columns"], "robust")
    assert rerun["method"] == report.get("winners", ["kmeans:mst:gain"])[0]


@pytest.mark.parametrize("command", ["seed -k 3", "cluster -k 3", "elbow", "compare -k 3 --runs 2"])
@pytest.mark.parametrize(
    ("kind", "magic"), [("png", b"\x89PNG"), ("svg", b"<?xml"), ("PDF", b"%PDF")]
)
def test_plots(cli, command, kind, magic):
    name, *options = command.split()
    cli(name, PENGUINS, *options, "--plot", f"picture.{kind}")
    assert Path(f"picture.{kind}").read_bytes().startswith(magic)


@pytest.mark.parametrize("columns", ["1", "1,2", "1,2,3"])
def test_names_are_shown_literally(cli, columns):
    names = {"1": "[red]x[/]", "2": "$a_b^$", "3": "e\x1b[31m"}
    source = text_file(",".join(names.values()) + " / 1,2,3 / 2,3,5 / 9,1,1 / 8,0,2")
    chosen = [word for n in columns.split(",") for word in ("-c", names[n])]
    shown = cli("cluster", source, "-k", 2, *chosen, "--plot", "picture.svg").out
    assert "\x1b" not in shown
    assert all(names[n].replace("\x1b", "\\x1b") in shown for n in columns.split(","))
    if columns == "1,2":
        assert "<!-- $a_b^$ -->" in Path("picture.svg").read_text()


def test_a_method_that_finds_more_clusters_does_not_win_on_its_error(cli):
    report = cli.json("compare", PENGUINS, "-k", 2, "--methods", "kmeans,rank-order")
    kmeans, rank_order = report["methods"]
    assert rank_order["sse"] < kmeans["sse"]
    assert report["winners"] == [kmeans["method"]]
