"""Options that make no sense together."""

import math
from itertools import combinations

from mstcluster.errors import UserError, option
from mstcluster.settings.catalog import ALGORITHMS, METRIC_INFO, SEEDINGS, MetricInfo
from mstcluster.settings.declare import Given
from mstcluster.settings.inputs import Features, Running
from mstcluster.settings.limits import MAX_LIMITED_CLUSTERS
from mstcluster.settings.method import Method
from mstcluster.settings.results import Added
from mstcluster.wording import quoted


def refuse_twin_columns(added: Added, are_named: bool) -> None:
    for (first, name), (second, other) in combinations(added.columns(are_named).items(), 2):
        if name == other:
            raise UserError(
                f"Two added columns would be the same, {quoted(name)}. "
                f"Give {option(first.option)} or {option(second.option)} another name."
            )


def refuse_distortion(features: Features, running: Running) -> None:
    metric, named = METRIC_INFO[features.metric], option("metric", features.metric)
    changes = {
        "scale": features.scale not in (None, "none"),
        "log": features.log,
        "categorical": features.categorical,
        "ordinal": features.ordinal,
        "mixed": features.mixed,
        "missing": features.missing == "available",
    }
    if metric.has_fixed_units and (asked := [name for name in changes if changes[name]]):
        raise UserError(f"{option(asked[0])} would distort the distances of {named}. Remove it.")
    if metric.is_matrix and (features.missing == "median" or running.uses_dask):
        raise UserError(
            f"{named} needs a whole matrix in memory. "
            f"Remove {option('missing')} and {option('engine')}."
        )


def refuse_beside_groups(features: Features, running: Running, added: Added) -> None:
    if not features.by:
        return
    if running.uses_dask:
        raise UserError(
            f"{option('by')} needs all rows in memory. Use {option('engine', 'memory')}."
        )
    if added.names:
        raise UserError(
            f"With {option('by')}, a number means another cluster in each group, so "
            f"{option('names')} cannot name it. Remove it."
        )
    if METRIC_INFO[features.metric].is_matrix:
        raise UserError(f"{option('by')} cannot split a distance matrix. Remove it.")


def refuse_limits(method: Method, running: Running, k: int) -> None:
    if not method.limits_sizes:
        return
    limit = option("sizes" if method.balance is None else "balance")
    if running.uses_dask:
        raise UserError(f"{limit} needs all rows in memory. Use {option('engine', 'memory')}.")
    if method.trim:
        raise UserError(f"{limit} counts every row, and {option('trim')} does not. Remove one.")
    if k > MAX_LIMITED_CLUSTERS:
        raise UserError(f"{limit} takes a K of at most {MAX_LIMITED_CLUSTERS:,}. Lower it.")


def refuse_ignored(method: Method, given: Given) -> None:
    algorithm = ALGORITHMS[method.algorithm]
    read = {"algorithm", "random_state", *algorithm.options}
    if algorithm.centers and method.init in SEEDINGS:
        read |= {"polish", "sample_size", "init", *SEEDINGS[method.init].options}
    elif algorithm.centers:
        read |= {"polish", "sample_size", "init_file"}
    elif given.get("init") == algorithm.init:
        read.add("init")
    if algorithm.centers:
        read.add("trim")
    if method.polish:
        read |= {"pick", "effort"}
    if method.cut == "balanced":
        read.add("max_gini")
    if ignored := sorted(given.keys() - read):
        raise UserError(
            f"{option(ignored[0])} has no effect on the method {method.name}. Remove it."
        )


def refuse_unsound(method: Method, metric: MetricInfo) -> None:
    algorithm = ALGORITHMS[method.algorithm]
    unfit = f"{option('algorithm', method.algorithm)} cannot use {option('metric', metric.name)}"
    medoids = f"Use {option('algorithm', 'kmedoids')}."
    meanless = f"needs means, which {option('metric', metric.name)} lacks."
    placeless = "needs coordinates, not a matrix."
    if not metric.has_means:
        if algorithm.centers == "means":
            raise UserError(f"{unfit}: a mean does not minimise it. {medoids}")
        if method.cut == "gain":
            raise UserError(f"{option('cut', 'gain')} {meanless} Use {option('cut', 'balanced')}.")
        if method.polish:
            raise UserError(f"{option('polish')} {meanless} Use {option('polish', False)}.")
    if metric.is_matrix:
        if method.algorithm == "variance-distance":
            raise UserError(f"{unfit}: its pruning needs the triangle inequality. {medoids}")
        if method.mst == "boruvka":
            raise UserError(f"{option('mst', 'boruvka')} {placeless} Use {option('mst', 'prim')}.")
        if method.init == "file":
            raise UserError(
                f"{option('init_file')} {placeless} Choose a seeding with {option('init')}."
            )
    if algorithm.centers == "rows" and method.pick == "mean":
        raise UserError(
            f"{option('pick', 'mean')} gives no row for {method.algorithm}. "
            f"Use {option('pick', 'medoid')}."
        )
    if (method.min_cohesion or 0) > (method.max_cohesion or math.inf):
        raise UserError(f"{option('min_cohesion')} is above {option('max_cohesion')}. Lower it.")
