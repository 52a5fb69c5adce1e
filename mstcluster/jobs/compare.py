"""`compare`: several methods on the same rows, every labelling scored by the same functions."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from mstcluster import watch
from mstcluster.algorithms.fit import describe_labels
from mstcluster.algorithms.run import run_method
from mstcluster.data.prepare import Prepared, prepare
from mstcluster.data.survey import Input, Origin
from mstcluster.describe.agreement import agreement
from mstcluster.describe.error import tally
from mstcluster.describe.silhouette import silhouette
from mstcluster.errors import UserError
from mstcluster.jobs.rules import Plan, method_from
from mstcluster.seeding.seeds import sample_for
from mstcluster.settings.catalog import ALGORITHMS, SEEDINGS
from mstcluster.settings.method import Method

ERRORS = ("sse", "total_distance")
HIGHER_IS_BETTER = ("silhouette", "ari")
# Scores this close, relatively or absolutely, are a tie.
TIES = {
    "sse": (1e-4, 0),
    "total_distance": (1e-4, 0),
    "silhouette": (0, 5e-4),
    "ari": (0, 5e-4),
    "iterations": (0, 0),
    "distance_evaluations": (0, 0),
    "seconds": (0.05, 0.002),
}

Scores = dict[str, Any]  # a method's means over its runs and their range, or its error


@dataclass(frozen=True)
class CompareRun:
    plan: Plan
    prepared: Prepared
    k: int
    entries: list[Scores]  # all with the same keys
    best: dict[str, list[str]]  # by score
    error_score: str  # the one that suits the metric
    criterion: str
    winners: list[Method]
    silhouette_is_estimate: bool

    @property
    def source(self) -> Input:
        return self.prepared.source


def compare(origin: Origin, plan: Plan) -> CompareRun:
    prepared = prepare(origin, plan.features, plan.method.random_state).first
    k = plan.k
    metric = prepared.dataset.metric
    # A K that no method can reach is one error.
    sample_for(prepared.dataset, k, Method().rows_to_sample(k))
    methods: dict[str, Method] = {}
    entries = []
    for name, given in watch.track(plan.entrants.items(), "Comparing"):
        try:
            method = method_from(given, metric)
            if method.name not in methods:
                methods[method.name] = method
                runs = plan.runs if method.is_random else 1
                entries.append(_summarise(prepared, k, method, runs))
        except UserError as error:
            entries.append({"method": name, "error": error.message})
    finished = [entry for entry in entries if "error" not in entry]
    if not finished:
        raise UserError(f"No method could run. {entries[0]['error']}")
    estimates = [entry.pop("estimate") for entry in finished]
    best = {score: _best(finished, score, k) for score in TIES if score in finished[0]}
    error_score = "sse" if metric.has_means else "total_distance"
    criterion = next((s for s in ("ari", error_score, "silhouette") if best.get(s)), "seconds")
    blank = dict.fromkeys([*(key for entry in entries for key in entry), "error"])
    return CompareRun(
        plan=plan,
        prepared=prepared,
        k=k,
        entries=[blank | entry for entry in entries],
        best=best,
        error_score=error_score,
        criterion=criterion,
        winners=[methods[name] for name in best[criterion]],
        silhouette_is_estimate=any(estimates),
    )


def _summarise(prepared: Prepared, k: int, method: Method, runs: int) -> Scores:
    states = range(method.random_state, method.random_state + runs)
    trials = [_trial(prepared, k, replace(method, random_state=state)) for state in states]
    entry: Scores = {"method": method.name, "runs": runs}
    for score in trials[0]:
        known = [trial[score] for trial in trials if trial[score] is not None]
        entry[score] = float(np.mean(known)) if known else None
    for score in ERRORS:
        entry[f"{score}_min"] = min(trial[score] for trial in trials)
        entry[f"{score}_max"] = max(trial[score] for trial in trials)
    return entry


def _trial(prepared: Prepared, k: int, method: Method) -> Scores:
    for entry in filter(None, [ALGORITHMS[method.algorithm], SEEDINGS.get(method.init or "")]):
        entry.load()  # off the clock
    fresh = replace(prepared.dataset, drawn=None)  # every method pays for its own sample
    started, counted = watch.clock(), watch.distances_counted()
    fit = run_method(fresh, k, method)
    seconds, evaluations = watch.clock() - started, watch.distances_counted() - counted
    with watch.stage("score"):
        errors = tally(fresh, fit.labels, describe_labels(fresh.completed(), fit.labels.whole)[0])
        shape = silhouette(prepared.dataset, fit.labels)
        return {
            "k": len(fit.centers),
            "sse": errors.sse,
            "total_distance": errors.total_distance,
            "silhouette": shape.value,
            "estimate": shape.is_estimate,
            **({"ari": agreement(prepared, fit.labels)} if prepared.truth else {}),
            "iterations": fit.iterations,
            "distance_evaluations": evaluations,
            "seconds": seconds,
        }


def _best(entries: list[Scores], score: str, k: int) -> list[str]:
    """Name the best methods by a score. Only those that found K clusters compete on the error."""
    sign = -1 if score in HIGHER_IS_BETTER else 1
    costs = {
        entry["method"]: sign * entry[score]
        for entry in entries
        if entry[score] is not None and (score not in ERRORS or entry["k"] == k)
    }
    least, (relative, absolute) = min(costs.values(), default=0), TIES[score]
    return [name for name in costs if costs[name] <= least + relative * abs(least) + absolute]
