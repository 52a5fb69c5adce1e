"""The report of `cluster`."""

from dataclasses import asdict
from typing import Any

from rich.console import Console

from mstcluster.errors import counted, listed
from mstcluster.report.centers import show_centers
from mstcluster.report.checks import checks_json, show_checks
from mstcluster.report.overview import input_facts, input_json, sampling, show_title
from mstcluster.report.terminal import number, percent, show_facts
from mstcluster.workflows.cluster import Clustering
from mstcluster.workflows.gates import Check


def summary(console: Console, result: Clustering, checks: list[Check]) -> None:
    show_title(console, f"{counted(len(result.centers), 'cluster')} in", result.loaded)
    sample = (
        sampling(result.seeds.sample, "the tree is" if result.seeds.tree else "seeded")
        if result.seeds
        else ""
    )
    facts = [("K", _choice(result)), ("Method", _method(result)), ("Sample", sample)]
    show_facts(console, input_facts(result.loaded) + facts)
    show_centers(console, result.centers, "cluster")
    show_facts(console, [("Scores", _scores(result)), *_match(result)])
    if checks:
        show_checks(console, checks, number)


def document(result: Clustering, checks: list[Check]) -> dict[str, Any]:
    fit, seeds = result.fit, result.seeds
    return input_json(result.loaded) | {
        "k": len(result.centers),
        **({"clear": result.choice.verdict.clear} if result.choice else {}),
        "algorithm": result.method.algorithm,
        "method": result.method.name,
        "sample_rows": len(seeds.sample) if seeds and not seeds.sample.is_complete else None,
        "sse": result.tally.sse,
        "explained_variance": result.explained,
        "total_distance": result.tally.total_distance,
        "silhouette": result.silhouette.value,
        "silhouette_is_estimate": result.silhouette.is_estimate,
        **({"ari": result.ari} if result.loaded.truth else {}),
        "iterations": fit.iterations,
        "converged": fit.converged,
        "distance_evaluations": result.evaluations,
        **fit.facts,
        "clusters": result.centers.records(),
        **({"match": asdict(result.match)} if result.match else {}),
        **(checks_json(checks) if checks else {}),
    }


def _choice(result: Clustering) -> str:
    if not result.choice:
        return ""
    verdict = result.choice.verdict
    further = " Try elbow with a larger --k-max." * verdict.look_further
    return f"{verdict.suggested}, chosen as elbow does. {verdict.reason}{further}"


def _method(result: Clustering) -> str:
    fit, notes = result.fit, [result.method.name]
    if result.method.algorithm != "tree":
        notes.append(
            f"{'converged' if fit.converged else 'not converged'} "
            f"after {counted(fit.iterations, 'iteration')}"
        )
    if "pruned_share" in fit.facts:
        notes.append(
            f"pruning saved {percent(fit.facts['pruned_share'])} of the distances to centers"
        )
    if "single_row_classes" in fit.facts:
        notes.append(f"{fit.facts['single_row_classes']:,} of the classes have a single row")
    return ", ".join(notes)


def _scores(result: Clustering) -> str:
    shape, scores = result.silhouette, [f"SSE {number(result.tally.sse, 5)}"]
    if result.explained is not None:
        scores.append(f"{percent(result.explained)} of variance explained")
    if result.fit.center_rows is not None:
        scores.append(f"total distance {number(result.tally.total_distance, 5)}")
    if shape.value is not None:
        scores.append(f"silhouette {shape.value:.3f}" + " (estimate)" * shape.is_estimate)
    if result.loaded.truth:
        scores.append(f"adjusted Rand index {number(result.ari, 3)} against {result.loaded.truth}")
    return ", ".join(scores)


def _match(result: Clustering) -> list[tuple[str, str]]:
    if not (match := result.match):
        return []
    farthest_first = sorted(match.moved.items(), key=lambda pair: -pair[1])
    return [
        (
            "Moved",
            listed(
                [f"{cluster} by {number(length, 2)}" for cluster, length in farthest_first], 100
            ),
        ),
        ("New", listed(list(map(str, match.new)))),
        ("Gone", listed(list(map(str, match.gone)))),
    ]
