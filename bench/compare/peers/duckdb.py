"""DuckDB: a prepared statement on a table of its own, fetched as Arrow. It is also the oracle."""

import sys

import duckdb
import pyarrow as pa

from compare.entry import Columns, Entries, entry_of, equal, table_columns
from compare.workloads import Workload


def version() -> str:
    return str(duckdb.__version__)


def expected(select: str, batch: pa.RecordBatch) -> Columns:
    with duckdb.connect(config={"threads": 1}) as connection:
        return table_columns(connection.from_arrow(batch).select(select).to_arrow_table())


def check(entries: Entries, select: str, batch: pa.RecordBatch, tolerance: float = 0) -> None:
    """Ends the run unless all of `entries` give DuckDB's values."""
    wanted = expected(select, batch)
    for name, entry in entries.items():
        if not (entry.result and equal(entry.result(), wanted, tolerance)):
            sys.exit(f"the values of {name} are not DuckDB's for {select:.60}")


def entries(workload: Workload, batch: pa.RecordBatch) -> Entries:
    connection = duckdb.connect(config={"threads": 1})
    connection.register("given", pa.table(batch))
    columns = ", ".join(map(_stored, batch.schema.names, batch.columns))
    connection.execute(f"CREATE TABLE own AS SELECT {columns} FROM given")
    connection.execute(f"PREPARE own AS SELECT {workload.select} FROM own")
    connection.execute(f"PREPARE given AS SELECT {workload.select} FROM given")
    return {
        "own table": entry_of(
            lambda: connection.execute("EXECUTE own").to_arrow_table(), table_columns
        ),
        "Arrow scan": entry_of(
            lambda: connection.execute("EXECUTE given").to_arrow_table(), table_columns
        ),
    }


def _stored(name: str, column: pa.Array) -> str:
    if not pa.types.is_dictionary(column.type):
        return name
    return f"{name}::ENUM({', '.join(map(repr, column.dictionary.to_pylist()))}) AS {name}"
