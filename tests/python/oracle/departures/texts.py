"""Departures in reading and writing text."""

import functools
import math
import re
from fractions import Fraction

import pyarrow as pa

from oracle import duck
from oracle.departures.rules import departure, exclusion, failed_cast
from oracle.values import FAILS, fitted, half_away, is_text, types

LONGEST_COPY = 50_000
CLOCK = r"\d+:(\d\d?(:(\d\d?(\.\d*)?)?)?)?(Z|[+-]\d\d(:?\d\d)?)?"
DATE = r"-?\d+(?P<mark>[-/\\ ])\d\d?(?P=mark)\d\d?( \(BC\))?"
GRAMMARS = {
    "date": rf"{DATE}([T ]{CLOCK})?",
    "timestamp": rf"{DATE}([T ]{CLOCK})?",
    "time": rf"{DATE}([T ]{CLOCK})?|{CLOCK}",
    "duration": r"(?i)(-?\d+(\.\d*)? ?[a-z]+ ?)*(-?\d+:\d\d?(:\d\d?(\.\d*)?)?)?",
}


def outgrows_memory(term, values):
    if term.name not in ("repeat", "lpad", "rpad"):
        return False
    text, count = (filter(lambda x: x not in (None, FAILS), values(x)) for x in term.operands[:2])
    longest = max(map(len, text), default=0) if term.name == "repeat" else 1
    return any(isinstance(n, int) and n * longest > LONGEST_COPY for n in count)


@departure("cast")
def nothing_may_follow_a_time(term, x):
    if not is_text(term.operand_types[0]):
        return NotImplemented
    grammar = GRAMMARS.get(term.family)
    is_refused = grammar and not re.fullmatch(grammar, x.strip(" \t\n\v\f\r"), re.ASCII)
    return failed_cast(term) if is_refused else NotImplemented


@departure("cast")
def an_exponent_is_applied_before_the_digits_are_counted(term, x):
    is_read = is_text(term.operand_types[0]) and types.is_decimal(term.type)
    if not (is_read and re.fullmatch(r"-?\d+(\.\d+)?[eE]-\d+", x)):
        return NotImplemented
    count = fitted(half_away(Fraction(x), term.type.scale), term.type)
    return failed_cast(term) if count is FAILS else count


@departure("cast")
def a_nan_has_no_sign(term, x):
    is_nan = types.is_floating(term.operand_types[0]) and math.isnan(x)
    return "nan" if is_nan and is_text(term.type) else NotImplemented


@exclusion
def json_is_handed_over_as_a_string(term):
    """test_made_lists.py asks about its casts, and test_json_functions.py about the rest."""
    takes_json = any(x.expr is not None and x.expr.type == pa.json_() for x in term.operands)
    return takes_json and not (term.row and term.row.takes.startswith("(json: string"))


@functools.cache
def _is_regex(pattern):
    columns = {"pattern": (pa.string(), [pattern])}
    return duck.evaluate("regexp_matches('', pattern)", columns, 1)[1] != [FAILS]


@departure("regexp_extract", "regexp_replace")
def a_bad_pattern_always_fails(term, text, pattern, *rest):
    is_literal = len(rest) == 2 and "l" in rest[1]
    return NotImplemented if is_literal or _is_regex(pattern) else FAILS


@departure("like", "ilike")
def a_zero_byte_is_no_escape(term, text, pattern, escape=""):
    if escape or "\0" not in pattern:
        return NotImplemented
    regex = "".join({"%": ".*", "_": "."}.get(c, re.escape(c)) for c in pattern)
    flags = re.DOTALL | (re.IGNORECASE if term.name == "ilike" else 0)
    return re.fullmatch(regex, text, flags) is not None
