"""`on_error="report"`. What a row should give is what it gives, or raises, when run alone."""

import pickle
import random

import jitform as jf
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

DRAW = random.Random(3)
ROWS = 150
TABLE = pa.table(
    {
        "a": pa.array(DRAW.choices([1, 5, 100, -4, None], k=ROWS + 3), pa.int8()),
        "s": pa.array(DRAW.choices(["7", "x", "90", None], k=ROWS + 3)).dictionary_encode(),
        "l": [[k] for k in range(ROWS + 3)],
    }
).slice(3)


def alone(program, row):
    try:
        return [good | {"row_error": None} for good in program.run(row).to_pylist()]
    except jf.Error as error:
        message = str(error).replace(" at row 0", "")
        report = {"code": error.code, "expression": error.expression, "message": message}
        return [dict.fromkeys(program.output_schema.names) | {"row_error": report}]


@pytest.mark.parametrize("mode", ["never", "eager"])
@pytest.mark.parametrize(
    ("select", "where"),
    [
        ("a + a AS twice, s::TINYINT + a AS sum, s || '!' AS text, l, s, a", None),
        ("l, a * a AS square, try(s::INT) AS n", "sqrt(a) > 1 OR s::INT > 8"),
        ("l", "sqrt(a) > 1"),
        ("a::INT + 1 AS never_fails", None),
        (lambda c: {"t": c.a.broadcast(3) + c.a, "sum": (c.a.broadcast(2) * c.a).sum()}, None),
    ],
)
def test_each_row_gives_or_reports_what_it_would_alone(mode, select, where):
    strict = jf.TransformProgram(TABLE, select, where, compile="never")
    program = jf.TransformProgram(TABLE, select, where, compile=mode, on_error="report")
    result = program.run(TABLE)
    result.validate(full=True)
    assert result.schema == program.output_schema
    assert result.to_pylist() == [
        row for k in range(ROWS) for row in alone(strict, TABLE.slice(k, 1))
    ]
    assert program.run(TABLE.slice(0, 0)).num_rows == 0


def test_many_rows_on_several_threads():
    x = np.random.default_rng(1).integers(-1, 9, 300_001).astype(float)
    result = jf.transform(pa.table({"x": x}), "sqrt(x) AS y", "ln(abs(x)) < 2", on_error="report")
    kept = x[x < 8]
    assert np.array_equal(result["y"].is_null(), kept <= 0)
    assert np.array_equal(result["row_error"].is_valid(), kept <= 0)


def test_a_failing_row_keeps_its_index_and_its_label():
    frame = pd.DataFrame({"x": [0.0, -1.0, 9.0]}, index=["p", "q", "r"])
    result = jf.transform(frame, "x", "sqrt(x) > 1", on_error="report")
    assert result.index.tolist() == ["q", "r"]
    assert [e and e["code"] for e in result["row_error"]] == ["invalid_value", None]

    table = pa.table({"x": pa.chunked_array([[0.0], [-1.0, 9.0]])})
    program = jf.TransformProgram(table, "x", "sqrt(x) > 1", filter="indices", on_error="report")
    assert program.run(table).drop("row_error").to_pydict() == {"row_index": [1, 2], "x": [None, 9]}


def test_polars_and_numpy_take_the_report():
    select = "sqrt(x) AS y, ln(x) AS z"
    frame = jf.transform(pl.DataFrame({"x": [1.0, -1.0, 0.0]}), select, on_error="report")
    assert frame["row_error"].struct["expression"].to_list() == [None, "sqrt(x)", "ln(x)"]
    assert (frame["row_error"].struct["code"] == "invalid_value").to_list() == [None, True, True]
    arrays = jf.transform({"x": np.array([1.0, 0.0])}, select, on_error="report")
    assert arrays["row_error"][1]["expression"] == "ln(x)"


def test_it_is_an_option_of_a_build_and_not_part_of_a_saved_program():
    outputs = pa.schema([pa.field("y", pa.int8(), nullable=False)])
    program = jf.TransformProgram(TABLE, "a", outputs=outputs, on_error="report")
    assert jf.load(program.save()).output_schema == outputs
    for each in jf.load(program.save(), on_error="report"), pickle.loads(pickle.dumps(program)):
        assert each.run(TABLE)["row_error"].is_valid() == TABLE["a"].is_null()


def test_what_is_no_failure_of_a_row_is_still_raised():
    with pytest.raises(jf.Error, match="run_bytes"):
        jf.transform({"n": [1, 2**40]}, "repeat('x', n)", on_error="report")
    with pytest.raises(jf.Error, match="adds an output of that name"):
        jf.transform(TABLE, "a AS row_error", on_error="report")


def test_a_stream_reports_the_bad_rows_of_each_batch():
    x = [[4.0] * 70 + [-1.0], [9.0], [], [-1.0, 1.0]]
    table = pa.table({"x": pa.chunked_array(x, pa.float64())})
    reader = jf.transform(table.to_reader(), "sqrt(x) AS y", on_error="report")
    result = reader.read_all()
    assert result["y"].to_pylist() == [2.0] * 70 + [None, 3.0, None, 1.0]
    assert [i for i, report in enumerate(result["row_error"]) if report.is_valid] == [70, 72]
