"""The one reading path: files become a `Table`."""

from dataclasses import replace
from functools import partial

import pyarrow as pa

from mstcluster.errors import UserError
from mstcluster.reasons import Reason
from mstcluster.settings.inputs import Reading
from mstcluster.tables.csv_reader import read_csv
from mstcluster.tables.files import File, starts_as_parquet
from mstcluster.tables.formats import format_of
from mstcluster.tables.parts import concatenate
from mstcluster.tables.table import Table
from mstcluster.tables.totals import refuse_totals_row
from mstcluster.tables.unpack import read_contents, require_room
from mstcluster.threads import in_threads

WORTH_A_THREAD = 1 << 16  # bytes; smaller files are read mostly by Python, which threads only slow


def read_files(files: list[File], reading: Reading) -> Table:
    size = sum(file.size or 0 for file in files)
    if len(files) > 1:  # refuse at once, not after reading most of the parts
        require_room(size, "The input")
    read = partial(read_table, reading=reading)
    is_slow = size > WORTH_A_THREAD * len(files) or files[0].system
    return concatenate(in_threads(read, files) if is_slow else list(map(read, files)))


def read_table(file: File, reading: Reading) -> Table:
    contents = None if not file.system and file.is_parquet() else read_contents(file)
    if contents is None or starts_as_parquet(contents):
        from mstcluster.tables.parquet_reader import read_parquet

        return with_folder_values(read_parquet(file, reading, contents), file)
    if format_of(file.name).is_parquet:
        raise UserError(f"{file.name} is not a Parquet file. Get a whole copy of it, or rename it.")
    table = read_csv(contents, file.name, reading)
    refuse_totals_row(table)
    return with_folder_values(table, file)


def with_folder_values(table: Table, file: File) -> Table:
    """Add a column for each Hive folder, such as `region=north`, that the file lies in."""
    values = {name: value for name, value in file.folder_values if name not in table.positions}
    if not values:
        return table
    cells = table.cells
    for name, value in values.items():
        cells = cells.append_column(name, pa.repeat(pa.scalar(value, pa.string()), table.rows))
    indexes = table.indexes | dict.fromkeys(values, Reason.FOLDER)
    return replace(table, cells=cells, indexes=indexes)
