"""Every call of the operation table that takes or gives an interval or a UUID, against DuckDB."""

import itertools
import os
import re
from collections import defaultdict
from random import Random

import jitform as jf
import pyarrow as pa
import pytest

from oracle import departures, duck, layouts, nested_terms, samples, terms
from oracle.values import DAY, INTERVAL, agree, read, to_array

SEED = os.environ.get("JITFORM_ORACLE_SEED", "1")
WIDE = (INTERVAL, pa.uuid())
TYPES = {
    "span": INTERVAL,
    "other_span": INTERVAL,
    "id": pa.uuid(),
    "other_id": pa.uuid(),
    "flag": pa.bool_(),
    "whole": pa.int32(),
    "factor": pa.float64(),
    "words": pa.string(),
    "bytes": pa.binary(),
    "today": pa.date32(),
    "stamp": pa.timestamp("us"),
    "zoned": pa.timestamp("us", samples.ZONE),
    "clock": pa.time64("us"),
    "elapsed": pa.duration("us"),
}
LITERALS = ["1 month", "-13 months", "1 year 2 days 3 hours", "-1 month 2 days -3 hours", "2 days"]
PARTS = ["millennium", "decade", "year", "quarter", "month", "week", "day", "minute", "second"]
# fmt: off
POOLS = {
    "whole": [*range(-25, 26), 1200],
    "factor": [0.0, 1.0, -1.0, 0.5, 1.5, -2.25, 7.0, 0.1, 1 / 3, 59.9999995, 1e300, float("nan")],
    "words": [
        "", "1", "a", "1 day", "-1 year 2 mons", "1.5 years", "3 days 04:05:06.7", "90 min ago",
        "2147483648 days", "A0EEBC99-9C0B-4EF8-BB6D-6BB9BD380A11", "{" + "a1" * 16 + "}", "0" * 31,
        "0" * 33, "-0-f" * 16, "0" * 31 + "g", "{" + "0" * 32, " " + "0" * 32,
    ],
    "bytes": [b"", b"0123456789abcdef", b"\xff" * 16, b"\0" * 15, b"x" * 17],
}
# fmt: on
ROWS = [
    row
    for row in jf.operations()
    if row.in_duckdb
    and row.name not in {*nested_terms.ROWS, *nested_terms.MADE_APART}
    and row.group not in (*departures.times.OF_THE_RUN, "Tensors")
    and re.search(r"interval|uuid|any|temporal", " ".join(row.signatures))
]
BY_LENGTH = ("=", "<>", "<", "<=", ">", ">=", "between", "in", "nullif", "hash")
# A row that fails costs DuckDB an exception, so few are asked about.
CALLS_OF_A_ROW = 8 * int(os.environ.get("JITFORM_ORACLE_ROUNDS", "2"))
LENGTH = 70


@pytest.fixture(scope="module")
def columns():
    random = Random(SEED)
    found = {name: samples.column(random, type) for name, type in TYPES.items()}
    found |= {name: random.choices([None, *x], k=samples.ROWS) for name, x in POOLS.items()}
    # DuckDB's calendar in a zone is Julian before 1582, and an interval holds 292 years of time.
    for name, days in ("zoned", 40_000), ("elapsed", 400):
        found[name] = [x and (x if abs(x) < days * DAY else x % DAY) for x in found[name]]
    return {name: values[:LENGTH] for name, values in found.items()}


def _operands(row, leaves):
    texts = [terms.literal(part) for part in PARTS]
    leads = [x for x in leaves if x.sql in ("flag", "span", "id", "(INTERVAL '1 month')")]
    later = [x for x in leaves if x.type in WIDE or x.sql in ("stamp", "zoned", "elapsed")]
    if "cast" in row.spellings:
        yield from (
            (terms.Cast(to), [x]) for to in (*WIDE, pa.string(), pa.binary()) for x in leaves
        )
        return
    for count in range(max(row.min_arguments, 1), min(row.max_arguments, 3) + 1):
        pools = [[leaves], [leaves + texts, leaves], [leads, later, later]][count - 1]
        yield from ((row.spellings[0], list(x)) for x in itertools.product(*pools))
        if count >= 2 and row.max_arguments > 100 and row.name != "case":
            break


@pytest.fixture(scope="module")
def calls():
    def find(inputs):
        leaves = [terms.bound(name, inputs[name]) for name in TYPES]
        leaves += [terms.apply("interval", [terms.literal(text)]) for text in LITERALS]
        found = {}
        for row in {row.spellings[0]: row for row in ROWS}.values():
            for term in filter(None, itertools.starmap(terms.apply, _operands(row, leaves))):
                if any(type in WIDE for type in [term.type, *term.operand_types]):
                    found[term.sql] = term
        return [term for term in found.values() if _has_one_answer(term)]

    random, alike = Random(SEED), defaultdict(list)
    for term in terms.traced(pa.schema(TYPES), None, find):
        alike[term.row, term.type].append(term)
    return [random.sample(found, min(len(found), CALLS_OF_A_ROW)) for found in alike.values()]


def _has_one_answer(term):
    if term.name == "age" and len(term.operands) == 1:
        return False  # It reads the clock.
    if term.name in ("printf", "format", "cast_to_type") and term.operands[0].is_literal:
        return False  # The text is a part's name, which is no format, interval or UUID.
    if term.name in ("greatest", "least") and term.type == INTERVAL:
        return False  # DuckDB goes by months first, unlike its `<`.
    if term.name == "time_bucket" and term.operands[0].sql in TYPES:
        return False  # One bad width ends its query. test_calendar_functions.py has good ones.
    shows_fields = term.type == pa.string() or term.name == "date_trunc"
    if shows_fields and pa.duration("us") in term.operand_types:
        return False  # To DuckDB, an Arrow duration has no days.
    # Constants alone are the same in every row, and one that fails can crash DuckDB's TRY.
    has_column = any(part.sql in TYPES for part in term.operands)
    is_named = term.name in ("date_part", "date_trunc") or not any(
        x.is_literal for x in term.operands
    )
    return has_column and is_named and not pa.types.is_duration(term.type)


def _departs(term, row):
    """The rows of the differences that docs/semantics.md lists."""
    spans = [row[x.sql] for x in term.operands if x.sql.endswith("span") and row[x.sql]]
    if term.name in BY_LENGTH or "distinct" in term.name:
        return "-1 month 2" in term.sql or any(min(x) < 0 < max(x) for x in spans)
    if term.name == "uuid_extract_version":
        return (x := row[term.operands[0].sql]) is not None and x.hex[12] > "9"
    if term.name == "uuid_extract_timestamp":
        return (x := row[term.operands[0].sql]) is not None and x.hex[0] > "7"
    return False


def _select(chosen):
    """Each value, and whether it fails. A UUID is its text, which DuckDB exports."""
    shown = [f"{term.sql}::VARCHAR" if term.type == pa.uuid() else term.sql for term in chosen]
    return ", ".join(f"TRY({sql}), TRY(({sql}) IS NULL) IS NULL" for sql in shown)


def _wrong(chosen, columns, random, **options):
    schema = pa.schema((name, layouts.random_layout(random, type)) for name, type in TYPES.items())
    arrays = [layouts.build(random, columns[x.name], x.type, offset=7) for x in schema]
    program = jf.TransformProgram(schema, _select(chosen), **options)
    ours = program.run(pa.record_batch(arrays, schema=schema))
    plain = pa.table({name: to_array(columns[name], type) for name, type in TYPES.items()})
    theirs = duck.query(plain, _select(chosen), samples.ZONE)
    rows = [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]
    for i in range(2 * len(chosen)):
        term = chosen[i // 2]
        assert ours[i].type.id == theirs[i].type.id, term.sql
        for row, a, b in zip(rows, read(ours[i]), read(theirs[i]), strict=True):
            if not agree(a, b, ours[i].type) and not _departs(term, row):
                given = [row[x.sql] for x in term.operands if x.sql in row]
                yield f"{term.sql} of {given} {['is', 'fails:'][i % 2]} {a}, not {b}"
                break


def test_every_row_about_them_is_drawn(calls):
    drawn = {term.row for found in calls for term in found}
    assert [x.name for x in ROWS if departures.times.is_tested_apart(x) and x not in drawn] == []


def test_values_and_failures(calls, columns):
    random = Random(SEED)
    wrong = [x for found in calls for x in _wrong(found, columns, random, compile="never")]
    assert not wrong, "\n".join(wrong)


def test_compiled_kernels_agree(calls, columns):
    by_primitive = {
        found[0].row.name: found[0] for found in calls if found[0].row and not found[0].row.is_sugar
    }
    assert list(_wrong(list(by_primitive.values()), columns, Random(SEED))) == []
