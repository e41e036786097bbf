"""What the command asks of the reader of one file, and what it gets back."""

import io
import os
from argparse import Namespace
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

import pyarrow as pa

from jitform._cli.forms import Form
from jitform._cli.progress import tell, tracked
from jitform._errors import Error
from jitform._expressions.computation import mentioned_columns
from jitform._programs.direct import transform

CHUNK = 1 << 20
LONGEST_RECORD = 1 << 26
NOT_TEXT = "this is not {} text. Name its --encoding, such as cp1252, cp1251 or utf-16"
# In messages that tell of the insides of pyarrow's parsers, and not of the file.
_SIGNS_OF_DAMAGE = ("thrift", "magic bytes", "Not an Arrow file", "flatbuffer", "metadata size")


@dataclass(frozen=True)
class Request:
    options: Namespace
    columns: pa.Schema  # Those that --schema or a saved program declares.
    name: str = ""  # The input, as messages call it.
    path: str = ""  # A regular file that holds it.
    compression: str | None = None
    partition: dict[str, pa.Scalar] = field(default_factory=dict)

    def open(self) -> pa.NativeFile:
        return pa.input_stream(pa.OSFile(os.fsencode(self.path)), self.compression)

    @contextmanager
    def text(self) -> Iterator[io.TextIOWrapper]:
        encoding = self.options.encoding
        with self.blaming(), io.TextIOWrapper(self.open(), encoding, newline="") as file:
            try:
                yield file
            except UnicodeError:
                raise self.refusal(NOT_TEXT.format(encoding)) from None

    def blocks(self, size: int = CHUNK, skip: int = 0, shows_bar: bool = False) -> Iterator[str]:
        """The text after `skip` lines, in blocks of whole lines."""
        with self.text() as file:
            for _ in range(skip):
                file.readline()
            # The first is read before any type is known, which is slow, so it is short.
            yield (file.read(size // 16) + file.readline()).removeprefix("\ufeff")
            rest = iter(lambda: file.read(size) + file.readline(), "")
            yield from tracked(rest, f"inspecting {self.name}", unit="B") if shows_bar else rest

    def note(self, text: str) -> None:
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

    def needed(self, names: list[str]) -> dict[str, pa.DataType | None]:
        """The columns that the program may use, each with its type if that is declared."""
        select, where = self.options.select, self.options.where
        if select is not None:
            used = dict.fromkeys(names[i] for i in mentioned_columns(select, where, names))
        else:
            used = {} if self.options.program or self.columns else dict.fromkeys(names)
        for column in self.columns:
            alike = [name for name in names if name.lower() == column.name.lower()]
            if len(matches := [name for name in alike if name == column.name] or alike) == 1:
                used[matches[0]] = column.type
        return used


@dataclass(frozen=True)
class Source:
    request: Request
    schema: pa.Schema  # A column that is not needed is there by name, with the null type.
    parts: Iterator[pa.RecordBatch]  # The needed columns at least, in the types that the file has.
    rows: int | None = None
    forms: dict[str, Form] = field(default_factory=dict)  # For columns that may come as text.

    def batches(self) -> Iterator[pa.RecordBatch]:
        for part in self.parts:
            arrays = [self._array(part, i, column) for i, column in enumerate(self.schema)]
            yield pa.record_batch(arrays, schema=self.schema)

    def _array(self, part: pa.RecordBatch, place: int, column: pa.Field) -> pa.Array:
        name, names = column.name, part.schema.names
        if column.type == pa.null():
            return pa.nulls(len(part))
        if name in names:  # The place tells columns of one name apart.
            array = part[place if names[place : place + 1] == [name] else name]
        else:
            array = pa.repeat(self.request.partition[name], len(part))
        with self.request.blaming(f"column `{name}` as {column.type} (--schema declares a type)"):
            if name in self.forms and array.type == pa.string():
                array = self.forms[name].read(array)
            return array if array.type == column.type else cast(array, column.type)


def cast(array: pa.Array, kind: pa.DataType) -> pa.Array:
    array.validate(full=True)
    if array.type == pa.string() and (pa.types.is_interval(kind) or kind == pa.uuid()):
        batch = pa.record_batch({"value": array})  # pyarrow does not parse these.
        return transform(batch, f"value::{'UUID' if kind == pa.uuid() else 'INTERVAL'}")[0]
    return array.cast(kind)
