"""The short cuts of loops and of functions on lists, at the sizes where each gives way."""

import math
import mmap
from functools import reduce
from random import Random

import jitform as jf
import numpy as np
import pyarrow as pa
import pytest
from oracle import layouts
from oracle.test_text_search import HAS_AVX2

TARGETS = ["cpu", *(["cpu:x86-64-v3"] if HAS_AVX2 else [])]
LAYOUTS = [pa.list_, pa.large_list, pa.list_view, pa.large_list_view]
# On each side of the items in a vector, the bits in a load, and a fold's round.
SIZES = [0, 1, 2, 7, 8, 9, 15, 16, 17, 56, 57, 64, 65, 130]


def run(select, table, where=None, **options):
    result = jf.TransformProgram(table.schema, select, where, **options).run(table)
    result.validate(full=True)
    return result.to_pydict()


def drawn(random, item, rows=150, nulls=0.1):
    def maybe(make):
        return None if random.random() < nulls else make()

    sizes = [4100, *random.choices(SIZES, k=rows - 1)]  # The first takes three slices.
    return [maybe(lambda n=n: [maybe(item) for _ in range(n)]) for n in sizes]


def each(rows, function):
    return [None if row is None else function(row) for row in rows]


@pytest.mark.parametrize("where", [None, "k % 3 <> 1"])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_loop_reads_any_layout_and_fills_its_output(layout, where, both_tiers):
    random = Random(f"{layout.__name__} {where}")
    type = pa.struct({"n": pa.int32(), "ok": pa.bool_(), "s": pa.string()})
    rows = drawn(
        random,
        lambda: {
            "n": random.choice([None, *range(9)]),
            "ok": random.choice([None, False, True]),
            "s": random.choice([None, "", "ab", "x" * 40]),
        },
    )
    table = pa.table({"a": layouts.build(random, rows, layout(type), 3), "k": range(len(rows))})
    select = """[{'m': e.n * i + k, 'no': NOT e.ok} FOR e, i IN a] AS made,
        list_filter(a, e -> e.ok) AS kept, len(list_filter(a, e -> e.n > k % 9)) AS count"""

    def made(row, k):
        parts = [(item or {}).get for item in row]
        return [
            {
                "m": None if get("n") is None else get("n") * i + k,
                "no": None if get("ok") is None else not get("ok"),
            }
            for i, get in enumerate(parts, 1)
        ]

    chosen = [(row, k) for k, row in enumerate(rows) if not where or k % 3 != 1]
    assert run(select, table, where) == {
        "made": [row and made(row, k) for row, k in chosen],
        "kept": [row and [e for e in row if e and e["ok"]] for row, _ in chosen],
        "count": [
            None if row is None else sum(bool(e and (e["n"] or 0) > k % 9) for e in row)
            for row, k in chosen
        ],
    }


@pytest.mark.parametrize("threads", [1, 2])
def test_a_row_that_fails_leaves_no_item_in_the_output(threads, compile_mode):
    random = Random(1)
    rows = [random.choices([1, 2, 3, 2**62], [9, 9, 9, 1], k=n % 12) for n in range(30_000)]
    rows[:20_000] = [[x % 5 for x in row] for row in rows[:20_000]]
    table = pa.table({"a": rows})
    failing = [2**62 in row for row in rows]
    for call, function in [
        ("[x * 2 FOR x IN a]", lambda row: [x * 2 for x in row]),
        ("list_filter(a, x -> x * 2 > 2)", lambda row: [x for x in row if x > 1]),
    ]:
        wanted = [
            None if fails else function(row) for row, fails in zip(rows, failing, strict=True)
        ]
        for select, on_error in (f"TRY({call})", "raise"), (call, "report"):
            program = jf.TransformProgram(table.schema, select, threads=threads, on_error=on_error)
            result = program.run(table)[0].combine_chunks()
            assert result.to_pylist() == wanted
            assert len(result.values) == sum(len(row) for row in wanted if row)
        with pytest.raises(jf.Error) as caught:
            run(call, table, threads=threads)
        assert (caught.value.code, caught.value.row) == ("overflow", failing.index(True))


def test_a_fold_goes_on_beside_rows_that_have_failed(both_tiers):
    random = Random(1)
    rows = drawn(random, lambda: random.choices([1, 2, 2**62], [60, 60, 1])[0], nulls=0.02)
    table = pa.table({"a": rows, "k": [n % 5 for n in range(len(rows))]})
    step = "(s, x, i) -> if(x IS NULL, NULL, (coalesce(s, i) * 3 + x * 2 + k) % 1009)"

    def folded(items, k, state, first):
        for i, x in enumerate(items, first):
            if x == 2**62:
                return None
            state = None if x is None else ((i if state is None else state) * 3 + x * 2 + k) % 1009
        return state

    select = f"TRY(list_reduce(a, {step}, 7)) AS seeded, TRY(list_reduce(a[2:], {step}, 7)) AS rest"
    assert run(select, table) == {
        "seeded": [None if x is None else folded(x, n % 5, 7, 1) for n, x in enumerate(rows)],
        "rest": [None if x is None else folded(x[1:], n % 5, 7, 1) for n, x in enumerate(rows)],
    }


def test_a_loop_inside_another_writes_nothing_to_its_input(compile_mode, tmp_path):
    (tmp_path / "items").write_bytes(np.arange(6, dtype=np.int64).tobytes())
    with (tmp_path / "items").open("rb") as file:
        memory = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
    items = pa.Array.from_buffers(pa.int64(), 6, [None, pa.py_buffer(memory)])
    table = pa.table({"a": pa.ListArray.from_arrays([0, 2, 6], items)})
    select = "[[x + y FOR y IN range(2)] FOR x IN a[:9]] AS r"
    assert run(select, table)["r"] == [[[x, x + 1] for x in row] for row in ([0, 1], [2, 3, 4, 5])]


@pytest.mark.parametrize("target", TARGETS)
@pytest.mark.parametrize("text", [pa.string(), pa.large_string()])
def test_strings_are_found_and_split_at_any_size(text, target, both_tiers):
    random = Random(1)
    words = ["", "a", "b", "aa", "aba", "aca", "abab", "é", "a" * 17, "a" * 16 + "b", "c" * 70]
    rows = drawn(random, lambda: random.choices(words, [9] * 8 + [1] * 3)[0], 400, 0.05)
    keys = random.choices(words, k=len(rows))
    lines = [",".join(x or "" for x in row or [])[:1100] for row in rows]
    lines[1:7] = ["," * 63, "," * 64, "a" * 64, "a" * 63 + ",", "a" * 128 + ",b", "," * 1024]
    lists = layouts.build(random, rows, pa.list_(text), 1)
    table = pa.table({"a": lists, "k": keys, "s": pa.array(lines, text)})
    select = "list_position(a, k) AS own, list_position(a, 'aca') AS same, split(s, ',') AS parts"

    def place(row, key):
        return row.index(key) + 1 if row and key in row else None

    assert run(select, table, target=target) == {
        "own": list(map(place, rows, keys)),
        "same": [place(row, "aca") for row in rows],
        "parts": [line.split(",") for line in lines],
    }


@pytest.mark.parametrize("target", TARGETS)
@pytest.mark.parametrize("type", [pa.int32(), pa.int64()])
def test_functions_on_few_items_agree_with_those_on_many(type, target, both_tiers):
    random = Random(1)
    rows = drawn(random, lambda: random.randrange(-99, 99), 300, nulls=0)
    table = pa.table({"a": layouts.build(random, rows, pa.list_(type), 1)})

    def bits(combine):
        return lambda row: reduce(combine, row) if row else None

    calls = {
        "list_bit_and(a)": bits(int.__and__),
        "list_bit_or(a)": bits(int.__or__),
        "list_bit_xor(a)": bits(int.__xor__),
        "list_min(a)": lambda row: min(row, default=None),
        "list_product(a[:17])": lambda row: math.prod(map(float, row[:17])) if row else None,
        "a || a[2:4]": lambda row: row + row[1:4],
        "list_reverse(a)": lambda row: row[::-1],
        "list_select(a, [2, 9])": lambda row: [[*row, *[None] * 9][i] for i in (1, 8)],
        "list_distinct(a)": lambda row: list(dict.fromkeys(row)),
        "flatten([a[:2], a[3:]])": list,
        "flatten([a[3:], NULL, a[:2], a[:1], []])": lambda row: row[2:] + row[:2] + row[:1],
        "list_inner_product(a, a)": lambda row: sum(x * x for x in row),
        "list_distance(a, list_reverse(a))": lambda row: math.sqrt(
            sum((x - y) ** 2 for x, y in zip(row, row[::-1], strict=True))
        ),
    }
    found = run(", ".join(calls), table, target=target)
    for (call, function), values in zip(calls.items(), found.values(), strict=True):
        assert values == each(rows, function), call
