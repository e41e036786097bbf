"""jitform, through its Python binding."""

from functools import partial

import jitform as jf
import pyarrow as pa

from compare.entry import Entries, entry_of, table_columns
from compare.inputs import text_layouts
from compare.workloads import Workload


def entries(
    workload: Workload, batch: pa.RecordBatch, target: str = "cpu", threads: int = 1
) -> Entries:
    found = {}
    for layout, data in text_layouts(batch).items():
        program = jf.TransformProgram(data.schema, workload.select, target=target, threads=threads)
        found[layout] = entry_of(partial(program.run, data), table_columns)
    return found
