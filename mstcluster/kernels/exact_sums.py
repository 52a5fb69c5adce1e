"""Sums that do not depend on the order of their terms (Demmel and Nguyen's binned summation).

Adding and then subtracting a large constant, an *extractor*, rounds a term to a grid on which every
partial sum is exact. What was rounded off goes to the next, finer *bin*. Threads, partitions and
row order therefore leave no trace, and a term can be taken out again exactly.
"""

import numpy as np

from mstcluster.arrays import Floats
from mstcluster.kernels.access import load, store
from mstcluster.kernels.jit import helper
from mstcluster.kernels.lanes import Lanes, add, subtract

PRECISION = 52
FINEST_BIN = -1000  # as a power of two: near the end of the normal floats


def bin_extractors(terms: int, largest: Floats, resolution: Floats | float) -> Floats:
    """Return an extractor for each bin and column, for sums of `terms` values up to `largest`."""
    headroom = int(terms).bit_length() + 1
    step = PRECISION - headroom
    top = np.frexp(largest)[1] + headroom
    bins = int(np.ceil((top - PRECISION - np.frexp(resolution)[1]).max() / step)) + 1
    powers = top - step * np.arange(max(bins, 2))[:, None]
    return np.ldexp(1.5, np.maximum(powers, FINEST_BIN))


def sum_by_bins(terms: Floats, extractors: Floats) -> Floats:
    """Sum over the last axis, one result for each bin. `terms` is used up."""
    sums = []
    for extractor in extractors:
        rounded = terms + extractor
        rounded -= extractor
        terms -= rounded
        sums.append(rounded.sum(axis=-1))
    return np.array(sums)


@helper
def deposit(terms: Lanes, extractor: Lanes, sums: Floats, at: int) -> Lanes:
    """Add to one bin what belongs there, and return the rest."""
    rounded = subtract(add(terms, extractor), extractor)
    store(sums, at, add(load(sums, at), rounded))
    return subtract(terms, rounded)
