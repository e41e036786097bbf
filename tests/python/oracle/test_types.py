"""Every type rule against DuckDB's, over all pairs of types. Nothing is compiled."""

import itertools
from decimal import Decimal

import duckdb
import jitform as jf
import pyarrow as pa
import pytest

from oracle import departures, duck, literals, nested_terms, samples, terms
from oracle.generator import CAST_TYPES, COLUMNS
from oracle.values import is_number, types, zone_of

SCHEMA = pa.schema(
    field
    for field in COLUMNS
    if field.name.startswith("a_") and zone_of(field.type) in (None, samples.ZONE)
)
LITERALS = [1, -1, 1000, 2**31, 2**63, Decimal("0.5"), 0.5, "1", None]
PLAIN = ["a_bool", "a_int32", "a_uint64", "a_double", "a_decimal128_15_2", "1"]
# test_nested.py and test_made_lists.py check the types of the functions on nested values.
ROWS = {
    row.spellings[0]: row
    for row in reversed(jf.operations())
    if row.in_duckdb and row.name not in {*nested_terms.ROWS, *nested_terms.MADE_APART}
}


def calls(inputs, spelling):
    """Pairs of a spelling and operands. Longer calls vary their last two operands."""
    columns = [terms.bound(name, inputs[name]) for name in SCHEMA.names]
    leaves = columns + [terms.literal(value) for value in LITERALS]
    leaves += filter(None, [terms.apply("interval", [terms.literal("1 day")])])
    if spelling == "cast":
        return [(terms.Cast(to), [leaf]) for to in CAST_TYPES for leaf in leaves]
    leaves += map(terms.literal, literals.texts_for(ROWS[spelling])[:1])
    found = []
    for count in range(4):
        if not any(row.in_duckdb for row in terms.rows_taking(spelling, count)):
            continue
        lead = {"if": leaves[0], "case": leaves[0], "time_bucket": leaves[-2]}.get(spelling)
        lead = leaves[-1] if spelling in ("date_diff", "date_sub") else lead
        for pair in itertools.product(leaves, repeat=min(count, 2)):
            found.append((spelling, [lead or pair[0], *pair] if count == 3 else list(pair)))
        if count >= 2 and ROWS[spelling].max_arguments > 100 and spelling != "case":
            break
    return found


def for_duckdb(term):
    """Its SQL, with DuckDB's nearest type where it has no name for a cast's."""
    if term.name != "cast" or term.type in terms.SQL_TYPES.keys() - {pa.date64()}:
        return term.sql
    return f"CAST({term.operands[0].sql} AS {duck.name_of(term.type)})"


def duckdb_types(texts):
    """The type of each, or None where DuckDB refuses it."""
    if not texts:
        return []
    try:
        return duck.query(SCHEMA.empty_table(), ", ".join(texts)).schema.types
    except duckdb.Error:
        half = len(texts) // 2
        return duckdb_types(texts[:half]) + duckdb_types(texts[half:]) if half else [None]


def outcomes(spelling):
    """Each call, with its term if jitform takes it."""
    return terms.traced(
        SCHEMA, None, lambda inputs: [(c, terms.apply(*c)) for c in calls(inputs, spelling)]
    )


def is_refused_on_purpose(spelling, operands):
    kinds = [operand.type for operand in operands]
    if spelling == "interval":
        return True  # A bare count has no unit.
    if spelling in ("hex", "bin"):
        return types.is_floating(kinds[0])  # DuckDB makes a big integer of it.
    if spelling.startswith("json"):
        return not types.is_string(kinds[0])  # DuckDB has a type JSON, to which all is cast.
    if spelling == "date_add":
        return True  # It is for times, where DuckDB's macro adds anything.
    if spelling == "ago":
        return True  # DuckDB's macro binds any number, and then fails to cast it.
    if spelling == "round_even" and not types.is_signed_integer(kinds[1]):
        return True
    if spelling == "//":
        return not all(map(types.is_integer, kinds))
    if spelling in ("round", "round_even", "trunc") and len(operands) == 2:
        return not operands[1].is_literal and (
            types.is_decimal(kinds[0]) or kinds[0] == pa.uint64()
        )
    return False


def is_ours_alone(term):
    """Whether jitform may take a call that DuckDB refuses."""
    kinds = [term.type, *term.operand_types]
    if any(operand.is_untyped for operand in term.operands):
        return True  # DuckDB finds it ambiguous.
    if term.meaning:
        return is_ours_alone(term.meaning)
    if any(duck.nearest_type(type) != type or types.is_duration(type) for type in kinds):
        return True  # It lacks the unit, or most of its casts.
    # Any integer counts days or ticks.
    return types.is_temporal(term.type) and any(map(types.is_integer, term.operand_types))


def summary(wrong):
    return f"{len(wrong)} differ, such as:\n" + "\n".join(wrong[:: len(wrong) // 12 + 1])


@pytest.mark.parametrize("spelling", ROWS)
def test_types_are_duckdbs(spelling):
    tried = outcomes(spelling)
    taken = [term for _, term in tried if term and departures.is_comparable(term)]
    wrong = [
        f"{term.sql}: ours is {term.type}, and DuckDB's {theirs}"
        for term, theirs in zip(
            taken, duckdb_types([for_duckdb(term) for term in taken]), strict=True
        )
        if not (departures.has_expected_type(term, theirs) if theirs else is_ours_alone(term))
    ]
    assert not wrong, summary(wrong)

    # Of booleans and numbers, nothing is refused that DuckDB takes.
    refused = [
        terms.written(how, [operand.sql for operand in operands])
        for (how, operands), term in tried
        if term is None
        and all(operand.sql in PLAIN for operand in operands)
        and not (isinstance(how, terms.Cast) and not is_number(how.to))
        and not is_refused_on_purpose(how, operands)
    ]
    wrong = [f"{sql} is a {theirs}" for sql in refused if (theirs := duckdb_types([sql])[0])]
    assert not wrong, summary(wrong)
