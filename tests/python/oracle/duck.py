"""DuckDB, set up as the oracle: one thread, and no optimizer to change what is evaluated."""

import functools

import duckdb
import pyarrow as pa

from oracle.samples import ZONE
from oracle.values import FAILS, read, to_array


@functools.cache
def connection():
    # With the extensions that it ships, and no others.
    database = duckdb.connect(config={"threads": 1, "autoinstall_known_extensions": False})
    database.execute(f"PRAGMA disable_optimizer; SET TimeZone = '{ZONE}'")
    return database


def query(table, select, where="true"):
    connection().register("input", table.__arrow_c_stream__())
    return connection().execute(f"SELECT {select} FROM input WHERE {where}").to_arrow_table()


def evaluate(sql, columns, rows):
    """An expression's type and values, with FAILS in each row that fails.

    `columns` maps names to pairs of a type and values.
    """
    arrays = {name: to_array(values, type) for name, (type, values) in columns.items()}
    table = pa.table({"unused": pa.nulls(rows, pa.int8()), **arrays})
    result = query(table, f"TRY({sql}), TRY({sql} IS NULL) IS NULL")
    pairs = zip(read(result[0]), result[1].to_pylist(), strict=True)
    return result[0].type, [FAILS if fails else value for value, fails in pairs]
