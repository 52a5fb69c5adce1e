"""`predict`: label new rows with a saved model."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from mstcluster import watch
from mstcluster.algorithms.kmeans import label_partition
from mstcluster.arrays import Ints
from mstcluster.data.dataset import apply_preparation
from mstcluster.data.survey import open_input
from mstcluster.engines.engine import Parts
from mstcluster.settings import Columns
from mstcluster.workflows.load import Job, Loaded, require_free_names
from mstcluster.workflows.model import Model


@dataclass(frozen=True)
class Prediction:
    loaded: Loaded
    model: Model
    labels: Parts
    sizes: Ints


def predict(job: Job, model: Model, added: Columns | None = None) -> Prediction:
    with watch.stage("read"):
        source = open_input(job.engine, job.sources, job.reading, lambda _: {})
        if added:
            require_free_names(source, added)
        dataset = apply_preparation(source, model.preparation)
    with watch.stage("fit"):
        labels = job.engine.keep(
            "Labelling", partial(label_partition, model.centers, dataset.metric), dataset.parts
        )
        sizes = job.engine.gather(
            "Counting", partial(np.bincount, minlength=len(model.centers)), labels
        )
    return Prediction(Loaded(dataset, {}), model, labels, np.sum(sizes, axis=0))
