"""The tables of metrics, algorithms and seedings.

A new method is one module and one entry here. Modules are named as strings, and load when used.
"""

from dataclasses import dataclass
from importlib import import_module
from types import ModuleType


@dataclass(frozen=True)
class MetricInfo:
    """What the rest of the code may ask about a metric."""

    name: str
    has_means: bool = True  # a mean minimises its squared error
    is_matrix: bool = False  # the input holds distances, and rows have no coordinates
    is_geographic: bool = False
    is_angular: bool = False  # only a row's direction counts
    is_centered: bool = False  # and only after its own mean is taken off

    @property
    def has_fixed_units(self) -> bool:
        """Tell whether scaling or recoding a column would distort the distances."""
        return self.is_matrix or self.is_geographic

    @property
    def is_columnwise(self) -> bool:
        """Tell whether it adds up differences column by column, so columns need a common scale."""
        return not (self.has_fixed_units or self.is_angular)


METRIC_INFO = {
    metric.name: metric
    for metric in (
        MetricInfo("euclidean"),
        MetricInfo("manhattan", has_means=False),
        MetricInfo("cosine", is_angular=True),
        MetricInfo("correlation", is_angular=True, is_centered=True),
        MetricInfo("geo", is_geographic=True),
        MetricInfo("precomputed", has_means=False, is_matrix=True),
    )
}


@dataclass(frozen=True)
class MethodInfo:
    module: str
    options: tuple[str, ...] = ()  # the settings that it alone reads
    centers: str | None = None  # an algorithm's centers are "means" or "rows", if it has any
    init: str | None = "mst"  # an algorithm's default seeding
    random: bool = False

    def load(self) -> ModuleType:
        return import_module(f"mstcluster.{self.module}")


ALGORITHMS = {
    "kmeans": MethodInfo("algorithms.kmeans", ("max_iter", "tol", "balance", "sizes"), "means"),
    "kmedoids": MethodInfo("algorithms.kmedoids", ("max_iter",), "rows"),
    "clarans": MethodInfo(
        "algorithms.clarans", ("max_iter", "restarts", "max_tries"), "rows", random=True
    ),
    "variance-distance": MethodInfo(
        "algorithms.variance_distance", ("max_iter",), "rows", init="variance-distance"
    ),
    "rank-order": MethodInfo(
        "algorithms.rank_order", ("rank_threshold", "min_cohesion", "max_cohesion"), init=None
    ),
    "tree": MethodInfo("algorithms.tree", ("mst", "cut", "sample_size")),
}
SEEDINGS = {
    "mst": MethodInfo("seeding.mst", ("mst", "cut", "pick")),
    "variance-distance": MethodInfo("seeding.variance_distance"),
    "prim-sample": MethodInfo("seeding.prim_sample", ("draws", "max_variation"), random=True),
    "kmeans++": MethodInfo("seeding.kmeans_plus_plus", random=True),
    "random": MethodInfo("seeding.random_rows", random=True),
}
BUILDERS = ("auto", "prim", "kruskal", "boruvka")
CUTS = ("gain", "sparse", "longest", "balanced")
PICKS = ("medoid", "random", "mean")
DIALECTS = ("postgres", "duckdb", "sqlite", "bigquery", "snowflake", "spark")
