"""The sample is the same however the rows are partitioned."""

from itertools import pairwise

import numpy as np
import pytest

from mstcluster.engines.engine import Engine, Partitioned
from mstcluster.points.moments import moments_of
from mstcluster.points.partition import Partition, RowNumbers
from mstcluster.points.sample import SamplingRule, draw


def partitioned(points, weights, cuts):
    parts = [
        Partition(points[a:b], weights[a:b], np.ones(b - a, bool), RowNumbers(range(a, b)))
        for a, b in pairwise([0, *cuts, len(points)])
    ]
    return Partitioned(Engine(), parts)


@pytest.mark.parametrize("seed", range(30))
def test_partitions_draw_what_the_whole_would(seed):
    rng = np.random.default_rng(seed)
    distinct = rng.standard_t(3, (rng.choice([40, 600, 5000, 50_000]), 2))
    points = distinct[rng.integers(len(distinct), size=8000)]  # copies fall in several parts
    weights = rng.choice([0.0, 1.0, 1.0, 8.0], len(points))
    cuts = np.sort(rng.integers(len(points), size=rng.integers(1, 25))).tolist()
    whole, size = partitioned(points, weights, []), rng.choice([5, 50, 500])
    law = SamplingRule(moments_of(whole), "plain", seed)
    expected, found = draw(whole, law, size), draw(partitioned(points, weights, cuts), law, size)
    assert found.rows.tolist() == expected.rows.tolist()
    assert found.weights == pytest.approx(expected.weights)
