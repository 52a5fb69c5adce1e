"""Points grouped by a label: each group's members, mean and weight."""

import numpy as np

from mstcluster.arrays import Floats, Ints, sum_by
from mstcluster.kernels.jit import kernel


def members_of(labels: Ints, count: int) -> list[Ints]:
    """Return the indices that have each label, in rising order."""
    order = labels.astype(np.min_scalar_type(count)).argsort(kind="stable")
    return np.split(order, np.cumsum(np.bincount(labels, minlength=count))[:-1])


def group_means(points: Floats, weights: Floats, labels: Ints) -> tuple[Floats, Floats]:
    """Return the mean and the weight of each label's points. No label may be unused."""
    mass = sum_by(labels, weights)
    sums = np.zeros((len(mass), points.shape[1]))
    _add_rows(points, weights, labels, sums)
    return sums / mass[:, None], mass


@kernel
def _add_rows(points: Floats, weights: Floats, labels: Ints, sums: Floats) -> None:
    for row in range(len(points)):
        label, weight = labels[row], weights[row]
        for column in range(points.shape[1]):
            sums[label, column] += points[row, column] * weight
