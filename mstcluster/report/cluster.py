"""The report of `cluster`."""

from collections.abc import Callable
from operator import or_
from typing import Any

import numpy as np

from mstcluster.arrays import Floats
from mstcluster.data.groups import Groups
from mstcluster.describe.outliers import count_outliers
from mstcluster.errors import option
from mstcluster.evidence.choice_of_k import ONE_CLOUD
from mstcluster.jobs.cluster import ClusterRun
from mstcluster.model.checks import Check
from mstcluster.model.numbering import in_words
from mstcluster.report import groups
from mstcluster.report.checks import checks_section
from mstcluster.report.overview import overview, sampling
from mstcluster.report.segments import MOST_CLUSTERS, Segments
from mstcluster.report.value import Block, Cell, Facts, Grid, Heading, Report
from mstcluster.wording import counted, listed, number, percent, shortened

GATES = "silhouette", "size"  # the other checks guard a model


def report(results: Groups[ClusterRun], checks: list[Check]) -> Report:
    found = _by_group(results) if results.by else _alone(results.first)
    failed, plan = [check for check in checks if not check.passed], results.first.plan
    if not failed:
        return found + checks_section(checks)
    # This is what cron mails, so the verdict and its causes come first.
    title = (
        f"{len(failed)} of {counted(len(checks), 'check')} failed on {results.source.survey.name}"
    )
    table, *causes = checks_section(checks).blocks
    if plan.renew:
        title += ", so the model was not replaced"
    if plan.renew and any(check.name not in GATES for check in failed):
        remedy = f"If the change is real, run once with {option('accept_change', True)}."
        if plan.gates.max_move is not None:
            remedy += f" That does not lift {option('max_move')}."
        causes.append(Facts([("To accept", remedy)]))
    blocks = [*causes, table, Heading(f"What was found: {found.title}"), *found.blocks]
    return Report(found.data | checks_section(checks).data, blocks, title)


def segments_of(result: ClusterRun, stability: Floats | None) -> Segments:
    centers, whereabouts, more = result.centers, [], {}
    if centers.row_names:
        whereabouts = [f"around {shortened(name, 40)}" for name in centers.row_names]
    elif centers.recipe.metric.is_geographic:
        whereabouts = ["around {:.3f}, {:.3f}".format(*center) for center in centers.values]
    if centers.rows is not None and not centers.row_names:
        more["at row"] = list(map(str, centers.rows))
    if result.plan.method.limits_sizes:
        loads = result.tally.weights
        more["off equal"] = [f"{round(off, 3) + 0:+.1%}" for off in loads / loads.mean() - 1]
    return Segments(result.description, centers.names, stability, whereabouts, more)


def heading_of(results: Groups[ClusterRun]) -> Report:
    """The title, and what was done to the data."""
    first, total = results.first, sum(len(result.centers) for result in results)
    lead, seeds = f"{counted(total, 'cluster')} in", first.fit.seeds
    if results.by:
        lead = f"{counted(len(results.members), 'group')} with {lead}"
        facts = [("Groups", _groups(results)), ("Method", _effort(first))]
    else:
        sample = sampling(seeds.sample, "the tree is" if seeds.tree else "seeded") if seeds else ""
        facts = [("K", _choice(first)), ("Method", _method(first)), ("Sample", sample)]
    return overview(lead, [result.prepared for result in results], facts, results.source)


def verdict_of(result: ClusterRun, shows_stability: bool = False) -> Report:
    """The scores, and what else was found of the clustering as a whole."""
    lines = [("Scores", _scores(result))]
    data: dict[str, Any] = {}
    if shows_stability or result.plan.stability:
        if result.is_one_cloud:
            lines.append(("Clarity", f"{ONE_CLOUD} A stable cluster here is a slice of one cloud."))
        data["one_cloud"] = result.is_one_cloud
    if (free := result.fit.facts.get("sse_without_limits")) is not None:
        rise = f", or {percent(max(result.tally.sse / free - 1, 0))}" if free else ""
        lines.append(("Limits", f"cost {number(max(result.tally.sse - free, 0), 3)} in SSE{rise}"))
    if result.plan.added.outlier_name:
        fit, dataset = result.fit, result.prepared.dataset
        data["outliers"] = count = int(
            count_outliers(dataset, fit.labels, fit.centers, result.cutoffs).sum()
        )
        role = "" if fit.reach is None else ", which moved no center"
        lines.append(
            ("Outliers", f"{counted(count, 'row')} ({percent(count / dataset.size)}){role}")
        )
    return Report(data, [Facts(lines)]) + _match(result)


def groups_grid(results: Groups[ClusterRun], most: int = groups.MOST_LISTED) -> Grid:
    def sizes(result: ClusterRun) -> str:
        centers = result.centers
        return listed([f"{size:,}" for size in centers.sizes[centers.numbers.argsort()]], 6)

    columns: dict[str, Callable[[ClusterRun], Cell]] = {
        "K": lambda result: str(len(result.centers)),
        "explained": lambda result: percent(result.explained),
    }
    if results.first.plan.stability:
        columns["least stability"] = lambda result: number(np.fmin.reduce(result.stability), 2)
    return groups.grid(results, rows_of, columns | {"sizes": sizes}, most)


def rows_of(result: ClusterRun) -> int:
    return result.prepared.dataset.size


def _alone(result: ClusterRun) -> Report:
    segments = segments_of(result, result.asked_stability)
    alone = Groups(result.prepared.source, (), {(): result})
    return (
        heading_of(alone)
        + Report(_data(result), [segments.grid(), *segments.means()])
        + verdict_of(result)
    )


def _by_group(results: Groups[ClusterRun]) -> Report:
    def record(result: ClusterRun) -> dict[str, Any]:
        return groups.counts(result.prepared) | _data(result) | verdict_of(result).data

    found, method = heading_of(results), results.first.plan.method
    blocks: list[Block] = [groups_grid(results)]
    if len(results.members) <= groups.FEW_GROUPS:
        blocks = []
        for key, result in results.members.items():
            grid = segments_of(result, result.asked_stability).grid()
            blocks += [Heading(results.name_of(key)), grid, *verdict_of(result).blocks]
    data = {
        "notes": [*found.data["notes"], *filter(None, [_too_small(results)])],
        "algorithm": method.algorithm,
        "method": method.name,
        "by": results.by,
        "groups": groups.records(results, record),
    }
    return found + Report(data, blocks)


def _data(result: ClusterRun) -> dict[str, Any]:
    method, fit, seeds = result.plan.method, result.fit, result.fit.seeds
    described = segments_of(result, result.asked_stability).records()
    return {
        "k": len(result.centers),
        **({"clear": result.choice.verdict.clear} if result.choice else {}),
        "algorithm": method.algorithm,
        "method": method.name,
        "sample_rows": len(seeds.sample) if seeds and not seeds.sample.is_complete else None,
        "sse": result.tally.sse,
        "explained_variance": result.explained,
        "total_distance": result.tally.total_distance,
        "silhouette": result.silhouette.value,
        "silhouette_is_estimate": result.silhouette.is_estimate,
        **({"ari": result.ari} if result.prepared.truth else {}),
        "iterations": fit.iterations,
        "converged": fit.converged,
        "distance_evaluations": result.fit.evaluations,
        **fit.facts,
        "clusters": list(map(or_, result.centers.records(), described)),
    }


def _groups(results: Groups[ClusterRun]) -> str:
    ks = [len(result.centers) for result in results]
    sentences = [
        f"by {listed(results.by)}, each scaled and clustered alone.",
        f"K was chosen for each, from {min(ks)} to {max(ks)}." if results.first.choice else "",
        _too_small(results),
    ]
    return " ".join(filter(None, sentences))


def _too_small(results: Groups[ClusterRun]) -> str:
    keys = [key for key, result in results.members.items() if len(result.centers) < result.asked_k]
    if not keys:
        return ""
    names = listed(list(map(results.name_of, keys)), 3)
    return (
        f"{counted(len(keys), 'group')} had too few different rows for K, and got fewer clusters: "
        f"{names}."
    )


def _effort(result: ClusterRun) -> str:
    method = result.plan.method
    is_lowered = method.effort == "quick" and method.polish and not result.plan.effort
    return method.name + (
        f"; a quick search in each group, unless {option('effort')} is given" if is_lowered else ""
    )


def _choice(result: ClusterRun) -> str:
    if not result.choice:
        return ""
    verdict = result.choice.verdict
    further = f" Try elbow with a larger {option('k_max')}." if verdict.look_further else ""
    return f"{verdict.suggested}, chosen as elbow does. {verdict.reason}{further}"


def _method(result: ClusterRun) -> str:
    fit, notes = result.fit, [result.plan.method.name]
    if result.is_continued:
        notes.append("started from the matched centers, which a fresh start would have left")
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


def _scores(result: ClusterRun) -> str:
    shape, scores = result.silhouette, [f"SSE {number(result.tally.sse, 5)}"]
    if result.explained is not None:
        scores.append(f"{percent(result.explained)} of variance explained")
    if result.fit.center_rows is not None:
        scores.append(f"total distance {number(result.tally.total_distance, 5)}")
    if shape.value is not None:
        scores.append(f"silhouette {shape.value:.3f}{' (estimate)' if shape.is_estimate else ''}")
    if truth := result.prepared.truth:
        scores.append(f"adjusted Rand index {number(result.ari, 3)} against {truth}")
    return ", ".join(scores)


def _match(result: ClusterRun) -> Report:
    if not (match := result.match):
        return Report()
    data = {
        "moved": {
            move.cluster: move.length for move in sorted(match.moves, key=lambda m: m.cluster)
        },
        "moves": [
            {
                "cluster": move.cluster,
                "deviations": move.deviations,
                "columns": [
                    {"column": c.column, "before": c.before, "after": c.after} for c in move.changes
                ],
            }
            for move in match.moves
        ],
        "new": match.new,
        "gone": match.gone,
    }
    rows = [
        [str(m.cluster), f"{m.deviations:.2f}", in_words(m)] for m in match.moves[:MOST_CLUSTERS]
    ]
    is_treated = any(change.treated for move in match.moves for change in move.changes)
    caveat = "The center of a capped or log-scaled column is not its mean." if is_treated else ""
    grid = Grid(
        ["cluster", "moved", "where its center went"],
        rows,
        [2],
        f"Moves are in standard deviations. {caveat}".rstrip(),
    )
    changes = [
        (label, listed(list(map(str, numbers))))
        for label, numbers in (("New", match.new), ("Gone", match.gone))
    ]
    return Report({"match": data}, [grid, *([Facts(changes)] if match.new or match.gone else [])])
