"""Element-wise work, rearrangements and reductions of cells, against NumPy."""

import random

import jitform as jf
import numpy as np
import pyarrow as pa
import pytest

SHAPE = (2, 3, 4)


def cells(rows, shape, dtype=np.float32, seed=0):
    """Small whole numbers, whose sums are exact in any order."""
    return np.random.default_rng(seed).integers(-9, 10, (rows, *shape)).astype(dtype)


def test_every_spelling_of_a_transposition_is_the_one_primitive():
    def spell(c):
        ways = [
            c.x.T,
            c.x.transpose(),
            c.x.transpose(2, 1, 0),
            c.x.permute((-1, 1, 0)),
            c.x.swapaxes(0, -1),
            np.transpose(c.x),
            np.moveaxis(c.x, [0, 2], [2, 0]),
        ]
        assert {way.primitive for way in [*ways, c.x.moveaxis(0, -1)]} == {"transpose"}
        return {f"y{i}": way for i, way in enumerate(ways)} | {"moved": c.x.moveaxis(0, -1)}

    x = cells(5, SHAPE)
    program = jf.TransformProgram({"x": x}, spell)
    assert program.explain().count("= transpose(") == 2
    *reversed_axes, moved = program.run({"x": x}).values()
    assert all(np.array_equal(y, x.transpose(0, 3, 2, 1)) for y in reversed_axes)
    assert np.array_equal(moved, np.moveaxis(x, 1, -1))


class Pair:
    """One value, as an expression and as the array that it should give."""

    def __init__(self, expr, array):
        self.expr, self.array = expr, array

    @property
    def shape(self):
        return self.array.shape[1:]


def random_shape(rng, size):
    shape = []
    while size > 1 and len(shape) < 3:
        shape.append(rng.choice([n for n in range(1, size + 1) if size % n == 0]))
        size //= shape[-1]
    return (*shape, size)


def random_step(rng, x, pool):
    rank, rows = len(x.shape), len(x.array)
    kind = rng.choice(["transpose", "reshape", "broadcast", "reduce", "binary", "binary", "choose"])
    if kind == "transpose" and rank:
        axes = rng.sample(range(rank), rank)
        return Pair(x.expr.permute(axes), x.array.transpose(0, *[a + 1 for a in axes]))
    if kind == "reshape":
        shape = random_shape(rng, int(np.prod(x.shape)))
        return Pair(x.expr.reshape(shape), x.array.reshape(rows, *shape))
    if kind == "broadcast" and np.prod(x.shape) < 100:
        axis = rng.randrange(rank + 1)
        shape = (*x.shape[:axis], rng.choice([2, 5]), *x.shape[axis:])
        axes = [a for a in range(rank + 1) if a != axis]
        spread = np.broadcast_to(np.expand_dims(x.array, axis + 1), (rows, *shape))
        return Pair(x.expr.broadcast(shape, axes), spread)
    if kind == "reduce" and rank:
        axis, name = rng.randrange(rank), rng.choice(["sum", "max"])
        return Pair(getattr(x.expr, name)(axis), getattr(x.array, name)(axis + 1))
    y = rng.choice([other for other in pool if other.shape in {x.shape, ()}])
    other = y.array.reshape(rows, *(y.shape or [1] * rank))
    if kind == "choose":
        chosen = jf.call("if", x.expr > y.expr, x.expr - 1, -y.expr)
        return Pair(chosen, np.where(x.array > other, x.array - 1, -other))
    return Pair(x.expr + y.expr, x.array + other)


@pytest.mark.parametrize("seed", range(2))
def test_random_graphs_of_columns_and_scalars(target, seed):
    rows = 70
    data = {"x": cells(rows, SHAPE, np.float64), "k": cells(rows, (), np.float64, seed=1)}
    weights = cells(1, SHAPE, np.float64, seed=2)
    expected = {}

    def build(c):
        rng = random.Random(seed)
        pool = [Pair(c.x, data["x"]), Pair(c.k, data["k"])]
        pool.append(Pair(c.w, np.broadcast_to(weights, (rows, *SHAPE))))
        for _ in range(60 if target.name == "cpu" else 20):
            pool.append(random_step(rng, rng.choice(pool[-3:] + pool[:3]), pool))
        chosen = {f"y{i}": pair for i, pair in enumerate(pool[3::4])}
        expected.update({name: pair.array for name, pair in chosen.items()})
        return {name: pair.expr for name, pair in chosen.items()}

    program = target.program(data, build, scalars={"w": jf.tensor("float64", SHAPE)})
    for result in (program.run(data, w=weights[0]), program.with_scalars(w=weights[0]).run(data)):
        for name, array in expected.items():
            assert np.array_equal(result[name], array), name


def test_reductions_have_room_and_order_nan_last(target):
    data = {
        "bytes": np.full((2, 70), 127, np.int8),
        "longs": np.full((2, 70), 2**63 - 1, np.int64),
        "floats": np.array([[-0.0, -1.0, -np.inf], [1.0, -np.nan, np.inf]], np.float32),
    }
    table = pa.table({name: jf.to_arrow(array) for name, array in data.items()})
    program = target.program(
        table,
        lambda c: {
            "small": c.bytes.sum(),
            "large": c.longs.sum(),
            "count": (c.floats > 0).sum(),
            "any": (c.floats > 0).max(),
            "top": c.floats.max(),
        },
    )
    outputs = jf.load(program.save(), **target.options).run(table)
    assert outputs["small"].to_pylist() == [127 * 70] * 2
    assert outputs["large"].to_pylist() == [(2**63 - 1) * 70] * 2
    assert outputs["count"].to_pylist() == [0, 3]
    assert outputs["any"].to_pylist() == [False, True]
    assert list(map(repr, outputs["top"].to_pylist())) == ["-0.0", "nan"]


@pytest.mark.parametrize("rows", [1, 3, 1000])
def test_threads_share_few_large_cells_as_well_as_many_small(rows):
    x = cells(rows, (600_000 // rows // 100, 100))

    def build(c):
        return {"y": c.x.T * 2 + c.x.max(0).broadcast(c.x.T.shape, [0]), "sums": c.x.sum(1)}

    result = jf.TransformProgram({"x": x}, build, threads=2).run({"x": x})
    assert np.array_equal(result["y"], x.transpose(0, 2, 1) * 2 + x.max(1)[:, :, None])
    assert np.array_equal(result["sums"], x.sum(2))


def test_a_long_chain_is_cut_into_launches():
    def build(c):
        y = c.x
        for _ in range(301):
            y = (y + 1).T
        return {"y": y}

    x = cells(3, (2, 3))
    assert np.array_equal(jf.transform({"x": x}, build)["y"], x.transpose(0, 2, 1) + 301)


def test_sql_maps_over_cells_in_any_layout():
    x = cells(6, (2, 3))
    nested = pa.array(x.tolist(), pa.list_(pa.list_(pa.float32(), 3), 2))
    table = pa.table({"nested": nested, "flat": jf.to_arrow(x)}).slice(1, 4)
    result = jf.transform(table, "greatest(nested, 0) + flat AS y, nested")
    assert result.schema.types == [jf.tensor("float32", (2, 3)), nested.type]
    assert np.array_equal(jf.to_numpy(result["y"]), (np.maximum(x, 0) + x)[1:5])

    asked = pa.schema({"y": nested.type})
    doubled = jf.TransformProgram(table, "flat * 2", outputs=asked).run(table)
    assert doubled["y"].to_pylist() == (x[1:5] * 2).tolist()


@pytest.mark.parametrize(
    ("build", "message"),
    [
        (lambda c: c.x + c.x.T, r"cannot take tensors of \[2, 3\] and of \[3, 2\]. Broadcast one"),
        (lambda c: c.x + c.x.sum(0), r"\[2, 3\] and of \[3\]. Broadcast one"),
        (lambda c: c.x.reshape(4, -1), r"\[2, 3\] cannot be reshaped to \[4, 1\]"),
        (lambda c: c.x.reshape(0, 6), "a tensor has 1 to 2147483647 elements"),
        (lambda c: c.x.permute(0, 0), r"\[0, 0\] is not an order of the axes"),
        (lambda c: c.x.sum(2), "has no axis 2. Axes count within a row's tensor"),
        (lambda c: c.k.sum(), "has no axis 0"),
        (lambda c: c.x.broadcast((3, 2)), r"cannot be broadcast to \[3, 2\]"),
        (lambda c: c.x.broadcast(6), r"cannot be broadcast to \[6\]"),
        (lambda c: c.k.broadcast((2**20, 2**20)), "a tensor has 1 to 2147483647 elements"),
        (
            lambda c: c.x.cast(pa.string()),
            "a tensor's elements are numbers, booleans or times, got string",
        ),
        (lambda c: c.x.try_cast(pa.int8()), "could put a null inside a tensor"),
        (lambda c: jf.call("case", c.x > 0, c.x), "could put a null inside a tensor"),
        (lambda c: c.x > 0, r"a column cannot hold bool\[2, 3\]. Cast it"),
    ],
)
def test_what_has_no_meaning_is_refused(build, message):
    schema = {"x": jf.tensor("float32", (2, 3)), "k": pa.float32()}
    with pytest.raises(jf.Error, match=message):
        jf.infer_schema(schema, lambda c: {"y": build(c)})


def test_a_filter_is_one_boolean_a_row():
    with pytest.raises(jf.Error, match=r"a filter is a boolean, and `x > 0` is bool\[2\]"):
        jf.infer_schema({"x": jf.tensor("float32", 2)}, "x", "x > 0")
