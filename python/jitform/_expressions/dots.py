"""Dot products of tensors."""

from collections.abc import Sequence
from typing import Any, TypeAlias

import pyarrow as pa

from jitform import _core
from jitform._errors import Error
from jitform._expressions.array_dot import multiply
from jitform._expressions.expr import Expr, Operand, to_integer, to_node
from jitform._types.tensors import DTypeLike, to_element_type

_AxisPair: TypeAlias = tuple[Sequence[int], Sequence[int]]
DimensionNumbers: TypeAlias = tuple[_AxisPair, _AxisPair]
"""As in JAX: `((lhs_contracting, rhs_contracting), (lhs_batch, rhs_batch))`."""


def dot_general(
    lhs: Operand,
    rhs: Operand,
    dimension_numbers: DimensionNumbers | None = None,
    preferred_element_type: DTypeLike = None,
) -> Expr:
    """Sums of products of two tensors. Without `dimension_numbers` it is `lhs @ rhs`."""
    axes, type = flat_dimensions(dimension_numbers), _optional_type(preferred_element_type)
    return Expr(_core.dot_general(to_node(lhs), to_node(rhs), axes, type))


def scaled_dot(
    lhs: Any,
    rhs: Any,
    lhs_scale: Any = None,
    rhs_scale: Any = None,
    dimension_numbers: DimensionNumbers | None = None,
    preferred_element_type: DTypeLike = None,
) -> Any:
    """`jax.lax.scaled_dot`: a dot whose operands are scaled in blocks of the contracting axes.

    If any operand is an `Expr`, so is the result. Otherwise they are whole arrays, to whose full
    shapes JAX's rules apply, and the result is a NumPy array, or a pyarrow one if lhs is.

    A scale may also be one number. The result is a bfloat16, or on request a float32.
    """
    axes, type = flat_dimensions(dimension_numbers), _optional_type(preferred_element_type)
    operands = [lhs, rhs, lhs_scale, rhs_scale]
    if not any(isinstance(operand, Expr) for operand in operands):
        return multiply(operands, axes, type)
    left, right = (None if scale is None else to_node(scale) for scale in (lhs_scale, rhs_scale))
    return Expr(_core.scaled_dot(to_node(lhs), to_node(rhs), left, right, axes, type))


def flat_dimensions(numbers: DimensionNumbers | None) -> list[list[int]] | None:
    if numbers is None:
        return None
    try:
        (lhs_contracting, rhs_contracting), (lhs_batch, rhs_batch) = numbers
        groups = lhs_contracting, rhs_contracting, lhs_batch, rhs_batch
        return [list(map(to_integer, axes)) for axes in groups]
    except (TypeError, ValueError, Error):
        raise Error(
            "dimension_numbers is ((lhs_contracting, rhs_contracting), (lhs_batch, rhs_batch)), "
            f"each a sequence of axes; got {numbers!r}",
            "spec",
        ) from None


def _optional_type(dtype: DTypeLike) -> pa.DataType | None:
    return None if dtype is None else to_element_type(dtype)
