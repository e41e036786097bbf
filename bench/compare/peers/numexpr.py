"""numexpr, compiled once. It has no nulls, decimals or dates, and next to nothing for text."""

from functools import partial

import numexpr
import numpy as np
import pyarrow as pa

from compare.entry import Entries, entry_of, one_array
from compare.peers.numpy import arrays_of
from compare.workloads import Workload

EXPRESSIONS = {
    "charge": "p * (1 - d) * (1 + t)",
    "math": "sin(p) * cos(d) + exp(t)",
    "predicate": "(p > 0.3) & (d < 0.7) & (t < 0.5)",
}


def version() -> str:
    return str(numexpr.__version__)


def entries(workload: Workload, batch: pa.RecordBatch) -> Entries:
    if (text := EXPRESSIONS.get(workload.name)) is None:
        return {}
    numexpr.set_num_threads(1)
    compiled = numexpr.NumExpr(text, [(name, np.float64) for name in batch.schema.names])
    return {"": entry_of(partial(compiled, *arrays_of(batch), ex_uses_vml=False), one_array)}
