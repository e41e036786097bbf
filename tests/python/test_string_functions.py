"""Hashes, encodings, graphemes, similarities and paths, on input that is made to suit each."""

import base64
import hashlib
import unicodedata
from random import Random

import jitform as jf
import pyarrow as pa
import pytest
from oracle import duck

ROWS = 300


def strings(seed, pieces, most):
    random = Random(seed)
    return ["".join(random.choices(pieces, k=random.randrange(most + 1))) for _ in range(ROWS)]


def assert_as_in_duckdb(table, calls):
    select = ", ".join(f"TRY({call}) AS c{i}" for i, call in enumerate(calls))
    ours, theirs = jf.transform(table, select), duck.query(table, select)
    for i, call in enumerate(calls):
        assert ours[i].type == theirs[i].type, call
        rows = zip(table.to_pylist(), ours[i].to_pylist(), theirs[i].to_pylist(), strict=True)
        assert [row for row in rows if row[1] != row[2]][:3] == [], call


@pytest.mark.parametrize("most", [6, 90])
def test_distances_and_similarities(most):
    table = pa.table({"a": strings(1, "abcé", most), "b": strings(2, "abcd", most)})
    names = "levenshtein damerau_levenshtein hamming jaccard jaro_similarity"
    calls = [f"{name}(a, b)" for name in [*names.split(), "jaro_winkler_similarity"]]
    assert_as_in_duckdb(table, [*calls, "jaro_winkler_similarity(a, b, 0.71)"])


MARKED = ["a", "e", "é", "\u0301", "\u0323", "\u212b", "한", "\u1112", "\u1161", "\u11ab", "ো"]


def test_graphemes():
    random = Random(3)
    pieces = [*MARKED, "🇫", "🇷", "👩", "\u200d", "🏽", "\n", "b", "c"]
    counts = {name: [random.randint(-7, 7) for _ in range(ROWS)] for name in "mn"}
    calls = ["length_grapheme(s)", "reverse(s)", "left_grapheme(s, n)", "right_grapheme(s, n)"]
    calls += ["substring_grapheme(s, m)", "substring_grapheme(s, m, abs(n))", "strip_accents(s)"]
    calls += ["substring_grapheme(s, length_grapheme(s) + 1, n)"]
    assert_as_in_duckdb(pa.table({"s": strings(4, pieces, 6), **counts}), calls)


def test_nfc_is_pythons_also_across_the_batches_of_a_long_string():
    texts = [*strings(5, [*MARKED, "\0", "ে", "া"], 600), "a" + "\u0301\u0323" * 300]
    found = jf.transform(pa.table({"s": texts}), "nfc_normalize(s)")[0].to_pylist()
    assert found == [unicodedata.normalize("NFC", text) for text in texts]


def test_an_endless_run_of_marks_is_invalid():
    with pytest.raises(jf.Error, match="more than 65536 combining marks"):
        jf.transform(pa.table({"s": ["a" + "\u0301" * 65537]}), "nfc_normalize(s)")


def test_paths():
    names = ["system", "both_slash", "forward_slash", "backslash", "other"]
    table = pa.table({"s": strings(6, "ab/\\.", 6), "o": names * (ROWS // len(names))})
    calls = [f"parse_{part}(s, o)" for part in ("dirname", "dirpath", "filename")]
    assert_as_in_duckdb(table, [*calls, "parse_filename(s, true)", "parse_filename(s, true, o)"])


def test_decoding_and_sizes():
    table = pa.table(
        {
            "digits": strings(7, "0101aFg", 18),
            "url": strings(8, ["%", "%41", "%c3", "%A9", "+", "4", "é", "%00"], 5),
            "size": strings(9, ["1", "25", ".", "e2", " ", "-", "kB", "MiB", " bytes", "t"], 4),
            "n": [(-3) ** (i % 40) + i for i in range(ROWS)],
        }
    )
    calls = ["unhex(digits)", "unbin(digits)", "url_decode(url)", "parse_formatted_bytes(size)"]
    calls += ["format_bytes(n)", "formatReadableDecimalSize(n)", "to_base(n, 36, 3)", "hex(n)"]
    assert_as_in_duckdb(table, calls)


def test_digests_and_base64_of_each_length():
    values = [Random(size).randbytes(size) for size in [*range(140), 200_000]]
    select = "md5(b), sha1(b), sha256(b), to_base64(b), from_base64(to_base64(b)), hash(b)"
    table = pa.table({"b": values})
    found = [column.to_pylist() for column in jf.transform(table, select).columns]
    for name, digests in zip(["md5", "sha1", "sha256"], found, strict=False):
        assert digests == [hashlib.new(name, value).hexdigest() for value in values]
    assert found[3:5] == [[base64.b64encode(value).decode() for value in values], values]
    assert found[5] == duck.query(table, "hash(b)")[0].to_pylist()


def test_a_digest_as_a_number_is_taken_only_for_its_remainder():
    table = pa.table({"s": [*strings(1, "abé", 9), None], "n": [7, -10, 2**63 - 1] * 100 + [1]})
    wanted = [
        int.from_bytes(hashlib.md5(row["s"].encode()).digest(), "little") % abs(row["n"])
        for row in table[:-1].to_pylist()
    ]
    assert jf.transform(table, "md5_number(s) % n")[0].to_pylist() == [*wanted, None]
    with pytest.raises(jf.Error, match="can have 39 digits"):
        jf.transform(table, "md5_number(s)")


def test_bad_bytes_are_replaced_or_ignored_on_request():
    table = pa.table({"b": [b"a\xffb", b"\xe2\x82", "é€".encode(), b"\xc3" * 20 + b"z", None]})
    mended = jf.transform(table, "decode(b, 'replace'), decode(b, 'ignore')")
    assert mended[0].to_pylist() == ["a?b", "??", "é€", "?" * 20 + "z", None]
    assert mended[1].to_pylist() == ["ab", "", "é€", "z", None]


def test_base64_is_padded_only_at_its_end():
    table = pa.table({"s": ["YQ", "Y===", "====", "YQ=a", "YQ==YQ==", "YQ-_", "YQ=="]})
    assert jf.transform(table, "TRY(from_base64(s))")[0].to_pylist() == [None] * 6 + [b"a"]


def test_a_time_is_hashed_in_the_type_that_duckdb_reads_it_as():
    types = [pa.time32("s"), pa.time32("ms"), pa.time64("ns"), pa.date32()]
    for unit in ("s", "ms", "us", "ns"):
        types += [pa.timestamp(unit), pa.timestamp(unit, "Asia/Tokyo"), pa.duration(unit)]
    table = pa.table({f"t{i}": pa.array([0, 1, 86399, None], t) for i, t in enumerate(types)})
    assert_as_in_duckdb(table, [f"hash({name})" for name in table.column_names])


@pytest.mark.parametrize("name", ["levenshtein", "damerau_levenshtein", "jaro_similarity"])
def test_a_timeout_ends_one_long_comparison(name):
    program = jf.TransformProgram({"a": pa.string(), "b": pa.string()}, f"{name}(a, b)")
    with pytest.raises(jf.Error) as caught:
        program.run(pa.table({"a": ["a" * 10**6], "b": ["b" * 10**6]}), jf.RunOptions(timeout=0.02))
    assert caught.value.code == "cancelled"


def test_these_are_saved_in_version_4_and_no_earlier():
    calls = ["hash(s, n)", "md5(s)", "printf('%5d%.1f', n, n / 2)", "parse_filename(s)"]
    table = pa.table({"s": ["a/é", None], "n": [-1, 2]})
    for call in calls:
        program = jf.TransformProgram(table.schema, call, compile="never")
        assert jf.load(program.save()).run(table)[0] == program.run(table)[0]
        with pytest.raises(jf.Error, match="needs version 4"):
            program.save(version=3)
