"""Saved programs: version 2 holds all of this, and version 1 what bits can stand for."""

import json

import jitform as jf
import numpy as np
import pyarrow as pa
import pytest

from .floats import assert_same, decomposed, samples


@pytest.mark.parametrize("source", ["float32", "float64"])
def test_version_1_decomposes_wide_floats_through_their_bits(flushing, source):
    x = np.ma.masked_array(samples(source), np.arange(len(samples(source))) % 1000 == 999)
    cases = [(s, m) for s in ("float32", "float64") for m in ("down", "up")]
    parts = [
        f"pow2_decompose(x, '{s}', '{m}').{p}" for s, m in cases for p in ("scale", "mantissa")
    ]
    original = jf.TransformProgram({"x": x}, ", ".join(f"{p} AS c{i}" for i, p in enumerate(parts)))
    saved = original.save(version=1)
    assert json.loads(saved)["jitform.version"] == 1
    assert b"pow2" not in saved

    older = jf.load(saved, threads=1)
    assert older.output_schema == original.output_schema
    with flushing():
        flushed = older.run({"x": x})
    expected = [part for case in cases for part in decomposed(x.compressed(), *case)]
    for result in older.run({"x": x}), flushed:
        for text, found, wanted in zip(parts, result.values(), expected, strict=True):
            assert (found.mask == x.mask).all()
            assert_same(found.compressed(), wanted, x.compressed(), text)


@pytest.mark.parametrize(
    ("select", "named"),
    [("pow2_round_up(x, 'float8_e8m0fnu')", "pow2_decompose"), ("x::BFLOAT16 + 1", "to_narrow")],
)
def test_narrow_floats_need_version_2(select, named):
    data = pa.table({"x": [0.3, None]})
    program = jf.TransformProgram(data.schema, select)
    assert jf.load(program.save(version=2)).run(data) == program.run(data)
    with pytest.raises(jf.Error, match=f"version 1 cannot express .{named}") as caught:
        program.save(version=1)
    assert caught.value.code == "format"
