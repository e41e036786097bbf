"""NumPy's subscripts, as they apply to a tensor's axes."""

import operator
from types import EllipsisType
from typing import TYPE_CHECKING, Any, TypeAlias

import pyarrow as pa

from jitform._errors import Error

if TYPE_CHECKING:
    from jitform._expressions.expr import Expr

Subscript: TypeAlias = "int | slice | list[int] | Expr | EllipsisType | None"


def is_list_type(kind: pa.DataType) -> bool:
    """In any layout."""
    tests = ["is_list", "is_large_list", "is_list_view", "is_large_list_view", "is_fixed_size_list"]
    return any(getattr(pa.types, test)(kind) for test in tests)


def one_for_each_axis(key: Any, shape: tuple[int, ...]) -> list[Any]:
    """The items of `x[key]`, with whole slices in the place of `...`."""
    items = list(key) if isinstance(key, tuple) else [key]
    gaps = [place for place, item in enumerate(items) if item is Ellipsis]
    indices = [x for x in items if not isinstance(x, slice | EllipsisType | None)]
    spare = len(shape) - sum(item is not None for item in items) + len(gaps)
    if spare < 0 or len(gaps) > 1:
        raise Error(f"the subscript has too many items for a tensor of {list(shape)}", "type")
    for index in indices:
        members = index if isinstance(index, list) else [index]
        if any(isinstance(member, bool) for member in members):
            raise Error("an index is an integer, not a boolean", "type")
        # NumPy would pair them element by element, and might move their axes to the front.
        if len(indices) > 1 and (isinstance(index, list) or getattr(index, "ndim", 0) > 0):
            raise Error(
                "a list or a tensor of indices can stand only beside slices. Use `take` for each "
                "further axis",
                "type",
            )
    for gap in gaps:
        items[gap : gap + 1] = [slice(None)] * spare
    return items


def bounds_of(item: slice) -> tuple[int | None, int | None, int]:
    """Its start, stop and step, clamped to what any axis can need."""

    def bound(value: Any) -> int:
        try:
            return max(-(2**32), min(operator.index(value), 2**32))
        except TypeError:
            raise Error(
                f"the bounds of a slice are constant integers, got {value!r}", "type"
            ) from None

    start, stop = (None if x is None else bound(x) for x in (item.start, item.stop))
    return start, stop, 1 if item.step is None else bound(item.step)
