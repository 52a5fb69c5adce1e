"""Beside the best in each corner: many centers, wide rows, and the optimum."""

from functools import partial

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet

from benchmarks import embeddings
from benchmarks.harness import (
    MSTCLUSTER,
    Place,
    best_command,
    best_time,
    blobs,
    command,
    dataset_from,
    heading,
    ratio,
    row,
    save,
    seed_and_fit,
    sse_of,
)

Found = tuple[np.ndarray, np.ndarray]  # centers and labels


def wide_rows(_: Place) -> None:
    real = embeddings.real()
    cases = [("real", real, k) for k in (100, 1000, 4000)]
    cases += [
        ("generated", embeddings.generated(rows, columns), k)
        for rows, columns, k in ((200_000, 384, 1000), (200_000, 256, 256), (100_000, 1024, 500))
    ]
    flat = partial(
        _superkmeans,
        hierarchical=False,
        iters=25,
        sampling_fraction=1.0,
        max_points_per_cluster=10**6,
    )
    peers = "SuperKMeans, flat", "`--effort quick`", "SuperKMeans, default", "faiss, default"
    heading("Seconds, and SSE above the default's", "input", "K", "mstcluster", *peers, "lead")
    for name, points, k in cases:
        results = _race(points, k, flat, "quick", _superkmeans, _faiss)
        row(
            f"{name}, {len(points):,} × {points.shape[1]:,}",
            k,
            *_spelled(results),
            ratio(results[1][0] / results[0][0]),
        )


def many_centers(place: Place) -> None:
    uniform = np.random.default_rng(0).random((200_000, 4))
    cases = [
        ("uniform", uniform, 5000),
        ("blobs", blobs(300_000, 2, 300, 60), 1000),
        ("blobs", blobs(500_000, 8, 50, 8), 10_000),
        ("blobs", blobs(200_000, 16, 1000, 8), 1000),
    ]
    heading(
        "Seconds, and SSE above the default's", "input", "K", "mstcluster", "faiss, default", "lead"
    )
    for name, points, k in cases:
        results = _race(points.astype(np.float32), k, _faiss)
        row(
            f"{name}, {len(points):,} × {points.shape[1]}",
            k,
            *_spelled(results),
            ratio(results[1][0] / results[0][0]),
        )
    heading("`elbow --k-max 1000`", "input", "seconds", "suggested K")
    for name, points in (
        ("uniform, 200,000 × 4", uniform),
        ("400 blobs, 200,000 × 8", blobs(200_000, 8, 400, 40)),
    ):
        run = best_command(
            place,
            MSTCLUSTER,
            "elbow",
            save(points, place.scratch / "in.parquet"),
            "--k-max",
            1000,
            "--json",
        )
        row(name, run.seconds, run.json["suggested_k"])


def embedding_memory(place: Place) -> None:
    heading(
        "The command on embeddings in Parquet, K = 1,000",
        "input",
        "MB",
        "seconds",
        "peak, in times the size",
    )
    for rows, columns in ((200_000, 384), (400_000, 768)):
        points = embeddings.generated(rows, columns)
        vectors = pa.FixedSizeListArray.from_arrays(points.ravel(), columns)
        pyarrow.parquet.write_table(
            pa.table({"id": np.arange(rows), "vector": vectors}), place.scratch / "in.parquet"
        )
        words = (
            MSTCLUSTER,
            "cluster",
            "in.parquet",
            "-k",
            1000,
            "--metric",
            "cosine",
            "-o",
            "out.parquet",
        )
        run = min((command(place, *words) for _ in range(2)), key=lambda run: run.seconds)
        row(
            f"{rows:,} × {columns}",
            points.nbytes // 10**6,
            run.seconds,
            run.peak_bytes / points.nbytes,
        )


def optimum(place: Place) -> None:
    heading(
        "SSE above that of HG-means",
        "effort",
        "mean",
        "worst",
        "longest, seconds",
        "all, seconds",
        "HG-means",
    )
    for path in place.public("optimum/hg-means.csv"):
        cases = pd.read_csv(path).set_axis(["name", "k", "sse", "seconds"], axis=1)
        sets = {
            name: dataset_from(pd.read_parquet(path.with_name(f"{name}.parquet")).to_numpy())
            for name in set(cases["name"])
        }
        for effort in ("quick", "normal", "thorough"):
            times, extras = [], []
            for name, k, sse, _ in cases.itertuples(index=False):
                seconds, fit = best_time(partial(seed_and_fit, sets[name], k, effort=effort))
                times.append(seconds)
                extras.append(
                    sse_of(sets[name].whole.points, fit.centers, fit.labels.whole) / sse - 1
                )
            row(
                effort,
                f"{np.mean(extras):+.2%}",
                f"{max(extras):+.2%}",
                max(times),
                sum(times),
                cases["seconds"].sum(),
            )


def _race(points: np.ndarray, k: int, *rivals: object) -> list[tuple[float, float]]:
    """Our default's seconds and SSE, then each rival's. A word is an effort of ours."""
    dataset, results = dataset_from(points), []

    def ours(effort: str) -> Found:
        fit = seed_and_fit(dataset, k, effort=effort)
        return fit.centers, fit.labels.whole

    for rival in ("normal", *rivals):
        seconds, found = best_time(
            partial(ours, rival) if isinstance(rival, str) else partial(rival, points, k)
        )
        results.append((seconds, sse_of(dataset.whole.points, *found)))
    return results


def _spelled(results: list[tuple[float, float]]) -> list[str]:
    (first, base), *others = results
    return [f"{first:.3g}", *(f"{seconds:.3g} ({sse / base - 1:+.2%})" for seconds, sse in others)]


def _superkmeans(points: np.ndarray, k: int, **options: object) -> Found:
    from superkmeans import SuperKMeans

    model = SuperKMeans(k, points.shape[1], **options)
    centers = model.train(points)
    return centers, model.assign(points, centers)


def _faiss(points: np.ndarray, k: int) -> Found:
    import faiss

    model = faiss.Kmeans(points.shape[1], k, min_points_per_centroid=1)
    model.train(points)
    return model.centroids, model.index.search(points, 1)[1][:, 0]
