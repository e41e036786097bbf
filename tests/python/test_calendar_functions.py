"""Buckets, whole spans, weeks in formats and zones from a column, where the oracle seldom draws."""

import itertools
from datetime import date, datetime, timedelta

import jitform as jf
import pyarrow as pa
import pytest
from oracle import duck
from oracle.values import read

pytestmark = pytest.mark.usefixtures("both_tiers")

ZONE = "America/New_York"
# Round the ends of months, and the two changes of the clocks in 2024.
DAYS = ["1969-12-31", "2023-01-31", "2023-02-28", "2024-01-30", "2024-02-29", "2024-03-09"]
DAYS += ["2024-03-10", "2024-10-03", "2024-11-02", "2024-11-03"]
MOMENTS = [
    datetime.fromisoformat(day) + timedelta(minutes=minutes)
    for day in DAYS
    for minutes in (0, 330, 370, 430, 450)
]


def pairs(type):
    a, b = zip(*itertools.product([*MOMENTS, None], repeat=2), strict=True)
    return pa.table({"a": pa.array(a, type), "b": pa.array(b, type)})


def agree(table, calls, zone="UTC"):
    select = ", ".join(calls)
    ours = jf.TransformProgram(table.schema, select).run(table)
    theirs = duck.query(table, select, zone)
    for call, found, wanted in zip(calls, ours.columns, theirs.columns, strict=True):
        rows = zip(table.to_pylist(), read(found), read(wanted), strict=True)
        assert [row for row in rows if row[1] != row[2]][:3] == [], call


def test_days_and_hours_that_are_computed_from_literals_stay_apart():
    table = pairs(pa.timestamp("us", "UTC"))
    table = table.append_column("n", pa.array([1 + i % 2 for i in range(len(table))], pa.int32()))
    widths = ["n * INTERVAL 1 DAY", "if(n = 1, INTERVAL 1 DAY, INTERVAL 24 HOUR)"]
    calls = [f"time_bucket({width}, a, '{ZONE}')" for width in widths]
    agree(table, [*calls, "a + date_trunc('day', INTERVAL 36 HOUR)"])


@pytest.mark.parametrize("zone", [None, ZONE])
def test_date_sub_counts_whole_parts(zone):
    parts = ["year", "quarter", "month", "week", "day", "hour", "second"]
    calls = [f"date_sub('{part}', a, b)" for part in parts]
    agree(pairs(pa.timestamp("us", zone)), calls, zone or "UTC")


@pytest.mark.parametrize("zone", [None, ZONE])
def test_time_bucket_with_an_origin_or_an_offset(zone):
    widths = ["7 MINUTE", "1 WEEK", "5 MONTH"]
    rests = ["", ", b", ", INTERVAL '-1 month 3 hours'", *[f", '{ZONE}'"] * bool(zone)]
    calls = [f"time_bucket(INTERVAL {w}, a{rest})" for w in widths for rest in rests]
    agree(pairs(pa.timestamp("us", zone)), calls, zone or "UTC")


def test_nanoseconds_count():
    table = pa.table({"a": pa.array([1, -1], pa.timestamp("ns"))})
    select = "date_sub('day', a, DATE '1970-01-02'), time_bucket('1 us', a, make_timestamp_ns(7))"
    assert [read(x) for x in jf.transform(table, select).columns] == [[0, 1], [-993, -993]]


def test_ordered_categories_count_by_their_values():
    def backwards(values):
        return pa.DictionaryArray.from_arrays([0], values, ordered=True)

    table = pa.table({"d": backwards([date(2024, 3, 1), date(2024, 1, 1)]), "y": backwards([2024])})
    select = "date_sub('month', '2024-01-01', d), year(make_timestamptz(y, 1, 1, 0, 0, 0))"
    assert [read(x) for x in jf.transform(table, select).columns] == [[2], [2024]]


@pytest.mark.parametrize(
    ("width", "why"),
    [
        ("INTERVAL 0 DAY", "above zero"),
        ("INTERVAL '1 month 1 day'", "both months and shorter units"),
        ("INTERVAL '1 day 1 hour'", "both days and shorter units"),
    ],
)
def test_widths_that_make_no_buckets(width, why):
    with pytest.raises(jf.Error, match=why):
        jf.infer_schema(pairs(pa.timestamp("us", ZONE)).schema, f"time_bucket({width}, a)")
    table = pa.table({"a": pa.array([0], pa.timestamp("us", ZONE))})
    with pytest.raises(jf.Error, match=f"at row 0: .*{why}"):
        jf.transform(table, f"time_bucket({width} + to_days(0 * year(a)), a)")


def test_a_width_from_a_column():
    widths = [(0, 0, 420 * 10**9), (0, 7, 0), (5, 0, 0), None]
    times, lengths = zip(*itertools.product(MOMENTS, widths), strict=True)
    table = pa.table(
        {
            "a": pa.array(times, pa.timestamp("us", "UTC")),
            "w": pa.array(lengths, pa.month_day_nano_interval()),
        }
    )
    calls = ["time_bucket(w, a::DATE)", "time_bucket(w, a, TIMESTAMPTZ '2020-05-05 00:03:00Z')"]
    agree(table, [*calls, f"time_bucket(w, a, '{ZONE}')"])


def test_a_difference_is_truncated_as_an_interval():
    calls = [f"date_trunc('{part}', a - b)" for part in ("month", "week", "day", "hour")]
    agree(pairs(pa.timestamp("us")), calls)


def test_a_part_from_a_column():
    parts = ["YEAR", "quarters", "mon", "week", "d", "dow", "hour", "ms", "decade", None]
    times, names = zip(*itertools.product(MOMENTS, parts), strict=True)
    table = pa.table({"a": times, "p": names})
    select = "date_trunc(p, a), date_part(p, a), date_diff(p, a, {0}), date_sub(p, a, {0})"
    select = select.format("TIMESTAMP '2024-06-01 10:00:00'")
    ours = jf.transform(table, select)
    assert list(map(read, ours.columns)) == list(map(read, duck.query(table, select).columns))
    with pytest.raises(jf.Error, match="at row 1: the function takes no part of that name"):
        jf.transform(pa.table({"a": times[:2], "p": ["day", "era"]}), "date_trunc(p, a)")


def test_a_zone_from_a_column():
    zones = [ZONE, "asia/KOLKATA", "UTC", "Australia/Lord_Howe", None]
    times, names = zip(*itertools.product(MOMENTS, zones), strict=True)
    instants = pa.array(times, pa.timestamp("us", "UTC"))
    table = pa.table({"local": times, "instant": instants, "z": names})
    calls = ["timezone(z, local)", "instant AT TIME ZONE z"]
    calls += [f"time_bucket(INTERVAL {x}, instant, z)" for x in ("1 DAY", "2 MONTH", "50 MINUTE")]
    calls += [f"TIMESTAMPTZ '2024-07-01 10:00:00 {ZONE}'", "date(instant)", "isfinite(local)"]
    calls += [f"make_timestamptz(2024, 3, 9, 26, minute(local), 0.25, {z})" for z in ("z", "'UTC'")]
    agree(table, calls)


def test_a_row_with_no_such_zone_fails():
    names = ["+05:30", "Mars/Olympus", "../zoneinfo/UTC", "", "x" * 1000, *map(str, range(9000))]
    table = pa.table({"z": [*names, "Asia/Tokyo"]})
    select = "hour(timezone(z, TIMESTAMPTZ '2024-01-01 00:00:00Z'))"
    assert read(jf.transform(table, f"TRY({select})")[0]) == [5, *[None] * (len(names) - 1), 9]
    with pytest.raises(jf.Error, match="no time zone of that name") as caught:
        jf.transform(table, select)
    assert (caught.value.code, caught.value.row) == ("invalid_value", 1)


def test_strptime_reads_weeks():
    fields = itertools.product(range(2018, 2026), ["00", "1", "27", "53", "54"], range(9))
    table = pa.table({"s": [f"{year} {week} {day}" for year, week, day in fields]})
    formats = ["%G %V %u", "%Y %U %w", "%Y %W %w", "%G %V 0", "%Y %U 0", "%Y %W 0", "%G 1 %u"]
    formats += ["%Y %W %m", "%Y %d %w"]
    agree(table, [f"try_strptime(s, '{format}')" for format in formats])
    with pytest.raises(jf.Error, match="%G needs version 4"):
        jf.TransformProgram(table.schema, "strptime(s, '%G')", compile="never").save(version=3)


@pytest.mark.parametrize("format", ["%Y %V", "%G %m", "%U %W", "%Y %W %u", "%G %V %a", "%j %U"])
def test_strptime_refuses_a_field_that_it_would_drop(format):
    with pytest.raises(jf.Error, match=r"cannot read .* together with"):
        jf.infer_schema({"s": pa.string()}, f"strptime(s, '{format}')")
