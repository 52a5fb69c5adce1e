"""Slow, obvious versions of the algorithms, on full distance matrices."""

from itertools import combinations

import numpy as np
from scipy.sparse.csgraph import connected_components


def spanning_tree(matrix):
    part = list(range(len(matrix)))
    edges = []
    for length, a, b in sorted((matrix[a, b], a, b) for a, b in combinations(range(len(part)), 2)):
        if part[a] != part[b]:
            part = [part[a] if p == part[b] else p for p in part]
            edges.append((a, b, length))
    return edges


def parts_of(count, edges):
    graph = np.zeros((count, count))
    for a, b, *_ in edges:
        graph[a, b] = 1
    return connected_components(graph, directed=False)[1]


def sse(points, weights, labels):
    total = 0
    for label in set(labels):
        own, mass = points[labels == label], weights[labels == label]
        total += mass @ ((own - np.average(own, axis=0, weights=mass)) ** 2).sum(axis=1)
    return total


def gain_cut(points, weights, edges, pieces):
    edges = list(edges)
    for _ in range(pieces - 1):
        without = [[other for other in edges if other != edge] for edge in edges]
        edges = min(without, key=lambda kept: sse(points, weights, parts_of(len(points), kept)))
    return parts_of(len(points), edges)


def ward(points, weights, k):
    labels = np.arange(len(points))
    while len(set(labels)) > k:
        merged = [np.where(labels == b, a, labels) for a, b in combinations(sorted(set(labels)), 2)]
        labels = min(merged, key=lambda option: sse(points, weights, option))
    return labels


def genie(weights, edges, k, limit):
    labels, unused = np.arange(len(weights)), list(edges)
    while len(set(labels)) > k:
        size = np.bincount(labels, weights)
        sizes = size[size > 0]
        gaps = sum(abs(a - b) for a, b in combinations(sizes, 2))
        edge = unused[0]
        if gaps > limit * sizes.sum() * (len(sizes) - 1):
            edge = next(e for e in unused if min(size[labels[list(e[:2])]]) == sizes.min())
        unused.remove(edge)
        labels[labels == labels[edge[1]]] = labels[edge[0]]
    return labels


def nearest(points, centers):
    return ((points[:, None] - centers) ** 2).sum(axis=2).argmin(axis=1)


def first_least(values):
    return int(np.flatnonzero(values <= values.min() * (1 + 1e-12))[0])


def alternate(matrix, medoids):
    """Medoid updates with no pruning."""
    while True:
        labels = matrix[:, medoids].argmin(axis=1)
        groups = [np.flatnonzero(labels == n) for n in range(len(medoids))]
        updated = [g[first_least(matrix[np.ix_(g, g)].sum(axis=1))] for g in groups]
        if updated == list(medoids):
            return labels, updated
        medoids = updated


def variance_distance_seeds(matrix, k):
    radius = matrix.sum() / (len(matrix) * (len(matrix) - 1))
    density = (matrix <= radius).sum(axis=1)
    candidates = np.flatnonzero(density >= density.mean())
    chosen = [candidates[first_least(matrix[candidates].var(axis=1))]]
    while len(chosen) < k:
        chosen.append(candidates[matrix[np.ix_(candidates, chosen)].min(axis=1).argmax()])
    return chosen


def total_distance(matrix, weights, medoids):
    return weights @ matrix[:, medoids].min(axis=1)


def swap_changes(matrix, weights, medoids, candidate):
    swapped = ([*medoids[:n], candidate, *medoids[n + 1 :]] for n in range(len(medoids)))
    now = total_distance(matrix, weights, medoids)
    return np.array([total_distance(matrix, weights, option) - now for option in swapped])


def rank_order(matrix, threshold=14, low=None, high=np.inf, split=True):
    spacing = np.sort(matrix, axis=1)[:, 1:10].mean(axis=1)
    classes = [[row] for row in range(len(matrix))]
    while True:
        before = len(classes)
        classes = _merge(matrix, classes, spacing, threshold)
        if split:
            classes = sorted(p for c in classes for p in _split(matrix, c, spacing, low, high))
        if len(classes) >= before:
            return np.array(
                [n for _, n in sorted((r, n) for n, c in enumerate(classes) for r in c)]
            )


def _merge(matrix, classes, spacing, threshold):
    d = np.array([[matrix[np.ix_(a, b)].min() for b in classes] for a in classes])
    f = d.argsort(axis=1, kind="stable")
    rank = f.argsort(axis=1)
    pairs = []
    for a, b in combinations(range(len(classes)), 2):
        both = rank[b, f[a, : rank[a, b] + 1]].sum() + rank[a, f[b, : rank[b, a] + 1]].sum()
        near = d[a, b] < spacing[classes[a] + classes[b]].mean()
        if near and both / min(rank[a, b], rank[b, a]) < threshold:
            pairs.append((a, b))
    parts = parts_of(len(classes), pairs)
    groups = (np.flatnonzero(parts == part) for part in set(parts))
    return sorted(sorted(row for n in group for row in classes[n]) for group in groups)


def _split(matrix, rows, spacing, low, high):
    if len(rows) == 1:
        return [rows]
    inner = matrix[np.ix_(rows, rows)]
    mean = inner.sum() / (len(rows) * (len(rows) - 1))
    cohesion = min(max(mean, spacing[rows].mean() if low is None else low), high)
    parts = connected_components(inner < cohesion, directed=False)[1]
    return [np.array(rows)[parts == part].tolist() for part in set(parts)]
