"""Noticing when one column's long tail decides the clusters."""

import numpy as np

from mstcluster import watch
from mstcluster.arrays import Floats
from mstcluster.data.prepare import Prepared
from mstcluster.errors import option
from mstcluster.features.preparation import value_starts
from mstcluster.wording import quoted


def suggest_logs(prepared: Prepared, centers: Floats, weights: Floats) -> None:
    """A tail decides the result if it holds most of its column's variance and a cluster."""
    recipe, dataset = prepared.preparation, prepared.dataset
    if not dataset.metric.is_columnwise or dataset.size < 100:
        return
    moments, small = dataset.moments, weights < 0.05 * weights.sum()
    far_out = (centers[small] > moments.mean + 3 * moments.deviation).any(axis=0)
    sample = dataset.sample(5000)
    for feature, column in zip(recipe.features, value_starts(recipe.features), strict=True):
        if not far_out[column] or feature.log or feature.levels or feature.size:
            continue
        values = sample.points[:, column]
        order = values.argsort()[::-1]
        tail = order[np.cumsum(sample.weights[order]) <= 0.02 * moments.weight]
        errors = sample.weights * (values - moments.mean[column]) ** 2
        lowest = moments.extent.low[column] * recipe.factor[column] + recipe.shift[column]
        if errors[tail].sum() > 0.55 * errors.sum() and lowest >= -1e-9 * recipe.factor[column]:
            watch.warn(
                f"The long tail of {quoted(feature.name)} shapes these clusters. "
                f"Try it with {option('log')}."
            )
