"""The limit: limit.cpp reads the bytes that jitform is given, and writes as many as it returns."""

import ctypes
from collections.abc import Sequence
from functools import partial

import jitform as jf
import pyarrow as pa

from compare import BUILT
from compare.entry import Entries, Entry
from compare.inputs import text_layouts
from compare.timing import clock_of
from compare.workloads import Workload


class _Streams:
    """Buffers as the array of `stream` that the loop takes."""

    def __init__(self, buffers: Sequence[pa.Buffer]) -> None:
        self.buffers = buffers
        words = [word for buffer in buffers for word in (buffer.address, buffer.size)]
        self._as_parameter_ = (ctypes.c_size_t * len(words))(*words)
        self.count = ctypes.c_size_t(len(buffers))


def _buffers(batch: pa.RecordBatch) -> list[pa.Buffer]:
    return [buffer for column in batch.columns for buffer in column.buffers() if buffer]


def entries(workload: Workload, batch: pa.RecordBatch) -> Entries:
    move_bytes = ctypes.CDLL(str(BUILT / "libbench_limit.so")).move_bytes
    found = {}
    for layout, data in text_layouts(batch).items():
        result = jf.transform(data, workload.select)
        read = _Streams(_buffers(data))
        written = _Streams([pa.allocate_buffer(buffer.size) for buffer in _buffers(result)])
        for rows in (32, 64, 128):
            shift = (len(batch) // rows).bit_length() - 1
            call = partial(move_bytes, read, read.count, written, written.count, shift)
            found[f"{layout} {rows} rows a step".strip()] = Entry(clock_of(call), None)
    return found
