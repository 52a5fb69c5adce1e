"""The report of `seed`."""

from typing import Any

from rich.console import Console

from mstcluster.errors import counted
from mstcluster.report.centers import show_centers
from mstcluster.report.overview import input_facts, input_json, sampling, show_title
from mstcluster.report.terminal import number, show_facts
from mstcluster.workflows.seed import Seeding


def summary(console: Console, seeding: Seeding) -> None:
    tree, method = seeding.seeds.tree, seeding.method
    show_title(console, f"{counted(len(seeding.centers), 'seed')} from", seeding.loaded)
    steps = [method.init, method.cut and f"{method.cut} cut", "polished" * method.polish]
    facts = [
        ("Seeding", ", ".join(filter(None, steps))),
        (
            "Tree",
            f"by {tree.builder}, of total length {number(tree.lengths.sum(), 6)}" if tree else "",
        ),
        ("Sample", sampling(seeding.seeds.sample, "seeded, and sizes estimated,")),
    ]
    show_facts(console, input_facts(seeding.loaded) + facts)
    show_centers(console, seeding.centers, "seed")


def document(seeding: Seeding) -> dict[str, Any]:
    sample, tree = seeding.seeds.sample, seeding.seeds.tree
    rows = int(sample.copies.sum()) if sample.is_complete else len(sample)
    return input_json(seeding.loaded) | {
        "k": len(seeding.centers),
        "init": seeding.method.init,
        "seeds": seeding.centers.records(),
        "tree": tree
        and {
            "algorithm": tree.builder,
            "rows": rows,
            "weight": tree.lengths.sum(),
            "seconds": tree.seconds,
        },
    }
