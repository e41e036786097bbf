import datetime as dt
from decimal import Decimal

import jitform as jf
import numpy as np
import pyarrow as pa
import pytest

TABLE = pa.table({"a": pa.array([-7, 6], pa.int32()), "b": [2, 3], "is set": [True, False]})


def traced(inspect):
    """What `inspect` makes of the columns, with nothing compiled."""
    seen = []
    jf.infer_schema(TABLE.schema, lambda c: seen.append(inspect(c)) or {"a": c.a})
    return seen[0]


def test_operators_mean_what_they_do_in_sql():
    cases = [
        (lambda c: c.a + c.b * 2 - 1, [-4, 11]),
        (lambda c: 10 - c.a, [17, 4]),
        (lambda c: c.a / c.b, [-3.5, 2.0]),
        (lambda c: c.a // c.b, [-3, 2]),
        (lambda c: c.a % c.b, [-1, 0]),
        (lambda c: 7 // c.b, [3, 2]),
        (lambda c: 2**c.b, [4.0, 8.0]),
        (lambda c: c.a & c.b, [0, 2]),
        (lambda c: c.a | c.b, [-5, 7]),
        (lambda c: c.a ^ c.b, [-5, 5]),
        (lambda c: ~c.a, [6, -7]),
        (lambda c: (1 << c.b) + (c.a >> 1), [0, 11]),
        (lambda c: (c.a < 0) & c["is set"], [True, False]),
        (lambda c: (c.a >= 6) | None, [None, True]),
        (lambda c: True ^ c["is set"], [False, True]),
        (lambda c: ~(c.a == 6), [True, False]),
        (lambda c: (c.a != 6) & (c.b <= 2) & (c.b > c.a), [True, False]),
        (lambda c: abs(-c.a) + +c.b, [9, 9]),
        (lambda c: round(c.a / 4, 1), [-1.8, 1.5]),
        (lambda c: np.float64(0.5) * c.b, [1.0, 1.5]),
        (lambda c: jf.call("if", c["is set"], c.A, None), [-7, None]),
        (lambda c: c.a.try_cast(pa.uint8()), [None, 6]),
        (lambda c: 5, [5, 5]),
    ]
    result = jf.transform(TABLE, lambda c: {str(i): f(c) for i, (f, _) in enumerate(cases)})
    assert list(result.to_pydict().values()) == [expected for _, expected in cases]


def test_an_expression_tells_how_it_was_made():
    def inspect(c):
        total = c.b + c.b
        return total.type, total.primitive, [str(x) for x in total.operands], repr(total), list(c)

    assert traced(inspect) == (
        pa.int64(),
        "add",
        ["b", "b"],
        "<jitform.Expr b + b: int64>",
        ["a", "b", "is set"],
    )
    assert traced(lambda c: (c.a + 1).type) == pa.int32()
    assert traced(lambda c: c.a.cast(pa.float32()).type) == pa.float32()


@pytest.mark.parametrize(
    ("value", "type", "sql"),
    [
        (None, pa.null(), "NULL"),
        (True, pa.bool_(), "true"),
        (-5, pa.int32(), "-5"),
        (-(10**30), pa.decimal128(38, 0), str(-(10**30))),
        (0.5, pa.float64(), "0.5e0"),
        ("it's", pa.string(), "'it''s'"),
        (b"\xff", pa.binary(), r"'\xFF'"),
        (Decimal("0.05"), pa.decimal128(3, 2), "0.05"),
        (dt.date(2024, 2, 3), pa.date32(), "DATE '2024-02-03'"),
        (dt.datetime(2024, 2, 3, 4, 5), pa.timestamp("us"), "TIMESTAMP '2024-02-03 04:05:00'"),
        (pa.scalar(7, pa.uint8()), pa.uint8(), "7"),
    ],
)
def test_python_values_are_literals(value, type, sql):
    found_type, text = traced(lambda c: (jf.literal(value).type, str(jf.literal(value))))
    assert found_type == type
    assert sql in text


def test_a_literal_may_be_given_its_type():
    assert traced(lambda c: jf.literal(None, pa.int8()).type) == pa.int8()
    for value, type in [(300, pa.int8()), (10**38, None), (object(), None)]:
        with pytest.raises(jf.Error):
            traced(lambda c, value=value, type=type: jf.literal(value, type))


def test_a_scalar_may_share_its_name_with_a_column():
    result = jf.transform(TABLE, lambda c: {"x": c.b * c["$b"] + c.k}, b=10, k=1)
    assert result.to_pydict() == {"x": [21, 31]}


def test_a_lambda_is_traced_again_by_each_direct_call():
    results = []
    for step in (1, 2):
        results += jf.transform(TABLE, lambda c: {"b": c.b + step})["b"].to_pylist()  # noqa: B023
    assert results == [3, 4, 4, 5]


def test_mistakes_in_a_lambda_are_explained():
    with pytest.raises(TypeError, match=r"`a > 0` has a value for each row.*&, \| and ~"):
        traced(lambda c: c.a > 0 and c.b > 0)
    with pytest.raises(jf.Error, match="unknown column `is_set`"):
        traced(lambda c: c.is_set)
    with pytest.raises(TypeError, match="must return a dict"):
        jf.infer_schema(TABLE.schema, lambda c: c.a)
    with pytest.raises(ZeroDivisionError):
        jf.TransformProgram(TABLE.schema, lambda c: 1 // 0)


def test_columns_and_expressions_end_with_their_program():
    columns, value = traced(lambda c: (c, c.a))
    for use in [lambda: columns.a, lambda: value + 1, lambda: traced(lambda c: c.a + value)]:
        with pytest.raises(jf.Error) as caught:
            use()
        assert caught.value.code == "spec"


def test_a_type_may_be_given_by_name():
    def select(c):
        return {"a": c.x.cast("bfloat16"), "b": c.x.try_cast("int8"), "c": jf.literal(1, "float32")}

    types = jf.infer_schema({"x": pa.float64()}, select).types
    assert types == [jf.bfloat16, pa.int8(), pa.float32()]
    with pytest.raises(jf.Error, match="'bfloat' names no"):
        jf.infer_schema({"x": pa.float64()}, lambda c: {"a": c.x.cast("bfloat")})


@pytest.mark.parametrize("axis", [(0, 0), 0.0, "0", 2**70])
def test_an_axis_that_is_no_small_integer_is_named(axis):
    for apply in [
        lambda x: x.sum(axis),
        lambda x: x.max(axis),
        lambda x: x.swapaxes(0, axis),
        lambda x: x.moveaxis(axis, 0),
        lambda x: x.transpose([axis, 1]),
        lambda x: x.reshape([axis]),
        lambda x: x.broadcast((2, 32), [axis, 1]),
        lambda x: jf.quantize_blocks(x, axis=axis),
        lambda x: jf.dequantize_blocks(x, x, axis),
        lambda x: jf.dot_general(x, x, (([axis], [1]), ([], []))),
    ]:
        with pytest.raises(jf.Error, match=r"an axis|of axes"):
            jf.infer_schema({"x": jf.tensor("float32", (2, 32))}, lambda c, f=apply: {"y": f(c.x)})


def test_a_programs_option_is_not_taken_for_an_unused_scalar():
    with pytest.raises(jf.Error, match="`filter` is an option of TransformProgram"):
        jf.transform(pa.table({"a": [1, 2]}), "a", "a > 1", filter="mask")
    with pytest.raises(jf.Error, match="`validation` is an option of RunOptions"):
        jf.transform(pa.table({"a": [1, 2]}), "a", validation="contents")
    result = jf.transform(pa.table({"a": [1, 2]}), "a = $target AS hit", target=2, unused=0)
    assert result.to_pydict() == {"hit": [False, True]}
