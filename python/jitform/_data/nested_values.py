"""Python's lists and dicts in a given nested type, where their own classes would not tell it.

An empty list shows no type of item, and a dict may be a struct or a map.
"""

import contextlib
import math
from collections.abc import Callable, Collection, Mapping, Sequence, Set
from ctypes import c_float
from dataclasses import dataclass
from itertools import accumulate, chain
from types import NoneType
from typing import Any

import pyarrow as pa

from jitform._data.objects import is_null

_VIEWS = pa.ListViewType | pa.LargeListViewType
_LISTS = pa.ListType | pa.LargeListType | pa.FixedSizeListType | _VIEWS


class MisfitError(ValueError):
    """Its arguments are a value, and the nested type whose shape it does not have."""


def has_members(kind: pa.DataType) -> bool:
    return isinstance(kind, pa.StructType | pa.MapType | _LISTS)


@dataclass(frozen=True)
class NestedValues:
    one_leaf: Callable[[Any, pa.DataType], pa.Array]
    """Converts any other value exactly, or raises."""
    nan_is_null: bool = False
    rounds_floats: bool = False
    """Whether a float may become the nearest float32."""

    def array(self, given: Sequence[Any], kind: pa.DataType) -> pa.Array:
        if not has_members(kind):
            return self._leaves(given, kind)
        values = [x.as_py() if isinstance(x, pa.Scalar) else x for x in given]
        values = [None if is_null(x, self.nan_is_null) else x for x in values]
        buffers = [pa.array([x is not None for x in values], pa.bool_()).buffers()[1]]
        if isinstance(kind, pa.StructType):
            children = self._fields(values, kind)
        else:
            lists = [_items(x, kind) for x in values]
            children = [self.array(list(chain.from_iterable(lists)), kind.field(0).type)]
            buffers += _bounds(list(map(len, lists)), kind)
        return pa.Array.from_buffers(kind, len(values), buffers, children=children)

    def _fields(self, values: list[Any], kind: pa.StructType) -> list[pa.Array]:
        """A key that a dict lacks is null there."""
        names, required = set(kind.names), [field.name for field in kind if not field.nullable]
        for value in (x for x in values if x is not None):
            fits = isinstance(value, Mapping) and value.keys() <= names
            if not fits or any(_is_none(value.get(name), self.nan_is_null) for name in required):
                raise MisfitError(value, kind)
        return [self.array([x.get(f.name) if x else None for x in values], f.type) for f in kind]

    def _leaves(self, values: Sequence[Any], kind: pa.DataType) -> pa.Array:
        if self.nan_is_null:
            values = [None if is_null(x, nan_is_null=True) else x for x in values]
        classes = set(map(type, values)) - {NoneType}
        if self.rounds_floats and kind == pa.float32() and float in classes:
            values = [_rounded(x) if type(x) is float else x for x in values]
        is_number = pa.types.is_integer(kind) or kind in (pa.float32(), pa.float64())
        # Many values of the usual classes take a hundredth of the time at once.
        if classes <= ({int, float} if is_number else {bool if kind == pa.bool_() else str}):
            with contextlib.suppress(pa.ArrowException, TypeError, ValueError, OverflowError):
                if (array := pa.array(values, kind)).to_pylist() == values:
                    return array
        rows = [pa.nulls(1, kind) if x is None else self.one_leaf(x, kind) for x in values]
        return pa.concat_arrays([pa.nulls(0, kind), *rows])


def _is_none(value: object, nan_is_null: bool) -> bool:
    return value is None or is_null(value, nan_is_null)


def _items(value: Any, kind: pa.DataType) -> Collection[Any]:
    if value is None:
        return [None] * getattr(kind, "list_size", 0)
    if isinstance(kind, pa.MapType):
        return _entries(value, kind)
    if getattr(value, "ndim", 0) == 1 and value.dtype.char in "?bhilqBHILQfdO":
        value = value.tolist()  # It keeps these, and a masked item is None.
    is_list = isinstance(value, Collection) and getattr(value, "ndim", 1) > 0
    if not is_list or isinstance(value, str | bytes | bytearray | Mapping | Set):
        raise MisfitError(value, kind)
    if len(value) != getattr(kind, "list_size", len(value)):
        raise MisfitError(value, kind)
    return list(value)


def _entries(value: Any, kind: pa.MapType) -> list[dict[str, Any]]:
    """Of a dict, or of a list of pairs whose keys differ."""
    pairs = list(value.items()) if isinstance(value, Mapping) else value
    if not isinstance(pairs, list) or not all(_is_entry(pair) for pair in pairs):
        raise MisfitError(value, kind)
    with contextlib.suppress(TypeError):  # A key may be a list.
        if len(dict(pairs)) < len(pairs):
            raise MisfitError(value, kind)
    return [{kind.key_field.name: key, kind.item_field.name: item} for key, item in pairs]


def _is_entry(pair: object) -> bool:
    return isinstance(pair, tuple | list) and len(pair) == 2


def _bounds(sizes: list[int], kind: pa.DataType) -> list[pa.Buffer]:
    if isinstance(kind, pa.FixedSizeListType):
        return []
    width = pa.int64() if isinstance(kind, pa.LargeListType | pa.LargeListViewType) else pa.int32()
    parts = [list(accumulate(sizes, initial=0)), *[sizes] * isinstance(kind, _VIEWS)]
    return [pa.array(part, width).buffers()[1] for part in parts]


def _rounded(value: float) -> float:
    """One that is too large stays as it is, to be refused."""
    narrow: float = c_float(value).value
    return value if math.isinf(narrow) else narrow
