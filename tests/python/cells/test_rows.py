"""What a row of cells shares with any other row: nulls, failures, filters and scalars."""

import jitform as jf
import numpy as np
import pyarrow as pa
import pytest

PAIRS = pa.list_(pa.int32(), 2)


def outputs(target, table, build, where=None):
    return target.program(table, build, where).run(table).to_pydict()


def test_a_null_cell_gives_a_null_result_unless_a_whole_cell_is_chosen(target):
    table = pa.table(
        {
            "a": pa.array([[9, 9], [1, -2], None, [3, 4], None], PAIRS),
            "b": pa.array([[9, 9], [5, 6], [7, 8], None, None], PAIRS),
            "first": [True, None, False, True, True],
        }
    ).slice(1)
    assert outputs(
        target,
        table,
        lambda c: {
            "sum": c.a + c.b,
            "relu": jf.call("greatest", c.a, 0),
            "total": (c.a * 2).sum() + 1,
            "either": jf.call("coalesce", c.a * 2, c.b),
            "chosen": jf.call("if", c.first, c.a, c.b.sum().cast(pa.int32())),
            "missing": jf.call("is null", c.a + 1),
        },
    ) == {
        "sum": [[6, 4], None, None, None],
        "relu": [[1, 0], None, [3, 4], None],
        "total": [-1, None, 15, None],
        "either": [[2, -4], [7, 8], [6, 8], None],
        "chosen": [[11, 11], [15, 15], [3, 4], None],
        "missing": [False, True, False, True],
    }


def test_a_null_inside_a_cell_is_refused_only_where_it_is_read(target):
    table = pa.table({"a": pa.array([[1, 2], None, [3, None]], PAIRS), "k": [1, 2, 3]})
    with pytest.raises(jf.Error, match="`a` at row 2: a tensor cannot hold a null") as caught:
        outputs(target, table, "a + 1")
    assert (caught.value.code, caught.value.row) == ("invalid_value", 2)
    assert outputs(target, table.slice(0, 2), "a + 1 AS b") == {"b": [[2, 3], None]}
    assert outputs(target, table, "a, k + 1 AS j")["a"] == [[1, 2], None, [3, None]]


def test_an_element_fails_its_row_only_where_it_counts(target):
    x = np.ones((200, 40), np.float32)
    x[[70, 150], [39, 0]] = -1
    table = pa.table({"x": jf.to_arrow(x), "id": np.arange(200)})
    hidden = pa.table(
        {"x": pa.FixedSizeListArray.from_arrays(x.ravel(), 40, mask=pa.array(x.min(1) < 0))}
    )

    def root(c):
        return jf.call("sqrt", c.x)

    for build in [
        lambda c: {"y": root(c)},
        lambda c: {"y": root(c).sum()},
        lambda c: {"y": root(c) @ c.x.broadcast((2, 40)).T},
    ]:
        program = target.program(hidden, build)
        with pytest.raises(jf.Error, match=r"invalid value in `sqrt\(x\)` at row 70"):
            program.run(table)
        assert program.run(hidden)["y"].null_count == 2

    result = outputs(
        target,
        table,
        lambda c: {
            "tried": jf.call("try", root(c).sum()),
            "guarded": jf.call("if", c.x > 0, root(c), 0).sum(),
        },
    )
    assert [row for row, y in enumerate(result["tried"]) if y is None] == [70, 150]
    assert result["guarded"] == np.maximum(x, 0).sum(1).tolist()
    with pytest.raises(jf.Error, match="at row 150"):
        outputs(target, table, lambda c: {"y": root(c)}, lambda c: c.id > 100)


def test_an_element_that_would_be_null_is_invalid(target):
    table = pa.table({"a": pa.array([[4, 2], [1, 0]], PAIRS)})
    program = target.program(table, "8 // a AS q")
    assert program.run(table.slice(0, 1)).to_pydict() == {"q": [[2, 4]]}
    with pytest.raises(jf.Error, match=r"at row 1: .*would be null"):
        program.run(table)


def test_a_filter_reads_and_makes_cells(target):
    rng = np.random.default_rng(0)
    x, w = (rng.integers(-5, 6, shape).astype(np.float32) for shape in [(150, 8), (8, 3)])
    kinds = pa.array(rng.choice(["up", "down"], 150)).dictionary_encode()
    table = pa.table({"x": jf.to_arrow(x), "kind": kinds})
    result = target.program(
        table,
        lambda c: {"y": c.x @ c.w * jf.call("length", c.kind) + c.w.max()},
        lambda c: c.x.sum() > 0,
        scalars={"w": jf.tensor("float32", (8, 3))},
    ).run(table, w=w)
    expected = x @ w * np.array([len(kind) for kind in kinds.to_pylist()])[:, None] + w.max()
    assert np.array_equal(jf.to_numpy(result["y"]), expected[x.sum(1) > 0])


def normalising(target):
    return target.program(
        {"x": jf.tensor("float32", 4)},
        lambda c: {"y": c.x * (jf.call("sqrt", c.w) / c.w.sum()) * c.gain},
        scalars={"w": jf.tensor("float32", 4), "gain": pa.float32()},
    )


def test_fixed_scalars_are_worked_on_once_and_are_not_compiled_in(target):
    program, x = normalising(target), np.ones((3, 4), np.float32)
    w = np.array([1, 1, 1, 1], np.float32)
    assert "depend on scalars alone" in program.explain()
    fixed = program.with_scalars(w=w)
    w[:] = [0, 0, 4, 4]
    assert [i.name for i in fixed.inputs] == ["x", "gain"]
    assert "depend on scalars alone" not in fixed.explain()
    assert fixed.run({"x": x}, gain=8.0)["y"].tolist() == [[2] * 4] * 3

    compiles = jf.stats()["compiles"]
    other = program.with_scalars(w=w)
    assert jf.stats()["compiles"] == compiles
    assert other.with_scalars(gain=4.0).run({"x": x})["y"].tolist() == [[0, 0, 1, 1]] * 3
    loaded = jf.load(other.save(), **target.options)
    assert loaded.run({"x": x}, gain=4.0)["y"].tolist() == [[0, 0, 1, 1]] * 3


def test_a_failure_in_fixed_scalars_counts_only_where_a_row_uses_it(target):
    fixed = normalising(target).with_scalars(w=np.full(4, -1, np.float32), gain=1.0)
    assert len(fixed.run({"x": np.ones((0, 4), np.float32)})["y"]) == 0
    with pytest.raises(jf.Error, match=r"invalid value in `sqrt.*` at row 0"):
        fixed.run({"x": np.ones((2, 4), np.float32)})


def test_only_a_scalar_of_the_right_type_can_be_fixed():
    program = jf.TransformProgram({"x": pa.int64()}, "x + $k", scalars={"k": pa.int64()})
    with pytest.raises(jf.Error, match=r"has the scalars \(k\), got `x`"):
        program.with_scalars(x=1)
    with pytest.raises(jf.Error, match="does not convert exactly"):
        program.with_scalars(k=0.5)
    assert program.with_scalars(k=None).run(pa.table({"x": [1]}))[0].to_pylist() == [None]


def test_arrays_give_what_their_arrow_columns_do():
    x = np.arange(24, dtype=np.float32).reshape(4, 2, 3)
    nested = pa.list_(pa.list_(pa.float32(), 3), 2)
    program = jf.TransformProgram(
        {"k": pa.int16(), "x": nested},
        lambda c: {"y": (c.x * c.k).cast("float16"), "n": 6 // c.k},
        lambda c: c.k < 5,
    )
    # All rows, some, none, a null output, and arrays that are not compact.
    for k, rows in [
        ([1] * 4, x),
        ([1, 9, 2, 3], x),
        ([9] * 4, x),
        ([0] * 4, x),
        ([2] * 4, x[::-1]),
    ]:
        data = {"x": rows, "k": np.int16(k)}
        batch = pa.record_batch({"x": jf.to_arrow(rows, nested), "k": data["k"]})
        result, wanted = program.run(data), program.run(batch)
        for name, array in result.items():
            expected = jf.to_numpy(wanted[name])
            assert (array.dtype, array.shape) == (expected.dtype, expected.shape)
            assert array.tolist() == expected.tolist()
    for wrong in {"k": np.int16([1])}, {"k": np.uint16([1] * 4)}, {"x": x.reshape(4, 3, 2)}:
        with pytest.raises(jf.Error) as caught:
            program.run({"x": x, "k": np.int16([1] * 4)} | wrong)
        assert caught.value.code == "spec"
