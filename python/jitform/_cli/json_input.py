"""Reads JSON Lines in two passes, so that a key or a type may show only late in the file.

pyarrow parses each block that fits the types found so far. Python parses the others, because
pyarrow's own inference takes memory for every key in every row, and stops where a type changes.
"""

import json
import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from decimal import Decimal
from itertools import takewhile
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.json

from jitform._cli.digits import LONG, Digits, has_changed
from jitform._cli.forms import ISO_TIMES
from jitform._cli.request import CHUNK, Request, Source
from jitform._cli.spelling import Number, json_text
from jitform._cli.text_column import Column, settle

_MOST_KEYS = 2000
_NUMBER = re.compile(r"[\s:,\[](-?\d+(?:\.\d+)?(?:[eE][-+]?\d+)?)")
_SCALARS = {(): pa.null(), (bool,): pa.bool_(), (int,): pa.int64()}


class _Shape:
    """What the rows hold in one place. `parts` has an object's keys, and None for list items."""

    def __init__(self) -> None:
        self.kinds: set[type] = set()
        self.parts: dict[Any, _Shape] = defaultdict(_Shape)
        self.digits = Digits()

    def add(self, value: Any) -> None:
        if (kind := type(value)) in (int, Number):
            self.digits.add(str(value))
        if value is not None:
            self.kinds.add(Number if kind is int and not -(2**63) <= value < 2**63 else kind)
        for item in value if kind is list else ():
            self.parts[None].add(item)
        for key, item in value.items() if kind is dict and len(self.parts) <= _MOST_KEYS else ():
            self.parts[key].add(item)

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
    needed = request.needed(list(shapes))
    types = {name: _parsed_as(shapes[name], name, needed[name], request) for name in needed}
    texts = [Column(n, needed[n], request, *ISO_TIMES) for n in needed if types[n] == pa.string()]

    def scan() -> Iterator[pa.RecordBatch]:
        row = pa.struct(types)  # Each key, at any depth, takes memory even in rows that lack it.
        for block in request.blocks(min(CHUNK, 2**26 // (str(row).count(":") + 1))):
            if (values := _parsed(block, row, "ignore")) is None:
                with request.blaming():
                    values = pa.array([_fitted(x, row) for x in _objects(block, 0, request)], row)
            yield pa.RecordBatch.from_struct_array(values)

    forms = settle(texts, lambda: takewhile(lambda _: any(c.forms for c in texts), scan()))
    found = dict.fromkeys(shapes, pa.null()) | types | {c.name: c.type for c in texts}
    return Source(request, pa.schema(found), scan(), rows, forms)


def _parsed_as(shape: _Shape, name: str, declared: pa.DataType, request: Request) -> pa.DataType:
    if declared is None:
        if shape.type() == pa.string() and shape.kinds != {str}:
            request.note(f"`{name}` has no one type, so it is text. --schema declares one")
        return shape.type(lambda digits: digits.type(name, request))
    if pa.types.is_map(declared) and shape.kinds == {dict}:
        return pa.map_(pa.string(), pa.string())
    real = declared if declared == pa.float64() else pa.string()  # Text loses no digit on the way.
    return declared if declared == pa.string() else shape.type(lambda _: real)


def _survey(request: Request, counts_digits: bool) -> tuple[dict[str, _Shape], int]:
    """Each key's shape, and the number of rows. To count digits, Python must parse them all."""
    shapes: dict[str, _Shape] = defaultdict(_Shape)
    row, rows, may_round = pa.struct([]), 0, False
    for block in request.blocks(shows_bar=True):
        is_sparse = str(row).count(":") * block.count("{") > 2**23  # Keys times objects.
        if counts_digits or is_sparse or (found := _parsed(block, row, "error")) is None:
            found = _objects(block, rows, request)
            keys = {key: None for each in found for key in each}
            if len(shapes.keys() | keys) > _MOST_KEYS:  # Then unused keys are forgotten.
                keys = request.needed(list(keys))
            for key, value in (pair for each in found for pair in each.items() if pair[0] in keys):
                shapes[key].add(value)
            row = pa.struct((key, shape.type()) for key, shape in shapes.items())
        rows += len(found)
        if not (may_round or counts_digits) and pc.match_substring_regex([block], LONG).true_count:
            may_round = has_changed(pa.array(_NUMBER.findall(block), pa.string()))
    if may_round and any("double" in str(row[key].type) for key in request.needed(list(shapes))):
        return _survey(request, counts_digits=True)
    return shapes, rows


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
    search, end = re.compile(r"[^\s\ufeff\x1a][^\r\n]{0,59}").search, 0
    while start := search(block, end):
        try:
            row, end = decode.raw_decode(block, start.start())
            if not isinstance(row, dict):
                raise ValueError("a row must be an object")
        except (ValueError, RecursionError) as cause:
            why = f"{start[0]!r}: JSON parse error: {getattr(cause, 'msg', cause)}"
            raise request.refusal(f"row {rows_before + len(rows) + 1}, {why}") from None
        rows.append(row)
    return rows


def _fitted(value: Any, kind: pa.DataType) -> Any:
    if value is None or kind in _SCALARS.values():
        return value
    if pa.types.is_struct(kind):
        return {field.name: _fitted(value.get(field.name), field.type) for field in kind}
    if pa.types.is_map(kind):
        return {key: _fitted(item, kind.item_type) for key, item in value.items()}
    if pa.types.is_list(kind):
        return [_fitted(item, kind.value_type) for item in value]
    text = value if isinstance(value, str) else json_text(value)
    return {pa.string(): str, pa.float64(): float}.get(kind, Decimal)(text)
