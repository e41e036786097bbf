"""Runs a program over the batches of a table or a stream."""

from collections.abc import Callable
from typing import TypeAlias

import pyarrow as pa

from jitform import _core
from jitform._data.unreadable import Wanted
from jitform._errors import Error
from jitform._programs.options import RunOptions

Step: TypeAlias = Callable[[pa.RecordBatch, int], pa.RecordBatch]
"""Transforms a batch, given the number of rows that came before it."""


def without_needless_cuts(table: pa.Table, wanted: Wanted) -> pa.Table | None:
    """Only the columns in use, if another is in more chunks: each would end a batch."""
    counts = [column.num_chunks for column in table.columns]
    if max(counts, default=1) <= 1:
        return None
    used = [i for i, name in enumerate(table.column_names) if name in wanted.used]
    return table.select(used) if max(counts) > max((counts[i] for i in used), default=1) else None


def map_table(step: Step, table: pa.Table, options: RunOptions) -> pa.Table:
    # These options number the rows of the whole table, so it has to be one batch.
    if options.rows is not None or options.string_offsets or options.user_data is not None:
        batches = table.combine_chunks().to_batches()
        if len(batches) > 1:
            raise Error("these RunOptions need a table that fits one batch", "limit")
    else:
        batches = table.to_batches()
    results, first_row = [], 0
    for batch in batches or [empty_batch(table.schema)]:
        results.append(step(batch, first_row))
        first_row += batch.num_rows
    return pa.Table.from_batches(results)


def map_stream(
    step: Step, reader: pa.RecordBatchReader, options: RunOptions
) -> pa.RecordBatchReader:
    if options.rows is not None or options.string_offsets:
        raise Error("rows and string_offsets describe one batch, and cannot fit a stream", "spec")
    # This also refuses a wrong schema now, and not at the first read.
    schema = step(empty_batch(reader.schema), 0).schema
    batches = _core.ResultBatches(reader.read_next_batch, step)
    return pa.RecordBatchReader.from_batches(schema, batches)


def empty_batch(schema: pa.Schema) -> pa.RecordBatch:
    return pa.RecordBatch.from_arrays([pa.nulls(0, type) for type in schema.types], schema=schema)
