"""The fit, the description, predict, check, --match and SQL read a cell in one way."""

import pandas as pd
import pytest

import mstcluster

pytestmark = pytest.mark.filterwarnings("ignore::mstcluster.ClusterWarning")


def test_the_medians_of_many_clusters_are_exact(rng):
    frame = pd.DataFrame(rng.normal(size=(1500, 2)), columns=["x", "y"])
    result = mstcluster.cluster(frame, 40)
    found = result.profile.query("statistic == 'median' and cluster != 'all'")["value"]
    assert found.tolist() == frame.groupby(result.labels).median().to_numpy().ravel().tolist()
