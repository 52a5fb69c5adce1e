"""`elbow`: the SSE curve, a suggested K, and scores at the values that matter."""

import math
from dataclasses import dataclass

import numpy as np
import pandas as pd

from mstcluster import watch
from mstcluster.data.sample import Sample
from mstcluster.errors import UserError
from mstcluster.kernels.metrics import SQUARED
from mstcluster.scores.error import one_cluster_sse
from mstcluster.scores.silhouette import mean_silhouette
from mstcluster.seeding.seeds import sample_for
from mstcluster.settings import Method
from mstcluster.workflows.choice_of_k import LOOK_AHEAD, Verdict, calinski_harabasz, choose_k
from mstcluster.workflows.curve import solutions
from mstcluster.workflows.load import Loaded

DEFAULT_K_MAX = 100
TABULATED = 12
SILHOUETTE_ROWS = 2000


@dataclass(frozen=True)
class Elbow:
    loaded: Loaded
    sample: Sample
    curve: pd.DataFrame  # k, sse, drop, calinski_harabasz, silhouette
    notable: list[int]
    verdict: Verdict

    @property
    def suggested(self) -> int:
        return self.verdict.suggested


def elbow(
    loaded: Loaded,
    k_min: int,
    k_max: int | None,
    sample_size: int | None,
    with_silhouettes: bool = True,
) -> Elbow:
    dataset = loaded.dataset
    if dataset.metric.code != SQUARED:
        raise UserError(
            f"K is chosen from squared errors, which --metric {dataset.metric.name} lacks. Give -k."
        )
    k_max = k_max or max(min(math.isqrt(dataset.rows_used), DEFAULT_K_MAX), k_min + 1)
    with watch.stage("seed"):
        method = Method(sample_size=sample_size or Method().rows_to_sample(k_max))
        sample = sample_for(dataset, k_min, method).in_canonical_order()
    k_max = min(k_max, len(sample))
    with watch.stage("fit"):
        ks = range(1, min(k_max + LOOK_AHEAD, len(sample)) + 1)
        found = solutions(sample.points, sample.weights, dataset.metric, ks)
        # The total is known exactly, so a sample's curve is scaled to start from it.
        calibration = 1 if sample.is_complete else one_cluster_sse(dataset) / found[1].sse
        sse = {k: settled.sse * calibration for k, settled in found.items()}
    with watch.stage("score"):
        verdict = choose_k(found, k_min, k_max, dataset.rows_used, sample)
        curve = pd.DataFrame({"k": range(k_min, k_max + 1)})
        curve["sse"] = [sse[k] for k in curve["k"]]
        curve["drop"] = [1 - sse[k] / sse[k - 1] if sse.get(k - 1) else np.nan for k in curve["k"]]
        curve["calinski_harabasz"] = np.array(
            [calinski_harabasz(found, k, dataset.rows_used) for k in curve["k"]], float
        )
        notable, scored = _notable(curve, verdict), sample.thinned(SILHOUETTE_ROWS)
        silhouettes = {
            k: mean_silhouette(sample, found[k].labels, scored, dataset.metric)
            for k in notable * with_silhouettes
        }
        curve["silhouette"] = np.array([silhouettes.get(k) for k in curve["k"]], float)
    return Elbow(loaded, sample, curve.replace(np.inf, np.nan), notable, verdict)


def _notable(curve: pd.DataFrame, verdict: Verdict) -> list[int]:
    """The suggestion and its neighbours, the runner-up, the ends, and then the best scores."""
    ks, best = curve["k"].tolist(), verdict.suggested
    by_score = curve.sort_values("calinski_harabasz", ascending=False, kind="stable")["k"].tolist()
    wanted = [
        best,
        verdict.runner_up,
        best - 1,
        best + 1,
        ks[0],
        ks[-1],
        best - 2,
        best + 2,
        *by_score,
    ]
    return sorted([k for k in dict.fromkeys(wanted) if k and k in ks][:TABULATED])
