"""`sql` gives `predict`'s labels in real databases."""

import duckdb
import numpy as np
import pandas as pd
import pytest
import sqlglot
from databases import assert_agrees, in_sqlite
from inputs import PENGUINS, ROOT, blobs, text_file, tied

import mstcluster
from mstcluster.settings.catalog import DIALECTS

pytestmark = pytest.mark.filterwarnings("ignore::mstcluster.ClusterWarning")

NAMES = ['a"; DROP TABLE t; --', "select", "ü 'x'\n`y` \\ /* ?", "x"]
LEVELS = ["o'clock", '"); --', "back\\slash", "two\nlines", "%s {0} :x", "Ünï"]


def awkward(rng, rows, gaps=0.15):
    points = blobs(rng, rows, 4, 5, 2)[0]
    points[:, 1] = np.exp(points[:, 1]) - 1
    points[rng.integers(rows, size=6), 2] = 1e5 * rng.normal(size=6)
    points[rng.random(points.shape) < gaps] = np.nan
    points[:3] = [[np.nan], [0.0], [0.1]]
    return pd.DataFrame(points, columns=NAMES)


@pytest.mark.parametrize("missing", ["available", "skip", "median"])
@pytest.mark.parametrize("metric", ["euclidean", "manhattan", "cosine", "correlation"])
def test_numbers(rng, database, metric, missing):
    frame = awkward(rng, 1500)
    model = mstcluster.cluster(frame[:600], k=6, metric=metric, missing=missing, log="select").model
    assert_agrees(model, frame, database)


@pytest.mark.parametrize("options", [{}, {"missing": "median"}, {"balance": 0}])
def test_places(rng, database, options):
    frame = pd.DataFrame({"lat": rng.uniform(-80, 80, 900), "lon": rng.uniform(-180, 180, 900)})
    frame = frame.mask(rng.random(frame.shape) < 0.05)
    assert_agrees(
        mstcluster.cluster(frame[:400], k=7, metric="geo", **options).model, frame, database
    )


@pytest.mark.parametrize("missing", ["available", "skip", "median"])
def test_categories_ordinals_and_dates(rng, database, missing):
    rows = 900
    frame = pd.DataFrame(
        {
            NAMES[0]: rng.choice([*LEVELS, " o'clock ", "", "?!"], rows),
            "size": rng.choice(["Low", "low", "ÉLEVÉ", "mid"], rows),
            "code": rng.choice([1, 2, 30, np.nan], rows),
            "flag": rng.random(rows) < 0.4,
            "since": pd.Timestamp("2024-01-01")
            + pd.to_timedelta(rng.integers(10**7, size=rows), "s"),
            "x": rng.choice([1.5, 7, 20, -9999], rows),
        }
    )
    options = {
        "categorical": "code",
        "ordinal": {"size": ["low", "mid", "élevé"]},
        "na": ["?!", -9999],
    }
    names = dict(enumerate(LEVELS[:3]))
    model = mstcluster.cluster(
        frame, k=9, mixed=True, missing=missing, names=names, **options
    ).model
    frame.loc[:40, NAMES[0]], frame.loc[30:60, "size"] = "new", "unheard of"
    assert_agrees(model, frame, database)


@pytest.mark.parametrize("scale", ["none", "auto"])
@pytest.mark.parametrize("metric", ["euclidean", "manhattan", "cosine"])
def test_ties(rng, database, metric, scale):
    points = tied(rng, 400, 3)
    frame = pd.DataFrame(np.vstack([np.roll(points, n, axis=1) for n in range(3)])).add_prefix("x")
    model = mstcluster.cluster(frame, k=8, algorithm="kmedoids", metric=metric, scale=scale).model
    assert_agrees(model, frame.astype(int), database)


@pytest.mark.parametrize(("columns", "k"), [(1, 1), (1, 150), (150, 3)])
def test_many_clusters_or_columns(rng, database, columns, k):
    frame = pd.DataFrame(rng.normal(size=(300, columns))).add_prefix("x")
    metric = "correlation" if columns > 1 else "euclidean"
    assert_agrees(mstcluster.cluster(frame, k=k, metric=metric).model, frame, database)


def test_groups(rng, database):
    frame = awkward(rng, 600).assign(shop=rng.choice([*LEVELS[:3], None], 600))
    model = mstcluster.cluster(frame, k=3, by="shop").model
    frame.loc[:20, "shop"] = "new"
    assert_agrees(model, frame, database)


def test_a_model_of_format_1(database):
    model = mstcluster.load_model(ROOT / "tests" / "models" / "format-1.json")
    assert_agrees(
        model,
        pd.read_csv(PENGUINS, keep_default_na=False)
        .replace({"NA": None})
        .astype({"body_mass_g": float}, errors="ignore"),
        database,
    )


@pytest.mark.parametrize("database", ["duckdb", "postgres"], indirect=True)
def test_vectors_and_durations(rng, database):
    frame = pd.DataFrame(
        {
            "v": rng.normal(size=(200, 5)).tolist(),
            "wait": pd.to_timedelta(rng.integers(999, size=200), "s"),
        }
    )
    model = mstcluster.cluster(frame, k=4, columns="v,wait").model
    frame.at[5, "v"] = []
    assert_agrees(model, frame, database)
    with pytest.raises(mstcluster.UserError, match="cannot express the vectors in 'v'"):
        model.sql("t", dialect="sqlite")
    with pytest.raises(mstcluster.UserError, match="cannot express the durations in 'wait'"):
        model.sql("t", dialect="spark")


def test_sqlite_takes_a_word_for_a_gap_and_refuses_an_absent_column():
    model = mstcluster.cluster({"x": [0, 1, 50, 51, 52]}, k=2).model
    query = model.sql("t", dialect="sqlite")
    assert in_sqlite(pd.DataFrame({"x": ["NA", "", "50"]}), query)["cluster"].fillna(
        -1
    ).tolist() == [-1, -1, 0]
    with pytest.raises(Exception, match="no such column"):
        in_sqlite(pd.DataFrame({"y": [1]}), query)


@pytest.mark.parametrize("dialect", DIALECTS)
@pytest.mark.parametrize(
    ("name", "parts"), [("db.sales", 2), ("my table", 1), ("t; DROP TABLE t", 1), ("t --", 1)]
)
def test_the_command_prints_one_select(cli, dialect, name, parts):
    cli("cluster", PENGUINS, "-k", 3, "--mixed", "--save-model", "model.json")
    out = cli("sql", "--model", "model.json", "--table", name, "--dialect", dialect).out
    [query] = sqlglot.parse(out, dialect)
    [table] = (t for t in query.find_all(sqlglot.exp.Table) if not t.name.startswith("mst_step"))
    assert (query.key, len(table.parts), ".".join(p.name for p in table.parts)) == (
        "select",
        parts,
        name.upper() if (dialect, parts) == ("snowflake", 2) else name,
    )


def test_a_name_that_a_dialect_forbids():
    model = mstcluster.cluster({"a/b": [1, 2, 9]}, k=2).model
    with pytest.raises(mstcluster.UserError, match="cannot express a column named 'a/b'"):
        model.sql("t", dialect="bigquery")


def test_yes_and_no_may_have_become_booleans(cli):
    source = text_file("x,paid / 1.5,yes / 1.6,no / 1.7,yes / 1.4,no / 1.6,yes")
    expected = cli.labels(source, "-k", 2, "-c", "paid", "--save-model", "m.json").tolist()
    model, database = mstcluster.load_model("m.json"), duckdb.connect()
    database.sql(f"CREATE TABLE t AS SELECT x, paid::BOOLEAN AS paid FROM '{source}'")
    assert [
        row[-1] for row in database.sql(model.sql("t", dialect="duckdb")).fetchall()
    ] == expected
    assert model.predict(database.table("t").df()).labels.tolist() == expected
