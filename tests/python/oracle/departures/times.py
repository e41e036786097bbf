"""Departures in dates, times and durations."""

from fractions import Fraction

import pyarrow as pa

from oracle.departures.rules import departure, exclusion
from oracle.values import (
    FAILS,
    INTERVAL,
    TICKS,
    fitted,
    rescaled,
    ticks_per_day,
    toward_zero,
    types,
    zone_of,
)

# Well inside DuckDB's timestamps, whose extremes stand for the infinities.
MOST_DAYS = 50_000_000
OF_THE_RUN = ("Current time", "Random values")
UNITS = {"epoch_ms": "ms", "epoch_us": "us", "epoch_ns": "ns", "make_timestamp_ms": "ms"}
UNITS |= {"make_timestamp": "us", "make_timestamp_ns": "ns"}


def is_in_reach(operand, values):
    """Whether DuckDB can hold its every value. test_far_times.py goes further."""
    if not types.is_temporal(operand.type) or operand.is_interval:
        return True
    most = MOST_DAYS * ticks_per_day(operand.type)
    return all(x in (None, FAILS) or abs(x) < most for x in values(operand))


def zone_for(term):
    """The column's zone applies, where DuckDB has the connection's."""
    if term.name == "-" and types.is_duration(term.type):
        return "UTC"  # A difference is elapsed time, and DuckDB's goes by the calendar.
    return next(filter(None, map(zone_of, [*term.operand_types, term.type])), "UTC")


def is_tested_apart(row):
    """By test_intervals_and_uuids.py, or if the run decides the value by test_run_values.py."""
    return row.name != "interval" and row.group in ("Intervals", "UUIDs", *OF_THE_RUN)


@exclusion
def left_to_other_tests(term):
    is_wide = any(type in (INTERVAL, pa.uuid()) for type in [term.type, *term.operand_types])
    return is_wide or (term.row is not None and is_tested_apart(term.row))


@exclusion
def a_julian_day_is_not_in_nanoseconds(term):
    """Its last bit depends on digits that DuckDB never sees. test_far_times.py has those."""
    return _part(term) == "julian" and getattr(term.operand_types[-1], "unit", None) == "ns"


def _is_count(term):
    return len(term.operands) == 1 and not types.is_temporal(term.operand_types[0])


def _moves_a_date(term):
    return term.name in ("+", "-") and types.is_date(term.type)


def is_ours_alone(term):
    """Whether the rules below give every row, as DuckDB lacks the call or reserves values."""
    if term.name in ("*", "/") and types.is_duration(term.type):
        return term.type.unit != "us"
    return _moves_a_date(term) or (term.name in UNITS and _is_count(term))


@departure(*UNITS)
def every_count_is_a_timestamp(term, *operands):
    if not _is_count(term):
        return NotImplemented
    return fitted(rescaled(operands[0], pa.timestamp(UNITS[term.name]), term.type), term.type)


@departure("+", "-")
def every_count_is_a_date(term, *operands):
    if not _moves_a_date(term):
        return NotImplemented
    pairs = zip(operands, term.operand_types, strict=True)
    a, b = (rescaled(x, type, term.type) if types.is_date(type) else x for x, type in pairs)
    return fitted(a + b if term.name == "+" else a - b, term.type)


@departure("*", "/")
def a_duration_keeps_its_unit(term, a, b):
    """And is divided exactly, where DuckDB's float64 has too few digits."""
    if not types.is_duration(term.type):
        return NotImplemented
    if term.type.unit == "us" and term.name == "/":
        a = rescaled(a, term.operand_types[0], term.type)
    factor = a if types.is_duration(term.operand_types[1]) else b  # DuckDB takes 32 bits of it.
    is_small = abs(factor) < 2**31 if term.name == "*" else max(abs(a), abs(b)) < 2**50
    if term.type.unit == "us" and is_small:
        return NotImplemented
    if term.name == "*":
        return fitted(a * b, term.type)
    return fitted(round(Fraction(a, b)), term.type) if b else None


def _part(term):
    return term.operands[0].literal if term.name == "date_part" else term.name


@departure("epoch", "date_part")
def seconds_are_one_division_of_the_count(term, *operands):
    x, type = operands[-1], term.operand_types[-1]
    if _part(term) != "epoch" or (getattr(type, "unit", "us") == "us" and not zone_of(type)):
        return NotImplemented
    days = toward_zero(x, ticks_per_day(type)) if types.is_duration(type) else 0
    return days * 86_400 + float(x - days * ticks_per_day(type)) / TICKS[type.unit]


@departure("strptime", "try_strptime")
def no_word_is_a_date(term, text, format):
    if text.strip().lower() not in ("infinity", "-infinity", "epoch"):
        return NotImplemented
    return FAILS if term.name == "strptime" else None


@departure("epoch_ms")
def milliseconds_floor(term, x):
    type = term.operand_types[0]
    return rescaled(x, type, pa.timestamp("ms")) if types.is_timestamp(type) else NotImplemented
