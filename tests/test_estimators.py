import pickle

import numpy as np
import pandas as pd
import pytest
import scipy.sparse
import sklearn.cluster
from inputs import blobs, same_groups, tied
from scipy.spatial.distance import cdist
from sklearn.exceptions import ConvergenceWarning
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks
from threadpoolctl import threadpool_limits

import mstcluster
from mstcluster.sklearn import KMeans, KMedoids, TreeClustering
from mstcluster.threads import thread_count


@parametrize_with_checks([KMeans(), KMedoids(), TreeClustering()])
def test_scikit_learns_own_checks(estimator, check):
    check(estimator)


def test_kmeans_takes_scikit_learns_parameters():
    theirs = sklearn.cluster.KMeans().get_params()
    assert KMeans().get_params() == theirs | {"init": "mst"}


@pytest.mark.parametrize("tol", [0, 1e-4, 1e-2])
def test_from_the_same_starts_it_equals_scikit_learn(rng, tol):
    points, weights = blobs(rng, 3000, 4, 7, 2)[0], rng.uniform(0.99, 1, 3000)
    ours, theirs = (
        kind(7, init=points[:7], tol=tol).fit(points, sample_weight=weights)
        for kind in (KMeans, sklearn.cluster.KMeans)
    )
    assert np.array_equal(ours.labels_, theirs.labels_)
    assert ours.inertia_ == pytest.approx(theirs.inertia_)
    assert ours.score(points[:99]) == pytest.approx(theirs.score(points[:99]))
    assert np.allclose(ours.transform(points), theirs.transform(points))


@pytest.mark.parametrize("init", ["k-means++", "random", lambda X, k, random_state: X[:k]])
def test_more_starts_do_no_worse(rng, init):
    points = blobs(rng, 500, 2, 12, 6)[0]
    one, ten = (KMeans(12, init=init, n_init=n, random_state=1).fit(points) for n in (1, 10))
    assert ten.inertia_ <= one.inertia_


def test_in_a_pipeline_a_search_and_a_pickle(rng):
    points, truth = blobs(rng, 300, 3, 4)
    frame, steps = pd.DataFrame(points, columns=list("abc")), (StandardScaler(), KMeans())
    grid = {"kmeans__n_clusters": [2, 4, 6]}
    search = GridSearchCV(make_pipeline(*steps), grid, scoring="adjusted_rand_score", cv=2)
    best = pickle.loads(pickle.dumps(search.fit(frame, truth).best_estimator_))
    assert same_groups(best.predict(frame), truth)
    assert best.set_output(transform="pandas").transform(frame).columns[-1] == "kmeans3"


@pytest.mark.parametrize(
    ("kind", "algorithm"), [(KMeans, "kmeans"), (KMedoids, "kmedoids"), (TreeClustering, "tree")]
)
def test_the_estimators_agree_with_the_function(rng, kind, algorithm):
    points = blobs(rng, 400, 3, 5, 4)[0]
    result = mstcluster.cluster(points, 5, scale="none", algorithm=algorithm)
    assert kind(5).fit_predict(points).tolist() == result.labels.tolist()


@pytest.mark.parametrize("kind", [KMeans, KMedoids])
def test_any_layout_gives_the_same_labels_and_stays_unchanged(rng, kind):
    points = tied(rng, 500, 3, 9)
    expected, frozen = kind(6).fit(points), points.copy()
    frozen.flags.writeable = False
    strided = points.repeat(2, axis=1)[:, ::2]
    for form in (
        frozen,
        np.asfortranarray(points),
        strided,
        *map(points.astype, "ifB"),
        points.tolist(),
    ):
        fitted = kind(6).fit(form)
        assert np.array_equal(fitted.labels_, expected.labels_)
        assert np.array_equal(fitted.predict(form), fitted.labels_)
        assert np.array_equal(form, frozen)


def test_medoids_score_as_their_inertia(rng):
    model = KMedoids(3).fit(points := rng.normal(size=(80, 2)))
    assert model.score(points) == pytest.approx(-model.inertia_)


def test_a_distance_matrix(rng):
    points = blobs(rng, 80, 2, 3)[0]
    plain, matrix = KMedoids(3).fit(points), cdist(points, points)
    given = KMedoids(3, metric="precomputed").fit(matrix)
    assert sorted(given.medoid_indices_) == sorted(plain.medoid_indices_)
    assert np.array_equal(given.predict(matrix[:9]), given.labels_[:9])


def test_too_few_distinct_rows_warn_as_in_scikit_learn():
    with pytest.warns(ConvergenceWarning):
        fitted = KMeans(3).fit([[1], [1], [9], [9]])
    assert (fitted.cluster_centers_.shape, fitted.inertia_) == ((3, 1), 0)


@pytest.mark.parametrize(
    "wrong", [{"n_clusters": 0}, {"init": "best"}, {"max_iter": 0}, {"tol": -1}]
)
def test_a_bad_parameter_is_named(wrong):
    with pytest.raises(ValueError, match=next(iter(wrong))):
        KMeans(**{"n_clusters": 2} | wrong).fit([[1], [2], [9]])


def test_neighbouring_random_states_share_no_start(rng):
    points, starts = rng.random((50, 2)), []

    def init(X, k, random_state):
        starts.append(random_state.rand())
        return X[:k]

    for state in range(10):
        KMeans(3, init=init, n_init=10, random_state=state).fit(points)
    assert len(set(starts)) == 100


def test_weights_may_be_given_by_position():
    points, weights = [[0], [4], [6], [10]], [1, 100, 100, 1]
    fitted = KMeans(2).fit(points, sample_weight=weights)
    assert KMeans(2).fit_predict(points, None, weights).tolist() == fitted.labels_.tolist()
    assert np.array_equal(KMeans(2).fit_transform(points, None, weights), fitted.transform(points))


def test_the_thread_limit_of_scikit_learn_holds(monkeypatch):
    monkeypatch.setattr("mstcluster.library.arrays.available_cores", lambda: 8)
    seen = []

    def init(X, k, random_state):
        seen.append(thread_count())
        return X[:k]

    for limit in (1, 3):
        with threadpool_limits(limit):
            KMeans(2, init=init, n_init=1).fit([[0], [1], [5]])
    assert seen == [1, 3]


def test_a_sparse_matrix_too_big_to_be_dense_is_refused():
    with pytest.raises(ValueError, match=r"sparse X of 1,000,000 by 500,000.*TruncatedSVD"):
        KMeans(2).fit(scipy.sparse.eye(1_000_000, 500_000, format="csr"))
