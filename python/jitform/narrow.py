"""The narrow floats as pyarrow types. Arrow has float16, and the others are extension types."""

from __future__ import annotations

import math
from bisect import bisect_left
from typing import Any

import pyarrow as pa

from jitform import _core


class NarrowScalar(pa.ExtensionScalar):  # type: ignore[misc]
    def as_py(self, **options: Any) -> float | None:
        return _core.real(pa.repeat(self, 1)) if self.is_valid else None


class NarrowFloat(pa.ExtensionType):  # type: ignore[misc]
    """A float that is stored as fixed-size binary, so that nobody takes its bits for a number.

    pyarrow tells extension types apart by their class, so each has a subclass.
    """

    name: str
    size: int

    def __init_subclass__(cls, name: str, size: int) -> None:
        cls.name, cls.size = name, size
        pa.register_extension_type(cls())

    def __init__(self) -> None:
        super().__init__(pa.binary(self.size), f"jitform.{self.name}")

    def __arrow_ext_serialize__(self) -> bytes:
        return b""

    @classmethod
    def __arrow_ext_deserialize__(cls, storage: pa.DataType, serialized: bytes) -> NarrowFloat:
        return cls()

    def __arrow_ext_scalar_class__(self) -> type[NarrowScalar]:
        return NarrowScalar

    def exactly(self, value: float) -> pa.Array | None:
        """An array of that one value, if this type has it."""

        def row(bits: int) -> pa.Array:
            return self.wrap_array(
                pa.array([bits.to_bytes(self.size, "little")], self.storage_type)
            )

        def rank(x: float) -> tuple[bool, float]:
            return (True, 0) if math.isnan(x) else (False, abs(x))

        # Magnitudes rise through each half of the patterns, and the NaNs come last.
        half = 256**self.size // 2
        for patterns in range(half), range(half, 2 * half):
            at = bisect_left(patterns, rank(value), key=lambda bits: rank(_core.real(row(bits))))
            if at < half and _core.real(found := row(patterns[at])).hex() == value.hex():
                return found
        return None

    def __hash__(self) -> int:
        return hash(self.name)

    def __str__(self) -> str:
        return self.name


class BFloat16(NarrowFloat, name="bfloat16", size=2): ...


class Float8E4M3FN(NarrowFloat, name="float8_e4m3fn", size=1): ...


class Float8E5M2(NarrowFloat, name="float8_e5m2", size=1): ...


class Float8E8M0FNU(NarrowFloat, name="float8_e8m0fnu", size=1): ...


float16 = pa.float16()
bfloat16 = BFloat16()
float8_e4m3fn = Float8E4M3FN()
float8_e5m2 = Float8E5M2()
float8_e8m0fnu = Float8E8M0FNU()

NARROW_BY_NAME = {"float16": float16} | {
    type.name: type for type in (bfloat16, float8_e4m3fn, float8_e5m2, float8_e8m0fnu)
}
