"""Floats as a power of two and a mantissa, in a program that is being built or on whole arrays."""

from typing import Any, Literal, NamedTuple

import pyarrow as pa

from jitform._data.arrays import flattened, is_array, to_numpy
from jitform._expressions.expr import Expr, call, literal
from jitform._interception.interceptor_class import cached_outside_scopes
from jitform._programs.direct import direct_mode
from jitform._programs.program import TransformProgram
from jitform._types.tensors import DTypeLike, to_element_type


class Decomposition(NamedTuple):
    scale: Any
    mantissa: Any


def pow2_decompose(
    x: Any, scale_dtype: DTypeLike | None = None, mode: Literal["down", "up"] = "down"
) -> Decomposition:
    """A positive power of two and a mantissa whose product is exactly `x`.

    Args:
        x: An `Expr` or a pyarrow array, which give their own kind; or a NumPy array or a DLPack
            tensor of any shape, which give NumPy arrays.
        scale_dtype: The scale's type, by default that of `x`. The scale is clamped to the powers
            that it holds, and the mantissa, which has the type of `x`, takes up the rest.
        mode: Which way the magnitude is rounded to give the scale.
    """
    scale_type = None if scale_dtype is None else to_element_type(scale_dtype)
    if isinstance(x, Expr):
        parts = call("pow2_decompose", x, literal(None, scale_type), mode)
        return Decomposition(*(call("struct_extract", parts, f) for f in Decomposition._fields))
    if isinstance(x, pa.Array | pa.ChunkedArray):
        data = pa.record_batch({"x": x}) if isinstance(x, pa.Array) else pa.table({"x": x})
        return Decomposition(*_program(data.schema, scale_type, mode).run(data).columns)

    import numpy as np

    elements, shape = flattened(x if is_array(x) else np.asarray(x))
    columns = pow2_decompose(elements, scale_type, mode)
    return Decomposition(*(to_numpy(column).reshape(shape) for column in columns))


def pow2_round_down(x: Any, scale_dtype: DTypeLike | None = None) -> Any:
    """The magnitude rounded down to a power of two: the scale of `pow2_decompose`."""
    return pow2_decompose(x, scale_dtype, "down").scale


def pow2_round_up(x: Any, scale_dtype: DTypeLike | None = None) -> Any:
    """The magnitude rounded up to a power of two."""
    return pow2_decompose(x, scale_dtype, "up").scale


@cached_outside_scopes
def _program(
    schema: pa.Schema, scale_type: pa.DataType | None, mode: Literal["down", "up"]
) -> TransformProgram:
    return TransformProgram(
        schema, lambda c: pow2_decompose(c.x, scale_type, mode)._asdict(), compile=direct_mode()
    )
