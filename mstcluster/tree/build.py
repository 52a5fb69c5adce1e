"""The exact minimum spanning tree of distinct points, by whichever builder suits them."""

from dataclasses import dataclass
from importlib import import_module

from mstcluster import watch
from mstcluster.arrays import Floats
from mstcluster.errors import option
from mstcluster.kernels.metrics import Metric
from mstcluster.tree.edges import Edges, blank_edges

BORUVKA_COLUMNS = 16  # beyond this a k-d tree prunes too little
ALWAYS_PRUNED_COLUMNS = 10  # up to here it prunes well even in a shapeless cloud


@dataclass(frozen=True)
class SpanningTree:
    edges: Edges
    lengths: Floats
    builder: str
    seconds: float


def spanning_tree(points: Floats, metric: Metric, builder: str = "auto") -> SpanningTree:
    rows, columns = points.shape
    if builder == "auto":
        builder = choose_builder(rows, columns, metric)
    if builder != "boruvka" or columns > ALWAYS_PRUNED_COLUMNS:
        faster = f"{option('mst', 'boruvka')} or a" if columns <= ALWAYS_PRUNED_COLUMNS else "A"
        watch.warn_if_slow(
            f"The tree of {rows:,} rows by {builder}",
            rows**2 / 2,
            1 if metric.is_matrix else columns,
            f"{faster} smaller {option('sample_size')} is faster.",
        )
    build = import_module(f"mstcluster.tree.{builder}").build
    started = watch.clock()
    edges = build(points, metric) if rows > 1 else blank_edges(0)
    lengths = metric.lengths(edges.rdists.copy())
    return SpanningTree(edges, lengths, builder, watch.clock() - started)


def choose_builder(rows: int, columns: int, metric: Metric) -> str:
    """Choose the fastest builder, by the times in the `builders` benchmark."""
    if metric.is_matrix or (rows <= 3000 and rows * columns <= 100_000):
        return "prim"
    return "boruvka" if columns <= BORUVKA_COLUMNS else "kruskal"
