"""Rank-Order clustering: merge classes that rank their neighbours alike, then split loose ones.

It finds the number of clusters itself. Each distinct row starts as a class, and a class goes by
its first row. Rounds of merging and splitting go on while the number of classes falls. That may
take hundreds of rounds, so each one revisits only what the last one changed.
"""

import math

import numpy as np

from mstcluster import watch
from mstcluster.algorithms.fit import Fit, describe_labels, spread_labels
from mstcluster.algorithms.rank_order.cohesion import split_loose
from mstcluster.algorithms.rank_order.merging import accepted_pairs
from mstcluster.algorithms.rank_order.neighbours import Neighbours
from mstcluster.arrays import Floats, Ints
from mstcluster.engines.engine import Partitioned
from mstcluster.errors import option
from mstcluster.kernels.metrics import Metric
from mstcluster.kernels.union_find import flatten, join_all
from mstcluster.points.dataset import Dataset
from mstcluster.settings.limits import ALL_ROWS
from mstcluster.settings.method import Method

SPACING_NEIGHBOURS = 9  # as in Zhu, Wen and Sun
USUAL_PASSES = 10  # over all pairs, where the rows give nothing to prune by


def fit(dataset: Dataset, seeds: None, method: Method) -> Fit:
    sample = dataset.sample(ALL_ROWS)
    rows, columns = sample.points.shape
    job = f"Rank-Order on {rows:,} rows"
    faster = f"{option('algorithm', 'tree')} or {option('algorithm', 'kmeans')} is faster."
    watch.warn_if_slow(job, USUAL_PASSES * rows**2, min(columns, rows - 1), faster)
    classes, rounds = rank_order(sample.points, method, dataset.metric)
    labels = spread_labels(dataset, sample, np.unique(classes, return_inverse=True)[1])
    facts: dict[str, float] = {"single_row_classes": int((np.bincount(labels) == 1).sum())}
    centers, center_rows = describe_labels(dataset, labels)
    return Fit(Partitioned.of(labels), centers, center_rows, rounds, facts=facts)


def rank_order(points: Floats, method: Method, metric: Metric) -> tuple[Ints, int]:
    """Return each row's class, and the number of rounds that it took."""
    rows = np.arange(len(points))
    if len(rows) == 1:
        return rows, 0
    # An accepted pair needs no rank of t²/4 or more, so lists this long are exact.
    length = max(math.ceil(method.rank_threshold**2 / 4), SPACING_NEIGHBOURS)
    neighbours = Neighbours(points, metric, length)
    nearest = neighbours.lists.rdists[:, : min(SPACING_NEIGHBOURS, len(rows) - 1)]
    spacing = metric.lengths(nearest.copy()).mean(axis=1)
    links = np.zeros(len(rows))  # by class: steps this long can reach all of it
    classes, touched, untested = rows, rows, np.zeros(len(rows), np.bool_)
    rounds = 0
    for _ in watch.track(iter(rows), "Rank-Order"):
        rounds += 1
        threshold = method.rank_threshold
        starts, ends, lengths = accepted_pairs(neighbours, touched, classes, spacing, threshold)
        merged = classes.copy()
        join_all(merged, starts, ends, np.empty(len(starts), np.bool_))
        flatten(merged)
        longest = np.maximum(lengths, np.maximum(links[starts], links[ends]))
        np.maximum.at(links, merged[starts], longest)
        untested[merged[starts]] = True
        before = classes
        classes = split_loose(points, merged, untested, links, spacing, method, metric)
        if np.count_nonzero(classes == rows) >= np.count_nonzero(before == rows):
            break
        touched = neighbours.update(before, merged, classes)
    return classes, rounds
