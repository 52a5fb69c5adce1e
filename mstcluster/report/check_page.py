"""The page of `check`: what failed, with the baseline beside today."""

from itertools import pairwise

import numpy as np

from mstcluster.arrays import Floats
from mstcluster.features.amounts import amount, digits_for
from mstcluster.features.feature import Feature
from mstcluster.jobs.check import CheckRun
from mstcluster.model.distributions import NEW_LEVEL, Distribution
from mstcluster.report import predict
from mstcluster.report.checks import checks_section
from mstcluster.report.colors import FIRST, GREY
from mstcluster.report.labelled import MOST_CLUSTERS
from mstcluster.report.overview import page_of
from mstcluster.report.value import Bar, Block, Card, Cards, Cell, Grid, Heading, Report
from mstcluster.wording import percent, shortened

MOST_CARDS, MOST_LEVELS, BINS = 24, 10, 8
TODAY, FAILED = FIRST[0], FIRST[3]


def page(run: CheckRun) -> Report:
    blocks: list[Block] = [*checks_section(run.checks).blocks]
    if run.predictions.by:
        blocks += [Heading("Groups"), predict.groups_grid(run.predictions)]
    else:
        labelled, model = run.predictions.first
        order, today = labelled.order[:MOST_CLUSTERS], labelled.sizes / max(labelled.sizes.sum(), 1)
        numbers = list(map(str, labelled.numbers[order]))
        shares = _paired(numbers, model.shares[order], today[order], "cluster")
        blocks += [*_columns(run), Heading("The clusters' shares of the rows"), shares]
    return page_of(blocks, predict.check_heading(run))


def _columns(run: CheckRun) -> list[Block]:
    model, today = run.predictions.first.model, run.drifts.first.today
    then = model.distributions or {}
    failed = [check for check in run.checks if not check.passed]
    failures = {f: [c.name for c in failed if f in c.columns] for f in model.recipe.names}
    features = [f for f in model.recipe.features if f.name in then and f.name in today]
    features.sort(key=lambda feature: -len(failures[feature.name]))
    cards = [_card(f, then[f.name], today[f.name], failures[f.name]) for f in features[:MOST_CARDS]]
    return [Heading("The baseline against today"), Cards(cards)] if cards else []


def _card(feature: Feature, then: Distribution, now: Distribution, failed: list[str]) -> Card:
    notes = [f"failed: {', '.join(failed)}"] if failed else []
    if feature.levels:
        before, after = then.equal, now.equal_at(then.values)
        shown = np.sort(np.argsort(-np.maximum(before, after), kind="stable")[:MOST_LEVELS])
        shown = shown[(before + after)[shown] > 0]
        first = feature.kind == "ordinal"
        labels = [
            "a new level" if v == NEW_LEVEL else shortened(feature.levels[int(v) - first])
            for v in then.values[shown]
        ]
        grid = _paired(labels, before[shown], after[shown])
    else:
        edges = np.unique(then.quantile(np.arange(1, BINS) / BINS))
        digits = digits_for(np.append(edges, [then.low, then.high]))

        def text(value: float) -> str:
            return amount(value, feature.kind, digits)

        texts = list(map(text, edges))
        between = [f"{low} to {high}" for low, high in pairwise(texts)]
        labels = [f"up to {texts[0]}", *between, f"over {texts[-1]}"]
        up_to = [day.below_at(edges) + day.equal_at(edges) for day in (then, now)]
        before, after = np.diff(up_to, prepend=0, append=1)
        grid = _paired(labels, before, after)
        for when, day in (("baseline", then), ("today", now)):
            notes.append(f"{when} from {text(day.low)} to {text(day.high)}, mean {text(day.mean)}")
    return Card(feature.name, FAILED if failed else GREY, notes, grid)


def _paired(labels: list[str], then: Floats, now: Floats, heading: str = "") -> Grid:
    then, now = then.round(7).clip(min=0), now.round(7).clip(min=0)
    longest = max(then.max(), now.max()) or 1
    rows: list[list[Cell]] = [
        [label, Bar(percent(a), a / longest, GREY), Bar(percent(b), b / longest, TODAY)]
        for label, a, b in zip(labels, then, now, strict=True)
    ]
    return Grid([heading, "baseline", "today"], rows, [0])
