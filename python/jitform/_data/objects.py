"""Python's objects as an Arrow array of the same values, or a `ValueError` that says why not.

pyarrow takes a column's type from its first values and forces the others into it: a datetime loses
its hour after a date, and 5 after a date is the sixth of January 1970. So the type is chosen here,
from the classes of all the values, and pyarrow converts only what it is known to keep.
"""

import datetime as dt
import sys
import uuid
from collections.abc import Callable, Mapping, Sequence
from decimal import Decimal
from functools import lru_cache
from itertools import accumulate, chain
from types import NoneType
from typing import Any, TypeAlias

import pyarrow as pa

from jitform._data.numpy_values import from_numpy, nanoseconds

_Converter: TypeAlias = Callable[[Sequence[Any], set[type], bool], pa.Array]
"""Takes the values with None for null, the classes of the others, and whether NaN is null."""

_EPOCH = dt.datetime(1970, 1, 1)
_MICROSECOND = dt.timedelta(microseconds=1)


def from_objects(values: Sequence[Any], nan_is_null: bool = False) -> pa.Array:
    """None, `pd.NA`, NaT and `np.ma.masked` are null. Over 2 GB of strings come in chunks."""
    classes = set(map(type, values)) - {NoneType}
    families = set(map(_family, classes))
    if families == {"numpy time"} and (array := _from_numpy_scalars(values, classes)) is not None:
        return array  # Here even NaT tells the type.
    if families & {"null", "numpy time"} or (nan_is_null and families & {"float", "decimal"}):
        values = [None if is_null(value, nan_is_null) else value for value in values]
        classes = set(map(type, values)) - {NoneType}
    if not classes:
        return pa.nulls(len(values))
    if (array := _from_numpy_scalars(values, classes)) is not None:
        return array
    families = {_time_family(kind) or _family(kind) for kind in classes}
    for allowed, convert in _CONVERTERS:
        if families <= allowed:
            return convert(values, classes, nan_is_null)
    names = " and ".join(sorted(kind.__name__ for kind in classes))
    raise ValueError(f"Arrow has no {'one ' * (len(classes) > 1)}type for {names}")


@lru_cache(256)
def _family(kind: type) -> str:
    numpy, pandas = sys.modules.get("numpy"), sys.modules.get("pandas")
    if pandas is not None and kind in (type(pandas.NA), type(pandas.NaT)):
        return "null"
    families: list[tuple[Any, str]] = []
    if numpy is not None:
        families += [
            (type(numpy.ma.masked), "null"),
            ((numpy.datetime64, numpy.timedelta64), "numpy time"),
            (numpy.bool_, "bool"),
            (numpy.integer, "int"),
            ((numpy.float16, numpy.float32), "float"),
            (numpy.ndarray, "list"),
        ]
    families += [
        (bool, "bool"),
        (int, "int"),
        (float, "float"),
        (Decimal, "decimal"),
        (str, "str"),
        ((bytes, bytearray, memoryview), "bytes"),
        (dt.datetime, "datetime"),
        (dt.date, "date"),
        (dt.time, "time"),
        (dt.timedelta, "timedelta"),
        (pa.MonthDayNano, "interval"),
        (uuid.UUID, "uuid"),
        (pa.Scalar, "arrow"),
        ((list, tuple), "list"),
        (Mapping, "dict"),
    ]
    return next((name for base, name in families if issubclass(kind, base)), "other")


def _time_family(kind: type) -> str | None:
    return kind.__name__.removesuffix("64") if _family(kind) == "numpy time" else None


def is_null(value: Any, nan_is_null: bool = False) -> bool:
    kind: type = type(value)
    family = _family(kind)
    if family == "decimal":
        return nan_is_null and bool(value.is_nan())
    if family == "numpy time" or (nan_is_null and family == "float"):
        return bool(value != value)
    return family == "null"


def _from_numpy_scalars(values: Sequence[Any], classes: set[type]) -> pa.Array | None:
    """Those of one dtype keep it."""
    numpy = sys.modules.get("numpy")
    kind = next(iter(classes))
    if numpy is None or len(classes) > 1 or not issubclass(kind, numpy.generic):
        return None
    dtypes = {value.dtype for value in values if value is not None}
    if len(dtypes) > 1 or issubclass(kind, numpy.character):
        return None
    mask = numpy.array([value is None for value in values])
    flat = numpy.zeros(len(values), dtypes.pop())
    flat[~mask] = [value for value in values if value is not None]
    return from_numpy(flat, mask)


def _each(convert: Callable[[Any], object], values: Sequence[Any]) -> list[Any]:
    return [None if value is None else convert(value) for value in values]


def _as(type: pa.DataType | None) -> _Converter:
    return lambda values, *_: pa.array(values, type)


def _integers(values: Sequence[Any], classes: set[type], _: bool) -> pa.Array:
    try:
        return pa.array(values if classes == {int} else _each(int, values), pa.int64())
    except OverflowError:
        raise ValueError("an integer does not fit in 64 bits. Pass a Decimal") from None


def _floats(values: Sequence[Any], classes: set[type], _: bool) -> pa.Array:
    def exactly(value: Any) -> float:
        kind: type = type(value)
        if _family(kind) == "int" and float(value) != int(value):
            raise ValueError(f"the integer {value} would be rounded among floats")
        return float(value)

    return pa.array(values if classes == {float} else _each(exactly, values), pa.float64())


def _decimals(values: Sequence[Any], *_: object) -> pa.Array:
    def finite(value: Any) -> Decimal:
        number = value if isinstance(value, Decimal) else Decimal(int(value))
        if not number.is_finite():
            raise ValueError(f"Arrow's decimals have no {number}")
        return number

    return pa.array(_each(finite, values))


def _times_of_day(values: Sequence[Any], *_: object) -> pa.Array:
    if any(value is not None and value.tzinfo is not None for value in values):
        raise ValueError("Arrow's time of day has no time zone")
    return pa.array(values, pa.time64("us"))


def _timestamps(values: Sequence[Any], classes: set[type], _: bool) -> pa.Array:
    # Some libraries' zones cannot be hashed.
    samples = {repr(getattr(x, "tzinfo", None)): x for x in values if x is not None}
    zones = {pa.scalar(x).type.tz if getattr(x, "tzinfo", None) else None for x in samples.values()}
    if len(zones) > 1:
        names = " and ".join(sorted(zone or "none" for zone in zones))
        raise ValueError(f"its times have the time zones {names}, and a column has one")
    zone = zones.pop()
    if classes == {dt.datetime} and zone is None:
        return pa.array(values, pa.timestamp("us"))
    return _counted(values, lambda unit: pa.timestamp(unit, zone))


def _durations(values: Sequence[Any], classes: set[type], _: bool) -> pa.Array:
    if classes == {dt.timedelta}:
        return pa.array(values, pa.duration("us"))
    return _counted(values, pa.duration)


def _counted(values: Sequence[Any], make: Callable[[str], pa.DataType]) -> pa.Array:
    """In microseconds, which Python's own times have, unless a value is finer."""
    counts = _each(_nanoseconds, values)
    unit = "ns" if any(count and count % 1000 for count in counts) else "us"
    try:
        stored = pa.array(counts if unit == "ns" else _each(lambda n: n // 1000, counts), "int64")
    except OverflowError:
        raise ValueError(f"a value is out of the range of {make(unit)}") from None
    return stored.view(make(unit))


def _nanoseconds(value: Any) -> int:
    value = getattr(value, "asm8", value)  # That of pandas' times, in UTC and in their own unit.
    if isinstance(value, dt.datetime):
        value = value.replace(tzinfo=None) - _EPOCH - (value.utcoffset() or dt.timedelta())
    elif isinstance(value, dt.date):
        value = value - _EPOCH.date()
    return value // _MICROSECOND * 1000 if isinstance(value, dt.timedelta) else nanoseconds(value)


def _arrow_scalars(values: Sequence[Any], *_: object) -> pa.Array:
    first = next(value for value in values if value is not None)
    if any(value is not None and value.type != first.type for value in values):
        raise ValueError("its Arrow scalars are of several types")
    return pa.array(values, first.type)


def _lists(values: Sequence[Any], classes: set[type], nan_is_null: bool) -> pa.Array:
    lists = [value for value in values if value is not None]
    numpy = sys.modules.get("numpy")
    is_numpy = numpy is not None and classes == {numpy.ndarray}
    if numpy and is_numpy and {(x.dtype, x.ndim) for x in lists} == {(lists[0].dtype, 1)}:
        flat = numpy.concatenate(lists)
        if flat.dtype.kind == "O":
            items = from_objects(flat, nan_is_null)
        else:
            items = from_numpy(flat, flat != flat if nan_is_null else None)
    else:
        items = from_objects(list(chain.from_iterable(lists)), nan_is_null)
    ends = accumulate((0 if value is None else len(value) for value in values), initial=0)
    return pa.ListArray.from_arrays(pa.array(ends, pa.int32()), items, mask=_nulls(values))


def _structs(values: Sequence[Any], _: set[type], nan_is_null: bool) -> pa.Array:
    """A key that a dict lacks is null there."""
    names = list(dict.fromkeys(chain.from_iterable(filter(None, values))))
    for name in names:
        if not isinstance(name, str):
            raise ValueError(f"a dict's keys name the fields of a struct, but one is {name!r}")
    if not names:
        return pa.array(_each(dict, values), pa.struct([]))
    fields = [
        from_objects([None if row is None else row.get(name) for row in values], nan_is_null)
        for name in names
    ]
    return pa.StructArray.from_arrays(fields, names, mask=_nulls(values))


def _nulls(values: Sequence[Any]) -> pa.Array:
    return pa.array([value is None for value in values], pa.bool_())


# The first that takes all of a column's families converts it.
_CONVERTERS: list[tuple[set[str], _Converter]] = [
    ({"str"}, _as(pa.string())),
    ({"int"}, _integers),
    ({"int", "float"}, _floats),
    ({"int", "decimal"}, _decimals),
    ({"bool"}, _as(pa.bool_())),
    ({"bytes"}, _as(pa.binary())),
    ({"date"}, _as(pa.date32())),
    ({"date", "datetime"}, _timestamps),
    ({"time"}, _times_of_day),
    ({"timedelta"}, _durations),
    ({"list"}, _lists),
    ({"dict"}, _structs),
    ({"arrow"}, _arrow_scalars),
    ({"interval"}, _as(pa.month_day_nano_interval())),
    ({"uuid"}, _as(None)),
]
