"""The cheapest way to share rows among clusters whose loads are bounded.

It is a minimum-cost flow with few nodes: the clusters, and a *sink* that takes each cluster's load
within the bounds. The edge from one cluster to another is the row that is cheapest to move. Every
row starts where its cost plus the cluster's *price* is least. While some cluster has too much, the
surplus goes along a shortest path, and prices rise so that every row is still where it is cheapest
(successive shortest paths). Prices that were nearly right leave little to move.
"""

from typing import NamedTuple

import numpy as np

from mstcluster.arrays import Floats, Ints, SmallInts, sum_by
from mstcluster.kernels.jit import helper, kernel

SOLVED, IMPOSSIBLE, PAUSED = range(3)
DISTANCE, IS_DONE = range(2)
PREVIOUS, ROW = range(2)


class Shares(NamedTuple):
    amounts: Floats  # (rows, clusters)
    prices: Floats  # above zero where the upper bound binds, below where the lower one does


class Network(NamedTuple):
    """The state of the flow. Its nodes are the clusters and, last, the sink."""

    costs: Floats  # (rows, clusters)
    amounts: Floats
    members: SmallInts  # (clusters, rows): those that have an amount there
    counts: Ints
    edges: Floats  # (nodes, nodes): what a unit costs to move
    movers: Ints  # (nodes, nodes): the row that costs that
    prices: Floats
    surplus: Floats
    room: Floats  # (2, clusters): how much more, and how much less, the sink can take from each
    search: Floats  # (2, nodes): the rows DISTANCE and IS_DONE
    path: Ints  # (2, nodes): the rows PREVIOUS and ROW


def transport(
    costs: Floats, weights: Floats, low: Floats, high: Floats, prices: Floats
) -> Shares | None:
    """Share the rows at the least cost per unit of weight. Return None if the bounds are unmet."""
    (rows, k), labels = costs.shape, (costs + prices).argmin(axis=1)
    loads = sum_by(labels, weights, k)
    taken = loads_at(prices, loads, low, high)
    network = Network(
        costs=np.ascontiguousarray(costs),
        amounts=np.zeros((rows, k)),
        members=np.empty((k, rows), np.int32),
        counts=np.zeros(k, np.int64),
        edges=np.full((k + 1, k + 1), np.inf),
        movers=np.full((k + 1, k + 1), -1),
        prices=np.append(prices, 0.0),
        surplus=np.append(loads - taken, taken.sum() - loads.sum()),
        room=np.array([high - taken, taken - low]),
        search=np.empty((2, k + 1)),
        path=np.empty((2, k + 1), np.int64),
    )
    rounding, state = 1e-13 * (weights.sum() + np.abs(taken).sum()), PAUSED
    waiting = labels
    while state == PAUSED:
        state = _solve(network, waiting, weights, rounding, (1 << 28) // (k * k + rows // k) + 1)
        waiting = labels[:0]
    found = network.prices[:-1] - network.prices[-1]
    return Shares(network.amounts, found) if state == SOLVED else None


def loads_at(prices: Floats, loads: Floats, low: Floats | float, high: Floats | float) -> Floats:
    """Return the nearest loads that agree with the prices."""
    return np.where(prices > 0, high, np.where(prices < 0, low, loads.clip(low, high)))


@kernel
def _solve(network: Network, labels: Ints, weights: Floats, rounding: float, paths: int) -> int:
    """Enter the labelled rows, then send at most this many paths' worth."""
    sink, surplus, path = len(network.counts), network.surplus, network.path
    for row in range(len(labels)):
        _add(network, row, labels[row], weights[row])
    for _ in range(paths):
        for cluster in range(sink):
            network.edges[cluster, sink] = 0.0 if network.room[0, cluster] > 0 else np.inf
            network.edges[sink, cluster] = 0.0 if network.room[1, cluster] > 0 else np.inf
        end = _shortest_path(network, rounding)
        if end < 0:
            return IMPOSSIBLE if end == -1 else SOLVED
        amount, to = -surplus[end], end
        while path[PREVIOUS, to] >= 0:
            origin = _last_step(network, to)
            if sink in (origin, to):
                amount = min(amount, network.room[int(origin == sink), min(origin, to)])
            else:
                amount = min(amount, network.amounts[path[ROW, to], origin])
            to = origin
        amount = min(amount, surplus[to])
        surplus[to], surplus[end], to = surplus[to] - amount, surplus[end] + amount, end
        while path[PREVIOUS, to] >= 0:
            origin = path[PREVIOUS, to]
            if sink in (origin, to):
                network.room[int(origin == sink), min(origin, to)] -= amount
                network.room[int(to == sink), min(origin, to)] += amount
            else:
                _remove(network, path[ROW, to], origin, amount)
                _add(network, path[ROW, to], to, amount)
            to = origin
    return PAUSED


@helper
def _shortest_path(network: Network, rounding: float) -> int:
    """Find the shortage nearest to any surplus (Dijkstra). Return -1 if none, -2 if all is even."""
    edges, prices, surplus, search, path = (
        network.edges, network.prices, network.surplus, network.search, network.path,
    )  # fmt: skip
    nodes, nearest, is_short = len(prices), -1, False
    for node in range(nodes):
        search[DISTANCE, node], search[IS_DONE, node], path[PREVIOUS, node] = np.inf, 0.0, -1
        is_short |= surplus[node] < -rounding
        if surplus[node] > rounding:
            search[DISTANCE, node], nearest = 0.0, node
    if nearest < 0 or not is_short:
        return -2
    while nearest >= 0 and surplus[nearest] >= -rounding:
        here, nearest, least = nearest, -1, np.inf
        search[IS_DONE, here] = 1.0
        for node in range(nodes):
            if not search[IS_DONE, node]:
                step = max(edges[here, node] + prices[node] - prices[here], 0.0)
                if search[DISTANCE, here] + step < search[DISTANCE, node]:
                    search[DISTANCE, node] = search[DISTANCE, here] + step
                    path[PREVIOUS, node] = here
                if search[DISTANCE, node] < least:
                    nearest, least = node, search[DISTANCE, node]
    for node in range(nodes if nearest >= 0 else 0):
        prices[node] += max(search[DISTANCE, nearest] - search[DISTANCE, node], 0.0)
    return nearest


@helper
def _last_step(network: Network, to: int) -> int:
    """Note the row that the path brings here, and return where it comes from.

    A row that only passes through a cluster skips it. Otherwise the crumb of it that is there would
    limit the path, be replaced, and limit it again.
    """
    path, movers = network.path, network.movers
    origin = path[PREVIOUS, to]
    row = movers[origin, to]
    while (
        row >= 0 and path[PREVIOUS, origin] >= 0 and movers[path[PREVIOUS, origin], origin] == row
    ):
        origin = path[PREVIOUS, origin]
    path[PREVIOUS, to], path[ROW, to] = origin, row
    return origin


@helper
def _add(network: Network, row: int, cluster: int, amount: float) -> None:
    if network.amounts[row, cluster] == 0:
        network.members[cluster, network.counts[cluster]] = row
        network.counts[cluster] += 1
        for other in range(len(network.counts)):
            _offer(network, row, cluster, other)
    network.amounts[row, cluster] += amount


@helper
def _remove(network: Network, row: int, cluster: int, amount: float) -> None:
    members, counts = network.members, network.counts
    network.amounts[row, cluster] -= amount
    if network.amounts[row, cluster] > 0:
        return
    counts[cluster] -= 1
    for index in range(counts[cluster]):
        if members[cluster, index] == row:
            members[cluster, index] = members[cluster, counts[cluster]]
            break
    for other in range(len(counts)):
        if network.movers[cluster, other] == row and other != cluster:
            network.edges[cluster, other] = np.inf
            for index in range(counts[cluster]):
                _offer(network, members[cluster, index], cluster, other)


@helper
def _offer(network: Network, row: int, cluster: int, other: int) -> None:
    cost = network.costs[row, other] - network.costs[row, cluster]
    if cost < network.edges[cluster, other]:
        network.edges[cluster, other], network.movers[cluster, other] = cost, row
