"""Other libraries' data frames as pyarrow data, and results in the kind that came.

No library is imported here before its own objects arrive, so all of them are optional.
"""

import sys
from collections.abc import Callable, Iterable, Mapping, Sized
from functools import lru_cache, partial
from typing import Any, NamedTuple, TypeAlias

import pyarrow as pa

from jitform._data.arrays import is_array
from jitform._data.arrow import Batches, SchemaLike, to_schema
from jitform._data.columns import REFUSALS, Column, check_is_column, to_column
from jitform._data.lazy_frames import LazyResults
from jitform._data.polars_frames import from_frame
from jitform._data.results import PandasResults, to_arrays, to_polars, to_table
from jitform._data.unreadable import Wanted, stand_in
from jitform._errors import Error

Restore: TypeAlias = Callable[[Batches], Any]
"""Turns a result into the kind of data that it was computed from."""
_Opener: TypeAlias = Callable[[Any, Wanted | None], tuple[Batches, Restore]]


class Opened(NamedTuple):
    """What `open_data` gave. It can be run in the data's place, which is not converted again."""

    source: Batches
    restore: Restore


def open_data(data: object, wanted: Wanted | None = None) -> tuple[Batches, Restore]:
    """`data` in the nearest pyarrow kind. A column that is not `wanted` may be left out."""
    kind: type = type(data)
    return _opener(kind)(data, wanted)


def is_on_host(data: Any) -> bool:
    """True only where a glance shows that no GPU holds any of it."""
    kind: type = type(data)
    if kind is dict:
        return {type(values) for values in data.values()} == {_ndarray()}
    if kind is pa.RecordBatch:
        return bool(data.is_cpu)
    return kind is Opened or _opener(kind) in (_open_polars, _open_lazy, _open_pandas)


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
    if kind is Opened:
        return lambda opened, _: opened
    if issubclass(kind, pa.RecordBatch | pa.Table | pa.RecordBatchReader):
        return lambda data, _: (data, _unchanged)
    for module, name, opener in [
        ("polars", "DataFrame", _open_polars),
        ("polars", "LazyFrame", _open_lazy),
        ("pandas", "DataFrame", _open_pandas),
        ("duckdb", "DuckDBPyRelation", _open_duckdb),
    ]:
        if issubclass(kind, getattr(sys.modules.get(module), name, ())):
            return opener
    return _open_arrays if issubclass(kind, Mapping) else _open_capsules


def _unchanged(result: Batches) -> Batches:
    return result


def _open_capsules(data: Any, _: Wanted | None) -> tuple[Batches, Restore]:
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


def _open_duckdb(relation: Any, _: Wanted | None) -> tuple[Batches, Restore]:
    # The result is a stream: a relation needs a connection, and this one does not tell its own.
    # `to_arrow_reader` would hold less memory, but the connection's next query silently ends it.
    return pa.RecordBatchReader.from_stream(relation), _unchanged


def _open_polars(frame: Any, wanted: Wanted | None) -> tuple[Batches, Restore]:
    return from_frame(frame, wanted), to_polars


def _open_lazy(query: Any, wanted: Wanted | None) -> tuple[Batches, Restore]:
    empty = sys.modules["polars"].DataFrame(schema=query.collect_schema())
    return from_frame(empty, wanted), LazyResults(query)


def _open_pandas(frame: Any, wanted: Wanted | None) -> tuple[Batches, Restore]:
    columns = [(str(name), values) for name, values in frame.items()]
    if wanted is not None and (missing := wanted.used - {name for name, _ in columns}):
        # pyarrow's schema of a frame includes its index, under these names.
        for level, name in enumerate(frame.index.names):
            labels = missing & {str(name), f"__index_level_{level}__"}
            columns += [(label, frame.index.get_level_values(level)) for label in labels]
    arrays, names = _columns(columns, wanted)
    # Without a column, a table would not know its length.
    table = pa.Table.from_arrays(arrays, names) if arrays else _no_columns(len(frame))
    return table, PandasResults(frame)


def _no_columns(rows: int) -> pa.Table:
    return pa.table({"": pa.nulls(rows)}).select([])


def _open_arrays(given: Mapping[str, Any], wanted: Wanted | None) -> tuple[Batches, Restore]:
    arrays, names = _columns(given.items(), wanted)
    if not arrays and given and wanted is not None:
        arrays, names = _columns([next(iter(given.items()))], None)  # It tells the length.
    if not any(map(is_array, given.values())):
        lent = [x for x, name in zip(arrays, names, strict=True) if x is not given[name]]
        return pa.Table.from_arrays(arrays, names), partial(to_table, sources=lent)
    holder = pa.Table if pa.ChunkedArray in map(type, arrays) else pa.RecordBatch
    return holder.from_arrays(arrays, names), partial(to_arrays, sources=arrays)


def _columns(
    columns: Iterable[tuple[str, Any]], wanted: Wanted | None
) -> tuple[list[Column], list[str]]:
    """The arrays and their names. Where a program names its columns, no other is converted."""
    arrays, names = [], []
    for name, values in columns:
        if wanted is None or not wanted.types or name in wanted.types:
            arrays.append(_column(name, values, wanted))
            names.append(name)
            if len(arrays[-1]) != len(arrays[0]):
                first = f"`{names[0]}` has {len(arrays[0])}"
                raise Error(f"column `{name}` has {len(arrays[-1])} rows, but {first}", "spec")
    return arrays, names


def _column(name: str, values: Any, wanted: Wanted | None) -> Column:
    if wanted is not None and name in wanted.stand_ins:
        return pa.nulls(len(values), wanted.types[name])
    if _is_plain_vector(values):
        return pa.array(values)
    check_is_column(name, values)
    try:
        return to_column(values, None if wanted is None else wanted.types.get(name))
    except REFUSALS as cause:
        try:
            rows = len(values)
        except TypeError:
            raise Error(f"column `{name}` does not convert to Arrow: {cause}", "spec") from None
        return stand_in(name, rows, cause, wanted)


def _is_plain_vector(values: Any) -> bool:
    """Whether it is NumPy's usual numbers, which a small batch should not pay to inspect."""
    is_numpy = type(values) is _ndarray()
    return is_numpy and values.ndim == 1 and values.dtype.char in "ilfd" and values.dtype.isnative


def _ndarray() -> type | None:
    return getattr(sys.modules.get("numpy"), "ndarray", None)
