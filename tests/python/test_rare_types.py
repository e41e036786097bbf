"""Arrow's rarer types: those that a run decodes, those that it only carries, and dictionaries as
outputs."""

import ctypes
import uuid
from decimal import Decimal
from random import Random

import jitform as jf
import pyarrow as pa
import pyarrow.compute as pc
import pytest

ROWS = 150
CHECKED = jf.RunOptions(validation="contents")
INTERVAL = pa.month_day_nano_interval()


def scattered(values, type):
    return pa.array(Random(1).choices([None, *values], k=ROWS), type)


def in_runs(values, ends="int32"):
    lengths = Random(2).choices([1, 1, 2, 9], k=len(values))
    return pa.RunEndEncodedArray.from_arrays(pc.cumulative_sum(lengths).cast(ends), values)[:ROWS]


def encoded(values):
    indices = scattered(range(len(values)), pa.uint8())
    return pa.DictionaryArray.from_arrays(indices, values)


def unions():
    numbers, texts = scattered([1, 2], pa.int32()), scattered(["a", "b"], pa.string())[::-1]
    codes = pa.array(Random(3).choices([0, 1], k=ROWS), pa.int8())
    offsets = pa.array(range(ROWS), pa.int32())
    return {
        "sparse": pa.UnionArray.from_sparse(codes, [numbers, texts]),
        "dense": pa.UnionArray.from_dense(codes, offsets, [numbers, texts]),
    }


FLAGS = pa.ExtensionArray.from_storage(pa.bool8(), scattered([0, 1, -7], pa.int8()))
CODES = scattered([b"ab\0", b"\xff\xff\xff"], pa.binary(3))
WIDE = scattered([Decimal("-1.5"), Decimal(10**36)], pa.decimal256(38, 1))
# A column, and the type that operations see.
DECODED = {
    "bool8": (FLAGS, pa.bool_()),
    "fixed binary": (CODES, pa.binary()),
    "empty fixed binary": (scattered([b""], pa.binary(0)), pa.binary()),
    "json": (
        scattered(['{"a": 1}', '"longer than a view"'], pa.json_(pa.string_view())),
        pa.string(),
    ),
    "decimal256": (WIDE, pa.decimal128(38, 1)),
    "negative scale": (scattered([Decimal("-12E+3")], pa.decimal32(2, -3)), pa.decimal128(5, 0)),
    "large scale": (scattered([12], pa.int64()).view(pa.decimal64(2, 5)), pa.decimal128(5, 5)),
    "runs of text": (in_runs(scattered(["a", "bc"], pa.string()), pa.int16()), pa.string()),
    "runs of bool8": (in_runs(FLAGS, pa.int64()), pa.bool_()),
    "runs of uuids": (in_runs(scattered([uuid.UUID(int=9)], pa.uuid())), pa.uuid()),
    "dictionary of fixed binary": (encoded(CODES), pa.binary()),
    "dictionary of decimal256": (encoded(WIDE), pa.decimal128(38, 1)),
}
CARRIED = unions() | {
    "big decimal": scattered([Decimal(10**50)], pa.decimal256(60, 2)),
    "opaque": pa.ExtensionArray.from_storage(
        pa.opaque(pa.int32(), "name", "vendor"), scattered([1], pa.int32())
    ),
    "runs of unions": in_runs(unions()["sparse"]),
    "dictionary of unions": encoded(unions()["dense"]),
    "union of runs": pa.UnionArray.from_sparse(pa.array([0] * ROWS, pa.int8()), [in_runs(CODES)]),
    "struct of runs": pa.StructArray.from_arrays([in_runs(CODES)], ["r"]),
}
ALL = CARRIED | {name: column for name, (column, _) in DECODED.items()}


def batch_of(columns):
    return pa.record_batch(columns | {"n": range(ROWS)})[11:-3]


def test_operations_see_the_values_whatever_the_layout(both_tiers):
    batch = batch_of({name: column for name, (column, _) in DECODED.items()})
    select = ", ".join(f'if(n % 7 = 0, NULL, "{name}") AS "{name}"' for name in DECODED)
    program = jf.TransformProgram(batch.schema, select, "n % 5 > 0")
    assert program.output_schema.types == [type for _, type in DECODED.values()]
    kept = [row for row in batch.to_pylist() if row["n"] % 5]
    wanted = [{name: row[name] if row["n"] % 7 else None for name in DECODED} for row in kept]
    for each in program, jf.load(program.save()):
        assert each.run(batch, CHECKED).to_pylist() == wanted
    assert program.run(batch[:0]).num_rows == 0


@pytest.mark.parametrize("keeps", ["true", "false", "n % 3 = 0", "n BETWEEN 20 AND 23"])
def test_anything_passes_through_a_filter_and_is_tested_for_null(keeps):
    batch = batch_of(ALL)
    tests = ", ".join(f'"{name}" IS NULL AS "no {name}"' for name in ALL)
    result = jf.transform(batch, f"*, {tests}", where=keeps)
    result.validate(full=True)
    assert result.schema.types[: batch.num_columns] == batch.schema.types
    rows = zip(batch.to_pylist(), jf.transform(batch, keeps)[0].to_pylist(), strict=True)
    assert result.to_pylist() == [
        row | {f"no {name}": row[name] is None for name in ALL} for row, is_kept in rows if is_kept
    ]


def test_a_field_is_decoded_with_the_nulls_of_its_struct():
    fields = {"flag": FLAGS, "runs": DECODED["runs of text"][0], "union": CARRIED["dense"]}
    mask = pa.array([row % 4 == 0 for row in range(ROWS)])
    batch = batch_of({"s": pa.StructArray.from_arrays(fields.values(), list(fields), mask=mask)})
    result = jf.transform(batch, 's.flag, s.runs, s."union" IS NULL AS no, NOT s.flag AS other')
    assert result.schema.types == [pa.bool8(), pa.string(), pa.bool_(), pa.bool_()]
    for row, given in zip(result.to_pylist(), batch["s"].to_pylist(), strict=True):
        flag, runs, union = given.values() if given else [None] * 3
        assert list(row.values()) == [flag, runs, union is None, None if flag is None else not flag]


def test_a_decoded_column_can_be_the_filter_or_a_declared_output():
    batch = batch_of({"flag": FLAGS, "runs": DECODED["runs of text"][0]})
    program = jf.TransformProgram(batch.schema, "runs", "flag", outputs={"x": pa.large_string()})
    assert program.run(batch)["x"].to_pylist() == [
        x["runs"] for x in batch.to_pylist() if x["flag"]
    ]


def test_a_run_is_computed_once():
    runs = pa.RunEndEncodedArray.from_arrays([100_000], ["a" * 1000])
    batch = pa.record_batch({"r": runs})
    program = jf.TransformProgram(batch.schema, "length(repeat(r, 1000)) AS n")
    assert "each entry of the dictionary" in program.explain()
    assert program.run(batch)["n"].unique().to_pylist() == [1_000_000]


def test_a_run_that_no_row_has_cannot_fail_and_one_that_does_names_its_first_row():
    batch = pa.record_batch({"r": pa.RunEndEncodedArray.from_arrays([3, 5, 9], ["x", "1", "y"])})
    assert jf.transform(batch[3:5], "r::INTEGER")[0].to_pylist() == [1, 1]
    with pytest.raises(jf.Error) as caught:
        jf.transform(batch[3:], "r::INTEGER")
    assert (caught.value.code, caught.value.row) == ("invalid_value", 2)


@pytest.mark.parametrize("select", ["r + 1", "r IS NULL"])
def test_a_vast_run_counts_toward_the_limit(select):
    batch = pa.record_batch({"r": pa.RunEndEncodedArray.from_arrays([2**45], [1])})
    with pytest.raises(jf.Error, match="run_bytes"):
        jf.transform(batch, select, where="r < 0")


@pytest.mark.parametrize("name", ["runs of text", "dictionary of fixed binary"])
def test_a_null_among_the_values_is_found_where_none_may_be(name):
    column = ALL[name]
    batch = pa.record_batch([column], pa.schema([pa.field("x", column.type, nullable=False)]))
    row = column.to_pylist().index(None)
    with pytest.raises(jf.Error, match=f"expects no nulls, got one at row {row}"):
        jf.transform(batch, "x || x")


def test_run_ends_out_of_order_are_refused():
    ends = bytearray(pa.array([2, 3, 4, 6], pa.int32()).buffers()[1])
    children = [pa.Array.from_buffers(pa.int32(), 4, [None, pa.py_buffer(ends)]), pa.array([1] * 4)]
    batch = pa.record_batch({"r": pa.RunEndEncodedArray.from_arrays(*children)})
    ends[4] = 1
    with pytest.raises(jf.Error, match=r"input 0 \(r\): row 2: the run ends are not in order"):
        jf.transform(batch, "r + 1")


@pytest.mark.parametrize(
    ("type", "count"), [(pa.decimal256(20), 2**128), (pa.decimal64(2, -1), 100)]
)
def test_checked_contents_have_no_more_digits_than_their_type(type, count):
    column = pa.array([count.to_bytes(type.byte_width, "little")], pa.binary(type.byte_width))
    batch = pa.record_batch({"d": column.view(type)})
    with pytest.raises(jf.Error, match="row 0: the value has too many digits"):
        jf.TransformProgram(batch.schema, "d + 1").run(batch, CHECKED)


def test_all_three_types_of_interval_are_one():
    both = pa.array([5, None, -14], pa.int32()), pa.array([2 + (1500 << 32), None, 0], pa.int64())
    batch = pa.record_batch(list(both), names=["m", "d"])
    schema, array = ctypes.create_string_buffer(72), ctypes.create_string_buffer(80)
    batch._export_to_c(ctypes.addressof(array), ctypes.addressof(schema))
    # pyarrow has the two shorter types, and no way to name them.
    children = ctypes.POINTER(ctypes.POINTER(ctypes.c_char_p)).from_buffer(schema, 40)
    children[0][0], children[1][0] = b"tiM", b"tiD"
    batch = pa.RecordBatch._import_from_c(ctypes.addressof(array), ctypes.addressof(schema))
    assert jf.transform(batch, "m + d AS sum")["sum"].to_pylist() == [
        (5, 2, 1_500_000_000),
        None,
        (-14, 0, 0),
    ]


@pytest.mark.parametrize("select", ["codes || codes", "u IS NULL", "i = i"])
def test_an_older_version_cannot_compute_on_what_it_only_carried(select):
    schema = {"codes": CODES.type, "u": CARRIED["dense"].type, "i": INTERVAL}
    jf.TransformProgram(schema, "*, codes IS NULL, i IS NULL", compile="never").save(1)
    with pytest.raises(jf.Error, match="version 3 cannot express"):
        jf.TransformProgram(schema, select, compile="never").save(3)


def test_an_observer_is_shown_decoded_values():
    batch = batch_of({"flag": FLAGS, "x": in_runs(scattered([1.5, 2.5], pa.float64()))})
    select = "if(flag, coalesce(x, 1) / 0, 0)"
    with pytest.raises(jf.Error, match="inf"):
        jf.TransformProgram(batch.schema, select, interceptors=[jf.interceptors.CheckFinite()]).run(
            batch
        )


@pytest.mark.parametrize(
    ("select", "outputs", "message"),
    [
        ("NOT flag", None, r"input 0 \(flag\): extension<arrow.bool8> is read only on the CPU"),
        (
            "n + 1",
            {"d": pa.dictionary(pa.int8(), pa.int64())},
            "a dictionary is made only on the CPU",
        ),
    ],
)
def test_a_gpu_refuses_them_by_name(select, outputs, message):
    schema = {"flag": pa.bool8(), "n": pa.int64()}
    with pytest.raises(jf.Error, match=message):
        jf.TransformProgram(schema, select, outputs=outputs, target="cuda:sm_90", compile_only=True)


def test_a_dictionary_can_be_an_output(both_tiers):
    batch = batch_of({"s": scattered(["a", "B", "b"], pa.string())})
    outputs = {
        "upper": pa.dictionary(pa.int8(), pa.string()),
        "s": pa.dictionary(pa.uint16(), pa.string_view()),
        "rest": pa.dictionary(pa.int32(), pa.int16()),
    }
    program = jf.TransformProgram(batch.schema, "upper(s), s, n % 4", "n % 2 = 0", outputs=outputs)
    for each in program, jf.load(program.save()):
        result = each.run(batch)
        result.validate(full=True)
        assert result.schema == pa.schema(outputs)
        assert [len(column.dictionary) for column in result.columns] == [2, 3, 2]
        assert result.to_pylist() == [
            {"upper": s and s.upper(), "s": s, "rest": n % 4}
            for s, n in zip(*batch.to_pydict().values(), strict=True)
            if n % 2 == 0
        ]


def test_a_dictionary_output_reports_failing_rows_and_refuses_too_many_entries():
    batch = pa.record_batch({"n": range(-1, 200)})
    outputs = {"x": pa.dictionary(pa.int8(), pa.float64())}
    program = jf.TransformProgram(batch.schema, "sqrt(n)", outputs=outputs, on_error="report")
    assert program.run(batch[:3])["x"].to_pylist() == [None, 0, 1]
    with pytest.raises(jf.Error, match=r"output 0 \(x\): there are more distinct values than"):
        program.run(batch)


def test_json_and_hugeint_are_type_names():
    table = pa.table({"s": ['{"a": 1}', "{a", None]})
    select = "TRY_CAST(s AS JSON), 1.5::JSON, '170141183460469231731687303715884105'::HUGEINT + 1"
    result = jf.transform(table, select)
    assert result[0].to_pylist() == ['{"a": 1}', None, None]
    assert [result[1][0].as_py(), result[2][0].as_py()] == [
        "1.5",
        170141183460469231731687303715884106,
    ]
    with pytest.raises(jf.Error, match="at row 1: the text is not JSON"):
        jf.transform(table, "s::JSON")
