"""The quick ways through text, numbers and times, at the sizes where one gives way to another."""

import base64
import datetime as dt
import hashlib
import math
import platform
import random
import struct
import uuid
from decimal import ROUND_HALF_UP, Decimal

import duckdb
import jitform as jf
import numpy as np
import pyarrow as pa
import pytest

pytestmark = pytest.mark.usefixtures("both_tiers")
SIZES = [*range(10), 15, 16, 17, 31, 32, 33, *range(54, 70), 119, 120, 127, 128, 129, 255, 257, 600]


def drawn(*alphabets, each=6):
    draw = random.Random(1)
    return [
        "".join(draw.choices(letters, k=size))
        for letters in alphabets
        for size in SIZES
        for _ in range(each)
    ]


def columns(table, expressions):
    select = ", ".join(f"{each} AS c{i}" for i, each in enumerate(expressions))
    result = jf.TransformProgram(table.schema, select).run(table)
    return [column.to_pylist() for column in result.columns]


def assert_as_duckdb(table, expressions):
    theirs = duckdb.from_arrow(table).select(", ".join(expressions)).to_arrow_table()
    rows = table.to_pylist()
    for each, ours, wanted in zip(expressions, columns(table, expressions), theirs, strict=True):
        pairs = zip(rows, ours, wanted.to_pylist(), strict=True)
        assert [(each, row, a, b) for row, a, b in pairs if a != b][:1] == []


def test_patterns_with_code_of_their_own_match_as_re2_does():
    texts = drawn("ab", "aab. /1@", "aaaaaaaé語😀 /.k\n", "abK\u212a\u017f ")
    assert_as_duckdb(
        pa.table({"s": [*texts, None, "ab" * 40_000 + "1"]}),
        [
            r"regexp_matches(s, '\d\s*$|^b{2,3}\.')",
            r"regexp_full_match(s, '(?:a|b+|.)*b')",
            r"regexp_matches(s, '\bka?s', 'i')",
            r"regexp_matches(s, '(1@@|/[.1]a\d)')",
            r"regexp_matches(s, 'kkss|bbbbb', 'i')",
            *(rf"regexp_extract(s, '([^/ ]+)/(.*?)(é|\.)(.)?', {n})" for n in (0, 4, 1, 2, 5)),
            *(rf"regexp_extract(s, '((a+b)+?)(\B.)', {n})" for n in (0, 3, 2)),
            r"regexp_extract(s, '((?:a+\.?)+)b$', 1)",
            r"regexp_replace(s, '(a)(b?)|\s*', '[\2\1]', 'g')",
            r"regexp_replace(s, '[^a]', '', 'g') || regexp_replace(s, '[a ]+', '_', 'g')",
            r"regexp_replace(s, '[b-k]', '-', 'gi')",
            r"regexp_replace(s, '^.{2}([^a]*)a.*$', '\1')",
        ],
    )


def test_a_pattern_of_bytes_splits_no_character():
    wanted = {
        r"regexp_extract(s, '\C\C')": "aé",
        r"regexp_extract(s, 'a\C(\C\C)', 1)": "€",
        r"regexp_replace(s, '\C$', '')": "aé€",
        r"regexp_replace(s, '\C', '<\0>', 'g')": "<a><é><€>",
        r"regexp_extract_all(s, '\C')": ["a", "é", "€"],
        r"regexp_split_to_array(s, 'a\C')": ["", "€"],
        r"regexp_extract(s, '\C' || left(s, 0) || '\C')": "aé",
        r"regexp_full_match(s, '\C{6}')": True,
    }
    result = jf.transform(pa.table({"s": ["aé€"]}), ", ".join(wanted))
    assert [column[0].as_py() for column in result.columns] == list(wanted.values())


def test_a_pattern_as_a_parameter_gives_what_the_literal_does():
    table = pa.table({"s": drawn("ab%_", "aabé")})
    for use, patterns in {
        "s LIKE {}": ["", "%", "ab", "a%", "%b", "%ab%", "a%b%%a", "%a_b%", "_%é_", "%a" * 12]
        + [f"%{'aaabaabaaaéaabaaa'[:n]}%" for n in (1, 5, 9, 15, 16)],
        "regexp_matches(s, {})": [
            *["^a+b?[^a]*$", "(%_)+?b$", "^$", "é[ab]{3}.$", "b_*%$", "^(a*)b"],
            *["aaabb|b[%_]ab", "(?i)BBBB|", "b(%|_|é)", "b(ab|_%)bb"],
        ],
        "regexp_extract(s, {}, 1)": ["(a+)b", r"\B(.)"],
    }.items():
        program = jf.TransformProgram(table.schema, use.format("$p"), scalars={"p": pa.string()})
        for pattern in patterns:
            wanted = duckdb.from_arrow(table).select(use.format(f"'{pattern}'")).fetchall()
            assert program.run(table, p=pattern)[0].to_pylist() == [x for (x,) in wanted], pattern


@pytest.mark.parametrize("layout", [pa.string(), pa.string_view()], ids=str)
def test_slices_searches_and_made_text_cross_a_chunks_edge(layout):
    texts = drawn(
        "aB/", "aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaB/", "    a", "aBéЖ語 /", "a\u0131ɐẞⱥ𐐀\uff41\u3000"
    )
    assert_as_duckdb(
        pa.table({"s": pa.array([None, *texts], layout)}),
        [
            *["lower(s)", "upper(s)", "length(s)", "trim(s)", "trim(s, 'a é')", "s || '-' || s"],
            *["left(s, 63)", "right(s, 5)", "substr(s, 3, 60)", "lpad(s, 33, '0')"],
            *(f"split_part(s, '/', {place})" for place in (1, 3, 30, -1, -3)),
            *["strpos(s, 'B/')", "contains(s, 'aaaaaaB/')", "translate(s, 'aB/a', 'xy')"],
            *["replace(s, '/', '|')", "replace(s, 'aa', '<->')", "replace(s, 'a', '')"],
            *["hex(s)", "base64(encode(s))", "url_encode(s)", "url_decode(url_encode(s) || '%2')"],
            *["reverse(s)", "parse_filename(s)", "repeat(s, 3)"],
        ],
    )


def test_each_character_of_two_bytes_changes_case_at_any_place_in_a_chunk():
    letters = list(map(chr, range(0x80, 0x800)))
    texts = [f"{'aZ' * 32:.{57 + i % 9}}{c}я{c}Ⓐ" for i, c in enumerate(letters)] + letters
    texts += ["".join(letters[i : i + 40]) for i in range(0, len(letters), 7)]
    assert_as_duckdb(pa.table({"s": texts}), ["lower(s)", "upper(s)"])


@pytest.mark.parametrize("start", ["", "İı"], ids=["same sizes", "other sizes"])
def test_every_longer_character_changes_case_as_in_duckdb(start):
    letters = [chr(code) for code in range(0x800, 0x20000) if not 0xD800 <= code < 0xE000]
    texts = [
        start + "A" * (i % 7) + "".join(letters[i : i + 32]) for i in range(0, len(letters), 32)
    ]
    assert_as_duckdb(pa.table({"s": texts}), ["lower(s)", "upper(s)"])


def test_utf8_is_checked_as_python_does_it():
    seconds = [0x7F, 0x80, 0x8F, 0x90, 0x9F, 0xA0, 0xBF, 0xC0]
    blobs = [
        b"a" * (60 + (lead + more) % 5) + bytes([lead, second, 0x80, 0xBF, 0x80][: 1 + more]) + end
        for lead in range(0x7F, 0x100)
        for second in seconds
        for more in range(5)
        for end in (b"", b"a")
    ]
    wanted = [x.decode() if x.decode(errors="ignore").encode() == x else None for x in blobs]
    assert columns(pa.table({"b": blobs}), ["TRY(decode(b))"]) == [wanted]


def test_distances_in_one_word_and_beyond():
    texts = [s for s in drawn("ab", "abcdefgh", each=8) if len(s) < 130]
    table = pa.table({"a": texts * 2, "b": texts[1:] + texts[::-1] + texts[:1]})
    assert_as_duckdb(
        table,
        [
            *["levenshtein(a, b)", "jaro_winkler_similarity(a, b)", "jaccard(a || 'x', b || 'a')"],
            "hamming(a || b || 'x', b || 'a' || a)",
        ],
    )


def test_digests_of_a_batch_are_ready_for_whatever_reads_them():
    texts = [None, *("é" * (n // 2) + "x" * (n % 2) for n in [*range(140), *range(495, 512)])]
    random.Random(1).shuffle(texts)

    def digests(name, twice=False):
        def of(s):
            return hashlib.new(name, s.encode()).hexdigest()

        return [None if s is None else of(of(s)[:7] if twice else s) for s in texts]

    found = columns(
        pa.table({"s": texts}), ["md5(s)", "sha1(s)", "sha256(s)", "md5(left(md5(s), 7))"]
    )
    assert found == [digests("md5"), digests("sha1"), digests("sha256"), digests("md5", True)]


def test_floats_are_printed_as_python_does():
    draw = random.Random(1)
    values = [0.0, -0.0, 0.125, 0.375, 2.5, -0.001, 1e22, 5e-324, math.inf]
    for edge in [*(2.0**n for n in range(-16, 56)), *(10.0**n for n in range(-6, 18))]:
        values += [edge, math.nextafter(edge, 0), math.nextafter(edge, math.inf)]
    for _ in range(3000):
        x = draw.uniform(-1, 1) * 10 ** draw.randint(-5, 17)
        values += [x, round(x, draw.randint(0, 8)), struct.unpack("f", struct.pack("f", x))[0]]
    found = columns(pa.table({"x": values}), ["x::TEXT", "printf('%.2f', x)", "printf('%.15f', x)"])
    assert found == [[form.format(x) for x in values] for form in ("{!r}", "{:.2f}", "{:.15f}")]


def test_plain_numbers_of_every_length_are_read_exactly():
    draw = random.Random(1)
    texts = ["9007199254740993", "9007199254740995", "16777217", "0.0", "-0", "0" * 31 + "7", "5."]
    texts += [str(2**63 + n) for n in (-1, 0)] + [str(-(2**63) - n) for n in (0, 1)]
    for _ in range(4000):
        digits = "0" * draw.choice([0, 0, 12]) + str(draw.randrange(10 ** draw.randint(1, 21)))
        at = draw.randint(0, 2 * len(digits))
        point = "." if at < len(digits) else ""
        texts.append(draw.choice(["", "-"]) + digits[:at] + point + digits[at:])
    table = pa.table({"s": [*texts, "", "-", ".", "-.", "1.2.3", "1-", "1:", "/1", "--1"]})
    kinds = ["DOUBLE", "FLOAT", "BIGINT", "DECIMAL(18, 4)"]
    doubles, floats, integers, decimals = columns(table, [f"TRY_CAST(s AS {k})" for k in kinds])

    def rounded(s, unit, least, end):
        x = Decimal(s).quantize(Decimal(unit), ROUND_HALF_UP)
        return x if least <= x < end else None

    def is_nearest(x, s):
        others = (np.nextafter(np.float32(x), np.float32(side)) for side in (-np.inf, np.inf))
        return all(
            abs(Decimal(x) - Decimal(s)) <= abs(Decimal(float(y)) - Decimal(s)) for y in others
        )

    bad = [None] * 9
    assert list(map(repr, doubles)) == list(map(repr, [*map(float, texts), *bad]))
    assert all(map(is_nearest, floats, texts))
    assert floats[len(texts) :] == bad
    assert integers == [rounded(s, 1, -(2**63), 2**63) for s in texts] + bad
    most = Decimal(10**14)
    assert decimals == [rounded(s, "1e-4", Decimal("1e-4") - most, most) for s in texts] + bad


def test_floats_with_an_exponent_are_read_as_python_does():
    draw = random.Random(1)
    texts = [
        f"{draw.uniform(-9, 9) * 10.0 ** draw.randint(-30, 25):.{draw.randint(0, 19)}e}"
        for _ in range(3000)
    ]
    texts += ["0e+18", "-0.0E-05", "1.e+02", "9e+18", "9.9e+19"]
    bad = ["e+01", "-e+01", "1e,01", "1e/01", "1e+0x", "1e+:1", "1..e+01"]
    (found,) = columns(pa.table({"s": texts + bad}), ["TRY_CAST(s AS DOUBLE)"])
    assert list(map(repr, found)) == list(map(repr, [*map(float, texts), *[None] * len(bad)]))


def test_codes_are_read_back_and_any_other_byte_is_refused():
    draw = random.Random(1)

    def and_damaged(texts, others):
        places = [draw.randrange(len(s)) for s in texts]
        pairs = zip(texts, places, strict=True)
        return pa.table({"s": texts + [s[:i] + draw.choice(others) + s[i + 1 :] for s, i in pairs]})

    blobs = [draw.randbytes(size) for size in range(1, 150)]
    table = and_damaged([base64.b64encode(x).decode() for x in blobs], "*,.:@[`{")
    assert columns(table, ["TRY(from_base64(s))"]) == [blobs + [None] * len(blobs)]
    ids = [str(uuid.UUID(bytes=draw.randbytes(16))) for _ in range(200)]
    table = and_damaged(ids + [s.upper() for s in ids], "/:@G`g\x10")
    assert columns(table, ["TRY_CAST(s AS UUID)::TEXT"]) == [ids * 2 + [None] * 400]


@pytest.mark.parametrize(
    "target", ["cpu", *(["cpu:x86-64"] if platform.machine() == "x86_64" else [])]
)
def test_base64_of_every_length(target):
    blobs = [random.Random(size).randbytes(size) for size in range(150)]
    table = pa.table({"b": blobs})
    (found,) = jf.TransformProgram(table.schema, "base64(b)", target=target).run(table).columns
    assert found.to_pylist() == [base64.b64encode(x).decode() for x in blobs]


@pytest.mark.parametrize("unit", ["s", "ms", "us", "ns"])
def test_parts_of_the_clock_on_both_sides_of_each_step(unit):
    second = 1000 ** ["s", "ms", "us", "ns"].index(unit)
    days = [0, -1, 19_000, *((2**63 - 1) // (86_400 * second) * sign - sign for sign in (1, -1))]
    days = days[:3] if second < 10**6 else days
    ticks = [
        (86_400 * day + at) * second + near
        for day in days
        for at in [*range(0, 86_400, 60), *range(86_340, 86_400)]
        for near in (-1, 0)
    ]
    table = pa.table({"t": pa.array(ticks, pa.timestamp(unit))})
    assert columns(table, ["hour(t)", "minute(t)", "second(t)"]) == [
        [x // (second * step) % count for x in ticks]
        for step, count in [(3600, 24), (60, 60), (1, 60)]
    ]


def test_a_product_with_a_constant_overflows_just_past_its_bounds():
    for factor in (1, 7, 2**40):
        most, least = (2**63 - 1) // factor, -(2**63 // factor)
        values = [x for x in (least - 1, least, most, most + 1) if -(2**63) <= x < 2**63]
        wanted = [x * factor if least <= x <= most else None for x in values]
        uses = [f"TRY(x * {factor})", f"TRY({factor} * x)"]
        assert columns(pa.table({"x": values * 32}), uses) == [wanted * 32] * 2


def test_integers_of_every_length_are_printed():
    values = [sign * (10**n + k) for n in range(19) for k in (-1, 0, 1) for sign in (1, -1)]
    values += [2**63 - 1, -(2**63)]
    found = columns(pa.table({"x": values}), ["x::TEXT", "hex(x)", "bin(x)", "printf('%.9x', x)"])
    assert found[0] == list(map(str, values))
    assert found[1:] == [[format(x % 2**64, form) for x in values] for form in ("X", "b", "09x")]


FORMATS = ["%Y-%m-%d %H:%M:%S", "%d/%b/%Y:%I %p", "%a %y%j %M.%f", "%-d %B %Y, %-H", "%m%d"]


def moments():
    draw = random.Random(1)
    first = dt.datetime(1, 1, 1)
    edges = [dt.datetime(y, m, d) for y in (999, 1000, 1900, 2000) for m, d in ((1, 1), (2, 28))]
    return [dt.datetime.max, dt.datetime(2000, 2, 29), *edges] + [
        first + dt.timedelta(draw.randrange(3_652_000), draw.randrange(86_400), micros)
        for micros in [0, 500_000, 120, 999_999] * 100
    ]


def test_formats_with_code_of_their_own_are_written_as_duckdb_does():
    uses = [f"strftime(t, '{form}')" for form in FORMATS]
    assert_as_duckdb(pa.table({"t": moments()}), [*uses, "t::TEXT", "t::DATE::TEXT"])


def test_a_time_that_leaves_its_usual_layout_is_still_read_by_the_rules():
    draw = random.Random(1)

    def varied(s):
        at = draw.randrange(len(s))
        return s[:at] + draw.choice(["", " ", "  ", "0", "3", "9", ":", "/", "x"]) + s[at + 1 :]

    times = pa.table({"t": moments()})
    written = columns(times, [f"strftime(t, '{form}')" for form in FORMATS])
    table = pa.table({f"s{i}": texts + list(map(varied, texts)) for i, texts in enumerate(written)})
    # The interpreter, which is compared, has only the general reader; so has text after a blank.
    uses = [f"try_strptime(s{i}, '{form}')::TEXT" for i, form in enumerate(FORMATS)]
    casts = [
        f"TRY_CAST({blank} || {s} AS TIMESTAMPTZ)::TEXT"
        for s in ("s0", "left(s0, 10)", "s0 || '.25+01:30'")
        for blank in ("''", "' '")
    ]
    found = columns(table, uses + casts)
    assert found[0][: len(times)] == written[0]
    assert found[len(uses) :: 2] == found[len(uses) + 1 :: 2]
