"""Runs a program over the batches of a table or a stream, and counts rows across them."""

from collections.abc import Callable, Iterable, Iterator
from typing import TypeAlias

import pyarrow as pa

from jitform.errors import Error, at_row
from jitform.options import RunOptions

Step: TypeAlias = Callable[[pa.RecordBatch, int], pa.RecordBatch]
"""Transforms a batch, given the number of rows that came before it."""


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
