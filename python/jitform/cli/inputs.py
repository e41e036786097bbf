"""Opens the input as a stream of batches. Its first bytes tell its format, not its name."""

import gzip
import shutil
import sys
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

import pyarrow as pa

from jitform.cli.csv_input import open_csv
from jitform.cli.request import Request, Source, native_file

_BATCH_ROWS = 1 << 16
_BINARY_SUFFIXES = {".parquet", ".pq", ".arrow", ".arrows", ".feather", ".ipc"}


def open_input(request: Request) -> Source:
    path = _as_file(request)
    start = _first_bytes(path)
    if not start:
        raise request.refusal("the file is empty")
    with _blaming_the_file(request):
        if start.startswith(b"PAR1\x15"):
            return _open_parquet(path, request)
        if start.startswith(b"ARROW1\0\0"):
            file = pa.ipc.open_file(native_file(path))
            batches = map(file.get_batch, range(file.num_record_batches))
            return _typed_source(file.schema, batches, request)
        if start.startswith(b"\xff\xff\xff\xff"):
            stream = pa.ipc.open_stream(native_file(path))
            return _typed_source(stream.schema, stream, request)
    suffix = Path(request.options.input).suffix.lower()
    if suffix in _BINARY_SUFFIXES:
        raise request.refusal("despite its name, this is not a Parquet or an Arrow file")
    if start.startswith((b"PK\3\4", b"\xd0\xcf\x11\xe0", b'{"', b"[{")):
        raise request.refusal("this is a workbook, an archive or JSON. Save the table as CSV")
    return open_csv(path, request)


def _as_file(request: Request) -> Path:
    """The input as a plain file, which can be read more than once."""
    path = Path(request.options.input)
    if request.options.input == "-":
        path = _copy(sys.stdin.buffer, request.scratch / "piped")
    elif not path.is_file():
        with path.open("rb") as pipe:
            path = _copy(pipe, request.scratch / "piped")
    if _first_bytes(path).startswith(b"\x1f\x8b"):
        try:
            with gzip.open(path) as packed:
                path = _copy(packed, request.scratch / "unpacked")
        except (gzip.BadGzipFile, EOFError, zlib.error) as cause:
            raise request.refusal(f"the gzip data is damaged: {cause}") from None
    return path


def _copy(source: IO[bytes] | gzip.GzipFile, path: Path) -> Path:
    with path.open("wb") as copy:
        shutil.copyfileobj(source, copy)
    return path


def _first_bytes(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(8)


def _open_parquet(path: Path, request: Request) -> Source:
    import pyarrow.parquet as pq  # It is slow to import, and most runs do without it.

    file = pq.ParquetFile(native_file(path), pre_buffer=False, buffer_size=1 << 20)
    schema = file.schema_arrow
    if len(set(schema.names)) < len(schema) or any("." in name for name in schema.names):
        # Parquet chooses columns by dotted paths, which such names would confuse.
        return _typed_source(schema, file.iter_batches(_BATCH_ROWS), request)
    wanted = [schema.names[i] for i in request.needed(schema.names)]
    return _typed_source(schema, file.iter_batches(_BATCH_ROWS, columns=wanted), request)


def _typed_source(schema: pa.Schema, batches: Iterable[pa.RecordBatch], request: Request) -> Source:
    """`batches` have all columns of `schema`, or just the needed ones."""
    declared = request.declared(schema.names)
    fields = {i: declared.get(i, schema.field(i)) for i in request.needed(schema.names)}

    def column(batch: pa.RecordBatch, i: int) -> pa.Array:
        array = batch.column(i if batch.num_columns == len(schema) else fields[i].name)
        if i not in declared:
            return array
        with _blaming_the_file(request, f"column `{fields[i].name}` as {fields[i].type}"):
            array.validate(full=True)
            return array.cast(fields[i].type)

    def parts() -> Iterator[tuple[int, list[pa.Array]]]:
        with _blaming_the_file(request):
            for batch in batches:
                batch.validate()  # The buffers' sizes, which the C interface does not carry.
                yield batch.num_rows, [column(batch, i) for i in fields]

    return Source.of(schema.names, fields, parts())


@contextmanager
def _blaming_the_file(request: Request, what: str = "it") -> Iterator[None]:
    try:
        yield
    except (pa.ArrowException, OSError) as cause:
        raise request.refusal(f"cannot read {what}: {cause}") from None
