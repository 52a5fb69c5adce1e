"""Assign rows to the nearest medoid, move each medoid to its cluster's exact one, and repeat.

A row closer to its medoid than half the way to the next one stays, with no other distance measured.
"""

import numpy as np

from mstcluster import watch
from mstcluster.algorithms.fit import Fit
from mstcluster.arrays import Floats, Ints
from mstcluster.engines.engine import Partitioned
from mstcluster.kernels.center_groups import SLACK
from mstcluster.kernels.distances import Targets, paired_rdists
from mstcluster.kernels.groups import members_of
from mstcluster.kernels.medoid import medoids_of
from mstcluster.kernels.metrics import SQUARED, Metric
from mstcluster.kernels.nearest import nearest_centers
from mstcluster.points.dataset import Dataset


def assign_to_medoids(dataset: Dataset, medoid_rows: Ints) -> Fit:
    rows = dataset.whole
    medoids = rows.indices_of(medoid_rows)
    labels = _nearest_medoid(rows.points, medoids, dataset.metric)
    return Fit(Partitioned.of(labels), rows.points[medoids], medoid_rows)


def alternate(dataset: Dataset, medoid_rows: Ints, max_iter: int) -> Fit:
    rows, metric, k = dataset.whole, dataset.metric, len(medoid_rows)
    points, medoids = rows.points, rows.indices_of(medoid_rows)
    labels = _nearest_medoid(points, medoids, metric)
    stale = np.arange(k)  # the clusters whose members have changed
    iterations, assignments, kept = 0, 1, 0
    for _ in watch.track(iter(range(max_iter)), "Medoids"):
        iterations += 1
        groups = members_of(np.where(rows.weights > 0, labels, k), k + 1)
        updated = medoids_of(points, rows.weights, [groups[n] for n in stale], metric)
        before = labels
        if not np.array_equal(updated, medoids[stale]):
            medoids[stale] = updated
            labels, stayed = _reassign(points, medoids, before, metric)
            assignments, kept = assignments + 1, kept + stayed
        changed = labels != before
        stale = np.union1d(labels[changed], before[changed])
        if not len(stale):
            break
    saved = kept * (k - 1) / (assignments * len(points) * k)
    rows_used, facts = rows.rows_at(medoids), {"pruned_share": saved}
    return Fit(
        Partitioned.of(labels), points[medoids], rows_used, iterations, not len(stale), facts
    )


def _nearest_medoid(points: Floats, medoids: Ints, metric: Metric) -> Ints:
    labels = nearest_centers(points, points[medoids], metric)
    labels[medoids] = np.arange(len(medoids))  # a matrix may put two medoids at distance zero
    return labels


def _reassign(points: Floats, medoids: Ints, labels: Ints, metric: Metric) -> tuple[Ints, int]:
    """Return the new labels, and how many rows the half-distance rule kept in place."""
    if metric.is_matrix:  # no triangle inequality to rely on
        return _nearest_medoid(points, medoids, metric), 0
    centers = points[medoids]

    def to_next(rdists: Floats, span: slice) -> Floats:
        np.fill_diagonal(rdists[:, span], np.inf)
        return rdists.min(axis=1)

    apart = np.concatenate(Targets(centers, metric).map_blocks(centers, to_next, rdists=True))
    halfway = apart / (4 if metric.code == SQUARED else 2) / SLACK
    doubtful = np.flatnonzero(paired_rdists(points, centers, labels, metric) >= halfway[labels])
    labels = labels.copy()
    labels[doubtful] = nearest_centers(points[doubtful], centers, metric)
    return labels, len(points) - len(doubtful)
