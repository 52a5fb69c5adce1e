"""Nearest centers of wide points, screened by a matrix product in single precision.

‖x - c‖² is ‖x‖² - 2·x·c + ‖c‖², and BLAS finds the products at twice the speed of differences. A
row whose two best centers are closer than the product's worst error is left for a full search.
"""

import numpy as np

from mstcluster import watch
from mstcluster.arrays import Floats, Ints, Singles
from mstcluster.kernels.access import item, load, store
from mstcluster.kernels.bounded_search import FAR, PANEL_ROWS, rank_center
from mstcluster.kernels.center_groups import SINGLE_ROUNDING, origin_amid
from mstcluster.kernels.jit import kernel
from mstcluster.kernels.lanes import splat, subtract
from mstcluster.threads import spans

BLOCK_ROWS = 480  # whole panels, and no power of two, whose rows would share cache sets
UNSURE = -1


class Screen:
    def __init__(self, centers: Floats) -> None:
        self.origin = origin_amid(centers)
        offsets = centers - self.origin
        self.scale = 1 / max(np.abs(offsets).max(), 1e-150)
        self.singles = (offsets * self.scale).astype(np.float32)
        sq_norms = np.einsum("ij,ij->i", self.singles, self.singles, dtype=np.float64)
        self.halves = sq_norms.astype(np.float32) / 2

    def labels(self, points: Floats) -> Ints:
        """Return each point's nearest center, or UNSURE for a near tie or a point with a gap."""
        k, width = self.singles.shape
        block = np.zeros((BLOCK_ROWS, width), np.float32)
        products = np.empty((k, BLOCK_ROWS), np.float32)
        found = np.empty((3, BLOCK_ROWS), np.float32)
        labels = np.empty(len(points), np.int64)
        radius = np.sqrt(2 * float(self.halves.max()))
        for span in spans(len(points), BLOCK_ROWS):
            rows = span.stop - span.start
            _narrow(points[span], self.origin, self.scale, block)
            with np.errstate(all="ignore"):
                _rank(np.matmul(self.singles, block.T, out=products), self.halves, found)
                lengths = np.sqrt(np.einsum("ij,ij->i", block, block))
                rounding = (width + 8) * SINGLE_ROUNDING * radius * (lengths + radius)
                error = rounding + 1e-11 * lengths**2
                labels[span] = np.where(found[1] - found[0] > 2 * error, found[2], UNSURE)[:rows]
        watch.count_distances(len(points) * k)
        return labels


@kernel
def _narrow(points: Floats, origin: Floats, scale: float, block: Singles) -> None:
    for row in range(len(points)):
        for column in range(points.shape[1]):
            block[row, column] = (points[row, column] - origin[column]) * scale


@kernel
def _rank(products: Singles, halves: Singles, found: Singles) -> None:
    """Find each row's two least values of ‖c‖²/2 - x·c, and the center c of the first."""
    rows = products.shape[1]
    for at in range(0, rows, PANEL_ROWS):
        ranking = splat(FAR), splat(FAR), splat(np.float32(0))
        for center in range(len(halves)):
            rdists = subtract(item(halves, center), load(products, center * rows + at))
            ranking = rank_center(ranking, rdists, center)
        for index in range(3):
            store(found, index * rows + at, ranking[index])
