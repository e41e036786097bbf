"""Searching and slicing where random expressions seldom reach: long text that nearly matches.

Each kernel is built for every vector width that this CPU runs, since each loads its bytes in its
own way.
"""

import re
from pathlib import Path
from random import Random

import jitform as jf
import pyarrow as pa
import pytest

from oracle import duck, layouts
from oracle.values import FAILS, read

HAS_AVX2 = re.search(r"\bavx2\b", Path("/proc/cpuinfo").read_text())
TARGETS = ["cpu", *(["cpu:x86-64-v3", "cpu:x86-64"] if HAS_AVX2 else [])]
SCHEMA = pa.schema(
    {"s": pa.string(), "t": pa.string(), "p": pa.string(), "n": pa.int16(), "m": pa.int16()}
)
# fmt: off
CALLS = [
    "s LIKE p", "s LIKE p ESCAPE 'b'", "s ILIKE p", "s LIKE 'a%ab%é%b'", "strpos(s, t)",
    "starts_with(s, t)", "ends_with(s, t)", "split_part(s, t, m % 4)", "replace(s, t, p)",
    "translate(s, t, p)", "length(s)", "substring(s, n, m)", "left(s, n)", "right(s, n)",
    "trim(s, t)", "trim(s)", "lpad(s, n, t)", "repeat(t, m)", "upper(s)", "s || t", "s < t",
    "unicode(s)", "decode(encode(s))", "regexp_replace(s, 'a*|é', t, 'g')",
]
PARSED = ["BIGINT", "DOUBLE", "DECIMAL(9, 2)", "BOOLEAN", "BLOB", "TIMESTAMP", "TIME"]
# Lone continuations, cut characters, a surrogate, an overlong form and bytes that start nothing.
BROKEN = [
    b"\x80", b"\xbf\xbf\xbf\xbf\xbf", b"\xc3", b"\xe2\x82", b"\xf0", b"\xf0\x9f\x98", b"\xff",
    b"\xed\xa0\x80", b"\xc0\xaf", b"\xc9\x90", b"a", b" ", b"%", b"_", b"\\x", b"1", b"12:",
    b"2024-02-",
]
# fmt: on


@pytest.fixture(scope="module", params=TARGETS)
def program(request):
    calls = [*CALLS, *(f"CAST(s AS {type})" for type in PARSED if request.param == "cpu")]
    select = ", ".join(f"TRY({call}) AS out{i}" for i, call in enumerate(calls))
    return jf.TransformProgram(SCHEMA, select, target=request.param)


def near_miss(random):
    """Text with a short period, a part of it, and a pattern of that part; each may have a flaw."""

    def flawed(text, letters, count):
        text = list(text)
        for _ in range(count if text else 0):
            text[random.randrange(len(text))] = random.choice(letters)
        return "".join(text)

    period = "".join(random.choices("aaabé", k=random.choice([1, 1, 2, 3, 7])))
    size = random.choice([0, 1, 3, 8, 15, 16, 17, 31, 32, 33, 63, 64, 65, 129, 400])
    s = flawed((period * size)[:size], "bÉ 😀", random.randrange(3))
    start = random.randrange(size + 1)
    t = flawed(s[start:][: random.choice([1, 2, 5, 64, 70, 150])], "ab", random.randrange(2))
    p = (
        random.choice(["%", "%", ""])
        + flawed(t, "__%", random.randrange(4))
        + random.choice("%%_a")
    )
    return s, t, p, random.randint(-size - 2, size + 2), random.randint(-70, 70)


@pytest.fixture(scope="module")
def near_misses():
    random = Random(1)
    rows = [near_miss(random) for _ in range(1500)]
    columns = {f.name: (f.type, [row[i] for row in rows]) for i, f in enumerate(SCHEMA)}
    return columns, [duck.evaluate(call, columns, len(rows))[1] for call in CALLS]


def test_near_misses_agree_with_duckdb(program, near_misses):
    columns, wanted = near_misses
    batch = pa.record_batch([values for _, values in columns.values()], schema=SCHEMA)
    for call, ours, theirs in zip(CALLS, program.run(batch).columns, wanted, strict=False):
        for row, (x, y) in enumerate(zip(ours.to_pylist(), theirs, strict=True)):
            assert x == (None if y is FAILS else y), (call, batch[row : row + 1].to_pylist())


def test_invalid_utf8_is_never_read_past(program):
    """Each text is alone between two guard pages, and gives what it gives among neighbours."""
    random = Random(2)

    def broken():
        lead = b"a" * random.choice([0, 0, 0, 13, 29, 61, 125])
        return lead + b"".join(random.choices(BROKEN, k=random.randint(1, 4)))

    def alone(text, place):
        offsets = pa.array([0, len(text)], pa.int32()).buffers()[1]
        return pa.Array.from_buffers(pa.string(), 1, [None, offsets, layouts.placed(text, place)])

    def outcome(texts, counts):
        result = program.run(pa.record_batch([*texts, *counts], schema=SCHEMA))
        raw = [c.view(pa.binary()) if c.type == pa.string() else c for c in result.columns]
        return list(zip(*map(read, raw), strict=True))

    rows = [(broken(), broken(), broken()) for _ in range(300)]
    counts = [pa.array(random.choices(range(-5, 70), k=len(rows)), pa.int16()) for _ in "nm"]
    together = outcome([pa.array(x).view(pa.string()) for x in zip(*rows, strict=True)], counts)
    for i, row in enumerate(rows):
        for place in layouts.PLACES[:2]:
            texts = [alone(text, place) for text in row]
            assert outcome(texts, [x[i : i + 1] for x in counts]) == [together[i]], row


@pytest.mark.parametrize(
    ("test", "search"),
    [
        ("LIKE 'ab'", "equal"),
        ("LIKE 'ab%'", "starts_with"),
        ("LIKE '%ab'", "ends_with"),
        ("LIKE '%%ab%'", "contains"),
        ("LIKE 'a!%!_%' ESCAPE '!'", "starts_with"),
        ("ILIKE 'AB%'", "starts_with"),
        ("NOT LIKE '%special%requests%'", "contains_in_order"),
        ("LIKE 'a_'", "like"),
    ],
)
def test_a_constant_like_becomes_a_search(test, search):
    program = jf.TransformProgram({"s": pa.string()}, f"s {test} AS found")
    calls = set(re.findall(r"(\w+)\(", program.explain()))
    assert search in calls
    assert ("like" in calls) == (search == "like")


def test_no_text_is_made_for_rows_that_do_not_use_it():
    vast = 10**15
    table = pa.table({"n": [2, vast], "d": pa.DictionaryArray.from_arrays([1, 1], [vast, 1])})
    select = f"""
        if(n < 9, repeat('ab', n), '') AS branch,
        if(n < 0, repeat('ab', $n), '') AS scalar,
        if(n < 0, repeat('ab', {vast}), '') AS constant,
        repeat('ab', d) AS entry"""
    assert jf.transform(table, select, n=vast).to_pylist() == [
        {"branch": branch, "scalar": "", "constant": "", "entry": "ab"} for branch in ("abab", "")
    ]
    with pytest.raises(jf.Error, match="run_bytes"):
        jf.transform(table, "repeat('ab', n) AS text")
