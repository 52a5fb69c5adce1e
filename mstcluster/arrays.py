"""Names for the array types. Kernels take them C-ordered and writable, so each compiles once."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Singles = NDArray[np.float32]
Bytes = NDArray[np.uint8]
SmallInts = NDArray[np.int32]
Ints = NDArray[np.int64]
Hashes = NDArray[np.uint64]
Flags = NDArray[np.bool_]


def sum_by(labels: Ints, weights: Floats, count: int = 0) -> Floats:
    """Return the total weight under each label, for at least `count` labels."""
    return np.bincount(labels, weights, count).astype(np.float64, copy=False)


def has_gaps(points: Floats) -> bool:
    """Tell whether any value is missing, which a NaN stands for."""
    return bool(np.isnan(points.max(initial=0)))
