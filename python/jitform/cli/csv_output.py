"""Writes CSV that reads back in the same types: 7.0 keeps its point, and quotes are few.

pyarrow's own writer quotes all text, prints 7.0 as 7, and refuses nested and binary columns.
"""

import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import BinaryIO

import pyarrow as pa
import pyarrow.compute as pc

from jitform.errors import Error

_TEXT = pa.large_string()
_BYTES = [chr(b) if 32 <= b < 127 and chr(b) not in "\\'\"" else f"\\x{b:02X}" for b in range(256)]
_TICKS_PER_SECOND = {"s": 1, "ms": 10**3, "us": 10**6, "ns": 10**9}


@contextmanager
def csv_writer(
    file: BinaryIO, schema: pa.Schema, delimiter: str
) -> Iterator[Callable[[pa.RecordBatch], None]]:
    # The header waits for the first batch, so that an early failure prints nothing.
    header = [_lines([pa.array([name]) for name in schema.names], delimiter)]

    def write(batch: pa.RecordBatch) -> None:
        if batch.num_rows:
            lines = _lines(batch.columns, delimiter)
            file.writelines([*header, lines])
            header.clear()

    yield write
    file.writelines(header)


def _lines(columns: list[pa.Array], delimiter: str) -> pa.Buffer:
    fields = [_fields(column, delimiter).fill_null("") for column in columns]
    rows = pc.binary_join_element_wise(*fields, pa.scalar(delimiter, _TEXT))
    lines = pc.binary_join_element_wise(rows, pa.scalar("", _TEXT), pa.scalar("\n", _TEXT))
    return lines.buffers()[2][: pc.sum(pc.binary_length(lines)).as_py()]


def _fields(array: pa.Array, delimiter: str) -> pa.Array:
    kind = array.type
    if pa.types.is_dictionary(kind):
        return _fields(array.dictionary, delimiter).take(array.indices)
    if pa.types.is_floating(kind):
        texts = array.cast(_TEXT)
        is_whole = pc.ascii_is_decimal(pc.ascii_ltrim(texts, "-"))
        return pc.if_else(is_whole, _joined(texts, ".0"), texts)
    if pa.types.is_timestamp(kind) or pa.types.is_time(kind):
        # Zoned times are written in UTC: an offset of the past may not be whole minutes.
        is_zoned = getattr(kind, "tz", None) is not None
        texts = (array.cast(pa.timestamp(kind.unit)) if is_zoned else array).cast(_TEXT)
        texts = pc.replace_substring_regex(texts, r"\.0+$|(\.\d*[1-9])0+$", r"\1")
        return _joined(texts, "+00") if is_zoned else texts
    if pa.types.is_duration(kind):
        counts = array.cast(pa.int64()).to_pylist()
        return pa.array([None if n is None else _clock(n, kind.unit) for n in counts], _TEXT)
    if pa.types.is_decimal(kind):
        texts = array.cast(_TEXT)
        if not pc.any(pc.match_substring(texts, "E")).as_py():
            return texts
        return pa.array([None if n is None else f"{n:f}" for n in array.to_pylist()], _TEXT)
    if pa.types.is_integer(kind) or pa.types.is_boolean(kind) or pa.types.is_date(kind):
        return array.cast(_TEXT)
    if kind in (pa.string(), _TEXT, pa.string_view(), pa.null()):
        return _quoted(array.cast(_TEXT), delimiter)
    try:
        values = array.to_pylist()
    except (ValueError, OverflowError):  # Python's times have fewer years and digits than Arrow's.
        raise Error(
            f"CSV cannot hold a value of {kind}. Write Parquet or Arrow", "format"
        ) from None
    return _quoted(pa.array(map(_described, values), _TEXT), delimiter)


def _joined(*parts: pa.Array | str) -> pa.Array:
    typed = [pa.scalar(part, _TEXT) if isinstance(part, str) else part for part in (*parts, "")]
    return pc.binary_join_element_wise(*typed)


def _quoted(texts: pa.Array, delimiter: str) -> pa.Array:
    needs_quotes = pc.match_substring_regex(texts, f'["\r\n{delimiter}]|^ | $|^$')
    if needs_quotes.true_count == 0:
        return texts
    return pc.if_else(
        needs_quotes, _joined('"', pc.replace_substring(texts, '"', '""'), '"'), texts
    )


def _clock(ticks: int, unit: str) -> str:
    per_second = _TICKS_PER_SECOND[unit]
    seconds, fraction = divmod(abs(ticks), per_second)
    text = f"{'-' * (ticks < 0)}{seconds // 3600:02}:{seconds // 60 % 60:02}:{seconds % 60:02}"
    return text + f".{str(per_second + fraction)[1:]}".rstrip(".0")


def _described(value: object) -> str | None:
    """Binary data with escapes, as DuckDB writes it, and nested values as JSON."""
    if isinstance(value, bytes):
        return "".join(map(_BYTES.__getitem__, value))
    if isinstance(value, list | dict):
        return json.dumps(value, ensure_ascii=False, default=_described)
    return None if value is None else str(value)
