"""A flat NumPy array as an Arrow array of the same values, or a `ValueError` that says why not.

pyarrow alone would ignore a unit's multiple, wrap large dates, cut strings at a zero byte, and take
a NaT beside a mask for a time.
"""

from fractions import Fraction
from typing import Any

import pyarrow as pa

from jitform._types.narrow import NARROW_BY_NAME

_SECOND = Fraction(10**9)
_NANOSECONDS = {
    "W": 7 * 86_400 * _SECOND,
    "D": 86_400 * _SECOND,
    "h": 3_600 * _SECOND,
    "m": 60 * _SECOND,
} | {unit: _SECOND / 1000**i for i, unit in enumerate(["s", "ms", "us", "ns", "ps", "fs", "as"])}
_MONTHS = {"Y": 12, "M": 1}


def from_numpy(flat: Any, mask: Any = None) -> pa.Array:
    """`flat` holds no objects. Its rows are null where `mask` is true, and where they are NaT."""
    import numpy as np

    dtype = flat.dtype
    if dtype.kind in "SU":
        return pa.array(
            flat.astype(object), pa.string() if dtype.kind == "U" else pa.binary(), mask
        )
    if dtype.kind == "T":
        return _from_strings(flat, mask)
    flat = np.ascontiguousarray(flat, dtype if dtype.isnative else dtype.newbyteorder("="))
    if dtype.kind in "mM":
        return _from_times(flat, mask)
    if dtype.name in NARROW_BY_NAME:
        return from_bits(flat, NARROW_BY_NAME[dtype.name], mask)
    if dtype.char not in "?bhilqnpBHILQNPfd" or dtype.isbuiltin == 2:  # 2 is another library's.
        raise ValueError(f"jitform has no type for an array of {dtype}")
    return pa.array(flat, mask=mask)


def from_bits(flat: Any, type: pa.DataType, mask: Any = None) -> pa.Array:
    """A compact array's memory, as values of `type`."""
    return pa.Array.from_buffers(type, len(flat), [validity(mask), pa.py_buffer(flat.view("u1"))])


def validity(mask: Any) -> pa.Buffer | None:
    return None if mask is None else pa.array(~mask).buffers()[1]


def nanoseconds(value: Any) -> int:
    """Of a `timedelta64`, or of a `datetime64` since 1970. It is not NaT."""
    array = from_numpy(value.reshape(1))
    if pa.types.is_date(array.type):
        return int(array[0].value * _NANOSECONDS["D"])
    return int(array[0].value * _NANOSECONDS[array.type.unit])


def _from_strings(flat: Any, mask: Any) -> pa.Array:
    # An entry that is no string is the dtype's marker for a missing one.
    texts = [text if isinstance(text, str) else None for text in flat.tolist()]
    return pa.array(texts, pa.string(), mask)


def _from_times(flat: Any, mask: Any) -> pa.Array:
    import numpy as np

    dtype = flat.dtype
    is_null = np.isnat(flat) if mask is None else np.isnat(flat) | mask
    nulls = is_null if is_null.any() else None
    unit, multiple = np.datetime_data(dtype)
    counts = flat.view(np.int64)
    make = pa.timestamp if dtype.kind == "M" else pa.duration
    if multiple == 1 and unit in ("s", "ms", "us", "ns"):
        return from_bits(counts, make(unit), nulls)

    if nulls is not None:
        counts = np.where(nulls, 0, counts)
    if dtype.kind == "M" and unit in ("Y", "M", "W", "D"):
        if unit in _MONTHS:
            months = _scaled(counts, Fraction(multiple * _MONTHS[unit]), 32, dtype)
            counts, unit, multiple = months.astype("M8[M]").astype("M8[D]").view(np.int64), "D", 1
        days = _scaled(counts, multiple * _NANOSECONDS[unit] / _NANOSECONDS["D"], 32, dtype)
        return from_bits(days, pa.date32(), nulls)
    if unit not in _NANOSECONDS:
        if unit == "generic" and is_null.all():
            return pa.nulls(len(flat), make("s"))
        raise ValueError(f"the unit of {dtype} has no fixed length")
    nearest = next((u for u in ("s", "ms", "us") if _NANOSECONDS[u] <= _NANOSECONDS[unit]), "ns")
    factor = multiple * _NANOSECONDS[unit] / _NANOSECONDS[nearest]
    return from_bits(_scaled(counts, factor, 64, dtype), make(nearest), nulls)


def _scaled(counts: Any, factor: Fraction, bits: int, dtype: Any) -> Any:
    """`counts` times `factor`, as integers of `bits`."""
    if factor.denominator != 1:
        if (counts % factor.denominator).any():
            raise ValueError(f"a value of {dtype} is not a whole number of nanoseconds")
        counts = counts // factor.denominator
    for count in (counts.min(initial=0), counts.max(initial=0)):
        if not -(2 ** (bits - 1)) <= int(count) * factor.numerator < 2 ** (bits - 1):
            raise ValueError(f"a value of {dtype} is out of the range of Arrow's type")
    return (counts * factor.numerator).astype(f"int{bits}", copy=False)
