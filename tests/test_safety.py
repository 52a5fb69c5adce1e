"""No secret is printed, a damaged cache heals, and exit 1 means a failed check and nothing else."""

import base64
import functools
import http.server
import os
import resource
import signal
import stat
import subprocess
import sys
import threading
import zipfile
from pathlib import Path

import pytest
from inputs import DASK, ENGINES, column, names, process, shell, table, text_file

from mstcluster import resources

pytestmark = pytest.mark.usefixtures("cli")


class LoginHandler(http.server.SimpleHTTPRequestHandler):
    def send_head(self):
        login = f"Basic {base64.b64encode(b'user:secret').decode()}"
        if self.headers["Authorization"] == login or self.path.endswith("sig=secret"):
            return super().send_head()
        return self.send_error(403)

    def log_message(self, *_):
        pass


@pytest.fixture
def host(tmp_path_factory):
    folder = tmp_path_factory.mktemp("served")
    (folder / "d").mkdir()
    column(1, 2, 9, 10, name=folder / "d" / "a.csv")
    table([1.5, 9.5], str(folder / "b.parquet"))
    text_file("x,y / 1,2 / 3", folder / "bad.csv")
    handler = functools.partial(LoginHandler, directory=folder)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"127.0.0.1:{server.server_port}"
        server.shutdown()


@pytest.mark.parametrize("form", ["http://user:secret@{}/{}", "http://{}/{}?sig=secret"])
def test_a_secret_in_a_url_appears_nowhere(cli, host, form):
    good, shown = form.format(host, "d/a.csv"), []
    for words, code in [
        (("cluster", good, "-k", 2, "--plot", "plot.svg"), 0),
        (("cluster", form.format(host, "b.parquet"), "-k", 2, "--json"), 0),
        (("elbow", good), 0),
        (("compare", good, "-k", 2, "--json"), 0),
        (("cluster", form.format(host, "bad.csv")), 2),
        (("cluster", form.format(host, "none.csv")), 2),
        (("cluster", good, good), 2),
        (("cluster", good, "-o", good), 2),
        (("predict", good, "--model", good), 2),
    ]:
        result = cli(*words, code=code)
        shown += [result.out, result.err]
    assert "secret" not in " ".join([*shown, *names(), Path("plot.svg").read_text()])


def test_parts_keep_the_host_and_the_login(cli, host):
    for tail in ("d/", "d/*.csv"):
        assert cli.json("cluster", f"http://user:secret@{host}/{tail}", "-k", 2)["rows"] == 4


@pytest.mark.parametrize("engine", ENGINES)
def test_parts_keep_a_chain_of_protocols(cli, engine):
    with zipfile.ZipFile("z.zip", "w") as archive:
        archive.writestr("d/a.csv", "x\n1\n2\n")
        archive.writestr("d/b.csv", "x\n9\n")
    for source in ("zip://d/*.csv::z.zip", "zip://d::z.zip"):
        assert cli.json("cluster", source, "-k", 2, "--engine", engine)["rows"] == 3


def test_a_damaged_cache_heals(tmp_path):
    env = os.environ | {"MSTCLUSTER_CACHE_DIR": str(tmp_path / "cache")}
    words = "cluster", column(1, 2, 9), "-k", 2, "-o", "-"
    expected = process(*words, env=env).stdout
    emptied, cut, zeroed, blocked = sorted(Path("cache").rglob("*.kernel"))[:4]
    emptied.write_bytes(b"")
    cut.write_bytes(cut.read_bytes()[:-99])
    zeroed.write_bytes(zeroed.read_bytes()[:999] + bytes(999) + zeroed.read_bytes()[1998:])
    blocked.unlink()
    full_disk = functools.partial(resource.setrlimit, resource.RLIMIT_FSIZE, (100, 100))
    runs = [process(*words, env=env, preexec_fn=limit) for limit in (full_disk, None, None)]
    assert [(run.returncode, run.stdout) for run in runs] == [(0, expected)] * 3
    assert [b"Compiling" in run.stderr for run in runs] == [True, True, False]


def test_outputs_reach_the_disk_before_they_replace_anything(cli, monkeypatch):
    events, replace = [], Path.replace
    monkeypatch.setattr(os, "fsync", lambda fd: events.append(stat.S_ISDIR(os.fstat(fd).st_mode)))
    cli("cluster", column(1, 2, 9), "-k", 2, "-o", "warm.csv")
    events.clear()
    monkeypatch.setattr(Path, "replace", lambda *paths: events.append("move") or replace(*paths))
    cli("cluster", "in.csv", "-k", 2)
    assert events == [False, False, "move", "move", True]


@pytest.mark.parametrize(
    ("line", "code"),
    [
        ("check in.csv --model model.json -q 2>&-", 0),
        ("check far.csv --model model.json -q 2>&-", 1),
        ("check none.csv --model model.json 2>&-", 2),
        ("check none.csv --model model.json 2>/dev/full", 2),
        ("cluster in.csv -k 2 -o a.csv -q >&-", 0),
        ("cluster in.csv -k 2 -o a.csv >&-", 2),
        ("cluster in.csv -k 2 -o - -q >&-", 2),
        ("cluster - -k 2 -o a.csv <&-", 2),
        ("cluster in.csv -k 2 -o a.csv >/dev/full", 2),
    ],
)
def test_the_exit_code_and_the_files_agree(cli, line, code):
    cli("cluster", column(1, 2, 9), "-k", 2, "--save-model", "model.json")
    column(*range(900, 990), name="far.csv")
    Path("a.csv").write_text("yesterday")
    done = shell(f"mstcluster {line}")
    assert done.returncode == code
    assert b"Traceback" not in done.stderr
    assert b"Unexpected" not in done.stderr
    assert (Path("a.csv").read_text() != "yesterday") == (code == 0 and "a.csv" in line)


def test_causes_are_named(cli):
    source = column(1, 2, 9)
    cli("cluster", source, "-k", 2, "--metric", "manhattan", "--save-model", "model.json")
    assert "--engine memory" in cli.error("cluster", source, "--match", "model.json", *DASK)
    assert "--skip-rows" in cli.error("cluster", source, "--skip-rows", 10**20)
    with zipfile.ZipFile("z.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("a.csv", "x\n" + "1\n9\n" * 99)
    whole = Path("z.zip").read_bytes()
    Path("z.zip").write_bytes(whole[:36] + b"\xff" + whole[37:])
    assert "Cannot unpack" in cli.error("cluster", "z.zip", "-k", 2)
    done = process("cluster", source, "-k", 2, env=os.environ | {"NUMBA_DISABLE_JIT": "1"})
    assert (done.returncode, b"Unset NUMBA_DISABLE_JIT" in done.stderr) == (2, True)


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such a name")
@pytest.mark.parametrize("suffix", ["csv", "parquet"])
def test_a_file_name_that_is_not_utf_8(cli, suffix):
    name = os.fsdecode(b"caf\xe9." + suffix.encode())
    Path(table([1, 2, 9], f"in.{suffix}")).rename(name)
    assert process("cluster", name, "-k", 2, "--plot", "plot.png").returncode == 0
    assert cli.json("cluster", name, "-k", 2, "-o", f"{name[:4]}.csv.zip")["rows"] == 3


@pytest.mark.skipif(sys.platform != "linux", reason="needs an enforced address-space limit")
def test_a_file_that_fits_runs_under_an_address_space_limit(cli, rng):
    cli("cluster", table(rng.random((330_000, 4)), "in.csv"), "-k", 2)
    assert shell("ulimit -v 1800000; mstcluster cluster in.csv -k 2 --threads 2").returncode == 0


@pytest.mark.parametrize("name", ["a\u3000b.csv", "a\tb.csv", "-a.csv", "it's $HOME.csv"])
def test_the_next_command_runs_in_a_shell(cli, name):
    text_file("a\u3000b,-c,d / 1,1,1 / 2,2,5 / 9,9,2", name)
    shown = cli("elbow", "-x", "a\u3000b", "-x", "-c", "--", name).out
    assert b"Features  d\n" in shell(shown.splitlines()[-1]).stdout


def test_the_advice_of_clarans_and_rank_order_can_be_followed(cli, rng, monkeypatch):
    words = "cluster", table(rng.random((3000, 2)))
    clarans = *words, "-k", 9, "-a", "clarans", "--sample-size", 30, "--max-iter"
    assert "--max-iter" in cli.json(*clarans, 1)["warnings"][0]
    assert not cli.json(*clarans, 99)["warnings"]
    monkeypatch.setattr(resources, "available_memory", lambda: 50_000_000)
    ranking = *words, "-a", "rank-order", "--rank-threshold"
    assert "Lower --rank-threshold" in cli.error(*ranking, 100)
    cli(*ranking, 10)


@pytest.mark.parametrize("module", ["click", "numpy", "numba", "pyarrow"])
def test_ctrl_c_during_an_import_is_quiet(module):
    script = (
        "import os, signal, sys; from mstcluster.cli.process import run;"
        "signal.signal(signal.SIGINT, signal.default_int_handler);"
        f"sys.addaudithook(lambda e, a: e == 'import' and a[0] == '{module}'"
        " and os.kill(os.getpid(), signal.SIGINT));"
        "run()"
    )
    words = [sys.executable, "-c", script, "cluster", column(1, 9), "-k", "2"]
    done = subprocess.run(words, capture_output=True)
    assert (done.returncode, done.stderr, names()) == (128 + signal.SIGINT, b"", ["in.csv"])
