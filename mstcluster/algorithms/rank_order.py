"""Rank-Order clustering: merge classes that rank each other's neighbours alike, then split loose ones.

It finds the number of clusters itself. Each distinct row starts as a class. A round merges the
pairs whose rank-order distance is below the threshold and that are nearer than their rows' usual
spacing, then splits each class by its cohesion. Rounds go on while the number of classes falls.
"""

import math

import numpy as np

from mstcluster import watch
from mstcluster.algorithms.class_neighbours import Neighbours, nearest_classes
from mstcluster.algorithms.fit import Fit, describe_labels, spread_labels
from mstcluster.arrays import Flags, Floats, Ints
from mstcluster.data.dataset import Dataset
from mstcluster.kernels.distances import Targets, distance_sums
from mstcluster.kernels.jit import helper, kernel
from mstcluster.kernels.kdtree import build_kdtree
from mstcluster.kernels.medoid import members_of
from mstcluster.kernels.metrics import PRECOMPUTED, Metric
from mstcluster.kernels.union_find import components
from mstcluster.settings import ALL_ROWS, Method
from mstcluster.tables.contents import require_memory

SPACING_NEIGHBOURS = 9
USUAL_ROUNDS = 10


def fit(dataset: Dataset, seeds: None, method: Method) -> Fit:
    sample = dataset.sample(ALL_ROWS)
    rows, columns = sample.points.shape
    faster = "-a tree or -a kmeans is faster."
    watch.warn_if_slow(
        f"Rank-Order on {rows:,} rows", USUAL_ROUNDS * rows**2, min(columns, rows - 1), faster
    )
    classes, rounds = rank_order(sample.points, method, dataset.metric)
    labels = spread_labels(dataset, sample, classes)
    facts = {"single_row_classes": int((np.bincount(labels) == 1).sum())}
    return Fit([labels], *describe_labels(dataset, labels), iterations=rounds, facts=facts)


def rank_order(points: Floats, method: Method, metric: Metric) -> tuple[Ints, int]:
    """The classes, numbered in the order of their first rows, and the rounds it took."""
    classes, count, rounds = np.arange(len(points)), len(points), 0
    locality = classes if metric is PRECOMPUTED else build_kdtree(points).rows
    # An accepted pair needs no rank of t²/4 or more, so lists this long are exact.
    length = max(math.ceil(method.rank_threshold**2 / 4), SPACING_NEIGHBOURS)
    require_memory(16 * count * min(length, count), "The neighbour lists of --rank-threshold", 2)
    spacing, firm = None, np.zeros(count, np.bool_)
    while count > 1:
        rounds += 1
        lists = nearest_classes(points, classes, locality, min(length, count - 1), metric)
        lengths = metric.lengths(lists.keys)
        if spacing is None:
            spacing = lengths[:, :SPACING_NEIGHBOURS].mean(axis=1)
        merged = _merge(lists, classes, spacing, method.rank_threshold)
        firm &= (np.bincount(merged) == 1)[merged[classes]]
        classes = _split(points, merged[classes], spacing, firm, method, metric)
        count, before = int(classes.max()) + 1, count
        if count >= before:
            break
    return classes, rounds


def _merge(lists: Neighbours, classes: Ints, spacing: Floats, threshold: float) -> Ints:
    """Each class's class after merging. `lists.keys` are lengths by now."""
    accepted = np.zeros(
        (len(lists.classes), min(math.ceil(threshold), lists.classes.shape[1])), np.bool_
    )
    _accept(lists, np.bincount(classes, spacing), np.bincount(classes), threshold, accepted)
    starts, places = np.nonzero(accepted)
    return components(len(accepted), np.ascontiguousarray(starts), lists.classes[starts, places])


def _split(
    points: Floats, classes: Ints, spacing: Floats, firm: Flags, method: Method, metric: Metric
) -> Ints:
    """`firm` marks the rows of classes that are known to hold together, and is brought up to date."""
    firsts = np.unique(classes, return_index=True)[1]
    loose = np.flatnonzero(~firm[firsts] & (np.bincount(classes) > 1))
    leaders, groups = firsts[classes], members_of(classes, len(firsts))
    for members in watch.track([groups[n] for n in loose], "Splitting"):
        own, size = points[members], len(members)
        mean = distance_sums(own, own, np.ones(size), metric).sum() / (size * (size - 1))
        floor = spacing[members].mean() if method.min_cohesion is None else method.min_cohesion
        parts = _connected(own, min(max(mean, floor), method.max_cohesion or math.inf), metric)
        leaders[members], firm[members] = members[parts], not parts.any()
    return np.unique(leaders, return_inverse=True)[1]


def _connected(points: Floats, radius: float, metric: Metric) -> Ints:
    """Each point's first fellow in the graph of pairs closer than the radius, by flooding."""
    leaders, unreached = np.zeros(len(points), np.int64), np.arange(len(points))
    while len(unreached):
        leader = unreached[0]
        frontier, unreached = unreached[:1], unreached[1:]
        leaders[leader] = leader
        while len(frontier) and len(unreached):
            lengths = Targets(points[frontier[-64:]], metric).lengths_from(points[unreached])
            near = (lengths < radius).any(axis=1)
            leaders[unreached[near]] = leader
            frontier, unreached = np.append(frontier[:-64], unreached[near]), unreached[~near]
    return leaders


@kernel
def _accept(
    lists: Neighbours, spacing_sums: Floats, sizes: Ints, threshold: float, accepted: Flags
) -> None:
    """The rank-order distance exceeds both ranks, so only the first few neighbours can pass."""
    for a in range(len(accepted)):
        for place in range(accepted.shape[1]):
            b = lists.classes[a, place]
            if a < b and lists.keys[a, place] < (spacing_sums[a] + spacing_sums[b]) / (
                sizes[a] + sizes[b]
            ):
                back = _rank(lists.classes, b, a)
                if back < threshold:
                    both = _footrule(lists.classes, a, b, place + 1) + _footrule(
                        lists.classes, b, a, int(back)
                    )
                    accepted[a, place] = both / min(place + 1, back) < threshold


@helper
def _rank(lists: Ints, a: int, b: int) -> float:
    """O_a(b): b's position among a's neighbours, with a itself at 0."""
    for place in range(lists.shape[1] if a != b else 0):
        if lists[a, place] == b:
            return place + 1.0
    return 0.0 if a == b else np.inf


@helper
def _footrule(lists: Ints, a: int, b: int, rank: int) -> float:
    """D(a, b): b's ranks of a and of a's neighbours up to b."""
    total = _rank(lists, b, a)
    for place in range(rank):
        total += _rank(lists, b, lists[a, place])
    return total
