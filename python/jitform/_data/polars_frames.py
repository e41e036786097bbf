"""Polars' frames as Arrow data, and results as Polars' frames."""

import sys
from types import SimpleNamespace
from typing import Any

import pyarrow as pa

from jitform._data.arrow import leaves
from jitform._data.unreadable import Wanted, stand_in
from jitform._types.narrow import with_fixed_width


def from_frame(frame: Any, wanted: Wanted | None) -> pa.RecordBatch | pa.Table:
    # Polars would cut every column wherever one is cut, or else copy them all.
    is_whole = max(frame.n_chunks("all"), default=1) == 1
    if is_whole and (reader := _stream(frame)) is not None:
        batches = list(reader)
        data = batches[0] if len(batches) == 1 else pa.Table.from_batches(batches, reader.schema)
        return _with_narrow_floats(data)
    fields, columns = [], []
    for series in frame:
        try:
            table = _table_of(series)
        except ValueError as cause:
            table = pa.table({series.name: stand_in(series.name, len(frame), cause, wanted)})
        fields += table.schema
        columns += table.columns
    return pa.Table.from_arrays(columns, schema=pa.schema(fields))


def from_series(series: Any) -> pa.ChunkedArray:
    return _table_of(series).column(0)


def to_frame(result: pa.RecordBatch | pa.Table) -> Any:
    """A `ValueError` for a value that Polars would change."""
    polars = sys.modules["polars"]
    for i, type in enumerate(result.schema.types):
        if type.id in _DOUBTFUL or type.num_fields or pa.types.is_dictionary(type):
            _check_type(type)
            for leaf in leaves(result[i]):
                _check_time(leaf)
    # Polars takes a bare capsule in half the time of what it knows for pyarrow's.
    method = "__arrow_c_array__" if isinstance(result, pa.RecordBatch) else "__arrow_c_stream__"
    try:
        return polars.DataFrame(SimpleNamespace(**{method: getattr(result, method)}))
    except (polars.exceptions.PolarsError, polars.exceptions.PanicException) as cause:
        raise ValueError(str(cause).partition("\n")[0]) from None


_RESCALED = {pa.timestamp("s").id, pa.duration("s").id, pa.time32("s").id, pa.time64("us").id}
_DOUBTFUL = _RESCALED | {pa.month_day_nano_interval().id}


def _check_type(type: pa.DataType) -> None:
    if pa.types.is_interval(type):
        raise ValueError("it has no intervals. Add the interval to a date, or cast it to VARCHAR")
    if pa.types.is_struct(type) and len(set(type.names)) < type.num_fields:
        raise ValueError("it would keep one field of each name. Name them: {'a': x, 'b': y}")
    for i in range(type.num_fields):
        _check_type(type.field(i).type)


def _check_time(leaf: pa.Array) -> None:
    if pa.types.is_time(leaf.type):
        import pyarrow.compute as pc

        if pc.max(leaf.cast(pa.time64("ns"))).value == 86_400 * 10**9:
            raise ValueError("it would make the time 24:00:00 a null")
    elif leaf.type.id in _RESCALED and leaf.type.unit == "s":
        # Polars has no seconds, and lets their product with 1000 wrap around. This cast refuses.
        leaf.view(pa.duration("s")).cast(pa.duration("ms"))


def _table_of(series: Any) -> pa.Table:
    frame = series.to_frame()
    if (reader := _stream(frame)) is None:
        raise ValueError(f"Arrow has no type for Polars' {series.dtype}")
    return _with_narrow_floats(reader.read_all())


def _stream(frame: Any) -> pa.RecordBatchReader | None:
    """None if Arrow cannot hold a column. Of an Object, Polars would export the address."""
    if sys.modules["polars"].Object in map(type, frame.dtypes):
        return None
    try:
        return pa.RecordBatchReader.from_stream(frame)
    except pa.ArrowInvalid:
        return None


def _with_narrow_floats(data: Any) -> Any:
    for i, type in enumerate(data.schema.types):
        if type.num_fields or isinstance(type, pa.BaseExtensionType):
            column = with_fixed_width(data[i])
            if column.type != type:
                data = data.set_column(i, data.field(i).with_type(column.type), column)
    return data
