from decimal import Decimal
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from inputs import UNSCALED, blobs, centers_of, column, same_groups, sizes_of, table, text_file

X = [1, 9, 1, 9, 1, 9]


@pytest.mark.parametrize(
    ("name", "values", "reason"),
    [
        ("id", range(1000, 7000, 1000), "identifier"),
        ("CustomerID", [7, 3, 88, 5, 21, 4], "identifier"),
        ("__index_level_0__", [7, 3, 88, 5, 21, 4], "identifier"),
        ("", [7, 3, 88, 5, 21, 4], "row index"),
        ("n", [3, 1, 2, 6, 5, 4], "row index"),
        ("code", ["00501", "02134", "10001"] * 2, "codes with leading zeros"),
        ("c", [0.1] * 6, "constant"),
        ("c", [1, 2, None, None, None, None], "mostly empty"),
        ("c", [None] * 6, "empty"),
        ("c", ["1st", "3rd", "3rd", "3rd", "2nd", "3rd"], "text"),
        ("c", [f"2024-01-0{n}" for n in X], "text"),
        ("age", [20, 25, 30, 35, 40, 45], None),
        ("dose", [1.0, 2.0, 3.0, 4.0, 5.0, 6.0], None),
        ("paid", [7, 3, 88, 5, 21, 4], None),
        ("heat_index", [7, 3, 88, 5, 21, 4], None),
        ("distance", [7, 3, 88, 5, 21, 4], None),
    ],
)
def test_automatic_choice(cli, name, values, reason):
    pd.DataFrame({name: values, "x": X}).to_csv("in.csv", index=False)
    report = cli.json("cluster", "in.csv", "-k", 2)
    assert report["left_out"] == ({name or "column1": reason} if reason else {})
    assert reason is None or reason in cli("cluster", "in.csv", "-k", 2).out


def test_a_sequence_stays_when_it_is_all_there_is(cli):
    assert cli.json("cluster", column(*range(9)), "-k", 2)["columns"] == ["x"]


def test_an_earlier_run_is_no_feature(cli):
    cli("cluster", column(1, 2, 9, 12), "-k", 2, "--distance")
    assert "--label-column" in cli.error("cluster", "in.clustered.csv", "-k", 2)
    again = "cluster", "in.clustered.csv", "-k", 2, "--label-column", "segment"
    assert "--distance-column" in cli.error(*again, "--distance")
    assert cli.json(*again)["columns"] == ["x"]


def test_tiny_values_are_not_constant(cli):
    report = cli.json("cluster", text_file("c,t / 0.1,1e-12 / 0.1,2e-12 / 0.1,9e-12"), "-k", 2)
    assert (report["columns"], sizes_of(report)) == (["t"], [2, 1])


@pytest.mark.parametrize("size", [1e-300, 1e300])
def test_extreme_values_cluster_or_are_refused_by_name(cli, size):
    source = column(*(size * value for value in (-1, -2, 8, 9, 10)))
    for scale in ("standard", "minmax", "robust"):
        report = cli.json("cluster", source, "-k", 2, "--scale", scale)
        assert centers_of(report).ravel() / size == pytest.approx([9, -1.5])
    assert "'x'" in cli.error("cluster", source, "-k", 2, *UNSCALED)


def test_names_are_forgiving(cli):
    source = text_file('Body Mass,spend_a,spend_b,"a,b" / 1,2,3,4 / 5,6,9,1')
    run = "cluster", source, "-k", 2
    assert cli.json(*run, "-c", "SPEND_*, body mass")["columns"] == [
        "Body Mass",
        "spend_a",
        "spend_b",
    ]
    assert cli.json(*run, "-x", "spend_?", "-x", "a,b")["columns"] == ["Body Mass"]
    assert "Did you mean 'Body Mass'?" in cli.error(*run, "-c", "bodymas")


@pytest.mark.parametrize("scale", ["standard", "minmax", "robust"])
def test_scaling(cli, rng, scale):
    points = rng.exponential(size=(1000, 2)) * [1, 100]
    quartiles = np.quantile(points, [0.25, 0.75], axis=0, method="averaged_inverted_cdf")
    spreads = {
        "standard": points.std(0),
        "minmax": np.ptp(points, 0),
        "robust": np.ptp(quartiles, 0),
    }
    report = cli.json("cluster", table(points), "-k", 1, "--scale", scale)
    assert report["sse"] == pytest.approx((points.var(axis=0) / spreads[scale] ** 2).sum() * 1000)
    assert centers_of(report)[0] == pytest.approx(points.mean(axis=0))


def test_missing_rules(cli):
    source = text_file("n,x / a,1 / b, / c,2 / d,30")
    report = cli.json("cluster", source, "-k", 1, "--missing", "median")
    assert (report["rows_used"], centers_of(report).item()) == (4, 8.75)
    assert "line 3" in cli.error("cluster", source, "-k", 1, "--missing", "error")
    assert "No row" in cli.error(
        "cluster", text_file("a,b / 3, / ,2"), "-k", 1, "-c", "a,b", "--missing", "skip"
    )


def test_every_cell_comes_back_as_typed(cli):
    source = text_file("zip,cc,p,x / 00501,NA,1.50,1 / 02134,ZA,1e3,2")
    assert cli.json("cluster", source, "-k", 2)["columns"] == ["p", "x"]
    expected = "zip,cc,p,x,cluster\n00501,NA,1.50,1,0\n02134,ZA,1e3,2,1\n"
    assert Path("in.clustered.csv").read_text() == expected


def test_csv_to_parquet_makes_numbers_only_where_nothing_is_lost(cli):
    source = text_file(f"id,zip,big,p,x / 9007199254740993,00501,{10**20 + 1},1.5,1 / ,2,3,NA,2")
    cli("cluster", source, "-k", 2, "-c", "x", "-o", "out.parquet")
    assert pq.read_table("out.parquet").to_pydict() == {
        "id": [9007199254740993, None],
        "zip": ["00501", "2"],
        "big": [str(10**20 + 1), "3"],
        "p": [1.5, None],
        "x": [1, 2],
        "cluster": [0, 1],
    }


def test_parquet_keeps_its_types_and_metadata(cli):
    cells = {
        "decimal": pa.array([Decimal("1.10"), Decimal("1.20"), Decimal("9.90")]),
        "half": pa.array(np.array([1, 2, 9], np.float16)),
        "nullable": pa.array([1, None, 9], pa.int32()),
        "coded": pa.array(["a", "b", "a"]).dictionary_encode(),
        "id": pa.array([9007199254740993, None, 2]),
        "nested": pa.array([{"a": [1]}, None, {"a": []}]),
        "binary": pa.array([b"\xff", b"", None]),
        "time": pa.array([1, 2, 3], pa.timestamp("ns", "Europe/Paris")),
    }
    pq.write_table(pa.table(cells, metadata={"owner": "finance"}), "in.parquet")
    report = cli.json("cluster", "in.parquet", "-k", 2, "--missing", "median")
    assert report["columns"] == ["decimal", "half", "nullable"]
    written = pq.read_table("in.clustered.parquet")
    assert written.drop_columns("cluster").equals(pq.read_table("in.parquet"), check_metadata=True)
    cli("cluster", "in.parquet", "-k", 2, "-o", "out.csv")
    first = pd.read_csv("out.csv", dtype=str).iloc[0]
    assert first[["decimal", "nested", "binary"]].tolist() == ["1.10", '{"a": [1]}', "0xff"]


def test_a_row_without_weight_is_labelled_but_moves_nothing(cli):
    report = cli.json("cluster", text_file("x,w / 0,5 / 4,5 / 90,0"), "-k", 2, "--weights", "w")
    assert (centers_of(report).ravel().tolist(), sizes_of(report)) == ([0, 4], [1, 2])
    assert "line 3" in cli.error(
        "cluster", text_file("x,w / 0,5 / 4,-1"), "-k", 1, "--weights", "w"
    )


@pytest.mark.parametrize("options", ["", "--scale robust", "-a kmedoids", "-a tree"])
def test_integer_weights_equal_repeated_rows(cli, rng, options):
    points, weights = blobs(rng, 400, 3, 4)[0], rng.integers(1, 6, 400)
    truth, run = rng.integers(3, size=400), ("-k", 4, "--truth", "t", *options.split())
    weighted = cli.json("cluster", table(points, w=weights, t=truth), "--weights", "w", *run)
    repeated = cli.json("cluster", table(points.repeat(weights, 0), t=truth.repeat(weights)), *run)
    assert centers_of(weighted) == pytest.approx(centers_of(repeated))
    assert all(
        weighted[key] == pytest.approx(repeated[key]) for key in ("sse", "silhouette", "ari")
    )


def test_log_is_undone_in_the_centers(cli):
    report = cli.json("cluster", column(0, 3, 999, 99_999), "-k", 2, "--log", "x")
    assert centers_of(report).ravel() == pytest.approx([1, 9999])


def test_categories(cli):
    source = text_file("c,x / red,1 / red ,2 / None,1 / None,2 / None,1")
    report = cli.json("cluster", source, "-k", 2, "--categorical", "c", "--scale", "minmax")
    assert report["clusters"][1]["center"] == {"c=None": 0, "c=red": 1, "x": 1.5}
    restart = "--categorical", "c", "--init-file", "in.centers.csv", "--scale", "minmax"
    assert cli.labels(source, *restart).tolist() == [1, 1, 0, 0, 0]
    assert "levels" in cli.error("cluster", column(*range(101)), "-k", 2, "--categorical", "x")


@pytest.mark.parametrize("name", ["in.parquet", "in.csv"])
def test_cosine_on_embeddings(cli, rng, name):
    points, truth = blobs(rng, 200, 12, 3)
    vectors = (points * rng.lognormal(size=(200, 1))).tolist()
    vectors[5:7] = [0.0] * 12, None
    source = table(rng.normal(size=200), name, embedding=vectors)
    labels = cli.labels(source, "-k", 3, "--metric", "cosine", "--distance")
    assert labels[5] == labels[6] == -1
    assert same_groups(labels[7:], truth[7:])
    center = pd.read_parquet("labels.centers.parquet")["embedding"][labels[0]]
    distance = pd.read_parquet("labels.parquet")["distance"][0]
    assert distance == pytest.approx(1 - center @ points[0] / np.linalg.norm(points[0]))


def test_geo_across_the_date_line(cli):
    source = text_file("lng,lat,n / 179,0,7 / -179,0,1 / 10,0,3 / 12,0,9")
    report = cli.json("cluster", source, "-k", 2, "--metric", "geo", "--distance")
    assert sorted(np.abs(centers_of(report)).tolist()) == [[0, 11], [0, 180]]
    assert pd.read_csv("in.clustered.csv")["distance"].round().tolist() == [111] * 4
    message = cli.error("cluster", text_file("y,x / 179,0 / 1,1"), "-k", 1, "--metric", "geo")
    assert "not a latitude" in message


def test_limits(cli):
    assert "10000" in cli.error("cluster", column(1, 2), "-k", 10_001)
    source = table([1.0, 2.0], embedding=[[1.0] * 20_001] * 2)
    assert "limit is 20,000" in cli.error("cluster", source, "-k", 1, "-c", "embedding")


def test_pandas_reads_back_a_frame_whose_names_were_numbers(cli, rng):
    pd.DataFrame(rng.random((9, 2))).to_parquet("in.parquet")
    cli("cluster", "in.parquet", "-k", 2)
    assert pd.read_parquet("in.clustered.parquet").columns.tolist() == ["0", "1", "cluster"]


def test_telephone_numbers_stay_text(cli):
    cli("cluster", text_file("t,x / +4915112345678,1 / +14155550100,9"), "-k", 2, "-o", "o.parquet")
    assert pd.read_parquet("o.parquet")["t"].tolist() == ["+4915112345678", "+14155550100"]
