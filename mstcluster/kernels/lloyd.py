"""Lloyd's loop: assign, move each center to its mean, and assign again."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np

from mstcluster import watch
from mstcluster.arrays import Floats
from mstcluster.errors import TooAlikeError, option
from mstcluster.kernels.metrics import Metric
from mstcluster.kernels.totals import Totals


class Rows(Protocol):
    """What Lloyd's loop needs of the points, whether they are in memory or in partitions."""

    def follow(self, centers: Floats) -> Totals: ...

    def farthest(self, centers: Floats) -> tuple[float, ...]: ...


@dataclass(frozen=True)
class LloydEnd:
    centers: Floats
    totals: Totals  # of the assignment to these very centers
    iterations: int
    converged: bool


def lloyd(
    rows: Rows,
    centers: Floats,
    metric: Metric,
    max_iter: int,
    tol: float,
    least_shift: float = 0.0,
    step: str = "",
    goes_on: bool = False,
) -> LloydEnd:
    """Iterate from these centers. `step` names the progress bar, if the run deserves one.

    If it `goes_on`, it does not stop when it has converged, but when no label changes.
    """
    centers, totals = _assign(rows, centers)
    means, converged = metric.project(totals.means(centers)), False
    iterations = range(1, max_iter + 1)
    for iteration in watch.track(iter(iterations), step) if step else iterations:
        before, is_still = totals.sse, np.square(means - centers).sum() < least_shift
        centers, totals = _assign(rows, means)
        means = metric.project(totals.means(centers))
        converged |= bool(is_still or (tol and 0 <= before - totals.sse <= tol * totals.sse))
        # The sums are exact, so the means repeat exactly when no label has changed.
        if (converged and not goes_on) or np.array_equal(means, centers):
            return LloydEnd(centers, totals, iteration, converged=True)
    return LloydEnd(centers, totals, max_iter, converged)


def too_alike(k: int) -> TooAlikeError:
    return TooAlikeError(f"The rows are too alike to form {k} clusters. Lower {option('k')}.")


def _assign(rows: Rows, centers: Floats) -> tuple[Floats, Totals]:
    """Assign the rows. A center that gets none moves to the row that is served worst."""
    totals = rows.follow(centers)
    while not totals.weights.all():
        rdist, *point = rows.farthest(centers)
        if rdist == 0:
            raise too_alike(len(centers))
        centers = centers.copy()
        centers[totals.weights.argmin()] = point
        totals = rows.follow(centers)
    return centers, totals
