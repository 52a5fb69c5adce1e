"""A column that is no measurement never stops a run that did not ask for it."""

import shlex
from pathlib import Path

import pytest
from inputs import UNSCALED, centers_of, column, sizes_of, text_file, written

X = [1.5, 2.5, 1.25, 9.5, 8.5, 9.25]


def beside_x(cells):
    return text_file("x,c / " + " / ".join(f"{x},{c}" for x, c in zip(X, cells, strict=True)))


def advice(message, lead):
    """The options that a message tells the user to add."""
    return shlex.split(message.partition(lead)[2].partition(";")[0].partition(". ")[0].rstrip("."))


@pytest.mark.parametrize(
    "cells",
    [
        "1Fam,1Fam,1Fam,2fmCon,1Fam,Duplex",
        "2. Married,2. Married,2. Married,1. Never,2. Married,3. Widowed",
        "10-19years,20-29years,10-19years,0-9years,10-19years,30+years",
        "1,2,3a,3b,4,1",
        "3a,1a,2a,3a,1a,2a",
        "K,1,2,3,1,2",
        "1,2,3,>3,1,2",
        "134,135,136A,137,138,901",
    ],
)
def test_codes_are_left_out_with_a_note(cli, cells):
    source = beside_x(cells.split(","))
    report = cli.json("cluster", source, "-k", 2)
    assert (report["columns"], list(report["left_out"])) == (["x"], ["c"])
    center = cli.json("cluster", source, "-k", 2, "-c", "x,c")["clusters"][0]["center"]
    assert f"c={cells.split(',')[0]}" in center


@pytest.mark.parametrize("slip", ["12l1.5", "12l1", "1O", "oops"])
def test_a_slip_in_a_measurement_still_stops_the_run(cli, slip):
    assert f"'{slip}'" in cli.error("cluster", beside_x([1, 2, slip, 3, 4, 2]), "-k", 2)


@pytest.mark.parametrize("mark", ["?", ".", "..", ":", "#DIV/0!", "-", ": ", ": c", "#VALUE!"])
def test_common_marks_are_missing(cli, mark):
    report = cli.json("cluster", beside_x([1, 2, mark, 30, 40, 20]), "-k", 2)
    assert (report["columns"], report["rows_incomplete"]) == (["x", "c"], 1)


def test_an_accountants_dash_is_zero(cli):
    source = column("$4.00", "$-", " $ -   ", " $   90.00 ", "$2.00")
    assert centers_of(cli.json("cluster", source, "-k", 2)).ravel().tolist() == [1.5, 90]


def test_eurostat_flags_are_read_past(cli):
    source = text_file("geo\tvalue / AT\t125 b / BE\t: / BG\t4 p / CY\t6 / CZ\t127 ep")
    report = cli.json("cluster", source, "-k", 2, *UNSCALED)
    assert centers_of(report).ravel().tolist() == [5, 126]
    assert "'3 d'" in cli.error("cluster", column("5 s", "3 d", "9 s"), "-k", 2)


@pytest.mark.parametrize(
    "content",
    ["a\tb / g1\t1\t2 / g2\t1.5\t3 / g3\t9\t8", '"a","b" / "1",1,2 / "2",1.5,3 / "3",9,8'],
)
def test_row_names_as_r_writes_them(cli, content):
    report = cli.json("cluster", text_file(content), "-k", 2)
    assert report["clusters"][0]["center"] == {"a": 1.25, "b": 2.5}


def test_a_repeated_name_is_carried_through(cli):
    source = text_file("x,note,note / 1,a,b / 2,a,b / 9,c,d")
    cli("cluster", source, "-k", 2)
    assert Path("in.clustered.csv").read_text().split()[:2] == ["x,note,note,cluster", "1,a,b,0"]
    cli("cluster", source, "-k", 2, "-o", "out.parquet")
    assert written("out.parquet").iloc[2].tolist() == [9, "c", "d", 1]


def test_any_run_of_white_space(cli):
    words = "cluster", text_file("1.5\t2.5 / 1.7\t\t2.1 /  9.1  8.2 "), "-k", 2, "--no-header"
    assert "-d space" in cli.error(*words)
    cli(*words, "-d", "space")
    assert Path("in.clustered.csv").read_text() == "1.5 2.5 0\n1.7 2.1 0\n9.1 8.2 1\n"


def test_a_separator_in_every_line_may_be_text(cli):
    source = text_file("x,y,P(a|b) / 1.5,2,A|B / 2.5,3,A|B / 9.5,7,A|C")
    assert cli.json("cluster", source, "-k", 2)["columns"] == ["x", "y"]


@pytest.mark.parametrize("rows", ["1,2 / 2,1 / 5,5", "1,2 / 2,1 / 5,5 / " * 20 + "1,1"])
def test_a_surveys_extra_header_rows(cli, rows):
    words = "cluster", text_file("Q1,Q2 / Like it?,Use it? / {qid1},{qid2} / " + rows), "-k", 2
    options = advice(cli.error(*words), "add ")
    assert options == ["--header-rows", "3"]
    assert cli.json(*words, *options, "-c", "Q1")["columns"] == ["Q1 Like it? {qid1}"]


@pytest.mark.parametrize("name", ["PAR1", "BZh9", "PAR1_level"])
def test_a_header_may_start_like_another_format(cli, name):
    assert cli.json("cluster", text_file(f"{name},y / 1,2 / 9,8"), "-k", 2)["columns"][0] == name


def test_a_glob_inside_a_folder_with_brackets(cli, monkeypatch):
    Path("run [old]").mkdir()
    column(1, 2, 9, name="run [old]/a.csv")
    assert cli.json("cluster", "run [old]/*.csv", "-k", 2)["rows"] == 3
    monkeypatch.chdir("run [old]")
    assert cli.json("cluster", "*.csv", "-k", 2)["rows"] == 3


def test_arff_is_named_with_a_way_in(cli):
    head = "% notes / @RELATION iris /  / @attribute a numeric / @attribute b numeric / @data"
    words = "cluster", text_file(f"{head} / 1,2 / 2,1 / 9,8", "in.arff"), "-k", 2
    message = cli.error(*words)
    assert "ARFF" in message
    assert sizes_of(cli.json(*words, *advice(message, "add "))) == [2, 1]
