"""ClickHouse, embedded: a query on a table in memory, whose result goes to the `Null` format."""

import tempfile
from functools import cache
from pathlib import Path
from typing import Any

import chdb
import pyarrow as pa

from compare.entry import Columns, Entries, Entry, table_columns
from compare.inputs import decoded
from compare.timing import clock_of
from compare.workloads import Workload, ways_of

SETTINGS = {
    "max_threads": 1,
    "session_timezone": "'UTC'",
    "schema_inference_make_columns_nullable": "'auto'",
    "schema_inference_use_cache_for_file": 0,
    # It would wait for a third use before it compiles.
    "min_count_to_compile_expression": 0,
    "min_count_to_compile_regular_expression": 0,
}


def version() -> str:
    return str(chdb.engine_version)


@cache
def _session() -> Any:
    """A process has one, so the entries of a workload last until those of the next are made."""
    session = chdb.connect(":memory:")
    session.query("SET " + ", ".join(f"{name} = {value}" for name, value in SETTINGS.items()))
    return session


def _declared(name: str, column: pa.Array) -> pa.Field:
    """What is declared nullable is slower, whether or not it holds a null."""
    is_list = pa.types.is_list(column.type)
    type = pa.list_(_declared("item", column.values)) if is_list else column.type
    return pa.field(name, type, nullable=column.null_count > 0)


def _store(batch: pa.RecordBatch) -> None:
    plain = decoded(batch)
    schema = pa.schema(_declared(name, plain[name]) for name in plain.schema.names)
    columns = ", ".join(
        f"toLowCardinality({f.name}) AS {f.name}" if pa.types.is_dictionary(f.type) else f.name
        for f in batch.schema
    )
    with tempfile.TemporaryDirectory(prefix="jitform-bench-") as folder:
        file = Path(folder) / "input.arrow"
        with pa.ipc.new_file(file, schema) as writer:
            writer.write_table(pa.table(plain).cast(schema), max_chunksize=65409)  # Its block size.
        for table, rows in [("own", len(batch)), ("one", 1)]:
            _session().query(f"DROP TABLE IF EXISTS {table} SYNC")
            _session().query(
                f"CREATE TABLE {table} ENGINE = Memory AS"
                f" SELECT {columns} FROM file('{file}', Arrow) LIMIT {rows}"
            )


def _result(query: str) -> Columns:
    types = _session().query(f"DESCRIBE ({query})", "ArrowTable")["type"].to_pylist()
    columns = table_columns(_session().query(query, "ArrowTable"))
    # A DateTime is exported as a count of seconds.
    return [
        x.cast(pa.int64()).cast(pa.timestamp("s")) if type.split("(")[0] == "DateTime" else x
        for x, type in zip(columns, types, strict=True)
    ]


def _entry(query: str, on_one_row: str) -> Entry:
    clock = clock_of(lambda: _session().query(query, "Null"))
    fixed_cost = clock_of(lambda: _session().query(on_one_row, "Null"))
    return Entry(clock, lambda: _result(query), fixed_cost)


def entries(workload: Workload, batch: pa.RecordBatch) -> Entries:
    if ways := ways_of(workload, "clickhouse"):
        _store(batch)
    return {way: _entry(*both) for way, both in ways.items()}
