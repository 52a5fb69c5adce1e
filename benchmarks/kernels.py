"""The stages, timed inside one process, with a check that the peers' results agree."""

from dataclasses import replace
from functools import partial

import numpy as np
from sklearn.cluster import HDBSCAN, KMeans
from sklearn.metrics import pairwise_distances, silhouette_score

from benchmarks.harness import (
    MSTCLUSTER,
    Place,
    best_in_turns,
    best_time,
    blobs,
    dataset_from,
    geometric_mean,
    heading,
    ratio,
    row,
    save,
    seed_and_fit,
    sse_of,
)
from mstcluster.algorithms import kmeans
from mstcluster.describe.silhouette import silhouette as our_silhouette
from mstcluster.kernels.metrics import EUCLIDEAN
from mstcluster.seeding.seeds import choose_seeds
from mstcluster.settings.method import Method
from mstcluster.threads import using_threads
from mstcluster.tree.build import choose_builder, spanning_tree

ITERATIONS = 20


def default_method(place: Place) -> None:
    shapes = {
        "to 32 columns": [
            (50_000, 2, 10, 12),
            (50_000, 8, 20, 6),
            (50_000, 32, 20, 12),
            (200_000, 4, 50, 6),
            (200_000, 16, 10, 3),
            (1_000_000, 8, 20, 6),
            (1_000_000, 8, 20, 20),
            (300_000, 32, 100, 6),
        ],
        "128 to 1,000 columns": [
            (50_000, 128, 20, 6),
            (50_000, 384, 50, 12),
            (50_000, 1000, 10, 12),
            (20_000, 784, 20, 40),
        ],
    }
    for title, sizes in shapes.items():
        cases = [
            (f"{n:,} × {d}, {apart} apart", k, blobs(n, d, k, apart)) for n, d, k, apart in sizes
        ]
        if title.startswith("to"):
            cases.append(
                (
                    "500,000 × 4, 1,296 distinct",
                    20,
                    np.random.default_rng(0).integers(6, size=(500_000, 4)) * 1.0,
                )
            )
            cases += [(path.name.split(".")[0], 20, path) for path in place.public("real/*.csv.*")]
        heading(
            f"Seeding and fit, {title}", "input", "K", "mstcluster", "best of 10", "lead", "SSE"
        )
        leads = [_against_best_of_ten(*case) for case in cases]
        print(f"\nGeometric mean: {ratio(geometric_mean(leads))}")


def _against_best_of_ten(name: str, k: int, source) -> float:
    dataset = dataset_from(source, "standard")
    points = dataset.whole.points
    ours, fit = best_time(lambda: seed_and_fit(dataset, k))
    theirs, peer = best_time(lambda: KMeans(k, n_init=10, random_state=0).fit(points))
    extra = sse_of(points, fit.centers, fit.labels.whole) / peer.inertia_ - 1
    row(name, k, ours, theirs, ratio(theirs / ours), f"{extra:+.2%}")
    return theirs / ours


def lloyd(_: Place) -> None:
    heading(
        f"{ITERATIONS} iterations from the same random rows",
        "input",
        "K",
        "mstcluster",
        "scikit-learn",
        "intelex",
        "faiss",
        "lead",
    )
    shapes = (
        (1_000_000, 2, 20),
        (1_000_000, 8, 20),
        (500_000, 16, 50),
        (200_000, 64, 50),
        (100_000, 256, 20),
    )
    for rows, columns, k in (*shapes, (200_000, 8, 1000), (100_000, 64, 1000)):
        row(f"{rows:,} × {columns}", k, *_lloyd_times(blobs(rows, columns, k), k))


def _lloyd_times(points: np.ndarray, k: int) -> list:
    import faiss

    dataset, starts, singles = dataset_from(points), points[:k].copy(), points.astype(np.float32)
    method = Method(init="file", cut=None, polish=False, max_iter=ITERATIONS, tol=0)
    seeds = choose_seeds(dataset, k, method, starts)
    with using_threads(None):
        ours, fit = best_time(lambda: kmeans.fit(dataset, seeds, method))
    sse = sse_of(points, fit.centers, fit.labels.whole)

    def in_faiss() -> float:
        model = faiss.Kmeans(
            points.shape[1], k, niter=fit.iterations, max_points_per_centroid=len(points)
        )
        model.train(singles, init_centroids=starts.astype(np.float32))
        return float(model.index.search(singles, 1)[0].sum(dtype=float))

    def like_sklearn(kind: type):
        return lambda: (
            kind(k, init=starts, n_init=1, max_iter=fit.iterations, tol=0).fit(points).inertia_
        )

    times = []
    for peer in (like_sklearn(KMeans), like_sklearn(_intelex_kmeans()), in_faiss):
        seconds, their_sse = best_time(peer)
        assert abs(their_sse / sse - 1) < (1e-3 if peer is in_faiss else 1e-9), "results differ"
        times.append(seconds)
    return [ours, *times, ratio(min(times) / ours)]


def _intelex_kmeans() -> type:
    try:
        from sklearnex.cluster import KMeans as Accelerated
    except ImportError:
        print("scikit-learn-intelex is not installed, so its column repeats scikit-learn.")
        return KMeans
    return Accelerated


def tree(_: Place) -> None:
    from quitefastmst import mst_euclid

    rng = np.random.default_rng(0)
    sizes = (
        (200_000, 2),
        (2_000_000, 2),
        (1_000_000, 3),
        (500_000, 5),
        (200_000, 10),
        (50_000, 16),
        (30_000, 64),
        (10_000, 784),
    )
    cases = [(f"{n:,} × {d}", blobs(n, d, 20)) for n, d in sizes] + [
        ("200,000 × 8, uniform", rng.random((200_000, 8))),
        ("1,000,000 × 2, a sorted line", np.arange(1e6)[:, None] * [1.0, 2.0]),
        (
            "1,000,000 × 2, a grid",
            np.indices((1000, 1000)).reshape(2, -1).T.astype(float, order="C"),
        ),
    ]
    heading("Exact tree", "input", "builder", "mstcluster", "quitefastmst", "lead")
    for name, points in cases:
        ours, found = best_time(partial(_tree, points))
        theirs, (lengths, _) = best_time(lambda points=points: mst_euclid(points))
        assert np.allclose(found.lengths, lengths), "results differ"
        row(name, found.builder, ours, theirs, ratio(theirs / ours))


def _tree(points: np.ndarray, builder: str = "auto"):
    with using_threads(None):
        return spanning_tree(points, EUCLIDEAN, builder)


def builders(_: Place) -> None:
    names = "prim", "kruskal", "boruvka"
    heading("Builders on one Gaussian cloud / on 20 separate ones", "input", *names, "auto")
    for rows, columns in (
        (2000, 4),
        (10_000, 4),
        (10_000, 10),
        (10_000, 16),
        (10_000, 48),
        (10_000, 128),
        (50_000, 10),
        (50_000, 16),
        (50_000, 32),
    ):
        clouds = blobs(rows, columns, 1), blobs(rows, columns, 20, 30)
        times = [[best_time(lambda p=p, n=n: _tree(p, n))[0] for p in clouds] for n in names]
        row(
            f"{rows:,} × {columns}",
            *(f"{a:.2g} / {b:.2g}" for a, b in times),
            choose_builder(rows, columns, EUCLIDEAN),
        )


def silhouette(_: Place) -> None:
    heading("Exact silhouette of 20,000 rows", "columns", "mstcluster", "scikit-learn", "lead")
    for columns in (2, 8, 32, 128):
        dataset = dataset_from(blobs(20_000, columns, 10))
        labels = seed_and_fit(dataset, 10).labels
        with using_threads(None):
            ours, found = best_time(
                lambda d=dataset, a=labels: our_silhouette(replace(d, drawn=None), a)
            )
        theirs, value = best_time(
            lambda d=dataset, a=labels: silhouette_score(d.whole.points, a.whole)
        )
        assert not found.is_estimate and np.isclose(found.value, value), "results differ"
        row(columns, ours, theirs, ratio(theirs / ours))


def medoids(place: Place) -> None:
    from kmedoids import fasterpam

    from benchmarks.territories import places

    rng, world = np.random.default_rng(0), places()[["latitude", "longitude"]].to_numpy()
    cases = [(f"blobs {apart} apart", blobs(20_000, 8, 20, apart), 20) for apart in (12, 6, 0)]
    cases += [
        ("skewed", rng.lognormal(size=(22_000, 7)), 10),
        ("one wide cloud", blobs(15_000, 100, 5, 3), 10),
        ("places", rng.permutation(world)[:20_000], 50),
        ("places", world, 20),
        ("blobs 6 apart", blobs(1_000_000, 8, 20), 20),
        ("blobs 6 apart", blobs(100_000, 64, 10), 10),
    ]
    columns = (
        "input",
        "K",
        "mstcluster",
        "FasterPAM",
        "total distance",
        "command, in times the default's",
    )
    heading("`-a kmedoids`", *columns)
    for name, points, k in cases:
        ours, fit = best_time(partial(seed_and_fit, dataset_from(points), k, algorithm="kmedoids"))
        peer = ["-", "-"]
        if len(points) < 25_000:  # the peer needs the whole matrix
            theirs, found = best_time(
                lambda p=points, k=k: fasterpam(pairwise_distances(p), k, random_state=0)
            )
            total = np.linalg.norm(points - fit.centers[fit.labels.whole], axis=1).sum()
            peer = [theirs, f"{total / found.loss - 1:+.2%}"]
        source = save(points, place.scratch / "in.parquet")
        words = MSTCLUSTER, "cluster", source, "-k", k, "--scale", "none"
        slow, usual = (r.seconds for r in best_in_turns(place, (*words, "-a", "kmedoids"), words))
        row(f"{name}, {len(points):,} × {points.shape[1]}", k, ours, *peer, slow / usual)


def rank_order(_: Place) -> None:
    heading("Rank-Order", "peer", "input", "mstcluster", "its time", "lead", "result")
    dataset = dataset_from(blobs(100_000, 8, 20, 12))
    ours, fit = best_time(lambda: seed_and_fit(dataset, 0, algorithm="rank-order"))
    theirs, _ = best_time(lambda: HDBSCAN(copy=True, n_jobs=-1).fit(dataset.whole.points))
    row("HDBSCAN", "100,000 × 8", ours, theirs, ratio(theirs / ours), f"{fit.iterations} rounds")
