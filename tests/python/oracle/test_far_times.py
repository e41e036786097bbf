"""Times at the ends of their types, which DuckDB cannot hold, against Python's calendar.

The calendar repeats every 400 years, and so does a zone after its last change of rules.
"""

import calendar
from datetime import UTC, datetime, timedelta
from fractions import Fraction
from random import Random
from zoneinfo import ZoneInfo

import jitform as jf
import pyarrow as pa
import pytest

from oracle.samples import ZONE
from oracle.terms import sql_type
from oracle.values import FAILS, agree, counts_of, fitted, read, ticks_per_day, to_array, zone_of

CYCLE = 146_097 * 86_400
EPOCH = datetime(1970, 1, 1)


class Moment:
    """A count as `near`, a time that Python can hold, and whole `cycles` further."""

    def __init__(self, count, type):
        self.count, self.type = count, type
        self.seconds = Fraction(count * 86_400, ticks_per_day(type))
        self.cycles = self.seconds // CYCLE
        if zone_of(type):  # Near enough only before the zone's first change, or after its last.
            self.cycles -= max(-2, min(self.cycles, 2))
        self.near = EPOCH + timedelta(seconds=self.seconds // 1 - self.cycles * CYCLE)
        if zone_of(type):
            self.near = self.near.replace(tzinfo=UTC).astimezone(ZoneInfo(type.tz))
        self.year = self.near.year + 400 * self.cycles

    def count_of(self, near, type, fraction=0):
        seconds = (near - EPOCH) // timedelta(seconds=1) + self.cycles * CYCLE + fraction
        return fitted(seconds * Fraction(ticks_per_day(type), 86_400) // 1, type)

    def in_month(self, ahead, day):
        year, month = divmod(12 * self.near.year + self.near.month - 1 + ahead, 12)
        return self.near.replace(year, month + 1, min(day, calendar.monthrange(year, month + 1)[1]))

    def date_text(self):
        era = f"{self.year:04}-{self.near:%m-%d}"
        return era if self.year > 0 else f"{1 - self.year:04}-{self.near:%m-%d} (BC)"


PARTS = {
    "year(x)": lambda at, _: at.year,
    "dayofyear(x)": lambda at, _: at.near.timetuple().tm_yday,
    "100 * week(x) + isodow(x)": lambda at, _: int(f"{at.near:%V0%u}"),
    "strftime(x, '%m %d %H %M %S')": lambda at, _: f"{at.near:%m %d %H %M %S}",
}
LOCAL = {
    "isoyear(x)": lambda at, _: at.near.isocalendar().year + 400 * at.cycles,
    "julian(x)": lambda at, _: float(at.seconds / 86_400 % 1) + (at.seconds // 86_400 + 2_440_588),
    "last_day(x)": lambda at, to: at.count_of(at.in_month(0, 31), to),
    "date_trunc('year', x)": lambda at, to: at.count_of(datetime(at.near.year, 1, 1), to),
    "regexp_replace(x::VARCHAR, ' \\d.*', '')": lambda at, _: at.date_text(),
    "x::TIMESTAMP_MS": lambda at, to: at.count_of(at.near, to, at.seconds % 1),
}
MONTHS = {
    "x - INTERVAL 13 MONTH": lambda at, to: at.count_of(
        at.in_month(-13, at.near.day), to, at.seconds % 1
    ),
}


@pytest.mark.parametrize(
    ("type", "models"),
    [
        (pa.date32(), PARTS | LOCAL),
        (pa.timestamp("s"), PARTS | LOCAL),
        (pa.timestamp("us"), PARTS | LOCAL | MONTHS),
        (pa.timestamp("ns"), PARTS | LOCAL | MONTHS),
        (pa.timestamp("s", ZONE), PARTS),
    ],
    ids=lambda x: str(x) if isinstance(x, pa.DataType) else "",
)
def test_every_count_is_a_time(type, models):
    random, limits = Random(1), counts_of(type)
    counts = [random.randint(limits[0], limits[-1]) >> shift for shift in range(40) for _ in "123"]
    if not zone_of(type):  # Its local time must fit too.
        counts += [limits[0], limits[1], limits[-2], limits[-1]]
    table = pa.table({"x": to_array(counts, type)})
    select = ", ".join(f"TRY({sql}) AS out{i}" for i, sql in enumerate(models))
    result = jf.transform(table, f"{select}, x::VARCHAR::{sql_type(type)} AS back")
    for (sql, model), column in zip(models.items(), result.columns, strict=False):
        for count, ours in zip(counts, read(column), strict=True):
            wanted = model(Moment(count, type), column.type)
            assert agree(ours, None if wanted is FAILS else wanted, column.type), (sql, count)
    if not zone_of(type):  # An offset is printed without its seconds.
        assert read(result["back"]) == counts
