"""Options that each work alone, together."""

import pytest
from inputs import blobs, column, table

pytestmark = pytest.mark.filterwarnings("ignore::mstcluster.ClusterWarning")


@pytest.mark.parametrize("more", [("--report", "p.html"), ("--stability",)])
def test_starting_centers_with_stability(cli, rng, more):
    source = table(blobs(rng, 300, 2, 3)[0])
    cli("cluster", source, "-k", 3, "--centers", "starts.csv")
    assert cli.json("cluster", source, "--init-file", "starts.csv", *more)["k"] == 3


def test_no_added_column_overwrites_another(cli):
    words = "cluster", column(1.5, 2, 3, 9, 10), "-k", 2
    assert "'outlier'" in cli.error(*words, "--trim", 0.1, "--label-column", "outlier")
    cli(*words, "--names", "0=low", "--save-model", "m")
    twin = "--distance-column", "cluster_name"
    assert "'cluster_name'" in cli.error("predict", "in.csv", "--model", "m", *twin)
