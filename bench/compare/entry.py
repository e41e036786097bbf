"""One way in which one contestant computes a workload, and whether it gives the right values."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import timedelta
from typing import Any, TypeAlias

import numpy as np
import pyarrow as pa

from compare.timing import Clock, clock_of

Columns: TypeAlias = Sequence[pa.Array | pa.ChunkedArray]


@dataclass(frozen=True)
class Entry:
    clock: Clock
    result: Callable[[], Columns] | None
    """Runs it, and converts what it gives to Arrow. It is not timed. The limit has none."""
    fixed_cost: Clock | None = None
    """Times the same query on one row. An SQL engine is let off that much."""


Entries: TypeAlias = dict[str, Entry]
"""By a word on the layout or the engine, if there are several. The fastest counts. A contestant
that cannot express the workload has none."""


def entry_of(call: Callable[[], Any], columns: Callable[[Any], Columns]) -> Entry:
    return Entry(clock_of(call), lambda: columns(call()))


def table_columns(table: Any) -> Columns:
    return list(pa.table(table).columns)


def one_array(array: Any) -> Columns:
    return [pa.array(array)]


def equal(got: Columns, wanted: Columns, tolerance: float = 0) -> bool:
    """Whether the values and the nulls are the same. Types may differ."""
    return len(got) == len(wanted) and all(
        _equal(pa.chunked_array(a), pa.chunked_array(b), tolerance)
        for a, b in zip(got, wanted, strict=True)
    )


def _equal(got: pa.ChunkedArray, wanted: pa.ChunkedArray, tolerance: float) -> bool:
    if len(got) != len(wanted):
        return False
    try:
        if tolerance and pa.types.is_floating(wanted.type):
            values = got.cast(wanted.type).to_numpy(), wanted.to_numpy()
            is_close = np.allclose(*values, rtol=tolerance, atol=0, equal_nan=True)
            return is_close and bool(got.is_null().equals(wanted.is_null()))
        if pa.types.is_interval(wanted.type) and pa.types.is_duration(got.type):
            return bool(got.to_pylist() == [_duration(x) for x in wanted.to_pylist()])
        if got.type == pa.uuid() and wanted.type == pa.string():
            return bool([x and str(x) for x in got.to_pylist()] == wanted.to_pylist())
        named = _with_field_names(wanted.type)
        if named != wanted.type:
            wanted = pa.chunked_array([chunk.view(named) for chunk in wanted.chunks], named)
        return bool(got.cast(wanted.type).equals(wanted))
    except (pa.ArrowInvalid, pa.ArrowNotImplementedError):  # A value does not fit the other's type.
        return False


def _with_field_names(type: pa.DataType) -> pa.DataType:
    """Arrow matches fields by name, so those that DuckDB leaves without one get jitform's."""
    if pa.types.is_list(type):
        return pa.list_(type.value_field.with_type(_with_field_names(type.value_type)))
    if not pa.types.is_struct(type):
        return type
    return pa.struct(
        field.with_name(field.name or f"v{place}").with_type(_with_field_names(field.type))
        for place, field in enumerate(type, 1)
    )


def _duration(interval: pa.MonthDayNano | None) -> timedelta | None:
    """DuckDB has only intervals, where Arrow has durations too."""
    if interval is None or interval.months:
        return None
    return timedelta(days=interval.days, microseconds=interval.nanoseconds // 1000)
