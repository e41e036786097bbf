"""Python's values as Arrow arrays of one row, for literals and scalars. No value is altered."""

import numbers
from collections.abc import Mapping, Sequence
from decimal import Decimal
from functools import partial
from typing import Any

import pyarrow as pa

from jitform._data.arrays import flattened, in_cells, is_array
from jitform._data.nested_values import MisfitError, NestedValues, has_members
from jitform._data.objects import from_objects, is_null
from jitform._errors import Error
from jitform._types.narrow import NarrowFloat
from jitform._types.tensors import split_cell, tensor

MAX_DIGITS = 38

_FLOAT64 = pa.float64().id
_INT64 = pa.int64().id
# pyarrow's own inference takes longer than a small batch does.
_USUAL_TYPES = {bool: pa.bool_(), int: pa.int64(), float: pa.float64(), str: pa.string()}
_REFUSALS = (pa.ArrowException, TypeError, ValueError, ArithmeticError)


def natural_type(value: object) -> pa.DataType:
    """The type of a value that comes without one: int64 for an int, float64 for a float."""
    if isinstance(value, pa.Scalar):
        return value.type
    if isinstance(value, int) and not -(2**63) <= value < 2**63:
        value = Decimal(value)
    if type(value) in _USUAL_TYPES:
        return _USUAL_TYPES[type(value)]
    if _is_tensor(value):
        elements, shape = flattened(value)
        return tensor(elements.type, shape)
    if isinstance(value, Mapping) and not all(isinstance(key, str) for key in value):
        return map_type(value)
    try:
        if not isinstance(value, Decimal):
            return from_objects([value]).type
        if value.is_finite() and abs(value.adjusted()) <= MAX_DIGITS:
            # As in SQL, the digits are counted as they are written: 0.05 is DECIMAL(3, 2).
            whole, _, fraction = f"{value.copy_abs():f}".partition(".")
            digits = len(whole) + len(fraction)
            return pa.decimal128(min(digits, MAX_DIGITS) if whole == "0" else digits, len(fraction))
    except _REFUSALS:
        pass
    raise Error(f"jitform has no type for the {type(value).__name__} {_shown(value)}", "type")


def map_type(value: Mapping[Any, Any]) -> pa.DataType:
    """The type of a dict that stands for a map. An empty one has strings for keys."""
    try:
        return pa.map_(*(from_objects(x).type for x in (list(value) or [""], list(value.values()))))
    except _REFUSALS:
        raise Error(f"the keys or the values of {_shown(value)} have no one type", "type") from None


def one_row(value: object, arrow_type: pa.DataType, role: str, **rules: bool) -> pa.Array:
    """`value` in `arrow_type`, or a `spec` error about `role` if that would change it."""
    is_typed = isinstance(value, pa.Scalar) and value.type == arrow_type
    is_cell = _is_tensor(value) and split_cell(arrow_type)[1]
    if has_members(arrow_type) and not is_typed and not is_cell:
        return nested_rows([value], arrow_type, role, **rules)
    if _is_tensor(value):
        elements, shape = flattened(value)
        if (elements.type, shape) == split_cell(arrow_type):
            return in_cells(elements, (1, *shape), arrow_type)
        if shape:
            raise Error(
                f"{role}: the program expects {_cell_name(*split_cell(arrow_type))}, "
                f"got an array of {_cell_name(elements.type, shape)}",
                "spec",
            )
        value = elements[0]
    try:
        array = _converted(value, arrow_type)
    except _REFUSALS:
        array = None
    if array is not None:
        return array
    hint = ""
    if isinstance(value, float) and pa.types.is_floating(arrow_type):
        hint = f". To round it, pass pa.scalar({value}, pa.float{arrow_type.bit_width}())"
    elif isinstance(value, float) and isinstance(arrow_type, NarrowFloat):
        hint = f". To round it, pass ml_dtypes.{arrow_type}({value})"
    elif isinstance(value, float) and pa.types.is_decimal(arrow_type):
        hint = f". Pass Decimal('{value}')"
    raise Error(
        f"{role}: the {type(value).__name__} {_shown(value)} does not convert exactly to "
        f"{arrow_type}{hint}",
        "spec",
    )


def scalar_argument(value: object, arrow_type: pa.DataType, name: str) -> Any:
    """The argument for a scalar input. The usual two kinds skip the trip through Arrow."""
    if type(value) is float and arrow_type.id == _FLOAT64:
        return value
    if type(value) is int and arrow_type.id == _INT64 and -(2**63) <= value < 2**63:
        return value
    return one_row(value, arrow_type, f"scalar `{name}`")


def nested_rows(
    values: Sequence[Any], arrow_type: pa.DataType, role: str, **rules: bool
) -> pa.Array:
    """Each member is converted as it would be by itself. `rules` are those of `NestedValues`."""
    try:
        return NestedValues(partial(one_row, role=role), **rules).array(values, arrow_type)
    except MisfitError as misfit:
        value, kind = misfit.args
        message = f"{role}: the {type(value).__name__} {_shown(value)} is no {kind}"
        raise Error(message, "spec") from None


def _is_tensor(value: object) -> bool:
    """Whether it is an array, or a scalar of ml_dtypes. pyarrow knows NumPy's own scalars."""
    return is_array(value) and (type(value).__module__ != "numpy" or hasattr(value, "__dlpack__"))


def _cell_name(element: pa.DataType, shape: tuple[int, ...]) -> str:
    name = f"float{element.bit_width}" if pa.types.is_floating(element) else str(element)
    return f"{name}{list(shape) if shape else ''}"


def _converted(value: Any, arrow_type: pa.DataType) -> pa.Array | None:
    if isinstance(value, pa.Scalar) and value.type == arrow_type:
        return pa.repeat(value, 1)
    if pa.types.is_temporal(arrow_type):
        return _time_as(from_objects([value]), arrow_type)
    if isinstance(value, pa.Scalar):
        value = value.as_py()
    elif is_null(value):
        value = None
    elif isinstance(value, numbers.Real) and hasattr(value, "dtype") and hasattr(value, "item"):
        if value.dtype.kind == "m":  # NumPy counts a timedelta64 among its integers.
            return None
        value = value.item()  # NumPy compares its integers with floats inexactly.
    stored = value
    if isinstance(value, int | float | Decimal) and not isinstance(value, bool):
        if pa.types.is_integer(arrow_type):
            stored = int(value)
        elif pa.types.is_floating(arrow_type):
            stored = float(value)
        elif pa.types.is_decimal(arrow_type):
            stored = Decimal(value)
        elif isinstance(arrow_type, NarrowFloat):
            is_float = float(value) == value or value != value
            return arrow_type.exactly(float(value)) if is_float else None
    array = pa.array([stored], arrow_type)
    back = array[0].as_py()
    if isinstance(back, bool) != (type(value).__name__ in {"bool", "bool_"}):
        return None
    return array if back == value or (back != back and value != value) else None


def _time_as(given: pa.Array, arrow_type: pa.DataType) -> pa.Array | None:
    """The same time in another unit or time zone. A date is also its own midnight."""
    if given.null_count:
        return pa.nulls(1, arrow_type)
    kinds = _time_kind(given.type), _time_kind(arrow_type)
    if kinds[0] is None or (kinds[0] != kinds[1] and kinds != ("date", "local")):
        return None
    array = given.cast(arrow_type)
    return array if array.cast(given.type) == given else None


def _time_kind(type: pa.DataType) -> str | None:
    if pa.types.is_timestamp(type):
        return "instant" if type.tz else "local"
    kinds = {
        "date": pa.types.is_date,
        "time": pa.types.is_time,
        "duration": pa.types.is_duration,
        "interval": pa.types.is_interval,
    }
    return next((name for name, is_kind in kinds.items() if is_kind(type)), None)


def _shown(value: object) -> str:
    text = str(value) if isinstance(value, Decimal) else repr(value)
    return text if len(text) <= 60 else text[:57] + "..."
