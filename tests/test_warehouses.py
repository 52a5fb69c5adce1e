"""Where one database differs from the rest. Those that cannot be run are held to their docs."""

import pandas as pd
import pytest

import mstcluster

pytestmark = pytest.mark.filterwarnings("ignore::mstcluster.ClusterWarning")


@pytest.mark.parametrize(
    ("dialect", "first"),
    [("bigquery", "`v`[SAFE_OFFSET(0)]"), ("spark", "TRY_ELEMENT_AT(source.`v`, 1)")],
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
