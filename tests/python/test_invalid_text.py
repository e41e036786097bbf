"""Ill-formed UTF-8 gives some value or a failure, and never causes a read outside a string."""

import itertools

import jitform as jf
import pyarrow as pa
import pytest
from oracle.layouts import PLACES, placed

# Leads without their tails, tails without a lead, and what no character starts with.
PIECES = [b"\xc3", b"\xe2\x82", b"\xf0", b"\xf0\x9f\x98", b"\x80", b"\xbf\xbf\xbf\xbf\xbf", b"\xff"]
# Around the sizes that are read in one step.
FILLERS = [b"", b"1", "é".encode() * 3 + b" ", b"a" * 15, b"A" * 31, b"%_" * 32]
TEXTS = [text for a, b in itertools.product(PIECES, FILLERS) for text in (a + b, b + a, a + b + a)]

GROUPS = {
    "slices": [
        *["length(s)", "ascii(s)", "unicode(s)", "substring(s, 2, 99)", "substring(s, -2, 3)"],
        *["left(s, 99)", "left(s, -1)", "right(s, 99)", "right(s, -1)", "trim(s)", "trim(s, t)"],
        *["strpos(s, t)", "ends_with(s, t)", "split_part(s, '', 2)", "split_part(s, '', -1)"],
        "split_part(s, t, -2)",
    ],
    "new text": [
        *["upper(s)", "lower(s)", "lpad(s, 70, t)", "rpad(s, 2, t)", "replace(s, t, s)"],
        *["translate(s, t, s)", "translate(s, 'aé', 'x')", "decode(encode(s))", "s::BLOB"],
    ],
    "patterns": [
        *["s LIKE t", "s LIKE '%_a__'", "s ILIKE t", "s ILIKE '%é_'", "s LIKE t ESCAPE '_'"],
        *["regexp_extract(s, '.$')", "regexp_replace(s, '', 'x', 'g')", "regexp_matches(s, t)"],
    ],
    "parsing": [
        *["s::INTEGER", "s::DECIMAL(9, 2)", "s::DOUBLE", "s::BOOLEAN", "s::TIMESTAMP"],
        *["strptime(s, '%d %B')", "strptime(s, '%A')"],
    ],
}


def alone(text, place):
    """One string, whose bytes touch a page that cannot be read."""
    offsets = pa.array([0, len(text)], pa.int32()).buffers()[1]
    return pa.Array.from_buffers(pa.string(), 1, [None, offsets, placed(text, place)])


@pytest.mark.parametrize("expressions", GROUPS.values(), ids=GROUPS)
def test_a_result_depends_on_no_byte_beside_its_strings(expressions):
    schema = pa.schema({"s": pa.string(), "t": pa.string()})
    program = jf.TransformProgram(schema, ", ".join(f"TRY({each})" for each in expressions))

    def rows_of(s, t):
        columns = program.run(pa.record_batch([s, t], schema=schema)).columns
        as_bytes = [c.view(pa.binary()) if c.type == pa.string() else c for c in columns]
        return list(zip(*(column.to_pylist() for column in as_bytes), strict=True))

    pairs = [(s, t) for i, s in enumerate(TEXTS) for t in (s, PIECES[i % len(PIECES)])]
    # Packed into a column, each string has other strings for neighbours.
    packed = rows_of(*(pa.array(side).view(pa.string()) for side in zip(*pairs, strict=True)))
    for (s, t), wanted in zip(pairs, packed, strict=True):
        for place in PLACES[:2]:
            assert rows_of(alone(s, place), alone(t, place)) == [wanted], (s, t)
