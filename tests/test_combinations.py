"""Options that each work alone, together."""

import numpy as np
import pytest
from inputs import blobs, column, table

import mstcluster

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


def test_trimming_too_few_rows_gets_the_usual_message(cli):
    message = cli.error("cluster", column(1, 1, 2, 2.5, 2.5), "-k", 4, "--trim", 0.05)
    assert "only 3 distinct rows" in message


@pytest.mark.parametrize("seed", range(8))
def test_caps_hold_under_trimming_with_gaps(seed):
    rng = np.random.default_rng(seed)
    points = blobs(rng, 120, 3, 3, 3)[0]
    points[:12, 0] = -999
    points[rng.random(points.shape) < 0.2] = np.nan
    result = mstcluster.cluster(points, 5, trim=0.05)
    fit = result.model.saved.first
    assert fit.preparation.to_units(fit.centers)[:, 0].min() > -50
    again = mstcluster.cluster(points, match=result.model, trim=0.05).to_dict()
    assert max(again["match"]["moved"].values()) < 1e-9
