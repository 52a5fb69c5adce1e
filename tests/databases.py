"""Running a query about a table `t` in real databases."""

import sqlite3
from collections.abc import Callable
from decimal import Decimal
from typing import NamedTuple

import duckdb
import pandas as pd
import sqlglot


class Database(NamedTuple):
    dialect: str
    run: Callable


def in_duckdb(frame, query):
    database = duckdb.connect()
    database.register("t", frame)
    return database.execute(query).df()


def in_sqlite(frame, query):
    database = sqlite3.connect(":memory:")
    decimals = [name for name, cells in frame.items() if isinstance(cells.iloc[0], Decimal)]
    frame.astype(dict.fromkeys(decimals, float)).to_sql("t", database, index=False)
    database.execute(f"CREATE VIEW v AS {query}")
    found = pd.read_sql("SELECT * FROM v", database)
    database.close()
    return found


def in_postgres(connection, frame, query):
    """Through a view, which asks more of a query than running it does."""
    types = {"b": "boolean", "i": "bigint", "f": "float8", "M": "timestamp", "m": "interval"}
    objects = {list: "float8[]", Decimal: "numeric(4, 2)"}
    columns = ", ".join(
        sqlglot.exp.to_identifier(name, quoted=True).sql("postgres")
        + " "
        + (objects.get(type(cells.iloc[0])) or types.get(cells.dtype.kind, "text"))
        for name, cells in frame.items()
    )
    with connection.transaction(force_rollback=True), connection.cursor() as cursor:
        cursor.execute(f"CREATE TABLE t ({columns})")
        with cursor.copy("COPY t FROM STDIN") as copy:
            for row in frame.astype(object).where(frame.notna(), None).to_numpy():
                copy.write_row(row.tolist())
        cursor.execute(f"CREATE VIEW v AS {query}").execute("TABLE v")
        return pd.DataFrame(cursor.fetchall(), columns=[c.name for c in cursor.description])


def assert_agrees(model, frame, database):
    frame = frame.assign(place=range(len(frame)))
    rows = database.run(frame, model.sql("t", dialect=database.dialect)).sort_values("place")
    expected = model.predict(frame).added
    assert list(rows) == [*frame, *expected]
    for name in expected:
        ours, theirs = (
            c.astype(object).where(c.notna(), -1).tolist() for c in (rows[name], expected[name])
        )
        assert ours == theirs
