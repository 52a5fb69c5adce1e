"""`compare`: several methods on the same rows, every labelling scored by the same functions."""

from dataclasses import dataclass, replace
from typing import Any

import pandas as pd

from mstcluster import watch
from mstcluster.algorithms.fit import describe_labels
from mstcluster.errors import UserError
from mstcluster.methods import ALGORITHMS, MEANLESS_METRICS, SEEDINGS, is_random, resolve
from mstcluster.scores.agreement import agreement
from mstcluster.scores.error import tally
from mstcluster.scores.silhouette import silhouette
from mstcluster.seeding.seeds import sample_for
from mstcluster.settings import Method
from mstcluster.workflows.cluster import run_method
from mstcluster.workflows.load import Loaded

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


@dataclass(frozen=True)
class Comparison:
    loaded: Loaded
    k: int
    table: pd.DataFrame  # a row for each method: means over its runs, their range, or an error
    best: dict[str, list[str]]  # by score
    error_score: str  # the one that suits the metric
    criterion: str
    winners: list[Method]
    silhouette_is_estimate: bool


def compare(loaded: Loaded, k: int, entries: dict[str, dict[str, Any]], runs: int) -> Comparison:
    """`entries` holds each method's options, under the name that the user gave it."""
    dataset = loaded.dataset
    # A K that no method can reach is an error, not a table of them.
    sample_for(dataset, k, Method())
    methods: dict[str, Method] = {}
    rows = []
    for name, options in watch.track(entries.items(), "Comparing"):
        try:
            method = resolve(options, dataset.metric.name)
            if method.name not in methods:
                methods[method.name] = method
                rows.append(_summarise(loaded, k, method, runs if is_random(method) else 1))
        except UserError as error:
            rows.append({"method": name, "error": str(error)})
    table = pd.DataFrame(rows)
    if "sse" not in table:
        raise UserError(f"No method could run. {rows[0]['error']}")
    table["error"] = table.get("error")
    best = {score: _best(table, score, k) for score in TIES if score in table}
    error_score = "total_distance" if dataset.metric.name in MEANLESS_METRICS else "sse"
    criterion = next(
        (score for score in ("ari", error_score, "silhouette") if best.get(score)), "seconds"
    )
    winners = [methods[name] for name in best[criterion]]
    return Comparison(
        loaded,
        k,
        table.drop(columns="estimate"),
        best,
        error_score,
        criterion,
        winners,
        bool(table["estimate"].any()),
    )


def _summarise(loaded: Loaded, k: int, method: Method, runs: int) -> dict[str, Any]:
    states = range(method.random_state, method.random_state + runs)
    scores = pd.DataFrame(
        [_trial(loaded, k, replace(method, random_state=s)) for s in states], dtype=float
    )
    ranges = {
        f"{score}_{end}": scores[score].agg(end)
        for score in ("sse", "total_distance")
        for end in ("min", "max")
    }
    return {"method": method.name, "runs": runs, **scores.mean(), **ranges}


def _trial(loaded: Loaded, k: int, method: Method) -> dict[str, float | None]:
    for entry in filter(None, [ALGORITHMS[method.algorithm], SEEDINGS.get(method.init or "")]):
        entry.load()
    fresh = replace(loaded.dataset, drawn=None)  # every method pays for its own sample
    started, counted = watch.clock(), watch.distances_counted()
    _, fit, _ = run_method(fresh, k, method)
    seconds, evaluations = watch.clock() - started, watch.distances_counted() - counted
    with watch.stage("score"):
        errors = tally(fresh, fit.labels, describe_labels(fresh, fit.labels[0])[0])
        shape = silhouette(loaded.dataset, fit.labels)
        return {
            "k": len(fit.centers),
            "sse": errors.sse,
            "total_distance": errors.total_distance,
            "silhouette": shape.value,
            "estimate": shape.is_estimate,
            **({"ari": agreement(fresh, fit.labels, loaded.truth)} if loaded.truth else {}),
            "iterations": fit.iterations,
            "distance_evaluations": evaluations,
            "seconds": seconds,
        }


def _best(table: pd.DataFrame, score: str, k: int) -> list[str]:
    """More clusters always lower the error, so only labellings with K of them compete on it."""
    entrants = table[table["k"] == k] if score in ("sse", "total_distance") else table
    values = entrants[score] * (-1 if score in HIGHER_IS_BETTER else 1)
    relative, absolute = TIES[score]
    return entrants["method"][
        values <= values.min() + relative * abs(values.min()) + absolute
    ].tolist()
