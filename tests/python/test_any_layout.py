"""`layouts="any"`, and inputs that a run need not bring."""

from decimal import Decimal

import jitform as jf
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.compute as pc
import pytest

TEXTS = ["skipped", "a", None, "", "longer than a view holds", "a", "a", "é"]
CENTS = [None if k == 2 else Decimal(k * 7 - 20).scaleb(-2) for k in range(8)]


def codes(index, values):
    return pa.dictionary(index, values)


def text(type):
    if pa.types.is_dictionary(type):
        encoded = pa.array(TEXTS).dictionary_encode("encode")
        entries = encoded.dictionary.cast(type.value_type)
        return pa.DictionaryArray.from_arrays(encoded.indices.cast(type.index_type), entries)
    return pa.array(TEXTS, type)


TEXT_TYPES = [pa.string(), pa.large_string(), pa.string_view()]
TEXT_TYPES += [codes(pa.uint8(), pa.string()), codes(pa.int32(), pa.string_view())]


@pytest.mark.parametrize("declared", TEXT_TYPES, ids=str)
@pytest.mark.parametrize("select", ["s, upper(s) AS u", "upper(s) AS u"])
def test_text_in_any_layout_gives_the_declared_outputs_before_and_after_it_is_planned_for(
    declared, select
):
    program = jf.TransformProgram({"s": declared}, select, compile="never")
    expected = {"s": TEXTS[1:], "u": [s and s.upper() for s in TEXTS[1:]]}
    for column in [*map(text, TEXT_TYPES), pc.run_end_encode(pa.array(TEXTS))]:
        for _ in range(18):
            result = program.run(pa.record_batch({"s": column[1:]}))
            result.validate(full=True)
            assert result.schema == program.output_schema
            assert result.to_pydict() == {name: expected[name] for name in result.schema.names}
        assert program.run(pa.record_batch({"s": column[:0]})).num_rows == 0


@pytest.mark.parametrize(
    ("values", "declared", "given"),
    [
        (CENTS, pa.decimal128(9, 2), pa.decimal32(9, 2)),
        (CENTS, pa.decimal64(9, 2), pa.decimal128(9, 2)),
        ([b"x", None, b"\xff" * 20], pa.binary(), pa.binary_view()),
        ([["x"], None, [], ["a", None]], pa.list_(pa.string()), pa.large_list(pa.string_view())),
        (
            [{"k": "x"}, None, {"k": None}, {"k": "b"}],
            pa.struct({"k": codes(pa.int8(), pa.string())}),
            pa.struct({"k": pa.large_string()}),
        ),
        (
            [[("x", 0)], None, [("a", 1), ("b", None)]],
            pa.map_(pa.string(), pa.int8()),
            pa.map_(pa.large_string(), pa.int8()),
        ),
    ],
)
def test_decimals_binary_data_and_nested_types(values, declared, given):
    result = jf.TransformProgram({"x": declared}, "x").run({"x": pa.array(values, given)[1:]})
    result.validate(full=True)
    assert (result["x"].type, result["x"].to_pylist()) == (declared, values[1:])


LISTS = [pa.list_, pa.large_list, pa.list_view, pa.large_list_view]
ITEMS = [
    pa.array([1, None, 3, 4, 5, 6]),
    pa.array(["a", "b", None, "a", "longer than a view", ""]).dictionary_encode(),
    pa.array([{"l": [True]}, None, {"l": None}, {"l": []}, {"l": [None, False]}, {"l": [True]}]),
    pa.array([[i, -i] for i in range(6)], pa.list_(pa.float32(), 2)),
]


@pytest.mark.parametrize("items", ITEMS, ids=lambda items: str(items.type)[:6])
@pytest.mark.parametrize("declared", LISTS)
def test_every_layout_of_a_list_serves_for_any_other(declared, items):
    mask = pa.array([False, False, True, False, False])
    program = jf.TransformProgram({"x": declared(items.type)}, "x, len(x) AS n", compile="never")
    for given in (
        pa.ListArray.from_arrays([0, 1, 2, 4, 4, 6], items, mask=mask),
        pa.LargeListArray.from_arrays([0, 1, 2, 4, 4, 6], items),
        pa.ListViewArray.from_arrays([0, 1, 3, 3, 3], [1, 2, 0, 0, 3], items),
        pa.LargeListViewArray.from_arrays([0, 4, 1, 0, 1], [6, 2, 2, 3, 5], items, mask=mask),
        pa.FixedSizeListArray.from_arrays(items[1:], 1, mask=mask),
    ):
        result, values = program.run({"x": given[1:]}), given.to_pylist()[1:]
        result.validate(full=True)
        assert (result["x"].type, result["x"].to_pylist()) == (declared(items.type), values)
        assert result["n"].to_pylist() == [None if x is None else len(x) for x in values]


@pytest.mark.parametrize("values", [[1.5, None, 1.5, -2.0], [True, True, None, False], [-3, 7]])
@pytest.mark.parametrize("encode", [pc.dictionary_encode, pc.run_end_encode])
def test_encoded_numbers(values, encode):
    plain = pa.table({"x": values})
    assert jf.TransformProgram(plain, "x").run(pa.table({"x": encode(plain["x"])})) == plain


def test_a_layout_that_keeps_coming_is_compiled_for_and_then_not_copied():
    saved = jf.TransformProgram({"s": pa.string()}, "length(s) AS n").save()
    program = jf.load(saved, compile="eager")
    assert program.wait_until_compiled()
    frame = pl.DataFrame({"s": ["x" * 1000] * 100})
    peaks = []
    while not peaks or peaks[-1] > 100_000:
        usage = jf.RunUsage()
        assert program.run(frame, jf.RunOptions(usage=usage))["n"].to_list() == [1000] * 100
        peaks.append(usage.peak_bytes)
    assert len(peaks) > 1
    assert "also compiled for s: string_view" in program.explain()


@pytest.mark.parametrize(
    ("declared", "given", "layouts"),
    [
        (pa.string(), pa.large_string(), "exact"),
        (pa.string(), pa.binary(), "any"),
        (pa.int64(), pa.int32(), "any"),
        (pa.decimal128(9, 2), pa.decimal128(9, 3), "any"),
        (pa.dictionary(pa.int8(), pa.string(), ordered=True), pa.string(), "any"),
    ],
)
def test_another_type_is_refused(declared, given, layouts):
    program = jf.TransformProgram({"x": declared}, "x", layouts=layouts)
    with pytest.raises(jf.Error, match="the program expects") as caught:
        program.run(pa.table({"x": pa.nulls(1, given)}))
    assert caught.value.code == "spec"


def test_an_ordered_dictionary_is_a_string_however_often_it_comes():
    sizes = pa.DictionaryArray.from_arrays([1, 0], ["small", "large"], ordered=True)
    program = jf.TransformProgram({"x": pa.string()}, "x, x < 'm' AS y", compile="never")
    for _ in range(20):
        result = program.run(pa.table({"x": sizes})).to_pydict()
        assert result == {"x": ["large", "small"], "y": [True, False]}


def test_a_conversion_is_checked_and_bounded():
    program = jf.TransformProgram({"s": pa.string()}, "s", limits={"run_bytes": 1 << 20})
    with pytest.raises(jf.Error, match="run_bytes"):
        program.run({"s": pa.DictionaryArray.from_arrays([0] * 1000, ["x" * 10_000])})
    with pytest.raises(jf.Error, match="row 1: the index is out of range"):
        program.run({"s": pa.DictionaryArray.from_arrays([0, 5], ["x"], safe=False)})
    narrow = jf.TransformProgram({"s": codes(pa.int8(), pa.string())}, "s")
    with pytest.raises(jf.Error, match="more distinct values"):
        narrow.run({"s": list(map(str, range(129)))})


@pytest.mark.parametrize("holder", [pa.table, pl.DataFrame, pd.DataFrame, dict])
def test_an_unused_input_may_be_absent_or_of_any_type(holder):
    schema = pa.schema([("a", pa.int64()), pa.field("b", pa.string(), False), ("c", pa.int64())])
    scalars = {"k": pa.int64(), "idle": pa.string()}
    program = jf.load(jf.TransformProgram(schema, "c * $k AS y", scalars=scalars).save())
    assert [each.name for each in program.used_inputs] == ["c", "k"]
    assert pa.table(program.run(holder({"c": [1, 2], "a": [0.5, 1]}), k=3))["y"].to_pylist() == [
        3,
        6,
    ]
    with pytest.raises(jf.Error, match="expects the scalars"):
        program.run(holder({"c": [1]}), idle="")

    constant = jf.TransformProgram(schema, "7 AS y")
    assert len(constant.run(holder({"other": [1, 2]}))["y"]) == 2
