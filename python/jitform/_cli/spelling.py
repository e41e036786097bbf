"""Values as text that reads back in the same type: 7.0 keeps its point, and no digit is lost."""

import json
from decimal import Decimal

import pyarrow as pa
import pyarrow.compute as pc

from jitform._data.nested_values import has_members
from jitform._errors import Error
from jitform._programs.direct import transform
from jitform._types.narrow import NarrowFloat

TEXT = pa.large_string()
_BYTES = [chr(b) if 32 <= b < 127 and chr(b) not in "\\'\"" else f"\\x{b:02X}" for b in range(256)]
_JSON_SPECIALS = {"nan": "NaN", "inf": "Infinity"}
_TICKS_PER_SECOND = {"s": 1, "ms": 10**3, "us": 10**6, "ns": 10**9}


class Number(str):
    """A number of JSON, as it was written."""


def json_text(value: object) -> str:
    if isinstance(value, dict):
        return f"{{{', '.join(f'{json_text(k)}: {json_text(v)}' for k, v in value.items())}}}"
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(json_text, value))}]"
    if isinstance(value, Number | Decimal):
        return value if isinstance(value, Number) else f"{value:f}"
    return _ENCODER.encode(value)


def value_type(kind: pa.DataType) -> pa.DataType:
    """The type of the values, however they are encoded."""
    is_encoded = pa.types.is_dictionary(kind) or pa.types.is_run_end_encoded(kind)
    return value_type(kind.value_type) if is_encoded else kind


def is_float(kind: pa.DataType) -> bool:
    return pa.types.is_floating(kind) or isinstance(kind, NarrowFloat)


def is_number(kind: pa.DataType) -> bool:
    tests = [pa.types.is_integer, is_float, pa.types.is_decimal]
    return any(test(value_type(kind)) for test in tests)


def spelled(array: pa.Array) -> pa.Array:
    """Nulls stay null."""
    kind = array.type
    if pa.types.is_dictionary(kind):
        return spelled(array.dictionary).take(array.indices)
    if isinstance(kind, pa.StructType):
        return _struct_text(array)
    if has_members(kind):
        return _list_text(array)
    if pa.types.is_floating(kind):
        texts = array.cast(TEXT)
        is_whole = pc.ascii_is_decimal(pc.ascii_ltrim(texts, "-"))
        return pc.if_else(is_whole, joined(texts, ".0"), texts)
    if pa.types.is_timestamp(kind) or pa.types.is_time(kind):
        # Zoned times are written in UTC: an offset of the past may not be whole minutes.
        is_zoned = getattr(kind, "tz", None) is not None
        naive = array.cast(pa.timestamp(kind.unit)) if is_zoned else array
        texts = naive.cast(TEXT)
        if kind.unit != "s":
            texts = pc.ascii_rtrim(pc.ascii_rtrim(texts, "0"), ".")
        texts = _with_far_values(texts, naive)
        return joined(texts, "+00") if is_zoned else texts
    if pa.types.is_date(kind):
        return _with_far_values(array.cast(TEXT), array)
    if pa.types.is_duration(kind):
        counts = array.cast(pa.int64()).to_pylist()
        return pa.array([None if n is None else _clock(n, kind.unit) for n in counts], TEXT)
    if pa.types.is_interval(kind):
        return transform(pa.record_batch({"x": array}), "x::VARCHAR AS x")["x"].cast(TEXT)
    if pa.types.is_decimal(kind):
        texts = array.cast(TEXT)
        if not pc.any(pc.match_substring(texts, "E")).as_py():
            return texts
        return pa.array([None if n is None else f"{n:f}" for n in array.to_pylist()], TEXT)
    is_plain = pa.types.is_integer(kind) or pa.types.is_boolean(kind)
    if is_plain or kind in (pa.string(), TEXT, pa.string_view(), pa.null()):
        return array.cast(TEXT)
    try:
        values = array.to_pylist()
    except (ValueError, OverflowError):  # Python's times have fewer years and digits than Arrow's.
        raise Error(f"a value of {kind} has no text. Write Parquet or Arrow", "format") from None
    return pa.array(map(_described, values), TEXT)


def json_values(array: pa.Array) -> pa.Array:
    """A null is `null`."""
    texts, kind = spelled(array), value_type(array.type)
    if is_float(kind):
        # JSON has no such numbers. Python and DuckDB read these spellings.
        for ours, theirs in _JSON_SPECIALS.items():
            texts = pc.replace_substring(texts, ours, theirs)
    is_bare = is_number(kind) or pa.types.is_boolean(kind) or has_members(kind)
    return (texts if is_bare else _quoted(texts)).fill_null("null")


def _quoted(texts: pa.Array) -> pa.Array:
    if pc.match_substring_regex(texts, r'["\\\x00-\x1f]').true_count == 0:
        return joined('"', texts, '"')
    return pa.array([None if t is None else json_text(t) for t in texts.to_pylist()], TEXT)


def _struct_text(array: pa.StructArray) -> pa.Array:
    """An object, or an array if its fields have no names."""
    names, parts = array.type.names, list(map(json_values, array.flatten()))
    if any(names):
        parts = [joined(f"{json_text(name)}: ", x) for name, x in zip(names, parts, strict=True)]
    first, last = "[]" if names and not any(names) else "{}"
    inside = joined(*parts or [""], separator=", ")
    return pc.if_else(array.is_valid(), joined(first, inside, last), pa.scalar(None, TEXT))


def _list_text(array: pa.Array) -> pa.Array:
    """An array, or for a map an object."""
    first, last = "{}" if pa.types.is_map(array.type) else "[]"
    if first == "{":
        array = array.view(pa.list_(array.type.field(0)))
        keys, values = array.flatten().flatten()
        items = joined(_quoted(spelled(keys)), ": ", json_values(values))
    else:
        items = json_values(array.flatten())
    ends = pc.cumulative_sum(pc.list_value_length(array).fill_null(0).cast(pa.int64()))
    offsets = pa.concat_arrays([pa.array([0]), ends])
    lists = pa.LargeListArray.from_arrays(offsets, items, mask=array.is_null())
    return joined(first, pc.binary_join(lists, pa.scalar(", ", TEXT)), last)


def joined(*parts: pa.Array | str, separator: str = "") -> pa.Array:
    typed = [pa.scalar(p, TEXT) if isinstance(p, str) else p for p in (*parts, separator)]
    return pc.binary_join_element_wise(*typed)


def _with_far_values(texts: pa.Array, array: pa.Array) -> pa.Array:
    """pyarrow writes `<value out of range>` for years beyond 32767, and for the time 24:00."""
    is_far = pc.starts_with(texts, "<")
    if is_far.true_count == 0:
        return texts
    exact = transform(pa.record_batch({"x": array}), "x::VARCHAR AS x")["x"]
    return pc.if_else(is_far, exact.cast(TEXT), texts)


def _clock(ticks: int, unit: str) -> str:
    per_second = _TICKS_PER_SECOND[unit]
    seconds, fraction = divmod(abs(ticks), per_second)
    text = f"{'-' * (ticks < 0)}{seconds // 3600:02}:{seconds // 60 % 60:02}:{seconds % 60:02}"
    return text + f".{str(per_second + fraction)[1:]}".rstrip(".0")


def _described(value: object) -> str | None:
    """Binary data with escapes, as DuckDB writes it, and what a union or a tensor holds as JSON."""
    if isinstance(value, bytes):
        return "".join(map(_BYTES.__getitem__, value))
    if isinstance(value, list | dict):
        return json_text(value)
    return None if value is None else str(value)


_ENCODER = json.JSONEncoder(ensure_ascii=False, default=_described)
