"""The JSON functions, on generated documents and on damaged copies of them."""

import datetime as dt
import json
from decimal import Decimal
from random import Random

import jitform as jf
import pyarrow as pa
import pytest
from oracle import duck

# fmt: off
KEYS = ['"a"', '"b"', '"a b"', '"a/b"', '"\\u0061"', '"0"', '"q\\"t"', '"é"', '""']
SCALARS = [
    "null", "true", "false", "0", "-0", "-7", "1.50", "-0.0", "1e2", "1E-7", "0.000001", "1e21",
    "123456.789e3", "1e20", "1e400", "18446744073709551615", "18446744073709551616",
    "-9223372036854775809", '""', '"é\\u00e9\\n\\/"', '"\\ud83d\\ude00\\u0000\\u001f"', '"} ]\\\\"',
]
PATHS = [
    "$", "", "a", "a b", "a/b", "0", 'q"t', "$.a", "$.a.b", '$."a b"', '$."q\\"t"', "$.é[0]",
    "$[1].a", "$[-1]", "$[#-2][-1]", "$[#]", "$[7]", "/a", "/0", "/0/1", "/a~1b", "/", "/01",
    "$[0]", "/-",
]
# fmt: on


def document(random, depth=3):
    blank = random.choice(["", "", " ", "\n\t"])
    shape = random.choice(["[]", "{}", None]) if depth else None
    if shape is None:
        return blank + random.choice(SCALARS) + blank
    parts = [document(random, depth - 1) for _ in range(random.randrange(5))]
    if shape == "{}":
        parts = [f"{random.choice(KEYS)}{blank}:{part}" for part in parts]
    return f"{shape[0]}{','.join(parts) or blank}{shape[1]}{blank}"


def test_each_function_gives_duckdbs_values():
    random = Random(1)
    texts = [document(random) for _ in range(150)]
    table = pa.table({"j": [*texts, None], "n": [i % 9 - 4 for i in range(151)]})
    names = ["extract", "extract_string", "value", "type", "array_length", "exists"]
    calls = [f"json_{name}(j, '{path}')" for name in names for path in PATHS]
    calls += ["json(j)", "json_type(j)", "json_array_length(j)", "j -> 1", "j -> 'a' ->> 0"]
    calls += ["json_extract(j, '$[' || n || ']')"]
    # DuckDB forgets to indent a number that is too large for it.
    calls += [r"regexp_replace(json_pretty(j), '\n *(1e400|-?\d{19})', '\1', 'g')"]
    calls += ["json_structure(j)", "j -> 0 -> 'a' -> '$[-1]'"]
    assert_same(table, calls)


def assert_same(table, calls, in_duckdb=None):
    def select(texts):
        return ", ".join(f"({text}) AS c{i}" for i, text in enumerate(texts))

    ours = jf.transform(table, select(calls))
    theirs = duck.query(table, select(in_duckdb or calls))
    for i, call in enumerate(calls):
        rows = zip(table.to_pylist(), ours[i].to_pylist(), theirs[i].to_pylist(), strict=True)
        assert [row for row in rows if row[1] != row[2]][:2] == [], call


def test_wildcards_and_keys_give_duckdbs_lists_as_arrays():
    random = Random(3)
    table = pa.table({"j": [*(document(random) for _ in range(150)), None]})
    paths = ["$.*", "$[*]", "*", "$[*].a", "$.*[*]", "$[*][-1]", "$..a", "$..*", "$.**.*", "$..[0]"]
    calls = [f"json_matches(j, '{path}')" for path in paths]
    lists = [f"json_extract(j, '{path}')" for path in paths]
    calls += ["json_key_array(j)", "json_key_array(j, '$[0]')"]
    lists += ["json_keys(j)", "json_keys(j, '$[0]')"]
    assert_same(table, calls, [f"to_json({text})" for text in lists])


def test_pairs_of_documents_give_duckdbs_values():
    random = Random(4)
    columns = {
        name: [document(random, depth) if random.random() < 0.95 else None for _ in range(1500)]
        for name, depth in {"a": 3, "b": 2, "c": 1}.items()
    }
    calls = ["json_contains(a, b)", "json_contains(a, c)", "json_contains(a, a -> 0)"]
    assert_same(pa.table(columns), [*calls, "json_merge_patch(a, b)", "json_merge_patch(c, a, b)"])


def test_values_are_written_as_duckdb_writes_them():
    columns = {
        "s": ['a "b" \\ / \n\x01é', "", None],
        "i": [-(2**63), 0, None],
        "f": [1e21, -0.0, float("nan")],
        "g": pa.array([0.1, float("-inf"), None], pa.float32()),
        "d": [Decimal("1.50"), Decimal("-100.00"), None],
        "long": [Decimal("12345678901234567890.10"), Decimal(0), None],
        "b": [True, False, None],
        "day": [dt.date(2024, 1, 31), None, None],
        "moment": [dt.datetime(2024, 1, 31, 1, 2, 3, 500_000), None, None],
        "bytes": [b"a\xff", b"", None],
    }
    calls = [f"to_json({name})" for name in columns]
    calls += [f"json_array({', '.join([*columns] * 2)}, NULL)", "json_array()", "json_object()"]
    calls += ["json_quote(s)", "json_object(s, i, 'k', json_array(b), 'k', NULL)"]
    calls += ["json_array('[1]', json('[ 1]'), '[[2]]' -> 0, '[[2]]' ->> 0, json_pretty('1'))"]
    calls += ["json_array(CASE WHEN b THEN to_json(s) END, coalesce(to_json(i), json('{}')))"]
    assert_same(pa.table(columns), calls)


def test_a_decimal_below_one_is_written_as_json():
    table = pa.table({"d": pa.array([Decimal("-0.25")], pa.decimal128(20, 20))})
    assert json.loads(jf.transform(table, "to_json(d)")[0][0].as_py()) == -0.25


def test_several_paths_parse_a_document_once():
    select = "j ->> 'a', j -> 'b' ->> 0, json_type(j, p), CASE WHEN json_valid(j) THEN json(j) END"
    program = jf.TransformProgram({"j": pa.string(), "p": pa.string()}, select, compile="never")
    assert program.explain().count("json_parse(") == 1


def is_json(text):
    def refuse(word):
        raise ValueError(word)

    try:
        # Each pair of a repeated name is kept, and half of a surrogate pair cannot be encoded.
        value = json.loads(text, parse_constant=refuse, object_pairs_hook=list)
        json.dumps(value, ensure_ascii=False).encode()
    except ValueError:
        return False
    return True


def test_damage_anywhere_is_found_whatever_the_path():
    random = Random(2)
    texts = ["", " ", "1 2", "1,2", "1],[2", "[1,]", "NaN", "01", "1.", "-", "tru", "nulll", '"a']
    texts += ['["a":1]', '{"a":"b":1}', "[" * 300, '[1"a"]']
    for _ in range(4000):
        text = document(random, 2)
        at = random.randrange(len(text))
        texts.append(text[:at] + random.choice(["", *'[]{},:"\\1ex. \n']) + text[at + 1 :])
    select = "json_valid(j), TRY(json_exists(j, '$[-1].a')) IS NOT NULL, TRY(json(j)) IS NOT NULL"
    wanted = [is_json(text) for text in texts]
    for column in jf.transform(pa.table({"j": texts}), select).columns:
        rows = zip(texts, column.to_pylist(), wanted, strict=True)
        assert [text for text, found, right in rows if found != right][:5] == []


def test_depth_has_a_limit():
    table = pa.table({"j": ["[" * n + "1" + "]" * n for n in (256, 257, 100_000)]})
    assert jf.transform(table, "json_valid(j)")[0].to_pylist() == [True, False, False]
    with pytest.raises(jf.Error, match="nests more than 256 deep") as caught:
        jf.transform(table, "j ->> 0")
    assert (caught.value.code, caught.value.row) == ("invalid_value", 1)


@pytest.mark.parametrize("path", ["$.", "$a", "$[a]", '$."a', "$[#1]", "$.*", "$[*]", "*"])
def test_a_bad_path_is_refused_at_the_build_or_in_its_row(path):
    table = pa.table({"j": ["{}"], "p": [path]})
    with pytest.raises(jf.Error, match="is no JSON path"):
        jf.infer_schema(table.schema, f"j -> '{path}'")
    with pytest.raises(jf.Error, match="the path is malformed"):
        jf.transform(table, "j -> (p)")


def test_arrows_bind_tighter_than_comparisons():
    table = pa.table({"j": ['{"a": {"b": "x"}}', '{"a": 1}']})
    select = "j -> 'a' = '1' OR 'x' = j -> 'a' ->> 'b' AND j ->> 'c' IS NULL"
    assert jf.transform(table, select)[0].to_pylist() == [True, True]


def test_a_long_document_counts_toward_the_memory_limit():
    table = pa.table({"j": [json.dumps(list(range(100_000)))]})
    assert jf.transform(table, "j ->> -1")[0].to_pylist() == ["99999"]
    with pytest.raises(jf.Error) as caught:
        jf.transform(table, "j ->> -1", limits={"run_bytes": 1 << 20})
    assert caught.value.code == "limit"
