"""The fit, the description, predict, check, --match and SQL read a cell in one way."""

import numpy as np
import pandas as pd
import pytest
from databases import assert_agrees
from inputs import table

import mstcluster

pytestmark = pytest.mark.filterwarnings("ignore::mstcluster.ClusterWarning")


def test_the_medians_of_many_clusters_are_exact(rng):
    frame = pd.DataFrame(rng.normal(size=(1500, 2)), columns=["x", "y"])
    result = mstcluster.cluster(frame, 40)
    found = result.profile.query("statistic == 'median' and cluster != 'all'")["value"]
    assert found.tolist() == frame.groupby(result.labels).median().to_numpy().ravel().tolist()


@pytest.mark.parametrize("seed", range(12))
def test_weights_give_the_caps_of_repeated_rows(seed):
    rng = np.random.default_rng(seed)
    rows = (15, 60, 300)[seed % 3]
    frame = pd.DataFrame({"x": rng.lognormal(1, 1.5, rows), "n": rng.integers(1, 30, rows)})
    weighted = mstcluster.cluster(frame, 2, weights="n")
    repeated = mstcluster.cluster(frame.loc[frame.index.repeat(frame["n"]), ["x"]], 2)
    ours, theirs = (result.model.saved.first.preparation for result in (weighted, repeated))
    assert np.allclose(ours.caps, theirs.caps)
    assert np.allclose(ours.factor, theirs.factor)


def test_a_date_that_means_missing_is_a_gap_in_any_type(cli, rng, database):
    days = pd.Series(np.datetime64("2024-01-01", "s") + rng.integers(300, size=300) * 86_400)
    days[:90] = np.datetime64("9999-12-31", "s")
    frame = pd.DataFrame({"x0": rng.normal(size=300), "until": days})
    sources = (
        table(frame["x0"].to_numpy(), "in.csv", until=days),
        table(frame["x0"].to_numpy(), until=days),
    )
    text, typed = (mstcluster.cluster(s, 3, mixed=True, na="9999-12-31") for s in sources)
    assert typed.to_dict()["rows_incomplete"] == 90
    assert typed.centers.equals(text.centers)
    assert_agrees(typed.model, frame, database)
