"""A result as Polars, pandas or NumPy holds it: with the same values, or not at all."""

import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeAlias

import pyarrow as pa

from jitform._data.arrays import check_times, needs_objects, to_numpy, to_objects
from jitform._data.columns import Column
from jitform._data.polars_frames import to_frame
from jitform._errors import Error
from jitform._types.narrow import holds_narrow

_Result: TypeAlias = pa.RecordBatch | pa.Table

_MASKED = {pa.bool_().id: "boolean"} | {
    pa.type_for_alias(name.lower()).id: name
    for bits in (8, 16, 32, 64)
    for name in (f"Int{bits}", f"UInt{bits}")
}


def to_polars(result: _Result) -> Any:
    if result.num_columns > 1:
        _check_distinct(result.schema.names, "a Polars frame")
    return _converted(result, to_frame, "Polars")


@dataclass(frozen=True)
class PandasResults:
    """Makes frames of the results that are computed from `frame`."""

    frame: Any

    def __call__(self, result: pa.Table, rows: Column | None = None) -> Any:
        """`rows` are the positions of those that were kept, if some may have been dropped."""
        pandas = sys.modules["pandas"]
        if {isinstance(dtype, pandas.ArrowDtype) for dtype in self.frame.dtypes} == {True}:
            convert = partial(pa.Table.to_pandas, types_mapper=pandas.ArrowDtype)
            frame = _converted(result, convert, "pandas")
        else:
            frame = _converted(result, _pandas_frame, "pandas")
        if len(frame) == len(self.frame):
            frame.index = self.frame.index
        elif rows is not None:
            frame.index = self.frame.index.take(rows.to_numpy())
        return frame


def to_arrays(result: _Result, sources: Sequence[Column]) -> dict[str, Any]:
    """No array shares its memory with `sources`, which the caller may go on to write to."""
    names = result.schema.names
    _check_distinct(names, "a dict")
    borrowed = set(map(_address, sources))
    arrays = _converted(result, _numpy_arrays, "NumPy")
    for i, column in enumerate(result.columns):
        if _address(column) in borrowed:
            arrays[i] = arrays[i].copy()
            arrays[i].flags.writeable = False
    return dict(zip(names, arrays, strict=True))


def to_table(result: pa.Table, sources: Sequence[Column]) -> pa.Table:
    """No column shares its memory with `sources`, which may lie in a pandas Series."""
    borrowed = set(map(_address, sources)) - {None}
    for i, column in enumerate(result.columns):
        if _address(column) in borrowed:
            copies = [pa.concat_arrays([chunk]) for chunk in column.chunks]
            result = result.set_column(i, result.field(i), pa.chunked_array(copies))
    return result


def _address(column: Column) -> int | None:
    """Of the values. A column that is passed through has the same, whatever its offset or shape."""
    if isinstance(column, pa.ChunkedArray):
        return _address(column.chunk(0)) if column.num_chunks else None
    buffer = column.buffers()[-1]
    return None if buffer is None else int(buffer.address)


def _converted(result: _Result, convert: Callable[[_Result], Any], library: str) -> Any:
    """A failure names its output, which is found by converting each alone."""
    try:
        return convert(result)
    except (pa.ArrowException, TypeError, ValueError, OverflowError) as cause:
        if result.num_columns == 1:
            message = f"output `{result.schema.names[0]}` does not convert to {library}: {cause}"
            raise Error(message, "unsupported") from None
        failure = cause
    for i in range(result.num_columns):
        _converted(result.select([i]), convert, library)
    raise failure


def _pandas_frame(result: pa.Table) -> Any:
    special = {}
    for i, column in enumerate(result.columns):
        if (values := _pandas_values(column)) is not None:
            special[i] = values
            result = result.set_column(i, result.field(i).name, pa.nulls(len(column)))
    frame = result.to_pandas()
    for i, values in special.items():
        frame.isetitem(i, values)
    return frame


def _pandas_values(column: pa.ChunkedArray) -> Any:
    """None where pyarrow's own conversion keeps the values, in memory of their own."""
    pandas, type = sys.modules["pandas"], column.type
    if type.id in _MASKED:
        # NumPy's integers and booleans have no null, and a float would round large integers.
        dtype = pandas.api.types.pandas_dtype(_MASKED[type.id]) if column.null_count else None
        return None if dtype is None else dtype.__from_arrow__(column)
    if pa.types.is_timestamp(type) or pa.types.is_duration(type):
        check_times(column)
        return column.to_pandas().array.copy()
    if pa.types.is_dictionary(type):
        return _categorical(column.combine_chunks())
    if holds_narrow(type):
        return pandas.arrays.ArrowExtensionArray(
            pa.chunked_array([pa.concat_arrays(column.chunks)])
        )
    if any(map(needs_objects, column.chunks)):
        return to_objects(column)
    if isinstance(type, pa.FixedShapeTensorType):  # pyarrow would drop the shape.
        tensors = sys.modules["numpy"].array(to_numpy(column))
        is_null = column.is_null().to_pylist()
        cells = (None if null else cell for cell, null in zip(tensors, is_null, strict=True))
        return sys.modules["numpy"].fromiter(cells, object, len(column))
    return None


def _categorical(column: pa.DictionaryArray) -> Any:
    """pandas wants its categories distinct and not null, and Arrow does not."""
    pandas, numpy = sys.modules["pandas"], sys.modules["numpy"]
    entries = pandas.Index(_pandas_frame(pa.table({"": column.dictionary})).iloc[:, 0])
    renumbered, categories = entries.rename(None).factorize()
    indices = column.indices.cast(pa.int64()).fill_null(-1).to_numpy()
    codes = numpy.append(renumbered, -1)[indices]
    return pandas.Categorical.from_codes(codes, categories, column.type.ordered)


def _numpy_arrays(result: _Result) -> list[Any]:
    return [to_numpy(column) for column in result.columns]


def _check_distinct(names: list[str], holder: str) -> None:
    if len(set(names)) < len(names):
        raise Error(f"{holder} needs a name of its own for each output. Use AS", "spec")
