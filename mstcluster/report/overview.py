"""What every job reports first: the rows, the features, and what was left out."""

from collections import defaultdict
from collections.abc import Sequence

from mstcluster.data.prepare import Prepared
from mstcluster.features.preparation import Feature, Preparation
from mstcluster.points.sample import Sample
from mstcluster.report.value import Facts, Report
from mstcluster.wording import counted, listed


def overview(lead: str, prepared: Prepared, more: Sequence[tuple[str, str]] = ()) -> Report:
    """`lead` starts the title, and the job's own facts follow those of the input."""
    recipe, survey, used = prepared.preparation, prepared.source.survey, prepared.dataset.size
    place = {name: position for position, name in enumerate(survey.names)}
    data = {
        "rows": survey.rows,
        "rows_used": used,
        "columns": sorted(recipe.names, key=lambda name: place.get(name, len(place))),
        "left_out": prepared.left_out,
        "notes": survey.notes,
        "scale": recipe.scale,
        "metric": recipe.metric.name,
    }
    metric = "" if recipe.metric.name == "euclidean" else f"; {recipe.metric.name} distance"
    lines = [
        ("Read", "; ".join(survey.notes)),
        ("Features", _features(recipe)),
        ("Left out", by_reason(prepared.left_out)),
        ("Scaling", recipe.scale + metric),
    ]
    some = f"{used:,} of " if used < survey.rows else ""
    title = f"{lead} {some}{counted(survey.rows, 'row')} of {survey.name}"
    if (listing := prepared.source.listing) and len(listing.files) > 1:
        title += f" and {counted(len(listing.files) - 1, 'other part')}"
    return Report(data, [Facts([*lines, *more])], title)


def sampling(sample: Sample, what: str) -> str:
    return "" if sample.is_complete else f"{what} on a weighted sample of {len(sample):,} rows"


def by_reason(reasons: dict[str, str]) -> str:
    names = defaultdict(list)
    for name, reason in reasons.items():
        names[reason].append(name)
    return "; ".join(f"{listed(names[reason], 8)} ({reason})" for reason in names)


def _features(recipe: Preparation) -> str:
    if recipe.metric.is_matrix:
        return "a distance matrix"
    if recipe.metric.is_geographic:
        return "{} (latitude), {} (longitude)".format(*recipe.names)
    return listed(list(map(_described, recipe.features)), 16)


def _described(feature: Feature) -> str:
    notes = [
        "log" if feature.log else "",
        counted(len(feature.levels), "level") if feature.levels else "",
        counted(feature.size, "value") if feature.size else "",
        f"in {feature.unit}" if feature.unit else "",
    ]
    return feature.name + (f" ({', '.join(filter(None, notes))})" if any(notes) else "")
