"""Tree clustering: the parts of the cut tree are the clusters, so they may have any shape."""

from mstcluster.algorithms.fit import Fit, describe_labels, spread_labels
from mstcluster.engines.engine import Partitioned
from mstcluster.points.dataset import Dataset
from mstcluster.seeding.seeds import Seeds
from mstcluster.settings.method import Method


def fit(dataset: Dataset, seeds: Seeds, method: Method) -> Fit:
    labels = spread_labels(dataset, seeds.sample, seeds.parts)
    centers, center_rows = describe_labels(dataset, labels)
    return Fit(Partitioned.of(labels), centers, center_rows)
