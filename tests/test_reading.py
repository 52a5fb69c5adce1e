"""Files as people save them give the clean file's result, or an error that names the cause."""

import bz2
import csv
import gzip
import io
import lzma
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from inputs import UNSCALED, centers_of, column, sizes_of, text_file

from mstcluster import resources
from mstcluster.tables import records

CLEAN = "name,x,y\nJosé,1.5,2\nb,1.25,3\nc,9.5,1200\nd,9.75,1300\ne,1.0,4\n"
BODY = CLEAN.partition("\n")[2]
EUROPEAN = CLEAN.replace(",", ";").replace(".", ",")


def zipped(data, *names):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name in names:
            archive.writestr(name, data)
    return buffer.getvalue()


SAME = {
    "semicolon": CLEAN.replace(",", ";"),
    "tab": CLEAN.replace(",", "\t"),
    "pipe": CLEAN.replace(",", "|"),
    "sep line": "sep=;\r\n" + CLEAN.replace(",", ";"),
    "bom": CLEAN.encode("utf-8-sig"),
    "utf-16": CLEAN.encode("utf-16"),
    "utf-16 big-endian": b"\xfe\xff" + CLEAN.encode("utf-16-be"),
    "utf-16 without bom": CLEAN.encode("utf-16-le"),
    "windows-1252": CLEAN.encode("cp1252"),
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "mixed line ends": CLEAN.replace("\n", "\r\n", 2),
    "no last line end": CLEAN.rstrip(),
    "quoted line break": CLEAN.replace("\nb,", '\n"b;\nb|b",'),
    "all quoted": "\n".join('"' + line.replace(",", '","') + '"' for line in CLEAN.split()),
    "spaces": CLEAN.replace(",", " , "),
    "spaces around quotes": CLEAN.replace("\nb,1.25,", '\n "b, c" , "1.25" ,'),
    "keyed notes": "Owner:,finance,team\nExported,2024-01-05,daily\n" + CLEAN,
    "blank rows": "\n" + CLEAN.replace("\n", "\n\n"),
    "separator rows at the end": CLEAN.replace("\nc", "\n  \nc") + ",,\n,\n",
    "trailing separator": CLEAN.replace("\n", ",\n"),
    "trailing separator on rows": "name,x,y\n" + BODY.replace("\n", ",\n"),
    "trailing separator on header": "name,x,y,\n" + BODY,
    "trailing separator on one row": CLEAN.replace("1200", "1200,"),
    "title": "Quarterly report\n\n" + CLEAN,
    "title with comma": "Report, final\n" + EUROPEAN,
    "padded title": "Report,,\nRows,5,\n,,\n" + CLEAN,
    "comments": "# exported 2024-01-05\n# by: someone\n" + CLEAN,
    "decimal comma": EUROPEAN,
    "decimal comma and points": EUROPEAN.replace("1200", "1.200").replace("1300", "1.300"),
    "thousands commas": CLEAN.replace("1200", '"1,200"').replace("1300", '"1,300"'),
    "thousands spaces": EUROPEAN.replace("1200", "1\u202f200"),
    "exponents": CLEAN.replace("1200", "1.2E+03").replace(",2\n", ",+2\n"),
    "currency": "name,x,y\na,$1.50,2\nb,$1.25,3\nc,$9.50,1200\nd,$9.75,1300\ne,$1.00,4\n",
    "units": "name,x,y\n" + BODY.replace("\n", " kg\n"),
    "percent": "name,x,y\n" + BODY.replace("\n", "%\n"),
    "gz": gzip.compress(CLEAN.encode()),
    "bz2": bz2.compress(CLEAN.encode()),
    "xz": lzma.compress(CLEAN.encode()),
    "zst": pa.compress(CLEAN.encode(), "zstd", asbytes=True),
    "zip": zipped(CLEAN, "data.csv", "__MACOSX/._data.csv"),
}


@pytest.mark.parametrize("form", SAME)
def test_gives_the_clean_result(cli, form):
    content = SAME[form]
    Path("IN.CSV").write_bytes(content if isinstance(content, bytes) else content.encode())
    report = cli.json("cluster", "IN.CSV", "-k", 2, *UNSCALED)
    assert (report["columns"], report["rows"], sizes_of(report)) == (["x", "y"], 5, [3, 2])
    assert centers_of(report).tolist() == [[1.25, 3], [9.625, 1250]]


REFUSED = {
    "no header": (BODY, ["Line 1", "--no-header"], "--no-header"),
    "units row": ("name,x,y\n,cm,kg\n" + BODY, ["line 2", "'cm'"], "--header-rows 2"),
    "two-row header": ("name,size,size\nname,x,y\n" + BODY, ["line 2"], "--header-rows 2"),
    "totals": (CLEAN + "Total,23,2509\n", ["line 7", "totals"], "--skip-footer 1"),
    "unlabelled totals": (CLEAN + ",23,2509\n", ["line 7", "totals"], "--skip-footer 1"),
    "footer": (CLEAN + "\nSource: survey\n", ["Line 8", "1 field"], "--skip-footer 1"),
    "stray word": (CLEAN.replace("1200", "oops"), ["line 4", "'y'", "'oops'", "--na"], None),
    "mixed units": ("x\n1 kg\n2 kg\n3 lb\n9 kg\n", ["line 4", "'3 lb'", "in kg"], None),
    "ragged": ("a,b\n1,2\n3,4,5\n6,7,8\n", ["Line 3", "3 fields"], None),
    "short row": (CLEAN.replace(",1200", ""), ["Line 4", "2 fields"], None),
    "duplicate names": (CLEAN.replace("y", "x"), ["duplicate", "'x'"], None),
    "totals above notes": (
        CLEAN + "Total,23,2509\n,,\nSource: x,,\n",
        ["line 7"],
        "--skip-footer 2",
    ),
    "totals first": ("name,x,y\nTotal,23,2509\n" + BODY, ["line 2", "totals"], None),
    "wordy first row": ("name,2019,y\nq,n.d.,tbc\n" + BODY, ["line 2", "'n.d.'"], None),
    "wordy first rows": ("n,x\na,unknown\n\nb,pending\nc,1\nd,2\ne,9\n", ["line 2"], None),
    "unquoted commas": ("n,x\nSmith, J,1\nDoe, A,2\n", ["Line 2", "3 fields"], None),
    "spaces": ("a b\n1 200\n2 100\n9 800\n", ["spaces"], "-d space"),
    "infinity": (CLEAN.replace("1200", "inf"), ["line 4", "infinite"], None),
    "overflow": (CLEAN.replace("1200", "1e999"), ["line 4", "infinite"], None),
    "ambiguous comma": ("n;x\na;1,234\nb;2,345\nc;9,876\n", ["line 2"], "--decimal ,"),
    "ambiguous point": ("n;x\na;1.234\nb;2.345\nc;9.876\n", ["line 2"], "--decimal ."),
    "empty": ("", ["empty"], None),
    "header alone": ("a,b\n", ["no rows"], None),
    "no numbers": ("a,b\nx,y\nz,w\n", ["no numeric column"], None),
    "xlsx": (zipped("", "[Content_Types].xml", "xl/workbook.xml"), ["Excel", "CSV"], None),
    "xls": (b"\xd0\xcf\x11\xe0" + bytes(600), ["Excel"], None),
    "json lines": ('{"spend":51.0,"visits":21}\n' * 60, ["JSON lines"], None),
    "json": ('[\n {"spend": 51.0},\n {"spend": 7}\n]\n', ["JSON"], None),
    "spss": (b"$FL2@(#) IBM SPSS STATISTICS" + bytes(600), ["SPSS"], None),
    "stata": (b"<stata_dta><header><release>118" + bytes(600), ["Stata"], None),
    "old stata": (b"\x72\x02\x01\x00" + bytes(600), ["Stata"], None),
    "sas": (bytes(12) + b"\xc2\xea\x81\x60" + bytes(600), ["SAS"], None),
    "sas transport": ("HEADER RECORD*******LIBRARY HEADER RECORD!!!!!!!", ["SAS"], None),
    "rds": (gzip.compress(b"X\n\0\0\0\3" + bytes(600)), ["format of R."], None),
    "two files": (zipped(CLEAN, "a.csv", "b.csv"), ["2 files"], None),
    "cut-off gzip": (gzip.compress(CLEAN.encode())[:-20], ["unpack"], None),
    "cut-off parquet": (b"PAR1" + bytes(50), ["Parquet"], None),
    "binary": (bytes(range(256)) * 9, ["-e"], None),
}


@pytest.mark.parametrize("form", REFUSED)
def test_names_the_cause_and_the_option(cli, form):
    content, words, option = REFUSED[form]
    Path("in.csv").write_bytes(content if isinstance(content, bytes) else content.encode())
    message = cli.error("cluster", "in.csv", "-k", 2)
    assert all(word in message for word in [*words, option or ""]), message
    if option:
        assert sizes_of(cli.json("cluster", "in.csv", "-k", 2, *option.split())) in ([3, 2], [2, 1])


def test_missing_file(cli):
    assert "no file or folder 'nowhere.csv'" in cli.error("cluster", "nowhere.csv", "-k", 2)


@pytest.mark.parametrize("word", ["", "NA", "n/a", "null", "#N/A", "NaN", " NULL "])
def test_missing_values_keep_their_row(cli, word):
    cli("cluster", text_file(f"id,x / a,1 / b,{word} / c,9 / d,1"), "-k", 2)
    assert Path("in.clustered.csv").read_text() == f"id,x,cluster\na,1,0\nb,{word},\nc,9,1\nd,1,0\n"


def test_other_words_can_be_called_missing(cli):
    report = cli.json("cluster", column(1, "?", 9, -999, 2), "-k", 2, "--na", "?,-999")
    assert report["rows_used"] == 3


def test_negatives_as_accountants_write_them(cli):
    source = column("$5.00", "($5.50)", "-$6.50", "$7.00-", "\u2212$5.00", '"$1,005.00"')
    report = cli.json("cluster", source, "-k", 3, *UNSCALED)
    assert centers_of(report).ravel().tolist() == [-6, 5, 1005]


def test_late_surprises(cli):
    ones = [1] * 30_000
    assert centers_of(cli.json("cluster", column(*ones, 2.6), "-k", 2)).tolist() == [[1], [2.6]]
    message = cli.error("cluster", column(*range(30_000), "oops"), "-k", 2)
    assert "'oops' in column 'x', line 30,002" in message


def test_a_late_accent_decides_the_encoding(cli):
    Path("in.csv").write_bytes(("n,x\n" + "a,1\n" * 300_000 + "café,9\n").encode("cp1252"))
    cli("cluster", "in.csv", "-k", 2)
    assert Path("in.clustered.csv").read_bytes().endswith(b"caf\xe9,9,1\n")


def test_options_override_what_is_found(cli):
    Path("in.csv").write_bytes("заметка\nимя:вес\nа:1\nб:9\n".encode("cp1251"))
    report = cli.json("cluster", "in.csv", "-k", 2, "-e", "cp1251", "-d", ":", "--skip-rows", 1)
    assert report["columns"] == ["вес"]


def test_one_column_of_decimal_commas(cli):
    report = cli.json("cluster", column("1,5", "2", "9,25"), "-k", 2, *UNSCALED)
    assert centers_of(report).ravel().tolist() == [1.75, 9.25]


def test_numbers_as_names(cli, rng):
    pd.DataFrame(rng.normal(size=(20, 3))).to_csv("in.csv")
    assert cli.json("cluster", "in.csv", "-k", 2)["columns"] == ["0", "1", "2"]
    pd.Series([1, 2, 9]).to_csv("in.csv")
    assert cli.json("cluster", "in.csv", "-k", 2)["columns"] == ["0"]
    source = text_file("place,2000,2005" + " / a,130,7200 / b,880,900" * 6)
    assert cli.json("cluster", source, "-k", 2)["columns"] == ["2000", "2005"]
    source = text_file("place,2019,2020 / a,1,2 / b,8,9")
    assert "--header-rows 1" in cli.error("cluster", source, "-k", 2)
    assert cli.json("cluster", source, "-k", 2, "--header-rows", 1)["columns"] == ["2019", "2020"]


def test_european_file_comes_back_european(cli):
    Path("in.csv").write_bytes('\ufeff"n";"amt"\r\na;1.234,50\r\nb;2,40\r\n'.encode())
    cli("cluster", "in.csv", "-k", 2)
    rows, centers = (Path(f"in.{n}.csv").read_bytes().decode() for n in ("clustered", "centers"))
    assert rows == "\ufeffn;amt;cluster\r\na;1.234,50;1\r\nb;2,40;0\r\n"
    assert centers == "\ufeffcluster;cluster_size;amt\r\n0;1;2,4\r\n1;1;1234,5\r\n"


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_quoted_line_breaks_across_blocks(cli, newline):
    rows = (f'"row{newline}{n}",{n % 7}{newline}' for n in range(300_000))
    Path("in.csv").write_bytes(f"note,x{newline}{''.join(rows)}".encode())
    cli("cluster", "in.csv", "-k", 2)
    notes = pd.read_csv("in.clustered.csv")["note"]
    assert notes.tolist() == [f"row{newline}{n}" for n in range(300_000)]


def test_row_size_limit(cli, monkeypatch):
    source = text_file(f"n,x / a,1 / {'b' * 9_000_000},9")
    assert cli.json("cluster", source, "-k", 2)["rows"] == 2
    monkeypatch.setattr(records, "MAX_FIELD_BYTES", 1000)
    assert "Line 3" in cli.error("cluster", source, "-k", 2)


@pytest.mark.parametrize(
    "notes", [['"Big sale', "ok", '"Hello" she said'], ["a", '5" nail', '"open']]
)
def test_stray_quotes_are_text(cli, notes):
    cli(
        "cluster",
        text_file("x,t / " + " / ".join(f"{n * n},{t}" for n, t in enumerate(notes))),
        "-k",
        2,
    )
    assert pd.read_csv("in.clustered.csv")["t"].tolist() == notes


def test_a_long_file_in_another_script_is_utf_8(cli):
    for padding in range(3):  # so that the detector's window ends inside a character
        source = text_file(f"n{'_' * padding},x / " + "東京都千代田区,1 / " * 9000 + "大阪,9")
        cli("cluster", source, "-k", 2, "--categorical", "n*")
        assert "大阪" in pd.read_csv("in.centers.csv").columns[2]


@pytest.mark.parametrize("pack", [bytes, gzip.compress, lambda data: zipped(data, "a.csv")])
def test_too_big_for_memory(cli, monkeypatch, pack):
    monkeypatch.setattr(resources, "available_memory", lambda: 50_000_000)
    Path("in.csv").write_bytes(pack(b"x\n" + b"1\n" * 20_000_000))
    assert "--engine dask" in cli.error("cluster", "in.csv", "-k", 1)


@pytest.mark.parametrize("seed", range(60))
def test_any_table_in_any_form_comes_back_the_same(cli, seed):
    rng = np.random.default_rng(seed)

    def pick(*choices):
        return choices[rng.integers(len(choices))]

    count, columns = rng.integers(8, 40), rng.integers(1, 4)
    texts = "a", "NA", "é ü", 'say "hi"', "a,b", "a;b", "x\ny", "007", " pad ", "=1+1", "p|q"
    numbers = rng.normal(size=(count, columns)).round(2) * 100 + 0.25
    header = ["note", *(f"v{n}" for n in range(columns))]
    cells = [[pick(*texts), *(f"{value:.2f}" for value in row)] for row in numbers]
    cells[3][1] = pick("", "NA", "null", "#N/A")
    pd.DataFrame(cells, columns=header).to_csv("clean.csv", index=False)
    expected = cli.labels("clean.csv", "-k", 3)

    delimiter, encoding = pick(*",;\t|"), pick("utf-8", "utf-8-sig", "utf-16", "cp1252")
    mark, pad, spare = pick(*".,"), pick("", " "), pick([], [""])
    cells = [[note, *(pad + v.replace(".", mark) for v in values)] for note, *values in cells]
    text = io.StringIO(newline="")
    style = {
        "lineterminator": pick("\n", "\r\n"),
        "quoting": pick(csv.QUOTE_MINIMAL, csv.QUOTE_ALL),
    }
    rows = [*pick([], [["Some title"], []]), header, *cells[:5], [], *cells[5:], pick([], [""] * 2)]
    csv.writer(text, delimiter=delimiter, **style).writerows(row and row + spare for row in rows)
    Path("in.csv").write_bytes(pick(bytes, gzip.compress)(text.getvalue().encode(encoding)))
    cli("cluster", "in.csv", "-k", 3)

    with Path("in.clustered.csv").open(encoding=encoding, newline="") as file:
        names, *written = csv.reader(file, delimiter=delimiter)
    assert names == [*header, "cluster"]
    assert [row[:-1] for row in written] == cells
    assert [int(row[-1] or -1) for row in written] == expected.tolist()
