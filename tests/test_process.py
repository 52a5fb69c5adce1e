"""What only a real process shows: start-up, pipes, signals, limits and the kernel cache."""

import gzip
import os
import resource
import select
import signal
import subprocess
import sys
import time
from pathlib import Path

import pandas as pd
import pytest
from inputs import COMMAND, PENGUINS, column, names, process, shell, table

pytestmark = pytest.mark.usefixtures("cli")


@pytest.mark.parametrize(
    "words", ["--help", "cluster -h", "--version", "cluster - -a tree --tol 1"]
)
def test_help_and_usage_errors_load_no_heavy_library(words):
    script = (
        f"import sys; from mstcluster.cli.main import main; main({words.split()});"
        "assert not {'numpy', 'pandas', 'numba', 'pyarrow', 'rich'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script], check=True, capture_output=True)


@pytest.mark.parametrize(
    "line",
    [
        "cat in.csv | mstcluster cluster - -k 2",
        "gzip < in.csv | mstcluster cluster - -k 2",
        "cat in.parquet | mstcluster cluster - -k 2",
        "mstcluster cluster <(cat in.csv) -k 2",
    ],
)
def test_streams_in_and_out(line):
    table([1, 2, 9], "in.csv")
    table([1, 2, 9])
    done = shell(line)
    assert (done.returncode, done.stdout) == (0, b"x0,cluster\n1,0\n2,0\n9,1\n")
    assert names() == ["in.csv", "in.parquet"]


def test_a_closed_pipe_is_quiet(rng):
    table(rng.random(200_000))
    done = shell("mstcluster cluster in.parquet -k 2 -o - --centers c.csv -q | head -1")
    assert (done.returncode, done.stdout, done.stderr) == (141, b"x0,cluster\n", b"")
    assert names() == ["in.parquet"]


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_a_signal_leaves_the_good_file(number):
    Path("out.csv").write_text("good")
    running = subprocess.Popen(
        [*COMMAND, "cluster", "-", "-k", "2", "-o", "out.csv"],
        stdin=subprocess.PIPE,
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    while len(names()) < 3 and running.poll() is None:  # until both drafts exist
        time.sleep(0.02)
    running.send_signal(number)
    code = running.wait(30)
    assert (Path("out.csv").read_text(), running.communicate()[1]) == ("good", b"")
    assert number == signal.SIGKILL or (code, names()) == (128 + number, ["out.csv"])


def test_a_full_disk_leaves_the_good_file(cli, rng):
    cli("cluster", table(rng.random(9000), "in.csv"), "-k", 2)
    good = Path("in.clustered.csv").read_bytes()
    done = shell("ulimit -f 50; mstcluster cluster in.csv -k 3")
    assert (done.returncode, Path("in.clustered.csv").read_bytes()) == (2, good)
    assert b"Cannot write" in done.stderr
    assert len(names()) == 3


@pytest.mark.skipif(sys.platform != "linux", reason="needs an enforced address-space limit")
def test_an_archive_bomb_is_refused_under_a_memory_cap():
    Path("in.csv.gz").write_bytes(gzip.compress(b"1\n" * 50_000_000, 1) * 80)  # 8 GB unpacked
    cap = 4 << 30
    done = process(
        *("cluster", "in.csv.gz", "-k", 2, "--threads", 2),
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (cap, cap)),
    )
    assert done.returncode == 2
    assert b"too big" in done.stderr


def test_two_first_runs_at_once_and_then_a_warm_one(tmp_path):
    env = os.environ | {"MSTCLUSTER_CACHE_DIR": str(tmp_path / "cache")}
    words = [*COMMAND, "cluster", PENGUINS, "-k", "3", "-o", "out.csv"]
    both = [
        subprocess.Popen(words, env=env, stdout=subprocess.PIPE, stderr=subprocess.PIPE)
        for _ in "ab"
    ]
    assert [run.communicate()[1].count(b"Compiling") for run in both] == [1, 1]
    assert [run.returncode for run in both] == [0, 0]
    cold, warm = Path("out.csv").read_bytes(), subprocess.run(words, env=env, capture_output=True)
    assert b"Compiling" not in warm.stderr
    assert Path("out.csv").read_bytes() == cold


def test_no_home_an_ascii_locale_and_a_plain_processor(cli):
    Path("in.csv").write_bytes(PENGUINS.read_bytes().replace(b"body_mass", "größe".encode()))
    cli("cluster", "in.csv", "-k", 3, "-o", "expected.csv")
    env = {"HOME": os.devnull, "LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    done = process("cluster", "in.csv", "-k", 3, env=env | {"NUMBA_CPU_NAME": "generic"})
    assert done.returncode == 0
    assert done.stderr.count(b"MSTCLUSTER_CACHE_DIR") == 1
    assert done.stdout.isascii()
    assert Path("in.clustered.csv").read_bytes() == Path("expected.csv").read_bytes()


def test_a_surprise_is_one_line_and_exit_2(cli, monkeypatch):
    monkeypatch.delenv("MSTCLUSTER_DEBUG")
    monkeypatch.setattr("mstcluster.jobs.cluster.tally", lambda *_: 1 / 0)
    assert "MSTCLUSTER_DEBUG" in cli.error("cluster", column(1, 9), "-k", 2)


def test_a_long_step_shows_a_bar_on_a_terminal():
    ours, theirs = os.openpty()
    running = subprocess.Popen(
        [*COMMAND, "cluster", "-", "-k", "2"],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=theirs,
        env=os.environ | {"TERM": "xterm"},
    )
    shown = b""
    while b"Reading" not in shown:  # the input is held back until then
        assert select.select([ours], [], [], 60)[0]
        shown += os.read(ours, 4096)
    assert running.communicate(b"x\n1\n9\n", timeout=120)[0] == b"x,cluster\n1,0\n9,1\n"
    os.close(ours)
    os.close(theirs)


@pytest.mark.parametrize("stream", [False, True])
def test_nanoseconds_survive_in_a_process_that_may_do_without_pandas(cli, stream):
    times = pd.to_datetime(["2024-01-01 00:00:00.000000001", "2024-01-02 00:00:00.000000002"])
    source = table([[1.5], [9.5]], at=times, nested=[[time] for time in times])
    given = {"input": Path(source).read_bytes()} if stream else {}
    done = process("cluster", "-" if stream else source, "-k", 2, "-o", "out.csv", **given)
    assert done.returncode == 0, done.stderr
    assert ":00.000000002" in Path("out.csv").read_text()
