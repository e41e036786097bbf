"""jitform beside CuPy's fused kernels, on the same arrays. Each allocates its result."""

import statistics
import sys
import time
from functools import partial

import jitform as jf
from machine import find_target, library

BYTES = 1 << 28
TARGET = find_target()
cupy = library("cupy") or sys.exit()


def seconds(work, repeats=10):
    times = []
    for _ in range(8):
        cupy.cuda.runtime.deviceSynchronize()
        start = time.perf_counter()
        for _ in range(repeats):
            work()
        cupy.cuda.runtime.deviceSynchronize()
        times.append((time.perf_counter() - start) / repeats)
    return statistics.median(times)


@cupy.fuse()
def smaller(a, b):
    return cupy.minimum(a, b)


def kept(a, b):
    return a[a < b]


def compare(name, select, where, theirs, dtype):
    rows = BYTES // cupy.dtype(dtype).itemsize
    a, b = (cupy.random.randint(0, 100, rows, dtype="int32").astype(dtype) for _ in range(2))
    data = {"a": a, "b": b}
    schema = jf.to_device(data, TARGET).schema
    ours = partial(jf.TransformProgram(schema, select, where, target=TARGET).run, data)
    assert bool((cupy.from_dlpack(ours()[0]) == theirs(a, b)).all()), name
    own, other = seconds(ours), seconds(partial(theirs, a, b))
    print(f"{name + ', ' + dtype:24} jitform {own * 1e6:7.0f} us, CuPy {other * 1e6:7.0f} us")


for each in "int8", "int16", "float32", "float64":
    compare("least(a, b)", "least(a, b)", None, smaller, each)
compare("a WHERE a < b", "a", "a < b", kept, "int32")
