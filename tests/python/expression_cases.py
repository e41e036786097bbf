"""Loads tests/cases/expressions.jsonl, and checks a case on any target, in every layout and shape.

`python expression_cases.py TARGET` checks every case, and prints `jf.stats()` as JSON.
"""

import json
import re
import sys
from dataclasses import dataclass
from pathlib import Path

import jitform as jf
import pyarrow as pa
import pyarrow.compute as pc
from oracle.layouts import INDEX_TYPES, plain_layouts
from oracle.values import agree, read

SOURCE = Path(__file__).resolve().parents[1] / "cases" / "expressions.jsonl"


@dataclass(frozen=True)
class Case:
    about: str
    expr: str
    columns: dict[str, pa.Array]
    """In their plain layouts, and not yet sliced."""
    offset: int
    dictionaries: list[str]
    expected: pa.Array | None
    error: str | None
    row: int | None

    @property
    def rows(self):
        return len(next(iter(self.columns.values()))) - self.offset


def load():
    return [_parse_case(json.loads(line)) for line in SOURCE.read_text().splitlines()]


def check(case, most_layouts=None, ulps=0, **options):
    """Raises AssertionError unless `case` holds in programs that are built with `options`."""
    for schema, result_type in _layouts(case)[:most_layouts]:
        context = f"`{case.expr}` of {', '.join(map(str, schema.types))}"
        outputs = result_type and {"result": result_type}
        try:
            program = jf.TransformProgram(schema, case.expr, outputs=outputs, **options)
        except jf.Error as error:
            assert (error.code, None) == (case.error, case.row), f"{context}: {error}"
            continue
        if case.expected is not None:
            assert program.output_schema.types == [result_type or case.expected.type], context
        for shape, (skipped, shown) in _shapes(case).items():
            columns = [
                _in_layout(_taken(case.columns[field.name], skipped + shown), field.type)
                for field in schema
            ]
            batch = pa.record_batch(columns, schema=schema).slice(len(skipped))
            _check_run(case, program, batch, ulps, f"{context}, {shape}")


def _check_run(case, program, batch, ulps, context):
    try:
        [result] = program.run(batch).columns
    except jf.Error as error:
        assert (error.code, error.row) == (case.error, case.row), f"{context}: {error}"
        return
    assert case.error is None, f"{context}: gave {result.to_pylist()}, and no error"
    result.validate(full=True)
    ours, wanted = read(result), read(case.expected) * (batch.num_rows // case.rows)
    is_right = all(agree(*pair, result.type, ulps) for pair in zip(ours, wanted, strict=True))
    assert is_right, f"{context}: gave {ours}, not {wanted}"


def _shapes(case):
    """By name: the rows of the case's columns that lie before the batch, and those in it."""
    skipped = list(range(case.offset))
    shown = list(range(case.offset, case.offset + case.rows))
    # An odd offset past a whole word of a bitmap, and more than two words of rows.
    padding = (shown[::-1] * 67)[:67]
    repeated = shown * (130 // case.rows + 1)
    return {
        "as given": (skipped, shown),
        "sliced": (padding, shown),
        "repeated": ([], repeated),
        "repeated and sliced": (padding, repeated),
    }


def _layouts(case):
    """Schemas, each with a layout for the result or None for the inferred one.

    The case as given comes first. Every column then takes each layout of its type, plain and as a
    dictionary, and so does the result where it has several.
    """
    plain = {name: plain_layouts(column.type) for name, column in case.columns.items()}
    results = [] if case.expected is None else plain_layouts(case.expected.type)
    results = results[:2] if results and pa.types.is_nested(results[0]) else results  # No views.

    def variant(turn, encoded):
        index = INDEX_TYPES[(len(case.about) + turn) % len(INDEX_TYPES)]
        types = {name: each[turn % len(each)] for name, each in plain.items()}
        types |= {
            name: pa.dictionary(pa.int16() if pa.types.is_nested(type) else index, type)
            for name, type in types.items()
            if name in encoded and not pa.types.is_run_end_encoded(type)
        }
        return pa.schema(types), results[turn % len(results)] if turn and results else None

    variants = [variant(0, case.dictionaries), variant(0, list(plain)[:1])]
    for turn in range(max(len(each) for each in [results, *plain.values()])):
        variants += [variant(turn, []), variant(turn, plain)]
    return list(dict.fromkeys(variants))


def _taken(column, rows):
    if not pa.types.is_run_end_encoded(column.type):
        return column.take(rows)
    return pc.run_end_encode(pc.run_end_decode(column).take(rows), column.type.run_end_type)


def _in_layout(column, layout):
    if not pa.types.is_dictionary(layout):
        return pa.array(column.to_pylist(), layout) if layout != column.type else column
    if pa.types.is_nested(column.type):  # pyarrow cannot find their distinct values.
        indices = pa.array(range(len(column)), pa.int64()).cast(layout.index_type)
        return pa.DictionaryArray.from_arrays(indices, _in_layout(column, layout.value_type))
    encoded = column.dictionary_encode(null_encoding="encode")
    return pa.DictionaryArray.from_arrays(
        encoded.indices.cast(layout.index_type), _in_layout(encoded.dictionary, layout.value_type)
    )


def _parse_case(record):
    columns = record["columns"].items()
    return Case(
        about=record["about"],
        expr=record["expr"],
        columns={name: _parse_array(each["values"], each["type"]) for name, each in columns},
        offset=record.get("offset", 0),
        dictionaries=record.get("dictionary", []),
        expected=_parse_array(record["expect"], record["type"]) if "expect" in record else None,
        error=record.get("error"),
        row=record.get("row"),
    )


def _parse_type(name):
    if match := re.fullmatch(r"(decimal128|decimal256)\((\d+), (\d+)\)", name):
        return getattr(pa, match[1])(int(match[2]), int(match[3]))
    if match := re.fullmatch(r"timestamp\[(\w+), tz=(.+)\]", name):
        return pa.timestamp(*match.groups())
    if match := re.fullmatch(r"list<(.+)>", name):
        return pa.list_(_parse_type(match[1]))
    if match := re.fullmatch(r"(map|run_end_encoded)<(\w+), (.+)>", name):
        make = pa.map_ if match[1] == "map" else pa.run_end_encoded
        return make(_parse_type(match[2]), _parse_type(match[3]))
    return pa.type_for_alias(name)


def _parse_array(values, type_name):
    type = _parse_type(type_name)
    if pa.types.is_map(type):
        return pa.array([row and [tuple(pair) for pair in row] for row in values], type)
    if pa.types.is_timestamp(type) and type.tz:  # pyarrow does not know every spelling of a zone.
        return pa.array(values, pa.string()).cast(pa.timestamp(type.unit, "UTC")).view(type)
    if pa.types.is_floating(type):
        return pa.array([None if value is None else float(value) for value in values], type)
    if pa.types.is_decimal(type) or pa.types.is_temporal(type):
        return pa.array(values, pa.string()).cast(type)
    return pa.array(values, type)


if __name__ == "__main__":
    for each in load():
        check(each, target=sys.argv[1])
    print(json.dumps(jf.stats()))
