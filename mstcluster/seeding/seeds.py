"""From a dataset to K starting centers: sample, propose, polish, pick."""

from dataclasses import dataclass

import numpy as np

from mstcluster.arrays import Floats, Ints
from mstcluster.errors import UserError, option
from mstcluster.kernels.distances import Targets
from mstcluster.kernels.groups import group_means, members_of
from mstcluster.kernels.medoid import medoids_of
from mstcluster.kernels.metrics import Metric
from mstcluster.kernels.nearest import nearest_centers
from mstcluster.points.dataset import Dataset
from mstcluster.points.sample import Sample
from mstcluster.seeding.polish import EFFORTS, contenders, polish
from mstcluster.seeding.proposal import Proposal
from mstcluster.seeding.random_rows import draw_places
from mstcluster.seeding.settle import Settled, Settler
from mstcluster.settings.catalog import ALGORITHMS, SEEDINGS
from mstcluster.settings.method import Method
from mstcluster.threads import in_threads
from mstcluster.tree.build import SpanningTree
from mstcluster.wording import counted

SEARCHED_ROWS = 3000  # or 100 for each cluster
JUDGING_FACTOR = 5  # times the sample


@dataclass(frozen=True)
class Seeds:
    sample: Sample
    centers: Floats
    places: Ints | None  # in the sample, where the centers are rows
    parts: Ints  # of the sample's points
    tree: SpanningTree | None  # if it spans the sample
    cut_parts: Ints  # the parts before any polishing


def sample_for(dataset: Dataset, k: int, method: Method) -> Sample:
    sample = dataset.sample(method.rows_to_sample(k))
    if len(sample) < k and sample.is_complete:
        raise UserError(
            f"Cannot make {k:,} clusters: there {'is' if len(sample) == 1 else 'are'} only "
            f"{counted(len(sample), 'distinct row')}. Ask for {len(sample)} or fewer."
        )
    if len(sample) < k:
        raise UserError(f"{option('sample_size', len(sample))} is less than K, {k}. Raise it.")
    return sample


def choose_seeds(
    dataset: Dataset, k: int, method: Method, given: Floats | None = None, by_row: bool = False
) -> Seeds:
    """`given` centers replace the seeding. With `by_row`, ties always go to the earlier row."""
    sample, metric = sample_for(dataset, k, method), dataset.metric
    if method.cut == "gain" and not by_row:
        sample = sample.in_canonical_order()
    if given is None:
        proposal = SEEDINGS[str(method.init)].load().propose(sample, k, method, metric)
    elif ALGORITHMS[method.algorithm].centers == "rows":
        proposal = Proposal(_nearest_distinct(sample, given, metric))
    else:
        proposal = Proposal(centers=given)
    centers, places, parts = proposal.centers, proposal.places, proposal.parts
    if places is not None:
        centers = sample.points[places]
    if method.polish:
        if centers is None:
            centers = group_means(sample.points, sample.weights, np.asarray(parts))[0]
        best, *rivals = _polished(sample, centers, method, metric)
        centers, places = _pick(sample, best.labels, k, method, metric)
        if rivals and places is None and not method.sample_size:
            more = dataset.sample(JUDGING_FACTOR * len(sample)).in_canonical_order()
            centers = _settled_again(more, [best, *rivals], metric)[0].centers
        return Seeds(
            sample,
            centers,
            places,
            best.labels,
            proposal.tree,
            best.labels if parts is None else parts,
        )
    if centers is None:
        centers, places = _pick(sample, np.asarray(parts), k, method, metric)
    parts = nearest_centers(sample.points, centers, metric) if parts is None else parts
    return Seeds(sample, centers, places, parts, proposal.tree, parts)


def _polished(sample: Sample, centers: Floats, method: Method, metric: Metric) -> list[Settled]:
    """The best solution, and on a mere sample those that more rows might rank higher.

    A sample cannot show fine gains, so the search makes more moves on fewer of its rows.
    """
    effort = EFFORTS[method.effort]
    if sample.is_complete:
        return polish(Settler(sample.points, sample.weights, metric), centers, effort, False)[:1]
    few = sample if method.sample_size else sample.thinned(max(SEARCHED_ROWS, 100 * len(centers)))
    found = contenders(
        polish(Settler(few.points, few.weights, metric), centers, effort, True), len(few)
    )
    return (
        found if few is sample else contenders(_settled_again(sample, found, metric), len(sample))
    )


def _settled_again(sample: Sample, solutions: list[Settled], metric: Metric) -> list[Settled]:
    """Best first."""
    settler = Settler(sample.points, sample.weights, metric)
    settled = in_threads(lambda solution: settler.settle(solution.centers), solutions)
    return sorted(settled, key=lambda solution: solution.sse)


def _pick(
    sample: Sample, parts: Ints, k: int, method: Method, metric: Metric
) -> tuple[Floats, Ints | None]:
    if method.pick == "mean":
        return metric.project(group_means(sample.points, sample.weights, parts)[0]), None
    groups = members_of(parts, k)
    if method.pick == "medoid":
        places = medoids_of(sample.points, sample.weights, groups, metric)
    else:
        rng = np.random.default_rng(method.random_state)
        places = np.array(
            [group[draw_places(sample.weights[group], 1, rng)[0]] for group in groups]
        )
    return sample.points[places], places


def _nearest_distinct(sample: Sample, centers: Floats, metric: Metric) -> Ints:
    targets, places = Targets(sample.points, metric), np.empty(len(centers), np.int64)
    for number in range(len(centers)):
        keys = targets.keys_from(centers[number : number + 1])[0]
        keys[places[:number]] = np.inf
        places[number] = keys.argmin()
    return places
