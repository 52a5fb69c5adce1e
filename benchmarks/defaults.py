"""What raw tables give with no options."""

import numpy as np
import pandas as pd
from sklearn.metrics import adjusted_mutual_info_score, adjusted_rand_score

import mstcluster
from benchmarks.harness import MSTCLUSTER, Place, best_in_turns, blobs, heading, row, save
from benchmarks.unseen import numeric_features, unseen_tables

EARLIER = {"scale": "standard", "missing": "skip"}


def raw_tables(place: Place) -> None:
    columns = "tables", "refused", "a cluster under 1%", "under 2%", "over 5% unlabelled"
    heading("Raw tables as CSV, at K = 5", "options", *columns)
    paths = []
    for number, frame in enumerate(unseen_tables(place)):
        paths.append(place.scratch / f"{number}.csv")
        frame.to_csv(paths[-1], index=False)
    for name, options in (("none", {}), ("`--scale standard --missing skip`", EARLIER)):
        smallest, unlabelled = [], []
        for path in paths:
            try:
                labels = mstcluster.cluster(path, 5, **options).labels
            except ValueError:
                continue
            smallest.append(labels.value_counts(normalize=True).min())
            unlabelled.append(labels.isna().mean())
        tiny = [sum(share < limit for share in smallest) for limit in (0.01, 0.02)]
        lost = sum(share > 0.05 for share in unlabelled)
        row(name, len(paths), len(paths) - len(smallest), *tiny, lost)


def honest_k(place: Place) -> None:
    heading("K on raw tables", "tables", "clear", "highest unclear K", "median K", "tiny cluster")
    rng = np.random.default_rng(0)
    tables = [table for table in unseen_tables(place) if numeric_features(table)]
    shuffled = [
        frame.apply(lambda c: rng.permutation(c.to_numpy())).infer_objects() for frame in tables
    ]
    for name, frames in (
        (("as they are", tables), ("each column shuffled", shuffled)) if tables else ()
    ):
        found = [mstcluster.cluster(frame).to_dict() for frame in frames]
        unclear = [result["k"] for result in found if not result["clear"]]
        tiny = sum(result["clusters"][-1]["size"] < 0.01 * result["rows_used"] for result in found)
        median = np.median([result["k"] for result in found])
        row(name, f"{1 - len(unclear) / len(found):.0%}", max(unclear), median, tiny)


def gaps_and_far_values(place: Place) -> None:
    heading("Gaps and far values", "measure", "default", "other", "the other is")
    rng, agreement, recovery = np.random.default_rng(0), [], []
    for path in place.public("labelled/*.parquet"):
        frame = pd.read_parquet(path)
        classes, k = frame["label"], frame.pop("label").nunique()
        found = [mstcluster.cluster(frame, k, scale=scale) for scale in ("auto", "standard")]
        agreement.append([adjusted_mutual_info_score(classes, _labels(r)) for r in found])
    for number, frame in enumerate(unseen_tables(place)):
        values = frame[numeric_features(frame)].dropna()
        if values.shape[1] >= 4 and len(values.drop_duplicates()) >= 100:
            k, values = 2 + number % 5, values.to_numpy(float)
            holed = np.where(rng.random(values.shape) < 0.2, np.nan, values)
            whole = _labels(mstcluster.cluster(values, k))
            refits = [
                mstcluster.cluster(holed, k, missing=rule) for rule in ("available", "median")
            ]
            recovery.append([adjusted_rand_score(whole, _labels(refit)) for refit in refits])
    if agreement:
        row("agreement with the classes", *np.mean(agreement, axis=0), "`--scale standard`")
        row(
            f"the same clusters with 20% of cells gone, {len(recovery)} tables",
            *np.mean(recovery, axis=0),
            "`--missing median`",
        )
    far = np.repeat([0, 1, 2], [4800, 100, 100])
    points = rng.normal(size=(len(far), 4)) + 20 * np.eye(3, 4, -1)[far]
    cases = [("two far groups of 2%", points, far)]
    for path in place.public("centroid/unbalance.parquet"):
        frame = pd.read_parquet(path)
        cases.append((path.stem, frame, frame["label"]))
    for name, data, truth in cases:
        fits = [mstcluster.cluster(data, len(set(truth)), scale=s) for s in ("auto", "standard")]
        row(name, *(adjusted_rand_score(truth, _labels(r)) for r in fits), "`--scale standard`")


def cost_of_defaults(place: Place) -> None:
    earlier = "--scale", "standard", "--missing", "skip"
    heading("The whole command at K = 8", "input", f"`{' '.join(earlier)}`", "default", "added")
    clean, rng = blobs(2_000_000, 8, 8), np.random.default_rng(0)
    raw = np.where(rng.random(clean.shape) < 0.01, np.nan, np.exp(clean / 2))
    sources = {
        "2,000,000 × 8, csv": save(clean, place.scratch / "clean.csv"),
        "the same, skewed and with gaps": save(raw, place.scratch / "raw.csv"),
    }
    sources |= {path.name.split(".")[0]: path for path in place.public("real/*.csv.*")}
    for name, source in sources.items():
        words = MSTCLUSTER, "cluster", source, "-k", 8, "-o", "out.csv"
        before, now = (run.seconds for run in best_in_turns(place, words + earlier, words))
        row(name, before, now, f"{now / before - 1:.0%}")


def _labels(result: mstcluster.Clustering) -> np.ndarray:
    return result.labels.fillna(-1).to_numpy(int)
