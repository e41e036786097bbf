"""`scaled_dot` on whole arrays: how they reach the library's direct call, and come back."""

from contextlib import suppress
from functools import cache
from typing import Any

import pyarrow as pa

from jitform import _core
from jitform._data.arrays import flattened, is_array, to_arrow, to_numpy
from jitform._errors import Error
from jitform._interception.hook_dispatch import call_in_scope
from jitform._types.narrow import NARROW_BY_NAME

_NAMES = ("lhs", "rhs", "lhs_scale", "rhs_scale")
_ARROW = (pa.Array, pa.ChunkedArray)


def multiply(operands: list[Any], axes: list[list[int]] | None, type: pa.DataType | None) -> Any:
    """`operands` are lhs, rhs and their scales, which may be None."""
    arrays = [
        None if x is None and name.endswith("scale") else _as_numpy(name, x)
        for name, x in zip(_NAMES, operands, strict=True)
    ]
    product = _run_transposed(arrays, type) if axes is None else None
    if product is None:
        product = _run(arrays, axes, type)
    return to_arrow(product) if isinstance(operands[0], _ARROW) and product.ndim else product


def _run_transposed(arrays: list[Any], type: pa.DataType | None) -> Any:
    """The product where rhs is a view like `weights.T`, which the kernel can read as it lies."""
    lhs, rhs, lhs_scale, rhs_scale = arrays
    if rhs.ndim == 2 and rhs.flags.f_contiguous and not rhs.flags.c_contiguous:
        with suppress(Error):  # A mistake is better told in the caller's own shapes.
            scale = None if rhs_scale is None else rhs_scale.T
            return _run([lhs, rhs.T, lhs_scale, scale], [[1], [1], [], []], type)
    return None


def _run(arrays: list[Any], axes: list[list[int]] | None, type: pa.DataType | None) -> Any:
    lhs, rhs, *scales = arrays
    left, right = (None if scale is None else _bits(scale) for scale in scales)
    product = call_in_scope(
        _core.scaled_dot_of_arrays, _bits(lhs), _bits(rhs), left, right, axes, type
    )
    return product if product.itemsize == 4 else product.view(_bfloat16())


def _as_numpy(name: str, array: Any) -> Any:
    import numpy as np

    if type(array) is not np.ndarray:
        if isinstance(array, _ARROW):
            array = to_numpy(array)
        elif is_array(array) and not isinstance(array, np.ndarray | np.generic):
            elements, shape = flattened(array)
            array = to_numpy(elements).reshape(shape)
        if np.ma.is_masked(array):
            raise Error(
                f"{name} has nulls, which an array cannot. Use a program on tensors", "spec"
            )
        array = np.asarray(array)
    if array.dtype.kind in "iu" and name.endswith("scale"):
        return array.astype(np.float64)
    if _layout(array.dtype) is None:
        raise Error(f"{name} must hold floats or int8, got {array.dtype}", "spec")
    return array if array.dtype.isnative else array.astype(array.dtype.newbyteorder())


def _bits(array: Any) -> tuple[Any, str]:
    unsigned, name = _layout(array.dtype)
    bits = array.view(unsigned)
    return bits if bits.flags.c_contiguous else bits.copy(), name


@cache
def _layout(dtype: Any) -> Any:
    """For int8 or a float that jitform has: the integer type of its size, and its name."""
    import numpy as np

    is_known = dtype.name in {"int8", "float32", "float64", *NARROW_BY_NAME}
    return (np.dtype(f"u{dtype.itemsize}"), dtype.name) if is_known else None


@cache
def _bfloat16() -> Any:
    return to_numpy(pa.array([], NARROW_BY_NAME["bfloat16"])).dtype
