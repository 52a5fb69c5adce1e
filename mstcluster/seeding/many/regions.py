"""Pieces of a large sample, from a forest: a few coarse regions, and one exact tree in each."""

from dataclasses import dataclass

import numpy as np

from mstcluster.arrays import Floats, Ints, sum_by
from mstcluster.kernels.distances import paired_rdists
from mstcluster.kernels.groups import group_means, members_of
from mstcluster.kernels.metrics import Metric
from mstcluster.kernels.nearest import nearest_centers
from mstcluster.points.sample import Sample
from mstcluster.seeding.mst import rough_pieces
from mstcluster.seeding.settle import Settler
from mstcluster.threads import in_threads
from mstcluster.tree.build import spanning_tree
from mstcluster.tree.gain_cut import gain_cut

# Our own choices. The `many-centers` benchmark measures what they give.
PIECES_A_REGION, ROWS_A_REGION = 40, 60  # the rows are those that find the regions
POWER = 0.8  # a region's share of the pieces follows this power of its SSE


@dataclass(frozen=True)
class Regions:
    centers: Floats
    pieces: Floats  # their means, region by region
    starts: Ints  # of each region among the pieces, and one past the last


def cut_forest(sample: Sample, count: int, metric: Metric) -> Regions:
    """Cut the sample into about `count` pieces, and no fewer."""
    wanted = max(count // PIECES_A_REGION, 2)
    few = sample.thinned(ROWS_A_REGION * wanted)
    starts = rough_pieces(few, wanted, wanted, metric, "quick").centers(wanted)
    centers = Settler(few.points, few.weights, metric).settle(starts, 1e-2, 5).centers
    points, weights = sample.points, sample.weights
    used, labels = np.unique(nearest_centers(points, centers, metric), return_inverse=True)
    centers, groups = centers[used], members_of(labels, len(used))
    errors = sum_by(labels, weights * paired_rdists(points, centers, labels, metric))
    shares = _shared_out(count, errors**POWER, np.bincount(labels))

    def cut(region: int) -> Floats:
        inside, mass = points[groups[region]], weights[groups[region]]
        pieces = gain_cut(inside, mass, spanning_tree(inside, metric).edges, shares[region])
        return group_means(inside, mass, pieces)[0]

    pieces = np.concatenate(in_threads(cut, range(len(used))))
    return Regions(centers, metric.project(pieces), np.append(0, np.cumsum(shares)))


def _shared_out(count: int, claims: Floats, rows: Ints) -> Ints:
    """Share out pieces by the claims, with at least one for each region and at most one a row."""
    claims = claims / (claims.sum() or 1) + 1e-9
    scale = float(count)
    while (shares := np.clip(np.round(claims * scale), 1, rows)).sum() < min(count, rows.sum()):
        scale *= 1.02
    return shares.astype(np.int64)
