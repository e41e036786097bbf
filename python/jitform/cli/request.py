"""What the command asks of a reader, what it gets back, and the values given with --set."""

import re
import sys
from argparse import Namespace
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import starmap
from pathlib import Path
from typing import Self

import pyarrow as pa

from jitform import _core
from jitform.cli.csv_types import parse_value
from jitform.errors import Error

# A `*` that is not plainly a product, or anything that could hide one.
_MAY_SELECT_ALL = re.compile(
    r"(^|[,.(])\s*\*|\*\s*($|[,)]|(exclude|replace|rename)\b)|--|/\*|#|\bcolumns\s*\(", re.I
)


@dataclass(frozen=True)
class Request:
    options: Namespace
    scratch: Path
    """A folder that lasts as long as the run."""
    columns: pa.Schema
    """Those that --schema declares."""
    scalar_types: dict[str, pa.DataType]

    @classmethod
    def of(cls, options: Namespace, scratch: Path) -> Self:
        columns = scalars = pa.schema([])
        if options.schema:
            columns, scalars = map(pa.schema, _core.parse_inputs(options.schema))
        return cls(options, scratch, columns, {field.name: field.type for field in scalars})

    @property
    def name(self) -> str:
        """The input, as messages call it."""
        return "standard input" if self.options.input == "-" else str(self.options.input)

    def note(self, text: str) -> None:
        """Tells the user of a choice that was made in reading the file."""
        print(f"jitform: note: {self.name}: {text}", file=sys.stderr)

    def refusal(self, text: str) -> Error:
        return Error(f"{self.name}: {text}", "format")

    def declared(self, names: list[str]) -> dict[int, pa.Field]:
        """The fields of --schema, by their position among `names`."""
        found = {}
        for field in self.columns:
            matches = [i for i, name in enumerate(names) if name == field.name] or [
                i for i, name in enumerate(names) if name.lower() == field.name.lower()
            ]
            if len(matches) != 1:
                raise self.refusal(
                    f"--schema declares `{field.name}`, but the columns are {', '.join(names)}"
                )
            found[matches[0]] = field.with_name(names[matches[0]])
        return found

    def needed(self, names: list[str]) -> list[int]:
        """The positions of the columns that the SQL may use. The others need not be read."""
        if _MAY_SELECT_ALL.search(self.options.select):
            return list(range(len(names)))
        text = f"{self.options.select} {self.options.where}"
        declared = self.declared(names)
        return [
            i
            for i, name in enumerate(names)
            if i in declared
            or '"' in name
            or re.search(rf"(?<!\w){re.escape(name)}(?!\w)", text, re.I)
        ]


@dataclass(frozen=True)
class Source:
    """An open input. A column that was not read is there by name, with the null type."""

    schema: pa.Schema
    batches: Iterator[pa.RecordBatch]

    @classmethod
    def of(
        cls,
        names: list[str],
        fields: dict[int, pa.Field],
        parts: Iterator[tuple[int, list[pa.Array]]],
    ) -> Self:
        """Each part is a row count, and an array for each of `fields`, keyed by position."""
        schema = pa.schema(fields.get(i, (name, pa.null())) for i, name in enumerate(names))

        def fill(rows: int, arrays: list[pa.Array]) -> pa.RecordBatch:
            read = dict(zip(fields, arrays, strict=True))
            unread = pa.nulls(rows)
            return pa.record_batch([read.get(i, unread) for i in range(len(names))], schema=schema)

        return cls(schema, starmap(fill, parts))


def read_scalars(
    settings: list[tuple[str, str]], types: dict[str, pa.DataType]
) -> dict[str, pa.Scalar]:
    """The values of --set, each in its declared type, or else the one that its text shows."""
    spellings = {name.lower(): name for name in types}
    values = {}
    for given, text in settings:
        name = given if given in types else spellings.get(given.lower(), given)
        values[name] = parse_value(text, types.get(name))
        if values[name] is None:
            raise Error(f"--set {name}: {text!r} is not a value of {types[name]}", "spec")
    return values


def native_file(path: Path) -> pa.NativeFile:
    """A file that pyarrow reads without Python, whatever the bytes of its name."""
    return pa.OSFile(bytes(path))
