"""Strings that are made, compared or copied many rows at a time, against the same row by row."""

import random
import re

import jitform as jf
import numpy as np
import pyarrow as pa
import pytest
from oracle.layouts import PLACES, build, placed

pytestmark = pytest.mark.usefixtures("both_tiers")
LAYOUTS = [pa.string(), pa.large_string(), pa.string_view()]
MAPPED = {
    "lower(s)": lambda s: "".join(c.lower()[0] for c in s),
    "translate(replace(upper(s), ' ', '_'), 'AB_A', 'ba-x')": lambda s: s.upper().translate(
        str.maketrans("AB _", "ba--")
    ),
}


def drawn(letters, rows, longest, seed=1):
    draw = random.Random(seed)
    pool = ["".join(draw.choices(letters, k=draw.randint(0, longest))) for _ in range(300)]
    return draw.choices(pool, k=rows)


def with_nulls(values):
    return [None if i % 7 == 3 else x for i, x in enumerate(values)]


def run(select, column, where=None, **options):
    batch = pa.record_batch({"s": column})
    result = jf.TransformProgram(batch.schema, select, where, **options).run(batch)
    result.validate(full=True)
    return [each.to_pylist() for each in result.columns]


def as_python(functions, values):
    return [[None if s is None else function(s) for s in values] for function in functions]


def test_a_map_of_characters_is_planned_for_whole_buffers():
    def mapped(select, type=LAYOUTS[0], where=None):
        program = jf.TransformProgram(pa.schema({"s": type}), select, where, compile="never")
        return program.explain().count("on many rows' bytes at once")

    assert mapped(", ".join(MAPPED)) == 2
    assert mapped("lower(s), lower(s) LIKE '%a%'") == 1
    others = "replace(s, 'ab', 'cd'), replace(s, 'a', ''), translate(s, 'ab', 'c'), lower(trim(s))"
    assert (
        mapped(others) == mapped("lower(s)", LAYOUTS[2]) == mapped("lower(s)", where="s > 'a'") == 0
    )


@pytest.mark.parametrize("threads", [1, 2])
@pytest.mark.parametrize("type", LAYOUTS[:2], ids=str)
def test_mapped_columns(type, threads):
    plain = drawn("aAbBzZ _", 30_000, 90)
    program = jf.TransformProgram(pa.schema({"s": type}), ", ".join(MAPPED), threads=threads)
    for values, column in [
        (plain, None),
        (with_nulls(drawn("aB éÉжЖ語𐐀", 3000, 40)), None),
        (["", "aB" * 40_000, "", "É" * 9000, None], None),
        (["", None], None),
        ([], None),
        # One character grows by a byte and another shrinks by one.
        ([*plain, "\u023a", "\u212b", "\u0250", "\u0131"], None),
        # Bytes lie under the nulls, and the buffers touch unreadable pages.
        (some := with_nulls(plain[:200]), build(random.Random(1), some, type, offset=5)),
        (plain[:200], build(random.Random(2), plain[:200], type, offset=3)),
    ]:
        column = pa.array(["Skipped", *values], type)[1:] if column is None else column
        result = program.run(pa.record_batch({"s": column}))
        wanted = as_python(MAPPED.values(), values)
        assert [each.to_pylist() for each in result.columns] == wanted
        if values:
            assert result[0].buffers()[2].size == len("".join(filter(None, wanted[0])).encode())


def test_a_character_that_is_split_between_rows_is_not_mapped():
    rows = [b"A\xc3", b"\x89B", "É".encode(), b"\xd0", b"", b"\x96"]
    batch = pa.record_batch({"s": pa.array(rows).view(pa.string())})
    (found,) = jf.TransformProgram(batch.schema, "lower(s)").run(batch).columns
    assert found.view(pa.binary()).to_pylist() == [b"a\xc3", b"\x89b", "é".encode(), *rows[3:]]


def test_a_mapped_column_meets_limits_and_failures_as_others_do():
    column = pa.array(["Ab" * 500] * 3000 + ["x"])
    with pytest.raises(jf.Error, match="run_bytes"):
        run("lower(s)", column, limits=jf.Limits(run_bytes=2_000_000))
    assert run("lower(s)", column, limits=jf.Limits(run_bytes=3_500_000))[0][-2] == "ab" * 500
    with pytest.raises(jf.Error) as raised:
        run("lower(s), CAST(replace(s, 'Ab', '0') AS INT)", column)
    assert raised.value.row == 3000


@pytest.mark.parametrize("threads", [1, 2])
def test_long_rows_at_the_start_do_not_make_a_result_hold_more_than_it_needs(threads):
    batch = pa.record_batch({"s": ["ab" * 250] * 4096 + [""] * 500_000})
    program = jf.TransformProgram(
        batch.schema, "reverse(s)", threads=threads, limits={"run_bytes": 16 << 20}, compile="never"
    )
    usage = jf.RunUsage()
    result = program.run(batch, jf.RunOptions(usage=usage))
    assert result[0][4095:4097].to_pylist() == ["ba" * 250, ""]
    assert usage.result_bytes < 2 * result.nbytes
    assert usage.peak_bytes < 64 << 20


def test_offsets_out_of_order_are_not_handed_on():
    offsets = pa.py_buffer(np.array([0, 4, 2, 6], np.int32))
    column = pa.Array.from_buffers(pa.string(), 3, [None, offsets, pa.py_buffer(b"ABCDEF")])
    # Row by row, a function takes such a row as empty.
    assert run("lower(s)", column) == [["abcd", "", "cdef"]]


def test_a_long_output_is_written_past_the_cache():
    column = pa.array(drawn("aAbB", 300, 900) * 70)
    assert column.nbytes > 8 << 20
    wanted = pa.array([s.lower() for s in column[:300].to_pylist()] * 70)
    batch = pa.record_batch({"s": column})
    program = jf.TransformProgram(batch.schema, "lower(s), lower(s || '')", threads=2)
    assert all(each.equals(wanted) for each in program.run(batch).columns)


@pytest.mark.parametrize("threads", [1, 2])
@pytest.mark.parametrize("type", [LAYOUTS[0], LAYOUTS[2]], ids=str)
def test_made_text_whose_rows_change_on_the_way(type, threads):
    """Longer rows outgrow what was guessed, and some are not made but taken from the input."""
    values = drawn("ab", 12_000, 6) + with_nulls(drawn("abc", 9000, 150)) + drawn("ac", 5000, 20)
    values[14_000] = "b" * 2000
    for select, function in {
        "s || '.'": lambda s: s + ".",
        "replace(s, 'abc', '<->!')": lambda s: s.replace("abc", "<->!"),
        "CASE WHEN s LIKE 'c%' THEN s ELSE reverse(s) END": lambda s: (
            s if s[:1] == "c" else s[::-1]
        ),
        "substr(s, 2)": lambda s: s[1:],
    }.items():
        assert run(select, pa.array(values, type), threads=threads) == as_python([function], values)


@pytest.mark.parametrize("type", LAYOUTS, ids=str)
def test_tests_that_a_rows_first_bytes_decide(type):
    word = "abcdéfgh\0jklmnopqr"
    tests = {
        "'abcd' <> s": lambda s: s != "abcd",
        "s IN ('', 'a', 'abc')": ("", "a", "abc").__contains__,
    }
    sizes = (0, 1, 4, 7, 8, 11, 15) if type != LAYOUTS[2] else (0, 3, 4, 7, 11)
    for part in (word[:size].replace("\0", "i") for size in sizes):
        tests[f"s = '{part}'"] = part.__eq__
        if type != LAYOUTS[2] or len(part) <= 4:
            tests[f"starts_with(s, '{part}')"] = lambda s, part=part: s.startswith(part)
    starts = [each[:size] for each in (word, word.replace("\0", "i")) for size in range(19)]
    values = starts + [s[:-1] + "x" for s in starts] + [s + "\0" for s in starts]
    values = random.Random(1).sample(values * 4, 4 * len(values))
    program = jf.TransformProgram(pa.schema({"s": type}), ", ".join(tests))
    assert "text_head const" in program.explain(source=True)
    for seed, some in enumerate([values, with_nulls(values), values[:64], [""] * 128, ["a"]] * 2):
        column = build(random.Random(seed), some, type, offset=seed)
        result = program.run(pa.record_batch({"s": column}))
        assert [each.to_pylist() for each in result.columns] == as_python(tests.values(), some)


@pytest.mark.parametrize("place", PLACES[:2])
def test_long_rows_are_searched_by_spans(place):
    sizes = [*range(60, 70), *range(118, 130), *range(248, 264), 511, 512, 513, 1000]
    values = [
        "." * before + part + "." * after
        for before in sizes
        for part in ("error", "eXror", "errorerror", "erro")
        for after in (0, 1, 200)
    ] + drawn("ero", 100, 700)
    whole = pa.array(values)
    _, offsets, data = whole.buffers()
    column = pa.Array.from_buffers(pa.string(), len(values), [None, offsets, placed(data, place)])
    uses = {
        "strpos(s, 'error')": lambda s: s.find("error") + 1,
        "strpos(s, '.........erro')": lambda s: s.find(".........erro") + 1,
        "replace(s, 'error', 'warning')": lambda s: s.replace("error", "warning"),
        "replace(s, 'rer', '')": lambda s: s.replace("rer", ""),
        "translate(s, 'er.r', 'E')": lambda s: s.translate(str.maketrans("e", "E", "r.")),
    }
    assert run(", ".join(uses), column) == as_python(uses.values(), values)


@pytest.mark.parametrize("size", [64, 65, 77, 200])
def test_a_long_part_is_found_after_near_misses(size):
    part = ("abcab" * 40)[: size - 1] + "z"
    pieces = ["", ".", "." * 70, part, part[:-1], part[:-1] + "y", part[:64], part[1:]]
    values = [a + b + c for a in pieces for b in pieces for c in pieces]
    assert run(f"strpos(s, '{part}')", pa.array(values)) == [[s.find(part) + 1 for s in values]]


@pytest.mark.parametrize("pattern", ["%ab_a%", "%a_%bé_ba%", "_%abba%_", "%_%", "a_%b", "%__ab"])
def test_like_with_wildcards_on_long_rows(pattern):
    values = with_nulls(drawn("abé" + "." * 5, 600, 300))
    fits = re.compile(pattern.replace("_", ".").replace("%", ".*")).fullmatch
    wanted = as_python([lambda s: fits(s) is not None], values)
    assert run(f"s LIKE '{pattern}'", pa.array(values)) == wanted


@pytest.mark.parametrize("type", LAYOUTS, ids=str)
def test_a_filter_copies_strings_at_any_density(type):
    for longest in (6, 30, 150):
        values = with_nulls(drawn("ab", 9000, longest))
        for start in ("", "a", "abab", "ababab"):
            batch = pa.record_batch({"s": pa.array(values, type), "n": range(len(values))})[3:]
            where = "n BETWEEN 4000 AND 8500 AND $all OR starts_with(s, $start)"
            program = jf.TransformProgram(
                batch.schema,
                "s",
                where,
                scalars={"all": pa.bool_(), "start": pa.string()},
                compile="never",
            )
            for is_all in (False, True):
                wanted = [
                    s
                    for n, s in enumerate(values)
                    if n >= 3
                    and ((is_all and 4000 <= n <= 8500) or (s is not None and s.startswith(start)))
                ]
                assert program.run(batch, all=is_all, start=start)[0].to_pylist() == wanted


@pytest.mark.parametrize("type", LAYOUTS, ids=str)
def test_a_case_of_a_few_short_keys_compares_in_a_kernel_of_its_own(type):
    labels = {"": "none", "ab": "x" * 70, "abababababab": None, "é": "e"}
    arms = " ".join(f"WHEN '{k}' THEN " + (f"'{v}'" if v else "NULL") for k, v in labels.items())
    select = f"CASE s {arms} ELSE s || '!' END"
    values = with_nulls([*labels, "abababababa", "ababababababa", "a", "ab\0"] * 40)
    program = jf.TransformProgram(pa.schema({"s": type}), select)
    assert "text_head const" in program.explain(source=True)
    result = program.run(pa.record_batch({"s": build(random.Random(1), values, type, offset=2)}))
    assert [result[0].to_pylist()] == as_python([lambda s: labels.get(s, s + "!")], values)
