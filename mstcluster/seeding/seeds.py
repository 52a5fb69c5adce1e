"""From a dataset to K starting centers: sample, propose, polish, pick."""

from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from mstcluster.arrays import Floats, Ints
from mstcluster.errors import TooAlikeError, UserError, option
from mstcluster.kernels.assignment import Assignment
from mstcluster.kernels.distances import Targets
from mstcluster.kernels.groups import group_means, members_of
from mstcluster.kernels.lloyd import lloyd
from mstcluster.kernels.medoid import medoids_of
from mstcluster.kernels.metrics import Metric
from mstcluster.kernels.nearest import nearest_centers
from mstcluster.kernels.totals import extractors_for
from mstcluster.points.dataset import Dataset
from mstcluster.points.sample import Sample
from mstcluster.seeding.polish import EFFORTS, contenders, polish
from mstcluster.seeding.proposal import Proposal
from mstcluster.seeding.random_rows import draw_indices
from mstcluster.seeding.settle import PAIR_TERMS, Settled, Settler
from mstcluster.settings.catalog import ALGORITHMS, SEEDINGS
from mstcluster.settings.method import Method
from mstcluster.threads import in_threads
from mstcluster.tree.build import SpanningTree
from mstcluster.wording import counted

# Our own choices. The `real-tables` and `many-centers` benchmarks measure what they give.
SEARCHED_ROWS = 3000  # on which polishing searches, or 100 for each cluster
JUDGING_FACTOR = 5  # times the sample: the rows on which rival seeds are compared
MANY_CENTERS, MANY_WIDE_CENTERS, MANY_VALUES = 250, 50, 16_000  # see `are_many`
COSTLY_SWEEP = 3e8  # terms in measuring every row against every center
COMMON_GAPS = 0.05  # of the cells, from which a second way to fill them is tried
NO_PARTS = np.empty(0, np.int64)


@dataclass(frozen=True)
class Seeds:
    sample: Sample
    centers: Floats
    indices: Ints | None  # in the sample, where the centers are rows
    parts: Ints  # of the sample's points; empty where nothing needs them
    tree: SpanningTree | None = None  # if it spans the sample
    cut_parts: Ints | None = None  # the tree's parts, before any polishing
    iterations: int = 0  # over all rows, if the centers have settled there already


def sample_for(dataset: Dataset, k: int, rows: int) -> Sample:
    sample = dataset.sample(rows)
    if len(sample) < k and sample.is_complete:
        raise TooAlikeError(
            f"Cannot make {k:,} clusters: there {'is' if len(sample) == 1 else 'are'} only "
            f"{counted(len(sample), 'distinct row')}. Ask for {len(sample)} or fewer."
        )
    if len(sample) < k:
        raise UserError(f"{option('sample_size', len(sample))} is less than K, {k}. Raise it.")
    return sample


def are_many(dataset: Dataset, k: int) -> bool:
    """Tell whether measuring every row against every center is too costly to repeat."""
    columns = len(dataset.moments.mean)
    is_large = k >= MANY_CENTERS or (k >= MANY_WIDE_CENTERS and k * columns >= MANY_VALUES)
    return is_large and dataset.size * k * (columns + PAIR_TERMS) >= COSTLY_SWEEP


def choose_seeds(
    dataset: Dataset, k: int, method: Method, starts: Floats | None = None, by_row: bool = False
) -> Seeds:
    """Find K seeds, or start from given `starts`. With `by_row`, ties go to the earlier row."""
    if (
        starts is None
        and method.rough_tree
        and are_many(dataset, k)
        and (seeds := _many(dataset, k, method))
    ):
        return seeds
    sample, metric = sample_for(dataset, k, method.rows_to_sample(k)), dataset.metric
    if method.cut in ("gain", "sparse") and not by_row:
        sample = sample.in_canonical_order()
    seeds = _proposed(sample, k, method, metric, starts)
    if not method.polish:
        return seeds
    best, *rivals = _polished(sample, seeds.centers, method, metric)
    centers, indices = _pick(sample, best.labels, k, method, metric)
    if rivals and indices is None and not method.sample_size:
        more = dataset.sample(JUDGING_FACTOR * len(sample)).in_canonical_order()
        centers = _settled_again(more, [best, *rivals], metric)[0].centers
    if dataset.moments.has_gaps and starts is None and indices is None and not method.shows_tree:
        with suppress(UserError):  # the rows may be too alike for the rival
            centers = _better_with_gaps(dataset, centers, method)
    return replace(seeds, centers=centers, indices=indices, parts=best.labels)


def _better_with_gaps(dataset: Dataset, centers: Floats, method: Method) -> Floats:
    """Return these centers or a rival's, whichever fit the values that are really there better.

    Where gaps are common, any one way to fill them may mislead, so the rival fills in means.
    """
    k, metric = len(centers), dataset.metric
    sample = dataset.sample_with_gaps(method.rows_to_sample(k)).in_canonical_order()
    points, weights, gaps = sample.points, sample.weights, np.isnan(sample.points)
    if gaps.mean() < COMMON_GAPS or k == 1:
        return centers
    plain = metric.project(np.where(gaps, dataset.moments.mean, points))
    rival = choose_seeds(Dataset.of(plain, weights, metric, dataset.salt), k, method).centers
    reach = np.maximum(np.abs(plain), np.abs(np.nan_to_num(points))).max(axis=0)
    extractors = extractors_for(len(points), reach, weights.min(), weights.max(), plain)
    ends = [
        lloyd(Assignment(points, weights, extractors, c), c, metric, max_iter=100, tol=1e-4)
        for c in (centers, rival)
    ]
    return min(ends, key=lambda end: end.totals.sse).centers


def _proposed(
    sample: Sample, k: int, method: Method, metric: Metric, starts: Floats | None
) -> Seeds:
    if starts is None:
        proposal = SEEDINGS[str(method.init)].load().propose(sample, k, method, metric)
    elif ALGORITHMS[method.algorithm].centers == "rows":
        proposal = Proposal(_nearest_distinct(sample, starts, metric))
    else:
        proposal = Proposal(centers=starts)
    if (parts := proposal.parts) is not None:
        picking = replace(method, pick="mean") if method.polish else method
        centers, indices = _pick(sample, parts, k, picking, metric)
        return Seeds(sample, centers, indices, parts, proposal.tree, cut_parts=parts)
    centers = sample.points[proposal.indices] if proposal.centers is None else proposal.centers
    parts = NO_PARTS if method.polish else nearest_centers(sample.points, centers, metric)
    return Seeds(sample, centers, proposal.indices, parts)


def _many(dataset: Dataset, k: int, method: Method) -> Seeds | None:
    """Seed many centers by descent. Return None if the rows cannot keep K of them in use."""
    from mstcluster.seeding.many import SCHEDULES, descend

    schedule, metric = SCHEDULES[method.effort], dataset.metric
    sample = sample_for(dataset, k, schedule.sample_size(k)).in_canonical_order()
    descent = descend(dataset, sample, k, schedule)
    if len(descent.centers) < k:
        return None
    if method.pick == "mean" and not method.shows_tree:
        return Seeds(sample, descent.centers, None, NO_PARTS, iterations=descent.iterations)
    sample = dataset.sample(method.rows_to_sample(k)).in_canonical_order()
    settler = Settler(sample.points, sample.weights, metric)
    parts = settler.settle(descent.centers, max_iter=0).labels
    centers, indices = _pick(sample, parts, k, method, metric)
    return Seeds(sample, centers, indices, parts)


def _polished(sample: Sample, centers: Floats, method: Method, metric: Metric) -> list[Settled]:
    """Return the best solution, and on a mere sample those that more rows might rank higher.

    A sample cannot show fine gains, so the search makes more moves on fewer of its rows.
    """
    effort = EFFORTS[method.effort]
    if sample.is_complete:
        settler = Settler(sample.points, sample.weights, metric)
        return polish(settler, centers, effort, is_sample=False)[:1]
    few = sample if method.sample_size else sample.thinned(max(SEARCHED_ROWS, 100 * len(centers)))
    found = polish(Settler(few.points, few.weights, metric), centers, effort, is_sample=True)
    found = contenders(found, len(few))
    if few is sample:
        return found
    return contenders(_settled_again(sample, found, metric), len(sample))


def _settled_again(sample: Sample, solutions: list[Settled], metric: Metric) -> list[Settled]:
    """Settle each solution on another sample, and return them best first."""
    settler = Settler(sample.points, sample.weights, metric)
    settled = in_threads(lambda solution: settler.settle(solution.centers), solutions)
    return sorted(settled, key=lambda solution: solution.sse)


def _pick(
    sample: Sample, parts: Ints, k: int, method: Method, metric: Metric
) -> tuple[Floats, Ints | None]:
    if method.pick == "mean":
        return metric.project(group_means(sample.points, sample.weights, parts)[0]), None
    members = members_of(parts, k)
    if method.pick == "medoid":
        indices = medoids_of(sample.points, sample.weights, members, metric)
    else:
        rng = np.random.default_rng(method.random_state)
        indices = np.array([g[draw_indices(sample.weights[g], 1, rng)[0]] for g in members])
    return sample.points[indices], indices


def _nearest_distinct(sample: Sample, centers: Floats, metric: Metric) -> Ints:
    targets, indices = Targets(sample.points, metric), np.empty(len(centers), np.int64)
    for label in range(len(centers)):
        rdists = targets.rdists_from(centers[label : label + 1])[0]
        rdists[indices[:label]] = np.inf
        indices[label] = rdists.argmin()
    return indices
