"""Floats as blocks of FP8 or int8 with a scale each, in a program or on whole arrays."""

import math
from typing import Any, Literal

import pyarrow as pa

from jitform import _core
from jitform._data.arrays import flattened, in_cells, is_array, to_numpy
from jitform._errors import Error
from jitform._expressions.expr import Expr, Operand, to_integer, to_node
from jitform._programs.direct import transform
from jitform._programs.options import check_choice
from jitform._types.tensors import DTypeLike, to_element_type


def quantize_blocks(
    x: Any,
    dtype: DTypeLike = "float8_e4m3fn",
    axis: int = -1,
    *,
    block: int = 32,
    rounding: Literal["down", "up"] = "down",
) -> tuple[Any, Any]:
    """The elements, and a float8_e8m0fnu scale for each block. The defaults are OCP microscaling's.

    Args:
        x: An `Expr` or a pyarrow column of tensors, whose axes are those of a row and which give
            their own kind; or a NumPy array or a DLPack tensor, which give NumPy arrays.
        dtype: "float8_e4m3fn", "float8_e5m2" or "int8".
        rounding: Rounded down, a scale can leave the largest elements to saturate.
    """
    check_choice("rounding", rounding, ["down", "up"])
    element, axis, block = to_element_type(dtype), to_integer(axis), to_integer(block, "a block")

    def split(x: Expr, axis: int) -> dict[str, Expr]:
        parts = _core.quantize_blocks(to_node(x), element, axis, block, rounding == "up")
        return dict(zip(("elements", "scales"), map(Expr, parts), strict=True))

    if isinstance(x, Expr):
        elements, scales = split(x, axis).values()
        return elements, scales
    if isinstance(x, pa.Array | pa.ChunkedArray):
        data = pa.record_batch({"x": x}) if isinstance(x, pa.Array) else pa.table({"x": x})
        elements, scales = transform(data, lambda c: split(c.x, axis)).columns
        return elements, scales

    import numpy as np

    flat, shape = flattened(x if is_array(x) else np.asarray(x))
    if not -len(shape) <= axis < len(shape):
        raise Error(f"an array of the shape {list(shape)} has no axis {axis}", "spec")
    axis %= len(shape)
    if block < 1 or shape[axis] % block:
        raise Error(
            f"axis {axis} of {list(shape)} is not a whole number of blocks of {block}", "spec"
        )
    if flat.null_count:
        raise Error("x has nulls, which an array cannot. Pass a pyarrow column", "spec")
    # Each block is a row, so that the axes up to it do not change the program.
    after = max(math.prod(shape[axis + 1 :]), 1)
    rows = in_cells(flat, (len(flat) // (block * after), block, after), None)
    made = transform(pa.record_batch({"x": rows}), lambda c: split(c.x, 0))
    counts = (*shape[:axis], shape[axis] // block, *shape[axis + 1 :])
    return to_numpy(made["elements"]).reshape(shape), to_numpy(made["scales"]).reshape(counts)


def dequantize_blocks(
    elements: Operand, scales: Operand, axis: int = -1, *, block: int = 32
) -> Expr:
    """Each element times its block's scale, as a float32."""
    numbers = to_integer(axis), to_integer(block, "a block")
    return Expr(_core.dequantize_blocks(to_node(elements), to_node(scales), *numbers))
