"""Estimators with scikit-learn's interface: every column is a feature, and none is scaled."""

import warnings
from dataclasses import replace
from numbers import Integral, Real
from typing import Any, Self

import numpy as np

try:
    from sklearn import base
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.utils import check_array, check_random_state, check_scalar
    from sklearn.utils.validation import check_is_fitted, validate_data
except ImportError as error:
    raise ImportError("The estimators need the extra: mstcluster[sklearn].") from error

from mstcluster.arrays import Floats, Ints
from mstcluster.kernels.metrics import METRICS
from mstcluster.kernels.nearest import nearest_centers
from mstcluster.library import arrays
from mstcluster.points.dataset import Dataset
from mstcluster.resources import require_memory
from mstcluster.settings.commands import accept
from mstcluster.settings.limits import MAX_CLUSTERS

__all__ = ["KMeans", "KMedoids", "TreeClustering"]

INITS = {"mst": "mst", "k-means++": "kmeans++", "random": "random"}
ARRAY_METRICS = ("euclidean", "manhattan", "cosine", "correlation", "precomputed")


class _Clusterer(base.ClusterMixin, base.BaseEstimator):
    n_clusters: int
    random_state: Any
    metric = "euclidean"

    def fit(self, X: Any, y: Any = None, sample_weight: Any = None) -> Self:
        """Cluster the rows of X. A weight of 3 counts as three rows. `y` is ignored."""
        check_scalar(self.n_clusters, "n_clusters", Integral, min_val=1, max_val=MAX_CLUSTERS)
        _require_choice("metric", self.metric, ARRAY_METRICS)
        X, k = self._validated(X, reset=True), int(self.n_clusters)
        if len(X) < k:
            raise ValueError(f"n_samples={len(X)} should be >= n_clusters={k}.")
        with arrays.running():
            weights = _weights(sample_weight, len(X))
            dataset = arrays.dataset_of(X, weights, self.metric, self._seed())
            distinct = len(dataset.sample(k))
            if distinct < k:
                message = f"X has only {distinct} distinct rows, so some clusters are empty."
                warnings.warn(message, ConvergenceWarning, stacklevel=2)
            found = self._cluster(X, dataset, distinct)
        self.labels_ = found.labels.astype(np.int32)
        self._keep(X, found, np.arange(k) % distinct)
        return self

    def fit_predict(self, X: Any, y: Any = None, sample_weight: Any = None) -> np.ndarray:
        """Cluster the rows of X, and return their labels."""
        return self.fit(X, sample_weight=sample_weight).labels_

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse, tags.input_tags.pairwise = True, self.metric == "precomputed"
        return tags

    def _cluster(self, X: np.ndarray, dataset: Dataset, k: int) -> arrays.ArrayFit:
        raise NotImplementedError

    def _keep(self, X: np.ndarray, found: arrays.ArrayFit, padded: Ints) -> None:
        """Store the fitted attributes. `padded` repeats centers if there are too few."""

    def _validated(self, X: Any, reset: bool) -> np.ndarray:
        kinds = [np.float64, np.float32]
        X = validate_data(self, X, reset=reset, dtype=kinds, accept_sparse="csr")
        if isinstance(X, np.ndarray):
            return X
        rows, columns = X.shape
        require_memory(
            rows * columns * (X.dtype.itemsize + 8),  # with a working copy in doubles
            f"Made dense, the sparse X of {rows:,} by {columns:,}",
            "Reduce its columns with TruncatedSVD, or use scikit-learn's KMeans.",
        )
        return X.toarray()

    def _seed(self) -> int:
        """Return `random_state` as a number. None is 0, and gives the same clusters every time."""
        if self.random_state is None or isinstance(self.random_state, Integral):
            return int(self.random_state or 0)
        return int(check_random_state(self.random_state).randint(2**31))


class _WithCenters(base.ClassNamePrefixFeaturesOutMixin, base.TransformerMixin, _Clusterer):
    def predict(self, X: Any) -> np.ndarray:
        """Return each row's nearest center."""
        check_is_fitted(self)
        with arrays.running():
            return self._nearest(self._validated(X, reset=False)).astype(np.int32)

    def transform(self, X: Any) -> np.ndarray:
        """Return each row's distance to every center."""
        check_is_fitted(self)
        with arrays.running():
            return self._distances(self._validated(X, reset=False))

    def fit_transform(self, X: Any, y: Any = None, sample_weight: Any = None) -> np.ndarray:
        """Cluster the rows of X, and return their distances to the centers."""
        return self.fit(X, sample_weight=sample_weight).transform(X)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags

    def _keep(self, X: np.ndarray, found: arrays.ArrayFit, padded: Ints) -> None:
        self.cluster_centers_ = found.centers[padded].astype(X.dtype)
        self.inertia_ = found.error
        self.n_iter_ = found.iterations
        self._n_features_out = len(padded)

    def _nearest(self, X: np.ndarray) -> Ints:
        points = arrays.as_points(X, self.metric)
        return nearest_centers(points, self._centers, METRICS[self.metric])

    def _distances(self, X: np.ndarray) -> np.ndarray:
        return arrays.distances(X, self._centers, self.metric)

    @property
    def _centers(self) -> Floats:
        return arrays.as_points(self.cluster_centers_, self.metric)


class KMeans(_WithCenters):
    """K-Means seeded from a minimum spanning tree. It takes the parameters of scikit-learn's.

    `init` is "mst", "k-means++", "random", an array or a callable. `n_init` repeats only the random
    ones. `verbose`, `copy_x` and `algorithm` are accepted and change nothing.

    >>> from mstcluster.sklearn import KMeans
    >>> model = KMeans(n_clusters=2).fit([[1, 2], [1, 4], [1, 0], [10, 2], [10, 4]])
    >>> model.cluster_centers_.tolist(), model.predict([[12, 3]]).tolist()
    ([[1.0, 2.0], [10.0, 3.0]], [1])
    """

    def __init__(
        self,
        n_clusters: int = 8,
        *,
        init: Any = "mst",
        n_init: int | str = "auto",
        max_iter: int = 300,
        tol: float = 1e-4,
        verbose: int = 0,
        random_state: Any = None,
        copy_x: bool = True,
        algorithm: str = "lloyd",
    ) -> None:
        self.n_clusters, self.init, self.n_init = n_clusters, init, n_init
        self.max_iter, self.tol, self.verbose = max_iter, tol, verbose
        self.random_state, self.copy_x, self.algorithm = random_state, copy_x, algorithm

    def score(self, X: Any, y: Any = None, sample_weight: Any = None) -> float:
        """Return minus the sum of the squared distances to the nearest centers."""
        check_is_fitted(self)
        with arrays.running():
            points = arrays.as_points(self._validated(X, reset=False), self.metric)
            weights = _weights(sample_weight, len(points))
            labels = self._nearest(points)
            return -arrays.total_error(points, weights, self._centers, labels, METRICS[self.metric])

    def _cluster(self, X: np.ndarray, dataset: Dataset, k: int) -> arrays.ArrayFit:
        _require_choice("algorithm", self.algorithm, ("lloyd", "elkan"))
        check_scalar(self.tol, "tol", Real, min_val=0)
        is_named = isinstance(self.init, str)
        runs = 10 if callable(self.init) or (is_named and self.init == "random") else 1
        if self.n_init != "auto":
            runs = check_scalar(self.n_init, "n_init", Integral, min_val=1)
        is_random = callable(self.init) or (is_named and self.init != "mst")
        shift = self.tol * float(np.mean(dataset.moments.deviation**2))
        is_usual = is_named and (self.tol, self.max_iter) == (1e-4, 300)
        given, found = accept("cluster", {"max_iter": self.max_iter, "tol": 0}), []
        # Drawn and not counted up, or neighbouring values of random_state would share most starts.
        later = np.random.default_rng(dataset.salt).integers(2**32, size=runs - 1).tolist()
        for state in [dataset.salt, *later] if is_random else [dataset.salt]:
            if is_named:
                seeding = {"init": INITS[_require_choice("init", self.init, tuple(INITS))]}
                starts = None
            else:
                seeding, starts = {"init_file": "init"}, self._starts(X, state)[:k]
            options = given | seeding | {"random_state": state}
            stopping = {"least_shift": shift, "stops_as_usual": is_usual}
            found.append(arrays.cluster_points(dataset, k, options, starts, **stopping))
        best = min(found, key=lambda clusters: clusters.error)
        if X.dtype == np.float32:  # so that the labels are those of the rounded centers
            centers = best.centers.astype(np.float32).astype(np.float64)
            return replace(best, labels=dataset.nearest(centers).whole)
        return best

    def _starts(self, X: np.ndarray, state: int) -> Floats:
        starts = self.init
        if callable(starts):
            starts = starts(X, self.n_clusters, random_state=check_random_state(state))
        starts = check_array(starts, dtype=np.float64, order="C", copy=True, input_name="init")
        if starts.shape != (self.n_clusters, X.shape[1]):
            raise ValueError(f"init has shape {starts.shape}, not {self.n_clusters, X.shape[1]}.")
        return starts


class KMedoids(_WithCenters):
    """K-Medoids by eager swaps. Centers are rows, and `inertia_` sums unsquared distances.

    >>> from mstcluster.sklearn import KMedoids
    >>> model = KMedoids(n_clusters=2, metric="manhattan").fit([[1], [2], [4], [50], [51], [55]])
    >>> sorted(model.medoid_indices_.tolist()), model.inertia_
    ([1, 4], 8.0)
    """

    def __init__(
        self,
        n_clusters: int = 8,
        *,
        metric: str = "euclidean",
        init: str = "mst",
        max_iter: int = 300,
        random_state: Any = None,
    ) -> None:
        self.n_clusters, self.metric, self.init = n_clusters, metric, init
        self.max_iter, self.random_state = max_iter, random_state

    def score(self, X: Any, y: Any = None, sample_weight: Any = None) -> float:
        """Return minus the sum of the distances to the nearest medoids."""
        nearest = np.asarray(self.transform(X)).min(axis=1)
        return -float(_weights(sample_weight, len(nearest)) @ nearest)

    def _cluster(self, X: np.ndarray, dataset: Dataset, k: int) -> arrays.ArrayFit:
        init = INITS[_require_choice("init", self.init, tuple(INITS))]
        options = {"init": init, "max_iter": self.max_iter, "random_state": dataset.salt}
        given = accept("cluster", {"algorithm": "kmedoids", **options})
        return arrays.cluster_points(dataset, k, given)

    def _keep(self, X: np.ndarray, found: arrays.ArrayFit, padded: Ints) -> None:
        super()._keep(X, found, padded)
        self.medoid_indices_ = np.asarray(found.center_rows)[padded]
        self.cluster_centers_ = X[self.medoid_indices_]

    def _nearest(self, X: np.ndarray) -> Ints:
        is_matrix = self.metric == "precomputed"
        return self._distances(X).argmin(axis=1) if is_matrix else super()._nearest(X)

    def _distances(self, X: np.ndarray) -> np.ndarray:
        is_matrix = self.metric == "precomputed"
        return X[:, self.medoid_indices_] if is_matrix else super()._distances(X)


class TreeClustering(_Clusterer):
    """The parts of a cut spanning tree, for clusters of any shape. None means the default.

    >>> from mstcluster.sklearn import TreeClustering
    >>> TreeClustering(n_clusters=2).fit_predict([[0], [1], [2], [3], [9], [10], [11]]).tolist()
    [0, 0, 0, 0, 1, 1, 1]
    """

    def __init__(
        self,
        n_clusters: int = 2,
        *,
        metric: str = "euclidean",
        cut: str | None = None,
        max_gini: float | None = None,
        sample_size: int | str | None = None,
        random_state: Any = None,
    ) -> None:
        self.n_clusters, self.metric, self.cut = n_clusters, metric, cut
        self.max_gini, self.sample_size, self.random_state = max_gini, sample_size, random_state

    def _cluster(self, X: np.ndarray, dataset: Dataset, k: int) -> arrays.ArrayFit:
        options = {"cut": self.cut, "max_gini": self.max_gini, "sample_size": self.sample_size}
        given = accept("cluster", {"algorithm": "tree", **options})
        return arrays.cluster_points(dataset, k, given)


def _weights(sample_weight: Any, rows: int) -> Floats:
    if sample_weight is None or isinstance(sample_weight, Real):
        return np.full(rows, 1.0 if sample_weight is None else float(sample_weight))
    weights = check_array(
        sample_weight, ensure_2d=False, dtype=np.float64, copy=True, input_name="sample_weight"
    )
    if weights.shape != (rows,):
        raise ValueError(f"sample_weight has shape {weights.shape}, not {(rows,)}.")
    return np.ascontiguousarray(weights)


def _require_choice(name: str, value: Any, choices: tuple[str, ...]) -> str:
    if not isinstance(value, str) or value not in choices:
        raise ValueError(f"{name} must be one of {', '.join(map(repr, choices))}, not {value!r}.")
    return value
