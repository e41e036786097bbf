"""Reads JSON Lines in two passes, so that a key or a type may show only late in the file."""

import json
import re
from bisect import bisect_left
from collections.abc import Callable, Collection, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.json

from jitform.cli.digits import are_doubtful, exact_types
from jitform.cli.encoding import find_encoding, open_text
from jitform.cli.forms import ISO_TIMES, Form
from jitform.cli.progress import tracked
from jitform.cli.request import CHUNK, Request, Source

_REFUSALS = (pa.ArrowException, ValueError, OverflowError)
_VALUE = re.compile(r"\S")
# Python, DuckDB and we write these, though they are not JSON. A match may be a string instead.
_STRING_OR_SPECIAL = re.compile(rb'("(?:[^"\\]|\\.)*+")|NaN|-?Infinity')
_STRING_OR_LONG_INTEGER = re.compile(rb'("(?:[^"\\]|\\.)*+")|(?<=[\s:,\[])-?\d{19,}+(?![.eE])')


def open_json_lines(path: Path, request: Request) -> Source:
    blocks = partial(_blocks, path, find_encoding(path, request), request)
    schema, is_doubtful, rows = _survey(blocks(), request)
    declared = request.declared(schema.names)
    found = {i: schema.field(i) for i in request.needed(schema.names)}
    for i, field in found.items():
        if i in declared and _is_parsed_exactly(declared[i].type) and field.type == pa.float64():
            found[i] = field.with_type(declared[i].type)

    def scan(names: Collection[str]) -> Iterator[tuple[str, pa.Array]]:
        for block in tracked(blocks(), f"inspecting {request.name}", unit="B"):
            objects = _objects(block, number=str)
            for name in names:
                texts = _doubles([row.get(name) for row in objects], schema.field(name).type)
                yield name, pa.array(texts, pa.string())

    unasked = [
        field.name
        for i, field in found.items()
        if _has_floats(field.type) and not (i in declared and _has_floats(declared[i].type))
    ]
    for name, decimal in exact_types(unasked if is_doubtful else [], scan, request).items():
        i = schema.get_field_index(name)
        found[i] = found[i].with_type(_replaced(found[i].type, pa.types.is_floating, decimal))
    exact = pa.json.ParseOptions(pa.schema(found.values()), unexpected_field_behavior="ignore")

    def batches() -> Iterator[pa.RecordBatch]:
        for block, before in zip(blocks(), rows, strict=False):
            yield from _parse(block, before, request, exact).to_batches()

    texts = [field.name for i, field in found.items() if i not in declared]
    times = _time_forms(
        [name for name in texts if schema.field(name).type == pa.string()], batches()
    )
    fields = {
        i: field.with_type(times[field.name].type) if field.name in times else field
        for i, field in found.items()
    }
    parts = (
        (
            len(batch),
            [times[n].read(batch[n]) if n in times else batch[n] for n in batch.schema.names],
        )
        for batch in batches()
    )
    return Source.of(request, schema.names, fields, parts, rows[-1])


def _blocks(path: Path, encoding: str, request: Request) -> Iterator[bytes]:
    """Runs of whole lines, in UTF-8."""
    with open_text(path, encoding, request) as file:
        while text := file.read(CHUNK):
            if block := (text + file.readline()).strip("\ufeff \t\r\n\x1a"):
                yield block.encode()


def _parse(
    block: bytes, rows_before: int, request: Request, options: pa.json.ParseOptions | None = None
) -> pa.Table:
    def parsed(text: bytes) -> pa.Table:
        if b"NaN" not in text and b"Infinity" not in text:
            return _read(text, options)
        strict = _STRING_OR_SPECIAL.sub(lambda found: found[1] or b"0.0", text)
        table = _read(strict, options)
        if options is None or strict == text:
            return table
        rows = _objects(text)
        for i, field in enumerate(table.schema):
            if _has_floats(field.type):
                values = pa.array([row.get(field.name) for row in rows], field.type)
                table = table.set_column(i, field, values)
        return table

    def fails(last: int) -> bool:
        try:
            return parsed(b"\n".join(lines[: last + 1])) is None
        except _REFUSALS:
            return True

    try:
        return parsed(block)
    except _REFUSALS as cause:
        # pyarrow tells the row of only some failures.
        lines = [line.strip() for line in block.splitlines() if line.strip()]
        row = bisect_left(range(len(lines) - 1), True, key=fails)
        reason = re.sub(r" in row \d+$", "", str(cause))
        shown = lines[row].decode()[:60]
        raise request.refusal(f"row {rows_before + row + 1}, {shown!r}: {reason}") from None


def _read(text: bytes, options: pa.json.ParseOptions | None) -> pa.Table:
    def widened(found: re.Match[bytes]) -> bytes:
        return found[0] if found[1] or -(2**63) <= int(found[0]) < 2**64 else found[0] + b"e0"

    whole = pa.json.ReadOptions(use_threads=False, block_size=2 * len(text))
    try:
        return pa.json.read_json(pa.BufferReader(text), whole, options)
    except pa.ArrowInvalid as cause:
        if "BIGINT" not in str(cause):
            raise
    # pyarrow takes an integer of more than 64 bits only with an exponent.
    text = _STRING_OR_LONG_INTEGER.sub(widened, text)
    return pa.json.read_json(pa.BufferReader(text), whole, options)


def _survey(blocks: Iterator[bytes], request: Request) -> tuple[pa.Schema, bool, list[int]]:
    """The schema, whether it might lose digits, and the rows before each block and in all."""
    schema = pa.schema([])
    is_doubtful = False
    rows = [0]
    for block in tracked(blocks, f"inspecting {request.name}", unit="B"):
        table = _parse(block, rows[-1], request)
        # pyarrow would turn a date into a timestamp, and drop a time's zone.
        seen = pa.schema(_replaced(pa.struct(table.schema), pa.types.is_timestamp, pa.string()))
        try:
            schema = pa.unify_schemas([schema, seen], promote_options="permissive")
        except pa.ArrowException as cause:
            raise request.refusal(f"a type changes after row {rows[-1]}: {cause}") from None
        is_doubtful = is_doubtful or are_doubtful(pa.array([block])).true_count > 0
        rows.append(rows[-1] + table.num_rows)
    return schema, is_doubtful, rows


def _replaced(
    kind: pa.DataType, is_old: Callable[[pa.DataType], bool], new: pa.DataType
) -> pa.DataType:
    """`kind` with `new` in place of the old type, at any depth."""
    if pa.types.is_struct(kind):
        return pa.struct((field.name, _replaced(field.type, is_old, new)) for field in kind)
    if pa.types.is_list(kind):
        return pa.list_(_replaced(kind.value_type, is_old, new))
    return new if is_old(kind) else kind


def _has_floats(kind: pa.DataType) -> bool:
    parts = (kind.field(i).type for i in range(kind.num_fields))
    return pa.types.is_floating(kind) or any(map(_has_floats, parts))


def _objects(block: bytes, number: Callable[[str], object] | None = None) -> list[Any]:
    """The rows as Python reads them. `number` is given the text of each number."""
    decoder = json.JSONDecoder(parse_float=number, parse_int=number, parse_constant=number)
    text, rows, end = block.decode(), [], 0
    while start := _VALUE.search(text, end):
        row, end = decoder.raw_decode(text, start.start())
        rows.append(row or {})
    return rows


def _doubles(values: list[Any], kind: pa.DataType) -> list[Any]:
    """What `values` hold, at any depth, where `kind` has a double."""
    present = [value for value in values if value is not None]
    if pa.types.is_struct(kind):
        parts = (_doubles([value.get(f.name) for value in present], f.type) for f in kind)
        return [double for part in parts for double in part]
    if pa.types.is_list(kind):
        return _doubles([item for value in present for item in value], kind.value_type)
    return present if pa.types.is_floating(kind) else []


def _is_parsed_exactly(kind: pa.DataType) -> bool:
    return bool(pa.types.is_decimal128(kind) or pa.types.is_uint64(kind))


def _time_forms(names: list[str], batches: Iterator[pa.RecordBatch]) -> dict[str, Form]:
    """JSON has no dates: text that is ISO dates or times throughout is taken for them."""
    forms = dict.fromkeys(names, ISO_TIMES)
    for batch in batches:
        for name in forms:
            forms[name] = [form for form in forms[name] if form.fits(batch[name])]
        if not any(forms.values()):
            break
    return {name: fitting[0] for name, fitting in forms.items() if fitting}
