"""Columns as lists of Python values that lose nothing: times and decimals are their counts.

A row holds a value, None for a null, or FAILS where computing it fails.
"""

import enum
import math
import operator
import struct
from fractions import Fraction

import numpy as np
import pyarrow as pa

types = pa.types
TICKS = {"s": 1, "ms": 10**3, "us": 10**6, "ns": 10**9}
DAY = 86_400 * 10**6
"""In microseconds."""
INTERVAL = pa.month_day_nano_interval()


class Outcome(enum.Enum):
    FAILS = enum.auto()


FAILS = Outcome.FAILS


def is_text(type):
    return type in (pa.string(), pa.large_string(), pa.string_view())


def is_bytes(type):
    return type in (pa.binary(), pa.large_binary(), pa.binary_view())


def has_items(type):
    """Whether it is a list in any layout, or a map."""
    return types.is_nested(type) and not (types.is_struct(type) or types.is_run_end_encoded(type))


def is_exact(type):
    return types.is_integer(type) or types.is_decimal(type)


def is_number(type):
    return is_exact(type) or types.is_floating(type)


def family(type):
    """A name that types share where most operations treat them alike."""
    if types.is_integer(type):
        return "integer"
    if types.is_floating(type):
        return "float"
    return str(type).partition("[")[0].partition("(")[0].partition("<")[0].rstrip("0123456789")


def logical_type(type):
    """The type that an operation sees, whatever the layout."""
    if types.is_dictionary(type) or types.is_run_end_encoded(type):
        return logical_type(type.value_type)
    if isinstance(type, pa.Bool8Type | pa.JsonType):
        return pa.bool_() if type == pa.bool8() else pa.string()
    if types.is_struct(type):
        return pa.struct([(field.name, logical_type(field.type)) for field in type])
    if types.is_map(type):
        keys = pa.int32() if types.is_null(type.key_type) else type.key_type  # As in an output.
        return pa.map_(logical_type(keys), logical_type(type.item_type))
    if has_items(type) and not types.is_fixed_size_list(type):
        return pa.list_(logical_type(type.value_type))
    if types.is_decimal(type):
        return pa.decimal128(type.precision, type.scale)
    return pa.string() if is_text(type) else pa.binary() if is_bytes(type) else type


def scale_of(type):
    return type.scale if types.is_decimal(type) else 0


def counts_of(type):
    """Every count that an integer, a decimal or a time can be stored as."""
    if types.is_decimal(type):
        return range(1 - 10**type.precision, 10**type.precision)
    if types.is_unsigned_integer(type):
        return range(2**type.bit_width)
    return range(-(2 ** (type.bit_width - 1)), 2 ** (type.bit_width - 1))


def ticks_per_day(type):
    return 1 if type == pa.date32() else 86_400 * TICKS[getattr(type, "unit", "ms")]


def toward_zero(a, b):
    return int(Fraction(a, b))


def rescaled(count, source, to):
    """A time's count in another unit. An instant floors, and a duration is cut toward zero."""
    count *= ticks_per_day(to)
    divide = toward_zero if types.is_duration(source) else operator.floordiv
    return divide(count, ticks_per_day(source))


def zone_of(type):
    return getattr(type, "tz", None)


def exact(count, type):
    return Fraction(count, 10 ** scale_of(type))


def fitted(number, type):
    """The count of an exact number in `type`, or FAILS."""
    count = Fraction(number) * 10 ** scale_of(type)
    assert count.denominator == 1, f"{number} has more places than {type}"
    return int(count) if int(count) in counts_of(type) else FAILS


def half_away(number, places=0):
    unit = Fraction(10) ** places
    size = math.floor(abs(number) * unit + Fraction(1, 2)) / unit
    return -size if number < 0 else size


def nearest_float(number, type):
    """A float or a fraction, correctly rounded to float32 or float64."""
    if isinstance(number, float) and (number == 0 or not math.isfinite(number)):
        return number
    limits = np.finfo(f"f{type.byte_width}")
    size = abs(Fraction(number))
    exponent = size.numerator.bit_length() - size.denominator.bit_length()
    exponent -= size < Fraction(2) ** exponent
    unit = Fraction(2) ** (max(exponent, limits.minexp) - limits.nmant)
    size = round(size / unit) * unit
    result = float(size) if size < 2**limits.maxexp else math.inf
    return -result if number < 0 else result


def agree(ours, wanted, type, ulps=0):
    """Equality that tells -0.0 from 0.0, and takes every NaN as the same."""
    if not (isinstance(ours, float) and isinstance(wanted, float)):
        return ours == wanted
    if ours == wanted:
        return math.copysign(1, ours) == math.copysign(1, wanted)
    if not (math.isfinite(ours) and math.isfinite(wanted)):
        return math.isnan(ours) and math.isnan(wanted)
    width = type.byte_width
    first, second = np.array([ours, wanted], f"f{width}").view(f"i{width}").tolist()
    return abs(first - second) <= ulps


def read(array):
    """The values of an Arrow array."""
    if isinstance(array, pa.ChunkedArray):
        return [value for chunk in array.chunks for value in read(chunk)]
    type = array.type
    if types.is_dictionary(type):
        entries = read(array.dictionary)
        return [None if index is None else entries[index] for index in array.indices.to_pylist()]
    if types.is_run_end_encoded(type):
        runs = read(array.values)
        rows = range(array.offset, array.offset + len(array))
        return [runs[i] for i in np.searchsorted(array.run_ends.to_numpy(), rows, side="right")]
    if types.is_interval(type) or not (types.is_decimal(type) or types.is_temporal(type)):
        return array.to_pylist()
    cells = array.view(pa.binary(type.byte_width)).to_pylist()
    return [cell and int.from_bytes(cell, "little", signed=True) for cell in cells]


def to_bytes(value, type):
    if type in (INTERVAL, pa.uuid()):
        return struct.pack("<iiq", *value) if type == INTERVAL else value.bytes
    if types.is_floating(type):
        return np.array(value, f"f{type.byte_width}").tobytes()
    return value.to_bytes(type.byte_width, "little", signed=value < 0)


def to_array(values, type):
    """A plain Arrow array, with nulls in the rows that fail."""
    values = [None if value is FAILS else value for value in values]
    if type == INTERVAL or not (types.is_decimal(type) or types.is_temporal(type)):
        return pa.array(values, type)
    cells = [None if value is None else to_bytes(value, type) for value in values]
    return pa.array(cells, pa.binary(type.byte_width)).view(type)
