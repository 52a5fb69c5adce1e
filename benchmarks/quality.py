"""How good the clusters are, on public data."""

from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd
from scipy.spatial.distance import cdist
from sklearn.cluster import KMeans
from sklearn.datasets import make_blobs, make_moons
from sklearn.metrics import adjusted_rand_score

import mstcluster
from benchmarks.harness import (
    MSTCLUSTER,
    Place,
    best_time,
    command,
    dataset_from,
    geometric_mean,
    heading,
    ratio,
    row,
    seed_and_fit,
    sse_of,
)

SEEDINGS = {
    "default": {},
    "longest cut": {"cut": "longest"},
    "variance-distance": {"init": "variance-distance"},
    "prim-sample": {"init": "prim-sample"},
    "k-means++": {"init": "kmeans++"},
    "random": {"init": "random"},
}
RANDOM_RUNS = 5


def labelled_sets(place: Place, pattern: str = "centroid/*.parquet"):
    """Each set's name, dataset and labels, and what Lloyd reaches from the labelled means."""
    for path in place.public(pattern):
        frame = pd.read_parquet(path)
        dataset = dataset_from(path, columns=("*",), exclude=("label",))
        means = frame.groupby("label").mean().to_numpy()
        reference = KMeans(len(means), init=means, tol=0).fit(dataset.whole.points)
        yield path.stem, dataset, frame["label"], reference


def missed(centers: np.ndarray, reference: np.ndarray) -> int:
    """The centroid index: centers of one solution that no center of the other maps to."""
    lengths = cdist(centers, reference)
    return len(centers) - min(len(set(lengths.argmin(axis))) for axis in (0, 1))


def _outcome(dataset, reference, options: dict) -> np.ndarray:
    """Missed clusters, percent of SSE above the reference, and iterations: means over the runs."""
    runs = RANDOM_RUNS if options.get("init") in ("prim-sample", "kmeans++", "random") else 1
    found = []
    for state in range(runs):
        fit = seed_and_fit(
            replace(dataset, salt=state), reference.n_clusters, random_state=state, **options
        )
        sse = sse_of(dataset.whole.points, fit.centers, fit.labels.whole)
        found.append(
            (
                missed(fit.centers, reference.cluster_centers_),
                100 * (sse / reference.inertia_ - 1),
                fit.iterations,
            )
        )
    return np.mean(found, axis=0)


def seedings(place: Place) -> None:
    heading(
        "Seedings: missed clusters / SSE above the reference / iterations",
        "set",
        *SEEDINGS,
        "scikit-learn, best of 10",
    )
    for name, dataset, _, reference in labelled_sets(place):
        peer = KMeans(reference.n_clusters, n_init=10, random_state=0).fit(dataset.whole.points)
        outcomes = [_outcome(dataset, reference, options) for options in SEEDINGS.values()]
        outcomes.append(
            (
                missed(peer.cluster_centers_, reference.cluster_centers_),
                100 * (peer.inertia_ / reference.inertia_ - 1),
                peer.n_iter_,
            )
        )
        row(
            name,
            *(
                f"{lost:.2g} / {round(extra, 1) + 0:,g}% / {steps:.0f}"
                for lost, extra, steps in outcomes
            ),
        )


def prim_sample(place: Place) -> None:
    sets, limits = list(labelled_sets(place)), (0.25, 0.5, 1.0, 9.0)
    heading(
        "Prim-sample: mean missed clusters",
        "draws",
        *(f"variation ≤ {limit:g}" for limit in limits),
    )
    for draws in (20, 200, 1000) if sets else ():
        options = [
            {"init": "prim-sample", "draws": draws, "max_variation": limit} for limit in limits
        ]
        row(
            draws, *(np.mean([_outcome(s[1], s[3], option)[0] for s in sets]) for option in options)
        )


def real_tables(place: Place) -> None:
    from bkmeans import BKMeans

    ks, ratios, by_tolerance = (5, 10, 20, 50, 100), [], {tol: [] for tol in (1e-3, 1e-4, 1e-5, 0)}
    heading(
        "Default SSE against best of 10 / against bkmeans, in percent",
        "table",
        *(f"K={k}" for k in ks),
    )
    for path in place.public("real/*"):
        dataset = dataset_from(path, "standard", exclude=("label",) * (path.suffix == ".parquet"))
        points = dataset.whole.points
        for k in ks:
            fit = seed_and_fit(dataset, k)
            peers = KMeans(k, n_init=10, random_state=0), BKMeans(n_clusters=k, random_state=0)
            sse = sse_of(points, fit.centers, fit.labels.whole)
            ratios.append([sse / peer.fit(points).inertia_ for peer in peers])
            for tol, found in by_tolerance.items() if len(points) > 10_000 else ():
                other = seed_and_fit(dataset, k, tol=tol)
                found.append(
                    (sse_of(points, other.centers, other.labels.whole) / sse, other.iterations)
                )
        row(
            path.name.split(".")[0],
            *(" / ".join(f"{100 * (r - 1):+.2f}" for r in pair) for pair in ratios[-len(ks) :]),
        )
    if ratios:
        means = (f"{100 * (geometric_mean(side) - 1):+.2f}%" for side in zip(*ratios, strict=True))
        print("\nGeometric means:", " / ".join(means))
        heading(
            "--tol on the sampled tables", "tol", "worst SSE against the default", "mean iterations"
        )
        for tol, found in by_tolerance.items():
            row(
                f"{tol:g}",
                f"{100 * (max(f[0] for f in found) - 1):+.2f}%",
                np.mean([f[1] for f in found]),
            )


def choice_of_k(place: Place) -> None:
    heading("elbow", "set", "true K", "suggested", "clear")
    for path in place.public("centroid/*.parquet"):
        k = pd.read_parquet(path)["label"].nunique()
        wider = ("--k-max", 130) * (k >= 100)
        found = command(
            place, MSTCLUSTER, "elbow", path, "--scale", "none", "-x", "label", "--json", *wider
        ).json
        row(path.stem, k, found["suggested_k"], found["clear"])


def shapes(place: Place) -> None:
    from genieclust import Genie
    from lumbermark import Lumbermark

    def ours(points: np.ndarray, k: int, **options: str) -> np.ndarray:
        return mstcluster.cluster(
            points, k, algorithm="tree", scale="none", **options
        ).labels.to_numpy(int)

    methods = {
        "`-a tree`": ours,
        "`--cut balanced`": partial(ours, cut="balanced"),
        "Lumbermark": lambda points, k: Lumbermark(k).fit_predict(points),
        "genieclust": lambda points, k: Genie(k).fit_predict(points),
    }
    heading("Mean adjusted Rand index, on the rows that have a label", "sets", *methods)
    for folder in ("shapes", "centroid"):
        scores = []
        for path in place.public(f"{folder}/*.parquet"):
            frame = pd.read_parquet(path)
            truth, points = frame.pop("label").dropna(), frame.to_numpy(float)
            found = (method(points, truth.nunique())[truth.index] for method in methods.values())
            scores.append([adjusted_rand_score(truth, labels) for labels in found])
        if scores:
            row(f"{folder}, {len(scores)}", *np.mean(scores, axis=0))
    heading(
        "Seconds on 200,000 rows (adjusted Rand index)", "input", "`-a tree`", "Lumbermark", "lead"
    )
    cases = {
        "two moons": make_moons(200_000, noise=0.06, random_state=0),
        "ten blobs in 5 columns": make_blobs(200_000, 5, centers=10, random_state=0),
    }
    for name, (points, truth) in cases.items():
        runs = [
            best_time(partial(methods[m], points, truth.max() + 1))
            for m in ("`-a tree`", "Lumbermark")
        ]
        row(
            name,
            *(f"{t:.3g} ({adjusted_rand_score(truth, found):.3f})" for t, found in runs),
            ratio(runs[1][0] / runs[0][0]),
        )
    for name, dataset, labels, _ in labelled_sets(place, "real/digits.parquet"):
        found = seed_and_fit(dataset, 0, algorithm="rank-order").labels.whole
        print(f"\nRank-Order on {name}: {adjusted_rand_score(labels, found):.3f}")
