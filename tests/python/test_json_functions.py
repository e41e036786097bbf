"""The JSON functions, on generated documents and on damaged copies of them."""

import datetime as dt
import json
from decimal import Decimal
from random import Random

import jitform as jf
import pyarrow as pa
import pytest
from oracle import duck
from oracle.documents import document

# fmt: off
PATHS = [
    "$", "", "a", "a b", "a/b", "0", 'q"t', "$.a", "$.a.b", '$."a b"', '$."q\\"t"', "$.é[0]",
    "$[1].a", "$[-1]", "$[#-2][-1]", "$[#]", "$[7]", "/a", "/0", "/0/1", "/a~1b", "/", "/01",
    "$[0]", "/-",
]
# fmt: on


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


def assert_same(table, calls):
    def select(texts):
        return ", ".join(f"({text}) AS c{i}" for i, text in enumerate(texts))

    ours = jf.transform(table, select(calls))
    theirs = duck.query(table, select(calls))
    for i, call in enumerate(calls):
        rows = zip(table.to_pylist(), ours[i].to_pylist(), theirs[i].to_pylist(), strict=True)
        assert [row for row in rows if row[1] != row[2]][:2] == [], call


def test_wildcards_and_lists_of_paths_give_duckdbs_lists():
    random = Random(3)
    table = pa.table({"j": [*(document(random) for _ in range(150)), None]})
    paths = ["$.*", "$[*]", "*", "$[*].a", "$.*[*]", "$[*][-1]", "$..a", "$..*", "$.**.*", "$..[0]"]
    calls = [f"json_extract(j, '{path}')" for path in paths]
    for name in ["extract_string", "value", "type", "array_length", "exists"]:
        calls += [f"json_{name}(j, '$[*]')", f"json_{name}(j, ['a', '$[0]', '/b/1'])"]
    calls += ["json_keys(j)", "json_keys(j, '$[0]')", "json_keys(j, ['a', '$[1]'])", "j -> []"]
    calls += ["[x ->> 'a' FOR x IN json_extract(j, '$[*]')]", "to_json(j -> '$.*')"]
    calls += ["(j -> '$[*]')::VARCHAR", "(j::JSON).a[0]", "(j::JSON)[-1]['a b']"]
    assert_same(table, calls)


def test_keys_under_a_wildcard_and_a_column_of_lists_of_paths():
    table = pa.table({"j": ['[{"a": 1, "b": 2}, 3]', "[]"], "p": [["$[1]", None, "/0/b"], None]})
    result = jf.transform(table, "json_keys(j, '$[*]') AS keys, json_extract(j, p) AS found")
    assert result.to_pydict() == {"keys": [[["a", "b"], []], []], "found": [["3", None, "2"], None]}


def test_pairs_of_documents_give_duckdbs_values():
    random = Random(4)
    columns = {
        name: [document(random, depth) if random.random() < 0.95 else None for _ in range(1500)]
        for name, depth in {"a": 3, "b": 2, "c": 1}.items()
    }
    calls = ["json_contains(a, b)", "json_contains(a, c)", "json_contains(a, a -> 0)"]
    calls += [f"json_contains(a, '{number}')" for number in ("1", "0", "-0", "-1", "17", "1.0")]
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
    calls += [f"to_json([{name}, NULL])" for name in columns]
    calls += [f"row_to_json(struct_pack({', '.join(columns)}))", "array_to_json([[i], NULL, []])"]
    calls += ["to_json(MAP {1.50: [s], 2: NULL})", "to_json((i, s))", "{'a\"': [b]}::JSON"]
    calls += ["json_object('k', if(b, {'j': json('[ 1]'), 's': '[1]'}, NULL))", "day::JSON"]
    calls += [
        "to_json([i, 9223372036854775807, -40])",
        "to_json([(-2147483648)::INT, 7][:len(s) % 3])",
    ]
    calls += ["to_json([1, 2]::FLOAT[2])", "to_json(['1', '[2]']::JSON[])", "typeof(to_json(s))"]
    calls += ["json_array(to_json(s)::VARCHAR, coalesce(to_json(i), '{}'), [to_json(s)][1])"]
    assert_same(pa.table(columns), calls)


def test_a_json_column_is_json_until_it_is_cast():
    texts = pa.array(['{"a":"7"}', "null", None], pa.json_())
    table = pa.table({"j": texts, "s": pa.StructArray.from_arrays([texts], ["f"])})
    select = (
        "to_json(s) AS a, to_json(j::VARCHAR) AS b, j::STRUCT(a INT) AS c, j.a::INT AS d, j::TEXT e"
    )
    result = jf.transform(table, select)
    assert result.to_pydict() == {
        "a": ['{"f":{"a":"7"}}', '{"f":null}', '{"f":null}'],
        "b": [json.dumps('{"a":"7"}'), '"null"', None],
        "c": [{"a": 7}, None, None],
        "d": [7, None, None],
        "e": texts.storage.to_pylist(),
    }
    assert result["e"].type == pa.string()


EVENTS = pa.table(
    {
        "j": [
            '{"y": 7.4, "a": "7", "d": "2024-01-02", "b": true, "l": [1, 2]}',
            '{"y": 12, "b": "false", "l": [3]}',
            '{"y": null}',
            None,
        ],
        "text": ["[1, 2]", '"x"', "7.4", None],
        "n": [7, 13, None, 0],
        "day": [dt.date(2024, 1, 2), None, dt.date(2020, 2, 29), None],
        "l": [[1, 2], [3, None], None, []],
    }
)


def test_json_stays_json_through_choices_lists_structs_and_lambdas():
    values = ["coalesce(j -> 'a', j)", "coalesce(j -> 'z', n)", "if(n > 7, day, j -> 'l')"]
    values += [
        "CASE n WHEN 7 THEN text WHEN 13 THEN j -> 'l' ELSE '{ }' END",
        "nullif(j::JSON, '1')",
    ]
    values += ["[j -> 'y', text]", "greatest(j -> 'y', j -> 'a')", "MAP {'k': j -> 'l'}['k']"]
    values += ["list_concat([j -> 'l'], [text])", "list_sort([j -> 'y', j -> 'a'])"]
    values += ["list_max([j -> 'y', j -> 'a'])", "struct_insert({'n': n}, l := j -> 'l')"]
    values += ["[{'item': x} FOR x IN json_extract(j, '$.*') IF json_type(x) <> 'BOOLEAN']"]
    values += ["list_reduce([json(j), '{\"k\": 1}'], lambda a, b: json_merge_patch(a, b))"]
    values += ["text::JSON", "NULL::JSON", "['1', '[2 ]']::JSON[]", "cast_to_type(text, json(j))"]
    # These are strings again.
    values += ["[j -> 'a']::VARCHAR[]", "{'a': j -> 'a'}::STRUCT(a TEXT)", "upper(j -> 'd')"]
    values += ["array_to_string([j -> 'a'], ',')", "nullif(text, j -> 'y')", "(j -> 'a') || ''"]
    forms = ["to_json({})", "json_object('k', {})", "typeof({})", "({})::VARCHAR"]
    assert_same(EVENTS, [form.format(value) for value in values for form in forms])


def test_json_is_compared_as_duckdb_compares_it():
    others = {"y": ["7", "n", "7.45e0", "12.00", "'7.4'", "text", "NULL", "(j -> 'a')"]}
    others |= {"a": ["7", "'\"7\"'"], "b": ["true"], "d": ["day"], "l": ["l", "[1, 2]"]}
    signs = ["=", "<>", "<", "<=", ">", ">=", "IS DISTINCT FROM", "IS NOT DISTINCT FROM"]
    calls = [f"(j -> '{key}') {sign} {x}" for key in others for x in others[key] for sign in signs]
    calls += ["n BETWEEN (j -> 'a') AND (j -> 'y')", "(j -> 'y') BETWEEN '1' AND 9"]
    calls += ["(j -> 'y') IN (7, 8)", "(j -> 'y') NOT IN ('7.4', '1')", "nullif(j -> 'y', 12)"]
    calls += ["CASE j -> 'y' WHEN 12 THEN 'a' END", "if(j -> 'b', 1, 2)", "NOT (j ->> 'b')"]
    calls += ["(j -> 'd') < TIMESTAMP '2024-01-02'", "(j -> 'd') = TIMESTAMP '2024-01-02'"]
    assert_same(EVENTS, calls)


@pytest.mark.parametrize(
    ("call", "row"), [("coalesce(j -> 'a', 'none')", 1), ("(j -> 'y') = 'a'", 0)]
)
def test_a_string_that_meets_json_must_be_json(call, row):
    with pytest.raises(jf.Error, match=r"the text is not JSON.*use `->>`") as caught:
        jf.transform(EVENTS, call)
    assert (caught.value.expression, caught.value.row) == (call, row)


def test_a_nested_value_stands_for_its_json():
    calls = ["l -> 0", "{'n': n, 'l': l} ->> '$.l[1]'", "json_array_length(l)", "json_pretty(l)"]
    assert_same(EVENTS, [*calls, "json_merge_patch({'n': n}, {'day': day})"])


def test_paths_and_indices_from_a_column(compile_mode):
    random = Random(5)
    paths = [*PATHS, "b", "$.b.a", "/a/b", "/b/0", "a.b", "$.a/b", "$." + "a" * 70, "/a/", "/é"]
    texts = [document(random) for _ in range(60)]
    rows = [(text, path, i % 7 - 3) for i, path in enumerate(paths) for text in texts]
    table = pa.table(dict(zip("jpn", zip(*rows, strict=True), strict=True)))
    select = "json_extract(j, p), json_extract(j, n)"
    found = jf.transform(table, select)
    for i, path in enumerate(paths):
        wanted = duck.query(table[:60], f"json_extract(j, '{path}'), json_extract(j, {i % 7 - 3})")
        assert found[60 * i : 60 * i + 60].columns == wanted.columns, path


@pytest.mark.parametrize(
    "type",
    [pa.json_(), pa.json_(pa.large_string()), pa.json_(pa.string_view())],
    ids=["string", "large", "view"],
)
def test_an_output_can_be_declared_as_json(type):
    outputs = {"a": type, "text": type, "n": type, "items": pa.list_(pa.json_())}
    select = "j -> 'a', text, n, json_extract(j, '$.l[*]')"
    program = jf.load(jf.TransformProgram(EVENTS.schema, select, outputs=outputs).save())
    result = program.run(EVENTS)
    assert result.schema.types == list(outputs.values())
    assert result[:2].to_pydict() == {
        "a": ['"7"', None],
        "text": ["[1, 2]", '"x"'],
        "n": ["7", "13"],
        "items": [["1", "2"], ["3"]],
    }
    again = jf.transform(result, "a, items, {'a': a} AS s, to_json(items), items::TEXT[], a::TEXT")
    assert again.schema.types[:3] == [type, outputs["items"], pa.struct({"a": pa.string()})]
    assert again.schema.types[3:] == [pa.string(), pa.list_(pa.string()), pa.string()]
    assert again[3][0].as_py() == "[1,2]"
    with pytest.raises(jf.Error, match="at row 0: the text is not JSON"):
        jf.TransformProgram(EVENTS.schema, "'x' || n", outputs={"y": type}).run(EVENTS)


@pytest.mark.parametrize(
    ("call", "wanted"),
    [
        (
            """from_json('12345678901234567.89', '"DECIMAL(19, 2)"')""",
            Decimal("12345678901234567.89"),
        ),
        ("""from_json_strict('"+1.0"', '"INTEGER"')""", 1),
        ("""from_json('{"a": 1, "a": 2}', '"MAP(VARCHAR, INTEGER)"')""", None),
        ("""from_json('[[1, 2], [3]]', '["FLOAT[2]"]')""", [[1, 2], None]),
        ("'[1, 2]'::JSON::FLOAT[2]", [1, 2]),
    ],
)
def test_reading_as_a_type_keeps_digits_and_makes_only_sound_values(call, wanted):
    assert jf.transform(pa.table({"unused": [0]}), call)[0].to_pylist() == [wanted]


@pytest.mark.parametrize(
    ("structure", "message"),
    [
        ("j", "must be constant JSON"),
        ("'{a: INT}'", "must be constant JSON"),
        ("'[]'", "an array of one part"),
        ("""'{"a": 1}'""", "a type's name in quotes"),
        ("""'{"a": "INTEGR"}'""", "INTEGR"),
        ("""'{"a": "INT", "A": "INT"}'""", "two fields named"),
        ("'" + "[" * 200 + '"INT"' + "]" * 200 + "'", "may nest at most"),
    ],
    ids=range(7),
)
def test_a_bad_structure_is_refused_at_the_build(structure, message):
    with pytest.raises(jf.Error, match=message):
        jf.infer_schema({"j": pa.string()}, f"from_json(j, {structure})")


def test_a_decimal_below_one_is_written_as_json():
    table = pa.table({"d": pa.array([Decimal("-0.25")], pa.decimal128(20, 20))})
    assert json.loads(jf.transform(table, "to_json(d)")[0][0].as_py()) == -0.25


def test_several_paths_parse_a_document_once():
    select = "j ->> 'a', j -> 'b' ->> 0, json_type(j, p), CASE WHEN json_valid(j) THEN json(j) END"
    select += (
        """, j ->> ['a', 'b'], [x ->> 0 FOR x IN j -> '$.*'], from_json(j, '{"a": ["INT"]}')"""
    )
    select += ", json_keys(j), j::JSON::STRUCT(a INT), (j -> 'c')::INT[]"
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
    with pytest.raises(jf.Error, match="has a wildcard" if "*" in path else "is no JSON path"):
        jf.infer_schema(table.schema, f"j -> ['{path}']" if "*" in path else f"j -> '{path}'")
    with pytest.raises(jf.Error, match="the path is malformed"):
        jf.transform(table, "j -> p")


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
