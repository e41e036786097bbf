"""Takes tables and streams apart into batches, and gives the results back in the same kind."""

from collections.abc import Callable, Iterable, Iterator, Sized
from typing import TypeAlias

import pyarrow as pa

from jitform.arrow import Data
from jitform.errors import Error, at_row
from jitform.options import RunOptions

Batches: TypeAlias = pa.RecordBatch | pa.Table | pa.RecordBatchReader
Step: TypeAlias = Callable[[pa.RecordBatch, int], pa.RecordBatch]
"""Transforms a batch, given the number of rows that came before it."""


def to_pyarrow(data: Data | None) -> Batches:
    """The nearest pyarrow kind, without a copy. A stream with a length is a table."""
    if isinstance(data, pa.RecordBatch | pa.Table | pa.RecordBatchReader):
        return data
    if data is None:
        return pa.record_batch([], names=[])
    try:
        if hasattr(data, "__arrow_c_stream__"):
            reader = pa.RecordBatchReader.from_stream(data)
            return reader.read_all() if isinstance(data, Sized) else reader
        if hasattr(data, "__arrow_c_array__"):
            return pa.record_batch(data)
    except pa.ArrowInvalid as cause:
        raise Error(f"the {type(data).__name__} holds no record batches: {cause}", "spec") from None
    raise TypeError(
        "the data must be a table, a record batch or a stream with Arrow's PyCapsule interface, "
        f"got {type(data).__name__}"
    )


def map_table(step: Step, table: pa.Table, schema: pa.Schema, options: RunOptions) -> pa.Table:
    # These options number the rows of the whole table, so it has to be one batch.
    if options.rows is not None or options.string_offsets or options.user_data is not None:
        batches = table.combine_chunks().to_batches()
        if len(batches) > 1:
            raise Error("these RunOptions need a table that fits one batch", "limit")
    else:
        batches = table.to_batches()
    return pa.Table.from_batches(_results(step, batches or [_empty(table.schema)]), schema)


def map_stream(
    step: Step, reader: pa.RecordBatchReader, schema: pa.Schema, options: RunOptions
) -> pa.RecordBatchReader:
    if options.rows is not None or options.string_offsets:
        raise Error("rows and string_offsets describe one batch, and cannot fit a stream", "spec")
    step(_empty(reader.schema), 0)  # Refuses a wrong schema now, and not at the first read.
    return pa.RecordBatchReader.from_batches(schema, _results(step, reader))


def _results(step: Step, batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
    first_row = 0
    for batch in batches:
        try:
            result = step(batch, first_row)
        except Error as error:
            if error.row is None or first_row == 0:
                raise
            raise at_row(error, first_row + error.row) from None
        first_row += batch.num_rows
        yield result


def _empty(schema: pa.Schema) -> pa.RecordBatch:
    return pa.RecordBatch.from_arrays([pa.nulls(0, type) for type in schema.types], schema=schema)
