"""Reads JSON in two passes, so that a key or a type may show only late in the file.

pyarrow parses each block that fits the types found so far. Python parses the others, because
pyarrow's own inference takes memory for every key in every row, and stops where a type changes.
"""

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
from jitform._cli.json_objects import read_blocks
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


def open_json(request: Request) -> Source:
    shapes, rows = _survey(request, counts_digits=False)
    if not (rows or request.columns):
        raise request.refusal("the file has no rows. --schema declares its columns")
    if not rows:
        return Source(request, request.columns, iter(()), rows)
    needed = request.needed(list(shapes))
    types = {name: _parsed_as(shapes[name], name, needed[name], request) for name in needed}
    texts = [Column(n, needed[n], request, *ISO_TIMES) for n in needed if types[n] == pa.string()]

    def scan() -> Iterator[pa.RecordBatch]:
        row = pa.struct(types)  # Each key, at any depth, takes memory even in rows that lack it.
        size = min(CHUNK, 2**26 // (str(row).count(":") + 1))
        for _, found in read_blocks(request, size, lambda block: _parsed(block, row, "ignore")):
            with request.blaming():
                is_arrow = isinstance(found, pa.Array)
                values = found if is_arrow else pa.array([_fitted(x, row) for x in found], row)
            yield pa.RecordBatch.from_struct_array(values)

    def while_open() -> Iterator[pa.RecordBatch]:
        return takewhile(lambda _: any(c.forms for c in texts), scan())

    forms = settle(texts, while_open) if texts else {}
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

    def parse(block: str) -> Any:
        is_sparse = str(row).count(":") * block.count("{") > 2**23  # Keys times objects.
        return None if counts_digits or is_sparse else _parsed(block, row, "error")

    for block, found in read_blocks(request, CHUNK, parse, shows_bar=True):
        if isinstance(found, list):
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


def _fitted(value: Any, kind: pa.DataType) -> Any:
    if value is None or type(value) is str or kind in _SCALARS.values():
        return value
    if pa.types.is_struct(kind):
        return {field.name: _fitted(value.get(field.name), field.type) for field in kind}
    if pa.types.is_map(kind):
        return {key: _fitted(item, kind.item_type) for key, item in value.items()}
    if pa.types.is_list(kind):
        return [_fitted(item, kind.value_type) for item in value]
    text = value if isinstance(value, str) else json_text(value)
    if pa.types.is_decimal(kind):
        return Decimal(text)
    return float(text) if pa.types.is_floating(kind) else str(text)
