"""The DuckDB extension beside DuckDB's own evaluation, and a C++ function beside a Python one."""

import os
import statistics
import sys
from functools import partial
from pathlib import Path
from unittest import mock

import duckdb
import jitform as jf
import numpy as np
import pyarrow as pa

from compare.options import Options
from compare.report import SPEEDUP, Table, at_least, duration
from compare.timing import clock_of, race
from compare.workloads import WORKLOADS

REQUIRED = 2.5
"""Of the geometric mean of the three expressions."""
RESULT_TYPES = {"charge": "double", "math": "double", "strings": "varchar"}

CARDS = 1 << 17
LUHN = """cpp:
    __device__ void luhn(bool* is_valid, string_view card) {
      int sum = 0;
      for (int i = 0; i < card.size_bytes(); ++i) {
        int const digit = (card.data()[card.size_bytes() - 1 - i] - '0') * (1 + i % 2);
        sum += digit > 9 ? digit - 9 : digit;
      }
      *is_valid = sum % 10 == 0;
    }"""


def luhn(card: str) -> bool:
    total = 0
    for i, character in enumerate(reversed(card)):
        digit = int(character) * (1 + i % 2)
        total += digit - 9 if digit > 9 else digit
    return total % 10 == 0


def _holding(batch: pa.RecordBatch) -> duckdb.DuckDBPyConnection:
    """A database with the extension, and the batch as its own table `t`."""
    connection = duckdb.connect(config={"threads": 1, "allow_unsigned_extensions": True})
    # Machine code is there from the first query, and not only once the function has proved hot.
    with mock.patch.dict(os.environ, JITFORM_COMPILE="eager", JITFORM_DUCKDB_ALLOW_NATIVE_CODE="1"):
        connection.load_extension(jf.duckdb_extension)
    connection.from_arrow(batch).create("t")
    return connection


def _race(
    connection: duckdb.DuckDBPyConnection, ours: str, theirs: str, type: str, rounds: int
) -> tuple[float, float]:
    """The seconds of a whole query that adds up each expression, once their values agree."""
    differs = f"{ours} IS DISTINCT FROM ({theirs})"
    if type == "double":
        differs = f"NOT abs({ours} - ({theirs})) <= 1e-14 * abs({theirs})"
    if connection.execute(f"SELECT count(*) FROM t WHERE {differs}").fetchall() != [(0,)]:
        sys.exit(f"the extension's values are not DuckDB's for {theirs}")
    total = "sum(strlen({}))" if type == "varchar" else "sum({})"

    def query(expression: str) -> None:
        connection.execute(f"SELECT {total.format(expression)} FROM t").fetchall()

    times = race({x: clock_of(partial(query, x)) for x in (ours, theirs)}, rounds)
    return times[ours], times[theirs]


def _call(type: str, source: str, columns: list[str]) -> str:
    quoted = source.replace("'", "''")
    return f"jitform_{type}('{quoted}', {', '.join(columns)})"


def tables(options: Options) -> list[Table]:
    if "duckdb" not in options.peers or not Path(jf.duckdb_extension).exists():
        return []
    table = Table("A query in DuckDB, on one thread", SPEEDUP)
    ratios = []
    for name, type in RESULT_TYPES.items():
        select, batch = WORKLOADS[name].select, WORKLOADS[name].data()
        call = _call(type, f"lambda {', '.join(batch.schema.names)}: {select}", batch.schema.names)
        with _holding(batch) as connection:
            ours, theirs = _race(connection, call, select, type, options.rounds)
        ratios.append(theirs / ours)
        cells = [name, duration(ours), "DuckDB", duration(theirs)]
        table.rows.append([*cells, *at_least(theirs / ours, None)])
    mean = statistics.geometric_mean(ratios)
    table.rows.append(["geometric mean", "", "", "", *at_least(mean, REQUIRED)])

    numbers = np.random.default_rng(0).integers(10**15, 10**16, CARDS)
    with _holding(pa.record_batch({"card": pa.array(numbers).cast(pa.string())})) as connection:
        connection.create_function("luhn", luhn)
        call = _call("boolean", LUHN, ["card"])
        ours, theirs = _race(connection, call, "luhn(card)", "boolean", options.rounds)
    cells = ["a checksum in C++", duration(ours), "a Python UDF", duration(theirs)]
    table.rows.append([*cells, *at_least(theirs / ours, None)])
    table.notes.append(
        f"Each query scans a table in memory and adds the results up. The checksum is Luhn's, of "
        f"{CARDS:,} card numbers."
    )
    return [table]
