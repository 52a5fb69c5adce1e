"""The report of `seed`."""

import numpy as np

from mstcluster.describe.labelled import LabelledTable
from mstcluster.features.amounts import amount, digits_for
from mstcluster.features.feature import owners, value_names
from mstcluster.jobs.seed import SeedRun
from mstcluster.report.centers import center_records, shown_features
from mstcluster.report.labelled import MOST_CLUSTERS, MOST_FEATURES, and_more
from mstcluster.report.overview import overview, sampling
from mstcluster.report.value import Block, Grid, Matrix, Report
from mstcluster.wording import counted, number, percent, shortened


def report(run: SeedRun) -> Report:
    sample, tree, method = run.seeds.sample, run.seeds.tree, run.plan.method
    steps = [method.init, method.cut and f"{method.cut} cut", "polished" if method.polish else ""]
    about_tree, described = None, ""
    if tree:
        about_tree = {
            "algorithm": tree.builder,
            "rows": sample.copies.sum() if sample.is_complete else len(sample),
            "weight": tree.lengths.sum(),
            "seconds": tree.seconds,
        }
        described = f"by {tree.builder}, of total length {number(tree.lengths.sum(), 6)}"
    facts = [
        ("Seeding", ", ".join(filter(None, steps))),
        ("Tree", described),
        ("Sample", sampling(sample, "seeded, and sizes estimated,")),
    ]
    labelled = run.labelled
    data = {
        "k": labelled.k,
        "init": method.init,
        "seeds": center_records(labelled),
        "tree": about_tree,
    }
    heading = overview(f"{counted(labelled.k, 'seed')} from", [labelled.prepared], facts)
    return heading + Report(data, _seeds(labelled))


def _seeds(labelled: LabelledTable) -> list[Block]:
    order, sizes, rows = labelled.order[:MOST_CLUSTERS], labelled.sizes, labelled.center_rows
    columns = {
        "seed": list(map(str, labelled.numbers)),
        "rows": [f"{size:,}" for size in sizes],
        "share": list(map(percent, sizes / sizes.sum())),
        **({} if rows is None else {"at row": list(map(str, rows))}),
        **({"name": list(map(shortened, labelled.center_names))} if labelled.center_names else {}),
    }
    cells = [[column[n] for column in columns.values()] for n in order]
    grid = Grid(list(columns), cells, [4], and_more(labelled, "seeds"))
    if not (features := shown_features(labelled)):
        return [grid]
    names, kinds = value_names(features), [features[n].kind for n in owners(features)]
    is_geographic = labelled.prepared.recipe.metric.is_geographic
    spreads, lines = np.ones(2) if is_geographic else labelled.centers.std(axis=0), {}
    for column in np.argsort(-spreads, kind="stable")[:MOST_FEATURES].tolist():
        values = labelled.center_values[order, column]
        digits = 1 + digits_for(values)
        texts = [amount(value, kinds[column], digits) for value in values]
        lines[column] = [shortened(names[column]), *texts]
    headings = ["value", *map(str, labelled.numbers[order])]
    return [grid, Matrix(headings, lines, len(names), "The file has all.")]
