"""The interpreter: how soon unseen SQL gives a result, and how it compares with a fused kernel."""

import itertools
import statistics
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import duckdb as engine
import jitform as jf
import numpy as np
import pyarrow as pa
from jitform._programs.options import Compile
from tpch_expressions import FILTERS

from compare import inputs
from compare.entry import entry_of, table_columns
from compare.options import Options
from compare.peers import duckdb
from compare.report import Table, at_least, at_most, duration, figure
from compare.timing import Clock, clock_of, race
from compare.workloads import WORKLOADS

FIRST_ROWS = 1024
LATER_ROWS = 16_384


@dataclass(frozen=True)
class Program:
    name: str
    select: str
    data: Callable[[], pa.RecordBatch]
    tolerance: float = 0


def _q19_columns() -> pa.RecordBatch:
    lines = inputs.tpch("lineitem", "l_partkey", "l_quantity", "l_shipmode", "l_shipinstruct")
    parts = inputs.tpch("part", "p_brand", "p_container", "p_size")
    joined = parts.take(lines["l_partkey"].to_numpy()[:LATER_ROWS] - 1)
    return pa.record_batch(
        [*lines[:LATER_ROWS].columns[1:], *joined.columns],
        [*lines.schema.names[1:], *joined.schema.names],
    )


def _instants() -> pa.RecordBatch:
    seconds = np.random.default_rng(0).integers(10**9, 2 * 10**9, LATER_ROWS)
    return pa.record_batch({"t": pa.array(seconds * 10**6, pa.timestamp("us", "UTC"))})


def _features() -> str:
    forms = [
        "p * {k} + d",
        "ln(1 + t * {k})",
        "CASE WHEN d * {k} > t THEN p ELSE t - d END",
        "floor(p * {k}0)::INT",
        "sqrt(p * d + {k}) / (1 + t)",
    ]
    features = itertools.product(range(2, 8), forms)
    return ", ".join(f"{form.format(k=k)} AS f{i}" for i, (k, form) in enumerate(features))


def _long_sum() -> str:
    """In groups, since DuckDB bounds the depth of an expression."""
    terms = [f"{'pdt'[k % 3]} * {k}.5e0" for k in range(1000)]
    return " + ".join(f"({' + '.join(terms[k : k + 40])})" for k in range(0, 1000, 40))


def _like(name: str, workload: str) -> Program:
    return Program(name, WORKLOADS[workload].select, WORKLOADS[workload].data)


PROGRAMS = [
    Program("`p * d + 1.5`", "p * d + 1.5", inputs.doubles),
    _like("a CASE with nulls", "case_null"),
    _like("TPC-H Q1", "q1"),
    Program("TPC-H Q19's filter", FILTERS["joined"]["q19"], _q19_columns),
    Program(
        "a chain of string functions",
        "upper(split_part(e, '@', 1)) || '-' || replace(substring(trim(e), 3, 8), '.', '_')",
        inputs.addresses,
    ),
    Program(
        "a time zone and `strftime`",
        "strftime(t AT TIME ZONE 'Europe/Madrid', '%Y-%m-%d %H:%M')",
        _instants,
    ),
    Program("30 features", _features(), inputs.doubles, tolerance=1e-14),
    Program("a sum of 1,000 products", _long_sum(), inputs.doubles, tolerance=1e-12),
]


def _first_result(select: str, batch: pa.RecordBatch, mode: Compile) -> Clock:
    """Nothing of an earlier build is kept: the caches are off, and its program is gone."""

    def clock() -> float:
        compiles, start = jf.stats()["compiles"], time.perf_counter()
        program = jf.TransformProgram(batch.schema, select, threads=1, compile=mode)
        if mode == "eager":
            program.wait_until_compiled()
        program.run(batch)
        took = time.perf_counter() - start
        if jf.stats()["compiles"] != compiles + (mode == "eager"):
            raise RuntimeError(f"a build that is timed as {mode} was not")
        return took

    return clock


def _first_times(program: Program, batch: pa.RecordBatch, rounds: int) -> dict[str, float]:
    connection = engine.connect(config={"threads": 1})
    connection.register("given", pa.table(batch))
    connection.execute("CREATE TABLE own AS SELECT * FROM given")
    query = f"SELECT {program.select} FROM own"
    at_once = _first_result(program.select, batch, "never")
    clocks = {
        "interpreted": lambda: min(at_once() for _ in range(10)),
        "DuckDB": clock_of(lambda: connection.execute(query).to_arrow_table()),
        "compiled": _first_result(program.select, batch, "eager"),
    }
    return race(clocks, rounds)


def _row_times(program: Program, batch: pa.RecordBatch, rounds: int) -> tuple[float, float]:
    """Interpreted and compiled, less what a call from Python costs on one row."""
    build = partial(jf.TransformProgram, batch.schema, program.select, threads=1)
    interpreted, compiled = build(compile="never"), build(compile="eager")
    compiled.wait_until_compiled()
    entries = {
        "the interpreter": entry_of(partial(interpreted.run, batch), table_columns),
        "the kernel": entry_of(partial(compiled.run, batch), table_columns),
    }
    duckdb.check(entries, program.select, batch, program.tolerance)
    clocks = {name: entry.clock for name, entry in entries.items()}
    # A difference of microseconds needs more turns than the other figures do.
    times = race(clocks | {"call": clock_of(partial(compiled.run, batch[:1]))}, 4 * rounds)
    return times["the interpreter"] - times["call"], times["the kernel"] - times["call"]


def tables(options: Options) -> list[Table]:
    first = Table(
        f"From unseen SQL to the result of {FIRST_ROWS:,} rows",
        ["", "interpreted", "after a cold compile", "times sooner", "DuckDB", "times sooner"],
    )
    later = Table(
        f"The interpreter on {LATER_ROWS:,} rows",
        ["", "interpreted, a row", "compiled, a row", "times as long"],
    )
    ratios = []
    for program in PROGRAMS:
        batch = program.data()[:LATER_ROWS]
        ours, theirs, cold = _first_times(program, batch[:FIRST_ROWS], options.rounds).values()
        slow, fast = _row_times(program, batch, options.rounds)
        ratios.append((cold / ours, theirs / ours, slow / fast))
        beside = [duration(cold), figure(cold / ours), duration(theirs), figure(theirs / ours)]
        first.rows.append([program.name, duration(ours), *beside])
        each = [duration(seconds / LATER_ROWS) for seconds in (slow, fast)]
        later.rows.append([program.name, *each, figure(slow / fast)])

    sooner, ahead, slower = map(statistics.geometric_mean, zip(*ratios, strict=True))
    means = Table("The interpreter, as geometric means", ["", "ratio", "required", ""])
    means.rows = [
        ["times sooner than a cold compile", *at_least(sooner, 100)],
        ["times sooner than DuckDB", *at_least(ahead, 1)],
        ["times the compiled kernel's time", *at_most(slower, 3.5)],
    ]
    return [first, later, means]
