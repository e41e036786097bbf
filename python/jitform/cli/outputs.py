"""Writes batches as CSV, Parquet or Arrow IPC. A file appears whole or not at all."""

import os
import secrets
import shutil
import sys
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from functools import partial
from pathlib import Path
from typing import BinaryIO, TypeAlias

import pyarrow as pa

from jitform.cli.csv_output import csv_writer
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


FORMATS: dict[str, Callable[[BinaryIO, pa.Schema], AbstractContextManager[Write]]] = {
    "csv": partial(csv_writer, delimiter=","),
    "tsv": partial(csv_writer, delimiter="\t"),
    "parquet": _parquet_writer,
    "arrow": _ipc_file_writer,
    "arrows": _ipc_stream_writer,
}
_SYNONYMS = {"pq": "parquet", "feather": "arrow", "ipc": "arrow", "txt": "csv", "": "csv"}


def format_of(path: Path | None) -> str | None:
    """The format that a file's name tells, if any."""
    suffix = path.suffix[1:].lower() if path else ""
    return suffix if suffix in FORMATS else _SYNONYMS.get(suffix)


@contextmanager
def open_output(path: Path | None, format: str, schema: pa.Schema) -> Iterator[Write]:
    if format == "parquet" and len(set(schema.names)) < len(schema):
        raise Error("Parquet needs a name of its own for each output. Use AS", "spec")
    with _open_file(path) as file, FORMATS[format](file, schema) as write:
        yield write


@contextmanager
def _open_file(path: Path | None) -> Iterator[BinaryIO]:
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
