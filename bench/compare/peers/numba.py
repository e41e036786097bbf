"""Numba, as a loop and as a ufunc. It has no nulls, decimals, calendar or columns of text.

To write those out by hand over plain integers would time the writer's kernel, not Numba.
"""

import math
from collections.abc import Callable
from functools import partial
from typing import Any

import numba
import numpy as np
import pyarrow as pa

from compare.entry import Entries, entry_of, one_array
from compare.peers.numpy import Array, arrays_of
from compare.workloads import Workload

ROW_FUNCTIONS: dict[str, tuple[Callable[[float, float, float], Any], type]] = {
    "charge": (lambda p, d, t: p * (1 - d) * (1 + t), np.float64),
    "math": (lambda p, d, t: math.sin(p) * math.cos(d) + math.exp(t), np.float64),
    "predicate": (lambda p, d, t: (p > 0.3) & (d < 0.7) & (t < 0.5), np.bool_),
}


def version() -> str:
    return str(numba.__version__)


def entries(workload: Workload, batch: pa.RecordBatch) -> Entries:
    if written := workload.others.get("numba"):
        return {"ufunc": entry_of(partial(numba.vectorize(written), *arrays_of(batch)), one_array)}
    if workload.name not in ROW_FUNCTIONS:
        return {}
    function, result_type = ROW_FUNCTIONS[workload.name]
    row = numba.njit(function)

    def loop(p: Array, d: Array, t: Array) -> Array:
        out: Array = np.empty(len(p), result_type)
        for i in range(len(p)):
            out[i] = row(p[i], d[i], t[i])
        return out

    arrays = arrays_of(batch)
    return {
        "loop": entry_of(partial(numba.njit(loop), *arrays), one_array),
        "ufunc": entry_of(partial(numba.vectorize(function), *arrays), one_array),
    }
