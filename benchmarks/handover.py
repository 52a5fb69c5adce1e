"""What the summary, the profile and the page add to a command."""

import numpy as np
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet

from benchmarks.harness import MSTCLUSTER, Place, best_in_turns, blobs, heading, row, save


def handover(place: Place) -> None:
    def seconds(source: object, k: int, *extras: list[str]) -> list[float]:
        commands = ([MSTCLUSTER, "cluster", source, "-k", k, *extra] for extra in extras)
        return [run.seconds for run in best_in_turns(place, *commands)]

    points, rng = blobs(3_000_000, 8, 10), np.random.default_rng(0)
    numbers = pa.table({f"x{n}": column for n, column in enumerate(points.round(4).T)})
    words = {
        f"word{n}": pa.array(["red", "green", "blue"]).take(rng.integers(3, size=len(points)))
        for n in range(2)
    }
    mixed = numbers.append_column("word0", words["word0"]).append_column("word1", words["word1"])
    heading(
        "On 3,000,000 rows", "input", "`-q`", "with the summary", "added", "with `--profile` too"
    )
    for name, table in (("8 numbers", numbers), ("8 numbers and 2 words", mixed)):
        pyarrow.csv.write_csv(table, place.scratch / "in.csv")
        pyarrow.parquet.write_table(table, place.scratch / "in.parquet")
        for source in ("in.csv", "in.parquet"):
            quiet, usual, full = seconds(source, 10, ["-q"], [], ["--profile", "p.csv"])
            row(f"{name}, {source[3:]}", quiet, usual, f"{usual / quiet - 1:.0%}", full)
    heading("On 100,000 × 20", "K", "plain", "`--report --stability`", "ratio")
    source = save(blobs(100_000, 20, 8, 4), place.scratch / "wide.csv")
    for k in (5, 20):
        plain, paged = seconds(source, k, [], ["--report", "r.html", "--stability"])
        row(k, plain, paged, f"{paged / plain:.1f}")
