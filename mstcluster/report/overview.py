"""What every job reports first: the rows, the features, and what was left out."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from mstcluster.data.prepare import Prepared, gappy_features
from mstcluster.data.survey import Input
from mstcluster.errors import option
from mstcluster.features.feature import Feature, value_starts
from mstcluster.features.preparation import Preparation, undo_logs
from mstcluster.points.sample import Sample
from mstcluster.report.amounts import amount
from mstcluster.report.value import Facts, Report
from mstcluster.wording import counted, listed


def overview(lead: str, prepared: Prepared, more: Sequence[tuple[str, str]] = ()) -> Report:
    """`lead` starts the title, and the job's own facts follow those of the input."""
    reading = reading_section(lead, prepared.source, prepared.dataset.size)
    return reading.joined(features_section(prepared)).joined(Report(blocks=[Facts(more)]))


def reading_section(lead: str, source: Input, used: int) -> Report:
    survey, listing = source.survey, source.listing
    skipped = listing.skipped if listing else {}
    encoding = survey.dialect and survey.dialect.encoding.replace("ascii", "utf-8")
    notes = list(survey.notes)
    if encoding not in (None, "utf-8"):
        notes.append(
            f"as {encoding} (if the text looks wrong, name another with {option('encoding')})"
        )
    data = {
        "rows": survey.rows,
        "rows_used": used,
        "notes": survey.notes,
        "skipped_files": skipped,
        "encoding": encoding,
    }
    some = f"{used:,} of " if used < survey.rows else ""
    title = f"{lead} {some}{counted(survey.rows, 'row')} of {survey.name}"
    if listing and len(listing.files) > 1:
        title += f" and {counted(len(listing.files) - 1, 'other part')}"
    lines = [("Read", listed(notes, 4)), ("Skipped", by_reason(skipped))]
    return Report(data, [Facts(lines)], title)


def features_section(prepared: Prepared) -> Report:
    recipe = prepared.preparation
    place = {name: position for position, name in enumerate(prepared.source.survey.names)}
    data = {
        "columns": sorted(recipe.names, key=lambda name: place.get(name, len(place))),
        "left_out": prepared.left_out,
        "hints": prepared.hints,
        "scale": recipe.scale,
        "metric": recipe.metric.name,
        "capped": prepared.capped,
        "rows_incomplete": prepared.gaps.rows,
    }
    scaling = [recipe.scale]
    if recipe.metric.name != "euclidean":
        scaling.append(f"{recipe.metric.name} distance")
    if prepared.damped:
        scaling.append(f"rare values count less in {listed(prepared.damped, 6)}")
    lines = [
        ("Features", _features(recipe)),
        ("Left out", by_reason(prepared.left_out)),
        ("Hint", " ".join(prepared.hints)),
        ("Scaling", "; ".join(scaling)),
        ("Capped", _caps(prepared)),
        ("Gaps", _gaps(prepared)),
    ]
    return Report(data, [Facts(lines)])


def _caps(prepared: Prepared) -> str:
    features = prepared.preparation.features
    caps = undo_logs(prepared.preparation.caps, features)[:, value_starts(features)]
    limits = {
        feature.name: " and ".join(amount(end, feature.kind, 3) for end in ends if np.isfinite(end))
        for feature, ends in zip(features, caps.T, strict=True)
        if feature.name in prepared.capped
    }
    most_first = sorted(prepared.capped.items(), key=lambda pair: -pair[1])
    return listed([f"{n} at {limits[n]} ({counted(rows, 'row')})" for n, rows in most_first], 4)


def _gaps(prepared: Prepared) -> str:
    gaps, recipe = prepared.gaps, prepared.preparation
    if not gaps.rows or recipe.metric.is_matrix:
        return ""
    lost = prepared.source.survey.rows - prepared.dataset.size - gaps.directionless
    kept = (
        "filled with medians" if recipe.missing == "median" else "clustered on their other values"
    )
    outcome = "left without a cluster" if lost else kept
    if 0 < lost < gaps.rows:
        outcome = f"{gaps.rows - lost:,} {kept}, {lost:,} {outcome}"
    return f"{counted(gaps.rows, 'row')}, in {gappy_features(recipe.features, gaps)}: {outcome}"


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
        feature.kind if feature.kind in ("ordinal", "date", "duration") else "",
        counted(feature.width, "level") if feature.kind == "category" else "",
        counted(feature.size, "value") if feature.size else "",
        f"in {feature.unit}" if feature.unit and feature.kind == "number" else "",
    ]
    return feature.name + (f" ({', '.join(filter(None, notes))})" if any(notes) else "")
