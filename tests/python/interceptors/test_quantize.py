import re
import subprocess
import sys

import jitform as jf
import ml_dtypes
import numpy as np
import pyarrow as pa
import pytest
from jitform.interceptors import Calibrate, Quantize, RemoveTransposes, Rule

from interceptors.graphs import cells, recorded

NUMBERS = np.random.default_rng(2)
X = NUMBERS.normal(size=(6, 32)).astype(np.float32)
W = NUMBERS.normal(size=(32, 4)).astype(np.float32)
SCHEMA = {"x": jf.tensor("float32", 32), "odd": jf.tensor("float32", 5), "k": pa.float64()}
SCALARS = {"w": jf.tensor("float32", W.shape)}


def layer(c):
    return {"y": abs(c.x) @ c.w.annotate(is_weight=True, user={"layer": "1"})}


def run(*interceptors, x=X):
    rows = cells(x=x)
    program = jf.TransformProgram(rows.schema, layer, scalars=SCALARS, interceptors=interceptors)
    return jf.to_numpy(program.run(rows, w=W).column(0))


def primitives(*interceptors, select=layer):
    return recorded(SCHEMA, select, *interceptors, scalars=SCALARS).primitives


def in_int8(x, bound):
    scale = np.float32(bound) / np.float32(127)
    return np.clip(np.round(x / scale), -127, 127) * scale


def in_blocks(x):
    scale = 2 ** (np.floor(np.log2(np.abs(x).max(-1, keepdims=True))) - 8)
    return np.clip(x / scale, -448, 448).astype(ml_dtypes.float8_e4m3fn).astype(np.float32) * scale


def test_without_rules_fp8_dots_are_rewritten_in_blocks():
    quantize = Quantize("float8_e4m3fn")
    assert primitives(quantize)[-3:] == ["quantize_blocks", "quantize_blocks", "scaled_dot"]
    np.testing.assert_allclose(run(quantize), in_blocks(abs(X)) @ in_blocks(W.T).T, atol=1e-5)


def test_int8_is_simulated_with_a_scale_for_each_cell():
    x = X * np.float32([0, 1, 10, 100, 1, 1])[:, None]
    x[5, 0] = np.nan
    bounds = np.maximum(abs(x).max(1, keepdims=True), 1e-30)
    wanted = in_int8(abs(x), bounds) @ in_int8(W, abs(W).max())
    np.testing.assert_allclose(run(Quantize("int8"), x=x), wanted, rtol=1e-4, atol=1e-5)


def test_calibrated_ranges_give_static_scales():
    calibrate = Calibrate()
    run(calibrate, x=X[:3])
    run(calibrate, x=X[3:])
    assert calibrate.ranges == {
        "x": (X.min(), X.max()),
        "w": (W.min(), W.max()),
        "dot_general 0, operand 0": (abs(X).min(), abs(X).max()),
    }
    wanted = in_int8(abs(2 * X), abs(X).max()) @ in_int8(W, abs(W).max())
    found = run(Quantize("int8", ranges=calibrate.ranges), x=2 * X)
    np.testing.assert_allclose(found, wanted, rtol=1e-4, atol=1e-5)


def test_any_primitive_can_be_simulated_and_keeps_its_nulls():
    rows = pa.record_batch({"k": [0.3, None, -1000.0, float("nan")]})
    with (
        Quantize("float8_e4m3fn", [Rule("negate")]),
        Quantize("int8", [Rule("abs")], ranges={"k": (0, 12.7)}),
    ):
        fp8, int8 = jf.transform(rows, "-k, abs(k)").to_pydict().values()
    assert list(map(str, fp8)) == ["-0.3125", "None", "448.0", "nan"]
    assert int8 == pytest.approx([0.3, None, 12.7, float("nan")], nan_ok=True)


@pytest.mark.parametrize(
    ("rules", "in_blocks", "simulated"),
    [
        ([Rule(is_weight=True)], 1, 0),
        ([Rule(user={"layer": "1"}, method="simulate")], 0, 1),
        ([Rule(user={"layer": "2"}), Rule(name="other"), Rule("add")], 0, 0),
        ([Rule(name="w", method="keep"), Rule()], 1, 0),
        ([Rule(is_weight=False, dtype="int8"), Rule()], 1, 1),
    ],
)
def test_the_first_rule_that_matches_an_operand_decides(rules, in_blocks, simulated):
    found = primitives(Quantize("float8_e5m2", rules))
    assert (found.count("quantize_blocks"), found.count("reduce_max")) == (in_blocks, simulated)


def test_a_dot_that_blocks_do_not_fit_is_simulated():
    found = primitives(Quantize("float8_e4m3fn"), select=lambda c: {"y": c.odd @ c.odd})
    assert "saturating_cast" in found
    assert found[-1] == "dot_general"


def test_it_sees_dots_without_their_transposes_whatever_the_order():
    stack = Quantize("float8_e4m3fn"), RemoveTransposes()
    assert "transpose" not in primitives(*stack, select=lambda c: {"y": c.w.T @ c.x})


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: Quantize("float16"), "int8, float8_e4m3fn or float8_e5m2, not float16"),
        (lambda: Quantize("int8", [Rule("matmul")]), "there is no primitive `matmul`"),
        (lambda: Quantize("int8", [Rule(method="fast")]), "method must be one of"),
        (
            lambda: Quantize("int8", [Rule(method="rewrite")]),
            "cannot be rewritten: blocks hold FP8",
        ),
        (lambda: Quantize("int8", ranges={}), "no range for `dot_general 0, operand 0`"),
        (lambda: Quantize("int8", ranges={"w": (0, np.inf)}), "the range of `w` is not finite"),
        (lambda: Quantize("int8", [Rule("negate")]), "`k` is not a cell"),
    ],
)
def test_what_cannot_be_done_is_refused(make, message):
    with pytest.raises(jf.Error, match=message):
        primitives(make(), select=lambda c: layer(c) | {"n": -c.k})


def test_the_perceptron_example(root):
    script = [sys.executable, root / "examples/perceptron.py", "--rows", "64"]
    text = subprocess.run(script, capture_output=True, text=True, check=True).stdout
    before, after = text.split("graph after")
    assert " = transpose(" in before
    assert " = transpose(" not in after
    assert after.count(" = scaled_dot(") == 2
    assert 0.005 < float(re.search(r"relative error: (\S+)", after)[1]) < 0.1
    weights = 256 * 512 + 512 * 32
    assert f"weight bytes: {4 * weights:,} before, {weights + weights // 32:,} after" in after


def test_a_rule_finds_a_fixed_scalar_by_its_name():
    data, w = {"x": np.ones((2, 32), np.float32)}, np.ones((32, 4), np.float32)
    w[0] = 1000  # Beside which every 1 rounds to 0 in int8.
    program = jf.TransformProgram(
        data, lambda c: {"y": c.x @ c.w}, scalars={"w": jf.tensor("float32", w.shape)}
    )
    quantize = Quantize("int8", [Rule(name="w")])
    loaded = jf.load(program.with_scalars(w=w).save(), interceptors=[quantize])
    assert np.allclose(loaded.run(data)["y"], 1000)
