"""Arrow's PyCapsule protocol, through which any library's schemas and data come in."""

from collections.abc import Iterator, Mapping
from typing import Any, Protocol, TypeAlias

import pyarrow as pa

from jitform._errors import Error


class ArrowSchema(Protocol):
    def __arrow_c_schema__(self) -> object: ...


class ArrowArray(Protocol):
    def __arrow_c_array__(self, requested_schema: Any = None) -> tuple[object, object]: ...


class ArrowStream(Protocol):
    def __arrow_c_stream__(self, requested_schema: Any = None) -> object: ...


SchemaLike: TypeAlias = ArrowSchema | Mapping[str, ArrowSchema]
Data: TypeAlias = ArrowArray | ArrowStream | Mapping[str, Any]
Batches: TypeAlias = pa.RecordBatch | pa.Table | pa.RecordBatchReader


def to_schema(source: SchemaLike | None, argument: str) -> pa.Schema:
    """A pyarrow schema, which for None is empty. `argument` is the name to blame."""
    if isinstance(source, pa.Schema):
        return source
    try:
        return pa.schema([] if source is None else source)
    except (TypeError, ValueError) as cause:
        hint = ": pass its .schema" if hasattr(source, "schema") else f" ({cause})"
        raise TypeError(
            f"{argument} must be an Arrow schema or a dict of Arrow types, "
            f"got {type(source).__name__}{hint}"
        ) from None


def refuse_cut_names(*schemas: pa.Schema | None) -> None:
    """The library would get only the start of such a name, and take it for another."""
    fields = [field for schema in schemas if schema is not None for field in schema]
    while fields:
        field = fields.pop()
        if "\0" in field.name:
            raise Error(
                f"Arrow's C interface would cut {field.name!r} at its zero byte", "unsupported"
            )
        type = field.type
        while isinstance(type, pa.BaseExtensionType | pa.DictionaryType):
            type = type.value_type if isinstance(type, pa.DictionaryType) else type.storage_type
        fields += map(type.field, range(type.num_fields))


def leaves(column: pa.Array | pa.ChunkedArray) -> Iterator[pa.Array]:
    """The flat arrays that hold a column's values, at any depth."""
    parts: list[pa.Array]
    if isinstance(column, pa.ChunkedArray):
        parts = column.chunks
    elif isinstance(column, pa.ExtensionArray):
        parts = [column.storage]
    elif isinstance(column, pa.DictionaryArray):
        parts = [column.dictionary]
    elif isinstance(column, pa.StructArray):
        parts = column.flatten()
    elif isinstance(column, pa.UnionArray):
        parts = [column.field(i) for i in range(column.type.num_fields)]
    elif isinstance(column, pa.MapArray | pa.RunEndEncodedArray):
        parts = [column.values]
    elif column.type.num_fields:
        parts = [column.flatten()]
    else:
        parts = []
        yield column
    for part in parts:
        yield from leaves(part)


def to_type(source: ArrowSchema) -> ArrowSchema:
    if not hasattr(source, "__arrow_c_schema__"):
        raise TypeError(f"expected an Arrow type such as pa.int64(), got {source!r}")
    return source
