"""Where one database differs from the rest. Those that cannot be run are held to their docs."""

import re

import pandas as pd
import pytest
from databases import assert_agrees

import mstcluster

pytestmark = pytest.mark.filterwarnings("ignore::mstcluster.ClusterWarning")


@pytest.mark.parametrize(
    ("dialect", "first"),
    [("bigquery", "`v`[SAFE_OFFSET(0)]"), ("spark", "TRY_ELEMENT_AT(mst_row.`v`, 1)")],
)
def test_an_empty_array_is_a_gap_where_a_plain_index_would_fail(dialect, first):
    model = mstcluster.cluster({"v": [[1.0, 2.0], [9.0, 8.0]]}, k=2, columns="v").model
    query = model.sql("t", dialect=dialect)
    assert first in query
    assert "[0]" not in query


def test_bigquery_holds_less_in_a_view_than_in_a_query(rng):
    frame = pd.DataFrame(rng.normal(size=(200, 100))).add_prefix("x")
    model = mstcluster.cluster(frame, k=50).model
    with pytest.warns(mstcluster.ClusterWarning, match="a view holds 256,000"):
        assert 256_000 < len(model.sql("t", dialect="bigquery")) < 1_000_000


@pytest.fixture
def session(postgres):
    with postgres.transaction(force_rollback=True):
        yield postgres


@pytest.mark.parametrize(
    ("created", "given"),
    [
        ('"order"', "order"),
        ('"user"', "public.USER"),
        ('"user"', "user"),
        ("Größen", "Größen"),
        ('"Sales"', '"Sales"'),
    ],
)
def test_postgres_finds_a_table_whose_name_is_a_keyword_or_has_capitals(session, created, given):
    session.execute(f"CREATE TABLE {created} AS SELECT 8 AS x")
    model = mstcluster.cluster({"x": [1, 2, 9]}, k=2).model
    assert session.execute(model.sql(given)).fetchall() == [(8, 1)]


def test_postgres_finds_columns_that_were_created_without_quotes(session):
    session.execute('CREATE TABLE t AS SELECT 8 AS Age, 8 AS "Net Pay"')
    model = mstcluster.cluster({"Age": [1, 2, 9], "Net Pay": [1, 2, 9]}, k=2).model
    assert session.execute(model.sql("t", quoted_columns=False)).fetchall() == [(8, 8, 1)]


@pytest.mark.parametrize(
    ("words", "stored"),
    [
        ((), {"BILL_MM", "Net Pay", "größe", "CLUSTER", "T"}),
        (("--quoted-columns",), {"bill_mm", "Net Pay", "größe", "cluster", "T"}),
    ],
)
def test_snowflake_stores_plain_names_in_upper_case(cli, words, stored):
    columns = dict.fromkeys(["bill_mm", "Net Pay", "größe"], (1.5, 2, 9))
    mstcluster.cluster(columns, k=2).model.save("m.json")
    query = cli("sql", "--model", "m.json", "--table", "t", "--dialect", "snowflake", *words).out
    assert set(re.findall('"(.*?)"', query)) == stored


@pytest.mark.parametrize("kind", [bool, int, float])
def test_a_feature_of_zeros_and_ones_may_be_stored_as_boolean(rng, database, kind):
    frame = pd.DataFrame({"x": rng.normal(size=60), "paid": rng.integers(2, size=60)})
    result = mstcluster.cluster(frame, k=4)
    stored = frame.astype({"paid": kind})
    assert result.model.predict(stored).labels.equals(result.labels)
    assert_agrees(result.model, stored, database)


@pytest.mark.parametrize("database", ["postgres"], indirect=True)
@pytest.mark.parametrize("scale", ["none", "minmax", "auto"])
@pytest.mark.parametrize("metric", ["euclidean", "cosine", "correlation"])
def test_postgres_takes_values_whose_squares_no_double_holds(database, metric, scale):
    rows = [[0, 0, 50], [0, 0, 60], [70, 80, 0], [90, 80, 0]]
    frame = pd.DataFrame(rows, columns=list("abc"), dtype=float)
    model = mstcluster.cluster(frame, k=2, metric=metric, scale=scale).model
    extremes = [5e-324, 1e-300, -1e-170, 0, 1e90]
    rows = [[a, 1e-300, c] for a in extremes for c in (1e-300, 1e-120, 55)]
    assert_agrees(model, pd.DataFrame(rows, columns=list("abc")), database)


@pytest.mark.parametrize("database", ["postgres"], indirect=True)
def test_postgres_takes_places_next_to_zero(database):
    model = mstcluster.cluster({"lat": [0, 0, 50], "lon": [0, 0, 9]}, k=2, metric="geo").model
    assert_agrees(model, pd.DataFrame({"lat": [1e-300, 49], "lon": [5e-324, 1e-200]}), database)


@pytest.fixture
def named():
    return mstcluster.cluster({"x": [1, 2, 9]}, k=2, names=["Low", "High"]).model


@pytest.mark.parametrize(
    "old",
    [
        "7 AS cluster",
        "NULL::int AS cluster",
        "'east' AS cluster",
        "7.5::float8 AS cluster, 'Old' AS cluster_name",
        "'Old' AS cluster_name",
    ],
)
def test_a_postgres_view_has_the_new_labels_in_place_of_old_ones(session, named, old):
    session.execute(
        f"CREATE TABLE t AS SELECT x, 'web' AS source, {old} FROM UNNEST('{{8,NULL}}'::int[]) x"
    )
    session.execute(f"CREATE VIEW v AS {named.sql('t')}")
    assert len(session.execute("TABLE v").description) == 4
    rows = session.execute("SELECT x, source, cluster::text, cluster_name FROM v ORDER BY x")
    assert rows.fetchall() == [(8, "web", "1", "High"), (None, "web", None, None)]


def test_a_postgres_view_uses_the_tables_index(session, named):
    session.execute("CREATE TABLE t AS SELECT n AS id, n AS x FROM GENERATE_SERIES(1, 9999) n")
    session.execute(f"CREATE INDEX by_id ON t (id); ANALYZE t; CREATE VIEW v AS {named.sql('t')}")
    assert "by_id" in str(session.execute("EXPLAIN SELECT * FROM v WHERE id = 5").fetchall())


def test_a_name_follows_the_new_number_and_not_an_old_column(database, named):
    rows = database.run(
        pd.DataFrame({"x": [8], "cluster": [0]}), named.sql("t", dialect=database.dialect)
    )
    assert rows["cluster_name"].tolist() == ["High"]


def test_postgres_finds_each_label_once_however_wide_the_table(session):
    model = mstcluster.cluster({"x": [1, 2, 9]}, k=2).model
    session.execute("CREATE TABLE t AS SELECT 8 AS x, 0 AS cluster, 1 AS a, 2 AS b, 3 AS c")
    plan = session.execute(f"EXPLAIN {model.sql('t')}").fetchall()
    assert sum(line.strip().startswith(("SubPlan", "InitPlan")) for [line] in plan) == 1


def test_postgres_replaces_old_labels_in_every_group_and_outside_them(session):
    model = mstcluster.cluster({"x": [1, 2, 9, 1, 8, 9], "g": list("aaabbb")}, k=2, by="g").model
    session.execute("CREATE TABLE t AS SELECT 8 x, UNNEST('{a,b,c}'::text[]) g, 7 AS cluster")
    session.execute(f"CREATE VIEW v AS {model.sql('t')}")
    rows = session.execute("SELECT g, cluster FROM v ORDER BY g").fetchall()
    assert rows == [("a", 1), ("b", 0), ("c", None)]
