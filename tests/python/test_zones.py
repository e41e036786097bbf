"""Named time zones and formats, against Python's own `zoneinfo` and `datetime`."""

import datetime as dt
import itertools
from zoneinfo import ZoneInfo

import jitform as jf
import pyarrow as pa
import pytest
from targets import Target

FORMAT = "%a %d %b %Y, day %j, %I:%M:%S %p"
# Every five hours of a year passes each change of the clocks at some hour; then some far years.
LOCAL = [dt.datetime(2011, 1, 1, 0, 15) + dt.timedelta(hours=5 * n) for n in range(1752)]
LOCAL += [dt.datetime(year, month, 1) for year in (1880, 1945, 2100, 2999) for month in (1, 7)]
INSTANTS = [time.replace(tzinfo=dt.UTC) for time in LOCAL]


# Lord Howe's clocks move by half an hour, and Apia skipped 30 December 2011.
@pytest.mark.parametrize("name", ["America/New_York", "Australia/Lord_Howe", "Pacific/Apia"])
def test_a_zone_applies_in_both_directions(name):
    zone = ZoneInfo(name)
    table = pa.table(
        {
            "zoned": pa.array(INSTANTS, pa.timestamp("s", name)),
            "utc": pa.array(INSTANTS, pa.timestamp("ms", "UTC")),
            "local": LOCAL,
        }
    )
    result = jf.transform(
        table,
        f"""utc AT TIME ZONE '{name}' AS clock, strftime(zoned, '{FORMAT}') AS text,
            zoned::DATE AS day, local AT TIME ZONE '{name}' AS instant""",
    )
    clocks = [instant.astimezone(zone).replace(tzinfo=None) for instant in INSTANTS]
    assert result["clock"].to_pylist() == clocks
    assert result["text"].to_pylist() == [clock.strftime(FORMAT) for clock in clocks]
    assert result["day"].to_pylist() == [clock.date() for clock in clocks]
    # A time that is skipped or repeated is the later of its two readings.
    assert result["instant"].to_pylist() == [
        max(time.replace(tzinfo=zone, fold=fold).astimezone(dt.UTC) for fold in (0, 1))
        for time in LOCAL
    ]


def test_strptime_reads_what_python_writes():
    layout = "%d %B %Y %I:%M:%S %p"
    table = pa.table({"s": [time.strftime(layout) for time in LOCAL]})
    assert jf.transform(table, f"strptime(s, '{layout}')")[0].to_pylist() == LOCAL


def test_text_that_is_no_time_is_an_error_or_on_request_a_null():
    table = pa.table({"s": ["29/02/2024", None, "29/02/2023"]})
    tried = jf.transform(table, "try_strptime(s, '%d/%m/%Y')")
    assert tried[0].to_pylist() == [dt.datetime(2024, 2, 29), None, None]
    with pytest.raises(jf.Error, match=r"`strptime\(s, '%d/%m/%Y'\)` at row 2"):
        jf.transform(table, "strptime(s, '%d/%m/%Y')")


def test_strptime_reads_the_name_of_a_zone():
    table = pa.table({"s": ["10 CET 2020", "10 America/New_York 2020", None, "10 Mars 2020", "x"]})
    tried = jf.transform(table, "try_strptime(s, '%H %Z %Y')")[0].to_pylist()
    assert tried == [*(dt.datetime(2020, 1, 1, h, tzinfo=dt.UTC) for h in (9, 15)), *[None] * 3]
    with pytest.raises(jf.Error, match="at row 3"):
        jf.transform(table[:4], "strptime(s, '%H %Z %Y')")
    with_offset = jf.transform(table[:1], "strptime(s || '+03', '%H %Z %Y%z')")
    assert with_offset[0][0].as_py() == dt.datetime(2020, 1, 1, 7, tzinfo=dt.UTC)


def test_an_unknown_zone_is_refused_when_the_program_is_built():
    with pytest.raises(jf.Error, match="unknown time zone 'Mars/Olympus'"):
        jf.infer_schema({"t": pa.timestamp("us")}, "t AT TIME ZONE 'Mars/Olympus'")


@pytest.mark.parametrize(
    "name", ["../zoneinfo/UTC", "/UTC", "Europe", "Europe//Paris", "localtime"]
)
def test_a_path_is_no_zone(name):
    with pytest.raises(jf.Error, match="unknown time zone"):
        jf.infer_schema({"t": pa.timestamp("us", name)}, "hour(t)")


def test_a_zone_has_several_spellings():
    minutes_east = {"UTC+03:00": 180, "UTC-05:30": -330, "utc+0545": 345, "GMT+3": 180}
    minutes_east |= {"GMT-9:30": -570, "Etc/GMT+3": -180, "asia/TOKYO": 540, "Asia/Tokyo": 540}
    table = pa.table({name: pa.array([0], pa.timestamp("s", name)) for name in minutes_east})
    select = ", ".join(f"date_part('timezone', \"{name}\") // 60" for name in minutes_east)
    assert [x[0].as_py() for x in jf.transform(table, select).columns] == [*minutes_east.values()]


# Each has a change of the clocks in that year. Havana repeats midnight, Sao Paulo skips it, and
# Toronto skipped from 23:30 to 00:30. Chatham's changes are at a quarter to the hour.
CHANGES = {"Europe/Madrid": 2022, "Australia/Lord_Howe": 2023, "Pacific/Chatham": 2023}
CHANGES |= {"America/Havana": 2022, "America/Sao_Paulo": 2017, "America/Toronto": 1919}
CHANGES |= {"Antarctica/Troll": 2500}
QUARTER = dt.timedelta(minutes=15)


def quarters_around_changes(zone, year):
    days = [dt.datetime(year, 1, 1, tzinfo=dt.UTC) + dt.timedelta(days=n) for n in range(365)]
    offset = {day: day.astimezone(zone).utcoffset() for day in days}
    changes = [day for day, after in itertools.pairwise(days) if offset[day] != offset[after]]
    return [day + n * QUARTER for day in changes for n in range(200)]


def start_of(part, instant, zone):
    """By walking over every quarter of an hour of the 27 hours before."""
    earlier = [instant - n * QUARTER for n in range(108)]
    shown = {time: time.astimezone(zone).replace(tzinfo=None) for time in earlier}
    start = shown[instant].replace(minute=0, **({"hour": 0} if part == "day" else {}))
    same_offset = instant - (shown[instant] - start)
    if part == "hour" and shown[same_offset] == start:
        return same_offset
    return min(time for time in earlier if shown[time] >= start)


def truncations(target, version=None):
    names = list(CHANGES)
    instants = {name: quarters_around_changes(ZoneInfo(name), CHANGES[name]) for name in names}
    table = pa.table({name: pa.array(instants[name], pa.timestamp("s", name)) for name in names})
    cases = list(itertools.product(["hour", "day"], names))
    select = ", ".join(f"epoch(date_trunc('{part}', \"{name}\"))" for part, name in cases)
    program = target.program(table.schema, select)
    result = (jf.load(program.save(version)) if version else program).run(table)
    for (part, name), found in zip(cases, result.columns, strict=True):
        wanted = [start_of(part, time, ZoneInfo(name)).timestamp() for time in instants[name]]
        yield (part, name, found.to_pylist()), (part, name, wanted)


def test_truncation_gives_the_start_of_the_hour_or_day_where_the_clocks_change(target):
    for found, wanted in truncations(target):
        assert found == wanted


def test_truncation_can_be_saved_for_an_older_release():
    for found, wanted in truncations(Target("cpu"), 1):
        assert found == wanted


def test_a_repeated_hour_counts_in_a_difference():
    passes = [dt.datetime(2022, 10, 30, hour, 25, tzinfo=dt.UTC) for hour in (0, 1)]
    type = pa.timestamp("us", "Europe/Madrid")
    table = pa.table({"a": pa.array(passes[:1], type), "b": pa.array(passes[1:], type)})
    assert jf.transform(table, "date_diff('hour', a, b)")[0].to_pylist() == [1]
