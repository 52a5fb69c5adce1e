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
from mstcluster.seeding.polish import Polisher
from mstcluster.seeding.proposal import Proposal
from mstcluster.seeding.random_rows import draw_places
from mstcluster.settings.catalog import ALGORITHMS, SEEDINGS
from mstcluster.settings.method import Method
from mstcluster.tree.build import SpanningTree
from mstcluster.wording import counted


@dataclass(frozen=True)
class Seeds:
    sample: Sample
    centers: Floats
    places: Ints | None  # in the sample, where the centers are rows
    parts: Ints  # of the sample's points
    tree: SpanningTree | None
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
        proposal = Proposal()
    places, parts = proposal.places, proposal.parts
    if parts is None:
        centers = np.asarray(given) if places is None else sample.points[places]
        parts = nearest_centers(sample.points, centers, metric)
        if not method.polish:
            return Seeds(sample, centers, places, parts, None, parts)
    elif method.polish:
        centers = group_means(sample.points, sample.weights, parts)[0]
    cut_parts = parts
    if method.polish:
        parts = Polisher(sample.points, sample.weights, metric).polish(centers).labels
    return Seeds(sample, *_pick(sample, parts, k, method, metric), parts, proposal.tree, cut_parts)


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
