"""What every command reports first: the rows, the features, and what was left out."""

from collections import defaultdict
from typing import Any

from rich.console import Console

from mstcluster.data.sample import Sample
from mstcluster.errors import counted, listed
from mstcluster.features.preparation import Feature
from mstcluster.kernels.metrics import EUCLIDEAN, GEO, PRECOMPUTED
from mstcluster.report.terminal import plain
from mstcluster.workflows.load import Loaded


def show_title(console: Console, lead: str, loaded: Loaded) -> None:
    dataset, survey = loaded.dataset, loaded.dataset.source.survey
    some = f"{dataset.rows_used:,} of " * (dataset.rows_used < survey.rows)
    others = f" and {counted(dataset.source.files - 1, 'other part')}" * (dataset.source.files > 1)
    title = f"{lead} {some}{counted(survey.rows, 'row')} of {survey.name}{others}"
    console.print(plain(title, "bold"))


def input_facts(loaded: Loaded) -> list[tuple[str, str]]:
    recipe, survey = loaded.dataset.preparation, loaded.dataset.source.survey
    by_reason = defaultdict(list)
    for name, reason in loaded.left_out.items():
        by_reason[reason].append(name)
    features = listed(list(map(_described, recipe.features)), 16)
    if recipe.metric is GEO:
        features = "{} (latitude), {} (longitude)".format(*recipe.names)
    metric = f"; {recipe.metric.name} distance" * (recipe.metric is not EUCLIDEAN)
    return [
        ("Read", "; ".join(survey.notes)),
        ("Features", "a distance matrix" if recipe.metric is PRECOMPUTED else features),
        (
            "Left out",
            "; ".join(f"{listed(names, 8)} ({reason})" for reason, names in by_reason.items()),
        ),
        ("Scaling", recipe.scale + metric),
    ]


def sampling(sample: Sample, what: str) -> str:
    return "" if sample.is_complete else f"{what} on a weighted sample of {len(sample):,} rows"


def input_json(loaded: Loaded) -> dict[str, Any]:
    dataset, survey = loaded.dataset, loaded.dataset.source.survey
    place = {name: position for position, name in enumerate(survey.names)}
    return {
        "rows": survey.rows,
        "rows_used": dataset.rows_used,
        "columns": sorted(dataset.preparation.names, key=lambda name: place.get(name, len(place))),
        "left_out": loaded.left_out,
        "notes": survey.notes,
        "scale": dataset.preparation.scale,
        "metric": dataset.metric.name,
    }


def _described(feature: Feature) -> str:
    notes = [
        "log" * feature.log,
        counted(len(feature.levels), "level") if feature.levels else "",
        counted(feature.size, "value") if feature.size else "",
        f"in {feature.unit}" if feature.unit else "",
    ]
    return feature.name + (f" ({', '.join(filter(None, notes))})" if any(notes) else "")
