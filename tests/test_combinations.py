"""Options that each work alone, together."""

import json
from contextlib import suppress
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from databases import assert_agrees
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
    assert fit.recipe.to_units(fit.centers)[:, 0].min() > -50
    again = mstcluster.cluster(points, match=result.model, trim=0.05).to_dict()
    assert max(again["match"]["moved"].values()) < 1e-9


def grouped(rng, rows=300):
    frame = pd.DataFrame(blobs(rng, rows, 3, 3)[0] + 90, columns=[*"xyz"])
    return frame.assign(g=[*"abc"] * (rows // 3))


def test_a_name_typed_into_one_cluster_of_one_group_is_used(cli, rng, database):
    frame = grouped(rng)
    mstcluster.cluster(frame, 2, by="g").model.save("m")
    document = json.loads(Path("m").read_text())
    next(c for c in document["groups"][1]["clusters"] if c["cluster"] == 0)["name"] = "Big"
    Path("m").write_text(json.dumps(document))
    model = mstcluster.load_model("m")
    for result in (model.predict(frame), mstcluster.cluster(frame, match="m")):
        names = result.added["cluster_name"].groupby(frame["g"]).agg(set)
        assert names.tolist() == [{"0", "1"}, {"Big", "1"}, {"0", "1"}]
    assert_agrees(model, frame, database)


def test_groups_with_correlation_and_logs_as_a_view(rng, database):
    frame = grouped(rng).assign(size=["low", "high"] * 150)
    options = {"metric": "correlation", "log": "x,y", "ordinal": "size:low,high"}
    assert_agrees(mstcluster.cluster(frame, 3, by="g", **options).model, frame, database)


@pytest.mark.parametrize("algorithm", ["kmedoids", "clarans"])
def test_no_medoid_is_left_without_rows(algorithm):
    fitted = 0
    for seed in range(150):
        rng = np.random.default_rng(seed)
        points = np.where(rng.random((12, 3)) < 0.2, np.nan, rng.integers(1, 6, (12, 3)))
        with suppress(mstcluster.UserError):
            result = mstcluster.cluster(points, 6, algorithm=algorithm, metric="correlation")
            assert result.labels.nunique() == 6
            fitted += 1
    assert fitted > 75


def test_a_group_that_is_wholly_skipped(rng):
    frame = grouped(rng)
    frame.loc[frame["g"] == "b", "y"] = np.nan
    result = mstcluster.cluster(frame, 2, by="g", missing="skip")
    [warning] = result.to_dict()["warnings"]
    assert warning.startswith("100 rows in 1 group with no complete row, such as g 'b'")
    assert result.model.check(frame)
    assert not result.model.check(frame.assign(g=frame["g"].replace("a", "d")))


@pytest.mark.parametrize("algorithm", ["kmeans", "kmedoids"])
def test_rounding_tells_no_directions_apart(algorithm):
    points = [*np.outer(np.arange(1, 30) / 7, [1, 3]).tolist(), [1, 0]]
    with pytest.raises(ValueError, match=r"too alike|only 2 distinct"):
        mstcluster.cluster(points, 3, metric="cosine", algorithm=algorithm)
