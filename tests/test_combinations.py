"""Options that each work alone, together."""

import pytest
from inputs import blobs, table

pytestmark = pytest.mark.filterwarnings("ignore::mstcluster.ClusterWarning")


@pytest.mark.parametrize("more", [("--report", "p.html"), ("--stability",)])
def test_starting_centers_with_stability(cli, rng, more):
    source = table(blobs(rng, 300, 2, 3)[0])
    cli("cluster", source, "-k", 3, "--centers", "starts.csv")
    assert cli.json("cluster", source, "--init-file", "starts.csv", *more)["k"] == 3
