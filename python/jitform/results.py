"""A result as Polars, pandas or NumPy holds it: with the same values, or not at all."""

import sys
from collections.abc import Callable
from functools import partial
from types import SimpleNamespace
from typing import Any, TypeAlias

import pyarrow as pa

from jitform.arrays import needs_objects, to_numpy, to_objects
from jitform.errors import Error

_Result: TypeAlias = pa.RecordBatch | pa.Table

_MASKED = {pa.bool_().id: "boolean"} | {
    pa.type_for_alias(name.lower()).id: name
    for bits in (8, 16, 32, 64)
    for name in (f"Int{bits}", f"UInt{bits}")
}


def to_polars(result: _Result) -> Any:
    if result.num_columns > 1:
        _check_distinct(result.schema.names, "a Polars frame")
    return _converted(result, _polars_frame, "Polars")


def to_pandas(result: pa.Table, source: Any) -> Any:
    """`source` is the frame that it was computed from."""
    pandas = sys.modules["pandas"]
    is_arrow = {isinstance(dtype, pandas.ArrowDtype) for dtype in source.dtypes} == {True}
    arrow_frame = partial(pa.Table.to_pandas, types_mapper=pandas.ArrowDtype)
    frame = _converted(result, arrow_frame if is_arrow else _pandas_frame, "pandas")
    if len(frame) == len(source):
        frame.index = source.index
    return frame


def to_arrays(result: _Result) -> dict[str, Any]:
    names = result.schema.names
    _check_distinct(names, "a dict")
    return dict(zip(names, _converted(result, _numpy_arrays, "NumPy"), strict=True))


def _converted(result: _Result, convert: Callable[[_Result], Any], library: str) -> Any:
    """A failure names its output, which is found by converting each alone."""
    try:
        return convert(result)
    except (pa.ArrowException, ValueError, OverflowError) as cause:
        if result.num_columns == 1:
            message = f"output `{result.schema.names[0]}` does not convert to {library}: {cause}"
            raise Error(message, "unsupported") from None
        failure = cause
    for i in range(result.num_columns):
        _converted(result.select([i]), convert, library)
    raise failure


def _polars_frame(result: _Result) -> Any:
    polars = sys.modules["polars"]
    # Polars takes a bare capsule in half the time of what it knows for pyarrow's.
    method = "__arrow_c_array__" if isinstance(result, pa.RecordBatch) else "__arrow_c_stream__"
    frame = polars.DataFrame(SimpleNamespace(**{method: getattr(result, method)}))
    for i, dtype in enumerate(frame.dtypes):
        if type(dtype) is polars.Time and frame.to_series(i).null_count() > result[i].null_count:
            raise ValueError("it would make the time 24:00:00 a null")
    return frame


def _pandas_frame(result: pa.Table) -> Any:
    # NumPy's integers and booleans have no null, and a float would round large integers.
    masked = {}
    objects = {}
    for i, column in enumerate(result.columns):
        if column.null_count and column.type.id in _MASKED:
            masked[column.type] = sys.modules["pandas"].api.types.pandas_dtype(
                _MASKED[column.type.id]
            )
        elif any(map(needs_objects, column.chunks)):
            objects[i] = to_objects(column)
            result = result.set_column(i, result.field(i).name, pa.nulls(len(column)))
    frame = result.to_pandas(types_mapper=masked.get)
    for i, cells in objects.items():
        frame.isetitem(i, cells)
    return frame


def _numpy_arrays(result: _Result) -> list[Any]:
    return [to_numpy(column) for column in result.columns]


def _check_distinct(names: list[str], holder: str) -> None:
    if len(set(names)) < len(names):
        raise Error(f"{holder} needs a name of its own for each output. Use AS", "spec")
