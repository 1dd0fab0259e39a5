"""Sixteen numbers that kernels hold in vector registers and work on at once.

LLVM vectorises a plain loop, but keeps its sums in memory. Naming the vectors keeps them in
registers, which makes distances several times faster. LLVM splits them to fit any processor.
"""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic, models, register_model

LANES = 16
Lanes = Any

_VECTOR = ir.VectorType(ir.DoubleType(), LANES)


class _LanesType(types.Type):  # type: ignore[misc]
    pass


_LANES = _LanesType("lanes")
register_model(_LanesType)(lambda manager, kind: models.PrimitiveModel(manager, kind, _VECTOR))


def _operation(result: Any) -> Callable[[Any], Any]:
    """Turn a function that writes LLVM instructions into one that kernels can call."""

    def define(write: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            kinds = signature.args[0]
            values = [builder.extract_value(arguments[0], k) for k in range(len(kinds))]
            arrays = (
                context.make_array(kind)(context, builder, value).data
                if isinstance(kind, types.Array)
                else value
                for kind, value in zip(kinds, values, strict=True)
            )
            return write(builder, *arrays)

        def typed(_: Any, *kinds: Any) -> Any:
            return result(types.StarArgTuple.from_types(kinds)), generate

        return intrinsic(typed)

    return define


def _place(builder: Any, data: Any, offset: Any) -> Any:
    return builder.bitcast(builder.gep(data, [offset]), _VECTOR.as_pointer())


@_operation(_LANES)
def load(builder: Any, data: Any, offset: Any) -> Any:
    """`load(array, offset)`: the numbers from `offset` on, of a contiguous array taken as flat."""
    return builder.load(_place(builder, data, offset), align=8)


@_operation(types.void)
def store(builder: Any, data: Any, offset: Any, lanes: Any) -> None:
    """`store(array, offset, lanes)`."""
    builder.store(lanes, _place(builder, data, offset), align=8)


@_operation(_LANES)
def repeat(builder: Any, number: Any) -> Any:
    """`repeat(number)`: a float in every lane."""
    first = builder.insert_element(_VECTOR(None), number, ir.IntType(32)(0))
    return builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), LANES)(None))


@_operation(_LANES)
def add_square(builder: Any, total: Any, a: Any, b: Any) -> Any:
    """`add_square(total, a, b)`: total + (a − b)²."""
    kind, gap = ir.FunctionType(_VECTOR, [_VECTOR] * 3), builder.fsub(a, b)
    fused = builder.module.declare_intrinsic(f"llvm.fmuladd.v{LANES}f64", fnty=kind)
    return builder.call(fused, [gap, gap, total])


@_operation(types.uint64)
def at_most(builder: Any, a: Any, b: Any) -> Any:
    """`at_most(a, b)`: a bit for each lane, set where a ≤ b. It is clear for NaN."""
    bits = builder.bitcast(builder.fcmp_ordered("<=", a, b), ir.IntType(LANES))
    return builder.zext(bits, ir.IntType(64))
