"""Each class's nearest other classes, exactly, kept up to date as classes merge and split.

Classes are as near as their closest rows. A list is known to be whole up to its *horizon*. Merging
only renames and removes entries, so a list is searched again only when too few are left below its
horizon, and then only from the rows that may have an outsider near enough to enter it.

Ties go to the lower class, and merging lowers a class. So a list that needs entries at its very
horizon, as among categories, must also meet the rows that have just been absorbed.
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

SPARE_ENTRIES = 23  # in each list; they only put off the next search, and change no result


class Neighbours:
    def __init__(self, points: Floats, metric: Metric, length: int) -> None:
        rows = np.arange(len(points))
        self.points, self.metric, self.length = points, metric, length
        kept = min(length + SPARE_ENTRIES, len(rows))
        fix = f"Lower {option('rank_threshold')}, or use {option('algorithm', 'tree')}."
        require_memory(24 * len(rows) * kept, "The table of Rank-Order's neighbours", fix)
        self.lists = Lists.empty(len(rows), kept)
        self.horizons = np.zeros(len(rows))
        self.last_tied = np.full(len(rows), -1)  # at its horizon, a list is whole up to this class
        self.locality = rows if metric.is_matrix else build_kdtree(points).rows
        self._arrange(rows)
        self._refresh(rows, np.ones(len(rows), np.bool_))

    def update(self, before: Ints, merged: Ints, classes: Ints) -> Ints:
        """Follow a merge and then a split. Return the classes whose lists have changed."""
        rows = np.arange(len(classes))
        was_split, touched = np.zeros((2, len(rows)), np.bool_)
        was_split[merged[merged != classes]] = True
        known = (self.lists, self.horizons, self.last_tied)
        seen = np.full(len(rows), -1)
        _carry_over(*known, before, merged, was_split, touched, seen)
        broken = was_split[merged]
        self.lists.floors[broken] = self.horizons[broken] = 0
        self.last_tied[broken] = -1
        self.lists.classes[broken], self.lists.rdists[broken] = len(rows), np.inf
        is_class = classes == rows
        count = int(is_class.sum())
        needed = max(min(self.length, count - 1), 1) - 1
        rdists, others = self.lists.rdists[:, needed], self.lists.classes[:, needed]
        is_tied = is_class & (rdists == self.horizons) & (others <= self.last_tied)
        stale = is_class & (rdists >= self.horizons) & ~is_tied
        self.last_tied[~is_tied] = -1
        if count < 0.8 * self.arranged_for:
            self._arrange(classes)
        self._refresh(classes, stale)
        touched[is_tied] |= self._meet_absorbed(classes, np.flatnonzero(merged != before), is_tied)
        return np.flatnonzero(stale | (touched & is_class))

    def _arrange(self, classes: Ints) -> None:
        """Order the rows by class, with near classes together. An old order is only slower."""
        by_locality = classes[self.locality]
        _, first_seen, inverse = np.unique(by_locality, return_index=True, return_inverse=True)
        self.order = self.locality[first_seen[inverse].argsort(kind="stable")]
        self.placed, self.arranged_for = self.points[self.order], len(first_seen)
        self.runs = np.arange(0, len(classes), RUN)
        self.boxes = boxes_of(self.placed)

    def _refresh(self, classes: Ints, stale: Flags) -> None:
        lists, placed = self.lists, classes[self.order]
        low, high = (end.reduceat(placed, self.runs) for end in (np.minimum, np.maximum))
        stream = Stream(self.placed, self.order, placed, np.where(low == high, low, -1), self.boxes)
        may_enter = lists.floors <= lists.rdists[classes, -1]
        asking = np.flatnonzero((stale[classes] & may_enter)[self.order])
        # A task takes whole classes, so no two threads write to one list.
        _, first, inverse = np.unique(placed[asking], return_index=True, return_inverse=True)
        asking = asking[first[inverse].argsort(kind="stable")]
        starts = np.flatnonzero(np.diff(placed[asking], prepend=-1))
        size = min(len(asking) // 8 + 4 * WIDTH, TASK_ROWS)
        cuts = np.unique(starts[starts.searchsorted(np.arange(0, len(asking), size), "right") - 1])
        tasks = np.split(asking, cuts[1:])
        in_threads(lambda chosen: fill_lists(stream, chosen, self.metric, lists), tasks)
        self.horizons[stale] = lists.rdists[stale, -1]
        self.last_tied[stale] = lists.classes[stale, -1]

    def _meet_absorbed(self, classes: Ints, absorbed: Ints, is_tied: Flags) -> Flags:
        """Offer the absorbed rows to the tied lists, and flag the lists that this changes."""
        asking, before = np.flatnonzero(is_tied[classes]), self.lists.classes[is_tied]
        if len(asking) and len(absorbed):
            rows = np.append(absorbed[classes[absorbed].argsort(kind="stable")], asking)
            points = self.points[rows]
            boxes = boxes_of(points)[: -(-len(absorbed) // RUN)]
            stream = Stream(points, rows, classes[rows], np.full(len(boxes), -1), boxes)
            lists = self.lists._replace(floors=self.lists.floors.copy())  # these need all rows
            fill_lists(stream, np.arange(len(absorbed), len(rows)), self.metric, lists)
        is_full = is_tied & (self.lists.rdists[:, -1] <= self.horizons)
        self.last_tied[is_full] = np.minimum(self.last_tied, self.lists.classes[:, -1])[is_full]
        return (before != self.lists.classes[is_tied]).any(axis=1)


@kernel
def _carry_over(
    lists: Lists,
    horizons: Floats,
    last_tied: Ints,
    before: Ints,
    merged: Ints,
    was_split: Flags,
    touched: Flags,
    seen: Ints,
) -> None:
    """Rename every list's entries, and pour the lists of absorbed classes into their leaders'."""
    classes, rdists, _ = lists
    nobody = len(merged)
    for a in range(nobody):
        if before[a] != a:
            continue
        leader, kept = merged[a], 0
        seen[leader] = a
        for index in range(classes.shape[1]):
            old, rdist = classes[a, index], rdists[a, index]
            if old == nobody:
                break
            other = merged[old]
            if other == old and seen[other] != a and not (touched[a] or was_split[other]):
                seen[other], kept = a, kept + 1
                continue
            touched[a] = True
            classes[a, index], rdists[a, index] = nobody, np.inf
            if was_split[other]:
                if rdist <= horizons[a]:
                    horizons[a], last_tied[a] = rdist, -1
            elif seen[other] != a:
                at, seen[other], kept = kept, a, kept + 1
                while at and rdists[a, at - 1] == rdist and classes[a, at - 1] > other:
                    classes[a, at], rdists[a, at] = classes[a, at - 1], rdist
                    at -= 1
                classes[a, at], rdists[a, at] = other, rdist
        if leader != a:  # the leader is the lower row, so its own list is done
            for index in range(kept):
                enter(lists, leader, classes[a, index], rdists[a, index])
            horizons[leader] = min(horizons[leader], horizons[a], rdists[leader, -1])
            touched[leader], last_tied[leader] = True, -1
