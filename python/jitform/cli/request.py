"""What the command asks of the reader of one file, and what it gets back."""

from argparse import Namespace
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import starmap
from pathlib import Path
from typing import Self

import pyarrow as pa

from jitform import _core
from jitform.cli.progress import tell
from jitform.computation import mentioned_columns
from jitform.errors import Error

CHUNK = 1 << 20
"""The bytes that are read at a time."""


@dataclass(frozen=True)
class Request:
    options: Namespace
    input: str
    scratch: Path
    """A folder that is this file's own, and is removed after the run."""
    columns: pa.Schema
    """Those that --schema declares."""
    scalar_types: dict[str, pa.DataType]

    @classmethod
    def for_each_input(cls, options: Namespace, scratch: Path) -> list[Self]:
        columns = scalars = pa.schema([])
        if options.schema:
            columns, scalars = map(pa.schema, _core.parse_inputs(options.schema))
        types = {field.name: field.type for field in scalars}
        return [
            cls(options, input, scratch / str(i), columns, types)
            for i, input in enumerate(options.inputs)
        ]

    @property
    def name(self) -> str:
        """The input, as messages call it."""
        return "standard input" if self.input == "-" else self.input

    def scratch_file(self, name: str) -> Path:
        self.scratch.mkdir(exist_ok=True)
        return self.scratch / name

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
        except (pa.ArrowException, OSError) as cause:
            raise self.refusal(f"cannot read {what}: {cause}") from None

    def declared(self, names: list[str]) -> dict[int, pa.Field]:
        """The fields of --schema, by their position among `names`."""
        found = {}
        for field in self.columns:
            matches = [i for i, name in enumerate(names) if name == field.name] or [
                i for i, name in enumerate(names) if name.lower() == field.name.lower()
            ]
            if len(matches) != 1:
                asker = "the program reads" if self.options.program else "--schema declares"
                raise self.refusal(
                    f"{asker} `{field.name}`, but the columns are {', '.join(names)}"
                )
            found[matches[0]] = field.with_name(names[matches[0]])
        return found

    def needed(self, names: list[str]) -> list[int]:
        """The positions of the columns that the program may use. Others need not be read."""
        declared = self.declared(names)
        if self.options.program is not None:
            return sorted(declared)
        if self.options.select is None:
            return sorted(declared) or list(range(len(names)))
        return sorted(
            {*declared, *mentioned_columns(self.options.select, self.options.where, names)}
        )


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
        parts: Iterator[tuple[int, list[pa.Array]]],
        rows: int | None = None,
    ) -> Self:
        """Each part is a row count, and an array for each of `fields`, keyed by position.

        The arrays are converted to the types that --schema declares.
        """
        typed = fields | request.declared(names)
        schema = pa.schema(typed.get(i, (name, pa.null())) for i, name in enumerate(names))

        def fill(count: int, arrays: list[pa.Array]) -> pa.RecordBatch:
            read = dict(zip(fields, arrays, strict=True))
            unread = pa.nulls(count)
            return _batch([read.get(i, unread) for i in range(len(names))], schema, request)

        return cls(request, schema, starmap(fill, parts), rows)

    def cast(self, schema: pa.Schema) -> Self:
        """With the columns of `schema`, found by name. One that is missing has no use."""

        def convert(batch: pa.RecordBatch) -> pa.RecordBatch:
            by_name = dict(zip(batch.schema.names, batch.columns, strict=True))
            unread = pa.nulls(batch.num_rows)
            return _batch(
                [by_name.get(name, unread) for name in schema.names], schema, self.request
            )

        return replace(self, schema=schema, batches=map(convert, self.batches))


def _batch(arrays: list[pa.Array], schema: pa.Schema, request: Request) -> pa.RecordBatch:
    for i, field in enumerate(schema):
        if arrays[i].type != field.type:
            column = f"column `{field.name}` as {field.type} (--schema declares a type)"
            with request.blaming(column):
                arrays[i].validate(full=True)
                arrays[i] = arrays[i].cast(field.type)
    return pa.record_batch(arrays, schema=schema)


def native_file(path: Path) -> pa.NativeFile:
    """A file that pyarrow reads without Python, whatever the bytes of its name."""
    return pa.OSFile(bytes(path))
