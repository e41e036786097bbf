"""DuckDB, set up as the oracle: one thread, and no optimizer to change what is evaluated."""

import functools
import re

import duckdb
import pyarrow as pa

from oracle.terms import sql_type
from oracle.values import (
    DAY,
    FAILS,
    INTERVAL,
    read,
    rescaled,
    to_array,
    toward_zero,
    types,
    zone_of,
)


@functools.cache
def connection(zone="UTC"):
    # With the extensions that it ships, and no others.
    database = duckdb.connect(config={"threads": 1, "autoinstall_known_extensions": False})
    if offset := re.fullmatch(r"([+-]\d\d):00", zone):
        zone = f"Etc/GMT{-int(offset[1]):+}"
    database.execute(f"PRAGMA disable_optimizer; SET TimeZone = '{zone}'")
    return database


def query(table, select, zone="UTC", *, where="true"):
    connection(zone).register("input", table.__arrow_c_stream__())
    return connection(zone).execute(f"SELECT {select} FROM input WHERE {where}").to_arrow_table()


def nearest_type(type):
    """The type that DuckDB computes in. It counts days or microseconds."""
    if types.is_date(type):
        return pa.date32()
    if types.is_time(type):
        return pa.time64("us")
    if types.is_duration(type):
        return pa.duration("us")
    return pa.timestamp("us", type.tz) if types.is_timestamp(type) else type


def name_of(type):
    """Of the `nearest_type`, in DuckDB's SQL."""
    if types.is_duration(type):
        return "INTERVAL"
    return "TIMESTAMPTZ" if zone_of(type) else sql_type(nearest_type(type))


def evaluate(sql, columns, rows, zone="UTC", whole_days=False):
    """An expression's type and values, with FAILS in each row that fails.

    `columns` maps names to pairs of a type and values. Times go over in their `nearest_type`. A
    duration becomes an interval of hours, or with `whole_days` of days and hours.
    """
    arrays = {name: _handed_over(*column, whole_days) for name, column in columns.items()}
    table = pa.table({"unused": pa.nulls(rows, pa.int8()), **arrays})
    values, failures = query(table, f"TRY({sql}), TRY(({sql}) IS NULL) IS NULL", zone).columns
    type = values.type
    if type == INTERVAL:  # Which counts nanoseconds, and too few of them.
        type, values = pa.duration("us"), query(table, f"TRY(epoch_us({sql}))", zone)[0]
    pairs = zip(read(values), failures.to_pylist(), strict=True)
    return type, [FAILS if fails else value for value, fails in pairs]


def _handed_over(type, values, whole_days):
    if not types.is_temporal(type):
        return to_array(values, type)
    to = nearest_type(type)
    values = [None if x in (None, FAILS) else rescaled(x, type, to) for x in values]
    if not (whole_days and types.is_duration(type)):
        return to_array(values, to)
    days = [x and toward_zero(x, DAY) for x in values]
    pairs = zip(values, days, strict=True)
    return pa.array([x if x is None else (0, n, 1000 * (x - n * DAY)) for x, n in pairs], INTERVAL)
