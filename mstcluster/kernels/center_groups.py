"""Centers arranged for the bounded search, in groups of near neighbours."""

from typing import NamedTuple

import numpy as np

from mstcluster.arrays import Floats, Ints
from mstcluster.kernels.distances import Targets
from mstcluster.kernels.metrics import EUCLIDEAN
from mstcluster.kernels.tiles import TILE_ROWS

# Every bound is loosened by this factor, which is far more than its rounding error.
SLACK = 1 + 1e-9
GROUP_SIZE = 32
MOST_GROUPS = 32


class GroupArrays(NamedTuple):
    centers: Floats
    members: Ints  # the centers, group by group, in rising order within each
    starts: Ints  # of each group in `members`, and one past the last
    group_of: Floats
    drift: Floats  # how far each center last moved
    group_drift: Floats  # the most that any center of a group last moved
    gaps: Floats  # (groups, centers): from a center to the group's nearest one


class CenterGroups:
    def __init__(self, centers: Floats, most_groups: int = MOST_GROUPS) -> None:
        self.count = max(1, min(round(len(centers) / GROUP_SIZE), most_groups, MOST_GROUPS))
        groups = _split(centers, np.arange(len(centers)), self.count)
        sizes = [len(group) for group in groups]
        members = np.concatenate(groups)
        group_of = np.empty(len(centers))
        group_of[members] = np.repeat(np.arange(self.count), sizes)
        self.centers = centers.copy()
        self.arrays = GroupArrays(
            self.centers,
            members,
            np.cumsum([0, *sizes]),
            group_of,
            drift=np.zeros(len(centers)),
            group_drift=np.zeros(self.count),
            gaps=np.zeros((self.count, len(centers))),
        )

    def move_to(self, moved: Floats) -> None:
        centers, members, starts, _, drift, group_drift, gaps = self.arrays
        centers -= moved
        drift[:] = np.sqrt(np.einsum("ij,ij->i", centers, centers)) * SLACK
        group_drift[:] = np.maximum.reduceat(drift[members], starts[:-1])
        centers[:] = moved
        if self.count > 1:
            targets = Targets(centers[members], EUCLIDEAN)
            nearest = targets.map_blocks(
                centers, lambda keys, _: np.minimum.reduceat(keys, starts[:-1], axis=1), keys=True
            )
            gaps[:] = np.sqrt(np.concatenate(nearest).T) / SLACK


def _split(centers: Floats, chosen: Ints, groups: int) -> list[Ints]:
    """Halve along the widest column, in whole tiles."""
    if groups == 1:
        return [np.sort(chosen)]
    column = centers[chosen].var(axis=0).argmax()
    ordered = chosen[centers[chosen, column].argsort(kind="stable")]
    half = groups // 2
    cut = round(len(chosen) * half / groups / TILE_ROWS) * TILE_ROWS
    return _split(centers, ordered[:cut], half) + _split(centers, ordered[cut:], groups - half)
