"""The page of a clustering: sizes, a heat map, a map, and a card for each cluster."""

from collections.abc import Callable, Sequence

from mstcluster.data.groups import Groups
from mstcluster.describe.traits import Line
from mstcluster.evidence.stability import DRAWS, in_words
from mstcluster.jobs.cluster import ClusterRun
from mstcluster.jobs.predict import PredictRun
from mstcluster.model.checks import Check
from mstcluster.report import cluster, groups, predict
from mstcluster.report.checks import checks_section
from mstcluster.report.colors import color_of
from mstcluster.report.segments import MOST_CLUSTERS, Segments, telling_lines
from mstcluster.report.value import Block, Card, Cards, Cell, Facts, Grid, Heading, Report, Shaded
from mstcluster.wording import counted, number, percent, shortened

FEW_CLUSTERS = 12  # which then go across the heat map
MOST_LINES_DOWN, MOST_LINES_ACROSS, LINES_A_CARD = (30, 10), (11, 3), 6
MOST_GROUPS = 200
STABILITY = (
    f"How well a cluster comes back, from 0 to 1, in {DRAWS} refits on resampled rows. "
    "Below 0.6, do not rely on it."
)


def of_clusters(results: Groups[ClusterRun], checks: list[Check], picture: Block) -> Report:
    heading, blocks = cluster.heading_of(results), list[Block]()
    if results.by:
        blocks += [cluster.groups_grid(results, MOST_GROUPS), picture]
        for key in groups.largest(results, cluster.rows_of, groups.FEW_GROUPS):
            segments = cluster.segments_of(
                results.members[key], results.members[key].asked_stability
            )
            blocks += [Heading(results.name_of(key)), segments.grid(), *_heat_map(segments)]
    else:
        result = results.first
        is_affordable = len(result.centers) <= MOST_CLUSTERS
        segments = cluster.segments_of(
            result, result.stability if is_affordable else result.asked_stability
        )
        blocks += _segments(segments, cluster.verdict_of(result, is_affordable).blocks, picture)
    blocks += [
        *checks_section(checks).blocks,
        Heading("What was done to the data"),
        *heading.blocks,
    ]
    return Report(blocks=blocks, title=heading.title)


def of_predictions(
    results: Groups[PredictRun], summary: Report, draw: Callable[[], Block]
) -> Report:
    if results.by or not results.first.prepared.dataset.size:
        return summary
    heading = predict.heading_of(results, "Labelled")
    blocks = _segments(
        predict.segments_of(results.first), summary.blocks[len(heading.blocks) + 1 :], draw()
    )
    return Report(
        blocks=[*blocks, Heading("What was done to the data"), *heading.blocks], title=heading.title
    )


def _segments(segments: Segments, verdict: Sequence[Block], picture: Block) -> list[Block]:
    explained = [] if segments.stability is None else [Facts([("Stability", STABILITY)])]
    heat_map = _heat_map(segments)
    return [
        segments.grid(),
        *verdict,
        *explained,
        *([Heading("How the clusters differ"), *heat_map] if heat_map else []),
        Heading("A map of the rows"),
        picture,
        Heading("Each cluster"),
        Cards([_card(segments, n) for n in segments.order[:MOST_CLUSTERS]]),
    ]


def _heat_map(segments: Segments) -> list[Block]:
    found, order = segments.description, segments.order[:MOST_CLUSTERS]
    is_across = len(order) <= FEW_CLUSTERS
    chosen = {
        id(line)
        for line in telling_lines(found, *(MOST_LINES_DOWN if is_across else MOST_LINES_ACROSS))
    }
    lines = [line for line in found.lines if id(line) in chosen]
    table: list[list[Cell]] = [["", *map(segments.title, order), "all"]]
    table += [[shortened(x.name, 40), *(_shaded(x, n) for n in order), x.text(-1)] for x in lines]
    headings, *rows = table if is_across else map(list, zip(*table, strict=True))
    columns, shown = ({line.column.name for line in some} for some in (found.lines, lines))
    note = (
        f"{'Weighted means' if segments.is_weighted else 'Means'} and shares, from the cells as "
        "they are. "
        "Red is above all rows, and blue below."
    )
    if len(shown) < len(columns):
        note += f" These {len(shown)} of {len(columns):,} columns differ most."
    return (
        [
            Grid(
                list(map(str, headings)),
                rows,
                [0],
                note,
                style="heat" if is_across else "heat turned",
            )
        ]
        if lines
        else []
    )


def _shaded(line: Line, n: int) -> Shaded:
    return Shaded(line.text(n), float(line.effects[n]))


def _card(segments: Segments, n: int) -> Card:
    found, name = segments.description, segments.names and segments.names[n]
    traits, share = found.traits[n], segments.loads[n] / (segments.loads.sum() or 1)
    lines = {line.column.name: line for line in traits.lines}
    for line in sorted(found.lines, key=lambda x: -x.effects[n] if x.level else -abs(x.effects[n])):
        if len(lines) < LINES_A_CARD and (line.column.is_feature or line.effects[n]):
            lines.setdefault(line.column.name, line)
    load = (
        f"{percent(share)} of the weight ({number(segments.loads[n])})"
        if segments.is_weighted
        else percent(share)
    )
    notes = [f"{counted(int(found.sizes[n]), 'row')}, {load}", *segments.whereabouts[n : n + 1]]
    if segments.stability is not None:
        notes[0] += f", {in_words(segments.stability[n])}"
    rows: list[list[Cell]] = [
        [
            shortened(x.name, 32),
            Shaded(x.text(n, traits.more_digits), float(x.effects[n])),
            x.text(-1, traits.more_digits),
        ]
        for x in lines.values()
    ]
    title = f"{found.numbers[n]} {name}" if name else f"Cluster {found.numbers[n]}"
    return Card(title, color_of(found.numbers[n]), notes, Grid(["", "here", "all"], rows, [0]))
