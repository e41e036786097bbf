"""What a call costs, from C++ and from Python, where there are too few rows to hide it."""

from functools import partial

import jitform as jf
import polars as pl

from compare import inputs, machine
from compare.entry import Entry, entry_of, table_columns
from compare.microbenchmarks import race_with
from compare.options import Options
from compare.peers import duckdb, gandiva, polars
from compare.report import COMPARISON, Table, compared
from compare.timing import race
from compare.workloads import WORKLOADS

CHARGE = WORKLOADS["charge"]
SMALL_BATCH = 1024
NO_SLOWER = 1.05
"""Two timings of the same code differ by about this much."""


def gandiva_on_one_row(options: Options, *requests: str) -> dict[str, Entry]:
    if "gandiva" not in options.peers:
        return {}
    row = inputs.doubles(1)
    projector = gandiva.Projector(gandiva.TREES[CHARGE.name], row)
    entries = {request: projector.entry(request) for request in requests}
    duckdb.check(entries, CHARGE.select, row)
    return entries


def from_cpp(options: Options) -> list[Table]:
    peer = {name: x.clock for name, x in gandiva_on_one_row(options, "run_into", "run").items()}
    times = race_with("BM_charge", peer, options.rounds)
    table = Table("A call of charge from C++", COMPARISON)
    for call, bound in [("run_into", 1 / 5), ("run", 1 / 3)]:
        one, two = (times[f"BM_charge_one_row/{call}/threads:{n}"] for n in (1, 2))
        table.rows.append(compared(f"{call}, 1 row", one, "Gandiva", times.get(call), bound))
        if machine.CORES > 1:
            table.rows.append(
                compared(f"{call}, 1 row, 2 threads", two, "1 thread", one, NO_SLOWER)
            )
    for rows, bound in [(1 << 10, 1.3), (1 << 20, 1.15)]:
        ours, loop = (times[f"BM_charge_{way}/rows:{rows}"] for way in ("run_into", "by_hand"))
        table.rows.append(compared(f"run_into, {rows:,} rows", ours, "a hand loop", loop, bound))
    return [table]


def from_python(options: Options) -> list[Table]:
    batch = inputs.doubles(SMALL_BATCH)
    program = jf.TransformProgram(batch.schema, CHARGE.select, threads=1)
    kinds = {
        "pyarrow batch": batch,
        "pyarrow table": inputs.in_small_batches(batch),
        "Polars frame": pl.DataFrame(batch),
        "dict of NumPy arrays": {name: batch[name].to_numpy() for name in batch.schema.names},
    }
    ours = {kind: entry_of(partial(program.run, x), table_columns) for kind, x in kinds.items()}
    theirs = polars.entries(CHARGE, batch) if "polars" in options.peers else {}
    duckdb.check(ours | theirs, CHARGE.select, batch)
    times = race({name: entry.clock for name, entry in (ours | theirs).items()}, options.rounds)
    peer = min((times[way] for way in theirs), default=None)
    title = f"A call of charge from Python, on {SMALL_BATCH:,} rows"
    rows = [compared(kind, times[kind], "Polars", peer, 1) for kind in kinds]
    return [Table(title, COMPARISON, rows)]
