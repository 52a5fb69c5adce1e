"""The report of `cluster`."""

from dataclasses import asdict

from mstcluster.errors import option
from mstcluster.jobs.cluster import Clustering
from mstcluster.report.centers import centers_section
from mstcluster.report.checks import checks_section
from mstcluster.report.overview import overview, sampling
from mstcluster.report.value import Facts, Report
from mstcluster.wording import counted, listed, number, percent


def report(result: Clustering) -> Report:
    method, fit, seeds = result.plan.method, result.run.fit, result.run.seeds
    sample = sampling(seeds.sample, "the tree is" if seeds.tree else "seeded") if seeds else ""
    facts = [("K", _choice(result)), ("Method", _method(result)), ("Sample", sample)]
    data = {
        "k": len(result.centers),
        **({"clear": result.choice.verdict.clear} if result.choice else {}),
        "algorithm": method.algorithm,
        "method": method.name,
        "sample_rows": len(seeds.sample) if seeds and sample else None,
        "sse": result.tally.sse,
        "explained_variance": result.explained,
        "total_distance": result.tally.total_distance,
        "silhouette": result.silhouette.value,
        "silhouette_is_estimate": result.silhouette.is_estimate,
        **({"ari": result.ari} if result.prepared.truth else {}),
        "iterations": fit.iterations,
        "converged": fit.converged,
        "distance_evaluations": result.run.evaluations,
        **fit.facts,
    }
    return (
        overview(f"{counted(len(result.centers), 'cluster')} in", result.prepared, facts)
        + Report(data)
        + centers_section(result.centers, result.prepared.dataset, "cluster")
        + Report(
            {"match": asdict(result.match)} if result.match else {},
            [Facts([("Scores", _scores(result)), *_match(result)])],
        )
        + checks_section(result.checks, number)
    )


def _choice(result: Clustering) -> str:
    if not result.choice:
        return ""
    verdict = result.choice.verdict
    further = f" Try elbow with a larger {option('k_max')}." if verdict.look_further else ""
    return f"{verdict.suggested}, chosen as elbow does. {verdict.reason}{further}"


def _method(result: Clustering) -> str:
    fit, notes = result.run.fit, [result.plan.method.name]
    if result.plan.method.algorithm != "tree":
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
    if result.run.fit.center_rows is not None:
        scores.append(f"total distance {number(result.tally.total_distance, 5)}")
    if shape.value is not None:
        scores.append(f"silhouette {shape.value:.3f}{' (estimate)' if shape.is_estimate else ''}")
    if truth := result.prepared.truth:
        scores.append(f"adjusted Rand index {number(result.ari, 3)} against {truth}")
    return ", ".join(scores)


def _match(result: Clustering) -> list[tuple[str, str]]:
    if not (match := result.match):
        return []
    farthest_first = sorted(match.moved.items(), key=lambda pair: -pair[1])
    moves = [f"{cluster} by {number(length, 2)}" for cluster, length in farthest_first]
    return [
        ("Moved", listed(moves, 100)),
        ("New", listed(list(map(str, match.new)))),
        ("Gone", listed(list(map(str, match.gone)))),
    ]
