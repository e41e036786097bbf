"""What an expression or a saved file from anyone can ask for. tests/program/limits_test.cpp has the
programs that are as large as the limits allow."""

import itertools
import json
import pickle

import jitform as jf
import numpy as np
import pyarrow as pa
import pytest

GIB = 2**30
TABLE = pa.table({"a": [1, 2], "b": [3, None], "s": ["ab", "cd"]})
NEXT = jf.Function("f", [pa.int64()], pa.int64(), "void f(int64_t* o, int64_t a) { *o = a + 1; }")


def refusal(setting, action, *arguments, **options):
    with pytest.raises(jf.Error, match=f"limits.{setting}$") as caught:
        action(*arguments, **options)
    assert caught.value.code == "limit"
    return str(caught.value)


@pytest.mark.parametrize("rows", [10, 5000])
@pytest.mark.parametrize("holder", [np.array, lambda rows: pa.array([None, *rows[1:]])])
def test_outputs_fit_the_limit_to_the_byte(target, rows, holder):
    data = pa.record_batch({"a": holder(range(rows))})

    def run(limit):
        limits = {"run_bytes": limit}
        return target.program(data, "a + 1 AS x, a * 2 AS y, a", limits=limits).run(data)

    # On a GPU's way back, the column that is passed through is still the host's own.
    assert run(16 * rows)["y"][rows - 1].as_py() == 2 * (rows - 1)
    assert f"needs more than {16 * rows - 1} bytes" in refusal("run_bytes", run, 16 * rows - 1)


def test_by_default_a_run_may_take_a_gib_and_sixteen_times_its_arguments(target):
    program = target.program({"a": pa.int64()}, lambda c: {"y": c.a.broadcast(2**28)})
    for rows in 1, 1000:
        message = refusal("run_bytes", program.run, {"a": np.arange(rows)})
        assert f"more than {GIB + 16 * 8 * rows} bytes" in message


def test_by_default_two_gigabytes_of_text_from_a_row_are_refused(target):
    program = target.program(TABLE, "length(repeat(s, a * 1000000000)) AS n")
    assert program.run(TABLE.slice(0, 0)).num_rows == 0
    if target.name == "cpu":  # A GPU finds it out by filling its memory.
        refusal("run_bytes", program.run, TABLE)
        refusal("run_bytes", jf.transform, TABLE, "repeat('x', 2000000000)")


def test_each_copy_that_a_filter_makes_counts(target):
    table = pa.table({"s": ["x" * 50_000, *["y"] * 99]})

    def run(copies):
        select = ", ".join(f"s AS s{i}" for i in range(copies))
        return target.program(table, select, "s <> 'y'", limits={"run_bytes": 120_000}).run(table)

    assert run(2)["s1"].to_pylist() == ["x" * 50_000]
    refusal("run_bytes", run, 3)


@pytest.mark.parametrize("scalars", [{}, {"k": 1}])
def test_cells_that_are_only_relayed_count(target, scalars):
    def select(c):
        cells = (c.k if scalars else c.a).cast(pa.float32()).broadcast((2**16, 2)).sum(1)
        return {"y": cells.max()}

    def run(limit):
        types = dict.fromkeys(scalars, pa.int64())
        program = target.program(TABLE, select, scalars=types, limits={"run_bytes": limit})
        return program.run(TABLE, **scalars)

    refusal("run_bytes", run, 200_000)
    if target.name == "cpu":
        assert run(600_000)["y"].to_pylist() == ([2, 2] if scalars else [2, 4])


def test_a_matrix_kernels_room_counts():
    data, weights = {"x": np.ones((4, 64), np.float32)}, np.ones((64, 64), np.float32)

    def run(limit):
        program = jf.TransformProgram(
            data,
            lambda c: {"y": jf.dot_general(c.x, c.w)},
            scalars={"w": jf.tensor(pa.float32(), (64, 64))},
            limits={"run_bytes": limit},
        )
        return program.run(data, w=weights)["y"]

    assert (run(2**24) == 64).all()
    refusal("run_bytes", run, 4 * 64 * 4)


def test_the_results_that_an_interceptor_sees_count_together():
    data = {"a": np.arange(1000.0)}

    def run(limit):
        options = {"interceptors": [jf.interceptors.CheckFinite()], "limits": {"run_bytes": limit}}
        return jf.TransformProgram(data, "a + a + a + a AS y", **options).run(data)

    # A row takes 9 bytes in each of the three sums that it is shown, and 8 in the output.
    assert run(35_000)["y"][999] == 3996
    refusal("run_bytes", run, 34_999)


def saved_with_cells_of(extent, select):
    """A small program's file, with other extents written into it."""
    saved = jf.TransformProgram(TABLE, select).save()
    assert len(saved) < 2000
    return saved.replace(b"77", str(extent).encode())


@pytest.mark.parametrize("compile_only", [False, True])
def test_a_small_file_cannot_ask_for_vast_constants(compile_only):
    folded = saved_with_cells_of(2**30, lambda c: {"y": jf.literal(1.5).broadcast(77)})
    cell = {"kind": "tensor", "element": "float64", "shape": [2**30]}
    constant = {"op": "jitform.constant", "attributes": {"value": {"type": cell, "value": None}}}
    null = {
        "jitform.version": 2,
        "inputs": [],
        "nodes": [constant | {"results": [0], "types": [cell]}],
        "outputs": [{"name": "y", "type": cell, "value": 0}],
    }
    for saved in folded, json.dumps(null):
        message = refusal("run_bytes", jf.load, saved, compile_only=compile_only)
        assert f"constant tensors take {8 * GIB} bytes, more than {GIB}" in message


def test_cells_on_the_way_to_a_constant_count():
    def select(c):
        return {"y": jf.literal(1.5).broadcast((77, 2)).sum(1).max() + c.a}

    assert jf.load(saved_with_cells_of(1000, select)).run(TABLE)["y"].to_pylist() == [4, 5]
    refusal("run_bytes", jf.load, saved_with_cells_of(2**29, select))


def test_constants_that_would_take_long_are_left_to_the_runs():
    def select(c):
        sums = [jf.literal(i + 0.5).broadcast(7777).max() for i in range(40)]
        return {"y": jf.call("greatest", *sums).broadcast(2) + c.x}

    saved = jf.TransformProgram({"x": pa.float64()}, select).save()
    assert "scalars alone" not in jf.load(saved).explain()
    assert "scalars alone" in jf.load(saved.replace(b"7777", b"2000000000")).explain()


def test_a_long_text_is_not_spelled_out_at_each_use(target):
    text = 'é\\"' * 5000
    uses = ", ".join(f"length(s || {i} || k) AS n{i}" for i in range(3))
    program = target.program(TABLE, f"'{text}' AS k, {uses}, k = s AS same")
    assert len(program.explain(source=True).partition("\nsource:\n")[2]) < len(text)
    row = {"k": text, "n0": 15003, "n1": 15003, "n2": 15003, "same": False}
    assert program.run(TABLE).to_pylist() == [row, row]


@pytest.mark.parametrize(
    "use", ["s = k", "s IN (k, k)", "s LIKE k", "regexp_matches(s, k)", "strptime(s, k) IS NULL"]
)
def test_a_long_text_counts_at_each_use(use):
    def infer(uses):
        return jf.infer_schema(TABLE, f"'{'q' * 200_000}' AS k, {' OR '.join([use] * uses)} AS y")

    assert infer(2).names == ["k", "y"]
    refusal("text_bytes", infer, 10_000)


def test_regular_expressions_count_by_what_they_compile_to():
    def infer(patterns):
        tests = (rf"regexp_matches(s, '\pL{{50}}{i}')" for i in range(patterns))
        return jf.infer_schema(TABLE, " OR ".join(tests) + " AS y", limits={"text_bytes": 50_000})

    assert infer(1).names == ["y"]
    refusal("text_bytes", infer, 1000)


@pytest.mark.parametrize("part", ["a{0,1000}", r"\pL"])
def test_a_pattern_that_would_expand_too_far_is_not_parsed(part):
    with pytest.raises(jf.Error, match="expands to at most 500000 parts"):
        jf.infer_schema(TABLE, f"regexp_matches(s, '{part * 100_000}')")
    varying = f"try(regexp_matches(s, repeat('{part}', (a - 1) * 100000))) AS y"
    assert jf.transform(TABLE, varying)["y"].to_pylist() == [True, None]


def test_a_pattern_that_compiles_too_large_is_a_limit_error():
    with pytest.raises(jf.Error, match="RE2's bound") as caught:
        jf.infer_schema(TABLE, r"regexp_matches(s, '\pL{500}')")
    assert caught.value.code == "limit"


@pytest.mark.parametrize("bound", [-1, 1e9, 2**63, "7"])
def test_a_limit_is_a_count(bound):
    with pytest.raises(jf.Error, match=r"limits\.nodes must be a whole number"):
        jf.infer_schema(TABLE, "a", limits={"nodes": bound})


def test_a_pickle_is_trusted_with_its_size():
    program = jf.TransformProgram(TABLE, "a + 1 AS y", limits={"saved_bytes": 10})
    assert pickle.loads(pickle.dumps(program)).run(TABLE).to_pydict() == {"y": [2, 3]}


@pytest.mark.parametrize("count", [16, 17, 300])
def test_concat_ws_takes_any_number_of_parts(count):
    rows = [
        {"sep": "-", "x": "a", "y": None},
        {"sep": "-", "x": None, "y": "b"},
        {"sep": "-", "x": None, "y": ""},
        {"sep": "-", "x": None, "y": None},
        {"sep": None, "x": "a", "y": "b"},
    ]
    parts = ["y" if i in (0, count - 1) else "x" for i in range(count)]
    result = jf.transform(pa.Table.from_pylist(rows), f"concat_ws(sep, {', '.join(parts)}) AS t")
    assert result["t"].to_pylist() == [
        row["sep"] and row["sep"].join(row[part] for part in parts if row[part] is not None)
        for row in rows
    ]


def nest_of_branches(depth):
    def select(c):
        value = NEXT(c.a)
        for i in range(depth):
            value = jf.call("if", c.a > i, value, 0) + jf.call("if", c.b > i, value, 1)
        return {"y": value}

    return select


def test_copies_of_a_udf_for_nests_of_branches_are_bounded():
    assert jf.TransformProgram(TABLE, nest_of_branches(2)).run(TABLE)["y"].to_pylist() == [4, 5]
    for depth in 10, 1000:
        message = refusal("nodes", jf.TransformProgram, TABLE, nest_of_branches(depth))
        assert "a call for each branch that uses a UDF" in message


def test_a_udf_that_every_arm_of_a_long_case_uses_is_called_once():
    arms = " ".join(f"WHEN a = {i} THEN f(a) + {i}" for i in range(100))
    program = jf.TransformProgram(TABLE, f"CASE {arms} ELSE f(a) END AS y", functions=[NEXT])
    assert program.explain(source=True).count("udf_0::f(") == 1
    assert program.run(TABLE)["y"].to_pylist() == [3, 5]


def test_a_message_shows_only_the_start_of_a_long_name_or_pattern():
    name = "é" * 5000
    select = f"CAST(regexp_replace(\"{name}\", 'x{name}', '') AS INT)"
    with pytest.raises(jf.Error, match="invalid value in") as caught:
        jf.transform(pa.table({name: ["a"]}), select)
    assert len(str(caught.value)) < 400


@pytest.mark.parametrize(
    ("limit", "enough"), [("nesting", 2), ("nodes", 4), ("columns", 2), ("text_bytes", 14)]
)
def test_each_command_takes_limits(command, run, tmp_path, limit, enough):
    (tmp_path / "in.csv").write_text("a\n1\n")
    select = ["--select", "((a)) + 1, a*1"]
    for start in (
        lambda *more: command("explain", "--schema", "a BIGINT", *select, *more),
        lambda *more: run("in.csv", *select, *more),
    ):
        refused = start("--limit", f"{limit}={enough - 1}", "--limit", "run_bytes=99")
        assert refused.returncode == 1
        assert refused.stderr.endswith(f"--limit {limit}\n")
        assert start("--limit", f"{limit}={enough + (limit == 'nodes')}").returncode == 0


def test_the_command_takes_limits_on_files_and_runs(command, run, tmp_path):
    (tmp_path / "in.csv").write_text("a\n1\n")
    saved = jf.TransformProgram({"a": pa.int64()}, "a + 1 AS b").save()
    (tmp_path / "p.json").write_bytes(saved)
    for start in (
        lambda *more: command("convert", "p.json", *more),
        lambda *more: command("compile", "--program", "p.json", *more),
        lambda *more: run("in.csv", "--program", "p.json", *more),
    ):
        assert start("--limit", f"saved_bytes={len(saved)}").returncode == 0
        assert "--limit saved_bytes" in start("--limit", f"saved_bytes={len(saved) - 1}").stderr
        for wrong in "depth=3", "nodes=-1", "nodes", f"nodes={2**63}":
            assert start("--limit", wrong).returncode == 2
        for wrong in "nodes=1.5", "compile_seconds=nan", "compile_seconds=-1", "compile_bytes=1e9":
            assert start("--limit", wrong).returncode == 2
        generous = ["--limit", "compile_seconds=99.5", "--limit", f"compile_bytes={8 << 30}"]
        assert start(*generous).returncode == 0
    refused = run("in.csv", "--select", "a + 1", "--limit", "run_bytes=7")
    assert "--limit run_bytes" in refused.stderr
    ahead = command("compile", "--schema-from", "in.csv", "--select", "a + 1", "--limit", "nodes=1")
    assert "--limit nodes" in ahead.stderr


def test_the_entries_of_a_dictionary_keep_their_results_and_not_each_step():
    documents = [f"a{i}" + "." * 20_000 for i in range(200)]
    table = pa.table({"d": pa.array(documents).dictionary_encode()})
    letters = "abcdefghijklmnopqrstuvwxyzABCDE"
    select = "d"
    for old, new in itertools.pairwise(letters):
        select = f"replace({select}, '{old}', '{new}')"
    # The steps make 120 MB in all.
    program = jf.TransformProgram(table, f"{select} AS y", limits={"run_bytes": 40 << 20})
    assert program.run(table)["y"].to_pylist() == ["E" + text[1:] for text in documents]
