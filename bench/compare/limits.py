"""How a build's time and memory grow, from a quarter of each default limit to all of it."""

import multiprocessing
import random
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from functools import partial

import jitform as jf
import pyarrow as pa

from compare import machine
from compare.options import Options
from compare.report import Table, at_most, duration, figure

LINEAR = 5
"""Times as much for four times the size, with a quarter for noise."""
NOISE = 10**6
"""A smaller rise in bytes counts as this, since it may fit in what the allocator already holds."""

SCHEMA = pa.schema({"a": pa.int64(), "b": pa.int64()})

Build = Callable[[], jf.TransformProgram]


def _sql(select: str, schema: pa.Schema = SCHEMA) -> Build:
    return partial(jf.TransformProgram, schema, select, compile="adaptive")


def _nested(depth: int) -> Build:
    return _sql(
        "".join(f"CASE WHEN a = {k} THEN b ELSE " for k in range(depth)) + "7" + " END" * depth
    )


def _sum(nodes: int) -> Build:
    return _sql("a" + "+b" * (nodes - 2))


def _random_sum(nodes: int) -> Build:
    """No two of its launches are alike, so none shares another's code."""
    choose = random.Random(1).choice
    return _sql("a" + "".join(choose("+-") + choose("ab") for _ in range(nodes - 2)))


def _list(nodes: int) -> Build:
    return _sql(f"a IN ({','.join(str(3 * k) for k in range(nodes - 2))})")


def _inputs(count: int) -> Build:
    names = [f"c{k}" for k in range(count)]
    return _sql("+".join(names), pa.schema(dict.fromkeys(names, pa.int64())))


def _outputs(count: int) -> Build:
    return _sql(",".join(f"a * {k} + b" for k in range(count)))


def _literal(size: int) -> Build:
    return _sql(f"a || '{'x' * (size - 7)}'")


def _saved_literal(size: int) -> Build:
    saved = jf.TransformProgram(SCHEMA, "a, 'zzz' AS y").save()
    return partial(jf.load, saved.replace(b"zzz", b"z" * (size - len(saved))), compile="adaptive")


@dataclass(frozen=True)
class Shape:
    title: str
    limit: int
    prepare: Callable[[int], Build]


SHAPES = [
    Shape("nesting, of CASE", 1_000, _nested),
    Shape("nodes, in an IN list", 100_000, _list),
    Shape("nodes, in a sum that repeats itself", 100_000, _sum),
    Shape("nodes, in a sum that does not", 100_000, _random_sum),
    Shape("columns, as inputs", 2_000, _inputs),
    Shape("columns, as outputs", 2_000, _outputs),
    Shape("text_bytes, in a literal", 1 << 20, _literal),
    Shape("saved_bytes, in a literal", 1 << 26, _saved_literal),
]


def _cost(shape: Shape, size: int) -> tuple[float, int]:
    """Seconds, and the bytes by which the peak of resident memory rose."""
    _sql("a * b")()  # Pages in the library.
    build = shape.prepare(size)
    before, start = machine.reset_peak(), time.perf_counter()
    build()
    return time.perf_counter() - start, machine.memory("VmHWM") - before


def tables(options: Options) -> list[Table]:
    growth = ["over a quarter's", "required", ""]
    table = Table(
        "A build at each limit, until the program can run",
        ["limit", "time", *growth, "MB", *growth],
    )
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), max_tasks_per_child=1) as new:
        for shape in SHAPES:
            sizes = [shape.limit // 4, shape.limit] * options.rounds
            costs = [new.submit(_cost, shape, size).result() for size in sizes]
            (short, small), (long, large) = min(costs[::2]), min(costs[1::2])
            seconds = [duration(long), *at_most(long / short, LINEAR)]
            memory = [figure(large / 1e6), *at_most(max(large, NOISE) / max(small, NOISE), LINEAR)]
            table.rows.append([shape.title, *seconds, *memory])
    return [table]
