"""Programs whose generated code is easy to get wrong, checked against exact arithmetic."""

import re
from fractions import Fraction

import jitform as jf
import pyarrow as pa

from oracle.values import half_away, read, to_array


def test_no_variable_takes_the_name_of_a_type():
    # Variables are numbered, so some program of these has a failure flag numbered 32 or 64.
    batch = pa.record_batch({"x": pa.array([4.0], pa.float32()), "y": [9.0]})
    for lead in range(4):
        sums = [f"x + {i}" for i in range(lead)]
        roots = [f"sqrt({name} * {i * i})" for i in range(1, 12) for name in "xy"]
        result = jf.transform(batch, ", ".join(sums + roots))
        assert [column[0].as_py() for column in result.columns[lead:]] == [
            root * i for i in range(1, 12) for root in (2, 3)
        ]


def test_a_register_is_cleared_before_a_flag_is_set_in_it():
    options = {"target": "cpu:x86-64-v3", "compile_only": True}
    program = jf.TransformProgram({"s": pa.string_view()}, "s::BIGINT", **options)
    assert re.search(r"movl\s+\$0, %\w+\n\s+\w+\s+set", program.explain(assembly=True))


def test_every_lane_of_a_vector_takes_its_own_branch():
    # With AVX-512 the divisors' signs become a mask, which is then read a lane at a time.
    cents = [100, -200, 300, 700, -5, -11, 13] * 20
    batch = pa.record_batch(
        {
            "c": to_array(cents, pa.decimal128(15, 2)),
            "u": pa.array(range(len(cents)), pa.uint64()),
            "i": pa.array(range(len(cents)), pa.int16()),
        }
    )
    result = jf.transform(batch, "divide(-2147483648, c, 2) AS share, u % i")
    assert read(result["share"]) == [half_away(Fraction(-(2**31) * 10**4, c)) for c in cents]


def test_kernels_with_many_columns_and_bitmaps_have_vectors():
    forms = ["p * {} + d", "if(d * {} > t, p, t - d)", "floor(p * {})::INT", "sqrt(p * d + {})"]
    select = ", ".join(form.format(k) for k in range(2, 10) for form in forms)
    schema = dict.fromkeys("pdt", pa.float64())
    program = jf.TransformProgram(schema, select, target="cpu:x86-64-v4", compile_only=True)
    kernels = program.explain(assembly=True).split("\nlaunch_")[1:]
    assert len(kernels) > 1
    assert all("vsqrtpd" in kernel for kernel in kernels if "vsqrt" in kernel)
