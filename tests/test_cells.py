"""Nothing that is carried through changes, between formats or among parts."""

from datetime import datetime, timedelta
from decimal import Decimal
from pathlib import Path

import duckdb
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from inputs import DASK, ENGINES, text_file, written

from mstcluster.tables import arrow_types, pieces

X = [1.5, 9.5]
RUN = "cluster", "-k", 2, "-c", "x"


def parts(*columns):
    Path("in").mkdir()
    for number, cells in enumerate(columns):
        path, x = f"in/{number}.parquet", [n + 0.5 for n in range(len(cells))]
        if isinstance(cells, pd.Series):
            pd.DataFrame({"x": x, "c": cells}).to_parquet(path)
        else:
            pq.write_table(pa.table({"x": x, "c": cells}), path)
    return "in"


def test_spark_times_keep_their_year_and_their_nanoseconds(cli):
    far = pa.array([datetime(9999, 12, 31), datetime(1, 1, 1)])
    fine = pa.array([1_700_000_000_123_456_789, None], pa.timestamp("ns"))
    cells = pa.table({"x": X, "far": far, "fine": fine, "nested": [[t] for t in far.to_pylist()]})
    pq.write_table(cells, "in.parquet", use_deprecated_int96_timestamps=True, store_schema=False)
    cli(*RUN, "in.parquet")
    assert pq.read_table("in.clustered.parquet").drop_columns("cluster").equals(cells)
    cli(*RUN, "in.parquet", "-o", "out.csv")
    assert written("out.csv")["far"][0].startswith("9999-12-31")


def test_spark_escapes_are_named_and_then_kept(cli):
    lines = ["n,x", r'"6\" nail",1', r'"6\", zinc",2', r'"a\\\"b",2', r"c\d,9"]
    source = text_file(" / ".join(lines))
    assert "--backslash" in cli.error(*RUN, source)
    cli(*RUN, source, "--backslash")
    assert [line[:-2] for line in Path("in.clustered.csv").read_text().splitlines()][1:] == lines[
        1:
    ]
    cli(*RUN, source, "--backslash", "-o", "out.parquet")
    assert written("out.parquet")["n"].tolist() == ['6" nail', '6", zinc', 'a\\"b', "c\\d"]


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize(
    ("first", "second"),
    [
        (pa.array([0.5, 1.5]), pa.array([Decimal("0.12345678901234567890123")])),
        (pa.array([0.5, 1.5]), pa.array([2**53 + 1])),
        (pa.array([1, 2], pa.timestamp("ns")), pa.array([datetime(9999, 12, 31)])),
        (pa.array([True, False]), pa.array([[1]])),
    ],
)
def test_parts_that_cannot_share_a_type_are_named(cli, engine, first, second):
    message = cli.error(*RUN, parts(first, second), "--engine", engine)
    assert "Column 'c' of in/1.parquet" in message


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize(
    "columns",
    [
        (pd.Series([1, None], dtype="Int64"), pd.Series([0.5])),
        [pd.Series([f"{side}{n}" for n in range(100)], dtype="category") for side in "ab"],
        (pd.Series(["a", "b"], dtype="category"), pa.array(["c"], pa.string_view()), ["d"]),
        ([0.5, 1.5], [Decimal("1.25")], pa.array([16_777_217]), pa.array([None])),
    ],
)
def test_parts_of_different_types_open_in_pandas(cli, engine, columns):
    cli(*RUN, parts(*columns), "--engine", engine, "-o", "out.parquet")
    cells = [pa.array(column).to_pylist() for column in columns]
    found = pd.read_parquet("out.parquet")["c"]
    assert [None if pd.isna(c) else c for c in found] == [c for part in cells for c in part]


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["0.123456789012345678901", "1.5"], None),
        (["1e1", "2e2"], None),
        (["001.0", "250.5"], None),
        (["1e-400", "2.5"], None),
        (["9007199254740993", "1.5"], None),
        (["125 b", "4"], None),
        (["1e+05", "1e-05"], [1e5, 1e-5]),
        (["1.5", "2e2"], [1.5, 200]),
        (["0.30000000000000004", "1.000000000000000056e-01"], [0.1 + 0.2, 0.1]),
        (["-999", "3"], [-999, 3]),
    ],
)
def test_text_becomes_a_number_only_if_nothing_is_lost(cli, cells, expected):
    source = text_file(f"x,c / 1,{cells[0]} / 9,{cells[1]}")
    cli(*RUN, source, "--na", -999, "-o", "out.parquet")
    assert pq.read_table("out.parquet")["c"].to_pylist() == (expected or cells)


@pytest.mark.parametrize("engine", ENGINES)
def test_a_named_range_index_is_kept(cli, engine, monkeypatch):
    monkeypatch.setattr(pieces, "PIECE_BYTES", 1)
    frame = pd.DataFrame({"x": [*X, 2.5]}, pd.RangeIndex(100, 130, 10, name="customer"))
    frame.to_parquet("in.parquet", row_group_size=2)
    for name in ("out.csv", "out.parquet"):
        report = cli.json("cluster", "in.parquet", "-k", 2, "--engine", engine, "-o", name)
    assert report["left_out"] == {"customer": "row index"}
    assert written("out.csv")["customer"].tolist() == ["100", "110", "120"]
    assert pd.read_parquet("out.parquet").index.equals(frame.index)


@pytest.mark.parametrize(
    ("header", "encoding"),
    [
        ("收入,年龄", "gbk"),
        ("男,女", "cp950"),
        ("売上,年齢", "cp932"),
        ("доход,возраст", "cp1251"),
        ("příjem,věk", "cp1250"),
        ("maaş,ağırlık", "cp1254"),
        ("Größe,Fläche", "mac-roman"),
    ],
)
def test_another_encoding_is_asked_for(cli, header, encoding):
    Path("in.csv").write_bytes(f"{header}\n1,2\n9,8\n".encode(encoding))
    assert " -e " in cli.error("cluster", "in.csv", "-k", 2)
    report = cli.json("cluster", "in.csv", "-k", 2, "-e", encoding)
    assert (report["columns"], report["encoding"]) == (header.split(","), encoding)


@pytest.mark.parametrize("cell", ["München", "£5", "São Paulo", "5 €", "20 °C", "5 µg", "it’s"])
def test_windows_1252_is_read_and_named(cli, cell):
    Path("in.csv").write_bytes(f"c,x\n{cell},1\n{cell},9\n".encode("cp1252"))
    shown = cli(*RUN, "in.csv", "-o", "out.parquet").out
    assert "cp1252" in shown
    assert "-e" in shown
    assert written("out.parquet")["c"][0] == cell


def test_one_stray_byte_in_utf_8_is_an_error(cli):
    Path("in.csv").write_bytes("c,x\nMünchen,1\n".encode() + b"caf\xe9,9\n")
    assert "Line 3" in cli.error(*RUN, "in.csv")


def test_on_dask_a_late_accent_decides_the_encoding(cli, monkeypatch):
    monkeypatch.setattr(pieces, "PIECE_BYTES", 100)
    Path("in.csv").write_bytes(("n,x\n" + "a,1\n" * 300 + "café,9\n").encode("cp1252"))
    assert cli.json(*RUN, "in.csv", *DASK)["encoding"] == "cp1252"
    assert max(Path("in.clustered").glob("part-*")).read_bytes().endswith(b"caf\xe9,9,1\n")


def test_parquet_is_packed_inside_and_keeps_its_codec(cli):
    pq.write_table(pa.table({"x": X}), "in.parquet", compression="zstd")
    for name, codec in (("out.parquet", "ZSTD"), ("out.parquet.gz", "GZIP")):
        cli(*RUN, "in.parquet", "-o", name)
        assert pq.read_metadata(name).row_group(0).column(0).compression == codec
    assert ".parquet.gz" in cli.error(*RUN, "in.parquet", "-o", "out.parquet.xz")


def test_text_keeps_empty_apart_from_missing_and_a_duration_its_unit(cli):
    waits = pa.array([timedelta(seconds=90.5), timedelta(days=-1)], pa.duration("ms"))
    pq.write_table(pa.table({"x": X, "c": ["", None], "wait": waits}), "in.parquet")
    cli(*RUN, "in.parquet", "-o", "out.csv")
    assert Path("out.csv").read_text().split()[1:] == ['1.5,"",PT90.5S,0', "9.5,,-PT86400S,1"]


def test_a_column_too_long_for_plain_strings_is_cut_into_chunks(cli, monkeypatch):
    monkeypatch.setattr(arrow_types, "STRING_BYTES", 100)
    notes = pa.chunked_array([[f"note {n}" for n in range(99)]], pa.large_string())
    found = arrow_types.as_strings(notes)
    assert found.to_pylist() == notes.to_pylist()
    assert max(chunk.nbytes for chunk in found.chunks) <= 100


def test_damaged_pandas_notes_are_dropped(cli):
    pq.write_table(pa.table({"x": X}, metadata={"pandas": b'{"index_col\xff'}), "in.parquet")
    cli(*RUN, "in.parquet")
    assert written("in.clustered.parquet")["x"].tolist() == X


def test_a_databases_own_types_come_out_readable(cli):
    cells = "INTERVAL '1 month 2 days 3.5 seconds' a, '-infinity'::DATE b, '\\x00A'::BLOB c"
    duckdb.sql(f"COPY (SELECT x, {cells} FROM unnest({X}) t(x)) TO 'in.parquet'")
    assert "ISO 8601" in cli.json(*RUN, "in.parquet", "-o", "out.csv")["notes"][0]
    assert written("out.csv").loc[0, "a":"c"].tolist() == ["P1M2DT3.5S", "-infinity", "0x0041"]
    duckdb.sql(f"COPY (SELECT x, ['infinity'::DATE] FROM unnest({X}) t(x)) TO 'in.parquet'")
    assert ".parquet" in cli.error(*RUN, "in.parquet", "-o", "out.csv")
