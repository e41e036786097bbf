"""More threads and more rows: the speed, and the memory that a run takes beyond its outputs."""

import multiprocessing
from concurrent.futures import ProcessPoolExecutor
from functools import partial

import jitform as jf
import pyarrow as pa

from compare import inputs, machine
from compare.options import Options
from compare.peers import duckdb, jitform
from compare.report import VERDICT, Table, at_least, at_most, figure
from compare.timing import Clock, race
from compare.workloads import WORKLOADS

POWERS = range(20, 26)
MEMORY_BOUND = 23
"""From this power of two, charge moves 256 MiB, which is more than a processor's caches hold."""
FLAT = 1.15
SCRATCH_MIB = 8
"""What counts as bounded. A byte a row would pass it at the larger size."""


def _threads(options: Options) -> Table:
    header = ["workload", "1 thread", "2 threads", *VERDICT]
    table = Table("Nanoseconds a row on two threads", header)
    for workload in [WORKLOADS["math"], WORKLOADS["strings"]] if machine.CORES > 1 else []:
        batch = workload.data()
        entries = {
            f"{threads} threads": jitform.entry(workload, batch, threads=threads)
            for threads in (1, 2)
        }
        duckdb.check(entries, workload.select, batch, workload.tolerance)
        one, two = race({name: x.clock for name, x in entries.items()}, options.rounds).values()
        cells = [figure(seconds * 1e9 / len(batch)) for seconds in (one, two)]
        table.rows.append([workload.name, *cells, *at_least(one / two, 1.7)])
    return table


def _second_turn(clock: Clock) -> float:
    """A turn on many rows is one call, and the first of a size may pay for fresh pages."""
    clock()
    return clock()


def _rows(options: Options) -> Table:
    charge, batch = WORKLOADS["charge"], inputs.doubles(1 << POWERS[-1])
    entries = {power: jitform.entry(charge, batch.slice(0, 1 << power)) for power in POWERS}
    duckdb.check({"jitform": entries[POWERS[-1]]}, charge.select, batch)
    clocks = {power: partial(_second_turn, entry.clock) for power, entry in entries.items()}
    times = race(clocks, options.rounds)
    each = {power: seconds * 1e9 / (1 << power) for power, seconds in times.items()}
    header = ["rows", "ns a row", f"over 2^{MEMORY_BOUND}", "required", ""]
    table = Table("charge on more rows", header)
    for power, took in each.items():
        bound = FLAT if power > MEMORY_BOUND else None
        table.rows.append([f"2^{power}", figure(took), *at_most(took / each[MEMORY_BOUND], bound)])
    return table


def _memory_of_a_run(name: str, power: int) -> tuple[int, int]:
    """The bytes of the outputs, and by how many more the peak of resident memory rose."""
    workload = WORKLOADS[name]
    batch = pa.concat_batches([workload.data()] * ((1 << power) // inputs.ROWS))
    program = jf.TransformProgram(batch.schema, workload.select, threads=1)
    program.run(batch.slice(0, 1024))
    pa.default_memory_pool().release_unused()
    before = machine.reset_peak()
    result = program.run(batch)
    return result.nbytes, machine.memory("VmHWM") - before - result.nbytes


def _memory() -> Table:
    table = Table("MiB of memory in a run", ["", "outputs", "beyond them", "required", ""])
    # A new process for each, so that no output lands in memory that an earlier run left behind.
    spawn = multiprocessing.get_context("spawn")
    with ProcessPoolExecutor(1, spawn, max_tasks_per_child=1) as processes:
        for name in ("charge", "strings"):
            for power in (20, 24):
                outputs, beyond = processes.submit(_memory_of_a_run, name, power).result()
                cells = at_most(round(beyond / 2**20, 1), SCRATCH_MIB)
                table.rows.append([f"{name}, 2^{power} rows", figure(outputs / 2**20), *cells])
    return table


def tables(options: Options) -> list[Table]:
    return [_threads(options), _rows(options), _memory()]
