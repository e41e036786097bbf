import threading

import jitform as jf
import numpy as np
import pyarrow as pa
import pytest
from oracle.layouts import plain_layouts

X = pa.schema({"x": pa.int64()})


def test_a_udf_takes_an_entry_and_headers_and_may_see_nulls():
    source = """
        #include "fallback.h"
        __device__ void other() {}
        __device__ void fill(optional<int64_t>* out, optional<int64_t> x) {
          *out = x.has_value() ? *x : fallback;
        }"""
    program = jf.TransformProgram(
        X,
        udf=source,
        outputs={"y": pa.int64()},
        entry="fill",
        null_aware=True,
        headers={"fallback.h": "constexpr long fallback = -1;"},
    )
    assert program.run(pa.table({"x": [1, None]})).to_pydict() == {"y": [1, -1]}


def test_user_data_is_a_buffer_or_an_address_and_rows_count_through_a_table():
    source = """
        __device__ void transform(void* weights, cudf::size_type row, int64_t* out, int64_t x) {
          *out = x * static_cast<int64_t*>(weights)[row];
        }"""
    program = jf.TransformProgram(X, udf=source, outputs=X, has_user_data=True)
    table = pa.table({"x": pa.chunked_array([[1, 1], [1]])})
    weights = np.array([10, 20, 30], np.int64)
    for user_data in (weights, weights.ctypes.data):
        assert program.run(table, jf.RunOptions(user_data=user_data))["x"].to_pylist() == [
            10,
            20,
            30,
        ]
    stream = program.run(table.to_reader(), jf.RunOptions(user_data=weights))
    assert stream.read_all()["x"].to_pylist() == [10, 20, 30]
    with pytest.raises(jf.Error, match="counts rows in 32 bits"):
        program.run(table, jf.RunOptions(user_data=weights, first_row=2**31 - 3))


def test_python_runs_while_a_kernel_does():
    # The kernel ends only once Python has answered it, which it cannot do without the GIL.
    source = """
        __device__ void transform(void* flags, cudf::size_type, int64_t* out, int64_t x) {
          auto* flag = static_cast<int64_t volatile*>(flags);
          flag[0] = 1;
          for (int64_t spins = 0; flag[1] == 0 && spins < 100'000'000'000; ++spins) {}
          *out = flag[1];
        }"""
    program = jf.TransformProgram(X, udf=source, outputs=X, has_user_data=True)
    flags = np.zeros(2, np.int64)
    results = []
    options = jf.RunOptions(user_data=flags)
    kernel = threading.Thread(
        target=lambda: results.append(program.run(pa.table({"x": [0]}), options))
    )
    kernel.start()
    while not flags[0] and kernel.is_alive():
        kernel.join(0.001)
    flags[1] = 42
    kernel.join()
    assert results[0]["x"].to_pylist() == [42]


def test_a_named_udf_is_called_from_sql_and_from_a_lambda():
    twice = jf.Function(
        "twice",
        [pa.int64()],
        pa.int64(),
        "__device__ void f(int64_t* y, int64_t x) { *y = 2 * x; }",
    )
    for select in [
        "twice(x) + 1 AS y",
        lambda c: {"y": twice(c.x) + 1},
        lambda c: {"y": jf.call("twice", c.x) + 1},
    ]:
        program = jf.TransformProgram(X, select, functions=[twice])
        assert program.run(pa.table({"x": [4, None]})).to_pydict() == {"y": [9, None]}


def test_a_udf_that_does_not_compile_shows_its_line():
    with pytest.raises(jf.Error, match="nonsense") as caught:
        jf.TransformProgram(X, udf="void f(int64_t* y, int64_t x) { nonsense; }", outputs=X)
    assert caught.value.code == "compile"


@pytest.mark.parametrize(
    "keywords",
    [
        {"udf": "", "select": "x"},
        {"select": "x", "null_aware": True},
        {"udf": "", "outputs": X, "supplied_offsets": ["y"]},
    ],
)
def test_options_that_do_not_go_together_are_refused(keywords):
    with pytest.raises(jf.Error) as caught:
        jf.TransformProgram(X, **keywords)
    assert caught.value.code == "spec"


@pytest.mark.parametrize("turn", range(3))
@pytest.mark.parametrize("plain", [pa.string(), pa.binary()], ids=str)
def test_a_udf_takes_and_gives_text_in_every_layout(plain, turn):
    layouts = plain_layouts(plain)
    given, wanted = layouts[turn], layouts[turn - 1]
    values = ["é@ü", None, "", "longer than the twelve bytes of a view"] * 20
    column = pa.array(values, given)
    encoded = pa.DictionaryArray.from_arrays(pa.array(range(80), pa.uint8()), column)
    batch = pa.record_batch({"a": column, "b": encoded}).slice(3)
    source = """
        __device__ void f(cudf::string_view* x, cudf::string_view* y,
                          cudf::string_view a, cudf::string_view b) {
          *x = a.substr(1);
          *y = b.substr(0, 2);
        }"""
    result = jf.TransformProgram(batch.schema, udf=source, outputs={"x": wanted, "y": given}).run(
        batch
    )
    assert result["x"] == pa.array([value and value[1:] for value in values[3:]], wanted)
    assert result["y"] == pa.array([value and value[:2] for value in values[3:]], given)


def test_a_udf_steps_over_characters_and_knows_the_limits_of_integers():
    source = """
        __device__ void f(int64_t* largest, cudf::string_view s) {
          *largest = INT64_MIN;
          for (cudf::char_utf8 c : s) *largest = max(*largest, int64_t{c});
        }"""
    program = jf.TransformProgram({"s": pa.string()}, udf=source, outputs=X)
    result = program.run(pa.table({"s": ["ab", "a€é", ""]}))
    assert result["x"].to_pylist() == [ord("b"), int.from_bytes("€".encode()), -(2**63)]


def test_a_named_udf_takes_text_that_an_expression_made_and_serves_a_filter():
    source = "__device__ void f(string_view* tail, string_view s) { *tail = s.substr(1); }"
    tail = jf.Function("tail", [pa.string()], pa.string(), source)
    table = pa.table({"s": pa.array(["éa", "b", None, "cd"] * 40).dictionary_encode()})
    select = "upper(tail(s || '!')) AS a, tail(tail('xyz')) || s AS b"
    program = jf.TransformProgram(table.schema, select, "tail(s) <> ''", functions=[tail])
    assert program.run(table).to_pydict() == {"a": ["A!", "D!"] * 40, "b": ["zéa", "zcd"] * 40}


SHARE = jf.Function(
    "share", [pa.int64()], pa.int64(), "__device__ void f(long* out, long n) { *out = 12 / n; }"
)


@pytest.mark.parametrize(
    ("select", "where", "expected"),
    [
        ("if(n > 3, share(n), 0) + if(s LIKE '%b%c', share(n), 0)", None, [0, 6, 4]),
        ("coalesce(CASE WHEN n > 3 THEN share(n) END, if(n > 0, share(n), 0))", None, [0, 3, 4]),
        (" + ".join(f"if(n = {i}, share(n), 0)" for i in range(1, 8)), None, [0, 3, 4]),
        ("if($zero <> 0, share($zero), n)", None, [0, 4, 3]),
        ("if(n <> 0, share(coded), 0)", None, [0, 3, 4]),
        ("share(coded)", "n <> 0", [3, 4]),
    ],
)
def test_a_function_runs_in_no_row_that_does_not_reach_it(select, where, expected):
    n = pa.array([0, 4, 3])
    table = pa.table({"n": n, "coded": n.dictionary_encode(), "s": ["", "abc", "bbc"]})
    program = jf.TransformProgram(
        table, select, where, scalars={"zero": pa.int64()}, functions=[SHARE]
    )
    assert program.run(table, zero=0)[0].to_pylist() == expected


def test_a_call_that_both_arms_of_many_choices_use_is_made_once():
    def build(c):
        x = SHARE(c.n)
        for i in range(20):
            x = jf.call("if", c.n > i, x + 1, x - 1)
        return {"y": jf.call("if", c.n != 0, x, 0)}

    table = pa.table({"n": [0, 4, 12]})
    program = jf.TransformProgram(table, build)
    assert program.explain(source=True).count("status_of") == 1
    assert program.run(table)["y"].to_pylist() == [0, 3 + 4 - 16, 1 + 12 - 8]


def test_a_function_runs_for_no_entry_of_a_dictionary_that_no_row_uses():
    table = pa.table({"coded": pa.array([0, 4, 3]).dictionary_encode()}).slice(1)
    program = jf.TransformProgram(table, "share(coded)", functions=[SHARE])
    assert program.run(table)[0].to_pylist() == [3, 4]
