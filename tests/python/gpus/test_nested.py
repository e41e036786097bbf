"""Lists, structs, maps and lambdas give on a GPU what they give on the CPU, or are refused."""

import random
from decimal import Decimal
from types import SimpleNamespace

import jitform as jf
import pyarrow as pa
import pytest

ROWS = 70
WORDS = ["", "a", "bc", "é€", "a long word, which a view cannot hold"]
EVENT = pa.struct([("id", pa.int64()), ("tags", pa.list_(pa.string())), ("ok", pa.bool_())])
SCHEMA = pa.schema(
    {
        "n": pa.int32(),
        "s": pa.string(),
        "xs": pa.list_(pa.int32()),
        "small": pa.large_list(pa.int8()),
        "reals": pa.list_view(pa.float64()),
        "words": pa.large_list_view(pa.string_view()),
        "pair": pa.list_(pa.string(), 2),
        "coded": pa.list_(pa.dictionary(pa.int8(), pa.string())),
        "prices": pa.list_(pa.decimal128(9, 2)),
        "grid": pa.list_(pa.list_(pa.int16())),
        "event": EVENT,
        "events": pa.list_(EVENT),
        "m": pa.map_(pa.string(), pa.int32()),
    }
)
PROGRAMS = {
    "reading": """xs[n], len(grid[1]), words[-1], pair[2], coded[1], event.tags[1],
        events[1].tags[2], m[s], list_contains(xs, n), list_position(words, s), list_sum(prices),
        list_max(reals), list_min(small), xs = small, n IN xs, list_product(reals),
        list_sum(xs) & 6, TRY(list_distance(xs[:2], [1, 2])), TRY(list_cosine_distance(xs, xs)),
        TRY(list_inner_product(reals, reals)), list_bit_xor(small)""",
    "making": """xs[2:], [n, NULL, 3], ['x', s] || event.tags, list_sort(reals), flatten(grid),
        list_distinct(small), string_split(s, ' '), {'e': event, 'p': prices, 'c': coded},
        map_values(m), MAP {'k': xs}, [1.5::DECIMAL(38, 1), NULL], range(3)""",
    "lambdas": """list_transform(xs, lambda x, i: x * i + n), list_filter(words, lambda w: w > s),
        [upper(w) || s FOR w IN event.tags], [[x + len(row) + n FOR x IN row] FOR row IN grid],
        [{'id': e.id + 1, 'no': NOT e.ok, 'first': e.tags[:1]} FOR e IN events IF e.id > 0],
        [TRY((x * 40)::TINYINT) FOR x IN small], if(n > 0, [x // n FOR x IN xs], [])""",
}


def value(draw, type):
    if draw.random() < 0.12:
        return None
    if pa.types.is_map(type):
        return [(key, value(draw, type.item_type)) for key in draw.sample(WORDS, draw.randrange(4))]
    if pa.types.is_struct(type):
        return {field.name: value(draw, field.type) for field in type}
    if pa.types.is_nested(type):
        size = getattr(type, "list_size", draw.choice([0, 1, 2, 3, 3, 20]))
        return [value(draw, type.value_type) for _ in range(size)]
    if pa.types.is_boolean(type):
        return draw.random() < 0.5
    if pa.types.is_decimal(type):
        return Decimal(draw.randint(-999, 999)) / 100
    is_number = pa.types.is_integer(type) or pa.types.is_floating(type)
    return draw.randint(-4, 4) if is_number else draw.choice(WORDS)


def batch():
    draw = random.Random(1)
    return pa.record_batch(
        [[value(draw, field.type) for _ in range(ROWS)] for field in SCHEMA], schema=SCHEMA
    )


def assert_same(ours, theirs):
    ours.validate(full=True)
    assert ours.schema == theirs.schema
    for name, one, other in zip(ours.schema.names, ours.columns, theirs.columns, strict=True):
        assert one.to_pylist() == other.to_pylist(), name


@pytest.mark.parametrize("name", PROGRAMS)
def test_the_results_are_those_of_the_cpu(gpu, name):
    where = "len(s) <> 1" if name == "lambdas" else None
    program = gpu.program(SCHEMA, PROGRAMS[name], where=where)
    on_cpu = jf.TransformProgram(SCHEMA, PROGRAMS[name], where=where, compile="never")
    whole = batch()
    empty = {field.name: None if field.name == "pair" else [] for field in SCHEMA}
    without_items = pa.RecordBatch.from_pylist([empty | {"n": 1, "s": "", "event": {}}], SCHEMA)
    for data in whole[11:30], whole[:0], without_items:
        assert_same(program.run(data), on_cpu.run(data))

    there = jf.to_device(whole, gpu.name, gpu.device)
    result = program.run(SimpleNamespace(__arrow_c_device_array__=there.__arrow_c_device_array__))
    assert_same(result.to_host(), on_cpu.run(whole))


def test_a_tensor_is_read_as_a_list_where_no_kernel_goes_over_elements(target):
    data = pa.record_batch({"e": pa.array([[9, 9], [2, 1]], pa.list_(pa.int32(), 2))[1:]})
    program = target.program(
        data.schema, "list_sort([4, 3]::INT[2]) AS k, list_sort(e) AS y", compile="eager"
    )
    assert program.run(data).to_pylist() == [{"k": [3, 4], "y": [1, 2]}]


def test_a_declared_layout_is_made_and_its_promises_are_kept(gpu):
    item = pa.struct([("d", pa.decimal32(5, 1)), pa.field("s", pa.large_string(), nullable=False)])
    data = pa.record_batch({"xs": [[-1, 2], None, [None]]})
    program = gpu.program(
        data.schema, "[{'d': x, 's': x::VARCHAR} FOR x IN xs]", outputs={"y": pa.large_list(item)}
    )
    result = program.run(data[:2])["y"]
    assert result.type == pa.large_list(item)
    assert result.to_pylist() == [[{"d": -1, "s": "-1"}, {"d": 2, "s": "2"}], None]
    with pytest.raises(jf.Error, match="`s` is declared not null"):
        program.run(data)


def test_a_lambda_on_a_scalar_runs_again_when_its_strings_outgrow_their_memory(gpu):
    data = pa.record_batch({"n": [1, 3]})
    program = gpu.program(
        data.schema,
        "[[len(w) FOR w IN [repeat(w, 5000) FOR w IN $words]][n] FOR i IN range(n)] AS y",
        scalars={"words": pa.list_(pa.string())},
    )
    result = program.run(data, words=["a", "b", "cd"])
    assert result["y"].to_pylist() == [[5000], [10_000] * 3]


@pytest.mark.parametrize("target", ["cuda:sm_90", "hip:gfx942"])
@pytest.mark.parametrize(
    ("call", "name"),
    [
        ("list_reduce(xs, lambda a, b: a + b)", "list_reduce"),
        ("[list_reduce(row, (a, b) -> a * b, 1) FOR row IN grid]", "list_reduce"),
        ("hash(event)", "hash"),
    ],
)
def test_a_fold_is_refused_by_the_name_of_its_function(target, call, name):
    for build in jf.TransformProgram, jf.infer_schema:
        with pytest.raises(jf.Error, match=f"`{name}` folds a list.*the target is {target}"):
            build(SCHEMA, call, target=target)
