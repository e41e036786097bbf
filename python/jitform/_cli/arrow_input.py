"""Reads Parquet and Arrow IPC. Each pass opens the file anew, so a run holds one descriptor."""

from collections.abc import Iterator
from typing import Any

import pyarrow as pa

from jitform._cli.request import CHUNK, Request, Source


def open_ipc(request: Request, is_stream: bool) -> Source:
    opener = pa.ipc.open_stream if is_stream else pa.ipc.open_file

    def batches() -> Iterator[pa.RecordBatch]:
        with request.blaming():
            file = opener(request.open())
            for batch in file if is_stream else map(file.get_batch, range(file.num_record_batches)):
                batch.validate()  # The buffers' sizes, which the C interface does not carry.
                yield batch

    with request.blaming():
        return Source(request, opener(request.open()).schema, batches())


def open_parquet(requests: list[Request]) -> Iterator[Source]:
    """INT96 has more years than nanoseconds can count, so its values choose one unit for all."""
    units = {unit: request for request in requests for unit in _int96_units(request)}
    if len(units) > 1:
        raise units["us"].refusal(
            "its INT96 times need both nanoseconds and years outside 1677 to 2262. Declare them "
            "TIMESTAMP in --schema to keep microseconds"
        )
    for request in requests:
        file = _parquet(request, unit := next(iter(units), "ns"))
        names = file.schema_arrow.names
        # Parquet chooses columns by dotted paths, which such names would confuse.
        is_confusing = len(set(names)) < len(names) or any("." in name for name in names)
        batches = _batches(request, unit, None if is_confusing else list(request.needed(names)))
        yield Source(request, file.schema_arrow, batches, file.metadata.num_rows)


def _parquet(request: Request, int96_unit: str) -> Any:
    import pyarrow.parquet as pq  # It is slow to import, and most runs do without it.

    options = {"coerce_int96_timestamp_unit": int96_unit, "page_checksum_verification": True}
    with request.blaming():
        return pq.ParquetFile(request.open(), pre_buffer=False, buffer_size=CHUNK, **options)


def _batches(request: Request, unit: str, paths: list[str] | None) -> Iterator[pa.RecordBatch]:
    with request.blaming():
        yield from _parquet(request, unit).iter_batches(columns=paths)


def _int96_units(request: Request) -> Iterator[str]:
    """Gives "us" where nanoseconds overflow, and "ns" where microseconds lose digits."""
    file = _parquet(request, "ns")
    needed = request.needed(file.schema_arrow.names)
    paths = [column.path for column in file.schema if column.physical_type == "INT96"]
    for path in (p for p in paths if any(f"{p}.".startswith(f"{name}.") for name in needed)):
        for us, ns in zip(*(_batches(request, unit, [path]) for unit in ("us", "ns")), strict=True):
            if needed.get(path) != pa.timestamp("us") and us.cast(ns.schema, safe=False) != ns:
                yield "ns"
            try:
                us.cast(ns.schema)
            except pa.ArrowInvalid:
                yield "us"
