"""Points grouped by a label: each group's members, mean and weight."""

import numpy as np

from mstcluster.arrays import Floats, Ints, sum_by
from mstcluster.threads import spans


def members_of(labels: Ints, count: int) -> list[Ints]:
    """Each label's places, in rising order."""
    order = labels.astype(np.min_scalar_type(count)).argsort(kind="stable")
    return np.split(order, np.cumsum(np.bincount(labels, minlength=count))[:-1])


def group_means(points: Floats, weights: Floats, labels: Ints) -> tuple[Floats, Floats]:
    """The mean and the weight of each label's points. No label may be unused."""
    mass, columns = sum_by(labels, weights), points.shape[1]
    sums = np.zeros(len(mass) * columns)
    for span in spans(len(points), max((1 << 17) // columns, len(mass))):
        cells = labels[span, None] * columns + np.arange(columns)
        sums += sum_by(cells.ravel(), (points[span] * weights[span, None]).ravel(), len(sums))
    return sums.reshape(-1, columns) / mass[:, None], mass
