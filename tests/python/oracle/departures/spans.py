"""Departures in buckets, whole spans and times that are made of fields."""

import math
from datetime import date

from oracle.departures.rules import departure, exclusion
from oracle.values import FAILS, exact, fitted, half_away, types, zone_of


@exclusion
def left_to_the_calendar_tests(term):
    """DuckDB cuts nanoseconds first, and raises for a bad zone, part or width even under TRY.

    test_calendar_functions.py has these.
    """
    varying = [x for x in term.operands if not isinstance(x.literal, str) and not x.is_interval]
    if term.name in ("date_part", "date_trunc", "date_diff", "date_sub", "time_bucket"):
        has_zones = term.name == "time_bucket" and any(x.family == "string" for x in varying)
        if has_zones or any(x is term.operands[0] for x in varying):
            return True
    if term.name in ("date_sub", "time_bucket"):
        return any(getattr(type, "unit", None) == "ns" for type in term.operand_types)
    if term.name == "timezone" and len(term.operands) == 2:
        return not isinstance(term.operands[0].literal, str)
    return term.name == "make_timestamptz" and len(term.operands) == 7


def turns_on_microseconds(term, values):
    """Whether a row is within a millisecond of a whole span, where ICU sees no difference."""
    if term.name != "date_sub" or not any(map(zone_of, term.operand_types)):
        return False
    if any(getattr(type, "unit", None) != "us" for type in term.operand_types[1:]):
        return False
    rows = zip(*map(values, term.operands[1:]), strict=True)
    times = [row for row in rows if None not in row and FAILS not in row]
    return any(a % 1000 != b % 1000 and (a // 1000 - b // 1000) % 60_000 == 0 for a, b in times)


@departure("make_timestamptz")
def far_fields_carry_exactly(term, *fields):
    """Where those of ICU wrap round."""
    if len(fields) == 1:
        return fitted(fields[0], term.type)
    *whole, seconds = fields
    if not types.is_floating(type := term.operand_types[-1]):
        seconds = float(exact(seconds, type))
    if all(abs(x) < 10_000 for x in (*whole, seconds)):
        return NotImplemented
    if not math.isfinite(seconds) or any(
        x not in range(-(2**31), 2**31) for x in (*whole, round(seconds))
    ):
        return FAILS
    year, month, day, hour, minute = whole
    cycles, months = divmod(12 * (year + (year < 0) - 2000) + month - 1, 4800)
    start = date(2000 + months // 12, months % 12 + 1, 1) - date(1970, 1, 1)
    minutes = ((146_097 * cycles + start.days + day - 1) * 24 + hour) * 60 + minute
    part, millis = math.modf((seconds - round(seconds)) * 1000)
    micros = 1000 * int(millis) + half_away(part * 1000, 0)
    return fitted((60 * minutes + round(seconds)) * 10**6 + micros, term.type)
