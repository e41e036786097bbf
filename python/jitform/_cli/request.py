"""What the command asks of the reader of one file, and what it gets back."""

import io
import os
from argparse import Namespace
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from itertools import starmap
from typing import Self, TextIO, TypeAlias

import pyarrow as pa

from jitform._cli.progress import tell
from jitform._errors import Error
from jitform._expressions.computation import mentioned_columns

CHUNK = 1 << 20
"""The bytes that are read at a time."""

# In messages that tell of the insides of pyarrow's parsers, and not of the file.
_SIGNS_OF_DAMAGE = ("thrift", "magic bytes", "Not an Arrow file", "flatbuffer", "metadata size")

Parts: TypeAlias = Iterator[tuple[int, dict[int, pa.Array]]]
"""A file in pieces: each is a row count, and the columns that are read, by position."""


@dataclass(frozen=True)
class Request:
    options: Namespace
    columns: pa.Schema
    """Those that --schema or a saved program declares."""
    name: str = ""
    """The input, as messages call it."""
    path: str = ""
    """A regular file that holds it."""
    compression: str | None = None
    partition: dict[str, pa.Scalar] = field(default_factory=dict)

    def open(self) -> pa.NativeFile:
        return pa.input_stream(pa.OSFile(os.fsencode(self.path)), self.compression)

    @contextmanager
    def open_text(self) -> Iterator[TextIO]:
        encoding = self.options.encoding
        try:
            with self.blaming(), io.TextIOWrapper(self.open(), encoding, newline="") as file:
                yield file
        except UnicodeError:
            raise self.not_text() from None

    def not_text(self) -> Error:
        encoding = self.options.encoding.removesuffix("-sig").upper()
        return self.refusal(
            f"this is not {encoding} text. Name its --encoding, such as cp1252, cp1251 or utf-16"
        )

    def note(self, text: str) -> None:
        """Tells the user of a choice that was made in reading the file."""
        tell(f"note: {self.name}: {text}")

    def refusal(self, text: str) -> Error:
        return Error(f"{self.name}: {text}", "format")

    @contextmanager
    def blaming(self, what: str = "it") -> Iterator[None]:
        """Turns pyarrow's failures into refusals that name the file."""
        try:
            yield
        except (pa.ArrowException, OSError, UnicodeEncodeError) as cause:
            is_damage = any(sign in str(cause) for sign in _SIGNS_OF_DAMAGE)
            why = "the file is damaged or cut short" if is_damage else cause
            raise self.refusal(f"cannot read {what}: {why}") from None

    def declared(self, names: list[str]) -> dict[int, pa.Field]:
        """The declared columns that are among `names`, by position."""
        found = {}
        for column in self.columns:
            matches = [i for i, name in enumerate(names) if name == column.name] or [
                i for i, name in enumerate(names) if name.lower() == column.name.lower()
            ]
            if len(matches) == 1:
                found[matches[0]] = column.with_name(names[matches[0]])
        return found

    def needed(self, names: list[str]) -> list[int]:
        """The positions of the columns that the program may use. Others need not be read."""
        select, declared = self.options.select, self.declared(names)
        if select is not None:
            return sorted({*declared, *mentioned_columns(select, self.options.where, names)})
        return sorted(declared if self.options.program or self.columns else range(len(names)))


@dataclass(frozen=True)
class Source:
    """An open input. A column that was not read is there by name, with the null type."""

    request: Request
    schema: pa.Schema
    batches: Iterator[pa.RecordBatch]
    rows: int | None
    """In all, where that is known ahead."""

    @classmethod
    def of(
        cls,
        request: Request,
        names: list[str],
        fields: dict[int, pa.Field],
        parts: Parts,
        rows: int | None = None,
    ) -> Self:
        """`fields` are those of `parts`. Adds the partition and the declared types."""
        own = set(map(str.lower, names))
        added = {key: value for key, value in request.partition.items() if key.lower() not in own}
        found = [fields.get(i, (name, pa.null())) for i, name in enumerate(names)]
        found += [(key, value.type) for key, value in added.items()]
        every = [*names, *added]
        declared = request.declared(every)
        met = {column.name.lower() for column in declared.values()}
        for name in (name for name in request.columns.names if name.lower() not in met):
            asker = "the program reads" if request.options.program else "--schema declares"
            raise request.refusal(f"{asker} `{name}`, but the columns are {', '.join(every)}")
        schema = pa.schema(starmap(declared.get, enumerate(found)))

        def fill(count: int, read: dict[int, pa.Array]) -> pa.RecordBatch:
            unread = pa.nulls(count)
            columns = [read.get(i, unread) for i in range(len(names))]
            return _batch(columns + [pa.repeat(v, count) for v in added.values()], schema, request)

        return cls(request, schema, starmap(fill, parts), rows)

    def cast(self, schema: pa.Schema) -> Self:
        """With the columns of `schema`, found by name. One that is missing has no use."""

        def convert(batch: pa.RecordBatch) -> pa.RecordBatch:
            read = dict(zip(batch.schema.names, batch.columns, strict=True))
            unread = pa.nulls(batch.num_rows)
            return _batch([read.get(name, unread) for name in schema.names], schema, self.request)

        return replace(self, schema=schema, batches=map(convert, self.batches))


def _batch(arrays: list[pa.Array], schema: pa.Schema, request: Request) -> pa.RecordBatch:
    for i, column in enumerate(schema):
        if arrays[i].type != column.type:
            what = f"column `{column.name}` as {column.type} (--schema declares a type)"
            with request.blaming(what):
                arrays[i].validate(full=True)
                arrays[i] = arrays[i].cast(column.type)
    return pa.record_batch(arrays, schema=schema)
