"""The public functions. Each checks its options before it loads the libraries that do the work."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING, Any

from mstcluster.jobs import rules
from mstcluster.library.context import Context
from mstcluster.library.keywords import keywords_of
from mstcluster.settings.jobs import accept

if TYPE_CHECKING:
    from mstcluster.library.model import Model
    from mstcluster.library.results import Clustering, Comparison, Elbow, Seeding


@keywords_of("cluster")
def cluster(data: Any, k: int | None = None, **options: Any) -> Clustering:
    """Put each row in a cluster.

    `data` is a pandas, polars or Arrow table, a NumPy array, or the path of a file or folder.

    >>> import mstcluster
    >>> result = mstcluster.cluster({"spend": [10, 12, 11, 95, 99]}, k=2)
    >>> result.labels.tolist()
    [0, 0, 0, 1, 1]
    >>> result.centers["spend"].tolist()
    [11.0, 97.0]
    """
    given, matched = accept("cluster", {"k": k, **options}), None
    if "match" in given:
        from mstcluster.library.model import as_model

        matched = as_model(given["match"])
    earlier = matched.saved if matched else None
    context = Context(data, rules.plan_cluster(given, earlier.options if earlier else None), given)

    from mstcluster.jobs import cluster as job
    from mstcluster.library.results import Clustering

    with context.starting() as origin:
        return Clustering(context, job.cluster(origin, context.plan, earlier), matched)


@keywords_of("seed")
def seed(data: Any, k: int, **options: Any) -> Seeding:
    """Find K rows that are good starting centers.

    >>> import mstcluster
    >>> mstcluster.seed({"spend": [10, 12, 11, 95, 99, 96]}, k=2).seeds["spend"].tolist()
    [11.0, 96.0]
    """
    given = accept("seed", {"k": k, **options})
    context = Context(data, rules.plan_seed(given), given)

    from mstcluster.jobs import seed as job
    from mstcluster.library.results import Seeding

    with context.starting() as origin:
        found = job.seed(origin, context.plan)
        return Seeding(context, found, found.labelled.prepared.source)


@keywords_of("elbow")
def elbow(data: Any, **options: Any) -> Elbow:
    """Find out how many clusters there are, and whether they are clear.

    >>> import mstcluster
    >>> spend = [group + n / 7 for group in (10, 50, 95) for n in range(20)]
    >>> found = mstcluster.elbow({"spend": spend})
    >>> found.suggested_k, found.clear
    (3, True)
    """
    given = accept("elbow", options)
    context = Context(data, rules.plan_elbow(given), given)

    from mstcluster.jobs import elbow as job
    from mstcluster.library.results import Elbow

    with context.starting() as origin:
        found = job.elbow(origin, context.plan)
        return Elbow(context, found, found.source)


@keywords_of("compare")
def compare(data: Any, k: int, **options: Any) -> Comparison:
    """Find out which method works best on a table.

    >>> import mstcluster
    >>> found = mstcluster.compare({"spend": [10, 12, 11, 95, 99]}, k=2, methods="kmeans,tree")
    >>> found.methods["method"].tolist()
    ['kmeans:mst:gain', 'tree:mst:sparse']
    """
    given = accept("compare", {"k": k, **options})
    context = Context(data, rules.plan_compare(given), given)

    from mstcluster.jobs import compare as job
    from mstcluster.library.results import Comparison

    with context.starting() as origin:
        found = job.compare(origin, context.plan)
        return Comparison(context, found, found.prepared.source)


def load_model(path: str | os.PathLike[str]) -> Model:
    """Open a model that this or an earlier release saved.

    >>> import mstcluster
    >>> mstcluster.cluster({"spend": [10, 12, 11, 95, 99]}, k=2).model.save("model.json")
    >>> mstcluster.load_model("model.json").predict({"spend": [90, 15]}).labels.tolist()
    [1, 0]
    """
    from mstcluster.library.model import as_model

    return as_model(path)
