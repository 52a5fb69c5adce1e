"""What every command reports first: the rows, the features, and what was left out."""

from collections import defaultdict
from typing import Any

from rich.console import Console

from mstcluster.data.sample import Sample
from mstcluster.errors import counted, listed
from mstcluster.features.preparation import Feature
from mstcluster.kernels.metrics import EUCLIDEAN, PRECOMPUTED
from mstcluster.report.terminal import plain
from mstcluster.workflows.load import Loaded


def show_title(console: Console, lead: str, loaded: Loaded) -> None:
    dataset, survey = loaded.dataset, loaded.dataset.source.survey
    some = f"{dataset.rows_used:,} of " * (dataset.rows_used < survey.rows)
    console.print(plain(f"{lead} {some}{counted(survey.rows, 'row')} of {survey.name}", "bold"))


def input_facts(loaded: Loaded) -> list[tuple[str, str]]:
    recipe, survey = loaded.dataset.preparation, loaded.dataset.source.survey
    by_reason = defaultdict(list)
    for name, reason in loaded.left_out.items():
        by_reason[reason].append(name)
    units = {name: "".join(profile.units) for name, profile in survey.profiles.items()}
    features = listed(
        [_described(feature, units.get(feature.name, "")) for feature in recipe.features], 16
    )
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
        "scale": dataset.preparation.scale,
        "metric": dataset.metric.name,
    }


def _described(feature: Feature, unit: str) -> str:
    notes = [
        "log" * feature.log,
        counted(len(feature.levels), "level") if feature.levels else "",
        counted(feature.size, "value") if feature.size else "",
        unit and f"in {unit}",
    ]
    return feature.name + (f" ({', '.join(filter(None, notes))})" if any(notes) else "")
