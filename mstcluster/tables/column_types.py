"""Giving a text file's columns the types that Parquet wants, only where that loses nothing."""

from decimal import Decimal
from enum import Flag, auto

import pyarrow as pa
import pyarrow.compute as pc

from mstcluster.tables.numbers import has_leading_zeros, integers_of
from mstcluster.tables.table import Table
from mstcluster.threads import in_threads

SAFE_DIGITS = 15  # any decimal this short survives a float


class Holds(Flag):
    """What was seen in a column. The findings of its pieces combine by `|`."""

    NOTHING = 0
    INTEGERS = auto()
    LONG_INTEGERS = auto()  # too long for a float
    FLOATS = auto()
    POINTS = auto()
    BARE_EXPONENTS = auto()  # `2e2` is a code, unless others in the column have points
    TEXT = auto()


def find_types(table: Table) -> dict[str, Holds]:
    names = list(table.positions)
    return dict(zip(names, in_threads(lambda name: _holds(table, name), names), strict=True))


def typed(table: Table, name: str, holds: Holds) -> pa.ChunkedArray | None:
    """Return a text column as numbers, or None if it is to stay as it is."""
    is_code = Holds.BARE_EXPONENTS in holds and Holds.POINTS not in holds
    if not holds or Holds.TEXT in holds or is_code or Holds.FLOATS | Holds.LONG_INTEGERS in holds:
        return None
    numbers = table.numbers_as_written(name)
    assert numbers.values is not None
    if Holds.FLOATS in holds:
        return numbers.values.cast(pa.float64())
    integers = integers_of(numbers)
    return numbers.values.cast(pa.int64()) if integers is None else integers


def _holds(table: Table, name: str) -> Holds:
    numbers = table.numbers_as_written(name)
    values, digits = numbers.values, numbers.digits
    if values is None or not numbers.is_clean or numbers.flagged or numbers.ambiguous:
        return Holds.TEXT
    if values.null_count == len(values):
        return Holds.NOTHING
    if digits is not None and has_leading_zeros(digits):
        return Holds.TEXT
    if (integers := integers_of(numbers)) is not None:
        ends = pc.min_max(integers).as_py()
        return Holds.LONG_INTEGERS if max(ends["max"], -ends["min"]) > 2**53 else Holds.INTEGERS
    if digits is None:  # a Parquet part among text files
        return Holds.TEXT if pa.types.is_decimal(table.column(name).type) else Holds.FLOATS
    if not _survive_as_floats(digits, values):
        return Holds.TEXT
    if numbers.mark:
        return Holds.FLOATS | Holds.POINTS
    has_bare = pc.any(pc.match_substring_regex(digits, r"^\d+[eE]\d+$")).as_py()
    return Holds.FLOATS | Holds.BARE_EXPONENTS if has_bare else Holds.FLOATS


def _survive_as_floats(digits: pa.ChunkedArray, values: pa.ChunkedArray) -> bool:
    """Tell whether each float, printed to as many digits as its cell has, gives the cell back."""
    size = pc.abs(values)
    is_extreme = pc.or_(pc.greater(size, 1e300), pc.less(size, 1e-300))
    length = pc.binary_length(digits)
    doubtful = pc.or_(pc.greater(length, SAFE_DIGITS), pc.and_(is_extreme, pc.greater(length, 4)))
    digits, values = digits.filter(doubtful), values.filter(doubtful)
    differing = pc.unique(digits.filter(pc.not_equal(digits, values.cast(pa.string()))))
    return all(_survives(cell.as_py()) for cell in differing)


def _survives(cell: str) -> bool:
    exact, near = Decimal(cell), float(cell)
    if not exact.is_finite() or exact == Decimal(repr(near)):
        return True
    # A program that prints floats to many digits gives a point or an exponent; an ID has neither.
    decimals = len(exact.as_tuple().digits) - 1
    return not cell.lstrip("-").isdigit() and exact == Decimal(f"{near:.{decimals}e}")
