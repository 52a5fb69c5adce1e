"""A precomputed distance matrix as points."""

import numpy as np

from mstcluster.arrays import Floats
from mstcluster.errors import UserError, option
from mstcluster.kernels.distinct import first_copies


def matrix_points(matrix: Floats) -> Floats:
    """Check a matrix, and put each row's position before it. Identical rows share a position."""
    rows, columns = matrix.shape
    if rows != columns:
        raise UserError(
            f"{option('metric', 'precomputed')} needs a square matrix, but this is "
            f"{rows:,} by {columns:,}. "
            f"Leave out other columns with {option('exclude')}, or add {option('no_header', True)}."
        )
    faults = {
        "is missing or negative": ~(matrix >= 0),
        "is not zero": np.diag(np.diag(matrix) > 1e-6 * matrix.max()),
        "differs from its mirror image": ~np.isclose(matrix, matrix.T, 1e-6, 1e-9 * matrix.max()),
    }
    for fault, where in faults.items():
        if where.any():
            row, column = np.unravel_index(where.argmax(), where.shape)
            raise UserError(
                f"The distance from row {row} to row {column} {fault}. Mend the matrix."
            )
    points = np.empty((rows, rows + 1))
    np.minimum(matrix, matrix.T, out=points[:, 1:])
    np.fill_diagonal(points[:, 1:], 0)
    points[:, 0] = 0
    points[:, 0] = first_copies(points)
    return points
