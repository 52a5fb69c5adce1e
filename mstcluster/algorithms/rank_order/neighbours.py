"""Each class's nearest other classes, exactly, kept up to date as classes merge and split.

Classes are as near as their closest rows. A list is known to be whole up to its *horizon*. Merging
only renames and removes entries, so a list is searched again only when too few are left below its
horizon, and then only from the rows that may have an outsider near enough to enter it.
"""

import numpy as np

from mstcluster.arrays import Flags, Floats, Ints
from mstcluster.errors import option
from mstcluster.kernels.jit import kernel
from mstcluster.kernels.kdtree import build_kdtree
from mstcluster.kernels.lanes import WIDTH
from mstcluster.kernels.list_search import (
    RUN,
    TASK_ROWS,
    Lists,
    Stream,
    boxes_of,
    enter,
    fill_lists,
)
from mstcluster.kernels.metrics import Metric
from mstcluster.resources import require_memory
from mstcluster.threads import in_threads

SPARE_ENTRIES = 23


class Neighbours:
    def __init__(self, points: Floats, metric: Metric, length: int) -> None:
        rows = np.arange(len(points))
        self.points, self.metric, self.length = points, metric, length
        shape = len(rows), min(length + SPARE_ENTRIES, len(rows))
        fix = f"Lower {option('rank_threshold')}, or use {option('algorithm', 'tree')}."
        require_memory(24 * shape[0] * shape[1], "The table of Rank-Order's neighbours", fix)
        self.lists = Lists(np.full(shape, len(rows)), np.full(shape, np.inf), np.zeros(len(rows)))
        self.horizons = np.zeros(len(rows))
        self.locality = rows if metric.is_matrix else build_kdtree(points).rows
        self._arrange(rows)
        self._refresh(rows, np.ones(len(rows), np.bool_))

    def update(self, before: Ints, merged: Ints, classes: Ints) -> Ints:
        """Follow a merge and then a split. Returns the classes whose lists have changed."""
        rows = np.arange(len(classes))
        was_split, touched = np.zeros((2, len(rows)), np.bool_)
        was_split[merged[merged != classes]] = True
        _carry_over(
            self.lists, self.horizons, before, merged, was_split, touched, np.full(len(rows), -1)
        )
        broken = was_split[merged]
        self.lists.floors[broken] = self.horizons[broken] = 0
        self.lists.classes[broken], self.lists.keys[broken] = len(rows), np.inf
        is_class = classes == rows
        count = int(is_class.sum())
        last_needed = self.lists.keys[:, max(min(self.length, count - 1), 1) - 1]
        stale = is_class & (last_needed >= self.horizons)
        if count < 0.8 * self.arranged_for:
            self._arrange(classes)
        self._refresh(classes, stale)
        return np.flatnonzero(stale | (touched & is_class))

    def _arrange(self, classes: Ints) -> None:
        """Class by class, and near classes together. An outdated order is only slower."""
        _, first_seen, inverse = np.unique(
            classes[self.locality], return_index=True, return_inverse=True
        )
        self.order = self.locality[first_seen[inverse].argsort(kind="stable")]
        self.placed, self.arranged_for = self.points[self.order], len(first_seen)
        self.runs = np.arange(0, len(classes), RUN)
        self.boxes = boxes_of(self.placed)

    def _refresh(self, classes: Ints, stale: Flags) -> None:
        lists, placed = self.lists, classes[self.order]
        low, high = (end.reduceat(placed, self.runs) for end in (np.minimum, np.maximum))
        stream = Stream(self.placed, self.order, placed, np.where(low == high, low, -1), self.boxes)
        asking = np.flatnonzero(
            (stale[classes] & (lists.floors <= lists.keys[classes, -1]))[self.order]
        )
        # A task takes whole classes, so no two threads write to one list.
        _, first, inverse = np.unique(placed[asking], return_index=True, return_inverse=True)
        asking = asking[first[inverse].argsort(kind="stable")]
        starts = np.flatnonzero(np.diff(placed[asking], prepend=-1))
        size = min(len(asking) // 8 + 4 * WIDTH, TASK_ROWS)
        cuts = np.unique(starts[starts.searchsorted(np.arange(0, len(asking), size), "right") - 1])
        tasks = np.split(asking, cuts[1:])
        in_threads(lambda chosen: fill_lists(stream, chosen, self.metric, lists), tasks)
        self.horizons[stale] = lists.keys[stale, -1]


@kernel
def _carry_over(
    lists: Lists,
    horizons: Floats,
    before: Ints,
    merged: Ints,
    was_split: Flags,
    touched: Flags,
    seen: Ints,
) -> None:
    """Rename every list's entries, and pour the lists of absorbed classes into their leaders'."""
    classes, keys, _ = lists
    nobody = len(merged)
    for a in range(nobody):
        if before[a] != a:
            continue
        leader, kept = merged[a], 0
        seen[leader] = a
        for place in range(classes.shape[1]):
            old, key = classes[a, place], keys[a, place]
            if old == nobody:
                break
            other = merged[old]
            if other == old and seen[other] != a and not (touched[a] or was_split[other]):
                seen[other], kept = a, kept + 1
                continue
            touched[a] = True
            classes[a, place], keys[a, place] = nobody, np.inf
            if was_split[other]:
                horizons[a] = min(horizons[a], key)
            elif seen[other] != a:
                at, seen[other], kept = kept, a, kept + 1
                while at and keys[a, at - 1] == key and classes[a, at - 1] > other:
                    classes[a, at], keys[a, at] = classes[a, at - 1], key
                    at -= 1
                classes[a, at], keys[a, at] = other, key
        if leader != a:  # the leader is the lower row, so its own list is done
            for place in range(kept):
                enter(lists, leader, classes[a, place], keys[a, place])
            horizons[leader] = min(horizons[leader], horizons[a], keys[leader, -1])
            touched[leader] = True
