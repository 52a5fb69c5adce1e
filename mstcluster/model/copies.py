"""How many rows have no copy. A large input is judged on the rows whose hash is lowest."""

from dataclasses import dataclass
from functools import partial

import numpy as np
import pyarrow as pa

from mstcluster.arrays import Bytes, Hashes, Ints
from mstcluster.data.encoded import EXAMPLES
from mstcluster.data.prepare import Prepared
from mstcluster.features.encode import find_columns
from mstcluster.features.feature import FeatureSet
from mstcluster.kernels.distinct import hash_rows
from mstcluster.kernels.jit import kernel
from mstcluster.points.partition import Partition
from mstcluster.tables.table import Table
from mstcluster.tables.text import as_text, utf8_of
from mstcluster.threads import stream_in_threads

JUDGED_ROWS = 200_000  # at most, which leaves the shares within about 0.2%
SCRAMBLE = np.uint64(0xD6E8FEB86659FD93)


@dataclass(frozen=True)
class UniqueRowShares:
    """The shares of the labelled rows that have no exact copy."""

    columns: int
    in_all_columns: float
    in_features: float


def unique_row_shares(prepared: Prepared) -> tuple[UniqueRowShares, tuple[list[int], list[int]]]:
    """Measure the shares. Also return example copies, in all columns and in the features."""
    dataset, source = prepared.dataset, prepared.source
    judged = min(JUDGED_ROWS / dataset.size, 1.0)
    sample = partial(_lowest, prepared.recipe.features, np.uint64(judged * (2**64 - 2**11)))
    found = source.tables.gather("Finding copies", sample, dataset.partitions)
    shares, examples = [], []
    for pieces in zip(*found, strict=True):
        hashes, rows = map(np.concatenate, zip(*pieces, strict=True))
        _, firsts, counts = np.unique(hashes, return_index=True, return_counts=True)
        shares.append(min(int((counts == 1).sum()) / (judged * dataset.size), 1.0))
        examples.append(np.delete(rows, firsts)[:EXAMPLES].tolist())
    in_all, in_features = shares
    unique = UniqueRowShares(len(source.survey.names), in_all, in_features)
    return unique, (examples[0], examples[1])


def _lowest(
    features: FeatureSet, highest: np.uint64, table: Table, partition: Partition
) -> list[tuple[Hashes, Ints]]:
    by_features = hash_rows(partition.points, 0)
    taken = set(find_columns(table, features))
    others = [name for name in table.positions if name not in taken]
    others = [name for name in others if not pa.types.is_nested(table.column(name).type)]
    by_all = by_features.copy()
    for codes in stream_in_threads(lambda name: _codes(table.column(name))[partition.kept], others):
        by_all ^= codes
        by_all *= SCRAMBLE
        by_all ^= by_all >> np.uint64(32)
    chosen = [(hashes, np.flatnonzero(hashes <= highest)) for hashes in (by_all, by_features)]
    return [(hashes[indices], partition.rows_at(indices)) for hashes, indices in chosen]


def _codes(column: pa.ChunkedArray) -> Hashes:
    """Hash a column, so that equal cells get equal codes."""
    if pa.types.is_floating(column.type):
        return hash_rows(np.array(column.to_numpy(), np.float64)[:, None], 0)
    if pa.types.is_integer(column.type):
        return column.fill_null(0).to_numpy().astype(np.uint64)
    codes, start = np.empty(len(column), np.uint64), 0
    for chunk in filter(len, as_text(column).chunks):
        ends = np.frombuffer(chunk.buffers()[1], np.int32)[chunk.offset :][: len(chunk) + 1]
        text = np.frombuffer(utf8_of(chunk), np.uint8).copy()
        _hash_texts(text, (ends - ends[0]).astype(np.int64), codes[start : start + len(chunk)])
        start += len(chunk)
    return codes


@kernel
def _hash_texts(text: Bytes, ends: Ints, codes: Hashes) -> None:
    """Hash each cell's bytes by FNV-1a."""
    for cell in range(len(codes)):
        state = np.uint64(0xCBF29CE484222325)
        for index in range(ends[cell], ends[cell + 1]):
            state = (state ^ np.uint64(text[index])) * np.uint64(0x100000001B3)
        codes[cell] = state
