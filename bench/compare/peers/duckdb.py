"""DuckDB, which is also the oracle: a prepared statement on its own table, timed inside it."""

import sys
from functools import cache

import duckdb
import pyarrow as pa

from compare.entry import Columns, Entries, Entry, equal, table_columns
from compare.inputs import is_one_dictionary
from compare.timing import Clock, clock_of
from compare.workloads import Workload, ways_of


def version() -> str:
    return str(duckdb.__version__)


@cache
def _database() -> duckdb.DuckDBPyConnection:
    database = duckdb.connect(config={"threads": 1, "autoinstall_known_extensions": False})
    return database.execute("SET GLOBAL TimeZone = 'UTC'")


def expected(select: str, batch: pa.RecordBatch, where: str | None = None) -> Columns:
    with _database().cursor() as connection:
        connection.register("given", pa.table(batch))
        query = f"SELECT {select} FROM given WHERE {where or 'true'}"
        return table_columns(connection.execute(query).to_arrow_table())


def check(entries: Entries, select: str, batch: pa.RecordBatch, tolerance: float = 0) -> None:
    """Ends the run unless all of `entries` give DuckDB's values."""
    wanted = expected(select, batch)
    for name, entry in entries.items():
        if not (entry.result and equal(entry.result(), wanted, tolerance)):
            sys.exit(f"the values of {name} are not DuckDB's for {select:.60}")


def entries(workload: Workload, batch: pa.RecordBatch) -> Entries:
    connection = _database().cursor()
    connection.register("given", pa.table(batch))
    columns = ", ".join(map(_stored, batch.schema.names, batch.columns))
    connection.execute(f"CREATE TEMP TABLE own AS SELECT {columns} FROM given")
    connection.execute("CREATE TEMP TABLE one AS FROM own LIMIT 1")

    def entry(name: str, on_all: str, on_one: str) -> Entry:
        def clock(table: str, query: str) -> Clock:
            # `first` has every row computed, and exports only one.
            connection.execute(f"PREPARE {name}_{table} AS SELECT first(COLUMNS(*)) FROM ({query})")
            return clock_of(lambda: connection.execute(f"EXECUTE {name}_{table}").to_arrow_table())

        def result() -> Columns:
            return table_columns(connection.execute(on_all).to_arrow_table())

        return Entry(clock("own", on_all), result, clock("one", on_one))

    found = {
        way: entry(f"way{i}", *both)
        for i, (way, both) in enumerate(ways_of(workload, "duckdb").items())
    }
    if is_one_dictionary(batch):
        name = batch.schema.names[0]
        answers = (
            f"list_transform({batch[0].dictionary.to_pylist()}, lambda {name}: {workload.select})"
        )
        looked_up = f"SELECT {answers}[enum_code({name}) + 1] FROM "
        found["on the dictionary"] = entry("entries", f"{looked_up}own", f"{looked_up}one")
    return found


def _stored(name: str, column: pa.Array) -> str:
    if not pa.types.is_dictionary(column.type):
        return name
    return f"{name}::ENUM({', '.join(map(repr, column.dictionary.to_pylist()))}) AS {name}"
