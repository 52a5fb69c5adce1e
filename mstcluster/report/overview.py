"""What every job reports first: the rows, the features, and what was left out."""

from collections import Counter, defaultdict
from collections.abc import Sequence

import numpy as np

from mstcluster.data.encoded import Gaps
from mstcluster.data.prepare import Prepared, gappy_features, rows_lost_to_gaps, total_gaps
from mstcluster.data.survey import Input
from mstcluster.errors import option
from mstcluster.features.amounts import amount
from mstcluster.features.choose import in_words
from mstcluster.features.feature import Feature, value_starts
from mstcluster.features.recipe import Recipe, undo_logs
from mstcluster.points.sample import Sample
from mstcluster.report.value import Block, Facts, Heading, Report
from mstcluster.wording import counted, listed


def overview(
    lead: str,
    groups: Sequence[Prepared],
    more: Sequence[tuple[str, str]] = (),
    source: Input | None = None,
) -> Report:
    """Report the input and its features, then `more` facts. `lead` starts the title."""
    used = sum(prepared.dataset.size for prepared in groups)
    report = reading_section(lead, source or groups[0].source, used)
    if groups:
        report = report.joined(features_section(groups))
    return report.joined(Report(blocks=[Facts(more)]))


def page_of(blocks: Sequence[Block], heading: Report) -> Report:
    """Lay out a page, on which the findings come first and the overview last."""
    last = [Heading("What was done to the data"), *heading.blocks]
    return Report(blocks=[*blocks, *last], title=heading.title)


def reading_section(lead: str, source: Input, used: int) -> Report:
    survey, listing = source.survey, source.listing
    skipped = listing.skipped if listing else {}
    encoding = survey.dialect and survey.dialect.encoding.replace("ascii", "utf-8")
    notes = list(survey.notes)
    if encoding not in (None, "utf-8"):
        flag = option("encoding")
        notes.append(f"as {encoding} (if the text looks wrong, name another with {flag})")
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


def features_section(groups: Sequence[Prepared]) -> Report:
    prepared, gaps = groups[0], total_gaps(groups)
    recipe = prepared.recipe
    capped = sum((Counter(p.capped) for p in groups), Counter())
    damped = list(dict.fromkeys(name for p in groups for name in p.damped))
    order = {name: index for index, name in enumerate(prepared.source.survey.names)}
    left_out = in_words(prepared.left_out, prepared.source.survey.contents)
    data = {
        "columns": sorted(recipe.names, key=lambda name: order.get(name, len(order))),
        "left_out": left_out,
        "hints": prepared.hints,
        "scale": recipe.scale,
        "metric": recipe.metric.name,
        "capped": dict(capped),
        "rows_incomplete": gaps.rows,
    }
    scaling = [recipe.scale]
    if recipe.metric.name != "euclidean":
        scaling.append(f"{recipe.metric.name} distance")
    if damped:
        scaling.append(f"rare values count less in {listed(damped, 6)}")
    lines = [
        ("Features", _features(recipe)),
        ("Left out", by_reason(left_out)),
        ("Hint", " ".join(prepared.hints)),
        ("Scaling", "; ".join(scaling)),
        ("Capped", _caps(capped, recipe if len(groups) == 1 else None)),
        ("Gaps", _gaps(groups, gaps)),
    ]
    return Report(data, [Facts(lines)])


def _caps(capped: Counter[str], recipe: Recipe | None) -> str:
    """Word what was capped and where. Groups have caps of their own, so they get only counts."""
    where = dict.fromkeys(capped, "")
    if recipe:
        caps = undo_logs(recipe.caps, recipe.features)[:, value_starts(recipe.features)]
        for feature, ends in zip(recipe.features, caps.T, strict=True):
            texts = (amount(end, feature.kind, 3) for end in ends if np.isfinite(end))
            where[feature.name] = f" at {' and '.join(texts)}"
    phrases = [f"{n}{where[n]} ({counted(rows, 'row')})" for n, rows in capped.most_common()]
    return listed(phrases, 4)


def _gaps(groups: Sequence[Prepared], gaps: Gaps) -> str:
    recipe = groups[0].recipe
    if not gaps.rows or recipe.metric.is_matrix:
        return ""
    lost = rows_lost_to_gaps(groups)
    is_filled = recipe.missing == "median"
    kept = "filled with medians" if is_filled else "clustered on the other features"
    outcome = "left without a cluster" if lost else kept
    if 0 < lost < gaps.rows:
        outcome = f"{gaps.rows - lost:,} {kept}, {lost:,} {outcome}"
    return f"{counted(gaps.rows, 'row')}, in {gappy_features(recipe.features, gaps)}: {outcome}"


def sampling(sample: Sample, what: str) -> str:
    """Say that a step, such as `seeded`, used a sample. Say nothing if it used all rows."""
    return "" if sample.is_complete else f"{what} on a weighted sample of {len(sample):,} rows"


def by_reason(reasons: dict[str, str]) -> str:
    names = defaultdict(list)
    for name, reason in reasons.items():
        names[reason].append(name)
    return "; ".join(f"{listed(names[reason], 8)} ({reason})" for reason in names)


def _features(recipe: Recipe) -> str:
    if recipe.metric.is_matrix:
        return "a distance matrix"
    if recipe.metric.is_geographic:
        pairs = zip(recipe.names, ("latitude", "longitude"), strict=True)
        return ", ".join(n if n.lower() == role else f"{n} ({role})" for n, role in pairs)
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
