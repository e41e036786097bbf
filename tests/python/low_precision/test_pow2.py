"""`pow2_decompose` against `frexp` and exact fractions, and each way to call it."""

from fractions import Fraction

import jitform as jf
import ml_dtypes
import numpy as np
import pyarrow as pa
import pytest

from . import on_each_backend
from .floats import FLOATS, SCALE, assert_same, converted, decomposed, dtype, samples


@on_each_backend
@pytest.mark.parametrize("source", FLOATS)
def test_every_float_is_exactly_its_scale_times_its_mantissa(evaluate, source):
    x = samples(source)
    calls = {f"pow2_decompose(x, '{s}', '{m}')": (s, m) for s in FLOATS for m in ("down", "up")}
    found = evaluate(
        {"x": x}, [f"{call}.{part}" for call in calls for part in ("scale", "mantissa")]
    )
    finite = np.flatnonzero(np.isfinite(converted(x, "float64")))
    for call, (scale_type, mode) in calls.items():
        scale, mantissa = found[f"{call}.scale"], found[f"{call}.mantissa"]
        assert (scale.dtype, mantissa.dtype) == (dtype(scale_type), x.dtype)
        for part, expected in zip((scale, mantissa), decomposed(x, scale_type, mode), strict=True):
            assert_same(part, expected, x, call)
        for i in finite[:: len(finite) // 100]:
            assert Fraction(float(scale[i])) * Fraction(float(mantissa[i])) == Fraction(float(x[i]))


def test_the_direct_call_keeps_any_shape():
    assert jf.pow2_decompose(0.3) == (0.25, 1.2)
    assert jf.pow2_decompose(np.float16(65504)) == (32768, 1.9990234375)
    assert jf.pow2_decompose(np.zeros((3, 0), np.float32)).scale.shape == (3, 0)

    x = np.arange(1, 25, dtype=np.float32).astype(ml_dtypes.bfloat16).reshape(2, 3, 4).T[::-1]
    scale, mantissa = jf.pow2_decompose(x, ml_dtypes.float8_e8m0fnu, "up")
    assert (scale.dtype, mantissa.dtype, scale.shape) == (dtype(SCALE), x.dtype, (4, 3, 2))
    assert (converted(scale, "float64") == 2 ** np.ceil(np.log2(converted(x, "float64")))).all()
    assert (converted(scale, "float64") * converted(mantissa, "float64") == x).all()


def test_a_null_gives_two_nulls():
    x = pa.array([6.0, None])
    assert [part.to_pylist() for part in jf.pow2_decompose(x)] == [[4, None], [1.5, None]]
    assert jf.pow2_round_up(pa.chunked_array([x, x])).to_pylist() == [8, None] * 2
    assert jf.pow2_round_down(np.ma.masked_equal([[6.0, 0]], 0)).tolist() == [[4, None]]

    # Here only the second result's validity is read, and by row.
    select = "coalesce(pow2_decompose(x).mantissa, 9) AS m"
    assert jf.transform({"x": x}, select).to_pydict() == {"m": [1.5, 9]}


def test_both_results_of_a_dictionary_or_a_scalar_reach_every_row():
    data = {"x": pa.array([3.0, None, 10.0, 3.0]).dictionary_encode()}
    select = (
        "pow2_decompose(x).mantissa AS m, pow2_round_down(x) * pow2_decompose($k).mantissa AS s"
    )
    assert jf.transform(data, select, k=6.0).to_pydict() == {
        "m": [1.5, None, 1.25, 1.5],
        "s": [3, None, 12, 3],
    }


def test_sql_and_the_builder_make_one_and_the_same_node():
    schema = {"x": pa.float32()}
    built = jf.TransformProgram(
        schema, lambda c: jf.pow2_decompose(c.x, "bfloat16", "up")._asdict()
    )
    written = jf.TransformProgram(
        schema,
        "pow2_round_up(x, NULL::BFLOAT16) AS scale, pow2_decompose(x, 'BFloat16', 'UP').mantissa",
    )
    assert built.output_schema == written.output_schema
    assert built.output_schema == pa.schema({"scale": jf.bfloat16, "mantissa": pa.float32()})
    assert built.explain().count("= pow2_decompose(") == 1
    assert written.explain().count("= pow2_decompose(") == 1


def test_both_results_are_a_struct():
    result = jf.transform(pa.table({"x": pa.array([12], pa.float32())}), "pow2_decompose(x) AS r")
    assert result["r"].to_pylist() == [{"scale": 8, "mantissa": 1.5}]


@pytest.mark.parametrize(
    ("select", "message"),
    [
        ("pow2_decompose(x).mantisa", "Did you mean `mantissa`"),
        ("pow2_round_up(x, 'int32')", "float8_e8m0fnu, not 'int32'"),
        ("pow2_round_up(x, 2)", "float8_e8m0fnu, not int32"),
        ("pow2_round_up(x, s)", "must be a text literal, got `s`"),
        ("pow2_decompose(x, NULL, 'near').scale", "'down' or 'up', got 'near'"),
        ("pow2_round_down(s)", r"cannot take \(string\)"),
    ],
)
def test_a_wrong_call_says_why(select, message):
    with pytest.raises(jf.Error, match=message) as caught:
        jf.infer_schema({"x": pa.float32(), "s": pa.string()}, select)
    assert caught.value.code == "type"
