"""Calls of every operation that a GPU supports, over every type that makes it other code.

It knows no operation: it offers columns to each row of the table, and keeps a call if the type
checker takes it and it brings a primitive together with a type for the first time.
"""

import functools
import itertools
import random
import re
from dataclasses import dataclass

import jitform as jf
import pyarrow as pa
from oracle import literals, samples, terms
from oracle.values import is_bytes, is_text, to_array, types

# Each family, and within one each way of computing: narrow, wide and unsigned, days and ticks.
TYPES = {
    "i32": pa.int32(),
    "f64": pa.float64(),
    "text": pa.string(),
    "flag": pa.bool_(),
    "i8": pa.int8(),
    "i64": pa.int64(),
    "u64": pa.uint64(),
    "f32": pa.float32(),
    "d15": pa.decimal128(15, 2),
    "d38": pa.decimal128(38, 10),
    "bytes": pa.binary(),
    "stamp": pa.timestamp("us"),
    "utc": pa.timestamp("ns", "UTC"),
    "zoned": pa.timestamp("us", samples.ZONE),
    "day": pa.date32(),
    "clock": pa.time64("us"),
    "span": pa.duration("ms"),
    "months": pa.month_day_nano_interval(),
    "id": pa.uuid(),
    "record": samples.RECORD,
}
SIDES = "abc"
SCHEMA = pa.schema(
    [("few", pa.int32())] + [(f"{side}_{name}", TYPES[name]) for side in SIDES for name in TYPES]
)
MOST_OPERANDS = 6
# To these a time is an integer, so one kind of time will do.
GENERIC_GROUPS = ["Comparison", "Logic and nulls"]
# No column here is a list or a map, so these rows have their examples. test_nested.py has columns.
NESTED_GROUPS = ["Lists", "Statistics of a list", "Maps", "Structs"]
CAST_TYPES = [type for type in TYPES.values() if type in terms.SQL_TYPES or types.is_decimal(type)]
# Only some calls of `printf`, `strptime`, `timezone` and their kin become such primitives.
CPU_ONLY = {row.name for row in jf.operations() if row.needs_cpu}
CPU_ONLY |= {"float_field", "fold", "varying_format", "varying_time_zone"}
ROWS = [row for row in jf.operations() if not row.needs_cpu]
_FORMAT = "'%a %-d %B %Y, %I:%M:%S.%f %p'"
# By row, what offering columns does not find: casts to further types, and text that fits a format.
WRITTEN_OUT = {
    "to_narrow": [
        "CAST(a_f64 AS FLOAT16)::FLOAT",
        "CAST(a_i64 AS BFLOAT16)::FLOAT",
        "CAST(a_d38 AS FLOAT8_E4M3FN)::FLOAT",
        "CAST(a_f32 AS FLOAT8_E5M2)::FLOAT",
    ],
    "saturating_cast": ["SATURATING_CAST(a_f32 AS FLOAT8_E4M3FN)::FLOAT"],
    "from_narrow": ["CAST(a_f32::FLOAT16 AS DOUBLE)"],
    "hash": ["hash(a_text, a_f32, a_f64, a_d15, a_d38, a_u64, a_span)"],
    "text_to_time": ["CAST(a_text AS TIMESTAMPTZ)", "a_zoned = a_text"],
    "strptime": [f"strptime(strftime(a_stamp, {_FORMAT}), {_FORMAT})"],
}


@dataclass(frozen=True)
class Call:
    sql: str
    row: jf.Operation


@functools.cache
def batch():
    draw = random.Random(1)
    columns = [to_array(samples.column(draw, field.type), field.type) for field in SCHEMA]
    columns[0] = pa.array(draw.choices([None, *range(-4, 20)], k=samples.ROWS), pa.int32())
    return pa.record_batch(columns, schema=SCHEMA)


@functools.cache
def calls():
    return terms.traced(SCHEMA, None, lambda inputs: list(_choose(inputs)))


def _choose(inputs):
    columns = {name: terms.bound(name, inputs[name]) for name in SCHEMA.names}
    seen = set()
    for row in ROWS:
        found = [] if row.group in NESTED_GROUPS else _new_calls(row, columns, seen)
        texts = [*found, *WRITTEN_OUT.get(row.name, [])]
        # A row that takes none of these columns is left with its example.
        yield from (Call(sql, row) for sql in dict.fromkeys(texts or [row.example]))


def _new_calls(row, columns, seen):
    taken = filter(None, itertools.starmap(terms.apply, _candidates(row, columns)))
    # Of calls that cover the same, the one with the fewest conversions and constants is kept.
    for term in sorted(taken, key=lambda term: _size(term.expr)):
        if _is_of(row, term) and not (features := _features(row, term)) <= seen:
            seen |= features
            parts = [f".{name}" for name in term.type.names] if types.is_struct(term.type) else [""]
            yield from (_with_small_counts(term) + part for part in parts)


def _is_of(row, term):
    """A call has no row of its own where it becomes a primitive that users do not write."""
    primitive = term.expr.primitive
    if primitive == "input":
        return row.name == "unary_plus"
    return term.row in (row, None) and not _needs_cpu(term.expr)


def _candidates(row, columns):
    a, b, c = ([columns[f"{side}_{name}"] for name in TYPES] for side in SIDES)
    spelling = row.spellings[0]
    if spelling == "cast":
        yield from ((terms.Cast(to), [x]) for to in CAST_TYPES for x in a)
        return
    if spelling == "in":
        # A list this long becomes a hash table.
        for items in (range(-3, 30), samples.EDGE_TEXTS[:12]):
            yield from ((spelling, [x, *map(terms.literal, items)]) for x in a)

    texts = [terms.literal(text) for text in _meaningful_texts(row) or ["n"]]
    others = [terms.literal(1)]
    others += [terms.apply("interval", [terms.literal(x)]) for x in ("36 hours", "-13 months")]
    alike = list(zip(a, b, c, strict=True))
    is_variadic = row.max_arguments > MOST_OPERANDS
    for count in range(row.min_arguments + is_variadic, min(row.max_arguments, MOST_OPERANDS) + 1):
        choices = alike.copy() if count > 1 else [(x, x, x) for x in a + texts]
        if count > 1:
            choices += [(x, y, y) for x in a for y in texts + others]
            choices += [(x, y, z) for x in a for _, y, z in alike]
            choices += [(x, y, z) for x in texts for _, y, z in alike if not is_text(y.type)]
        if count > 2:
            choices += [(x, y, others[0]) for x, y, _ in alike]
            choices += itertools.product(a[:3], b[:3], c[:3])
        for first, second, last in choices:
            yield spelling, [first, *[second] * max(count - 2, 1), last][:count]
        if is_variadic:
            break


@functools.cache
def _meaningful_texts(row):
    """Patterns, parts, formats and zones, each of which may become other code."""
    return literals.texts_for(row._replace(example=""))


def _features(row, term):
    """What a call covers. Sugar is seen through, so its first call may be enough."""
    node, count, texts = term.expr, len(term.operands), _meaningful_texts(row)
    if isinstance(term.spelling, terms.Cast):
        return {(term.row, _way(term.operands[0].type), term.family), (term.row, _way(term.type))}
    given = [each.type for each in node.operands]
    if row.group in GENERIC_GROUPS:
        given = [pa.date32() if type in samples.TIMES else type for type in given]
    return {
        (row.name, count),
        (node.primitive, len(set(given))),
        *((node.primitive, count, _way(type)) for type in given),
        *((node.primitive, x.literal) for x in term.operands if x.literal in texts),
    }


def _way(type):
    """Decimals are computed in 64 bits, in 128, or in 128 with checks."""
    return (type.precision > 18) + (type.precision == 38) if types.is_decimal(type) else type


def _size(node):
    return {"input": 0, "constant": 3}.get(node.primitive, 2) + sum(map(_size, node.operands))


def _needs_cpu(node):
    return node.primitive in CPU_ONLY or any(map(_needs_cpu, node.operands))


def _with_small_counts(term):
    """An integer among text may count copies, which must not be billions."""
    if len(term.operands) < 2 or not (is_text(term.type) or is_bytes(term.type)):
        return term.sql
    return re.sub(r"\b[abc]_[iu]\d+\b", "few", term.sql)
