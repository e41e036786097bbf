"""Writes batches in any of the formats. A file appears whole or not at all."""

import gzip
import os
import sys
import tempfile
from argparse import Namespace
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import BinaryIO, TypeAlias, cast

import pyarrow as pa

from jitform import _core
from jitform._cli import dictionaries
from jitform._cli.terminal import table_writer
from jitform._cli.text_output import csv_writer, json_writer
from jitform._errors import Error

Write: TypeAlias = Callable[[pa.RecordBatch], None]

_ROW_GROUP_BYTES = 1 << 25
_DICTIONARY_BYTES = 1 << 18
"""A column with more distinct values is slow to hash, and gains little over compression."""


@contextmanager
def _parquet_writer(file: BinaryIO, schema: pa.Schema) -> Iterator[Write]:
    import pyarrow.parquet as pq  # It is slow to import, and most runs do without it.

    for field in schema:
        if lack := _parquet_lacks(field.type):
            remedy = "Cast it to VARCHAR, or write another format"
            raise Error(f"output `{field.name}`: Parquet has no {lack}. {remedy}", "unsupported")
    group: list[pa.RecordBatch] = []
    size = 0
    has_dictionary = dictionaries.has_dictionary(pa.struct(schema))

    def flush() -> None:
        nonlocal size
        if group:
            writer.write_table(pa.Table.from_batches(group))
        group.clear()
        size = 0

    def write(batch: pa.RecordBatch) -> None:
        nonlocal size
        if batch.num_rows and has_dictionary:
            batch = dictionaries.changed(batch, dictionaries.without_null_entries)
            # A row group has one dictionary a column, which a reader indexes in the schema's type.
            if group and _small_dictionaries(batch) != _small_dictionaries(group[-1]):
                flush()
        if batch.num_rows:
            group.append(batch)
            size += batch.get_total_buffer_size() + 1024
        if size >= _ROW_GROUP_BYTES:
            flush()

    with pq.ParquetWriter(file, schema, dictionary_pagesize_limit=_DICTIONARY_BYTES) as writer:
        yield write
        flush()


def _parquet_lacks(kind: pa.DataType) -> str:
    if pa.types.is_struct(kind) and not 0 < kind.num_fields == len(set(kind.names) - {""}):
        return "struct without a field, or without a name for each"
    if pa.types.is_interval(kind) or pa.types.is_union(kind):
        return str(kind)
    return next(
        filter(None, (_parquet_lacks(kind.field(i).type) for i in range(kind.num_fields))), ""
    )


def _small_dictionaries(batch: pa.RecordBatch) -> list[pa.Array]:
    arrays = dictionaries.dictionaries_of(batch)
    return [array.dictionary for array in arrays if array.type.index_type.bit_width < 32]


@contextmanager
def _ipc_file_writer(file: BinaryIO, schema: pa.Schema) -> Iterator[Write]:
    with ExitStack() as stack:
        if not dictionaries.has_dictionary(pa.struct(schema)):
            yield stack.enter_context(pa.ipc.new_file(file, schema)).write_batch
            return
        # The format has one dictionary a column, so the batches wait until all entries are known.
        spool = stack.enter_context(tempfile.TemporaryFile())
        with pa.ipc.new_stream(spool, schema) as waiting:
            yield waiting.write_batch

        def batches() -> Iterator[pa.RecordBatch]:
            spool.seek(0)
            yield from pa.ipc.open_stream(spool)

        unified = dictionaries.unified(batches)
        first = list(islice(unified, 1))
        writer = stack.enter_context(pa.ipc.new_file(file, first[0].schema if first else schema))
        for batch in chain(first, unified):
            writer.write_batch(batch)


@contextmanager
def _ipc_stream_writer(file: BinaryIO, schema: pa.Schema) -> Iterator[Write]:
    writer = pa.ipc.new_stream(file, schema)
    yield writer.write_batch
    writer.close()  # Not after a failure: the mark that it writes says that all is there.


FORMATS: dict[str, Callable[..., AbstractContextManager[Write]]] = {
    "csv": partial(csv_writer, delimiter=","),
    "tsv": partial(csv_writer, delimiter="\t"),
    "jsonl": json_writer,
    "parquet": _parquet_writer,
    "arrow": _ipc_file_writer,
    "arrows": _ipc_stream_writer,
    "table": table_writer,
}
_SYNONYMS = {
    "": "csv",
    "txt": "csv",
    "ndjson": "jsonl",
    "json": "jsonl",
    "pq": "parquet",
    "feather": "arrow",
    "ipc": "arrow",
}


def format_of(path: Path | None) -> str | None:
    """The format that a file's name tells, if any. None is standard output."""
    if path is None:
        return "table" if sys.stdout.isatty() else "csv"
    suffix = Path(path.name.lower().removesuffix(".gz")).suffix[1:]
    return suffix if suffix in FORMATS else _SYNONYMS.get(suffix)


@contextmanager
def open_output(options: Namespace, schema: pa.Schema) -> Iterator[Write]:
    if options.format in {"parquet", "jsonl"} and len(set(schema.names)) < len(schema):
        raise Error(f"{options.format} needs a name of its own for each output. Use AS", "spec")
    settings = {"escape_formulas": True} if options.escape_formulas else {}
    with ExitStack() as stack:
        file = stack.enter_context(open_file(options.output))
        if options.output is not None and options.output.suffix.lower() == ".gz":
            # Without a name or a time inside, equal results are equal files.
            packed = gzip.GzipFile("", "wb", compresslevel=6, fileobj=file, mtime=0)
            file = cast(BinaryIO, stack.enter_context(packed))
        yield stack.enter_context(FORMATS[options.format](file, schema, **settings))


@contextmanager
def open_file(path: Path | None) -> Iterator[BinaryIO]:
    if path is None:
        yield sys.stdout.buffer
        sys.stdout.buffer.flush()
        return
    output = _core.OutputFile(os.fsencode(path))
    try:
        with os.fdopen(output.descriptor, "wb", closefd=False) as file:
            yield file
        output.commit()
    finally:
        output.discard()
