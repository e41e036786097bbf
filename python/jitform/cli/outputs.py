"""Writes batches in any of the formats. A file appears whole or not at all."""

import gzip
import os
import secrets
import shutil
import sys
from argparse import Namespace
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from functools import partial
from pathlib import Path
from typing import BinaryIO, TypeAlias, cast

import pyarrow as pa

from jitform.cli.terminal import table_writer
from jitform.cli.text_output import csv_writer, json_writer
from jitform.errors import Error

Write: TypeAlias = Callable[[pa.RecordBatch], None]

_ROW_GROUP_BYTES = 1 << 25


@contextmanager
def _parquet_writer(file: BinaryIO, schema: pa.Schema) -> Iterator[Write]:
    import pyarrow.parquet as pq  # It is slow to import, and most runs do without it.

    group: list[pa.RecordBatch] = []
    size = 0

    def flush() -> None:
        nonlocal size
        if group:
            writer.write_table(pa.Table.from_batches(group))
        group.clear()
        size = 0

    def write(batch: pa.RecordBatch) -> None:
        nonlocal size
        if batch.num_rows:
            group.append(batch)
            size += batch.get_total_buffer_size() + 1024
        if size >= _ROW_GROUP_BYTES:
            flush()

    with pq.ParquetWriter(file, schema) as writer:
        yield write
        flush()


@contextmanager
def _ipc_file_writer(file: BinaryIO, schema: pa.Schema) -> Iterator[Write]:
    # In the file format a dictionary may grow, but not change.
    latest: dict[int, pa.Array] = {}

    def write(batch: pa.RecordBatch) -> None:
        for i, array in enumerate(batch.columns):
            if pa.types.is_dictionary(array.type):
                if i in latest and not latest[i].dictionary.equals(array.dictionary):
                    array = pa.chunked_array([latest[i], array]).unify_dictionaries().chunk(1)
                    batch = batch.set_column(i, schema.field(i), array)
                latest[i] = array
        writer.write_batch(batch)

    options = pa.ipc.IpcWriteOptions(emit_dictionary_deltas=True)
    with pa.ipc.new_file(file, schema, options=options) as writer:
        yield write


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
    # /dev/stdout may lead to a regular file, but one that the shell holds open.
    if path.exists() and (not path.is_file() or str(path.parent) in {"/dev", "/dev/fd"}):
        with path.open("ab") as device:
            yield device
        return
    final = path.resolve()
    draft = final.with_name(f".jitform-{secrets.token_hex(8)}.tmp")
    try:
        if final.exists():
            final.open("ab").close()  # A rename would replace even a file that is read-only.
        file = draft.open("xb")
    except OSError as cause:
        raise Error(f"cannot write {path}: {cause.strerror}", "io") from None
    try:
        with file:
            if final.exists():
                shutil.copymode(final, draft)
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(final)
    finally:
        draft.unlink(missing_ok=True)
