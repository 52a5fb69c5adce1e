"""The cheapest allotment of points to centers within a band, where a point may be split.

Only the points near a border go into the flow problem. The others stay at their cheapest center,
which the new prices must then confirm.
"""

from dataclasses import dataclass

import numpy as np

from mstcluster.algorithms.sizes.band import Band
from mstcluster.arrays import Flags, Floats, Ints, sum_by
from mstcluster.kernels.distances import Targets, paired_rdists
from mstcluster.kernels.groups import members_of
from mstcluster.kernels.metrics import EUCLIDEAN
from mstcluster.kernels.nearest import cheapest_centers
from mstcluster.kernels.transport import loads_at, transport

# These decide how many points go into the flow at first, and not what it costs in the end.
FEW_A_CLUSTER = 200  # points, up to which all go in
BORDER_A_CLUSTER = 40  # points that go in otherwise, at least


@dataclass(frozen=True)
class Allotment:
    labels: Ints  # where each point, or most of it, is
    split: Ints  # the points that are in several clusters
    shares: Floats  # (split, clusters): how much of them
    prices: Floats


def allot(
    points: Floats, amounts: Floats, centers: Floats, prices: Floats, band: Band, held: Floats
) -> Allotment | None:
    """Allot the points to clusters that already hold `held`. Return None if the band is unmet."""
    k, start = len(centers), prices
    labels, margins = np.zeros(len(points), np.int64), np.zeros(len(points))
    is_free, quota = np.ones(len(points), np.bool_), np.zeros(k)
    if len(points) > FEW_A_CLUSTER * k:
        labels, margins = cheapest_centers(points, centers, prices)
        loads = held + sum_by(labels, amounts, k)
        aims = loads_at(prices, loads, band.low, band.high)
        off = np.abs(loads - aims) / amounts.mean()
        quota = 2 * off + 4 * off.mean() + BORDER_A_CLUSTER
        is_free = _on_borders(labels, margins, quota)
    while True:
        free = np.flatnonzero(is_free)
        fixed = held + sum_by(labels, np.where(is_free, 0, amounts), k)
        costs = rdists_to(centers, points[free])
        found = transport(costs, amounts[free], band.low - fixed, band.high - fixed, prices)
        if found is None and is_free.all():
            return None
        misplaced = free
        if found:
            unsure = np.flatnonzero((margins <= np.ptp(found.prices - start)) & ~is_free)
            now = cheapest_centers(points[unsure], centers, found.prices)[0] if len(unsure) else 0
            misplaced = unsure[now != labels[unsure]]
        if found and not len(misplaced):
            labels[free] = found.amounts.argmax(axis=1)
            is_split = np.count_nonzero(found.amounts, axis=1) > 1
            return Allotment(labels, free[is_split], found.amounts[is_split], found.prices)
        if found and len(misplaced) < len(free):
            is_free[misplaced], prices = True, found.prices
        else:  # the border was too thin, and its prices are wild
            quota *= 3
            is_free |= _on_borders(labels, margins, quota)


def rdists_to(centers: Floats, points: Floats) -> Floats:
    """Return the rdist from each point to each center, on the values that the point has."""
    rdists = Targets(centers, EUCLIDEAN).rdists_from(points)
    if len(gappy := np.flatnonzero(np.isnan(rdists[:, 0]))):
        for center in range(len(centers)):
            same = np.full(len(gappy), center)
            rdists[gappy, center] = paired_rdists(points[gappy], centers, same, EUCLIDEAN)
    return rdists


def _on_borders(labels: Ints, margins: Floats, quota: Floats) -> Flags:
    """Flag, in each cluster, its quota of the points that are cheapest to move."""
    chosen = np.zeros(len(labels), np.bool_)
    for members, count in zip(members_of(labels, len(quota)), quota.astype(int), strict=True):
        if count < len(members):
            members = members[margins[members].argpartition(count)[:count]]
        chosen[members] = True
    return chosen
