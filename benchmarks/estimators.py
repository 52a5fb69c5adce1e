"""The `KMeans` estimator beside scikit-learn's, in one warm process."""

from functools import partial

import numpy as np
import sklearn.cluster
from sklearn.datasets import load_breast_cancer, load_iris, load_wine

from benchmarks.harness import Place, best_time, blobs, geometric_mean, heading, ratio, row
from mstcluster.sklearn import KMeans

LARGE = (
    (200_000, 2, 8, 12),
    (200_000, 16, 10, 3),
    (300_000, 32, 100, 6),
    (500_000, 4, 50, 6),
    (1_000_000, 8, 20, 6),
    (200_000, 128, 20, 6),
)


def estimators(_: Place) -> None:
    large = [(f"{n:,} × {d}", blobs(n, d, k, apart), k) for n, d, k, apart in LARGE]
    large.append(("500,000 × 16, float32", blobs(500_000, 16, 20).astype(np.float32), 20))
    small = [
        ("iris, 150 × 4", load_iris().data, 3),
        ("wine, 178 × 13", load_wine().data, 3),
        ("wdbc, 569 × 30", load_breast_cancer().data, 8),
        ("400 × 8", blobs(400, 8, 12), 12),
    ]
    for title, cases, starts in (("one start", large, 1), ("best of 10", small, 10)):
        columns = "input", "K", "mstcluster", title, "lead", "SSE", "`predict`", "`transform`"
        heading(f"`KMeans.fit` against scikit-learn's {title}", *columns)
        leads = [_race(*case, starts) for case in cases]
        print(f"\nGeometric mean: {ratio(geometric_mean(leads))}")


def _race(name: str, points: np.ndarray, k: int, starts: int) -> float:
    models = KMeans(k), sklearn.cluster.KMeans(k, n_init=starts, random_state=0)
    (ours, theirs), *others = (
        [best_time(partial(getattr(model, step), points))[0] for model in models]
        for step in ("fit", "predict", "transform")
    )
    errors = [((points - m.cluster_centers_[m.labels_]) ** 2).sum(dtype=float) for m in models]
    extra = f"{errors[0] / errors[1] - 1:+.2%}"
    row(name, k, ours, theirs, ratio(theirs / ours), extra, *(ratio(b / a) for a, b in others))
    return theirs / ours
