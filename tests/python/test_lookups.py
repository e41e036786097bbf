"""A CASE or an OR over constants, which becomes a table, against Python's dictionaries."""

import datetime
from decimal import Decimal
from random import Random

import jitform as jf
import pyarrow as pa
import pytest

pytestmark = pytest.mark.usefixtures("both_tiers")

# Around each length at which text is read in another way, with much in common.
TEXTS = [
    start + "x" * size + end
    for size in (0, 1, 6, 7, 14, 15, 16, 22, 23, 70)
    for start, end in [("", ""), ("", "\0"), ("a", ""), ("", "a"), ("é", "b")]
]
KEYS = {
    "one word": (pa.int8(), range(-128, -68)),
    "two words": (pa.uint8(), range(130, 256)),
    "dense": (pa.int32(), range(-3000, 3000, 7)),
    "sparse": (pa.int64(), [-(2**63), 2**63 - 1, *(n << 48 for n in range(-200, 200))]),
    "unsigned": (pa.uint64(), [*range(30), *range(2**64 - 40, 2**64)]),
    "floats": (pa.float32(), [n / 4 for n in range(-50, 50)]),
    "short decimals": (pa.decimal128(9, 2), [Decimal(n) / 4 for n in range(-50, 50)]),
    "long decimals": (
        pa.decimal128(38),
        [Decimal(n * 2**63 + k) for n in range(-4, 5) for k in (-2, -1, 0, 1)],
    ),
    "dates": (pa.date32(), [datetime.date(2000, 1, 1) + datetime.timedelta(n) for n in range(99)]),
    "offsets": (pa.string(), TEXTS),
    "views": (pa.string_view(), TEXTS),
    "two words of text": (pa.string(), [text for text in TEXTS if len(text.encode()) <= 16]),
    "short text": (pa.string(), [str(n) for n in range(99)]),
}


def _case(subject, arms, otherwise):
    return jf.call("case", *(x for key, item in arms for x in (subject == key, item)), otherwise)


@pytest.mark.parametrize("name", KEYS)
def test_keys_and_items_of_every_kind(name):
    type, values = KEYS[name]
    values = list(dict.fromkeys(values))
    random = Random(1)
    keys = random.sample(values, min(len(values) * 2 // 3, 60))
    items = [None, *random.sample(values, len(keys) - 1)]
    table = dict(zip(keys, items, strict=True))

    def select(c):
        held = pa.string() if type == pa.string_view() else type
        # A key that comes again changes nothing.
        pairs = zip(pa.array([*keys, keys[1]], held), pa.array([*items, None], held), strict=True)
        arms = list(pairs)
        return {
            "is_in": jf.call("in", c.x, *pa.array(keys, held)),
            "or_null": _case(c.x, arms, None),
            "or_constant": _case(c.x, arms, arms[0][0]),
            "or_itself": _case(c.x, arms, c.x),
        }

    column = [*values, None, *(TEXTS if isinstance(keys[0], str) else [])] * 2
    batch = pa.record_batch({"x": pa.array(column, type)})
    program = jf.TransformProgram(batch.schema, select)
    assert program.explain().count(f"a CASE of {len(keys)} constants: a table") == 3
    assert program.run(batch).to_pydict() == {
        "is_in": [None if x is None else x in table for x in column],
        "or_null": [table.get(x) for x in column],
        "or_constant": [table.get(x, keys[0]) for x in column],
        "or_itself": [table.get(x, x) for x in column],
    }


BATCH = pa.record_batch({"s": ["a", "b", "c", "d", "7", None], "n": [1, 2, 3, 4, 5, 6]})


@pytest.mark.parametrize(
    ("select", "wanted"),
    [
        ("trim(s) = 'a' OR 'c' = trim(s) OR trim(s) = '7'", [True, False, True, False, True, None]),
        ("trim(s) IN ('a', 'c', '7', NULL)", [True, None, True, None, True, None]),
        (
            "CASE WHEN s IN ('a', 'b') THEN 1 WHEN s IN ('b', 'c') THEN 2.5 ELSE 0 END",
            [1, 1, 2.5, 0, 0, 0],
        ),
        (
            "CASE WHEN n = 2 THEN 0 WHEN s = 'a' THEN 1 WHEN s = 'b' THEN 2 WHEN s = 'c' THEN 3"
            " WHEN s = 'd' THEN 4 ELSE s::INT END",
            [1, 0, 3, 4, 7, None],
        ),
    ],
)
def test_a_table_stands_for_part_of_an_expression(select, wanted):
    program = jf.TransformProgram(BATCH.schema, select)
    assert "constants: a table" in program.explain()
    assert program.run(BATCH)[0].to_pylist() == wanted


def test_a_constant_that_fails_to_convert_fails_only_where_it_counts():
    program = jf.TransformProgram(
        BATCH.schema, "CASE s WHEN 'a' THEN 1 WHEN 'b' THEN 2 WHEN 'c' THEN 'x'::INT ELSE 0 END"
    )
    assert program.run(BATCH[:2])[0].to_pylist() == [1, 2]
    with pytest.raises(jf.Error, match="at row 2"):
        program.run(BATCH)
