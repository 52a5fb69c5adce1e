"""`Lanes`: floats that kernels hold in vector registers and work on at once.

The compiler's own vectoriser will not keep a block of running sums in registers, so the distance
kernels say so themselves. Each function here stands for one or two LLVM instructions, which LLVM
maps to whatever the processor has. They exist only inside kernels. Lanes hold WIDTH doubles, or
twice as many singles.
"""

import os
from collections.abc import Callable
from typing import Any

from llvmlite import binding, ir
from numba import config, types
from numba.core import cgutils
from numba.extending import intrinsic, models, register_model

# Four sets of running sums must fit in half of the vector registers.
_IS_WIDE = config.CPU_NAME is None and binding.get_host_cpu_features().get("avx512f")
WIDTH = {"8": 8, "16": 16}.get(os.environ.get("MSTCLUSTER_LANES", ""), 16 if _IS_WIDE else 8)

Lanes = Any  # for annotations; kernels see a `LanesType`

INT32, INT64 = ir.IntType(32), ir.IntType(64)


class LanesType(types.Type):
    def __init__(self, dtype: types.Float) -> None:
        super().__init__(f"Lanes({dtype})")
        self.dtype = dtype
        self.count = WIDTH * 64 // dtype.bitwidth


@register_model(LanesType)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, lanes: LanesType) -> None:
        vector = ir.VectorType(manager.lookup(lanes.dtype).get_value_type(), lanes.count)
        super().__init__(manager, lanes, vector)


def shuffle(builder: ir.IRBuilder, a: ir.Value, b: ir.Value, picks: list[int]) -> ir.Value:
    return builder.shuffle_vector(a, b, ir.VectorType(INT32, len(picks))(picks))


def broadcast(builder: ir.IRBuilder, value: ir.Value, count: int) -> ir.Value:
    first = builder.insert_element(ir.VectorType(value.type, count)(None), value, INT32(0))
    return shuffle(builder, first, first, [0] * count)


def mask_bits(builder: ir.IRBuilder, mask: ir.Value, count: int) -> ir.Value:
    narrow = builder.trunc(mask, ir.IntType(count))
    return builder.bitcast(narrow, ir.VectorType(ir.IntType(1), count))


def call(builder: ir.IRBuilder, name: str, result: ir.Type, *operands: ir.Value) -> ir.Value:
    signature = ir.FunctionType(result, [operand.type for operand in operands])
    function = cgutils.get_or_insert_function(builder.module, signature, f"llvm.{name}")
    return builder.call(function, operands)


def _math(builder: ir.IRBuilder, name: str, *operands: ir.Value) -> ir.Value:
    kind = operands[0].type
    is_vector = isinstance(kind, ir.VectorType)
    suffix = f"v{kind.count}{kind.element.intrinsic_name}" if is_vector else kind.intrinsic_name
    return call(builder, f"{name}.{suffix}", kind, *operands)


def _common(operands: tuple[types.Type, ...]) -> types.Type:
    return next((kind for kind in operands if isinstance(kind, LanesType)), types.float64)


def _promoted(context: Any, builder: ir.IRBuilder, kinds: Any, values: Any) -> list[ir.Value]:
    """Copy any plain number among the operands to every lane."""
    common = _common(kinds)

    def promote(kind: types.Type, value: ir.Value) -> ir.Value:
        if kind == common or not isinstance(common, LanesType):
            return value
        return broadcast(builder, context.cast(builder, value, kind, common.dtype), common.count)

    return list(map(promote, kinds, values))


def _elementwise(emit: Callable[..., ir.Value], result: types.Type | None = None) -> Any:
    """Define an operation that works on floats or on lanes."""

    def typer(_: Any, *kinds: types.Type) -> Any:
        def generate(context: Any, builder: ir.IRBuilder, _: Any, packed: Any) -> ir.Value:
            values = cgutils.unpack_tuple(builder, packed[0])
            return emit(builder, *_promoted(context, builder, kinds, values))

        return (result or _common(kinds))(types.StarArgTuple.from_types(kinds)), generate

    return intrinsic(typer)


def _comparison(operator: str) -> Any:
    def emit(builder: ir.IRBuilder, a: ir.Value, b: ir.Value) -> ir.Value:
        bits = builder.fcmp_ordered(operator, a, b)
        return builder.zext(builder.bitcast(bits, ir.IntType(a.type.count)), INT64)

    return _elementwise(emit, types.int64)


def _reduction(combine: Callable[..., ir.Value]) -> Any:
    def generate(_: Any, builder: ir.IRBuilder, __: Any, args: Any) -> ir.Value:
        values = args[0]
        while half := values.type.count // 2:
            halves = [shuffle(builder, values, values, [*range(n, n + half)]) for n in (0, half)]
            values = combine(builder, *halves)
        return builder.extract_element(values, INT32(0))

    return intrinsic(lambda _, lanes: (lanes.dtype(lanes), generate))


def _lesser(builder: ir.IRBuilder, a: ir.Value, b: ir.Value) -> ir.Value:
    return builder.select(builder.fcmp_ordered("<", a, b), a, b)


def _greater(builder: ir.IRBuilder, a: ir.Value, b: ir.Value) -> ir.Value:
    return builder.select(builder.fcmp_ordered(">", a, b), a, b)


def _add_square(builder: ir.IRBuilder, total: ir.Value, a: ir.Value, b: ir.Value) -> ir.Value:
    offset = builder.fsub(a, b)
    return _math(builder, "fmuladd", offset, offset, total)


def _known_or(builder: ir.IRBuilder, value: ir.Value, other: ir.Value) -> ir.Value:
    return builder.select(builder.fcmp_ordered("ord", value, value), value, other)


def _add_absolute(builder: ir.IRBuilder, total: ir.Value, a: ir.Value, b: ir.Value) -> ir.Value:
    return builder.fadd(total, _math(builder, "fabs", builder.fsub(a, b)))


add = _elementwise(ir.IRBuilder.fadd)
subtract = _elementwise(ir.IRBuilder.fsub)
multiply = _elementwise(ir.IRBuilder.fmul)
divide = _elementwise(ir.IRBuilder.fdiv)
root = _elementwise(lambda builder, value: _math(builder, "sqrt", value))
lesser = _elementwise(_lesser)
greater = _elementwise(_greater)
known_or = _elementwise(_known_or)  # (a, b): a, or b where a is NaN
add_square = _elementwise(_add_square)  # (total, a, b): total + (a - b)²
add_absolute = _elementwise(_add_absolute)  # (total, a, b): total + |a - b|

# A comparison gives a mask: an integer whose bit i tells the answer for lane i.
below = _comparison("<")
at_most = _comparison("<=")
equal = _comparison("==")

least = _reduction(_lesser)
total = _reduction(ir.IRBuilder.fadd)


@intrinsic
def splat(_: Any, value: types.Float) -> Any:
    """Put the same float in every lane."""
    lanes = LanesType(value)
    return lanes(value), lambda _, builder, __, args: broadcast(builder, args[0], lanes.count)


@intrinsic
def select(_: Any, mask: types.Type, chosen: types.Type, other: types.Type) -> Any:
    """Take `chosen` in the mask's lanes and `other` in the rest."""
    lanes = _common((chosen, other))

    def generate(context: Any, builder: ir.IRBuilder, _: Any, args: Any) -> ir.Value:
        operands = _promoted(context, builder, (chosen, other), args[1:])
        return builder.select(mask_bits(builder, args[0], lanes.count), *operands)

    return lanes(types.int64, chosen, other), generate


@intrinsic
def pick(_: Any, lanes: LanesType, lane: types.Type) -> Any:
    """Return the value in one lane."""
    signature = lanes.dtype(lanes, types.int64)
    return signature, lambda _, builder, __, args: builder.extract_element(*args)


@intrinsic
def first_lane(_: Any, mask: types.Type) -> Any:
    """Return the lowest lane of a mask that is not empty."""
    signature = types.int64(types.int64)
    return signature, lambda _, builder, __, args: builder.cttz(args[0], cgutils.true_bit)
