"""Noticing a totals row, which would otherwise become a cluster of its own."""

import re

import numpy as np
import pyarrow.compute as pc

from mstcluster.errors import UserError, option
from mstcluster.tables.numbers import looks_numeric
from mstcluster.tables.table import Table

LABEL = re.compile(
    r"(grand |sub)?(totals?|totale|totaal|sum|summe|somme|suma|gesamt|итого|合计|合計)"
    r"( général| general)?\W*",
    re.IGNORECASE,
)
LAST_ROWS = 5  # among which one is looked for; a rule of thumb
FEWEST_ROWS = 5  # below this, a last row can be the sum of the others by chance


def refuse_totals_row(table: Table) -> None:
    """Refuse a totals row among the last rows, where notes may follow it, or in the first."""
    if table.reading.skip_footer == 0 or table.rows < 3:
        return
    filled = np.arange(table.rows) if table.blank is None else np.flatnonzero(~table.blank)
    last = filled[1:][-LAST_ROWS:].tolist()
    for row in [*last, *filled[:1].tolist()]:
        cells = {name: table.cell(name, row) for name in table.positions}
        labelled = any(
            LABEL.fullmatch(cell.strip()) and _is_unique(table, name, cell)
            for name, cell in cells.items()
        )
        if row == table.rows - 1:
            is_total = labelled or (table.rows >= FEWEST_ROWS and _adds_up(table, row, cells))
        else:
            is_total = labelled and (row in last or _adds_up(table, row, cells))
        if is_total:
            lines = (table.reading.skip_footer or 0) + int((filled >= row).sum())
            fix = f"Drop it with {option('skip_footer', lines)}" if row in last else "Delete it"
            raise UserError(
                f"This looks like a totals row: {table.locate(row)}. "
                f"{fix}, or keep it with {option('skip_footer', 0)}."
            )


def _is_unique(table: Table, name: str, cell: str) -> bool:
    return pc.sum(pc.equal(table.column(name), cell)).as_py() == 1


def _adds_up(table: Table, row: int, cells: dict[str, str]) -> bool:
    """Tell whether each number in the row is the sum of the rest of its column, beyond chance."""
    numeric = [name for name, cell in cells.items() if looks_numeric(cell.strip())]
    for name in numeric:
        column = table.numbers_as_written(name).values
        if column is None or (total := column[row].as_py()) is None:
            return False
        is_sum = np.isclose(pc.sum(column).as_py() - total, total, rtol=1e-3, atol=0)
        if not is_sum or pc.sum(pc.not_equal(column, 0)).as_py() < 3:
            return False
    return len(numeric) > 1 or (len(numeric) == 1 and "" in cells.values())
