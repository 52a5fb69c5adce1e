"""Centers arranged for the bounded search: in groups of neighbours, in single precision."""

from typing import NamedTuple

import numpy as np

from mstcluster.arrays import Floats, Ints, Singles
from mstcluster.kernels.distances import Targets
from mstcluster.kernels.metrics import EUCLIDEAN
from mstcluster.kernels.tiles import TILE_ROWS

# A bound made in double precision is loosened by this factor, far more than its rounding error.
SLACK = 1 + 1e-9
SINGLE_ROUNDING = 2.0**-24
GROUP_SIZE = 48
FEW_GROUPS, MOST_GROUPS = 8, 24  # in few columns, a bound costs nearly as much as it saves


class GroupArrays(NamedTuple):
    members: Ints  # the centers, group by group
    starts: Ints  # of each group in `members`, and one past the last
    group_of: Floats
    drift: Floats  # how far each center last moved
    group_drift: Floats  # the most that any center of a group last moved
    separations: Floats  # (groups, centers): from a center to the group's nearest one
    origin: Floats
    singles: Singles  # (centers - origin) * scale
    rounding: Floats  # how far off rounding to singles may put a distance near each center
    has_gaps: bool  # in the points


class CenterGroups:
    def __init__(self, centers: Floats, has_gaps: bool, most_groups: int = MOST_GROUPS) -> None:
        k = len(centers)
        worthwhile = min(max(FEW_GROUPS, centers.shape[1] // 2), MOST_GROUPS)
        self.count = max(1, min(round(k / GROUP_SIZE), most_groups, worthwhile))
        groups = _split(centers, np.arange(k), self.count)
        sizes, members = [len(group) for group in groups], np.concatenate(groups)
        group_of = np.empty(k)
        group_of[members] = np.repeat(np.arange(self.count), sizes)
        self.centers, self.scale = centers, 1.0
        self.arrays = GroupArrays(
            members,
            np.cumsum([0, *sizes]),
            group_of,
            drift=np.zeros(k),
            group_drift=np.zeros(self.count),
            separations=np.zeros((self.count, k)),
            origin=origin_amid(centers),
            singles=np.empty(centers.shape, np.float32),
            rounding=np.empty(k),
            has_gaps=has_gaps,
        )

    def move_to(self, centers: Floats) -> None:
        arrays = self.arrays
        members, firsts = arrays.members, arrays.starts[:-1]
        arrays.drift[:] = _norms(centers - self.centers) * SLACK
        arrays.group_drift[:] = np.maximum.reduceat(arrays.drift[members], firsts)
        offsets = centers - arrays.origin
        norms = _norms(offsets)
        self.centers, self.scale = centers, 1e6 / max(norms.max(), 1e-150)
        arrays.singles[:] = offsets * self.scale
        arrays.rounding[:] = 3 * SINGLE_ROUNDING * norms + 1e-15 / self.scale  # and underflow
        # On some of their columns alone, two centers may be nearer than their separation.
        if self.count > 1 and not arrays.has_gaps:

            def by_group(rdists: Floats, _: slice) -> Floats:
                return np.minimum.reduceat(rdists, firsts, axis=1)

            targets = Targets(centers[members], EUCLIDEAN)
            nearest = targets.map_blocks(centers, by_group, rdists=True)
            arrays.separations[:] = np.sqrt(np.concatenate(nearest).T) / SLACK


def origin_amid(points: Floats) -> Floats:
    """Return a point amid the data. Measured from there, a large offset costs no digits."""
    few = points[:: len(points) // 32 + 1]
    return np.sort(few, axis=0)[len(few) // 2]


def _norms(vectors: Floats) -> Floats:
    return np.sqrt(np.einsum("ij,ij->i", vectors, vectors))


def _split(centers: Floats, chosen: Ints, groups: int) -> list[Ints]:
    """Halve along the widest column, in whole tiles."""
    if groups == 1:
        return [chosen]
    column = centers[chosen].var(axis=0).argmax()
    ordered = chosen[centers[chosen, column].argsort(kind="stable")]
    half = groups // 2
    cut = round(len(chosen) * half / groups / TILE_ROWS) * TILE_ROWS
    return _split(centers, ordered[:cut], half) + _split(centers, ordered[cut:], groups - half)
