"""The tables that commands write: the input with its labels, and tables of our own."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial, reduce
from operator import or_
from pathlib import Path
from uuid import uuid4

import numpy as np
import pyarrow as pa

from mstcluster.arrays import Floats, Ints
from mstcluster.data.prepare import Prepared
from mstcluster.data.survey import Input, require_free_names
from mstcluster.errors import UserError
from mstcluster.kernels.distances import paired_keys
from mstcluster.kernels.metrics import Metric
from mstcluster.points.dataset import Labels
from mstcluster.points.partition import Partition
from mstcluster.settings.results import Added
from mstcluster.tables.column_types import Holds, find_types, typed
from mstcluster.tables.dialect import Dialect
from mstcluster.tables.parts import conform
from mstcluster.tables.staging import MARKER, Destination
from mstcluster.tables.table import Table
from mstcluster.tables.write import adapted, write_table


@dataclass(frozen=True)
class Labelling:
    labels: Labels
    numbers: Ints
    centers: Floats


def write_own_table(cells: pa.Table, target: Destination, source: Input) -> None:
    """A table of our own, spelled like the input."""
    with target.open() as file:
        write_table(cells, file, target.form, replace(_dialect(target, source), header=True))


def added_table(prepared: Prepared, labelling: Labelling, added: Added) -> pa.Table:
    dataset = prepared.dataset
    extra = partial(added_columns, added, labelling.numbers, labelling.centers, dataset.metric)
    return pa.concat_tables(
        map(pa.table, dataset.partitions.gather("Labelling", extra, labelling.labels))
    )


def write_rows(target: Destination, prepared: Prepared, labelling: Labelling, added: Added) -> None:
    require_free_names(prepared.source.survey, added.names)
    source, form, dataset = prepared.source, target.form, prepared.dataset
    types = _types(source) if form.is_parquet and source.survey.dialect else {}
    extra = partial(added_columns, added, labelling.numbers, labelling.centers, dataset.metric)
    extend = partial(_extended, source.survey.schema, types, extra)
    dialect, folder = _dialect(target, source), target.draft
    if dataset.in_memory:
        cells = extend(source.tables.whole, dataset.whole, labelling.labels.whole)
        with target.open() as file:
            write_table(cells, file, form, dialect, source.survey.codec)
        return
    assert folder is not None
    paths = [folder / f"part-{n:05}{form.suffix}{form.packing}" for n in range(len(source.tables))]
    write = partial(
        _write_part,
        extend,
        partial(write_table, form=form, dialect=dialect, codec=source.survey.codec),
    )
    source.tables.gather("Writing", write, dataset.partitions, labelling.labels, paths)
    for leftover in set(folder.iterdir()) - {*paths, folder / MARKER}:  # of a worker that died
        leftover.unlink()


def added_columns(
    added: Added, numbers: Ints, centers: Floats, metric: Metric, partition: Partition, labels: Ints
) -> dict[str, pa.Array]:
    columns = {added.label_column: _with_gaps(numbers[labels], partition)}
    if added.distance_name:
        lengths = metric.lengths(paired_keys(partition.points, centers, labels, metric))
        columns[added.distance_name] = _with_gaps(lengths, partition)
    return columns


def _dialect(target: Destination, source: Input) -> Dialect:
    return adapted(source.survey.dialect or Dialect(), target.form, source.survey.name)


def _extended(
    schema: pa.Schema,
    types: dict[str, Holds],
    extra: Callable[[Partition, Ints], dict[str, pa.Array]],
    table: Table,
    partition: Partition,
    labels: Ints,
) -> pa.Table:
    cells = conform(table, schema)
    if types:
        found = [typed(table, name, holds) for name, holds in types.items()]
        columns = [cells[n] if column is None else column for n, column in enumerate(found)]
        cells = pa.table(columns, names=list(types))
    for name, column in extra(partition, labels).items():
        cells = cells.append_column(name, column)
    return cells


def _types(source: Input) -> dict[str, Holds]:
    found = source.tables.gather("Finding types", find_types)
    return {name: reduce(or_, (piece[name] for piece in found)) for name in source.survey.names}


def _with_gaps(values: np.ndarray, partition: Partition) -> pa.Array:
    if len(values) == len(partition.kept):
        return pa.array(values)
    spread = np.zeros(len(partition.kept), values.dtype)
    spread[partition.kept] = values
    return pa.array(spread, mask=~partition.kept)


def _write_part(
    extend: Callable[..., pa.Table],
    write: Callable[..., None],
    table: Table,
    partition: Partition,
    labels: Ints,
    path: Path,
) -> None:
    """A retried task may overlap the first try, so each writes its own draft."""
    if not path.parent.is_dir():
        raise UserError("The workers cannot see the output folder. Write to a shared disk.")
    draft = path.with_name(f".{uuid4().hex}")
    with draft.open("wb") as file:
        write(extend(table, partition, labels), file)
    draft.replace(path)
