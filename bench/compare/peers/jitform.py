"""jitform, through its Python binding."""

from functools import partial

import jitform as jf
import pyarrow as pa

from compare.entry import Entries, Entry, entry_of, table_columns
from compare.inputs import text_layouts
from compare.workloads import Workload


def entry(
    workload: Workload, batch: pa.RecordBatch, target: str = "cpu", threads: int = 1
) -> Entry:
    program = jf.TransformProgram(
        batch.schema, workload.select, workload.where, target=target, threads=threads
    )
    program.wait_until_compiled()
    return entry_of(partial(program.run, batch), table_columns)


def entries(workload: Workload, batch: pa.RecordBatch, target: str, threads: int = 1) -> Entries:
    layouts = text_layouts(batch).items()
    return {layout: entry(workload, data, target, threads) for layout, data in layouts}
