"""Reads JSON Lines in two passes, so that a key or a type may show only late in the file.

pyarrow parses each block that fits the types found so far. Python parses the others, because
pyarrow's own inference takes memory for every key in every row, and stops where a type changes.
"""

import json
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import accumulate, chain, takewhile
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.json

from jitform._cli.digits import DOUBTFUL, Digits
from jitform._cli.forms import ISO_TIMES
from jitform._cli.progress import tracked
from jitform._cli.request import CHUNK, Parts, Request, Source
from jitform._cli.spelling import Number, json_text
from jitform._cli.text_column import Column, read, settle

_MOST_KEYS = 2000
_SCALARS = {(): pa.null(), (bool,): pa.bool_(), (int,): pa.int64()}


class _Shape:
    """What the rows hold in one place. `parts` has an object's keys, and None for list items."""

    def __init__(self) -> None:
        self.kinds: set[type] = set()
        self.parts: dict[Any, _Shape] = defaultdict(_Shape)
        self.digits = Digits()

    def add(self, values: list[Any], counts_digits: bool) -> None:
        for value in (value for value in values if value is not None):
            kind = type(value)
            self.kinds.add(Number if kind is int and not -(2**63) <= value < 2**63 else kind)
            if counts_digits and kind in (int, Number):
                self.digits.add([str(value)])
        if list in self.kinds:
            items = [item for value in values if type(value) is list for item in value]
            self.parts[None].add(items, counts_digits)
        for key, items in _by_key(value for value in values if type(value) is dict).items():
            if len(self.parts) <= _MOST_KEYS:
                self.parts[key].add(items, counts_digits)

    def type(self, real: Callable[[Digits], pa.DataType] = lambda _: pa.float64()) -> pa.DataType:
        """Values of mixed kinds, and objects whose keys are data, are kept as text."""
        if self.kinds == {dict} and len(self.parts) <= _MOST_KEYS:
            return pa.struct((key, part.type(real)) for key, part in self.parts.items())
        if self.kinds == {list}:
            return pa.list_(self.parts[None].type(real))
        if self.kinds - {int} == {Number}:
            return real(self.digits)
        return _SCALARS.get(tuple(self.kinds), pa.string())


def open_json_lines(request: Request) -> Source:
    shapes, rows = _survey(request, counts_digits=False)
    columns = Column.for_needed(list(shapes), request)
    for column in columns.values():
        shape = shapes[column.name]
        if column.declared is None:
            column.type = shape.type(partial(Digits.type, name=column.name, request=request))
            column.forms, column.null_words = ISO_TIMES, pa.array([], pa.string())
            if column.type == pa.string() and shape.kinds != {str}:
                request.note(
                    f"`{column.name}` has no one type, so it is text. --schema declares one"
                )
        else:  # On the way through text, no digit is lost.
            is_double = column.declared == pa.float64()
            column.type = shape.type() if is_double else shape.type(lambda _: pa.string())
    row = pa.struct((column.name, column.type) for column in columns.values())

    def parts() -> Parts:
        # Each key takes memory in every row, even in those that lack it.
        for block in _blocks(request, min(CHUNK, 2**26 // len(_leaves(row)) + 1)):
            if (array := _parsed(block, row, "ignore")) is None:
                with request.blaming():
                    array = _array(_objects(block, 0, request), row)
            yield len(array), dict(zip(columns, array.flatten(), strict=True))

    texts = {i: column for i, column in columns.items() if column.type == pa.string()}
    settle(texts, lambda: takewhile(lambda _: any(c.forms for c in texts.values()), parts()), ",")
    fields = {i: pa.field(column.name, column.type) for i, column in columns.items()}
    return Source.of(request, list(shapes), fields, read(texts, parts()), rows)


def _survey(request: Request, counts_digits: bool) -> tuple[dict[str, _Shape], int]:
    """Each key's shape, and the number of rows."""
    shapes: dict[str, _Shape] = defaultdict(_Shape)
    row, rows, is_doubtful = pa.struct([]), 0, False
    for block in tracked(_blocks(request), f"inspecting {request.name}", unit="B"):
        is_sparse = len(_leaves(row)) * block.count("{") > 2**23
        if counts_digits or is_sparse or (found := _parsed(block, row, "error")) is None:
            keys = list(values := _by_key(found := _objects(block, rows, request)))
            is_many = len(shapes.keys() | keys) > _MOST_KEYS  # Then unused keys are forgotten.
            for key in [keys[i] for i in request.needed(keys)] if is_many else keys:
                shapes[key].add(values[key], counts_digits)
            row = pa.struct((key, shape.type()) for key, shape in shapes.items())
        rows += len(found)
        is_doubtful = is_doubtful or pc.match_substring_regex([block], DOUBTFUL)[0].as_py()
    may_round = any(pa.float64() in _leaves(row[i].type) for i in request.needed(list(shapes)))
    if is_doubtful and may_round and not counts_digits:
        return _survey(request, counts_digits=True)
    return shapes, rows


def _by_key(objects: Iterable[dict[str, Any]]) -> dict[str, list[Any]]:
    values = defaultdict(list)
    for key, value in chain.from_iterable(map(dict.items, objects)):
        values[key].append(value)
    return values


def _blocks(request: Request, size: int = CHUNK) -> Iterator[str]:
    with request.open_text() as file:
        while block := file.read(size) + file.readline():
            yield block.strip("\ufeff\x1a")


def _parsed(block: str, row: pa.StructType, other_keys: str) -> Any:
    options = pa.json.ParseOptions(pa.schema(row), unexpected_field_behavior=other_keys)
    whole = pa.json.ReadOptions(use_threads=False, block_size=len(data := block.encode()) + 1)
    try:
        table = pa.json.read_json(pa.BufferReader(data), whole, options)
        return table.to_struct_array().combine_chunks() if row.num_fields else None
    except pa.ArrowException:
        return None


def _objects(block: str, rows_before: int, request: Request) -> list[dict[str, Any]]:
    def distinct(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        if len(found := dict(pairs)) < len(pairs):
            raise ValueError("an object has a key twice")
        return found

    decode = json.JSONDecoder(parse_float=Number, parse_constant=Number, object_pairs_hook=distinct)
    rows: list[dict[str, Any]] = []
    search, end = re.compile(r"\S").search, 0
    while start := search(block, end):
        try:
            row, end = decode.raw_decode(block, start.start())
            if not isinstance(row, dict):
                raise ValueError("a row must be an object")
        except (ValueError, RecursionError) as cause:
            shown = re.split("[\r\n]", block[start.start() : start.start() + 60])[0]
            reason = f"JSON parse error: {getattr(cause, 'msg', cause)}"
            raise request.refusal(
                f"row {rows_before + len(rows) + 1}, {shown!r}: {reason}"
            ) from None
        rows.append(row)
    return rows


def _array(values: list[Any], kind: pa.DataType) -> pa.Array:
    nulls = pa.array([value is None for value in values], pa.bool_())
    if pa.types.is_struct(kind) and kind.num_fields:
        parts = [_array([v.get(f.name) if v else None for v in values], f.type) for f in kind]
        return pa.StructArray.from_arrays(parts, fields=list(kind), mask=nulls)
    if pa.types.is_list(kind):
        offsets = pa.array(accumulate((len(v or ()) for v in values), initial=0), pa.int32())
        items = _array([item for value in values for item in value or ()], kind.value_type)
        return pa.ListArray.from_arrays(offsets, items, mask=nulls)
    if pa.types.is_struct(kind) or kind in _SCALARS.values():
        return pa.array(values, kind)
    texts = [v if v is None or isinstance(v, str) else json_text(v) for v in values]
    return pa.array(texts, pa.string()).cast(kind)


def _leaves(kind: pa.DataType) -> list[pa.DataType]:
    parts = (kind.field(i).type for i in range(kind.num_fields))
    return [leaf for part in parts for leaf in _leaves(part)] or [kind]
