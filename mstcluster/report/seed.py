"""The report of `seed`."""

import numpy as np

from mstcluster.describe.centers import Centers
from mstcluster.features.amounts import amount, digits_for
from mstcluster.features.feature import owners, value_names
from mstcluster.jobs.seed import SeedRun
from mstcluster.report.overview import overview, sampling
from mstcluster.report.segments import MOST_CLUSTERS, MOST_FEATURES
from mstcluster.report.value import Block, Grid, Matrix, Report
from mstcluster.wording import counted, number, percent, shortened


def report(result: SeedRun) -> Report:
    sample, tree, method = result.seeds.sample, result.seeds.tree, result.plan.method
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
    return (
        overview(f"{counted(len(result.centers), 'seed')} from", [result.prepared], facts)
        + Report({"k": len(result.centers), "init": method.init})
        + Report({"seeds": result.centers.records()}, _seeds(result.centers))
        + Report({"tree": about_tree})
    )


def _seeds(centers: Centers) -> list[Block]:
    order, sizes = centers.numbers.argsort()[:MOST_CLUSTERS], centers.sizes
    columns = {
        "seed": list(map(str, centers.numbers)),
        "rows": [f"{size:,}" for size in sizes],
        "share": list(map(percent, sizes / sizes.sum())),
        **({} if centers.rows is None else {"at row": list(map(str, centers.rows))}),
        **({"name": list(map(shortened, centers.row_names))} if centers.row_names else {}),
    }
    rest = f"and {len(sizes) - len(order):,} more seeds" if len(sizes) > len(order) else ""
    grid = Grid(list(columns), [[cells[n] for cells in columns.values()] for n in order], [4], rest)
    if not centers.features:
        return [grid]
    names = value_names(centers.features)
    kinds = [centers.features[n].kind for n in owners(centers.features)]
    spreads = np.ones(2) if centers.recipe.metric.is_geographic else centers.points.std(axis=0)
    lines = {}
    for column in np.argsort(-spreads, kind="stable")[:MOST_FEATURES].tolist():
        values = centers.values[order, column]
        digits = 1 + digits_for(values)
        lines[column] = [
            shortened(names[column]),
            *(amount(v, kinds[column], digits) for v in values),
        ]
    return [
        grid,
        Matrix(
            ["value", *map(str, centers.numbers[order])], lines, len(names), "The file has all."
        ),
    ]
