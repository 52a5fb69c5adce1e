"""The report of `seed`."""

from mstcluster.jobs.seed import Seeded
from mstcluster.report.centers import centers_section
from mstcluster.report.overview import overview, sampling
from mstcluster.report.value import Report
from mstcluster.wording import counted, number


def report(result: Seeded) -> Report:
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
        overview(f"{counted(len(result.centers), 'seed')} from", result.prepared, facts)
        + Report({"k": len(result.centers), "init": method.init})
        + centers_section(result.centers, result.prepared.dataset, "seed")
        + Report({"tree": about_tree})
    )
