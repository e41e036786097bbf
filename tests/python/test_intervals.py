"""Intervals and UUIDs where DuckDB cannot be asked: nanoseconds, extremes, types and scalars."""

import uuid
from datetime import datetime, timedelta

import jitform as jf
import pyarrow as pa
import pytest

INTERVAL = pa.month_day_nano_interval()
HOUR = 3600 * 10**9


def values_of(select, **columns):
    table = pa.table(columns or {"unused": [0]})
    return jf.TransformProgram(table.schema, select).run(table)[0].to_pylist()


def spans(*rows):
    return pa.array(rows, INTERVAL)


@pytest.mark.parametrize(
    ("sql", "type"),
    [
        ("INTERVAL 2 DAY", pa.duration("us")),
        ("INTERVAL 2 DAY * n", pa.duration("us")),
        ("t - t", pa.duration("ns")),
        ("INTERVAL 1 MONTH", INTERVAL),
        ("INTERVAL (n) DAY", INTERVAL),
        ("INTERVAL 2 DAY * 1.5", INTERVAL),
        ("'2 days'::INTERVAL + INTERVAL 1 HOUR", INTERVAL),
        ("coalesce(t - t, INTERVAL 1 MONTH)", INTERVAL),
        ("t + INTERVAL (n) MONTH", pa.timestamp("ns")),
        ("t::DATE + to_days(n)", pa.timestamp("us")),
    ],
)
def test_a_result_is_an_interval_only_where_a_duration_would_not_do(sql, type):
    assert jf.infer_schema({"n": pa.int32(), "t": pa.timestamp("ns")}, sql).types == [type]


def test_a_computed_count_is_cut_toward_zero_but_for_seconds():
    select = "INTERVAL (x) MONTH + INTERVAL (s) DAY + INTERVAL (x) HOUR + INTERVAL (x) SECOND"
    assert values_of(select, x=[-2.75, None], s=["3", "4"]) == [
        (-2, 3, -2 * HOUR - 2_750_000_000),
        None,
    ]


def test_nanoseconds_are_kept_where_the_result_has_them():
    columns = {"i": spans((0, 0, 1999), (0, 0, -1999)), "t": pa.array([0, 0], pa.timestamp("ns"))}
    assert values_of("epoch_ns(t + i)", **columns) == [1999, -1999]
    assert values_of("epoch_ns(t::TIMESTAMP + i)", **columns) == [1000, -1000]
    assert values_of("i * 0.25", **columns) == [(0, 0, 500), (0, 0, -500)]
    assert values_of("i::VARCHAR", **columns) == ["00:00:00.000001999", "-00:00:00.000001999"]


def test_extremes_are_printed_and_read_back(both_tiers):
    least, most = (-(2**31), -(2**31), -(2**63)), (2**31 - 1, 2**31 - 1, 2**63 - 1)
    assert values_of("i::VARCHAR::INTERVAL", i=spans(least, most)) == [least, most]


@pytest.mark.parametrize("extreme", [(2**31 - 1, 0, 0), (0, -(2**31), 0), (0, 0, 2**62 + 1)])
@pytest.mark.parametrize("sql", ["i + i", "-i - i", "i * 2", "i * 2.5", "i / 0.4"])
def test_each_field_overflows_on_its_own(sql, extreme):
    with pytest.raises(jf.Error) as caught:
        values_of(sql, i=spans((1, 1, 1), extreme))
    assert (caught.value.code, caught.value.row) == ("overflow", 1)


def test_a_count_that_moves_a_time_may_be_longer_than_an_interval():
    micros = [13_350_000_000_000_000]
    wanted = datetime(1601, 1, 1) + timedelta(microseconds=micros[0])
    assert values_of("TIMESTAMP '1601-01-01' + to_microseconds(n)", n=micros) == [wanted]
    assert values_of("TRY(to_microseconds(n))", n=micros) == [None]


def test_intervals_of_one_length_are_equal_and_hash_alike(both_tiers):
    alike = spans((1, 0, -HOUR), (0, 29, 23 * HOUR), (2, -31, 23 * HOUR), (0, 0, 719 * HOUR))
    others = ", ".join(f"INTERVAL {n} MONTH" for n in range(1, 40))
    test = f"i = INTERVAL 719 HOUR AND i < INTERVAL 1 MONTH AND i IN ({others}, INTERVAL 719 HOUR)"
    assert values_of(f"{test} AND hash(i) = hash(INTERVAL 719 HOUR)", i=alike) == [True] * 4


def test_the_greatest_interval_is_the_longest():
    assert values_of("greatest(i, INTERVAL 1 MONTH)", i=spans((0, 31, 0), (0, 29, 0), None)) == [
        (0, 31, 0),
        (1, 0, 0),
        (1, 0, 0),
    ]


def test_a_cast_to_a_duration_cuts_toward_zero_and_refuses_months():
    given = spans((0, 1, -1), (0, -1, 1), (0, 0, 1999 * 10**6), (1, 0, 0))
    assert values_of("epoch(TRY_CAST(i AS duration[s]))", i=given) == [86399, -86399, 1, None]
    with pytest.raises(jf.Error, match="row 3: the interval has months"):
        values_of("i::duration[s]", i=given)


def test_a_long_list_of_uuids_is_looked_up(both_tiers):
    ids = [uuid.UUID(int=n << 120 | n) for n in range(0, 256, 2)]
    items = ", ".join(f"'{x}'" for x in ids[::2])
    assert values_of(f"u IN ({items})", u=pa.array(ids, pa.uuid())) == [True, False] * 64


def test_both_are_scalars_and_constants_and_are_saved(both_tiers):
    table = pa.table({"n": [2]})
    given = {"i": pa.MonthDayNano([1, -2, 3]), "u": uuid.UUID(int=2**127 + 5)}
    types = {"i": INTERVAL, "u": pa.uuid()}
    program = jf.TransformProgram(table.schema, "$i * n AS i, $u AS u", scalars=types)
    wanted = [{"i": (2, -4, 6), "u": given["u"]}]
    assert program.run(table, **given).to_pylist() == wanted
    assert jf.transform(table, "$i * n AS i, $u AS u", **given).to_pylist() == wanted
    fixed = jf.load(program.with_scalars(**given).save())
    assert fixed.run(table).to_pylist() == wanted
    assert "INTERVAL '1 months -2 days 00:00:00.000000003'" in fixed.explain()
    assert f"UUID '{given['u']}'" in fixed.explain()


@pytest.mark.parametrize(
    "select",
    [
        "t + n * INTERVAL 1 DAY",
        "t - INTERVAL (-1) DAY * n",
        "CASE WHEN n = 1 THEN INTERVAL 1 DAY ELSE INTERVAL 7 DAY END + t",
        "t + coalesce(if(n = 1, INTERVAL 1 DAY, NULL), INTERVAL 1 HOUR)",
    ],
)
def test_a_multiple_or_a_choice_of_days_follows_a_zones_clocks(select):
    noon = pa.array([1710003600], pa.timestamp("s", "America/New_York"))  # Before summer time.
    [moved] = jf.transform(pa.table({"t": noon, "n": [1]}), select)[0].to_pylist()
    assert (moved.day, moved.hour) == (10, 12)
