"""Folders of parts, and the Dask engine."""

import json
import os
import signal
import socket
import subprocess
import sys
import time
from pathlib import Path

import fsspec
import numpy as np
import pandas as pd
import pytest
from distributed import Client
from inputs import COMMAND, DASK, blobs, centers_of, column, table, text_file, tied

from mstcluster.engines import on_dask
from mstcluster.tables import pieces


def write_parts(frame, cuts, suffix="parquet", folder="parts"):
    Path(folder).mkdir()
    for number, (start, stop) in enumerate(zip([0, *cuts], [*cuts, len(frame)], strict=True)):
        table(frame[start:stop], f"{folder}/part.{number * 5}.{suffix}")
    Path(folder, "_SUCCESS").touch()
    return folder


def read_parts(folder):
    read = pd.read_parquet if any(Path(folder).glob("*.parquet")) else pd.read_csv
    return pd.concat(filter(len, map(read, sorted(Path(folder).glob("part-*")))), ignore_index=True)


@pytest.mark.parametrize("suffix", ["parquet", "csv"])
@pytest.mark.parametrize(
    "options", ["", "--scale robust --missing median --log x1", "--weights x3 --metric cosine"]
)
def test_both_engines_give_the_same_result(cli, rng, suffix, options):
    points = np.column_stack([rng.normal(size=(36_000, 3)).round(1), tied(rng, 36_000, 1)])
    points[:9000] = points[rng.integers(9000, 9050, 9000)]  # copies that lie in several parts
    points[rng.integers(36_000, size=99), 1] = np.nan
    source = write_parts(points, [0, 5, 7000, 7000, 20_000], suffix)
    run = "cluster", source, "-k", 7, "--distance", *options.split()
    memory, dask = cli.json(*run), cli.json(*run, *DASK, "-o", "out")
    assert np.array_equal(centers_of(dask), centers_of(memory))
    assert all(dask[key] == pytest.approx(memory[key]) for key in ("sse", "silhouette", "rows"))
    whole = (pd.read_parquet if suffix == "parquet" else pd.read_csv)(f"parts.clustered.{suffix}")
    pd.testing.assert_frame_equal(read_parts("out"), whole, check_dtype=False)
    assert Path(f"out.centers.{suffix}").exists()


def test_every_command_agrees_and_models_cross_over(cli, rng):
    points, truth = blobs(rng, 3000, 3, 4)
    source = write_parts(np.column_stack([points, truth]), [1000, 1001])
    fit = "cluster", source, "-k", 4, "--truth", "x3"
    assert cli.json(*fit, *DASK, "--save-model", "dask.json")["ari"] == 1
    cli(*fit, "--save-model", "memory.json")
    assert Path("dask.json").read_text() == Path("memory.json").read_text()
    commands = {
        "seed -k 4": "seeds",
        "elbow": "curve",
        "predict --model dask.json": "clusters",
        "check --model memory.json": "checks",
    }
    for command, key in commands.items():
        words = *command.split(), source
        assert cli.json(*words)[key] == cli.json(*words, *DASK)[key]


def test_an_empty_cluster_is_refilled_across_parts(cli):
    source, starts = write_parts([0, 1, 10, 11, 20, 21], [2, 5]), table([0, 10, 1000], "starts.csv")
    report = cli.json("cluster", source, "--init-file", starts, *DASK)
    assert centers_of(report).ravel().tolist() == [0.5, 10.5, 20.5]


def test_large_files_are_cut_into_pieces(cli, rng, monkeypatch):
    monkeypatch.setattr(pieces, "PIECE_BYTES", 5000)
    frame = pd.DataFrame({"note": [f'a\n"{n}",é' for n in range(3000)], "x": rng.normal(size=3000)})
    Path("in.csv").write_bytes(("Title\n" + frame.to_csv(index=False)).encode("utf-8-sig"))
    frame.to_parquet("in.parquet", row_group_size=100)
    for source in ("in.csv", "in.parquet"):
        expected = cli.labels(source, "-k", 3)
        cli("cluster", source, "-k", 3, *DASK, "-o", "out")
        assert len(list(Path("out").iterdir())) > 5
        assert read_parts("out")["note"].tolist() == frame["note"].tolist()
        assert read_parts("out")["cluster"].tolist() == expected.tolist()
    with Path("in.csv").open("a") as file:
        file.write("b,oops\nc,1\n")
    assert "line 6,003" in cli.error("cluster", "in.csv", "-k", 3, *DASK)


@pytest.mark.parametrize("engine", ["memory", "dask"])
def test_hive_folders_globs_and_urls(cli, engine):
    frame = pd.DataFrame({"x": [1, 2, 9, 10], "region": ["n e", "n e", "s", "s"]})
    frame.to_parquet("hive", partition_cols=["region"])
    fsspec.filesystem("memory").put("hive", f"/{engine}", recursive=True)
    for source in (
        "hive",
        "hive/*/*.parquet",
        f"memory://{engine}",
        Path("hive").absolute().as_uri(),
    ):
        cli("cluster", source, "-k", 2, "--engine", engine, "-o", "out.parquet")
        assert pd.read_parquet("out.parquet").equals(frame.assign(cluster=[0, 0, 1, 1]))


@pytest.mark.parametrize("engine", ["memory", "dask"])
def test_parts_that_disagree_are_named(cli, engine):
    Path("parts").mkdir()
    text_file("a,b / 1,2", "parts/1.csv")
    text_file("b,a / 9.5,8", "parts/2.csv")
    run = "cluster", "parts", "-k", 2, "--engine", engine
    cli(*run, "-o", "out.parquet")
    assert pd.read_parquet("out.parquet")[["a", "b"]].to_numpy().tolist() == [[1, 2], [8, 9.5]]
    text_file("a,c / 1,2", "parts/3.csv")
    assert "parts/3.csv" in cli.error(*run)


@pytest.mark.parametrize("engine", ["memory", "dask"])
def test_parts_with_different_decimal_marks_are_refused(cli, engine):
    text_file("a;b / 1,5;2 / 2,25;1", "1.csv")
    text_file("a,b / 1.125,8 / 2.250,9", "2.csv")
    assert "decimal" in cli.error("cluster", "*.csv", "-k", 2, "--engine", engine)


def test_a_glob_skips_empty_files_and_earlier_outputs(cli):
    column(1, 2, name="1.csv")
    column(9, name="2.csv")
    Path("3.csv").touch()
    assert [cli.json("cluster", "*.csv", "-k", 2)["rows"] for _ in range(2)] == [3, 3]


def test_only_an_earlier_output_folder_is_replaced(cli):
    run = "cluster", write_parts([1, 2, 9, 10], [2]), "-k", 2, *DASK
    cli(*run)
    Path("parts.clustered/part-99999.parquet").touch()
    cli(*run)
    assert len(pd.read_parquet("parts.clustered")) == 4
    Path("precious").mkdir()
    Path("precious/thesis.txt").touch()
    assert "not an earlier run's" in cli.error(*run, "-o", "precious")
    assert all("input" in cli.error(*run, "-o", place) for place in ("parts/out", "parts", "."))
    assert "folder of parts" in cli.error(*run, "-o", "-")


def test_compare_says_that_it_needs_memory(cli):
    assert "one part" in cli.error("compare", column(1, 9), "-k", 2, *DASK)


def test_without_the_extra(cli, monkeypatch):
    monkeypatch.delattr("mstcluster.engines.on_dask", raising=False)
    monkeypatch.setitem(sys.modules, "mstcluster.engines.on_dask", None)
    assert "mstcluster[dask]" in cli.error("cluster", column(1, 9), "-k", 2, *DASK)


def free_address():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return f"tcp://127.0.0.1:{probe.getsockname()[1]}"


def test_an_unreachable_scheduler(cli):
    with socket.socket() as ours:  # bound but not listening, so connections are refused
        ours.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{ours.getsockname()[1]}"
        assert "No Dask scheduler" in cli.error("cluster", column(1, 9), "--scheduler", address)


@pytest.fixture
def workers(cli, tmp_path):
    address, dask = free_address(), [sys.executable, "-m", "dask"]
    local = "--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"
    worker = "worker", address, "--no-nanny", "--nthreads", "1", "--local-directory", tmp_path
    # The workers have lanes of different widths, as a mix of processors would.
    commands = {"": ("scheduler", "--port", address.rpartition(":")[2]), "8": worker, "16": worker}
    running = [
        subprocess.Popen(
            [*dask, *words, *local],
            stderr=subprocess.DEVNULL,
            env=os.environ | {"MSTCLUSTER_LANES": lanes},
        )
        for lanes, words in commands.items()
    ]
    try:
        with Client(address, timeout=60) as client:
            client.wait_for_workers(2, timeout=60)
            yield client
    finally:
        for process in running:
            process.kill()
            process.wait()


def test_a_worker_killed_mid_run_changes_nothing(cli, rng, workers):
    client, pids = workers, workers.run(os.getpid)
    source = write_parts(blobs(rng, 60_000, 3, 5, 2)[0], list(range(5000, 60_000, 5000)))
    expected = cli.labels(source, "-k", 5)
    words = "cluster", source, "-k", "5", "--scheduler", client.scheduler.address, "--json"
    run = subprocess.Popen([*COMMAND, *words], stdout=subprocess.PIPE)

    holders = []
    while not holders:  # until a worker holds prepared rows, which the kill then loses
        assert run.poll() is None
        time.sleep(0.01)
        holders = [w for w, keys in client.has_what().items() if "Scaling" in " ".join(keys)]
    os.kill(pids[holders[0]], signal.SIGKILL)
    assert run.poll() is None
    assert json.loads(run.communicate(timeout=120)[0])["rows"] == 60_000
    assert read_parts("parts.clustered")["cluster"].tolist() == expected.tolist()


def test_the_last_worker_dying_ends_the_run(cli, workers, monkeypatch):
    monkeypatch.setattr(on_dask, "WORKER_SECONDS", 1)
    pids, submit = workers.run(os.getpid).values(), on_dask.ClusterEngine._submit

    def submit_to_nobody(engine, step, *task):
        for pid in pids if step == "Encoding" else ():
            os.kill(pid, signal.SIGKILL)
        return submit(engine, step, *task)

    monkeypatch.setattr(on_dask.ClusterEngine, "_submit", submit_to_nobody)
    words = "cluster", column(1, 2, 9), "-k", 2, "--scheduler", workers.scheduler.address
    assert "no workers" in cli(*words, code=2).err


def test_a_worker_of_another_version_is_refused(cli, workers, monkeypatch):
    monkeypatch.setattr(on_dask, "__version__", "9.9")
    words = "cluster", column(1, 2, 9), "-k", 2, "--scheduler", workers.scheduler.address
    assert "this is 9.9" in cli(*words, code=2).err
