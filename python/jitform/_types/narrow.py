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
    def __arrow_ext_deserialize__(cls, storage: pa.DataType, serialized: bytes) -> pa.ExtensionType:
        type = cls()
        return type if storage == type.storage_type else _VariableWidth(type, storage)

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


class _VariableWidth(pa.ExtensionType):  # type: ignore[misc]
    """A narrow float as Polars gives it back, which has no binary of a fixed size."""

    def __init__(self, narrow: NarrowFloat, storage: pa.DataType) -> None:
        self.narrow = narrow
        super().__init__(storage, narrow.extension_name)

    def __arrow_ext_serialize__(self) -> bytes:
        return self.narrow.name.encode()

    @classmethod
    def __arrow_ext_deserialize__(cls, storage: pa.DataType, serialized: bytes) -> _VariableWidth:
        return cls(NARROW_BY_NAME[serialized.decode()], storage)


def with_fixed_width(column: pa.Array | pa.ChunkedArray) -> pa.Array | pa.ChunkedArray:
    """The column with its narrow floats, at any depth, stored as jitform stores them."""
    fixed = _fixed(column.type, bare=False)
    if fixed == column.type:
        return column
    # pyarrow casts from an extension type and to one, but not between two.
    return column.cast(_fixed(column.type, bare=True)).cast(fixed)


def _fixed(type: pa.DataType, bare: bool) -> pa.DataType:
    def child(field: pa.Field) -> pa.Field:
        return field.with_type(_fixed(field.type, bare))

    if isinstance(type, _VariableWidth):
        return type.narrow.storage_type if bare else type.narrow
    if isinstance(type, pa.FixedShapeTensorType):
        if bare:
            return _fixed(type.storage_type, bare)
        element = _fixed(type.value_type, bare)
        return pa.fixed_shape_tensor(element, type.shape, type.dim_names, type.permutation)
    if isinstance(type, pa.FixedSizeListType):
        return pa.list_(child(type.value_field), type.list_size)
    if isinstance(type, pa.LargeListType):
        return pa.large_list(child(type.value_field))
    return pa.struct(map(child, type)) if isinstance(type, pa.StructType) else type


def holds_narrow(type: pa.DataType) -> bool:
    """Whether it is one of the extension types, or has one at any depth."""
    if isinstance(type, pa.BaseExtensionType):
        return isinstance(type, NarrowFloat) or holds_narrow(type.storage_type)
    return any(holds_narrow(type.field(i).type) for i in range(type.num_fields))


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
