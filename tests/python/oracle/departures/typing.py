"""How DuckDB's types map to Arrow's, and the type rules that depart from DuckDB's."""

import operator

import pyarrow as pa

from oracle import duck
from oracle.departures.floats import stays_float32
from oracle.departures.meeting import compares_only
from oracle.values import (
    FAILS,
    INTERVAL,
    counts_of,
    is_exact,
    nearest_float,
    rescaled,
    scale_of,
    types,
    zone_of,
)

ARITHMETIC = {"+": operator.add, "-": operator.sub, "*": operator.mul}
# What DuckDB exports a column of bare NULLs as.
NULL_TYPE = pa.int32()


def digits_of(type):
    return type.precision if types.is_decimal(type) else len(str(counts_of(type)[-1]))


def uncapped_type(term):
    """The type of a decimal sum or product, if DuckDB would cap it at 18 digits."""
    operands = term.operand_types
    if term.name not in ARITHMETIC or len(operands) != 2 or not all(map(is_exact, operands)):
        return None
    digits, scales = [*map(digits_of, operands)], [*map(scale_of, operands)]
    if not any(map(types.is_decimal, operands)) or max(digits) > 18:
        return None
    if term.name == "*":
        precision, scale = sum(digits), sum(scales)
    else:
        scale = max(scales)
        precision = max(map(operator.sub, digits, scales)) + scale + 1
    return pa.decimal128(precision, scale) if precision > 18 else None


def _stands_for(theirs, term):
    """Whether DuckDB's type is the term's, as far as it has such a type."""
    ours = term.type
    if types.is_duration(ours):
        return theirs in (INTERVAL, pa.duration("us"))
    if zone_of(ours):
        return zone_of(theirs) is not None
    if theirs == duck.nearest_type(ours) and not _has_plain_unit(term):
        return True
    return theirs == (NULL_TYPE if types.is_null(ours) else ours)


def _has_plain_unit(term):
    """Whether DuckDB must give the very unit: it lacks some, and computes in microseconds."""
    if types.is_timestamp(term.type) or term.type == pa.time64("ns"):
        return term.type.unit != "ns" or compares_only(term) or term.name == "strptime"
    return False


def has_expected_type(term, theirs):
    """`theirs` is DuckDB's type for the call."""
    if theirs == pa.float64() and stays_float32(term):
        return term.type == pa.float32()
    if theirs == NULL_TYPE and pa.null() in term.operand_types and types.is_decimal(term.type):
        return True  # A bare NULL takes the type of a decimal beside it.
    if theirs == NULL_TYPE and pa.null() in term.operand_types and term.name == "||":
        return True  # And here it is text.
    if uncapped := uncapped_type(term):
        return term.type == uncapped
    return _stands_for(theirs, term)


def in_our_type(values, theirs, ours):
    if (theirs, ours) == (pa.float64(), pa.float32()):
        return [nearest_float(x, ours) if isinstance(x, float) else x for x in values]
    if types.is_temporal(ours) and types.is_temporal(theirs):
        return [x if x in (None, FAILS) else rescaled(x, theirs, ours) for x in values]
    if types.is_decimal(ours):
        # A 128-bit integer, or a decimal rounded up, can have more digits than its type.
        return [FAILS if isinstance(x, int) and x not in counts_of(ours) else x for x in values]
    return values


def is_native(term):
    """Whether DuckDB reads the term's SQL as it is, and holds its result in the same type."""
    type, operands = term.type, term.operand_types
    if duck.nearest_type(type) != type or types.is_duration(type):
        return False
    if term.name == "cast":
        return zone_of(type) is None and not (types.is_time(type) and zone_of(operands[0]))
    if term.name == "try":
        return False  # Inside the TRY that it is asked in, a second one can crash it.
    if term.name == "nanosecond" and zone_of(operands[0]):
        return False
    if term.name in ("+", "-") and any(operand.is_untyped for operand in term.operands):
        return False  # It may find that ambiguous.
    if type == pa.decimal128(38, 0) and (operands or term.is_literal):
        return any(map(types.is_decimal, operands))  # Or else it is a 128-bit integer there.
    if types.is_temporal(type) and any(map(types.is_integer, operands)):
        return all(x == pa.int32() for x in filter(types.is_integer, operands))
    # Its `add` and `subtract` take fewer times than its operators do.
    return not (term.spelling in ("add", "subtract") and any(map(types.is_temporal, operands)))
