"""Splitting a class into the connected parts of its pairs that are closer than its cohesion.

The cohesion is the mean distance between its rows, clamped to a range. That takes every pair, so
cheaper lower bounds are tried first: a class that holds together under one of them cannot split.
"""

import math

import numpy as np

from mstcluster.arrays import Flags, Floats, Ints, sum_by
from mstcluster.kernels.distances import Targets, distance_sums
from mstcluster.kernels.groups import members_of
from mstcluster.kernels.metrics import Metric
from mstcluster.settings.method import Method

FRONTIER = 64  # rows that a flood spreads from at once


def split_loose(
    points: Floats,
    classes: Ints,
    untested: Flags,
    links: Floats,
    spacing: Floats,
    method: Method,
    metric: Metric,
) -> Ints:
    """Return the classes after splitting, and update `untested` and `links`, both by class."""
    count, ceiling = len(classes), method.max_cohesion or math.inf
    floors = sum_by(classes, spacing, count) / np.maximum(np.bincount(classes, minlength=count), 1)
    if method.min_cohesion is not None:
        floors[:] = method.min_cohesion
    untested &= (classes == np.arange(count)) & (links >= np.minimum(floors, ceiling))
    loose, rows = np.flatnonzero(untested), np.flatnonzero(untested[classes])
    groups = members_of((np.cumsum(untested) - 1)[classes[rows]], len(loose))
    untested[:], classes = False, classes.copy()
    for leader, group in zip(loose, groups, strict=False):
        members = rows[group]
        own, size = points[members], len(members)
        if size == 1 or links[leader] < min(_least_mean_distance(own, metric), ceiling):
            continue
        mean = distance_sums(own, own, np.ones(size), metric).sum() / (size * (size - 1))
        cohesion = min(max(mean, floors[leader]), ceiling)
        if links[leader] >= cohesion:
            classes[members] = parts = members[_connected(own, cohesion, metric)]
            links[parts] = np.where(np.bincount(parts - leader)[parts - leader] > 1, cohesion, 0)
            untested[parts] = (parts != leader).any()
    return classes


def _least_mean_distance(points: Floats, metric: Metric) -> float:
    """Bound the mean distance between the points from below, by their distance to their mean."""
    if metric.is_matrix or len(points) < FRONTIER:
        return 0.0
    return float(Targets(points.mean(axis=0, keepdims=True), metric).lengths_from(points).mean())


def _connected(points: Floats, radius: float, metric: Metric) -> Ints:
    """Flood along pairs nearer than `radius`, and return the first point of each point's part."""
    leaders, unreached = np.zeros(len(points), np.int64), np.arange(len(points))
    while len(unreached):
        leader = unreached[0]
        frontier, unreached = unreached[:1], unreached[1:]
        leaders[leader] = leader
        while len(frontier) and len(unreached):
            lengths = Targets(points[frontier[-FRONTIER:]], metric).lengths_from(points[unreached])
            near = (lengths < radius).any(axis=1)
            leaders[unreached[near]] = leader
            frontier = np.append(frontier[:-FRONTIER], unreached[near])
            unreached = unreached[~near]
    return leaders
