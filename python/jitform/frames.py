"""Other libraries' data frames as pyarrow data, and results in the kind that came.

No library is imported here before its own objects arrive, so all of them are optional.
"""

import sys
from collections.abc import Callable, Mapping, Sized
from functools import lru_cache
from types import SimpleNamespace
from typing import Any, TypeAlias

import pyarrow as pa

from jitform.arrays import is_array, to_arrow, to_numpy
from jitform.arrow import Batches, SchemaLike, to_schema
from jitform.errors import Error

Restore: TypeAlias = Callable[[Batches], Any]
"""Turns a result into the kind of data that it was computed from."""
_Opener: TypeAlias = Callable[[Any, pa.Schema | None], tuple[Batches, Restore]]


def open_data(data: object, wanted: pa.Schema | None = None) -> tuple[Batches, Restore]:
    """`data` in the nearest pyarrow kind. A column that is not `wanted` may be left out."""
    kind: type = type(data)
    return _opener(kind)(data, wanted)


def is_on_host(data: Any) -> bool:
    """True only where a glance shows that no GPU holds any of it."""
    kind: type = type(data)
    return data.is_cpu if kind is pa.RecordBatch else _opener(kind) in (_open_polars, _open_pandas)


def schema_of(source: Any) -> pa.Schema:
    """The schema that `source` is, or that it has if it is sample data."""
    kind: type = type(source)
    opener = _opener(kind)
    if opener is _open_duckdb:
        source = source.limit(0)
    elif source is None or opener is _open_capsules or _is_dict_of_types(source):
        schema: SchemaLike | None = source
        return to_schema(schema, "schema")
    return opener(source, None)[0].schema


def _is_dict_of_types(source: object) -> bool:
    return isinstance(source, Mapping) and not any(
        hasattr(value, "__array__") or isinstance(value, list) or is_array(value)
        for value in source.values()
    )


@lru_cache(64)
def _opener(kind: type) -> _Opener:
    if issubclass(kind, pa.RecordBatch | pa.Table | pa.RecordBatchReader):
        return lambda data, _: (data, _unchanged)
    for module, name, opener in [
        ("polars", "DataFrame", _open_polars),
        ("pandas", "DataFrame", _open_pandas),
        ("duckdb", "DuckDBPyRelation", _open_duckdb),
    ]:
        if issubclass(kind, getattr(sys.modules.get(module), name, ())):
            return opener
    return _open_arrays if issubclass(kind, Mapping) else _open_capsules


def _unchanged(result: Batches) -> Batches:
    return result


def _open_capsules(data: Any, _: pa.Schema | None) -> tuple[Batches, Restore]:
    """A stream with a length is a table."""
    if data is None:
        return pa.record_batch([], names=[]), _unchanged
    try:
        if hasattr(data, "__arrow_c_stream__"):
            reader = pa.RecordBatchReader.from_stream(data)
            return reader.read_all() if isinstance(data, Sized) else reader, _unchanged
        if hasattr(data, "__arrow_c_array__"):
            return pa.record_batch(data), _unchanged
    except pa.ArrowInvalid as cause:
        raise Error(f"the {type(data).__name__} holds no record batches: {cause}", "spec") from None
    raise TypeError(
        "the data must be a data frame, a dict of arrays, or a table, batch or stream with "
        f"Arrow's PyCapsule interface, got {type(data).__name__}"
    )


def _open_duckdb(relation: Any, _: pa.Schema | None) -> tuple[Batches, Restore]:
    # The result is a stream: a relation needs a connection, and this one does not tell its own.
    # `to_arrow_reader` would hold less memory, but the connection's next query silently ends it.
    return pa.RecordBatchReader.from_stream(relation), _unchanged


def _open_polars(frame: Any, _: pa.Schema | None) -> tuple[Batches, Restore]:
    reader = pa.RecordBatchReader.from_stream(frame)
    batches = list(reader)
    data = batches[0] if len(batches) == 1 else pa.Table.from_batches(batches, reader.schema)
    return data, _to_polars


def _to_polars(result: Batches) -> Any:
    if result.num_columns > 1:
        _check_distinct(result.schema.names, "a Polars frame")
    # Polars takes a bare capsule in half the time of what it knows for pyarrow's.
    method = "__arrow_c_array__" if isinstance(result, pa.RecordBatch) else "__arrow_c_stream__"
    return sys.modules["polars"].DataFrame(SimpleNamespace(**{method: getattr(result, method)}))


def _open_pandas(frame: Any, wanted: pa.Schema | None) -> tuple[Batches, Restore]:
    pandas = sys.modules["pandas"]

    def restore(result: pa.Table) -> Any:
        # NumPy's integers and booleans have no null, and a float would round large integers.
        masked = {
            column.type: pandas.api.types.pandas_dtype(_MASKED[column.type.id])
            for column in result.columns
            if column.null_count and column.type.id in _MASKED
        }
        is_arrow = {isinstance(dtype, pandas.ArrowDtype) for dtype in frame.dtypes} == {True}
        restored = result.to_pandas(types_mapper=pandas.ArrowDtype if is_arrow else masked.get)
        if len(restored) == len(frame):
            restored.index = frame.index
        return restored

    columns = [(str(name), values) for name, values in frame.items()]
    if wanted is not None and not {name for name, _ in columns}.issuperset(wanted.names):
        # pyarrow's schema of a frame includes its index.
        return pa.Table.from_pandas(frame), restore
    return _table(columns, wanted), restore


_MASKED = {pa.bool_().id: "boolean"} | {
    pa.type_for_alias(name.lower()).id: name
    for bits in (8, 16, 32, 64)
    for name in (f"Int{bits}", f"UInt{bits}")
}


def _open_arrays(arrays: Mapping[str, Any], wanted: pa.Schema | None) -> tuple[Batches, Restore]:
    def restore(result: pa.Table) -> dict[str, Any]:
        _check_distinct(result.column_names, "a dict")
        return dict(zip(result.column_names, map(to_numpy, result.columns), strict=True))

    has_numpy = any(is_array(values) for values in arrays.values())
    return _table(list(arrays.items()), wanted), restore if has_numpy else _unchanged


def _table(columns: list[tuple[str, Any]], wanted: pa.Schema | None) -> pa.Table:
    """Where a program names its columns, no other is converted, or can fail to be."""
    types = dict(zip(wanted.names, wanted.types, strict=True)) if wanted else {}
    columns = [(name, values) for name, values in columns if not types or name in types]
    arrays = [_to_arrow(name, values, types.get(name)) for name, values in columns]
    for (name, _), array in zip(columns, arrays, strict=True):
        if len(array) != len(arrays[0]):
            first = f"`{columns[0][0]}` has {len(arrays[0])}"
            raise Error(f"column `{name}` has {len(array)} rows, but {first}", "spec")
    return pa.Table.from_arrays(arrays, names=[name for name, _ in columns])


def _to_arrow(name: str, values: Any, wanted: pa.DataType | None) -> pa.Array | pa.ChunkedArray:
    if isinstance(values, pa.Array | pa.ChunkedArray):
        return values
    if _is_plain_vector(values):
        return pa.array(values)
    try:
        array = to_arrow(values, wanted) if is_array(values) else pa.array(values)
        # Python's objects have only the type that their values show, which varies by batch.
        is_vague = pa.types.is_null(array.type) or pa.types.is_decimal(array.type)
        if is_vague and wanted is not None and getattr(values, "dtype", "O") == "O":
            fits = pa.types.is_null(array.type) or pa.types.is_decimal(wanted)
            return array.cast(wanted) if fits else array
    except (pa.ArrowException, TypeError, OverflowError, Error) as cause:
        raise Error(f"column `{name}` does not convert to Arrow: {cause}", "spec") from None
    return array


def _is_plain_vector(values: Any) -> bool:
    """Whether it is NumPy's usual numbers, which a small batch should not pay to inspect."""
    is_numpy = type(values) is getattr(sys.modules.get("numpy"), "ndarray", None)
    return is_numpy and values.ndim == 1 and values.dtype.char in "ilfd" and values.dtype.isnative


def _check_distinct(names: list[str], holder: str) -> None:
    if len(set(names)) < len(names):
        raise Error(f"{holder} needs a name of its own for each output. Use AS", "spec")
