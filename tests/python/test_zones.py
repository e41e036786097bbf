"""Named time zones and formats, against Python's own `zoneinfo` and `datetime`."""

import datetime as dt
from zoneinfo import ZoneInfo

import jitform as jf
import pyarrow as pa
import pytest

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


def test_an_unknown_zone_is_refused_when_the_program_is_built():
    with pytest.raises(jf.Error, match="unknown time zone 'Mars/Olympus'"):
        jf.infer_schema({"t": pa.timestamp("us")}, "t AT TIME ZONE 'Mars/Olympus'")
