"""OCP microscaling, against the specification written out in NumPy."""

import jitform as jf
import ml_dtypes
import numpy as np
import pytest


def quantized(x, dtype):
    """Blocks along the last axis: the elements, and the exponents of the scales."""
    largest = float(ml_dtypes.finfo(dtype).max)
    blocks = x.astype(np.float64).reshape(*x.shape[:-1], -1, 32)
    top = np.abs(blocks).max(-1, keepdims=True)
    exponents = np.where(top == 0, -127, np.frexp(top)[1] - np.frexp(largest)[1]).clip(-127, 127)
    elements = np.ldexp(blocks, -exponents).clip(-largest, largest).astype(np.float32)
    return elements.astype(dtype).reshape(x.shape), exponents[..., 0]


@pytest.mark.parametrize("dtype", [ml_dtypes.float8_e4m3fn, ml_dtypes.float8_e5m2])
def test_blocks_follow_the_specification(target, dtype):
    rng = np.random.default_rng(0)
    sizes = np.exp2(rng.integers(-150, 125, (40, 3, 2, 1)).astype(np.float64))
    x = (rng.standard_normal((40, 3, 2, 32)) * sizes).reshape(40, 3, 64).astype(np.float32)
    x[0, 0, :32], x[1, 0, 5] = 0, np.finfo(np.float32).max

    def build(c):
        elements, scales = jf.quantize_blocks(c.x, dtype)
        across, across_scales = jf.quantize_blocks(c.x.T, dtype, axis=0)
        back = jf.dequantize_blocks(across, across_scales, axis=0).T
        return {"elements": elements, "scales": scales, "back": back}

    result = target.program({"x": x}, build).run({"x": x})
    elements, exponents = quantized(x, dtype)
    assert np.array_equal(result["scales"].view(np.uint8), exponents + 127)
    assert np.array_equal(result["elements"].view(np.uint8), elements.view(np.uint8))
    back = np.ldexp(elements.astype(np.float64), exponents.repeat(32, -1))
    assert np.array_equal(result["back"], back.astype(np.float32))


@pytest.mark.parametrize("dtype", [np.float32, np.float64, ml_dtypes.bfloat16])
def test_a_nan_or_an_infinity_makes_its_own_block_nan(dtype):
    x = np.ones((2, 64), dtype)
    x[0, 3], x[1, 40] = np.nan, -np.inf

    def build(c):
        elements, scales = jf.quantize_blocks(c.x)
        return {"scales": scales, "back": jf.dequantize_blocks(elements, scales)}

    result = jf.transform({"x": x}, build)
    assert result["scales"].view(np.uint8).tolist() == [[255, 119], [119, 255]]
    expected = np.array([[np.nan, 1], [1, np.nan]]).repeat(32, 1)
    assert np.array_equal(result["back"], expected, equal_nan=True)


def test_a_double_beyond_every_scale_saturates():
    x = np.full((1, 32), -1e300)
    result = jf.transform({"x": x}, lambda c: dict(zip("es", jf.quantize_blocks(c.x), strict=True)))
    assert (result["e"].astype(float) == -448).all()
    assert result["s"].astype(float).tolist() == [[2.0**127]]


@pytest.mark.parametrize(
    ("build", "message"),
    [
        (lambda x: jf.quantize_blocks(x, axis=0)[0], "not a whole number of blocks of 32"),
        (
            lambda x: jf.quantize_blocks(x, "float16")[0],
            "float8_e4m3fn or float8_e5m2, not float16",
        ),
        (lambda x: jf.dequantize_blocks(x, x), r"need scales of the shape \[3, 2\]"),
    ],
)
def test_blocks_that_do_not_fit_are_refused(build, message):
    with pytest.raises(jf.Error, match=message):
        jf.infer_schema({"x": jf.tensor("float32", (3, 64))}, lambda c: {"y": build(c.x)})
