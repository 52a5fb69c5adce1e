"""`Lanes`: WIDTH floats that kernels hold in vector registers and work on at once.

The compiler's own vectoriser will not keep a block of running sums in registers, so the distance
kernels say so themselves. Each function here stands for one or two LLVM instructions, which LLVM
maps to whatever the processor has. They exist only inside kernels, and check no bounds.
"""

from collections.abc import Callable
from typing import Any

from llvmlite import binding, ir
from numba import config, types
from numba.core import cgutils
from numba.extending import intrinsic, models, register_model

# Four rows of running sums must fit in half of the vector registers.
WIDTH = 16 if config.CPU_NAME is None and binding.get_host_cpu_features().get("avx512f") else 8

Lanes = Any  # for annotations; kernels see `lanes_type`

_DOUBLES = ir.VectorType(ir.DoubleType(), WIDTH)
_INT32 = ir.IntType(32)
_INT64 = ir.IntType(64)


class _LanesType(types.Type):
    pass


@register_model(_LanesType)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, numba_type: types.Type) -> None:
        super().__init__(manager, numba_type, _DOUBLES)


lanes_type = _LanesType("Lanes")


def _shuffle(builder: ir.IRBuilder, a: ir.Value, b: ir.Value, picks: list[int]) -> ir.Value:
    return builder.shuffle_vector(a, b, ir.VectorType(_INT32, len(picks))(picks))


def _splat(builder: ir.IRBuilder, value: ir.Value) -> ir.Value:
    if isinstance(value.type, ir.VectorType):
        return value
    first = builder.insert_element(ir.VectorType(value.type, WIDTH)(ir.Undefined), value, _INT32(0))
    return _shuffle(builder, first, first, [0] * WIDTH)


def _bits(builder: ir.IRBuilder, mask: ir.Value, width: int = WIDTH) -> ir.Value:
    narrow = builder.trunc(mask, ir.IntType(width))
    return builder.bitcast(narrow, ir.VectorType(ir.IntType(1), width))


def _call(builder: ir.IRBuilder, name: str, result: ir.Type, *operands: ir.Value) -> ir.Value:
    signature = ir.FunctionType(result, [operand.type for operand in operands])
    function = cgutils.get_or_insert_function(builder.module, signature, f"llvm.{name}")
    return builder.call(function, operands)


def _math(builder: ir.IRBuilder, name: str, *operands: ir.Value) -> ir.Value:
    kind = operands[0].type
    return _call(builder, f"{name}.{f'v{WIDTH}' * (kind == _DOUBLES)}f64", kind, *operands)


def _elementwise(emit: Callable[..., ir.Value]) -> Any:
    """An operation on floats or on lanes. A float among lanes is copied to every lane."""

    def typer(_: Any, *operands: types.Type) -> Any:
        result = lanes_type if lanes_type in operands else types.float64

        def generate(_: Any, builder: ir.IRBuilder, __: Any, packed: Any) -> ir.Value:
            values = cgutils.unpack_tuple(builder, packed[0])
            if result == lanes_type:
                values = [_splat(builder, value) for value in values]
            return emit(builder, *values)

        return result(types.StarArgTuple.from_types(operands)), generate

    return intrinsic(typer)


def _lesser(builder: ir.IRBuilder, a: ir.Value, b: ir.Value) -> ir.Value:
    return builder.select(builder.fcmp_ordered("<", a, b), a, b)


def _greater(builder: ir.IRBuilder, a: ir.Value, b: ir.Value) -> ir.Value:
    return builder.select(builder.fcmp_ordered(">", a, b), a, b)


def _add_square(builder: ir.IRBuilder, total: ir.Value, a: ir.Value, b: ir.Value) -> ir.Value:
    gap = builder.fsub(a, b)
    return _math(builder, "fmuladd", gap, gap, total)


def _add_absolute(builder: ir.IRBuilder, total: ir.Value, a: ir.Value, b: ir.Value) -> ir.Value:
    return builder.fadd(total, _math(builder, "fabs", builder.fsub(a, b)))


add = _elementwise(ir.IRBuilder.fadd)
subtract = _elementwise(ir.IRBuilder.fsub)
multiply = _elementwise(ir.IRBuilder.fmul)
root = _elementwise(lambda builder, value: _math(builder, "sqrt", value))
lesser = _elementwise(_lesser)
greater = _elementwise(_greater)
add_square = _elementwise(_add_square)  # (total, a, b): total + (a - b)²
add_absolute = _elementwise(_add_absolute)  # (total, a, b): total + |a - b|


@intrinsic
def splat(_: Any, value: types.Type) -> Any:
    """The same float in every lane."""
    return lanes_type(types.float64), lambda _, builder, __, args: _splat(builder, args[0])


def _address(
    context: Any, builder: ir.IRBuilder, signature: Any, args: Any, n: int = 0
) -> ir.Value:
    """Where the array in argument n holds the flat offset in the argument after it."""
    data = context.make_array(signature.args[n])(context, builder, args[n]).data
    return builder.gep(data, [args[n + 1]])


@intrinsic
def item(_: Any, array: types.Array, offset: types.Type) -> Any:
    """`array.flat[offset]`, without the test for a negative index."""

    def generate(context: Any, builder: ir.IRBuilder, signature: Any, args: Any) -> ir.Value:
        return builder.load(_address(context, builder, signature, args))

    return array.dtype(array, types.int64), generate


@intrinsic
def load(_: Any, array: types.Array, offset: types.Type) -> Any:
    """`array.flat[offset : offset + WIDTH]`."""

    def generate(context: Any, builder: ir.IRBuilder, signature: Any, args: Any) -> ir.Value:
        address = _address(context, builder, signature, args)
        return builder.load(builder.bitcast(address, _DOUBLES.as_pointer()), align=8)

    return lanes_type(array, types.int64), generate


def _load_first(builder: ir.IRBuilder, address: ir.Value, count: ir.Value, width: int) -> ir.Value:
    doubles = ir.VectorType(ir.DoubleType(), width)
    count = builder.select(builder.icmp_signed("<", count, _INT64(width)), count, _INT64(width))
    mask = builder.sub(builder.shl(_INT64(1), count), _INT64(1))
    operands = address, _INT32(8), _bits(builder, mask, width), doubles(None)
    return _call(builder, f"masked.load.v{width}f64.p0", doubles, *operands)


@intrinsic
def load_first(_: Any, array: types.Array, offset: types.Type, count: types.Type) -> Any:
    """Like `load`, but it reads only the first `count` lanes and leaves the rest zero."""

    def generate(context: Any, builder: ir.IRBuilder, signature: Any, args: Any) -> ir.Value:
        return _load_first(builder, _address(context, builder, signature, args), args[2], WIDTH)

    return lanes_type(array, types.int64, types.int64), generate


@intrinsic
def gather(
    _: Any, array: types.Array, offset: types.Type, picks: types.Array, at: types.Type
) -> Any:
    """`array.flat[offset + picks[at : at + WIDTH]]`."""

    def generate(context: Any, builder: ir.IRBuilder, signature: Any, args: Any) -> ir.Value:
        table = _address(context, builder, signature, args)
        first = _address(context, builder, signature, args, 2)
        values = _DOUBLES(ir.Undefined)
        for lane in range(WIDTH):
            index = builder.load(builder.gep(first, [_INT64(lane)]))
            value = builder.load(builder.gep(table, [index]))
            values = builder.insert_element(values, value, _INT32(lane))
        return values

    return lanes_type(array, types.int64, picks, types.int64), generate


@intrinsic
def append_lanes(
    _: Any, queue: types.Array, end: types.Type, mask: types.Type, base: types.Type
) -> Any:
    """Write `base + lane` for the mask's lanes at `queue[end:]`, and return the new end."""

    def generate(context: Any, builder: ir.IRBuilder, signature: Any, args: Any) -> ir.Value:
        first, (_, end, mask, base) = _address(context, builder, signature, args), args
        numbers = builder.add(_splat(builder, base), ir.VectorType(_INT64, WIDTH)([*range(WIDTH)]))
        name = f"masked.compressstore.v{WIDTH}i64"
        _call(builder, name, ir.VoidType(), numbers, first, _bits(builder, mask))
        return builder.add(end, builder.ctpop(mask))

    return types.int64(queue, types.int64, types.int64, types.int64), generate


@intrinsic
def transpose(
    _: Any,
    rows: types.Array,
    at: types.Type,
    panel: types.Array,
    lane: types.Type,
    points: types.Array,
    column: types.Type,
) -> Any:
    """`panel[column : column + 8, lane : lane + 8] = points[rows[at : at + 8], column:].T`."""

    def generate(context: Any, builder: ir.IRBuilder, signature: Any, args: Any) -> ir.Value:
        first_row, corner, source = (
            _address(context, builder, signature, args, n) for n in (0, 2, 4)
        )
        width = builder.extract_value(
            context.make_array(points)(context, builder, args[4]).shape, 1
        )
        block = []
        for row in range(8):
            start = builder.mul(builder.load(builder.gep(first_row, [_INT64(row)])), width)
            address = builder.gep(source, [start])
            block.append(_load_first(builder, address, builder.sub(width, args[5]), 8))
        for step in (1, 2, 4):  # swap the off-diagonal quarters of ever larger squares
            lows = [n + 8 - step if n & step else n for n in range(8)]
            for top in (n for n in range(8) if not n & step):
                pair = block[top], block[top + step]
                block[top] = _shuffle(builder, *pair, lows)
                block[top + step] = _shuffle(builder, *pair, [n + step for n in lows])
        for offset, values in enumerate(block):
            place = builder.mul(builder.add(args[5], _INT64(offset)), _INT64(WIDTH))
            address = builder.bitcast(builder.gep(corner, [place]), values.type.as_pointer())
            builder.store(values, address, align=8)
        return context.get_dummy_value()

    return types.none(rows, types.int64, panel, types.int64, points, types.int64), generate


@intrinsic
def store(_: Any, array: types.Array, offset: types.Type, lanes: types.Type) -> Any:
    """`array.flat[offset : offset + WIDTH] = lanes`."""

    def generate(context: Any, builder: ir.IRBuilder, signature: Any, args: Any) -> ir.Value:
        address = _address(context, builder, signature, args)
        builder.store(args[2], builder.bitcast(address, _DOUBLES.as_pointer()), align=8)
        return context.get_dummy_value()

    return types.none(array, types.int64, lanes_type), generate


def _comparison(operator: str) -> Any:
    def generate(_: Any, builder: ir.IRBuilder, __: Any, args: Any) -> ir.Value:
        bits = builder.fcmp_ordered(operator, _splat(builder, args[0]), _splat(builder, args[1]))
        return builder.zext(builder.bitcast(bits, ir.IntType(WIDTH)), _INT64)

    return intrinsic(lambda _, a, b: (types.int64(a, b), generate))


# A comparison gives a mask: an integer whose bit i tells the answer for lane i.
below = _comparison("<")
at_most = _comparison("<=")
equal = _comparison("==")


@intrinsic
def select(_: Any, mask: types.Type, chosen: types.Type, other: types.Type) -> Any:
    """`chosen` in the mask's lanes and `other` in the rest."""

    def generate(_: Any, builder: ir.IRBuilder, __: Any, args: Any) -> ir.Value:
        return builder.select(_bits(builder, args[0]), *(_splat(builder, a) for a in args[1:]))

    return lanes_type(types.int64, chosen, other), generate


@intrinsic
def first_lane(_: Any, mask: types.Type) -> Any:
    """The lowest lane of a mask that is not empty."""

    def generate(_: Any, builder: ir.IRBuilder, __: Any, args: Any) -> ir.Value:
        return builder.cttz(args[0], cgutils.true_bit)

    return types.int64(types.int64), generate


def _reduction(combine: Callable[..., ir.Value]) -> Any:
    def generate(_: Any, builder: ir.IRBuilder, __: Any, args: Any) -> ir.Value:
        values, half = args[0], WIDTH // 2
        while half:
            halves = [_shuffle(builder, values, values, [*range(n, n + half)]) for n in (0, half)]
            values, half = combine(builder, *halves), half // 2
        return builder.extract_element(values, _INT32(0))

    return intrinsic(lambda _, lanes: (types.float64(lanes_type), generate))


least = _reduction(_lesser)
total = _reduction(ir.IRBuilder.fadd)


@intrinsic
def pick(_: Any, lanes: types.Type, lane: types.Type) -> Any:
    """The value in one lane."""

    def generate(_: Any, builder: ir.IRBuilder, __: Any, args: Any) -> ir.Value:
        return builder.extract_element(*args)

    return types.float64(lanes_type, types.int64), generate


@intrinsic
def put(_: Any, array: types.Array, offset: types.Type, value: types.Type) -> Any:
    """`array.flat[offset] = value`, without the test for a negative index."""

    def generate(context: Any, builder: ir.IRBuilder, signature: Any, args: Any) -> ir.Value:
        builder.store(args[2], _address(context, builder, signature, args))
        return context.get_dummy_value()

    return types.none(array, types.int64, array.dtype), generate


@intrinsic
def prefetch(_: Any, array: types.Array, offset: types.Type) -> Any:
    """Start loading `array.flat[offset]` into the cache."""

    def generate(context: Any, builder: ir.IRBuilder, signature: Any, args: Any) -> ir.Value:
        address = builder.bitcast(_address(context, builder, signature, args), cgutils.voidptr_t)
        _call(builder, "prefetch.p0", ir.VoidType(), address, _INT32(0), _INT32(2), _INT32(1))
        return context.get_dummy_value()

    return types.none(array, types.int64), generate
