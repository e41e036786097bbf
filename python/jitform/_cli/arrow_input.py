"""Reads Parquet and Arrow IPC. Each pass opens the file anew, so a run holds one descriptor."""

from collections.abc import Iterator
from typing import Any

import pyarrow as pa

from jitform._cli.request import CHUNK, Parts, Request, Source


def open_parquet(requests: list[Request]) -> Iterator[Source]:
    """INT96 has more years than nanoseconds can count, so its values choose one unit for all."""
    spans = {span: request for request in requests for span in _int96_spans(request)}
    if len(spans) > 1:
        raise spans["far"].refusal(
            "its INT96 times need both nanoseconds and years outside 1677 to 2262. Declare them "
            "TIMESTAMP in --schema to keep microseconds"
        )
    for request in requests:
        file = _parquet(request, unit := "us" if "far" in spans else "ns")
        names = file.schema_arrow.names
        # Parquet chooses columns by dotted paths, which such names would confuse.
        is_confusing = len(set(names)) < len(names) or any("." in name for name in names)
        wanted = None if is_confusing else [names[i] for i in request.needed(names)]
        batches = _parquet_batches(request, unit, wanted)
        yield _source(request, file.schema_arrow, batches, file.metadata.num_rows)


def _parquet(request: Request, int96_unit: str) -> Any:
    import pyarrow.parquet as pq  # It is slow to import, and most runs do without it.

    options = {"coerce_int96_timestamp_unit": int96_unit, "page_checksum_verification": True}
    with request.blaming():
        return pq.ParquetFile(request.open(), pre_buffer=False, buffer_size=CHUNK, **options)


def _parquet_batches(request: Request, unit: str, paths: list[str] | None) -> Iterator[Any]:
    with request.blaming():
        yield from _parquet(request, unit).iter_batches(columns=paths)


def _int96_spans(request: Request) -> Iterator[str]:
    """Gives "far" where nanoseconds overflow, and "fine" where microseconds lose digits."""
    file = _parquet(request, "ns")
    names = file.schema_arrow.names
    used = tuple(f"{names[i]}." for i in request.needed(names))
    exact = {names[i] for i, f in request.declared(names).items() if f.type == pa.timestamp("us")}
    paths = [c.path for c in file.schema if c.physical_type == "INT96"]
    for path in (path for path in paths if f"{path}.".startswith(used)):
        both = (_parquet_batches(request, unit, [path]) for unit in ("us", "ns"))
        for coarse, fine in zip(*both, strict=True):
            if path not in exact and coarse.cast(fine.schema, safe=False) != fine:
                yield "fine"
            try:
                coarse.cast(fine.schema)
            except pa.ArrowInvalid:
                yield "far"


def open_ipc(request: Request, is_stream: bool) -> Source:
    opener = pa.ipc.open_stream if is_stream else pa.ipc.open_file

    def batches() -> Iterator[pa.RecordBatch]:
        file = opener(request.open())
        yield from file if is_stream else map(file.get_batch, range(file.num_record_batches))

    with request.blaming():
        return _source(request, opener(request.open()).schema, batches(), None)


def _source(request: Request, schema: Any, batches: Iterator[Any], rows: int | None) -> Source:
    """`batches` have all columns of `schema`, or just the needed ones."""
    fields = {i: schema.field(i) for i in request.needed(schema.names)}

    def parts() -> Parts:
        with request.blaming():
            for batch in batches:
                batch.validate()  # The buffers' sizes, which the C interface does not carry.
                is_whole = batch.num_columns == len(schema)
                yield len(batch), {i: batch[i if is_whole else f.name] for i, f in fields.items()}

    return Source.of(request, schema.names, fields, parts(), rows)
