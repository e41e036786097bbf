"""Reads JSON Lines in two passes, so that a key or a type may show only late in the file."""

import json
import re
from bisect import bisect_left
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.json

from jitform.cli.encoding import find_encoding, open_text
from jitform.cli.forms import ISO_TIMES, Form
from jitform.cli.progress import tracked
from jitform.cli.request import CHUNK, Request, Source

_REFUSALS = (pa.ArrowException, ValueError, OverflowError)
_LONG_INTEGER = re.compile(rb"[:,\[]\s*-?\d{16,}\s*[,}\]]")
# Python, DuckDB and we write these, though they are not JSON. A match may be a string instead.
_STRING_OR_SPECIAL = re.compile(rb'("(?:[^"\\]|\\.)*+")|NaN|-?Infinity')


def open_json_lines(path: Path, request: Request) -> Source:
    blocks = partial(_blocks, path, find_encoding(path, request), request)
    schema, rounded, rows = _survey(blocks(), request)
    declared = request.declared(schema.names)
    found = {i: schema.field(i) for i in request.needed(schema.names)}
    for i, field in found.items():
        if i in declared and _is_parsed_exactly(declared[i].type) and field.type == pa.float64():
            found[i] = field.with_type(declared[i].type)
        elif i not in declared and field.name in rounded:
            raise request.refusal(
                f"`{field.name}` has whole numbers that a DOUBLE would round. Declare it "
                "DECIMAL(38, 0) or DOUBLE in --schema"
            )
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
        whole = pa.json.ReadOptions(use_threads=False, block_size=2 * len(text))
        if b"NaN" not in text and b"Infinity" not in text:
            return pa.json.read_json(pa.BufferReader(text), whole, options)
        strict = _STRING_OR_SPECIAL.sub(lambda found: found[1] or b"0.0", text)
        table = pa.json.read_json(pa.BufferReader(strict), whole, options)
        if options is None or strict == text:
            return table
        rows = [json.loads(line) for line in text.splitlines() if line.strip()]
        return pa.Table.from_struct_array(pa.array(rows, pa.struct(table.schema)))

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


def _survey(blocks: Iterator[bytes], request: Request) -> tuple[pa.Schema, set[str], list[int]]:
    """The schema, the columns where it loses digits, and the rows before each block and in all."""
    schema = pa.schema([])
    large: set[str] = set()
    rows = [0]
    for block in tracked(blocks, f"inspecting {request.name}", unit="B"):
        table = _parse(block, rows[-1], request)
        seen = pa.schema(_without_times(pa.struct(table.schema)))
        try:
            schema = pa.unify_schemas([schema, seen], promote_options="permissive")
        except pa.ArrowException as cause:
            raise request.refusal(f"a type changes after row {rows[-1]}: {cause}") from None
        if _LONG_INTEGER.search(block):
            large.update(name for name in seen.names if _is_large(table[name].combine_chunks()))
        rows.append(rows[-1] + table.num_rows)
    return schema, {name for name in large if "double" in str(schema.field(name).type)}, rows


def _without_times(kind: pa.DataType) -> pa.DataType:
    """pyarrow would turn a date into a timestamp, and drop a time's zone."""
    if pa.types.is_struct(kind):
        return pa.struct((field.name, _without_times(field.type)) for field in kind)
    if pa.types.is_list(kind):
        return pa.list_(_without_times(kind.value_type))
    return pa.string() if pa.types.is_timestamp(kind) else kind


def _is_large(array: pa.Array) -> bool:
    """Whether it has a number, at any depth, from where a double skips integers."""
    if pa.types.is_struct(array.type):
        return any(map(_is_large, array.flatten()))
    if pa.types.is_list(array.type):
        return _is_large(array.flatten())
    if array.type not in (pa.int64(), pa.float64()):
        return False
    return bool(pc.greater_equal(pc.abs(array.cast(pa.float64(), safe=False)), 2.0**53).true_count)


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
