import datetime as dt
from decimal import Decimal

import jitform as jf
import numpy as np
import pyarrow as pa
import pytest
from jitform._data.values import natural_type, one_row

NOON = dt.datetime(2024, 2, 3, 12)


@pytest.mark.parametrize(
    ("value", "type", "stored"),
    [
        (3, pa.float64(), 3.0),
        (3.0, pa.int8(), 3),
        (2**64 - 1, pa.uint64(), 2**64 - 1),
        (0.5, pa.float32(), 0.5),
        (np.float32(0.1), pa.float32(), float(np.float32(0.1))),
        (np.bool_(True), pa.bool_(), True),
        (Decimal("1.5"), pa.decimal128(5, 2), Decimal("1.50")),
        (7, pa.decimal64(5, 2), Decimal("7.00")),
        (pa.scalar(7, pa.int8()), pa.int32(), 7),
        (None, pa.int32(), None),
        ("é", pa.string_view(), "é"),
        (NOON, pa.timestamp("s"), NOON),
    ],
)
def test_a_value_converts_where_nothing_is_lost(value, type, stored):
    assert one_row(value, type, "x") == pa.array([stored], type)


@pytest.mark.parametrize(
    ("value", "type"),
    [
        (1.5, pa.int32()),
        (300, pa.int8()),
        (-1, pa.uint8()),
        (2**63, pa.int64()),
        (2**53 + 1, pa.float64()),
        (np.int64(2**53 + 1), pa.float64()),
        (0.1, pa.float32()),
        (1e300, pa.float32()),
        (float("nan"), pa.int64()),
        (0.1, pa.decimal128(5, 2)),
        (Decimal("1.234"), pa.decimal128(5, 2)),
        (Decimal("0.1"), pa.float64()),
        (True, pa.int32()),
        (True, pa.float64()),
        (1, pa.bool_()),
        ("1", pa.int32()),
        (b"a", pa.string()),
        (5, pa.date32()),
        (NOON, pa.date32()),
        (NOON, pa.timestamp("us", "UTC")),
        (NOON.replace(microsecond=1), pa.timestamp("s")),
        (object(), pa.int32()),
    ],
)
def test_a_value_that_would_change_is_refused(value, type):
    with pytest.raises(jf.Error, match=r"x: the .* does not convert exactly") as caught:
        one_row(value, type, "x")
    assert caught.value.code == "spec"


@pytest.mark.parametrize(
    ("value", "type"),
    [
        (1, pa.int64()),
        (10**20, pa.decimal128(21, 0)),
        (Decimal("0.05"), pa.decimal128(3, 2)),
        (Decimal("1E+2"), pa.decimal128(3, 0)),
        (np.int16(1), pa.int16()),
        (NOON.date(), pa.date32()),
    ],
)
def test_a_value_has_a_natural_type(value, type):
    assert natural_type(value) == type


def test_scalars_reach_the_kernel_by_name():
    types = {"x": pa.float64(), "n": pa.int64(), "small": pa.int8(), "data": pa.bool_()}
    select = "a * $x AS x, a + $n AS n, a + $small AS small, a > 0 AND $data AS data"
    program = jf.TransformProgram({"a": pa.int64()}, select, scalars=types)
    table = pa.table({"a": [2]})
    result = program.run(table, data=False, small=-3, n=2**40, x=0.25)
    assert result.to_pylist() == [{"x": 0.5, "n": 2**40 + 2, "small": -1, "data": False}]
    assert program.run(table, data=True, small=None, n=0.0, x=None).to_pylist() == [
        {"x": None, "n": 2, "small": None, "data": True}
    ]
    with pytest.raises(jf.Error, match="scalar `small`: the int 128 does not convert exactly"):
        program.run(table, data=True, small=128, n=0, x=0)
    with pytest.raises(jf.Error, match=r"expects the scalars \(x, n, small, data\), got \(y\)"):
        program.run(table, y=1)
