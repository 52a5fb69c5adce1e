"""The page of a clustering: sizes, a heat map, a map, and a card for each cluster."""

from collections.abc import Callable

from mstcluster.arrays import Floats
from mstcluster.data.groups import Groups
from mstcluster.describe.labelled import LabelledTable
from mstcluster.describe.profile import OVERALL
from mstcluster.evidence.stability import DRAWS, Grade
from mstcluster.jobs.cluster import ClusterRun, Stability
from mstcluster.jobs.predict import PredictRun
from mstcluster.model.checks import Check
from mstcluster.report import cluster, groups, predict
from mstcluster.report.checks import checks_section
from mstcluster.report.colors import color_of
from mstcluster.report.labelled import (
    MOST_CLUSTERS,
    clusters_grid,
    is_weighted,
    telling_lines,
    title_of,
    whereabouts,
)
from mstcluster.report.overview import page_of
from mstcluster.report.value import (
    Block,
    Card,
    Cards,
    Cell,
    Facts,
    Grid,
    Heading,
    Picture,
    Report,
    Shaded,
)
from mstcluster.settings.results import Added
from mstcluster.wording import counted, number, percent, shortened

MOST_ACROSS = 12  # clusters across the heat map; more go down its side
LINES_A_CARD, MOST_GROUPS = 6, 200
STABILITY = (
    f"How well a cluster comes back, from 0 to 1, in {DRAWS} refits on resampled rows. "
    "Below 0.6, do not rely on it."
)


def of_clusters(
    runs: Groups[ClusterRun], checks: list[Check], stability: Stability | None, picture: Picture
) -> Report:
    if runs.by:
        blocks: list[Block] = [cluster.groups_grid(runs, MOST_GROUPS), picture]
        for key in groups.largest(runs, groups.FEW_GROUPS):
            run = runs.members[key]
            grid = clusters_grid(run.labelled, run.stabilities)
            blocks += [Heading(runs.name_of(key)), grid, *_heat_map(run.labelled)]
    else:
        scores = cluster.scores_section(runs.first, stability)
        by_cluster = stability.by_cluster if stability else None
        blocks = _clusters(runs.first.labelled, by_cluster, scores, picture)
    return page_of([*blocks, *checks_section(checks).blocks], cluster.heading_of(runs))


def of_predictions(runs: Groups[PredictRun], added: Added, draw: Callable[[], Picture]) -> Report:
    if runs.by or not runs.first.prepared.dataset.size:
        return predict.report(runs, added)
    blocks = _clusters(runs.first.labelled, None, predict.outliers_section(runs, added), draw())
    return page_of(blocks, predict.heading_of(runs, "Labelled"))


def _clusters(
    labelled: LabelledTable, stability: Floats | None, scores: Report, picture: Picture
) -> list[Block]:
    blocks: list[Block] = [clusters_grid(labelled, stability), *scores.blocks]
    if stability is not None:
        blocks.append(Facts([("Stability", STABILITY)]))
    if heat_map := _heat_map(labelled):
        blocks += [Heading("How the clusters differ"), *heat_map]
    cards = Cards([_card(labelled, stability, n) for n in labelled.order[:MOST_CLUSTERS]])
    return [*blocks, Heading("A map of the rows"), picture, Heading("Each cluster"), cards]


def _heat_map(labelled: LabelledTable) -> list[Block]:
    order = labelled.order[:MOST_CLUSTERS]
    is_across = len(order) <= MOST_ACROSS
    features, others = (30, 10) if is_across else (11, 3)  # the lines that a printed page holds
    chosen = set(telling_lines(labelled, features, others))
    if not (lines := [line for line in labelled.lines if line in chosen]):
        return []
    table: list[list[Cell]] = [["", *(title_of(labelled, n) for n in order), "all"]]
    for line in lines:
        cells = [Shaded(line.text(n), float(line.effects[n])) for n in order]
        table.append([shortened(line.name, 40), *cells, line.text(OVERALL)])
    headings, *rows = table if is_across else map(list, zip(*table, strict=True))
    note = "Weighted means" if is_weighted(labelled) else "Means"
    note += " and shares, from the cells as they are. Red is above all rows, and blue below."
    columns, shown = ({line.column.name for line in some} for some in (labelled.lines, lines))
    if len(shown) < len(columns):
        note += f" These {len(shown)} of {len(columns):,} columns differ most."
    return [Grid(list(map(str, headings)), rows, [0], note, "heat" if is_across else "heat turned")]


def _card(labelled: LabelledTable, stability: Floats | None, n: int) -> Card:
    traits, weights = labelled.traits[n], labelled.profile.weights
    lines = {line.column.name: line for line in traits.lines}
    ranked = sorted(labelled.lines, key=lambda x: -x.effects[n] if x.level else -abs(x.effects[n]))
    for line in ranked:
        if len(lines) < LINES_A_CARD and (line.column.is_feature or line.effects[n]):
            lines.setdefault(line.column.name, line)
    rows: list[list[Cell]] = []
    for line in lines.values():
        here, overall = line.text(n, traits.more_digits), line.text(OVERALL, traits.more_digits)
        rows.append([shortened(line.name, 32), Shaded(here, float(line.effects[n])), overall])
    size = f"{counted(int(labelled.sizes[n]), 'row')}, {percent(weights[n] / (weights.sum() or 1))}"
    if is_weighted(labelled):
        size += f" of the weight ({number(weights[n])})"
    if stability is not None:
        size += f", {Grade.of(stability[n])}"
    own, name = labelled.numbers[n], labelled.name_of(n)
    title, notes = f"{own} {name}" if name else f"Cluster {own}", [size, *whereabouts(labelled, n)]
    return Card(title, color_of(own), notes, Grid(["", "here", "all"], rows, [0]))
