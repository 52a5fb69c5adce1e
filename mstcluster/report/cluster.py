"""The report of `cluster`."""

from collections.abc import Callable
from typing import Any

import numpy as np

from mstcluster.data.groups import Groups
from mstcluster.errors import option
from mstcluster.evidence.choice_of_k import ONE_CLOUD
from mstcluster.jobs.cluster import ClusterRun, Stability
from mstcluster.model.checks import Check
from mstcluster.report import groups
from mstcluster.report.centers import center_records
from mstcluster.report.checks import cause_of, checks_grid, checks_section
from mstcluster.report.labelled import cluster_records, clusters_grid, means_matrix
from mstcluster.report.match import match_section
from mstcluster.report.overview import overview, sampling
from mstcluster.report.value import Block, Cell, Facts, Grid, Heading, Report
from mstcluster.wording import counted, listed, number, percent

GATES = "silhouette", "size"  # the checks that are no guards, so that accepting cannot lift them


def report(runs: Groups[ClusterRun], checks: list[Check]) -> Report:
    body = heading_of(runs) + (_by_group(runs) if runs.by else _alone(runs.first))
    failed, plan = [check for check in checks if not check.passed], runs.first.plan
    if runs.by:
        body.data["notes"] = [*body.data["notes"], *filter(None, [_too_small(runs)])]
    if not failed:
        return body + checks_section(checks)
    # This is what cron mails, so the verdict and its causes come first.
    title = f"{len(failed)} of {counted(len(checks), 'check')} failed on {runs.source.survey.name}"
    causes = list(map(cause_of, failed))
    if plan.renew:
        title += ", so the model was not replaced"
    if plan.renew and any(check.name not in GATES for check in failed):
        remedy = f"If the change is real, run once with {option('accept_change', True)}."
        if plan.gates.max_move is not None:
            remedy += f" That does not lift {option('max_move')}."
        causes.append(Facts([("To accept", remedy)]))
    blocks: list[Block] = [*causes, checks_grid(checks), Heading(f"What was found: {body.title}")]
    return Report(body.data | checks_section(checks).data, [*blocks, *body.blocks], title)


def heading_of(runs: Groups[ClusterRun]) -> Report:
    """Report the title, and what was done to the data."""
    first, total = runs.first, sum(run.labelled.k for run in runs)
    lead, seeds = f"{counted(total, 'cluster')} in", first.fit.seeds
    if runs.by:
        lead = f"{counted(len(runs.members), 'group')} with {lead}"
        facts = [("Groups", _groups(runs)), ("Method", _effort(first))]
    else:
        step = "the tree is" if seeds and seeds.tree else "seeded"
        sample = sampling(seeds.sample, step) if seeds else ""
        facts = [("K", _choice(first)), ("Method", _method(first)), ("Sample", sample)]
    return overview(lead, [run.prepared for run in runs], facts, runs.source)


def scores_section(run: ClusterRun, stability: Stability | None) -> Report:
    """Report the scores, and whatever else was found of the clustering as a whole."""
    facts, data = [("Scores", _scores(run))], dict[str, Any]()
    if stability:
        if stability.is_one_cloud:
            facts.append(("Clarity", f"{ONE_CLOUD} A stable cluster here is a slice of one cloud."))
        data["one_cloud"] = stability.is_one_cloud
    if (unlimited := run.fit.facts.get("sse_without_limits")) is not None:
        rise = f", or {percent(max(run.tally.sse / unlimited - 1, 0))}" if unlimited else ""
        facts.append(
            ("Limits", f"cost {number(max(run.tally.sse - unlimited, 0), 3)} in SSE{rise}")
        )
    if run.plan.added.has_outliers:
        data["outliers"] = count = run.labelled.outliers
        share = percent(count / run.prepared.dataset.size)
        role = ", which moved no center" if run.plan.method.trim else ""
        facts.append(("Outliers", f"{counted(count, 'row')} ({share}){role}"))
    return Report(data, [Facts(facts)]) + (match_section(run.match) if run.match else Report())


def groups_grid(runs: Groups[ClusterRun], most: int = groups.MOST_LISTED) -> Grid:
    columns: dict[str, Callable[[ClusterRun], Cell]] = {
        "K": lambda run: str(run.labelled.k),
        "explained": lambda run: percent(run.explained),
    }
    if runs.first.plan.stability:
        columns["least stability"] = _least_stability
    return groups.grid(runs, columns | {"sizes": lambda run: groups.sizes(run.labelled)}, most)


def _least_stability(run: ClusterRun) -> str:
    return number(np.fmin.reduce(run.stability.by_cluster) if run.stability else None, 2)


def _alone(run: ClusterRun) -> Report:
    blocks: list[Block] = [clusters_grid(run.labelled, run.stabilities)]
    blocks += means_matrix(run.labelled)
    return Report(_data(run), blocks) + scores_section(run, run.stability)


def _by_group(runs: Groups[ClusterRun]) -> Report:
    blocks: list[Block] = [groups_grid(runs)]
    if len(runs.members) <= groups.FEW_GROUPS:
        blocks = []
        for key, run in runs.members.items():
            blocks += [Heading(runs.name_of(key)), clusters_grid(run.labelled, run.stabilities)]
            blocks += scores_section(run, run.stability).blocks
    method = runs.first.plan.method
    records = groups.records(runs, lambda run: _data(run) | scores_section(run, run.stability).data)
    return Report({"algorithm": method.algorithm, "method": method.name} | records, blocks)


def _data(run: ClusterRun) -> dict[str, Any]:
    method, fit, seeds = run.plan.method, run.fit, run.fit.seeds
    centers = center_records(run.labelled)
    described = cluster_records(run.labelled, run.stabilities)
    return {
        "k": run.labelled.k,
        **({"clear": run.choice.clear} if run.choice else {}),
        "algorithm": method.algorithm,
        "method": method.name,
        "sample_rows": len(seeds.sample) if seeds and not seeds.sample.is_complete else None,
        "sse": run.tally.sse,
        "explained_variance": run.explained,
        "total_distance": run.tally.total_distance,
        "silhouette": run.silhouette.value,
        "silhouette_is_estimate": run.silhouette.is_estimate,
        **({"ari": run.ari} if run.prepared.truth else {}),
        "iterations": fit.iterations,
        "converged": fit.converged,
        "distance_evaluations": run.fit.evaluations,
        **fit.facts,
        "clusters": [center | traits for center, traits in zip(centers, described, strict=True)],
    }


def _groups(runs: Groups[ClusterRun]) -> str:
    ks = [run.labelled.k for run in runs]
    text = f"by {listed(runs.by)}, each scaled and clustered alone."
    if runs.first.choice:
        text += f" K was chosen for each, from {min(ks)} to {max(ks)}."
    return f"{text} {_too_small(runs)}".rstrip()


def _too_small(runs: Groups[ClusterRun]) -> str:
    keys = [key for key, run in runs.members.items() if run.labelled.k < run.asked_k]
    if not keys:
        return ""
    count, names = counted(len(keys), "group"), listed(list(map(runs.name_of, keys)), 3)
    return f"{count} had too few different rows for K, and got fewer clusters: {names}."


def _effort(run: ClusterRun) -> str:
    method = run.plan.method
    if method.effort == "quick" and method.polish and not run.plan.effort:
        return f"{method.name}; a quick search in each group, unless {option('effort')} is given"
    return method.name


def _choice(run: ClusterRun) -> str:
    if not (verdict := run.choice):
        return ""
    further = f" Try elbow with a larger {option('k_max')}." if verdict.look_further else ""
    return f"{verdict.suggested}, chosen as elbow does. {verdict.reason}{further}"


def _method(run: ClusterRun) -> str:
    fit, notes = run.fit, [run.plan.method.name]
    if run.is_continued:
        notes.append("started from the matched centers, which a fresh start would have left")
    if run.plan.method.algorithm != "tree":
        state = "converged" if fit.converged else "not converged"
        notes.append(f"{state} after {counted(fit.iterations, 'iteration')}")
    if "pruned_share" in fit.facts:
        saved = percent(fit.facts["pruned_share"])
        notes.append(f"pruning saved {saved} of the distances to centers")
    if "single_row_classes" in fit.facts:  # Rank-Order calls its clusters classes
        notes.append(f"{fit.facts['single_row_classes']:,} of the classes have a single row")
    return ", ".join(notes)


def _scores(run: ClusterRun) -> str:
    silhouette, scores = run.silhouette, [f"SSE {number(run.tally.sse, 5)}"]
    if run.explained is not None:
        scores.append(f"{percent(run.explained)} of variance explained")
    if run.fit.center_rows is not None:
        scores.append(f"total distance {number(run.tally.total_distance, 5)}")
    if silhouette.value is not None:
        scores.append(
            f"silhouette {silhouette.value:.3f}{' (estimate)' if silhouette.is_estimate else ''}"
        )
    if truth := run.prepared.truth:
        scores.append(f"adjusted Rand index {number(run.ari, 3)} against {truth}")
    return ", ".join(scores)
