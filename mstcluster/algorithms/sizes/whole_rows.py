"""From an allotment that splits points to one that splits no row.

The copies of a point are dealt out in order, which meets counts exactly. Weights may then miss the
band. So the split points are pinned where they fell and the others are allotted again, which splits
lighter points, until the band is met. A small or stubborn case goes to an integer program.
"""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from mstcluster.algorithms.sizes.allotment import Allotment, allot, rdists_to
from mstcluster.algorithms.sizes.band import Band
from mstcluster.arrays import Floats, Ints, sum_by
from mstcluster.kernels.distinct import first_copies, hash_rows
from mstcluster.kernels.nearest import cheapest_centers
from mstcluster.points.partition import Partition

# Bounds on the time that a stubborn case may take. They are rules of thumb.
ROUNDS = 30  # of pinning and allotting again
NEAR_ENOUGH = 2e-4  # of a band that is only an aim
MOST_CHOICES, MOST_BRANCHES = 1500, 300  # of the integer program


@dataclass(frozen=True)
class Distinct:
    """The different points that have weight, in an order that the rows' order does not change."""

    points: Floats
    amounts: Floats  # that count toward the band
    owners: Ints  # each row's point, or -1
    row_amounts: Floats

    @classmethod
    def of(cls, rows: Partition, amounts: Floats) -> "Distinct":
        hashes = hash_rows(rows.points, 0)
        firsts = first_copies(rows.points, hashes)
        totals = sum_by(firsts, amounts, len(firsts))
        indices = np.flatnonzero(totals)
        indices = indices[hashes[indices].argsort()]
        ranks = np.full(len(firsts), -1)
        ranks[indices] = np.arange(len(indices))
        return cls(rows.points[indices], totals[indices], ranks[firsts], amounts)


def whole_rows(
    rows: Partition, distinct: Distinct, centers: Floats, found: Allotment, band: Band
) -> tuple[Ints, Floats]:
    """Give each row one cluster, though the allotment splits some. Return labels and prices."""
    k, weights = len(centers), distinct.row_amounts
    labels, open_points = np.full(len(weights), -1), np.arange(len(distinct.points))
    best, least_miss, attempt = (labels, found.prices), np.inf, found
    for _ in range(ROUNDS):
        labels = _dealt(distinct, open_points, attempt, labels)
        miss = band.misses(sum_by(labels[weights > 0], weights[weights > 0], k)).max()
        if miss < least_miss:
            best, least_miss = (labels, attempt.prices), miss
        open_points = np.delete(open_points, attempt.split)
        if miss <= (0 if band.is_strict else NEAR_ENOUGH * band.high) or not len(open_points):
            break
        pinned = np.flatnonzero(~np.isin(distinct.owners, open_points) & (weights > 0))
        held = sum_by(labels[pinned], weights[pinned], k)
        inset = min(miss, (band.high - band.low) / 4)
        narrower = replace(band, low=band.low + inset, high=band.high - inset)
        points, amounts = distinct.points[open_points], distinct.amounts[open_points]
        allot_open = partial(allot, points, amounts, centers, attempt.prices, held=held)
        if not (again := allot_open(narrower) or allot_open(band)):
            break
        attempt = again
    labels, prices = best
    labels[weights == 0] = cheapest_centers(rows.points[weights == 0], centers, prices)[0]
    is_small = len(weights) * k <= MOST_CHOICES and not np.isin(weights, (0, 1)).all()
    if band.is_strict and (least_miss or is_small):
        labels = _by_integer_program(rows, weights, centers, prices, band, labels)
    return labels, prices


def _dealt(distinct: Distinct, indices: Ints, found: Allotment, before: Ints) -> Ints:
    """Deal the allotment's labels to the rows of the points at `indices`. Others keep theirs."""
    by_point = np.full(len(distinct.points) + 1, -1)
    by_point[indices] = found.labels
    labels = np.where(by_point[distinct.owners] < 0, before, by_point[distinct.owners])
    rows = np.flatnonzero(np.isin(distinct.owners, indices[found.split]))
    for point, shares in zip(indices[found.split], found.shares, strict=True):
        copies = rows[distinct.owners[rows] == point]
        if len(copies) > 1:
            weights, clusters = distinct.row_amounts[copies], np.flatnonzero(shares)
            middles = np.cumsum(weights) - weights / 2
            labels[copies] = clusters[np.cumsum(shares[clusters])[:-1].searchsorted(middles)]
    return labels


def _by_integer_program(
    rows: Partition, weights: Floats, centers: Floats, prices: Floats, band: Band, labels: Ints
) -> Ints:
    """Reassign the heaviest rows and those near a border exactly. If that fails, change none."""
    from scipy import sparse
    from scipy.optimize import Bounds, LinearConstraint, milp

    k, count = len(centers), max(MOST_CHOICES // len(centers), 2)
    margins = cheapest_centers(rows.points, centers, prices)[1]
    ranks = np.minimum(np.argsort(-weights).argsort(), margins.argsort().argsort())
    chosen = np.argsort(np.where(weights > 0, ranks, np.inf), kind="stable")[:count]
    chosen = chosen[weights[chosen] > 0]
    held = sum_by(np.delete(labels, chosen), np.delete(weights, chosen), k)
    costs = (rdists_to(centers, rows.points[chosen]) * weights[chosen, None]).ravel()
    once = sparse.kron(sparse.eye(len(chosen)), np.ones((1, k)))
    loads = sparse.kron(weights[chosen][None] / band.high, sparse.eye(k))
    low, high = ((end - held) / band.high for end in (band.low, band.high))
    found = milp(
        costs / (costs.max() or 1),
        integrality=1,
        bounds=Bounds(0, 1),
        constraints=[LinearConstraint(once, 1, 1), LinearConstraint(loads, low, high)],
        options={"node_limit": MOST_BRANCHES, "mip_rel_gap": 1e-9},
    )
    if found.x is not None:
        labels = labels.copy()
        labels[chosen] = found.x.reshape(-1, k).argmax(axis=1)
    return labels
