"""Integer division, which a compiled kernel does with floats, against Python's."""

from random import Random

import jitform as jf
import pyarrow as pa
import pytest


@pytest.mark.usefixtures("both_tiers")
@pytest.mark.parametrize("type", [pa.int64(), pa.uint64(), pa.int32(), pa.uint32(), pa.int8()])
def test_every_quotient_is_exact(type):
    least = -(2 ** (type.bit_width - 1)) if pa.types.is_signed_integer(type) else 0
    most = least + 2**type.bit_width - 1
    random = Random(2)
    sizes = [random.getrandbits(bits) for bits in range(type.bit_width + 1) for _ in range(2)]
    values = [least, most, *(sign * x for x in [1, 3, *sizes] for sign in (1, -1))]
    # A quotient goes wrong, if at all, beside a multiple of the divisor.
    pairs = [(a // (b or 1) * b + step, b) for a in values for b in values[::3] for step in (-1, 0)]
    pairs = [(a, b) for a, b in pairs if least <= min(a, b) and max(a, b) <= most]
    pairs = [pair for pair in pairs if pair != (least, -1)]
    batch = pa.record_batch([pa.array(x, type) for x in zip(*pairs, strict=True)], ["a", "b"])
    result = jf.TransformProgram(batch.schema, "a // b AS q, a % b AS r").run(batch)
    quotients = [abs(a) // abs(b) * (1 if a * b > 0 else -1) if b else None for a, b in pairs]
    assert result["q"].to_pylist() == quotients
    rests = [a - q * b if b else None for (a, b), q in zip(pairs, quotients, strict=True)]
    assert result["r"].to_pylist() == rests
    by_constant = jf.TransformProgram(batch.schema, "a // 10").run(batch)[0].to_pylist()
    assert by_constant == [abs(a) // 10 * (1 if a > 0 else -1) for a, _ in pairs]
