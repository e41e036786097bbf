"""Columns of a frame that Arrow cannot hold. They are an error only for a program that uses them.

Such a column keeps its place, so that `*` cannot drop it unseen. It is all null, and has an opaque
type whose name is the error to raise.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial

import pyarrow as pa

from jitform import _core
from jitform._data.arrow import refuse_cut_names
from jitform._errors import Error, column_error

_VENDOR = "jitform"


class Wanted:
    """The columns that a program takes from its data."""

    def __init__(self, columns: pa.Schema, program: _core.Program) -> None:
        self.types: dict[str, pa.DataType] = dict(zip(columns.names, columns.types, strict=True))
        self.stand_ins = {name for name, type in self.types.items() if _is_stand_in(type)}
        self.used = set(program.used_columns())
        """Those that reach an output or the filter."""
        refuse_stand_ins(columns, lambda field: field.name in self.used)
        self._checked = columns

    def check_names(self, schema: pa.Schema) -> None:
        """Refuses a column or a field that would pass for one in use, once its name is cut."""
        if schema.equals(self._checked):
            return
        refuse_cut_names(pa.schema(f for f in schema if f.name.partition("\0")[0] in self.used))
        self._checked = schema


def stand_in(name: str, rows: int, cause: object, wanted: Wanted | None) -> pa.Array:
    """What takes the place of a column that does not convert, unless the program uses it."""
    message = f"column `{name}` does not convert to Arrow: {cause}"
    if wanted is None or name not in wanted.types:
        return pa.nulls(rows, pa.opaque(pa.null(), message, _VENDOR))
    if name in wanted.used:
        raise column_error(name, message) from None
    return pa.nulls(rows, wanted.types[name])


def refuse_stand_ins(schema: pa.Schema, is_used: Callable[[pa.Field], bool] | None = None) -> None:
    for field in schema:
        if _is_stand_in(field.type) and (is_used is None or is_used(field)):
            raise column_error(field.name, field.type.type_name) from None


@contextmanager
def blaming_stand_ins(columns: pa.Schema) -> Iterator[None]:
    """Gives the true cause where an operation refuses a stand-in's type."""
    try:
        yield
    except Error as error:
        refuse_stand_ins(columns, partial(_is_among, error.columns))
        raise


def _is_among(names: tuple[str, ...], field: pa.Field) -> bool:
    return field.name in names


def _is_stand_in(type: pa.DataType) -> bool:
    return isinstance(type, pa.OpaqueType) and type.vendor_name == _VENDOR
