"""Noticing a totals row, which would otherwise become a cluster of its own."""

import re

import numpy as np
import pyarrow.compute as pc

from mstcluster.errors import UserError
from mstcluster.tables.numbers import looks_numeric
from mstcluster.tables.table import Table

LABEL = re.compile(
    r"(grand |sub)?(totals?|totale|totaal|sum|summe|somme|suma|gesamt|average|итого|合计|合計)"
    r"( général| general)?\W*",
    re.IGNORECASE,
)
FEWEST_ROWS = 5  # below this, a last row can be the sum of the others by chance


def refuse_totals_row(table: Table) -> None:
    if table.rows < 3:
        return
    last = {name: table.cell(name, table.rows - 1).strip() for name in table.positions}
    labelled = any(
        LABEL.fullmatch(cell)
        and pc.index(table.column(name), table.cell(name, -1)).as_py() == table.rows - 1
        for name, cell in last.items()
    )
    if labelled or (table.rows >= FEWEST_ROWS and _adds_up(table, last)):
        raise UserError(
            f"The last row, {table.locate(table.rows - 1)}, looks like a totals row. "
            "Drop it with --skip-footer 1, or keep it with --skip-footer 0."
        )


def _adds_up(table: Table, last: dict[str, str]) -> bool:
    """Every number in the last row is its column's sum, and more than chance suggests it."""
    numeric = [name for name, cell in last.items() if looks_numeric(cell)]
    for name in numeric:
        column = table.numbers(name).values
        if column is None or (total := column[-1].as_py()) is None:
            return False
        above = column[:-1]
        if not np.isclose(pc.sum(above, min_count=0).as_py(), total, rtol=1e-3, atol=0):
            return False
        if pc.sum(pc.not_equal(above, 0), min_count=0).as_py() < 2:
            return False
    return len(numeric) > 1 or (len(numeric) == 1 and "" in last.values())
