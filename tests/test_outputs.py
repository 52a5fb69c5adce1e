"""Where outputs go, and that a good file is never replaced by a bad one."""

import errno
import os
import stat
import threading
from pathlib import Path

import pandas as pd
import pytest
from inputs import PENGUINS, blobs, column, names, table, text_file

from mstcluster import resources
from mstcluster.tables import write

ROWS = "x,cluster\n1,0\n2,0\n9,1\n"


@pytest.fixture
def run(cli):
    return "cluster", column(1, 2, 9), "-k", 2


@pytest.mark.parametrize(
    ("output", "centers"),
    [
        ("out.parquet", "out.centers.parquet"),
        ("out.TSV", "out.centers.tsv"),
        *((f"out.csv.{packing}", "out.centers.csv") for packing in ("gz", "bz2", "xz", "zip")),
    ],
)
def test_the_extension_picks_the_format(cli, run, output, centers):
    cli(*run, "-o", output)
    assert names() == sorted(["in.csv", output, centers])
    separator = "\t" if "TSV" in output else ","
    rows = pd.read_parquet(output) if "parquet" in output else pd.read_csv(output, sep=separator)
    assert rows.to_csv(index=False) == ROWS


def test_rows_on_standard_output_move_the_report(cli, run):
    result = cli(*run, "-o", "-")
    assert (result.out, names()) == (ROWS, ["in.csv"])
    assert "2 clusters in 3 rows" in result.err
    result = cli("cluster", text_file("n,x / a,1 / b, / c,9"), "-k", 2, "-o", "-", "--json")
    assert result.err.startswith("{")
    assert "missing values" in result.err


def test_quiet_and_dev_null(cli, run):
    result = cli(*run, "-o", os.devnull, "-q")
    assert (result.out, result.err, names()) == ("", "", ["in.csv"])
    assert stat.S_ISCHR(Path(os.devnull).stat().st_mode)


def test_a_fifo_is_written_to_not_replaced(cli, run):
    os.mkfifo("pipe")
    received = []
    reader = threading.Thread(target=lambda: received.append(Path("pipe").read_text()))
    reader.start()
    cli(*run, "-o", "pipe")
    reader.join()
    assert (received, names(), Path("pipe").is_fifo()) == ([ROWS], ["in.csv", "pipe"], True)


def test_links_are_followed_and_permissions_kept(cli, run):
    Path("real.csv").touch(mode=0o600)
    Path("link.csv").symlink_to("real.csv")
    cli(*run, "-o", "link.csv")
    assert Path("link.csv").is_symlink()
    assert Path("real.csv").read_text() == ROWS
    assert stat.S_IMODE(Path("real.csv").stat().st_mode) == 0o600


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("-o in.csv", "is the input"),
        ("-o soft.csv", "is the input"),
        ("--centers hard.csv", "is the input"),
        ("-o a.csv --centers ./a.csv", "Two outputs"),
        ("-o - --centers -", "Two outputs"),
        ("-o nowhere/a.csv", "Cannot write"),
        ("-o folder", "is a folder"),
        ("-o a.xlsx", ".parquet"),
        ("--plot a.jpg", ".png"),
    ],
)
def test_bad_destinations_are_refused_before_reading(cli, options, cause):
    text_file("this would fail to read")
    Path("soft.csv").symlink_to("in.csv")
    Path("hard.csv").hardlink_to("in.csv")
    Path("folder").mkdir()
    assert cause in cli.error("cluster", "in.csv", "-k", 2, *options.split())


@pytest.mark.parametrize(
    ("failure", "code"),
    [(OSError(errno.ENOSPC, "No space left on device"), 2), (KeyboardInterrupt(), 130)],
)
def test_a_failure_in_the_last_output_replaces_none(cli, run, monkeypatch, failure, code):
    def fail(cells, stream, codec):
        stream.write(b"half")
        raise failure

    monkeypatch.setattr(write, "_write_parquet", fail)
    Path("centers.csv").write_text("good")
    cli(*run, "-o", "out.parquet", "--centers", "centers.csv", code=code)
    assert (names(), Path("centers.csv").read_text()) == (["centers.csv", "in.csv"], "good")


@pytest.mark.parametrize(("columns", "k"), [(60, 4), (60, 12), (3, 100), (2, 150)])
def test_the_summary_fits_eighty_columns(cli, rng, columns, k):
    frame = pd.DataFrame(blobs(rng, 900, columns, k)[0]).add_prefix("a_rather_long_measurement_")
    frame.to_csv("in.csv", index=False)
    lines = cli("cluster", "in.csv", "-k", k).out.splitlines()
    assert max(map(len, lines)) <= 80
    assert len(lines) < min(k, 100) + 50
    assert "…" not in "".join(lines)


@pytest.mark.parametrize("command", ["elbow", "compare -k 3 --truth species", "seed -k 3"])
def test_other_reports_fit_a_log(cli, command):
    Path("in.csv").write_bytes(PENGUINS.read_bytes())
    text = cli(command.split()[0], "in.csv", *command.split()[1:]).out
    assert max(map(len, text.splitlines())) <= 80
    assert not {"\x1b", "…"} & set(text)


def test_json_keys(cli, rng):
    source = table(blobs(rng, 50, 2, 2)[0])
    shared = {"rows", "rows_used", "columns", "warnings", "seconds"}
    wanted = {
        "seed -k 2": "k seeds tree",
        "cluster -k 2 --save-model m.json": "k algorithm sse total_distance silhouette iterations "
        "converged distance_evaluations clusters",
        "compare -k 2": "methods",
        "elbow": "suggested_k clear curve",
        "predict --model m.json": "clusters",
        "check --model m.json": "passed checks",
    }
    for command, keys in wanted.items():
        report = cli.json(*command.split(), source, "-q")
        assert report.keys() >= shared | set(keys.split())
        assert list(report["seconds"]) == ["read", "seed", "fit", "score", "write", "total"]


def control_group(tmp_path, monkeypatch, membership, files):
    for name, text in {**files, "membership": membership}.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    monkeypatch.setattr(resources, "CGROUP", tmp_path)
    monkeypatch.setattr(resources, "MEMBERSHIP", tmp_path / "membership")


@pytest.mark.parametrize(
    ("membership", "files", "cores"),
    [
        ("0::/", {"cpu.max": "150000 100000"}, 2),
        ("0::/", {"cpu.max": "max 100000"}, 64),
        ("0::/slurm/job", {"slurm/cpu.max": "400000 100000", "slurm/job/cpu.max": "max 1"}, 4),
        ("3:cpu,cpuacct:/x", {"cpu/cpu.cfs_quota_us": "3000", "cpu/cpu.cfs_period_us": "1000"}, 3),
        ("3:cpu:/", {"cpu/cpu.cfs_quota_us": "-1", "cpu/cpu.cfs_period_us": "100000"}, 64),
    ],
)
def test_threads_respect_a_cpu_quota(tmp_path, monkeypatch, membership, files, cores):
    control_group(tmp_path, monkeypatch, membership, files)
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(64), raising=False)
    monkeypatch.setattr(os, "cpu_count", lambda: 64)
    assert resources.available_cores() == cores


@pytest.mark.parametrize(
    ("membership", "name"),
    [("0::/a/b", "a/b/memory.max"), ("4:memory:/a/b", "memory/a/memory.limit_in_bytes")],
)
def test_a_nested_memory_limit_is_seen(tmp_path, monkeypatch, membership, name):
    control_group(tmp_path, monkeypatch, membership, {name: "1000"})
    assert resources.available_memory() == 0


def test_only_centers_may_replace_the_starting_centers(cli, run):
    starts = "--init-file", column(1, 9, name="starts.csv")
    assert "is the input" in cli.error(*run, *starts, "-o", "starts.csv")
    cli(*run, *starts, "--centers", "starts.csv")
    assert pd.read_csv("starts.csv")["x"].tolist() == [1.5, 9]
