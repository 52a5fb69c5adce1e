"""The tables that commands write: the input with its labels, and tables of our own."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from uuid import uuid4

import numpy as np
import pandas as pd
import pyarrow as pa

from mstcluster.arrays import Floats, Ints
from mstcluster.data.dataset import Dataset
from mstcluster.data.partition import Partition
from mstcluster.data.survey import Input, profile_all
from mstcluster.engines.engine import Parts
from mstcluster.errors import UserError
from mstcluster.features.profile import Profile, integers_of
from mstcluster.kernels.distances import paired_keys
from mstcluster.kernels.metrics import Metric
from mstcluster.settings import Columns
from mstcluster.tables.dialect import Dialect
from mstcluster.tables.read import conform
from mstcluster.tables.staging import MARKER, Destination
from mstcluster.tables.table import Table
from mstcluster.tables.write import Format, with_text_names, write_table

EXACT_INTEGERS = 2**53


@dataclass(frozen=True)
class Target:
    destination: Destination
    form: Format

    def dialect(self, source: Input) -> Dialect:
        return self.form.adapt(source.survey.dialect or Dialect(), source.survey.name)

    def write(self, frame: pd.DataFrame, source: Input) -> None:
        """A table of our own, spelled like the input."""
        cells = pa.Table.from_pandas(
            frame, preserve_index=False, nthreads=1
        ).replace_schema_metadata()
        with self.destination.open() as file:
            write_table(cells, file, self.form, replace(self.dialect(source), header=True))


@dataclass(frozen=True)
class Labelling:
    labels: Parts
    numbers: Ints
    centers: Floats


def write_rows(target: Target, dataset: Dataset, labelling: Labelling, added: Columns) -> None:
    source, form = dataset.source, target.form
    typed = profile_all(source) if form.is_parquet and source.survey.dialect else {}
    extend = partial(
        _extended, source.survey.schema, typed, added, replace(labelling, labels=[]), dataset.metric
    )
    dialect, folder = target.dialect(source), target.destination.draft
    if dataset.engine.in_memory:
        with target.destination.open() as file:
            write_table(
                extend(source.tables[0], dataset.whole, labelling.labels[0]), file, form, dialect
            )
        return
    assert folder is not None
    paths = [folder / f"part-{n:05}{form.suffix}{form.packing}" for n in range(len(source.tables))]
    write = partial(_write_part, extend, form, dialect)
    dataset.engine.gather("Writing", write, paths, source.tables, dataset.parts, labelling.labels)
    for leftover in set(folder.iterdir()) - {*paths, folder / MARKER}:  # of a worker that died
        leftover.unlink()


def _extended(
    schema: pa.Schema,
    typed: dict[str, Profile],
    added: Columns,
    labelling: Labelling,
    metric: Metric,
    table: Table,
    partition: Partition,
    labels: Ints,
) -> pa.Table:
    cells = with_text_names(conform(table.cells, schema))
    if typed:
        columns = [_typed(table, name, profile) for name, profile in typed.items()]
        cells = pa.table(columns, names=list(typed))
    cells = cells.append_column(added.label, _with_gaps(labelling.numbers[labels], partition))
    if added.distance:
        lengths = metric.lengths(paired_keys(partition.points, labelling.centers, labels, metric))
        cells = cells.append_column(added.distance, _with_gaps(lengths, partition))
    return cells


def _typed(table: Table, name: str, profile: Profile) -> pa.ChunkedArray:
    """Text becomes numbers only where that loses nothing."""
    is_plain = profile.numbers and not (profile.words or profile.leading_zeros or profile.ambiguous)
    if not is_plain or profile.units != {""} or len(profile.marks) > 1:
        return table.column(name)
    if profile.integer:
        return integers_of(table.numbers(name))
    if profile.whole and max(profile.high, -profile.low) >= EXACT_INTEGERS and not profile.marks:
        return table.column(name)
    return table.numbers(name).values


def _with_gaps(values: np.ndarray, partition: Partition) -> pa.Array:
    if len(values) == len(partition.kept):
        return pa.array(values)
    spread = np.zeros(len(partition.kept), values.dtype)
    spread[partition.kept] = values
    return pa.array(spread, mask=~partition.kept)


def _write_part(
    extend: Callable[..., pa.Table], form: Format, dialect: Dialect, path: Path, *parts: object
) -> None:
    """A retried task may overlap the first try, so each writes its own draft."""
    if not path.parent.is_dir():
        raise UserError(
            "The workers cannot see the output folder. Give -o a path on a shared disk."
        )
    draft = path.with_name(f".{uuid4().hex}")
    with draft.open("wb") as file:
        write_table(extend(*parts), file, form, dialect)
    draft.replace(path)
