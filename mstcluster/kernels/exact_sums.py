"""Sums that do not depend on the order of their terms.

Adding and then subtracting a large constant, a *rung*, rounds a term to a grid on which every
partial sum is exact. What was rounded off goes to a finer rung, and so on down a *ladder*. Threads,
partitions and row order therefore leave no trace, and a term can be taken out again exactly.
"""

import numpy as np

from mstcluster.arrays import Floats

PRECISION = 52
FINEST_RUNG = -1000  # as a power of two: near the end of the normal floats


def ladder(terms: int, largest: Floats, resolution: Floats | float) -> Floats:
    """Rungs, shaped (levels, columns), for sums of `terms` values no larger than `largest`."""
    headroom = int(terms).bit_length() + 1
    step = PRECISION - headroom
    top = np.frexp(largest)[1] + headroom
    levels = int(np.ceil((top - PRECISION - np.frexp(resolution)[1]).max() / step)) + 1
    powers = top - step * np.arange(max(levels, 2))[:, None]
    return np.ldexp(1.5, np.maximum(powers, FINEST_RUNG))


def sum_by_rungs(terms: Floats, rungs: Floats) -> Floats:
    """Sum over the last axis, one result for each rung. `terms` is used up."""
    sums = []
    for rung in rungs:
        rounded = terms + rung
        rounded -= rung
        terms -= rounded
        sums.append(rounded.sum(axis=-1))
    return np.array(sums)
