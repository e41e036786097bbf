"""Select lists that people write for DuckDB give its names and its values."""

import itertools

import duckdb
import jitform as jf
import pyarrow as pa
import pytest

SMALL = [1, 2, None]
A, B, AB = zip(*itertools.product(SMALL, repeat=3), strict=True)
TABLE = pa.table(
    {
        "a": A,
        "b": B,
        "ab": AB,
        "r": [{"x": x, "inner": {"y": 5}} for x in A],
        "s": ["abc", "a'b", None] * 9,
    }
)


def duckdb_result(select, where="true", table=TABLE, parameters=None):
    with duckdb.connect() as connection:
        connection.register("t", table)
        query = f"SELECT {select} FROM t WHERE {where}"
        return connection.execute(query, parameters).to_arrow_table()


def values(result):
    return [column.to_pylist() for column in result.columns]


@pytest.mark.parametrize(
    "select",
    [
        "t.a, T.r.x, t.r.inner.y, t.s.upper() AS u, t.* EXCLUDE (t.a, r, s)",
        "r.*, t.*",
        'r.* EXCLUDE ("inner") REPLACE (r.x + 1 AS x)',
        '* EXCLUDE r REPLACE (a + 1 AS b) RENAME (a AS "First", s AS text)',
        "* RENAME ab AS q",
        "COLUMNS('b') + 1",
        "COLUMNS('^a') * COLUMNS('^a') - b",
        "COLUMNS(* EXCLUDE (r, s) RENAME (a AS z))",
        "coalesce(COLUMNS(['a', 'b']), 0)",
        r"""COLUMNS('^(a)(.*)') AS "\2_\1", COLUMNS('^a') + 1 AS '\0_next'""",
        "greatest(*COLUMNS('^a')) AS top, concat('<', *COLUMNS('b'), '>') AS joined",
        "COLUMNS(lambda name: name LIKE '%b' AND len(name) < 9) * 2",
        "COLUMNS(c -> c IN ['s', 'a'] OR (to_json(c) ->> '$') = 'b')",
        "[*COLUMNS('^a')] AS l, struct_pack(*COLUMNS('b')) AS p, least(UNPACK(COLUMNS('b'))) AS x",
        "* LIKE 'a%'",
        "* EXCLUDE (a) NOT ILIKE 'R'",
        "* SIMILAR TO '.b'",
        "* SIMILAR TO 'b'",
        "* NOT SIMILAR TO 'b|r'",
        "unnest(r), main.abs(a) AS size",
    ],
)
def test_several_columns_and_qualified_names(select):
    ours, theirs = jf.transform(TABLE, select), duckdb_result(select)
    assert ours.column_names == theirs.column_names
    assert values(ours) == values(theirs)


def test_a_pattern_that_names_no_column_is_an_error():
    with pytest.raises(jf.Error, match="no column's name matches"):
        jf.transform(TABLE, "a, * LIKE 'z%'")


def test_a_star_reaches_into_inner_structs():
    assert jf.transform(TABLE.slice(0, 1), "t.r.inner.*").to_pydict() == {"y": [5]}


def test_a_filter_with_columns_holds_for_each():
    where = "COLUMNS('b') > 1"
    assert values(jf.transform(TABLE, "*", where)) == values(duckdb_result("*", where))


def test_an_item_that_is_read_again_reads_the_same():
    select = "COLUMNS('^a')::decimal128(9, 1) + ?, ?, "
    select += "typeof(COLUMNS('^s')::dictionary<values=string, indices=int8>>'a')"
    result = jf.transform(TABLE.slice(1, 1), select, first=10, second=20)
    assert values(result) == [[11], [12], [20], ["BOOLEAN"]]


@pytest.mark.parametrize(
    "select",
    [
        ", ".join(f"(a, b) {test} (ab, 1)" for test in ["=", "==", "<>", "<", "<=", ">", ">="]),
        "(a, b) IS DISTINCT FROM (b, ab), (a, b) IS NOT DISTINCT FROM (1, NULL)",
        "(a, s) IN ((1, 'abc'), (2, NULL)), (a, b) NOT IN ((ab, ab), (1, 2))",
        "(a, b) BETWEEN (1, 2) AND (2, ab), ROW(a) = ROW(b), (a, (b, ab)) < (b, (ab, a))",
        "NOT (a, b) = (1, 1) AND (a + 1, -1) < (3, 0)",
        "s SIMILAR TO 'a.c', s NOT SIMILAR TO 'a%', s ~ 'b', s !~ 'a.*', s ~~~ 'a?c'",
        "s = $$a'b$$, $x$a$$b$x$, $_1$$_1$ || $$\\n--$$",
        "(a + 2)::INT!::INT, 2 + 3! = 120",
        "round_even(n := 0, x := a + 0.5), regexp_replace(s, '.', 'x', options => 'g')",
        "CASE WHEN a > 5 THEN error('too large: ' || a) ELSE a END, coalesce(0, error('no'))",
        "(a % 2)::TEXT AND b > 1, NOT (b > 1)::TEXT, CASE WHEN (a % 2)::TEXT THEN 1 END",
        "round(a * 1.255, 1 + 1), r[lower('X')], list_sort([a, b], concat('de', 'sc'))",
        """from_json(to_json([a]), json_structure('[0.5]')), ('[' || a || ', 2]')::FLOAT[2]""",
        "strftime(DATE '2024-02-03', NULL), strptime(s, NULL)",
        "switch(a, MAP {1: 'x', 2: 'y'}, 'z'), switch(s, MAP {'abc': 1, '': 2})",
        "concat_ws(s, NULL, a, s), concat_ws('--', '', NULL, ''), concat_ws(',', NULL, NULL)",
    ],
)
def test_expressions(select):
    assert values(jf.transform(TABLE, select)) == values(duckdb_result(select))


def test_glob(target):
    marks = "ab*?[]!-\\"
    patterns = ["".join(p) for n in range(4) for p in itertools.product(marks, repeat=n)]
    patterns += ["[a-b]*", "[!a-a]b", "*[]-a]", "[a-]]", "*a*b", "a*?a", "[a-b-!]", "??", "*\\*"]
    texts = ["", "a", "b", "]", "-", "*", "\\", "ab", "aab", "aba", "é"]
    pairs = list(itertools.product(texts, patterns))
    pairs = pairs if target.name == "cpu" else pairs[::17]
    table = pa.table(dict(zip("sp", zip(*pairs, strict=True), strict=True)))
    result = target.program(table.schema, "s GLOB p").run(table)
    assert values(result) == values(duckdb_result("s GLOB p", table=table))


def test_parameters_by_position_are_the_scalars_in_order():
    for select, where in [("a + ?, ?", "b > ?"), ("a + $1, ?2", "b > $3")]:
        ours = jf.transform(TABLE, select, where, k=10, name="x", least=1)
        assert values(ours) == values(duckdb_result(select, where, parameters=[10, "x", 1]))


def test_typeof_names_each_type_as_duckdb_reads_it():
    types = [
        *map(pa.type_for_alias, ["bool", "int8", "uint64", "float", "large_string", "binary"]),
        *map(pa.timestamp, ["s", "ms", "us", "ns"]),
        *[pa.timestamp("ns", "UTC"), pa.date64(), pa.time32("s"), pa.time64("ns")],
        *[pa.duration("s"), pa.decimal128(9, 2), pa.dictionary(pa.int8(), pa.string()), pa.null()],
        *[pa.list_(pa.int8()), pa.list_(pa.float32(), 3), pa.map_(pa.string(), pa.int32())],
        pa.struct({"x": pa.int32(), 'a "b"': pa.struct({"y": pa.date32()})}),
    ]
    table = pa.table({f"c{i}": pa.nulls(1, type) for i, type in enumerate(types)})
    select = "typeof(COLUMNS(*)), typeof('x'::INTEGER)"
    assert values(jf.transform(table, select)) == values(duckdb_result(select, table=table))


def test_error_fails_in_the_first_row_that_reaches_it(compile_mode):
    select = "if(b = 2, error('b is too large'), b)"
    with pytest.raises(jf.Error, match="b is too large") as caught:
        jf.transform(TABLE, select)
    assert (caught.value.code, caught.value.row) == ("invalid_value", B.index(2))
    assert jf.transform(TABLE, f"TRY({select})")[0].to_pylist() == [{1: 1}.get(b) for b in B]


@pytest.mark.parametrize(
    ("select", "where", "row", "reason"),
    [
        ("if(n > 1, error('too large: ' || n), n)", None, 2, "too large: 2"),
        ("if(n > 1, error(kind || $more), n)", "n <> 2", 3, "y!"),
        ("n", "n < 3 OR error('line' || chr(10) || n)", 3, r"line\x0A3"),
        ("[if(x > 3, error(kind || x), x) FOR x IN range(2 * n + 2)]", None, 2, "x4"),
        ("if(n = 1, error({'l': range(n)}::TEXT), n)", None, 1, "{'l': [0]}"),
        ("error(repeat('é', 5000 + n))", None, 0, "é" * 1000),
        ("error(random()::TEXT)", None, 0, "the expression raised this error"),
    ],
    ids=range(7),
)
def test_error_shows_the_text_of_its_row(select, where, row, reason):
    table = pa.table({"n": range(5), "kind": pa.array(list("xyxyx")).dictionary_encode()})
    with pytest.raises(jf.Error) as caught:
        jf.transform(table, select, where, **({"more": "!"} if "$" in select else {}))
    assert (caught.value.row, caught.value.reason) == (row, reason)
    assert str(caught.value).endswith(f"at row {row}: {reason}")


@pytest.mark.parametrize("type", [pa.string(), pa.large_string(), pa.string_view()], ids=str)
def test_a_constant_string_fills_the_rows_that_are_kept(type):
    texts = ["", "twelve bytes", "thirteen byte", "é" * 5000]
    select = ", ".join(f"'{text}'" for text in texts)
    outputs = {f"c{i}": type for i in range(len(texts))}
    program = jf.TransformProgram({"n": pa.int64()}, select, "n % 2 = 0", outputs=outputs)
    for rows in 0, 1, 1500:
        result = program.run(pa.table({"n": pa.array(range(2 * rows), pa.int64())}))
        result.validate(full=True)
        assert values(result) == [[text] * rows for text in texts]


@pytest.mark.parametrize(
    ("select", "code", "message"),
    [
        ("t.a = u.a", "type", "`u` is no column, and cannot be a second table beside `t`"),
        ("rr.x", "type", "unknown column `rr`"),
        ("s.*", "type", r"`.\*` takes a struct"),
        ("* RENAME (nope AS x)", "type", "unknown column `nope`"),
        ("* EXCLUDE a RENAME a AS x", "syntax", "twice"),
        ("COLUMNS('z')", "type", "stands for no column"),
        ("COLUMNS(c -> a > 1)", "type", "names of columns cannot read an input"),
        ("COLUMNS(lambda c, i: true)", "type", "takes 1 parameter, got 2"),
        ("unnest([a])", "unsupported", "one row of each row"),
        ("round(1.5, 'x'::INTEGER)", "type", "must be an integer literal"),
        ("round(1.5, random()::INTEGER)", "type", "must be an integer literal"),
        ("COLUMNS('(')", "syntax", "regular expression is not valid"),
        ("COLUMNS('a') + COLUMNS('b')", "syntax", "the same columns"),
        ("* REPLACE (COLUMNS('a') AS b)", "syntax", "COLUMNS cannot stand inside"),
        (r"COLUMNS('(a)') AS '\2'", "syntax", "from 0 to 1"),
        ("(a, b) = (1, 2, 3)", "type", "got 2 and 3"),
        ("(a, b) = 1", "type", "struct<int64, int64> cannot be compared with int32"),
        ("round(a, digits := 1)", "type", "`digits` by name. It takes .*places"),
        ("round(x := a, 1)", "syntax", "needs a name too"),
        ("a + ?", "type", "no scalar input number 1"),
        ("$tag$a", "syntax", r"expected a second `\$tag\$`"),
        ("sum(a)", "unsupported", "jitform is row-wise"),
        ("max(a, b)", "unsupported", "row-wise.*use `greatest`"),
    ],
)
def test_refusals(select, code, message):
    with pytest.raises(jf.Error, match=message) as caught:
        jf.infer_schema(TABLE.schema, select)
    assert caught.value.code == code
