"""Casts of narrow floats, against ml_dtypes where it rounds once, and against exact values."""

import math
from decimal import Decimal
from fractions import Fraction
from functools import cache

import numpy as np
import pyarrow as pa
import pytest

from . import on_each_backend
from .floats import FLOATS, NARROW, assert_same, converted, dtype, rounded, samples, some_ties

pytestmark = on_each_backend


@pytest.mark.parametrize("source", FLOATS)
def test_a_float_rounds_once_and_keeps_subnormals(evaluate, source):
    x = samples(source)
    exact = converted(x, "float64")
    wider = ["float32", "float64"] if source in NARROW else []
    plain = {to: f"x::{to}" for to in NARROW + wider if to != source}
    saturating = {to: f"SATURATING_CAST(x AS {to})" for to in NARROW}
    found = evaluate({"x": x}, [*plain.values(), *saturating.values()])
    for to, text in plain.items():
        assert found[text].dtype == dtype(to)
        assert_same(found[text], exact if to in wider else rounded(exact, to), x, text)
        if source != "float64":
            assert_same(found[text], converted(converted(x, "float32"), to), x, text)
    for to, text in saturating.items():
        assert_same(found[text], rounded(exact, to, saturate=True), x, text)


EXACT_TYPES = [
    *[pa.int8(), pa.uint16(), pa.int32(), pa.uint32(), pa.int64(), pa.uint64()],
    *[pa.decimal128(15, 12), pa.decimal128(18, 17), pa.decimal128(38, 0), pa.decimal128(38, 30)],
]


@cache
def exact_samples(type):
    """A column with the type's ends and the values at and beside ties, and those as fractions."""
    if pa.types.is_decimal(type):
        scale, low, high = type.scale, 1 - 10**type.precision, 10**type.precision - 1
    else:
        limits = np.iinfo(type.to_pandas_dtype())
        scale, low, high = 0, limits.min, limits.max
    near = {math.floor(Fraction(tie) * 10**scale) for tie in some_ties()}
    counts = sorted(n + step for n in near if n < high for step in (-1, 0, 1))
    counts = np.random.default_rng(3).choice(np.array(counts, object), 400).tolist()
    counts = [0, 1, low, high] + [
        max(low, -n if i % 3 == 0 and low else n) for i, n in enumerate(counts)
    ]
    written = [Decimal(f"{n}e-{scale}") if pa.types.is_decimal(type) else n for n in counts]
    return pa.array(written, type), np.array([Fraction(n, 10**scale) for n in counts])


@cache
def exact_result(type, to, saturate):
    return rounded(exact_samples(type)[1], to, saturate)


def test_integers_and_decimals_round_once(evaluate):
    data = {f"x{i}": exact_samples(type)[0] for i, type in enumerate(EXACT_TYPES)}
    cases = {}
    for i, type in enumerate(EXACT_TYPES):
        cases |= {f"x{i}::{to}": (type, to, False) for to in NARROW}
        cases[f"SATURATING_CAST(x{i} AS {NARROW[i % 5]})"] = type, NARROW[i % 5], True
    # One NumPy array among the columns makes the results NumPy's.
    found = evaluate(data | {"x0": data["x0"].to_numpy()}, list(cases))
    for text, case in cases.items():
        assert_same(found[text], exact_result(*case), exact_samples(case[0])[1], text)


@pytest.mark.parametrize("source", ["bfloat16", "float8_e4m3fn", "float8_e8m0fnu"])
def test_other_types_are_reached_through_the_exact_value(evaluate, source):
    x = samples(source)
    exact = converted(x, "float64")
    texts = ["x::BOOLEAN", "TRY_CAST(x AS SMALLINT)", "TRY_CAST(x AS UTINYINT)"]
    truth, signed, unsigned = evaluate({"x": x}, texts).values()
    assert (truth == (exact != 0)).all()
    with np.errstate(invalid="ignore"):
        whole = np.rint(exact)
    for found in signed, unsigned:
        limits = np.iinfo(found.dtype)
        fits = (exact >= limits.min) & (whole <= limits.max)
        assert (np.ma.getmaskarray(found) == ~fits).all()
        assert (found[fits] == whole[fits]).all()
