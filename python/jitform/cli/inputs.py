"""Opens each input as a stream of batches. Its first bytes tell its format, not its name."""

import gzip
import re
import sys
import zlib
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import IO

import pyarrow as pa

from jitform.cli.csv.reader import open_csv
from jitform.cli.json_input import open_json_lines
from jitform.cli.progress import tracked
from jitform.cli.request import CHUNK, Request, Source, native_file
from jitform.values import MAX_DIGITS

_BATCH_ROWS = 1 << 16
_BINARY_SUFFIXES = {".parquet", ".pq", ".arrow", ".arrows", ".feather", ".ipc"}
_JSON_SUFFIXES = {".json", ".jsonl", ".ndjson"}
_OTHER_FORMATS = {
    rb"PK\x03\x04|\xd0\xcf\x11\xe0": "this is a workbook or an archive. Save the table as CSV",
    rb"\x28\xb5\x2f\xfd|\xfd7zXZ|BZh\d1AY": "this is compressed, and not by gzip. Unpack it first",
    rb"\[\s*\{": "this is a JSON array. `jq -c '.[]'` makes JSON Lines of it",
}


def open_inputs(requests: list[Request]) -> list[Source]:
    """The files as parts of one table: all come in the first one's order, and in common types."""
    first, *others = sources = [_open_input(request) for request in requests]
    schema = first.schema
    for source in others:
        if source.schema != schema:
            schema = _common_schema(schema, source, first.request.name)
    return [source if source.schema == schema else source.cast(schema) for source in sources]


def _common_schema(schema: pa.Schema, source: Source, first: str) -> pa.Schema:
    ours, theirs = (
        {names[i] for i in source.request.needed(names)}
        for names in (schema.names, source.schema.names)
    )
    for name in sorted(ours ^ theirs):
        which = f"has a column `{name}`, and this has none" if name in ours else f"has no `{name}`"
        raise source.request.refusal(f"{first} {which}")
    for name in sorted(ours):
        if schema.names.count(name) + source.schema.names.count(name) > 2:
            raise source.request.refusal(f"its columns cannot be matched: `{name}` is there twice")
        pair = [schema.field(name), source.schema.field(name)]
        if (field := _common_field(*pair)) is None:
            raise source.request.refusal(
                f"column `{name}` is {pair[1].type}, but {pair[0].type} in the files before. "
                "Declare its type in --schema"
            )
        schema = schema.set(schema.get_field_index(name), field)
    return schema


def _common_field(*pair: pa.Field) -> pa.Field | None:
    """One to which a cast keeps each value, or fails."""
    try:
        [field] = pa.unify_schemas([pa.schema([f]) for f in pair], promote_options="permissive")
    except pa.ArrowException:
        return None
    if pa.types.is_floating(field.type) and any(pa.types.is_decimal(f.type) for f in pair):
        return None
    if pa.types.is_decimal256(field.type) and not any(pa.types.is_decimal256(f.type) for f in pair):
        return field.with_type(pa.decimal128(MAX_DIGITS, field.type.scale))
    return field


def _open_input(request: Request) -> Source:
    path = _as_file(request)
    start = _first_bytes(path)
    if not start:
        raise request.refusal("the file is empty")
    with request.blaming():
        if start.startswith(b"PAR1\x15"):
            return _open_parquet(path, request)
        if start.startswith((b"ARROW1\0\0", b"\xff\xff\xff\xff")):
            return _open_ipc(path, request, is_stream=start[0] == 0xFF)
    suffix = Path(request.input.lower().removesuffix(".gz")).suffix
    if suffix in _BINARY_SUFFIXES:
        raise request.refusal("despite its name, this is not a Parquet or an Arrow file")
    letters = start.replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe \t\r\n")  # In any UTF.
    for pattern, reason in _OTHER_FORMATS.items():
        if re.match(pattern, letters):
            raise request.refusal(reason)
    if suffix in _JSON_SUFFIXES or re.match(rb'\{\s*["}]', letters):
        return open_json_lines(path, request)
    return open_csv(path, request)


def _as_file(request: Request) -> Path:
    """The input as a plain file, which can be read more than once."""
    path = Path(request.input)
    if request.input == "-":
        path = _copy(sys.stdin.buffer, "piped", request)
    elif not path.is_file():
        with path.open("rb") as pipe:
            path = _copy(pipe, "piped", request)
    if _first_bytes(path).startswith(b"\x1f\x8b"):
        try:
            with gzip.open(path) as packed:
                path = _copy(packed, "unpacked", request)
        except (gzip.BadGzipFile, EOFError, zlib.error) as cause:
            raise request.refusal(f"the gzip data is damaged: {cause}") from None
    return path


def _copy(source: IO[bytes] | gzip.GzipFile, name: str, request: Request) -> Path:
    path = request.scratch_file(name)
    with path.open("wb") as copy:
        chunks = iter(partial(source.read, CHUNK), b"")
        copy.writelines(tracked(chunks, f"reading {request.name}", unit="B"))
    return path


def _first_bytes(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(256)


# Both open the file again for its batches, so that a run holds one descriptor, not one a file.
def _open_parquet(path: Path, request: Request) -> Source:
    import pyarrow.parquet as pq  # It is slow to import, and most runs do without it.

    def opened() -> pq.ParquetFile:
        return pq.ParquetFile(native_file(path), pre_buffer=False, buffer_size=CHUNK)

    def batches(names: list[str]) -> Iterator[pa.RecordBatch]:
        # Parquet chooses columns by dotted paths, which such names would confuse.
        is_confusing = len(set(names)) < len(names) or any("." in name for name in names)
        wanted = None if is_confusing else [names[i] for i in request.needed(names)]
        yield from opened().iter_batches(_BATCH_ROWS, columns=wanted)

    file = opened()
    source = _typed_source(file.schema_arrow, batches(file.schema_arrow.names), request)
    return replace(source, rows=file.metadata.num_rows)


def _open_ipc(path: Path, request: Request, is_stream: bool) -> Source:
    opener = pa.ipc.open_stream if is_stream else pa.ipc.open_file

    def batches() -> Iterator[pa.RecordBatch]:
        file = opener(native_file(path))
        yield from file if is_stream else map(file.get_batch, range(file.num_record_batches))

    return _typed_source(opener(native_file(path)).schema, batches(), request)


def _typed_source(schema: pa.Schema, batches: Iterator[pa.RecordBatch], request: Request) -> Source:
    """`batches` have all columns of `schema`, or just the needed ones."""
    fields = {i: schema.field(i) for i in request.needed(schema.names)}

    def parts() -> Iterator[tuple[int, list[pa.Array]]]:
        with request.blaming():
            for batch in batches:
                batch.validate()  # The buffers' sizes, which the C interface does not carry.
                is_whole = batch.num_columns == len(schema)
                yield len(batch), [batch[i if is_whole else f.name] for i, f in fields.items()]

    return Source.of(request, schema.names, fields, parts())
