"""How DuckDB's types map to Arrow's, and the type rules that depart from DuckDB's."""

import operator

import pyarrow as pa

from oracle.departures.floats import stays_float32
from oracle.values import FAILS, counts_of, is_exact, nearest_float, scale_of, types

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


def as_duckdb_has_it(type):
    """DuckDB has fewer types for times than Arrow."""
    if types.is_date(type):
        return pa.date32()
    if types.is_time32(type):
        return pa.time64("us")
    if types.is_duration(type):
        return pa.month_day_nano_interval()
    if types.is_timestamp(type) and type.tz:
        return pa.timestamp("us", type.tz)
    return NULL_TYPE if types.is_null(type) else type


def has_expected_type(term, theirs):
    """`theirs` is DuckDB's type for the call, or None if DuckDB refuses it."""
    if theirs == pa.float64() and stays_float32(term):
        return term.type == pa.float32()
    if theirs == NULL_TYPE and pa.null() in term.operand_types and types.is_decimal(term.type):
        return True  # A bare NULL takes the type of a decimal beside it.
    if theirs and (uncapped := uncapped_type(term)):
        return term.type == uncapped
    return as_duckdb_has_it(term.type) == theirs


def in_our_type(values, theirs, ours):
    if (theirs, ours) == (pa.float64(), pa.float32()):
        return [nearest_float(x, ours) if isinstance(x, float) else x for x in values]
    if types.is_decimal(ours):
        # A 128-bit integer, or a decimal rounded up, can have more digits than its type.
        return [FAILS if isinstance(x, int) and x not in counts_of(ours) else x for x in values]
    return values
