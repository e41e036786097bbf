"""Exact numbers that become floats.

DuckDB rounds more than once where a decimal's count or its power of ten is not itself a float. In
those rows it is handed the correctly rounded float instead.
"""

import pyarrow as pa

from oracle.departures.meeting import is_value
from oracle.values import is_exact, types


def float_conversion(term):
    """The float type that the operands meet in, if they do."""
    if term.name == "hash":
        return None
    met = [type for place, type in enumerate(term.operand_types) if is_value(term, place)]
    for candidates in ([] if term.name == "cast" else met), [term.type]:
        for type in (pa.float64(), pa.float32()):
            if type in candidates:
                return type
    return None


def converts_to_float(term, place):
    return is_value(term, place) and is_exact(term.operands[place].type)


def converts_differently(term, count, type, to):
    most = 2**24 if to == pa.float32() else 2**53
    if types.is_decimal(type):
        return abs(count) > most or 5**type.scale > most
    return abs(count) > most and stays_float32(term)


def stays_float32(term):
    """Whether it is a real function of float32, which DuckDB has only of doubles."""
    is_real = term.row is not None and term.row.group == "Math"
    return is_real and float_conversion(term) == pa.float32()
