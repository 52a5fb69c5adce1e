"""What Windows does differently. These tests simulate it, and also pass on Windows itself."""

import errno
import fnmatch
import ntpath
import os
import signal
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import click
import pytest
from inputs import ENGINES, column, text_file

from mstcluster.cli.main import main
from mstcluster.library import spelling


def test_arguments_arrive_as_typed(cli, monkeypatch):
    Path("parts").mkdir()
    for name in ("parts/a.csv", "parts/b.csv"):
        text_file("price,pages,n / 1,2,3 / 9,8,7", name)
    monkeypatch.setattr(click.core, "os", SimpleNamespace(**vars(os) | {"name": "nt"}))
    monkeypatch.setattr(
        sys, "argv", ["mstcluster", "cluster", "parts/*.csv", "-c", "p*", "-k", "2"]
    )
    assert main() == 0
    assert Path("parts.centers.csv").read_text().startswith("cluster,cluster_size,price,pages\n")


def test_a_glob_ignores_letter_case(cli, monkeypatch):
    column(1, 2, name="a.csv"), column(9, name="B.CSV")
    monkeypatch.setattr(fnmatch, "os", SimpleNamespace(path=ntpath))
    assert cli.json("cluster", "*.csv", "-k", 2, "-o", os.devnull)["rows"] == 3


def contents():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


def hold_open(monkeypatch, name):
    """As Excel does: the file can be neither moved nor replaced."""

    def refusing(move):
        def checked(source, target):
            if name in (Path(source).name, Path(target).name):
                raise PermissionError(errno.EACCES, "Access is denied", str(source))
            return move(source, target)

        return checked

    for move in ("rename", "replace"):
        monkeypatch.setattr(Path, move, refusing(getattr(Path, move)))


def without_links(*_):
    raise OSError(errno.EPERM, "Operation not permitted")


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize("has_links", [True, False])
@pytest.mark.parametrize("held", ["out", "centers.csv", "model.json"])
def test_an_output_that_is_held_open_leaves_all_the_old_files(
    cli, monkeypatch, held, has_links, engine
):
    words = "cluster", column(1, 2, 9, 20), "--engine", engine, "-o", "out"
    words += "--centers", "centers.csv", "--save-model", "model.json"
    cli(*words, "-k", 2)
    before = contents()
    if not has_links:
        monkeypatch.setattr(Path, "hardlink_to", without_links)
    with monkeypatch.context() as patch:
        hold_open(patch, held)
        failed = cli(*words, "-k", 3, "--profile", "new.csv", code=2)
    assert (failed.out, contents()) == ("", before)
    assert f"Cannot replace '{held}'" in failed.err
    cli(*words, "-k", 3)
    assert contents().keys() == before.keys()
    assert len(Path("centers.csv").read_text().splitlines()) == 4


@pytest.mark.skipif(sys.platform != "win32", reason="only there does an open file stay in place")
def test_an_open_output_is_refused_before_the_work(cli):
    with Path("out.csv").open("w"):
        error = cli.error("cluster", text_file("this would fail to read"), "-o", "out.csv")
    assert "Cannot replace 'out.csv'" in error


@pytest.mark.parametrize(
    "step",
    [
        "mstcluster.tables.write._write_text",  # while a draft is open
        "mstcluster.tables.replacing._retire",  # between two renames
        "mstcluster.cli.run._print",
    ],
)
def test_ctrl_c_at_any_step_of_writing_leaves_all_the_old_files(cli, step):
    cli("cluster", column(1, 2, 9), "-k", 2)
    before = contents()
    script = f"""
import pkgutil, signal, unittest.mock
from mstcluster.cli.process import run
step = pkgutil.resolve_name({step!r})
def interrupted(*arguments):
    step(*arguments)
    signal.raise_signal(signal.SIGINT)
signal.signal(signal.SIGINT, signal.default_int_handler)
with unittest.mock.patch({step!r}, interrupted):
    run()
"""
    done = subprocess.run([sys.executable, "-c", script, "cluster", "in.csv", "-k", "3", "-q"])
    assert (done.returncode, contents()) == (128 + signal.SIGINT, before)


@pytest.mark.parametrize(
    ("word", "spelled"),
    [
        (r"C:\data\größe.csv", r"C:\data\größe.csv"),
        ("--scale", "--scale"),
        ("my data.csv", '"my data.csv"'),
        ("a,b&it's", '"a,b&it\'s"'),
        ("$it's 5%", "'$it''s 5%'"),
    ],
)
def test_a_suggested_command_is_quoted_for_the_shells_of_windows(monkeypatch, word, spelled):
    monkeypatch.setattr(spelling, "sys", SimpleNamespace(platform="win32"))
    assert spelling.shell_line([word]) == spelled
