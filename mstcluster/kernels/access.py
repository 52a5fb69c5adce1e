"""Moving numbers and lanes between arrays and registers, inside kernels.

An array is always followed by an offset into its flat data. Nothing is checked.
"""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from mstcluster.kernels.lanes import (
    INT32,
    INT64,
    WIDTH,
    LanesType,
    broadcast,
    call,
    mask_bits,
    shuffle,
)

OFFSET = types.int64
BLOCK_ROWS, BLOCK_COLUMNS = 16, 8  # of one `transpose`


def _operation(result: types.Type, kinds: tuple, emit: Callable[..., ir.Value | None]) -> Any:
    """Define an intrinsic whose `emit` gets one address in place of each array and its offset."""

    def generate(context: Any, builder: ir.IRBuilder, _: Any, args: Any) -> ir.Value:
        operands, pairs = [], zip(kinds, args, strict=True)
        for kind, value in pairs:
            if isinstance(kind, types.Array):
                data = context.make_array(kind)(context, builder, value).data
                value = builder.gep(data, [next(pairs)[1]])
            operands.append(value)
        outcome = emit(builder, *operands)
        return context.get_dummy_value() if result == types.none else outcome

    return result(*kinds), generate


def _vector(array: types.Array) -> ir.VectorType:
    element = ir.DoubleType() if array.dtype == types.float64 else ir.FloatType()
    return ir.VectorType(element, LanesType(array.dtype).count)


def _load(builder: ir.IRBuilder, address: ir.Value, vector: ir.VectorType) -> ir.Value:
    return builder.load(builder.bitcast(address, vector.as_pointer()), align=4)


def _store(builder: ir.IRBuilder, address: ir.Value, values: ir.Value) -> None:
    builder.store(values, builder.bitcast(address, values.type.as_pointer()), align=4)


def _load_first(
    builder: ir.IRBuilder, address: ir.Value, count: ir.Value, width: int = WIDTH
) -> ir.Value:
    doubles = ir.VectorType(ir.DoubleType(), width)
    count = builder.select(builder.icmp_signed("<", count, INT64(width)), count, INT64(width))
    mask = mask_bits(builder, builder.sub(builder.shl(INT64(1), count), INT64(1)), width)
    name = f"masked.load.v{width}f64.p0"
    return call(builder, name, doubles, address, INT32(8), mask, doubles(None))


def _nth(builder: ir.IRBuilder, address: ir.Value, index: int) -> ir.Value:
    return builder.load(builder.gep(address, [INT64(index)]))


@intrinsic
def item(_: Any, array: types.Array, offset: Any) -> Any:
    """Return `array.flat[offset]`, without the test for a negative index."""
    return _operation(array.dtype, (array, OFFSET), ir.IRBuilder.load)


@intrinsic
def put(_: Any, array: types.Array, offset: Any, value: Any) -> Any:
    kinds = array, OFFSET, array.dtype
    return _operation(types.none, kinds, lambda builder, at, value: builder.store(value, at))


@intrinsic
def load(_: Any, array: types.Array, offset: Any) -> Any:
    lanes, vector = LanesType(array.dtype), _vector(array)
    return _operation(lanes, (array, OFFSET), lambda builder, at: _load(builder, at, vector))


@intrinsic
def store(_: Any, array: types.Array, offset: Any, lanes: Any) -> Any:
    return _operation(types.none, (array, OFFSET, LanesType(array.dtype)), _store)


@intrinsic
def load_first(_: Any, array: types.Array, offset: Any, count: Any) -> Any:
    """Load only the first `count` doubles, and leave the other lanes zero."""
    return _operation(LanesType(types.float64), (array, OFFSET, types.int64), _load_first)


@intrinsic
def prefetch(_: Any, array: types.Array, offset: Any) -> Any:
    """Start bringing a value into the cache."""

    def emit(builder: ir.IRBuilder, at: ir.Value) -> None:
        address = builder.bitcast(at, cgutils.voidptr_t)
        call(builder, "prefetch.p0", ir.VoidType(), address, INT32(0), INT32(2), INT32(1))

    return _operation(types.none, (array, OFFSET), emit)


@intrinsic
def gather(_: Any, array: types.Array, offset: Any, picks: types.Array, start: Any) -> Any:
    """Load `array.flat[offset + picks[start : start + WIDTH]]` into lanes."""

    def emit(builder: ir.IRBuilder, table: ir.Value, picked: ir.Value) -> ir.Value:
        values = _vector(array)(None)
        for lane in range(WIDTH):
            value = builder.load(builder.gep(table, [_nth(builder, picked, lane)]))
            values = builder.insert_element(values, value, INT32(lane))
        return values

    return _operation(LanesType(array.dtype), (array, OFFSET, picks, OFFSET), emit)


@intrinsic
def append_lanes(_: Any, queue: types.Array, end: Any, mask: Any, base: Any) -> Any:
    """Write `base + lane` for the mask's lanes at `queue[end:]`, which needs WIDTH to spare.

    Return how many there are.
    """

    def emit(builder: ir.IRBuilder, at: ir.Value, mask: ir.Value, base: ir.Value) -> ir.Value:
        lanes = ir.VectorType(INT32, WIDTH)
        operands = lanes([*range(WIDTH)]), mask_bits(builder, mask, WIDTH), lanes(ir.Undefined)
        packed = call(builder, f"experimental.vector.compress.v{WIDTH}i32", lanes, *operands)
        bases = broadcast(builder, base, WIDTH)
        _store(builder, at, builder.add(builder.zext(packed, bases.type), bases))
        return builder.ctpop(mask)

    return _operation(types.int64, (queue, OFFSET, types.int64, types.int64), emit)


@intrinsic
def transpose(
    _: Any,
    points: types.Array,
    column: Any,
    width: Any,
    left: Any,
    rows: types.Array,
    start: Any,
    origin: types.Array,
    same_column: Any,
    scale: Any,
    panel: types.Array,
    corner: Any,
) -> Any:
    """Copy a block of `(points[rows] - origin) * scale` into a panel of singles, column by column.

    `left` is how many columns there are from `column` on.
    """
    singles = ir.VectorType(ir.FloatType(), BLOCK_COLUMNS)

    def emit(builder: ir.IRBuilder, *operands: ir.Value) -> None:
        source, width, left, picked, origin, scale, corner = operands
        shift = _load_first(builder, origin, left, BLOCK_COLUMNS)
        scale, narrowed = broadcast(builder, scale, BLOCK_COLUMNS), []
        for row in range(BLOCK_ROWS):
            address = builder.gep(source, [builder.mul(_nth(builder, picked, row), width)])
            values = builder.fsub(_load_first(builder, address, left, BLOCK_COLUMNS), shift)
            narrowed.append(builder.fptrunc(builder.fmul(values, scale), singles))
        # Two squares side by side. Swap the off-diagonal quarters of ever larger squares in each.
        block = [
            shuffle(builder, narrowed[row], narrowed[row + 8], [*range(16)]) for row in range(8)
        ]
        for step in (1, 2, 4):
            lows = [n + 16 - step if n & step else n for n in range(16)]
            for top in (n for n in range(8) if not n & step):
                pair = block[top], block[top + step]
                block[top] = shuffle(builder, *pair, lows)
                block[top + step] = shuffle(builder, *pair, [n + step for n in lows])
        for index, values in enumerate(block):
            _store(builder, builder.gep(corner, [INT64(index * 2 * WIDTH)]), values)

    source = points, OFFSET, OFFSET, OFFSET, rows, OFFSET
    return _operation(types.none, (*source, origin, OFFSET, types.float64, panel, OFFSET), emit)
