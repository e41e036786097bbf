"""Text is read as DuckDB reads it."""

import itertools
from datetime import date, timedelta

import duckdb
import jitform as jf
import pyarrow as pa
import pytest
from targets import Target

# fmt: off
NUMBERS = [
    *map("".join, itertools.product(
        ["", "-", "+", " "],
        ["", "0", "12", "127", "1_0", "0_0_7", "1_", "_1", "1__0"],
        ["", ".", ".0", ".49", ".5", ".2_5", "._5", ".5_"],
        ["", "e0", "E1", "e+2", "e0_1", "e", "e_1", " "],
    )),
    *map("".join, itertools.product(
        ["", "-", "+", " ", "0"],
        ["0x", "0X", "0b", "0B", "0o"],
        ["", "1", "11", "1F", "ff", "7_f", "1_1", "_1", "1_", "1__1", "g", "2", "1.0", "1 ", "1e1"],
    )),
    "0x" + "F" * 16, "0x7" + "F" * 15, "0x1" + "0" * 16, "0x" + "0" * 30 + "1", "0b" + "1" * 64,
    "0b1" + "0" * 64, "9223372036854775807.4", "9223372036854775807.5", "-9223372036854775808.4",
    "18_446_744_073_709_551_615", "18_446_744_073_709_551_616", "1e18", "1e19", "1e20", "5e-1",
    "15e-1", "149e-2", "1e-999", "1_0e400", "1,000", "1 000", "in_f", "nan", "-inf", "true", "Y",
]
TIMES = [
    *map("".join, itertools.product(
        ["2024-01-31", "2024/01/31", " 2024/1/3", "2024 01 31", "2024\\01\\31", "0044/03/15 (BC)",
         "2024/01-31", "2024.01.31", "2023/02/29", "20240131"],
        ["", " 12:30", "T12:30:45.5", "T 1:2:3", " 12:", " 12:30:", " 012:30:00", " 24:00:00",
         " 12:30:00+01", " 12:30:00Z", " 12:30:00 UTC"],
    )),
    "epoch", " EPOCH ", "epochs",
]
LENGTHS = [
    "1 hour", "2 hours 3 minutes", "90 min", "1h30m", "1.5 days", "1.5 WEEKS", "1 day ago", "10s",
    "@ 1 day", "1 hour -3 min", "1.5 ms", "7 us", "1 hour 1:00", "-1 day -01:02:03.5", "10", "1 ns",
    "hour", ".5 hours", "1 hour, 2 minutes", "1 hourly",
]
# fmt: on


def agree(target, texts, types):
    table = pa.table({"s": texts})
    select = ", ".join(f'TRY_CAST(s AS {type}) AS "{type}"' for type in types)
    with duckdb.connect() as connection:
        connection.execute("SET TimeZone = 'UTC'")
        theirs = connection.from_arrow(table).select(select).to_arrow_table()
    ours = target.program(table.schema, select).run(table)
    for type in types:
        found, wanted = (
            (x.cast(pa.string()) if pa.types.is_temporal(x.type) else x).to_pylist()
            for x in (ours[type], theirs[type])
        )
        rows = zip(texts, map(repr, found), map(repr, wanted), strict=True)
        assert [row for row in rows if row[1] != row[2]] == [], type


def test_exact_numbers(target):
    # DuckDB misreads these, as test_departures.py shows.
    texts = [text for text in NUMBERS if text not in ("- ", "+ ", "-0 ")]
    texts = texts if target.name == "cpu" else texts[::7]
    sizes = ["TINYINT", "SMALLINT", "INTEGER", "BIGINT"]
    agree(target, texts, [*sizes, *(f"U{size}" for size in sizes), "DECIMAL(9, 2)", "BOOLEAN"])


def test_floats():
    agree(Target("cpu"), NUMBERS, ["FLOAT", "DOUBLE"])


def test_a_float_with_underscores_is_rounded_by_all_of_its_digits():
    tie = "9_007_199_254_740_993." + "0" * 1000
    texts = [tie, tie + "1", "-0_0." + "0" * 1000 + "15e1_001", "1_0e-400"]
    result = jf.transform(pa.table({"s": texts}), "s::DOUBLE")
    assert result[0].to_pylist() == [float(text) for text in texts]


def test_times(target):
    agree(target, TIMES, ["DATE", "TIMESTAMP", "TIMESTAMPTZ"])


def test_times_of_day():
    texts = ["12:30", "1:2:3.5", "12:", "12:30:", "012:30:00", "2024/01/31", "2024/01/31 12:30"]
    agree(Target("cpu"), [*texts, "12", "25:00:00", "12:60", "12.30"], ["TIME"])


def test_durations(target):
    table = pa.table({"s": [*LENGTHS, "1 month"]})
    select = "TRY_CAST(s AS INTERVAL)"
    theirs = [row[0] for row in duckdb.from_arrow(table).select(select).fetchall()]
    assert theirs[0] == timedelta(hours=1)
    program = target.program(table.schema, "TRY_CAST(s AS duration[us])")
    assert program.run(table)[0].to_pylist() == [*theirs[:-1], None]


@pytest.mark.parametrize("junk", [" junk", "x", "T", " 12", "/01", " (AD)", " 12:30:00 PM"])
def test_nothing_may_follow_a_date(junk):
    table = pa.table({"s": ["2024/01/31", "2024/01/31" + junk]})
    assert jf.transform(table, "TRY_CAST(s AS DATE)")[0].to_pylist() == [date(2024, 1, 31), None]


@pytest.mark.parametrize("padding", [0, 30], ids=["compared in turn", "in a hash table"])
def test_quoted_items_of_a_list_are_read_as_a_cast_reads_them(padding):
    items = ["'0x10'", "'2.5'", "'4.4999999999999999999999'", "'1_0'", *["'99'"] * padding]
    result = jf.transform(pa.table({"n": range(20)}), "n", f"n IN ({', '.join(items)})")
    assert result["n"].to_pylist() == [3, 4, 10, 16]
