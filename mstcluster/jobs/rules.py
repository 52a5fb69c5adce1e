"""Every default that depends on another option, and the plan of each job.

This loads no heavy library, so a usage error is instant.
"""

import math
from dataclasses import dataclass, field, replace

from mstcluster.errors import UserError, option
from mstcluster.jobs.refusals import (
    refuse_beside_groups,
    refuse_distortion,
    refuse_ignored,
    refuse_limits,
    refuse_twin_columns,
    refuse_unsound,
)
from mstcluster.settings.catalog import ALGORITHMS, CUTS, METRIC_INFO, SEEDINGS, MetricInfo
from mstcluster.settings.declare import Given, belonging_to, build
from mstcluster.settings.inputs import Features, Reading, Running
from mstcluster.settings.limits import ALL_ROWS
from mstcluster.settings.method import Method
from mstcluster.settings.results import Added, Gates, Limits

WITH_MEANS = (
    "kmeans,kmeans:mst:longest,variance-distance,kmeans:prim-sample,kmeans:kmeans++,"
    "kmeans:random,kmedoids"
)
WITHOUT_MEANS = (
    "kmedoids,kmedoids:mst:longest,variance-distance,kmedoids:prim-sample,kmedoids:kmeans++,"
    "kmedoids:random,clarans"
)


@dataclass(frozen=True)
class Plan:
    """A command's options, checked against each other and with every default filled in."""

    reading: Reading
    running: Running
    features: Features
    added: Added
    method: Method
    gates: Gates
    limits: Limits
    # These options belong to no group of settings.
    k: int = 0  # zero if it is to be found
    k_min: int = 1
    k_max: int | None = None
    effort: str | None = None  # None unless the user chose one
    stability: bool = False
    edges: bool = False
    renew: bool = False
    runs: int = 5
    entrants: dict[str, Given] = field(default_factory=dict)  # the options of each compared method


def plan_for(command: str, given: Given, inherited: Given | None = None) -> Plan:
    """Apply the rules of all commands, then this one's. `inherited` has the options of a model."""
    inherited = inherited or {}
    if command == "cluster":
        return _for_cluster(_plan(given, inherited), given, inherited)
    if given.get("min_rows", 0) > given.get("max_rows", math.inf):
        raise UserError(f"{option('min_rows')} is above {option('max_rows')}. Lower it.")
    plan = _plan(given, {name: inherited[name] for name in inherited.keys() & {"na", "by"}})
    own_rules = {"seed": _for_seed, "elbow": _for_elbow, "compare": _for_compare}.get(command)
    return own_rules(plan, given) if own_rules else plan


def _for_cluster(plan: Plan, given: Given, inherited: Given) -> Plan:
    metric = METRIC_INFO[plan.features.metric]
    method = method_from(_remembered(given, inherited) | belonging_to(Method, given), metric)
    if plan.k and not method.init:
        raise UserError(
            f"{option('algorithm', method.algorithm)} finds the number of clusters itself. "
            f"Remove {option('k')}."
        )
    if plan.running.uses_dask and method.algorithm != "kmeans":
        remedy = f", or {option('algorithm', 'kmeans')}" if metric.has_means else ""
        raise UserError(
            f"{option('algorithm', method.algorithm)} needs all rows in memory. "
            f"Use {option('engine', 'memory')}{remedy}."
        )
    outliers = plan.added.outliers or bool(method.trim)
    plan = replace(plan, method=method, added=replace(plan.added, outliers=outliers))
    refuse_twin_columns(plan.added, bool(plan.added.names))
    refuse_limits(method, plan.running, plan.k)
    if "match" in given:
        require_model(plan, option("match"))
    elif idle := sorted(given.keys() & {"max_move", "accept_change", "renew"}):
        raise UserError(f"{option(idle[0])} has no effect without {option('match')}. Remove it.")
    if "model" in given:
        require_model(plan, "A model")
    if plan.added.has_outliers:
        require_centers(plan, option("outliers"))
    return plan


def _for_seed(plan: Plan, given: Given) -> Plan:
    chosen = belonging_to(Method, given)
    if plan.edges:
        if chosen.setdefault("sample_size", ALL_ROWS) == ALL_ROWS and plan.running.uses_dask:
            raise UserError(
                f"{option('edges')} needs all rows in memory. "
                f"Give {option('sample_size')} a number, or use {option('engine', 'memory')}."
            )
        if chosen.get("init", "mst") != "mst":
            raise UserError(
                f"{option('edges')} needs a tree, and {option('init', chosen['init'])} builds "
                f"none. Use {option('init', 'mst')}."
            )
    method = method_from(chosen, METRIC_INFO[plan.features.metric], seeds_only=True)
    return replace(plan, method=method)


def _for_elbow(plan: Plan, _: Given) -> Plan:
    if plan.k_max and plan.k_max < plan.k_min:
        raise UserError(f"{option('k_max')} is below {option('k_min')}. Raise it.")
    if not METRIC_INFO[plan.features.metric].has_means:
        raise UserError(
            f"elbow needs squared errors, which {option('metric', plan.features.metric)} lacks. "
            "Use compare at a few values of K."
        )
    return plan


def _for_compare(plan: Plan, given: Given) -> Plan:
    if plan.running.uses_dask:
        raise UserError(
            f"compare needs all rows in memory. Run it on one part, without {option('engine')}."
        )
    return replace(plan, entrants=_entrants(given, METRIC_INFO[plan.features.metric]))


def _entrants(given: Given, metric: MetricInfo) -> dict[str, Given]:
    """Return the options of each method to compare, under the name that the user gave it."""
    usual = WITH_MEANS if metric.has_means else WITHOUT_MEANS
    found = {}
    for name in ",".join(given.get("methods", [usual])).split(","):
        chosen = _parse_method(name) | belonging_to(Method, given)
        if not ALGORITHMS[chosen["algorithm"]].init:
            chosen.pop("sample_size", None)
        found[name.strip()] = chosen
    return found


def require_centers(plan: Plan, wish: str) -> None:
    if not ALGORITHMS[plan.method.algorithm].centers:
        raise UserError(
            f"{wish} needs centers, which {option('algorithm', plan.method.algorithm)} lacks. "
            f"Use {option('algorithm', 'kmeans')} or {option('algorithm', 'kmedoids')}."
        )


def require_model(plan: Plan, wish: str) -> None:
    require_centers(plan, wish)
    if METRIC_INFO[plan.features.metric].is_matrix:
        raise UserError(f"{wish} needs features, which a distance matrix lacks. Do without it.")


def method_from(given: Given, metric: MetricInfo, seeds_only: bool = False) -> Method:
    """Fill in the defaults around the options that were given, and refuse what makes no sense."""
    name = given.get("algorithm", "kmeans" if metric.has_means else "kmedoids")
    algorithm = ALGORITHMS[name]
    init = algorithm.init
    if algorithm.centers:
        init = "file" if "init_file" in given else given.get("init", init)
    cut = None
    if init == "mst":
        usual = "gain" if metric.has_means else "balanced"
        if not algorithm.centers:
            usual = "balanced" if "max_gini" in given else "sparse"
        cut = given.get("cut", usual)
    polish = given.get("polish", cut == "gain" and bool(algorithm.centers))
    by_means = algorithm.centers == "means" and (cut == "gain" or polish) and not seeds_only
    pick = given.get("pick", "mean" if by_means else "medoid")
    method = replace(Method(**given), algorithm=name, init=init, cut=cut, polish=polish, pick=pick)
    is_exact = cut != "gain" or not polish or given.keys() & {"mst", "sample_size"}
    method = replace(method, rough_tree=not is_exact, shows_tree=seeds_only)
    method = replace(method, stops_as_usual=not given.keys() & {"tol", "max_iter"})
    refuse_ignored(method, given)
    refuse_unsound(method, metric)
    return method


def _remembered(given: Given, inherited: Given) -> Given:
    """Return what still holds of a matched model's algorithm, trimming and size limits."""
    fitting = belonging_to(Method, inherited)
    if any(given[name] != inherited.get(name) for name in given.keys() & {"algorithm", "metric"}):
        return {}
    if fitting and given.keys() & {"trim", "balance", "sizes"}:
        return {"algorithm": fitting["algorithm"]}
    return fitting


def _plan(given: Given, inherited: Given) -> Plan:
    known = inherited | given
    known["na"] = tuple(dict.fromkeys([*inherited.get("na", ()), *given.get("na", ())]))
    reading = build(Reading, known)
    running = build(Running, given)
    added = build(Added, given)
    features = build(Features, known)
    if reading.no_header and reading.header_rows:
        raise UserError(
            f"{option('no_header')} and {option('header_rows')} contradict each other. Give one."
        )
    if running.scheduler and running.engine == "memory":
        raise UserError(
            f"{option('scheduler')} has no effect with {option('engine', 'memory')}. Remove one."
        )
    refuse_twin_columns(added, bool(added.names))
    if features.mixed and "columns" in given:
        raise UserError(
            f"{option('mixed')} has no effect beside {option('columns')}, which takes every "
            "column that it names. Remove one."
        )
    refuse_distortion(features, running)
    refuse_beside_groups(features, running, added)
    metric = METRIC_INFO[features.metric]
    scale = features.scale or ("auto" if metric.is_columnwise else "none")
    missing = features.missing or ("skip" if metric.has_fixed_units else "available")
    features = replace(features, scale=scale, missing=missing)
    method, gates, limits = build(Method, given), build(Gates, given), build(Limits, given)
    others = belonging_to(Plan, given)
    return Plan(reading, running, features, added, method, gates, limits, **others)


def _parse_method(name: str) -> Given:
    """Return the options that `ALGORITHM[:INIT[:CUT]]` stands for."""
    words = name.strip().lower().split(":")
    choices = {"algorithm": tuple(ALGORITHMS), "init": tuple(SEEDINGS), "cut": CUTS}
    lead = f"'{name}' in {option('methods')}"
    if len(words) > len(choices):
        raise UserError(f"{lead} is not of the form ALGORITHM[:INIT[:CUT]].")
    for word, (role, known) in zip(words, choices.items(), strict=False):
        if word not in known:
            raise UserError(f"{lead} has an unknown {role}. Choose from {', '.join(known)}.")
    return dict(zip(choices, words, strict=False))
