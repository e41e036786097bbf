"""Writes CSV and JSON Lines, a column at a time.

pyarrow has no JSON writer, and its CSV writer quotes all text, prints 7.0 as 7, and refuses nested
and binary columns.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import BinaryIO

import pyarrow as pa
import pyarrow.compute as pc

from jitform._cli.spelling import is_number, joined, json_text, json_values, spelled

# What a spreadsheet would compute, by OWASP's list.
_FORMULA = r"^(\s*[-=+@]|[\t\r])"


@contextmanager
def csv_writer(
    file: BinaryIO, schema: pa.Schema, delimiter: str, escape_formulas: bool = False
) -> Iterator[Callable[[pa.RecordBatch], None]]:
    def lines(columns: list[pa.Array]) -> pa.Buffer:
        fields = [_csv_fields(array, delimiter, escape_formulas).fill_null("") for array in columns]
        return _end_to_end(joined(joined(*fields, separator=delimiter), "\n"))

    # The header waits for the first batch, so that an early failure prints nothing.
    header = [lines([pa.array([name]) for name in schema.names])]

    def write(batch: pa.RecordBatch) -> None:
        if batch.num_rows:
            file.writelines([*header, lines(batch.columns)])
            header.clear()

    yield write
    file.writelines(header)


@contextmanager
def json_writer(file: BinaryIO, schema: pa.Schema) -> Iterator[Callable[[pa.RecordBatch], None]]:
    keys = [f"{',' if i else '{'}{json_text(name)}:" for i, name in enumerate(schema.names)]

    def write(batch: pa.RecordBatch) -> None:
        if batch.num_rows:
            values = map(json_values, batch.columns)
            parts = (part for pair in zip(keys, values, strict=True) for part in pair)
            file.write(_end_to_end(joined(*parts, "}\n")))

    yield write


def _end_to_end(lines: pa.Array) -> pa.Buffer:
    return lines.buffers()[2][: pc.sum(pc.binary_length(lines)).as_py()]


def _csv_fields(array: pa.Array, delimiter: str, escape_formulas: bool) -> pa.Array:
    texts = spelled(array)
    if is_number(array.type) or pa.types.is_primitive(array.type):
        return texts
    if escape_formulas:
        texts = pc.replace_substring_regex(texts, _FORMULA, r"'\1")
    needs_quotes = pc.match_substring_regex(texts, f'["\r\n{delimiter}]|^ | $|^$')
    if needs_quotes.true_count == 0:
        return texts
    return pc.if_else(needs_quotes, joined('"', pc.replace_substring(texts, '"', '""'), '"'), texts)
