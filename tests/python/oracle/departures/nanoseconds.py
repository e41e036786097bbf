"""Nanoseconds, which jitform keeps and DuckDB mostly cuts.

DuckDB is asked in whole microseconds, and the three digits that it never saw are put back here.
"""

import re

import pyarrow as pa

from oracle import duck
from oracle.values import FAILS, counts_of, is_text, rescaled, ticks_per_day, types

# The operations whose result moves by a nanosecond when their operand does.
FOLLOWING = ("cast", "timezone", "epoch_ns", "nanosecond", "+", "-")


def _counts_nanoseconds(type):
    return getattr(type, "unit", None) == "ns"


def _rest(count, type):
    if not _counts_nanoseconds(type):
        return 0
    return count - 1000 * rescaled(count, type, duck.nearest_type(type))


def restored(term, row, result):
    """A row's result, given what DuckDB made of it."""
    if result in (None, FAILS) or None in row:
        return result
    rests = list(map(_rest, row, term.operand_types))
    if is_text(term.type):
        return _printed(term, result, sum(rests)) if any(rests) else result
    if term.name in ("epoch_ns", "nanosecond") and term.type == pa.int64():
        return result + rests[0]
    if not types.is_temporal(term.type):
        return result
    if _counts_nanoseconds(term.type) and term.name in FOLLOWING:
        result += sum(rests[:-1]) + (-1 if term.name == "-" else 1) * rests[-1]
        if term.name == "cast" and is_text(term.operand_types[0]):
            digits = re.search(r"\.\d{6}(\d{1,3})", row[0])
            result += int(digits[1].ljust(3, "0")) if digits else 0
        elif types.is_time(term.type) and term.name != "cast":
            result %= ticks_per_day(term.type)
    return result if result in counts_of(term.type) else FAILS


def _printed(term, text, rest):
    if term.name == "strftime":
        format = next(x.literal for x in term.operands if x.is_literal)
        return f"{text[:-3]}{rest:03}" if format.endswith("%n") else text
    if term.name != "cast":
        return text
    if ":" not in text or text == "00:00:00":  # A duration of whole days.
        text = f"{text.removesuffix('00:00:00')} {'-' * (rest < 0)}00:00:00".lstrip()

    def longer(clock):
        return f"{clock[1]}.{clock[2] or '':0<6}{abs(rest):03}".rstrip("0")

    return re.sub(r"(\d\d:\d\d:\d\d)(?:\.(\d+))?", longer, text, count=1)
