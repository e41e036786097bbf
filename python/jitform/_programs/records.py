"""`TransformProgram.run_record`, and the values of a record that are not numbers or strings."""

from collections.abc import Callable, Collection
from datetime import date, datetime, timedelta
from functools import partial
from typing import Any

import pyarrow as pa

from jitform import _core
from jitform._data.arrow import leaves
from jitform._data.values import one_row
from jitform._errors import Error, column_error
from jitform._programs.options import Input

_EPOCH = datetime(1970, 1, 1)
_EPOCH_DAY = _EPOCH.toordinal()
_MICROSECOND = timedelta(microseconds=1)
_PLAIN = (
    pa.types.is_null,
    pa.types.is_boolean,
    pa.types.is_integer,
    pa.types.is_float32,
    pa.types.is_float64,
    pa.types.is_string,
    pa.types.is_large_string,
    pa.types.is_string_view,
    pa.types.is_binary,
    pa.types.is_large_binary,
    pa.types.is_binary_view,
)
_COUNTS = (pa.types.is_date, pa.types.is_time, pa.types.is_timestamp, pa.types.is_duration)


def record_runner(
    program: _core.Program, inputs: Collection[Input], outputs: pa.Schema, takes_any_layout: bool
) -> _core.RecordRunner:
    if len(set(outputs.names)) < len(outputs):
        raise Error("a record needs a name of its own for each output. Use AS", "spec")
    used = set(program.used_inputs())
    readers = [_reader(each) if i in used else None for i, each in enumerate(inputs)]
    return program.record_runner(readers, list(map(_writer, outputs)), takes_any_layout)


def _reader(wanted: Input) -> Callable[[Any], Any]:
    def read(value: object) -> pa.Array:
        role = f"{'scalar' if wanted.is_scalar else 'column'} `{wanted.name}`"
        try:
            return one_row(value, wanted.type, role, rounds_floats=True)
        except Error as error:
            raise column_error(wanted.name, str(error)) from None

    # pyarrow takes ten times as long over these.
    if wanted.type == pa.date32():
        return lambda x: x.toordinal() - _EPOCH_DAY if type(x) is date else read(x)
    if wanted.type == pa.timestamp("us"):
        return lambda x: (
            (x - _EPOCH) // _MICROSECOND if type(x) is datetime and x.tzinfo is None else read(x)
        )
    return read


def _writer(output: pa.Field) -> Callable[[Any], object] | None:
    type = output.type
    if any(is_kind(type) for is_kind in _PLAIN):
        return None
    convert: Callable[[Any], object]
    if type == pa.date32():
        convert = _to_date
    elif type == pa.timestamp("us"):
        convert = _to_datetime
    elif any(is_kind(type) for is_kind in _COUNTS):
        convert = partial(_to_time, type)
    else:
        convert = _first_value

    def write(value: Any) -> object:
        try:
            return convert(value)
        except (pa.ArrowException, ValueError, OverflowError, KeyError, TypeError) as cause:
            message = f"output `{output.name}` does not convert to Python: {cause}"
            raise Error(message, "unsupported") from None

    return write


def _to_date(days: int) -> date:
    return date.fromordinal(days + _EPOCH_DAY)


def _to_datetime(microseconds: int) -> datetime:
    return _EPOCH + microseconds * _MICROSECOND


def _to_time(type: pa.DataType, count: int) -> object:
    return _to_python(pa.repeat(pa.scalar(count, type), 1))


def _first_value(batch: Any) -> object:
    return _to_python(pa.record_batch(batch)[0])


def _to_python(row: pa.Array) -> object:
    for leaf in leaves(row):
        if pa.types.is_time(leaf.type) and pa.array(leaf.to_pylist(), leaf.type) != leaf:
            raise ValueError("Python's time of day has no nanoseconds, and no 24:00")
    return row[0].as_py(maps_as_pydicts="strict")
