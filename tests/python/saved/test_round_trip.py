"""A loaded program is the one that was saved: the same bytes, kernel and results."""

import json
import os
import pickle
from random import Random
from types import SimpleNamespace

import jitform as jf
import numpy as np
import pyarrow as pa
import pytest
from oracle import samples, terms
from oracle.generator import COLUMNS, SCALARS, Generator
from oracle.values import read, to_array

SEED = os.environ.get("JITFORM_ORACLE_SEED", "1")
PROGRAMS = 2
# A program is compared with itself, so DuckDB need not be able to answer.
NO_REFERENCE = SimpleNamespace(can_answer=lambda term: True)
ROWS = pa.record_batch({"a": [1, None, 3], "s": ["x", "é", None]})


def reloaded(program, **options):
    loaded = jf.load(program.save(), **options)
    assert loaded.save() == program.save()
    assert loaded.inputs == program.inputs
    assert loaded.output_schema == program.output_schema
    sources = [p.explain(source=True).partition("\nplan")[2] for p in (loaded, program)]
    assert sources[0] == sources[1]
    return loaded


@pytest.fixture(scope="module")
def drawn():
    random = Random(f"{SEED} saved")

    def draw(columns):
        generator = Generator(f"{SEED} saved", columns, NO_REFERENCE)
        rows = random.sample([row for row in jf.operations() if row.in_duckdb], 20 * PROGRAMS)
        found = [generator.draw(row, 1) for row in rows]
        for row in jf.operations():
            if row.group == "Comparison":  # So that there are conditions to choose from.
                generator.draw(row, 1)
        conditions = [generator.condition(number).sql for number in range(PROGRAMS)]
        return [term.sql for term in found if term], conditions

    def column(field):
        nulls = 0.12 if field.nullable else 0
        return to_array(samples.column(random, field.type, nulls=nulls), field.type)

    rows = pa.record_batch([column(field) for field in COLUMNS], schema=COLUMNS)
    return *terms.traced(COLUMNS, SCALARS, draw), rows, {f.name: column(f)[0] for f in SCALARS}


@pytest.mark.parametrize("number", range(PROGRAMS))
def test_random_programs_survive(drawn, number):
    expressions, conditions, rows, scalars = drawn
    select = ", ".join(f"TRY({sql}) AS v{i}" for i, sql in enumerate(expressions[number::PROGRAMS]))
    where = f"TRY({conditions[number]}) IS NOT FALSE" if number % 2 else None
    program = jf.TransformProgram(COLUMNS, select, where, scalars=SCALARS)
    results = [p.run(rows, **scalars) for p in (program, reloaded(program))]
    first, second = ([repr(read(column)) for column in result.columns] for result in results)
    assert first == second


def test_every_arrow_type_can_be_passed_through():
    parts = [pa.field("i", pa.int8(), nullable=False), pa.field('"\n', pa.string())]
    types = [
        *(pa.null(), pa.large_binary(), pa.string_view(), pa.date64(), pa.time32("ms")),
        *(pa.decimal32(3, 1), pa.decimal256(50, 2), pa.decimal128(5, -2), pa.binary(3)),
        *(pa.timestamp("ns", "+01:00"), pa.month_day_nano_interval(), pa.float16(), pa.uuid()),
        *(pa.struct(parts), pa.struct([]), pa.sparse_union(parts), pa.dense_union(parts, [3, 5])),
        *(pa.large_list(pa.list_view(pa.json_())), pa.list_(pa.string(), 2)),
        pa.map_(pa.string(), pa.struct(parts), keys_sorted=True),
        pa.dictionary(pa.uint8(), pa.list_(pa.int8()), ordered=True),
        pa.run_end_encoded(pa.int16(), pa.string()),
        pa.list_(pa.list_(pa.float32(), 2), 3),
        pa.fixed_shape_tensor(pa.int8(), [2, 3]),
        pa.fixed_shape_tensor(pa.int8(), [4]),
    ]
    schema = pa.schema((f"c{i}", type) for i, type in enumerate(types))
    assert reloaded(jf.TransformProgram(schema, "*")).output_schema == schema


def test_the_deepest_type_that_arrow_reads_can_be_saved():
    type = pa.int8()
    for _ in range(62):
        type = pa.list_(type)
    assert reloaded(jf.TransformProgram({"deep": type}, "*")).output_schema.types == [type]


@pytest.mark.parametrize(
    ("select", "filter", "wanted"),
    [
        ("s", "rows", {"s": [None, None]}),
        ("s", "indices", {"row_index": [2, 5], "s": [None, None]}),
        (None, "mask", {"mask": [False, False, True] * 2}),
    ],
)
def test_the_kind_of_filter_is_kept(select, filter, wanted):
    program = reloaded(jf.TransformProgram(ROWS.schema, select, "a > 1", filter=filter))
    assert program.run(pa.Table.from_batches([ROWS, ROWS])).to_pydict() == wanted


@pytest.mark.parametrize("type", ["TINYINT", "UINTEGER", "BIGINT", "UBIGINT"])
def test_an_argument_that_must_be_constant_may_have_any_integer_type(type):
    one = f"1::{type}"
    select = f"round(1.25, {one}), trunc(1.29, {one}), divide(a, 4, {one})"
    result = reloaded(jf.TransformProgram(ROWS.schema, select)).run(ROWS)
    assert [str(column[0]) for column in result.columns] == ["1.3", "1.2", "0.3"]


def test_row_indices_survive_a_spec_without_nulls_and_an_interceptor():
    class Shift(jf.Interceptor):
        def bind(self, primitive, operands, attributes, next):
            results = next(primitive, operands, attributes)
            return [results[0] + 1] if primitive == "row_index" else results

    outputs = pa.schema([pa.field("at", pa.int64(), nullable=False)])
    for options in {"outputs": outputs}, {"interceptors": [Shift()]}:
        program = reloaded(
            jf.TransformProgram(ROWS.schema, where="a > 1", filter="indices", **options)
        )
        assert program.run(ROWS).column(0).to_pylist() == [2]


@pytest.mark.parametrize(("filter", "type"), [("indices", "int64"), ("mask", "bool")])
def test_the_output_of_a_filter_keeps_its_type(filter, type):
    with pytest.raises(jf.Error, match=f"filter makes it {type}, got a spec of int32") as caught:
        jf.TransformProgram(ROWS.schema, where="a > 1", filter=filter, outputs={"x": pa.int32()})
    assert caught.value.code == "spec"


def test_a_constant_that_could_not_be_loaded_is_refused_in_the_build():
    wide = pa.array([99999], pa.decimal128(10, 0)).view(pa.decimal128(2, 0))[0]
    with pytest.raises(jf.Error, match=r"does not fit its type, decimal128\(2, 0\)"):
        jf.infer_schema({}, lambda c: {"y": jf.literal(wide)})


def test_output_specs_are_kept():
    outputs = pa.schema([pa.field("n", pa.int8(), nullable=False), ("t", pa.large_string())])
    for nullable in (True, False):
        schema = ROWS.schema.set(0, pa.field("a", pa.int64(), nullable))
        program = reloaded(jf.TransformProgram(schema, "a, s", outputs=outputs))
        assert program.run(ROWS.slice(2)).to_pydict() == {"n": [3], "t": [None]}


def test_only_what_an_output_needs_is_saved():
    def select(c):
        jf.call("sqrt", c.a)
        return {"x": jf.call("if", c.a > 1, jf.call("upper", c.s), c.s)}

    nodes = json.loads(reloaded(jf.TransformProgram(ROWS.schema, select)).save())["nodes"]
    assert len(nodes) == len(["a", "1", ">", "s", "upper", "if"])


def test_an_editor_may_reformat_the_file():
    saved = jf.TransformProgram(ROWS.schema, "a * 0.1e0 + 1.50, s || '😀\t'").save()
    text = json.dumps(json.loads(saved), indent="\t", sort_keys=True).replace("\n", "\r\n")
    assert jf.load(text.encode("utf-8-sig")).save() == saved


def test_a_udf_needs_permission_and_keeps_its_headers_and_offsets():
    source = """#include "mark.h"
        __device__ void f(cuda::std::span<char>* out, long) { (*out)[0] = mark; }"""
    program = jf.TransformProgram(
        {"a": pa.int64()},
        udf=source,
        headers={"mark.h": "constexpr char mark = '!';"},
        outputs={"t": pa.string()},
        supplied_offsets=["t"],
    )
    with pytest.raises(jf.Error, match="allow_native_code") as caught:
        jf.load(program.save())
    assert caught.value.code == "compile"
    options = jf.RunOptions(string_offsets=[pa.array([0, 1], pa.int32())])
    for loaded in reloaded(program, allow_native_code=True), pickle.loads(pickle.dumps(program)):
        assert loaded.run(ROWS.slice(2), options).to_pydict() == {"t": ["!"]}


def test_the_target_is_kept_by_pickle_and_not_by_save():
    program = jf.TransformProgram(ROWS.schema, "a", target="cpu:x86-64-v2", compile_only=True)
    assert "for cpu:x86-64-v2" in repr(pickle.loads(pickle.dumps(program)))
    assert jf.load(program.save()).run(ROWS).to_pydict() == {"a": [1, None, 3]}


def test_what_load_would_refuse_is_not_saved():
    weights = np.zeros(2**23, np.float32)  # 64 MiB as text.
    program = jf.TransformProgram({"x": pa.float32()}, lambda c: {"y": c.x * jf.literal(weights)})
    with pytest.raises(jf.Error, match=r"`load` would refuse it.*limits\.saved_bytes") as caught:
        program.save()
    assert caught.value.code == "limit"


def test_a_program_that_outgrows_its_limits_in_an_older_version_is_not_saved():
    def build(nodes):
        select = "pow2_decompose(a::DOUBLE).scale"
        return jf.TransformProgram(ROWS.schema, select, limits={"nodes": nodes})

    assert jf.load(build(20).save(), limits={"nodes": 20}).run(ROWS)[0].to_pylist() == [1, None, 2]
    with pytest.raises(jf.Error, match=r"`load` would refuse it.*limits\.nodes"):
        build(20).save(version=1)
    assert jf.load(build(200).save(version=1), limits={"nodes": 200}).inputs == build(20).inputs


@pytest.mark.parametrize(
    "type",
    [
        pa.list_(pa.field("element", pa.float32(), nullable=False), 2),
        pa.fixed_shape_tensor(pa.float32(), (1, 2), dim_names=["row", "column"]),
    ],
)
def test_a_tensor_keeps_all_that_arrow_says_of_it(type):
    program = jf.TransformProgram(pa.schema({"x": type}), "x, x + 1 AS y")
    for loaded in reloaded(program), jf.load(program.save(version=2)):
        assert loaded.output_schema.equals(program.output_schema, check_metadata=True)
        assert str(loaded.output_schema.field("x").type) == str(type)


def test_a_text_constant_need_not_be_utf8():
    text = pa.array([b"a\xff"]).view(pa.string())
    program = jf.TransformProgram(ROWS.schema, "s || $k", scalars={"k": pa.string()})
    program = program.with_scalars(k=text[0])
    assert reloaded(program).run(ROWS)[0].view(pa.binary())[0].as_py() == b"xa\xff"
    with pytest.raises(jf.Error, match="not UTF-8 needs version 4"):
        program.save(version=3)
