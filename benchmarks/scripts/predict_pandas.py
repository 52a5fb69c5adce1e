"""Label rows with scikit-learn, from the centers of a saved model: SOURCE TARGET MODEL."""

import json
import sys
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.metrics import pairwise_distances_argmin

source, target, path = sys.argv[1:]
model, frame = json.loads(Path(path).read_text()), pd.read_csv(source)
points = (frame.to_numpy() - model["shift"]) / model["factor"]
numbers, centers = (np.array([c[key] for c in model["clusters"]]) for key in ("cluster", "point"))
frame["cluster"] = numbers[pairwise_distances_argmin(points, centers)]
frame.to_csv(target, index=False)
