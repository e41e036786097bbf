import gc
import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import jitform as jf
import numpy as np
import pyarrow as pa
import pytest

SCHEMA = pa.schema({"a": pa.int32(), "b": pa.int32()})
MAX = 2**31 - 1


def batch(a, b):
    return pa.record_batch([a, b], schema=SCHEMA)


@pytest.fixture(scope="module")
def add():
    return jf.TransformProgram(SCHEMA, "a + b AS c")


def refusal(code, call, *arguments, **keywords):
    with pytest.raises(jf.Error) as caught:
        call(*arguments, **keywords)
    assert caught.value.code == code
    return caught.value


class Foreign:
    """Another library's object, which has one method of the protocol and nothing else."""

    def __init__(self, source, method):
        setattr(self, method, getattr(source, method))


class Frame(Foreign):
    def __len__(self):
        return 2


def test_each_kind_of_data_gives_the_same_kind(add):
    data = batch([1, None], [10, 20])
    table = pa.table(data)
    for given, kind in [
        (data, pa.RecordBatch),
        (table, pa.Table),
        (table.to_reader(), pa.RecordBatchReader),
        (Foreign(data, "__arrow_c_array__"), pa.RecordBatch),
        (Foreign(table, "__arrow_c_stream__"), pa.RecordBatchReader),
        (Frame(table, "__arrow_c_stream__"), pa.Table),
    ]:
        result = add.run(given)
        assert type(result) is kind
        assert result.schema == add.output_schema
        assert pa.table(result).to_pydict() == {"c": [11, None]}


def test_what_is_not_a_table_is_refused(add):
    with pytest.raises(TypeError, match="got list"):
        add.run([1, 2])
    assert "holds no record batches" in str(refusal("spec", add.run, pa.array([1])))
    refusal("spec", add.run, pa.chunked_array([[1]]))
    with pytest.raises(TypeError, match="schema must be an Arrow schema"):
        jf.TransformProgram(7, "a")


def test_columns_are_matched_by_name():
    program = jf.TransformProgram(SCHEMA, "a - b AS c")
    one, ten = pa.array([1], pa.int32()), pa.array([10], pa.int32())
    assert program.run(pa.table({"x": [[0]], "b": one, "a": ten})).to_pydict() == {"c": [9]}
    missing = refusal("spec", program.run, pa.table({"a": one}))
    assert str(missing) == "the program expects one column named `b`, and the data has none"
    twice = refusal("spec", program.run, pa.table([one, one, ten], names=["a", "b", "a"]))
    assert str(twice) == "the program expects one column named `a`, and the data has 2"


def test_a_wrong_type_is_refused_even_without_rows(add):
    wrong = pa.table({"a": pa.array([1], pa.int32()), "b": [1.0]})
    for data in [wrong, pa.Table.from_batches([], wrong.schema), wrong.to_reader()]:
        assert "expects int32, got float64" in str(refusal("spec", add.run, data))


def test_empty_data_gives_an_empty_result(add):
    for data in [pa.Table.from_batches([], SCHEMA), SCHEMA.empty_table(), batch([], [])]:
        result = add.run(data)
        assert (result.num_rows, result.schema) == (0, pa.schema({"c": pa.int32()}))


def test_columns_may_be_chunked_unequally_and_sliced(add):
    a = pa.chunked_array([[1], [2, 3, 4]], pa.int32())
    b = pa.chunked_array([[10, 20, 30], [], [40]], pa.int32())
    assert add.run(pa.table({"a": a, "b": b}).slice(1))["c"].to_pylist() == [22, 33, 44]


def test_a_reader_computes_only_what_is_read(add):
    made = []

    def batches():
        for i in range(3):
            made.append(i)
            yield batch([i], [1])

    result = add.run(pa.RecordBatchReader.from_batches(SCHEMA, batches()))
    assert made == []
    assert result.read_next_batch().to_pydict() == {"c": [1]}
    assert made == [0]


@pytest.mark.parametrize("as_stream", [False, True])
def test_a_failing_row_counts_from_the_start(add, as_stream):
    table = pa.Table.from_batches([batch([1] * 5, [1] * 5), batch([1, 1, MAX], [1, 1, 1])])
    data = table.to_reader() if as_stream else table
    error = refusal("overflow", lambda: add.run(data).read_all())
    assert error.row == 7
    assert "at row 7:" in str(error)


def test_renumbering_leaves_the_quoted_expression_alone():
    table = pa.table({"at row 0": pa.chunked_array([[1, 1], [MAX]], pa.int32())})
    error = refusal("overflow", jf.transform, table, '"at row 0" + 1')
    assert '`"at row 0" + 1` at row 2' in str(error)


def test_errors_survive_pickling(add):
    error = refusal("overflow", add.run, batch([0, MAX], [0, 1]))
    copy = pickle.loads(pickle.dumps(error))
    assert (type(copy), str(copy), copy.code, copy.row) == (jf.Error, str(error), "overflow", 1)
    assert refusal("syntax", jf.TransformProgram, SCHEMA, "a +").row is None


def test_a_column_passes_through_without_a_copy_and_is_then_released():
    before = pa.total_allocated_bytes()
    table = pa.table({"tags": [[1, 2], None], "x": [1.5, 2.5]})
    address = table["x"].chunk(0).buffers()[1].address
    result = jf.TransformProgram(table.schema, "tags, x").run(table)
    del table
    gc.collect()
    assert result.to_pydict() == {"tags": [[1, 2], None], "x": [1.5, 2.5]}
    assert result["x"].chunk(0).buffers()[1].address == address
    del result
    assert pa.total_allocated_bytes() <= before


def test_threads_share_a_program_on_memory_that_python_owns(add):
    def total(seed):
        values = np.full(100_000, seed, np.int32)
        return int(add.run(batch(values, values))["c"].to_numpy().sum())

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(total, range(16))) == [200_000 * seed for seed in range(16)]


def test_a_program_describes_itself():
    schema = pa.schema([pa.field("p", pa.float64(), nullable=False)])
    program = jf.TransformProgram(schema, "p * $rate AS net", scalars={"rate": pa.float64()})
    assert program.inputs == (("p", pa.float64(), False, False), ("rate", pa.float64(), True, True))
    assert repr(program) == "<TransformProgram (p: double, $rate: double) -> (net: double) for cpu>"
    assert "net" in program.explain()
    assert len(program.explain()) < len(program.explain(source=True))
    assert "mul" in program.explain(assembly=True)


def test_outputs_fix_names_types_and_nullability():
    outputs = pa.schema([pa.field("total", pa.float64(), nullable=False)])
    program = jf.TransformProgram(SCHEMA, "a + b", outputs=outputs)
    assert program.run(batch([1], [2])) == pa.record_batch([[3.0]], schema=outputs)
    assert refusal("invalid_value", program.run, batch([1, None], [2, 2])).row == 1


def test_a_program_without_columns_takes_its_rows_from_the_options_or_the_data():
    program = jf.TransformProgram(None, "$n + 1 AS m", scalars={"n": pa.int64()})
    assert program.run(None, jf.RunOptions(rows=3), n=1).to_pydict() == {"m": [2, 2, 2]}
    assert program.run(pa.table({"x": [0, 0]}), n=5).to_pydict() == {"m": [6, 6]}


def test_inferring_a_schema_compiles_nothing():
    before = jf.stats()
    schema = jf.infer_schema(SCHEMA, "a / b AS q, a > $n AS big", scalars={"n": pa.int8()})
    assert list(zip(schema.names, schema.types, strict=True)) == [
        ("q", pa.float64()),
        ("big", pa.bool_()),
    ]
    assert jf.stats() == before
    assert set(before) == {"compiles", "disk_hits", "memory_hits", "cache_faults"}


def test_the_direct_call_compiles_once_for_each_set_of_types():
    data = batch([3], [4])
    assert jf.transform(data, "a * $k AS c", k=2).to_pydict() == {"c": [6]}
    compiles = jf.stats()["compiles"]
    assert jf.transform(data, "a * $k AS c", k=5).to_pydict() == {"c": [15]}
    assert jf.stats()["compiles"] == compiles
    assert jf.transform(data, "a * $k AS c", k=0.5).to_pydict() == {"c": [1.5]}


def test_wrong_options_are_named():
    build = jf.TransformProgram
    assert "rows, indices, mask" in str(refusal("spec", build, SCHEMA, "a", filter="all"))
    assert "threads" in str(refusal("spec", build, SCHEMA, "a", threads=-1))
    assert "nesting" in str(refusal("limit", build, SCHEMA, "((((a))))", limits={"nesting": 2}))
    assert "specs, contents" in str(refusal("spec", jf.RunOptions, validation="full"))
    with pytest.raises(jf.Error, match="loud"):
        jf.set_log_level("loud")


def test_operations_are_listed():
    [power] = [row for row in jf.operations() if "pow" in row.spellings]
    assert (power.min_arguments, power.max_arguments, power.is_exact) == (2, 2, False)


def test_the_interpreter_ends_quietly_with_programs_and_results_alive():
    script = (
        "import jitform as jf, pyarrow as pa\n"
        "result = jf.transform(pa.table({'a': [1]}).to_reader(), 'a')\n"
        "print(result.read_next_batch()['a'][0])"
    )
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, check=False)
    assert (done.returncode, done.stdout, done.stderr) == (0, b"1\n", b"")
