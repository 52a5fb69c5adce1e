"""Every row and file of the input is used, or is counted in the report with its reason."""

import os
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from inputs import DASK, ENGINES, centers_of, column, process, table, text_file, written

from mstcluster.data import prepare
from mstcluster.tables import pieces


@pytest.fixture
def folder(cli):
    Path("in").mkdir()
    column(1, 2, 9, name="in/hardware.csv")
    return Path("in")


def test_a_stream_is_read_once(cli):
    rows = "".join(f"{n},{n % 7}.5\n" for n in range(5000)).encode()
    assert process("cluster", "-", "-k", 2, "--no-header", "-o", "out", input=rows).returncode == 0
    assert [line.rpartition(b",")[0] for line in Path("out").read_bytes().split()] == rows.split()


@pytest.mark.parametrize("engine", ENGINES)
def test_a_folder_is_read_whole_and_says_what_it_skips(cli, folder, engine):
    for name in ("license_fees.csv", "wheat.seeds.csv", "part-0.c000", "2024.01"):
        column(4, name=f"in/{name}")
    pd.DataFrame({"x": [7]}).to_parquet("in/b.parquet.snappy")
    cli("cluster", "in/hardware.csv", "-k", 2, "-o", "in/old.clustered.csv")
    for name in ("README.md", "LICENSE", "model.json", "hardware.csv.bak", "_SUCCESS"):
        (folder / name).write_text("x\n5\n")
    (folder / "empty.csv").touch()
    report = cli.json("cluster", "in", "-k", 2, "--engine", engine)
    assert report["rows"] == 8
    assert len(report["skipped_files"]) == 8
    assert report["skipped_files"]["in/old.centers.csv"] == "an earlier run's output"
    assert "in/empty.csv (empty)" in cli("cluster", "in", "-k", 2).out.replace("\n          ", " ")


def test_links_in_a_folder(cli, folder):
    Path("elsewhere").mkdir()
    column(5, name="elsewhere/more.csv")
    (folder / "linked").symlink_to("../elsewhere")
    (folder / "loop").symlink_to(".")
    (folder / "latest.csv").symlink_to("hardware.csv")
    report = cli.json("cluster", "in", "-k", 2)
    assert (report["rows"], len(report["skipped_files"])) == (4, 2)
    (folder / "gone.csv").symlink_to("nowhere.csv")
    assert "Cannot read in/gone.csv" in cli.error("cluster", "in", "-k", 2)


def test_an_unreadable_subfolder_is_an_error(cli, folder, monkeypatch):
    (folder / "locked").mkdir()
    iterdir = Path.iterdir

    def refusing(path):  # permissions do not bind root
        if path.name == "locked":
            raise PermissionError(13, "Permission denied")
        return iterdir(path)

    monkeypatch.setattr(Path, "iterdir", refusing)
    assert "in/locked: Permission denied" in cli("cluster", "in", "-k", 2, code=2).err


@pytest.mark.parametrize(
    ("log", "kind"),
    [
        ("_delta_log/0.json", "Delta"),
        (".hoodie/hoodie.properties", "Hudi"),
        ("metadata/v1.metadata.json", "Iceberg"),
    ],
)
def test_a_table_with_a_log_is_refused(cli, log, kind):
    for name in (log, "data/day=1/a.parquet"):
        Path("lake/sales", name).parent.mkdir(parents=True)
    Path("lake/sales", log).write_text("{}")
    table([1, 2, 9], "lake/sales/data/day=1/a.parquet")
    for source in ("lake", "lake/sales", "lake/sales/data/day=1", "lake/sales/**/*.parquet"):
        assert f"sales is a {kind} table" in cli.error("cluster", source, "-k", 2)


@pytest.mark.parametrize("first", ["0.5,?,1.5", "0.5,oops,1.5", "5,oops,8"])
def test_a_row_with_a_word_is_no_header(cli, first):
    source = text_file(f"{first} / 3,4,1.7 / 5,6,9.1 / 7,2,9.3")
    assert "looks like data" in cli.error("cluster", source, "-k", 2)


@pytest.mark.parametrize("missing", ["available", "skip", "median"])
@pytest.mark.parametrize(
    "content", ["x,y / 1,1 / , / 2,2 / , / , / 9,9", "x / 1 /  / 2 /  /  / 9 /  / "]
)
def test_blank_rows_keep_their_place_and_move_nothing(cli, content, missing):
    source, save = text_file(content), ("--save-model", "model.json")
    report = cli.json("cluster", source, "-k", 2, "--missing", missing, *save)
    assert written("in.clustered.csv")["cluster"].tolist() == ["0", "", "0", "", "", "1"]
    assert (report["rows_incomplete"], centers_of(report)[:, 0].tolist()) == (3, [1.5, 9])
    checks = cli.json("check", source, "--model", "model.json")["checks"]
    assert next(check["value"] for check in checks if check["name"] == "missing") == 0.5


def test_empty_rows_at_the_end_are_counted(cli):
    report = cli.json("cluster", text_file("x,y / 1,1 / 9,9 / , / ,"), "-k", 2)
    assert (report["rows"], report["notes"]) == (2, ["skipped 2 empty rows at the end"])


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize("replacement", ["x\n9\n2\n1\n", "x\n1\n", ""])
def test_an_input_that_changes_is_an_error(cli, folder, monkeypatch, engine, replacement):
    find_scaling, part = prepare.find_scaling, folder / "hardware.csv"

    def meddle(*arguments):
        before = part.stat()
        part.write_text(replacement)
        os.utime(part, ns=(before.st_atime_ns, before.st_mtime_ns))
        return find_scaling(*arguments)

    monkeypatch.setattr(prepare, "find_scaling", meddle)
    assert "changed during the run" in cli.error("cluster", "in", "-k", 2, "--engine", engine)


def test_dask_follows_stray_quotes_as_the_memory_engine_does(cli, monkeypatch):
    monkeypatch.setattr(pieces, "PIECE_BYTES", 300)
    notes = ['5" nail', *(f'"a\n{n},\nb"' for n in range(300))]
    source = text_file("note,x / " + " / ".join(f"{t},{n % 9}" for n, t in enumerate(notes)))
    cli("cluster", source, "-k", 2, *DASK, "-o", "out")
    cli("cluster", source, "-k", 2)
    assert len(list(Path("out").iterdir())) > 5
    assert written("out").equals(written("in.clustered.csv"))
    assert written("out")["note"][300] == "a\n299,\nb"


def test_dask_reads_many_small_parts_together(cli, folder):
    for number in range(250):
        column(number + 0.5, name=f"in/p{number}.csv")
    cli("cluster", "in", "-k", 2, *DASK)
    assert len(list(Path("in.clustered").glob("part-*"))) == 3
    assert np.array_equal(written("in.clustered")["x"][3:].astype(float), np.arange(250) + 0.5)
