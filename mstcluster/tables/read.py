"""The one reading path: files become a `Table`."""

from dataclasses import replace
from functools import partial

import pyarrow as pa

from mstcluster.errors import UserError
from mstcluster.settings.inputs import Reading
from mstcluster.tables.contents import read_contents, require_room
from mstcluster.tables.csv_reader import read_csv
from mstcluster.tables.files import File, starts_as_parquet
from mstcluster.tables.formats import format_of
from mstcluster.tables.parts import concatenate
from mstcluster.tables.table import Table
from mstcluster.tables.totals import refuse_totals_row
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

        return with_hive_keys(read_parquet(file, reading, contents), file)
    if format_of(file.name).is_parquet:
        raise UserError(f"{file.name} is not a Parquet file. Get a whole copy of it, or rename it.")
    table = read_csv(contents, file.name, reading)
    refuse_totals_row(table)
    return with_hive_keys(table, file)


def with_hive_keys(table: Table, file: File) -> Table:
    keys = {key: value for key, value in file.keys if key not in table.positions}
    cells = table.cells
    for key, value in keys.items():
        cells = cells.append_column(key, pa.repeat(pa.scalar(value, pa.string()), table.rows))
    if not keys:
        return table
    return replace(table, cells=cells, keys=table.keys | dict.fromkeys(keys, "from folder names"))
