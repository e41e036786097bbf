"""What the oracle does not draw of lists, structs and maps: failures, limits, scalars and sizes."""

import math
import pickle
from datetime import datetime
from random import Random

import jitform as jf
import numpy as np
import pyarrow as pa
import pytest
from oracle import layouts

INTEGERS = pa.list_(pa.int64())


def column(select, where=None, /, **columns):
    table = pa.table(columns)
    result = jf.TransformProgram(table.schema, select, where).run(table)
    result.validate(full=True)
    return result[0].to_pylist()


def failure(select, **columns):
    with pytest.raises(jf.Error) as caught:
        column(select, **columns)
    return caught.value


def test_only_an_item_that_counts_can_fail_its_row(both_tiers):
    huge = 2**62
    items = pa.array([huge, 1, huge, 2, huge, 3, huge])
    hidden = pa.array([False, False, True, False, False, False])
    lists = pa.ListArray.from_arrays([0, 1, 2, 3, 4, 6, 7], items, mask=hidden)
    doubled = "list_transform(a, lambda x: x * 2)"
    assert column(doubled, a=lists[1:4]) == [[2], None, [4]]
    error = failure(doubled, a=lists[1:])
    assert (error.code, error.row) == ("overflow", 3)
    assert "a[i] * 2" in str(error)
    assert column(f"TRY({doubled})", a=lists[3:]) == [[4], None, None]
    assert column("list_transform(a, x -> TRY(x * 2))", a=lists[4:5]) == [[None, 6]]
    assert column(f"if(len(a) = 1, NULL, {doubled})", "a[1] < 9", a=lists) == [None, None]


def test_what_a_body_captures_fails_only_where_the_body_uses_it(both_tiers):
    select = "list_transform(a, lambda x: if(x > 0, s::INTEGER, 0))"
    assert column(select, a=[[], [0], None, [1]], s=["no", "no", "no", "4"]) == [[], [0], None, [4]]
    assert failure(select, a=[[0], [0, 1]], s=["no", "no"]).row == 1


@pytest.mark.parametrize(
    ("select", "message"),
    [
        ("map(a, a)", "`map(a, a)` at row 1: a map's keys must be distinct"),
        ("list_reduce(a[3:], (x, y) -> x + y)", "at row 0: the list is empty"),
        ("a::BIGINT[1]", "`CAST(a AS int64[1])` at row 1"),
        ("list_distance(a, [1])", "at row 1: the lists differ in length"),
    ],
)
def test_a_failure_inside_a_function_names_that_call(select, message):
    assert message in str(failure(select, a=[[1], [2, 2]]))


@pytest.mark.parametrize("threads", [1, 2])
def test_lists_of_any_length_in_many_rows(threads, compile_mode):
    random = np.random.default_rng(1)
    sizes = random.choice([0, 1, 5, 16, 17, 3000], 30_000, p=[0.2, 0.2, 0.399, 0.1, 0.1, 0.001])
    ends = np.cumsum([0, *sizes], dtype=np.int32)
    items, k = random.integers(0, 100, ends[-1]), random.integers(0, 100, len(sizes))
    table = pa.table({"a": pa.ListArray.from_arrays(ends, items), "k": k})
    select = """[(x + k * i)::VARCHAR FOR x, i IN a] AS texts, list_filter(a, x -> x > k) AS kept,
        list_reduce(a, (s, x) -> s + x * k, 0) AS total"""
    result = jf.TransformProgram(table.schema, select, threads=threads).run(table)
    result.validate(full=True)
    rows = list(zip(table["a"].to_pylist(), k.tolist(), strict=True))
    assert result.to_pydict() == {
        "texts": [[str(x + k * i) for i, x in enumerate(a, 1)] for a, k in rows],
        "kept": [[x for x in a if x > k] for a, k in rows],
        "total": [sum(a) * k for a, k in rows],
    }


@pytest.mark.parametrize("type", [pa.float32(), pa.float64()])
def test_zeros_and_nans_have_one_order_in_short_lists_and_long(type, both_tiers):
    random = Random(1)
    values = [0.0, -0.0, math.nan, math.inf, -math.inf, -1.5, 2.0]
    rows = [random.choices(random.sample(values, 3), k=n % 19 + 1) for n in range(300)]
    table = pa.table({"a": pa.array(rows, pa.list_(type))})
    select = "list_min(a), list_max(a), list_sort(a), list_position(a, a[-1]), list_sum(a)"
    result = jf.TransformProgram(table.schema, select).run(table)

    def key(x):
        return (math.isnan(x), 0 if math.isnan(x) else x)

    for row, found in zip(rows, zip(*result.to_pydict().values(), strict=True), strict=True):
        place = list(map(key, row)).index(key(row[-1])) + 1
        wanted = (min(row, key=key), max(row, key=key), sorted(row, key=key), place, sum(row, 0.0))
        assert repr(found) == repr(wanted)


def test_a_sum_of_the_largest_integers_is_exact(both_tiers):
    rows = [[2**63 - 1] * 16, [-(2**63)] * 15, [2**63 - 1] * 40]
    assert column("list_sum(a)", a=rows) == [sum(row) for row in rows]
    assert column("list_sum(a)", a=pa.array([[2**64 - 1] * 9], pa.list_(pa.uint64()))) == [
        9 * 2**64 - 9
    ]


def test_a_sum_of_integers_takes_what_integers_do(both_tiers):
    rows = [[7, 0], [-7], [2**63 - 1] * 5]
    select = "[s // 2, s & 5, s | 8, xor(s, -1), ~s, s >> 1, abs(s) << 3, s // 0]"
    assert column(f"[{select} FOR s IN [list_sum(a)]][1]", a=rows) == [
        [abs(s) // 2 * (s // abs(s)), s & 5, s | 8, ~s, ~s, s >> 1, abs(s) << 3, None]
        for s in map(sum, rows)
    ]
    shown = column("printf('%d ', list_sum(a)) || format('{}', list_sum(a) + 1)", a=rows)
    assert shown == [f"{s} {s + 1}" for s in map(sum, rows)]
    assert (
        failure("(list_sum(a) << 126) | (1::UBIGINT + 0::BIGINT << 125)", a=[[1]]).code
        == "overflow"
    )
    for decimal in "list_sum(a::DECIMAL(9, 0)[])", "list_sum(a) + a[1]::DECIMAL(9, 0)":
        assert failure(f"({decimal}) // 2", a=[[1]]).code == "type"


def test_a_cast_to_a_fixed_size_checks_the_length_of_any_list(both_tiers):
    rows = [["a", None], None, ["b"]]
    assert column("TRY_CAST(a AS VARCHAR[2])", a=rows) == [["a", None], None, None]
    assert "at row 2: the length of the list is not 2" in str(failure("a::VARCHAR[2]", a=rows))
    assert column("TRY([a]::VARCHAR[1][])", a=rows) == [None, [None], [["b"]]]
    assert column("s::VARCHAR[2]", s=["[a, b]"]) == [["a", "b"]]


def test_times_and_intervals_have_a_mean():
    def shown(items):
        return column(f"list_avg([{items}, NULL])::VARCHAR", n=[1])[0]

    assert shown("DATE '2020-01-01', DATE '2020-01-02'") == "2020-01-01 12:00:00"
    assert shown("TIME '01:00:00.000002', TIME '02:00', TIME '02:00'") == "01:40:00.000001"
    assert shown("TIME '01:00', TIME '02:00:00.000001'") == "01:30:00"
    assert shown("TIMESTAMPTZ '1959-01-01', TIMESTAMPTZ '1959-01-02'") == "1959-01-01 12:00:00+00"
    assert shown("to_months(5), to_days(-n), to_days(0)") == "1 month 20 days -08:00:00"
    assert shown("to_hours(47), to_hours(n)") == "24:00:00"
    late = datetime(9999, 1, 1)
    assert column("list_avg(a)", a=[[late] * 99, [], None]) == [late, None, None]


def test_equal_items_have_no_skewness():
    assert repr(column("list_skewness(a)", a=[[5, 5, 5], [5, 5]])) == "[nan, None]"
    tenths = [[0.1] * 3, [0.1] * 6]  # Their mean is not 0.1.
    assert repr(column("list_skewness(a)", a=tenths)) == "[nan, nan]"
    assert column("[list_kurtosis(a), list_kurtosis_pop(a)]", a=tenths) == [[None, None]] * 2


def test_a_whole_decimal_is_not_divided_as_an_integer():
    for decimal in "list_sum(a) * 2.", "list_sum([3::DECIMAL(5, 0), a[1]])":
        assert failure(f"({decimal}) // 4", a=[[7]]).code == "type"


def test_a_dict_is_a_map_where_a_struct_will_not_do():
    table = pa.table({"k": ["b", "z"], "n": [2, 3]})

    def found(select, value):
        return jf.transform(table, select, d=value)[0].to_pylist()

    assert found("$d[k]", {"a": 1, "b": 2.5}) == [2.5, None]
    assert found("k IN $d", {}) == [False, False]
    assert found("$d[k]", {f"k{n}": n for n in range(20_000)} | {"z": -1}) == [None, -1]
    assert found("$d[n]", {2: "two"}) == ["two", None]
    assert found("$d.a + n", {"a": 1, "b": "x"}) == [3, 4]
    with pytest.raises(jf.Error, match="id you mean"):
        found("$d.limt", {"limit": 1})


def test_a_fixed_size_list_of_anything_is_a_list(both_tiers):
    rows = [["a", None], None, ["c", "d"]] * 30
    pairs = layouts.build(Random(1), rows, pa.list_(pa.string(), 2), offset=5)
    wanted = [row and [x and x.upper() for x in reversed(row)] for row in rows]
    assert column("[upper(x) FOR x IN list_reverse(a)]", a=pairs) == wanted
    assert column("'d' IN a", a=pairs) == [row and "d" in row for row in rows]


def test_lists_maps_and_structs_can_be_scalars(both_tiers):
    table = pa.table({"k": ["k7", "none", None, "k999"]})
    scalars = {
        "codes": pa.map_(pa.string(), pa.int64()),
        "allowed": pa.list_(pa.string()),
        "rule": pa.struct({"add": INTEGERS}),
    }
    select = "$codes[k] + $rule.add[-1] AS code, k IN $allowed AS ok"
    program = jf.TransformProgram(table.schema, select, scalars=scalars)
    given = {
        "codes": {f"k{n}": n for n in range(1000)},
        "allowed": ["none"],
        "rule": {"add": [1, 2]},
    }
    wanted = {"code": [9, None, None, 1001], "ok": [False, True, None, False]}
    assert program.run(table, **given).to_pydict() == wanted
    fixed = program.with_scalars(**given)
    assert fixed.run(table).to_pydict() == wanted
    assert jf.load(fixed.save()).run(table).to_pydict() == wanted


def test_a_program_with_lambdas_is_saved_for_version_4_alone():
    table = pa.table({"a": [[1, 2], None], "s": [{"x": 1}, {"x": 2}]})
    program = jf.TransformProgram(table.schema, "[{'v': x + s.x} FOR x IN a] AS r")
    wanted = [[{"v": 2}, {"v": 3}], None]
    assert pickle.loads(pickle.dumps(program)).run(table)["r"].to_pylist() == wanted
    for select in ["a[1]", "if(s.x > 1, s, NULL)", "coalesce(a, a)"]:
        with pytest.raises(jf.Error, match="version 3 cannot express"):
            jf.TransformProgram(table.schema, select).save(3)
    old = jf.load(jf.TransformProgram(table.schema, "a, a IS NULL AS n, s.x").save(3))
    assert old.run(table).to_pylist()[1] == {"a": None, "n": True, "x": 2}


def test_the_builder_takes_lambdas_and_counts_from_zero():
    def select(c):
        return {
            "scaled": jf.list_transform(c.a, lambda x, i: x * i + c.k),
            "odd": jf.list_filter(c.a, lambda x: x % 2 == 1),
            "digits": jf.list_reduce(c.a, lambda n, x: n * 10 + x, 9),
            "parts": {"first": c.a[0], "last": c.a[-1], "at": c.a[c.k], "inner": c.a[1:-1]},
        }

    assert jf.transform(pa.table({"a": [[1, 2, 3]], "k": [1]}), select).to_pylist() == [
        {
            "scaled": [2, 5, 10],
            "odd": [1, 3],
            "digits": 9123,
            "parts": {"first": 1, "last": 3, "at": 2, "inner": [2]},
        }
    ]


def test_a_parameter_has_no_meaning_outside_its_lambda():
    def select(c):
        leaked = []
        jf.list_transform(c.a, lambda x: leaked.append(x) or x)
        return {"x": leaked[0]}

    with pytest.raises(jf.Error, match="used outside that lambda"):
        jf.TransformProgram({"a": INTEGERS}, select)


def test_each_item_has_its_own_random_number(both_tiers):
    table = pa.table({"n": [3] * 50})
    program = jf.TransformProgram(
        table.schema, "flatten([[random() FOR y IN range(n)] FOR x IN range(n)])"
    )
    drawn = program.run(table, jf.RunOptions(seed=1))[0].combine_chunks().flatten().to_pylist()
    assert len(set(drawn)) == 450
    assert 0.4 < sum(drawn) / 450 < 0.6


def test_a_struct_shares_the_columns_that_it_is_made_of():
    table = pa.table({"n": [1, 2, None], "a": [["x"], None, []], "s": [{"f": 1.5}, None, {"f": 2}]})
    select = "{'n': n, 'twice': 2 * n, 'a': a, 'f': s.f}"
    made = jf.TransformProgram(table.schema, select).run(table)[0].chunk(0)
    assert made.field("n").buffers()[1].address == table["n"].chunk(0).buffers()[1].address
    assert made.to_pylist()[:2] == [
        {"n": 1, "twice": 2, "a": ["x"], "f": 1.5},
        {"n": 2, "twice": 4, "a": None, "f": None},
    ]
    assert column(select, "n > 1", **table.to_pydict()) == made.to_pylist()[1:2]


def test_a_vector_is_a_list_where_only_that_has_a_meaning():
    vector = pa.array([[1, 2], None], pa.list_(pa.int32(), 2))
    assert column("{'e': e, 'both': e || e, 'text': e::VARCHAR}", e=vector) == [
        {"e": [1, 2], "both": [1, 2, 1, 2], "text": "[1, 2]"},
        {"e": None, "both": None, "text": None},
    ]


def test_a_vector_is_hashed_and_compared_in_a_struct_as_a_whole():
    vector = pa.array([[1, 2], [1, 3]], pa.list_(pa.int32(), 2))
    assert column("hash(e, {'v': e})", e=vector) == column("hash(e, {'v': e})", e=[[1, 2], [1, 3]])
    assert column("{'v': e} = {'v': [1, 2]}", e=vector) == [True, False]


def test_intervals_and_uuids_can_be_items(both_tiers):
    spans = "[to_days(n), INTERVAL 1 MONTH, NULL]"
    ids = "[md5(n::VARCHAR)::UUID, '00000000-0000-0000-0000-000000000001'::UUID]"
    select = f"""{{'has': INTERVAL 30 DAY IN {spans}, 'most': list_max({spans})::VARCHAR,
        'least': list_sort({ids})[1]::VARCHAR LIKE '%01', 'distinct': list_unique({spans})}}"""
    assert column(select, n=[30, 45]) == [
        {"has": True, "most": "30 days", "least": True, "distinct": 1},
        {"has": True, "most": "45 days", "least": True, "distinct": 2},
    ]


def test_fields_without_names_get_some_in_an_output():
    assert column("list_zip(a, ['x'])", a=[[1]]) == [[{"v1": 1, "v2": "x"}]]


@pytest.mark.parametrize(
    "select",
    [
        "range(2000000000)",
        "range(n)",
        "len(list_resize([1], n))",
        "repeat(['some text'], n)",
        "[[x + y FOR y IN range(n // 10000)] FOR x IN range(n // 10000)]",
        "range(-9223372036854775808, 9223372036854775807)",
    ],
)
def test_items_count_toward_the_limit(select, compile_mode):
    table = pa.table({"n": [2_000_000_000]})
    program = jf.TransformProgram(table.schema, select, limits={"run_bytes": 1 << 24})
    with pytest.raises(jf.Error) as caught:
        program.run(table)
    assert (caught.value.code, caught.value.limit) == ("limit", "run_bytes")


def test_a_vast_list_that_no_row_takes_is_not_made(compile_mode):
    assert column("if(n < 9, range(n), [])", n=[2, 2**40]) == [[0, 1], []]
    assert column("if(n > 9, range(2000000000), [n])", n=[2]) == [[2]]


@pytest.mark.parametrize(
    "select",
    [
        "[" * 100 + "n" + "]" * 100,
        "NULL::INTEGER" + "[]" * 100,
        "n AS s0, " + ", ".join(f"{{'a': s{i}, 'b': s{i}}} AS s{i + 1}" for i in range(30)),
    ],
    ids=["deep value", "deep type", "doubling"],
)
def test_the_size_of_a_type_is_limited(select):
    assert failure(select, n=[1]).code == "limit"


def test_a_long_fold_can_be_stopped():
    table = pa.table({"n": [30_000]})
    select = "list_reduce(range(n), (a, x) -> list_reduce(range(n), (b, y) -> xor(b, y), a))"
    program = jf.TransformProgram(table.schema, select, limits={"run_bytes": 1 << 40})
    with pytest.raises(jf.Error) as caught:
        program.run(table, jf.RunOptions(timeout=0.05))
    assert caught.value.code == "cancelled"


def test_offsets_at_any_depth_are_validated():
    offsets = np.array([0, 2, 1, 3], np.int32)
    good = pa.py_buffer(np.array([0, 1, 2, 3], np.int32))
    inner = pa.Array.from_buffers(
        INTEGERS, 3, [None, pa.py_buffer(offsets)], children=[pa.array([1, 2, 3])]
    )
    outer = pa.Array.from_buffers(pa.list_(INTEGERS), 3, [None, good], children=[inner])
    batch = pa.record_batch({"a": outer})
    program = jf.TransformProgram(batch.schema, "a[1][1]")
    with pytest.raises(jf.Error, match="offset") as caught:
        program.run(batch, jf.RunOptions(validation="contents"))
    assert caught.value.code == "spec"


def test_a_list_and_a_tensor_convert(both_tiers):
    rows = pa.array([[1.0, 2.0], [3.0], [4.0, None], None])
    assert column("TRY(a::DOUBLE[2] * 2)", a=rows) == [[2, 4], None, None, None]
    assert "the length of the list is not 2" in str(failure("a::DOUBLE[2]", a=rows))
    assert column("array_inner_product([x, 1, x]::FLOAT[3], [1, 2, 3]::FLOAT[3])", x=[2]) == [10]


def test_a_null_in_a_tensor_fails_only_its_row(both_tiers):
    rows = pa.array([[1, 2], None, [3, None], [5, 6]], pa.list_(pa.float32(), 2))
    error = failure("a * 2", a=rows)
    assert (error.code, error.row) == ("invalid_value", 2)
    assert column("TRY(a * 2)", a=rows) == [[2, 4], None, None, [10, 12]]
    assert column(
        "TRY(array_inner_product(s.a, s.a))", s=pa.StructArray.from_arrays([rows], ["a"])
    ) == [5, None, None, 61]
    assert column("a + 1", "k <> 2", a=rows, k=range(4)) == [[2, 3], None, [6, 7]]
    assert column("list_sum(a)", a=rows) == [3, None, 3, 11]


def test_a_row_that_fails_in_a_lambda_can_be_reported(compile_mode):
    table = pa.table({"a": [["1"], ["2", "x"], ["3", "4"]]})
    select = "[{'n': x::INTEGER, 's': x} FOR x IN a] AS r"
    result = jf.TransformProgram(table.schema, select, on_error="report").run(table)
    result.validate(full=True)
    assert [row and [x["n"] for x in row] for row in result["r"].to_pylist()] == [[1], None, [3, 4]]
    assert result["row_error"].is_valid().to_pylist() == [False, True, False]


def test_a_udf_can_be_called_in_a_lambda():
    source = "__device__ void f(int64_t* out, int64_t x) { *out = 100 / x; }"
    share = jf.Function("share", [pa.int64()], pa.int64(), source)
    table = pa.table({"a": [[4, 0, None], []], "k": [5, 0]})
    select = "[if(x <> 0, share(x) + share(k), -1) FOR x IN a]"
    result = jf.TransformProgram(table.schema, select, functions=[share]).run(table)
    assert result[0].to_pylist() == [[45, -1, -1], []]
