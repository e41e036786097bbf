"""The types of cells, and the ways in which array libraries spell the type of an element."""

import operator
from collections.abc import Sequence
from typing import Any, TypeAlias

import pyarrow as pa

from jitform._errors import Error
from jitform._types.narrow import NARROW_BY_NAME

DTypeLike: TypeAlias = Any
"""An Arrow type, a name like "bfloat16", or a dtype of NumPy, ml_dtypes, JAX or PyTorch."""


def tensor(dtype: DTypeLike, shape: int | Sequence[int]) -> pa.DataType:
    """The type of a tensor of `shape` in each row.

    It is a `fixed_size_list` for one axis, a `fixed_shape_tensor` for more, and `dtype` for none.
    """
    element = to_element_type(dtype)
    extents = [operator.index(n) for n in (shape if isinstance(shape, Sequence) else [shape])]
    if any(extent < 1 for extent in extents):
        raise Error(f"a tensor's extents are at least 1, got {tuple(extents)}", "spec")
    if len(extents) > 1:
        return pa.fixed_shape_tensor(element, extents)
    return pa.list_(element, extents[0]) if extents else element


def to_element_type(dtype: DTypeLike) -> pa.DataType:
    if hasattr(dtype, "__arrow_c_schema__"):
        return pa.field(dtype).type
    name = getattr(dtype, "__name__", None) or str(dtype).removeprefix("torch.")
    if name in NARROW_BY_NAME:
        return NARROW_BY_NAME[name]
    try:
        # Python's own `float` is a float64, and Arrow's a float32.
        return pa.float64() if dtype is float else pa.type_for_alias(name)
    except ValueError:
        raise Error(
            f"{dtype!r} names no element type, like 'float32' or 'bfloat16'", "type"
        ) from None


def split_cell(type: pa.DataType) -> tuple[pa.DataType, tuple[int, ...]]:
    """The element and the shape of a cell, in any layout. Any other type is its own element."""
    if isinstance(type, pa.FixedShapeTensorType):
        order = type.permutation or []
        if order == sorted(order):
            return type.value_type, tuple(type.shape)
    elif isinstance(type, pa.FixedSizeListType):
        element, inner = split_cell(type.value_type)
        return element, (type.list_size, *inner)
    return type, ()
