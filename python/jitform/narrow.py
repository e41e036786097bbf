"""The narrow floats as pyarrow types. Arrow has float16, and the others are extension types."""

from __future__ import annotations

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
