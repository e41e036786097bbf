"""Columns go to and from other libraries without a copy, on the default stream and on another."""

import jitform as jf
import pyarrow as pa
from machine import find_target, library

TARGET = find_target()
PROGRAM = jf.TransformProgram({"x": pa.float32()}, "x + x AS y", target=TARGET)
ROWS = 1 << 20


def check_own():
    there = jf.to_device(pa.table({"x": pa.array([1.5, 2], pa.float32())}), TARGET)
    assert PROGRAM.run(there).to_host().to_pydict() == {"y": [3, 4]}
    print("right: Arrow's device interface")


def check_library(name, count, from_dlpack, address, new_stream, use):
    for stream in None, new_stream():
        with use(stream):
            x = count(ROWS)[1:]  # It is not aligned for wide loads.
            result = PROGRAM.run({"x": x}, jf.RunOptions(stream=stream))["y"]
            y = from_dlpack(result)
            assert bool((y == x + x).all()), name
            assert address(y) == address(from_dlpack(result)), f"{name} has copied the column"
    print(f"right: {name}, by DLPack")


check_own()
if torch := library("torch"):
    if torch.cuda.is_available():
        check_library(
            "PyTorch",
            lambda rows: torch.arange(rows, dtype=torch.float32, device="cuda"),
            torch.from_dlpack,
            torch.Tensor.data_ptr,
            torch.cuda.Stream,
            torch.cuda.stream,
        )
    else:
        print("skipped: this PyTorch finds no GPU")
if cupy := library("cupy"):
    check_library(
        "CuPy",
        lambda rows: cupy.arange(rows, dtype=cupy.float32),
        cupy.from_dlpack,
        lambda array: array.data.ptr,
        lambda: cupy.cuda.Stream(non_blocking=True),
        lambda stream: stream or cupy.cuda.Stream.null,
    )
if pylibcudf := library("pylibcudf"):
    there = jf.to_device(pa.table({"x": pa.array([1.5, None], pa.float32())}), TARGET)
    column = pylibcudf.Column.from_arrow(PROGRAM.run(there)["y"])
    assert column.null_count() == 1
    assert PROGRAM.run({"x": column}).to_host().to_pydict() == {"y": [6, None]}
    print("right: cuDF, with nulls")
