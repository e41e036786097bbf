"""The remainder of floats and the powers that are one instruction, against the C library."""

import math

import jitform as jf
import numpy as np
import pyarrow as pa
import pytest

pytestmark = pytest.mark.usefixtures("both_tiers")

SPECIAL = [0.0, -0.0, 5e-324, 1e-45, 0.1, 1.0, -2.5, 3e38, 1e308, math.inf, -math.inf, math.nan]


def _assert_same(got, wanted):
    np.testing.assert_array_equal(got, wanted)
    is_number = ~np.isnan(wanted)
    np.testing.assert_array_equal(np.signbit(got)[is_number], np.signbit(wanted)[is_number])


@pytest.mark.parametrize("dtype", ["float32", "float64"])
@np.errstate(all="ignore")
def test_a_remainder_is_exact_next_to_every_multiple(dtype):
    random = np.random.default_rng(1)
    divisors = np.ldexp(random.uniform(-1, 1, 3000), random.integers(-160, 60, 3000)).astype(dtype)
    multiples = (divisors * np.round(2 ** random.uniform(-1, 56, 3000))).astype(dtype)
    near = [
        multiples,
        np.nextafter(multiples, 0 * multiples),
        np.nextafter(multiples, 2 * multiples),
    ]
    special = np.array(SPECIAL).astype(dtype)
    x = np.concatenate([*near, np.repeat(special, len(special))])
    y = np.concatenate([divisors] * 3 + [special] * len(special))
    batch = pa.record_batch({"x": x, "y": y})
    _assert_same(jf.TransformProgram(batch.schema, "x % y").run(batch)[0].to_numpy(), np.fmod(x, y))


@np.errstate(all="ignore")
def test_a_square_and_a_root_are_correctly_rounded_however_the_exponent_is_given():
    x = np.concatenate([SPECIAL, np.random.default_rng(1).uniform(-9, 99, 200)])
    batch = pa.record_batch({"x": x, "two": np.full(len(x), 2.0)})
    select = "pow(x, 2), pow(x, two), pow(x, 0.5), pow(x, 1 / two)"
    got = [x.to_numpy() for x in jf.TransformProgram(batch.schema, select).run(batch).columns]
    # Unlike `sqrt`, C's `pow` gives +0 for -0 and infinity for its opposite.
    root = np.where(np.isinf(x), math.inf, np.abs(np.sqrt(x)))
    for values, wanted in zip(got, [x * x, x * x, root, root], strict=True):
        _assert_same(values, wanted)
