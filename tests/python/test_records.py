"""`run_record` gives what `run` does for a table of that one row."""

from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal
from types import MappingProxyType
from uuid import UUID

import jitform as jf
import numpy as np
import pyarrow as pa
import pytest

VALUES = [
    (pa.bool_(), True),
    (pa.int8(), -128),
    (pa.uint32(), 2**32 - 1),
    (pa.int64(), -(2**63)),
    (pa.uint64(), 2**64 - 1),
    (pa.float32(), -0.5),
    (pa.float64(), 0.1),
    (pa.string(), "é\0z"),
    (pa.large_string(), ""),
    (pa.string_view(), "longer than a view holds"),
    (pa.dictionary(pa.int8(), pa.string()), "a"),
    (pa.binary(), b"\xff"),
    (pa.decimal128(9, 2), Decimal("-1.50")),
    (pa.date32(), date(1969, 7, 20)),
    (pa.timestamp("us"), datetime(1, 1, 1, 0, 0, 0, 7)),
    (pa.timestamp("ms", "UTC"), datetime(2024, 2, 29, tzinfo=UTC)),
    (pa.time32("s"), time(23, 59)),
    (pa.duration("s"), timedelta(days=-1)),
    (pa.list_(pa.int8()), [1, None]),
    (pa.struct({"k": pa.string()}), {"k": "v"}),
    (pa.map_(pa.string(), pa.list_(pa.date32())), {"k": [date(2024, 1, 31)], "": []}),
    (pa.large_list(pa.struct({"id": pa.uuid()})), [{"id": UUID(int=7)}, None, {"id": None}]),
    (pa.list_(pa.float32(), 2), [0.5, -1]),
    (pa.month_day_nano_interval(), pa.MonthDayNano([1, 2, 3])),
]


@pytest.mark.parametrize(("type", "value"), VALUES, ids=lambda x: str(x)[:20])
def test_a_value_and_a_null_of_each_type_come_back(type, value):
    program = jf.TransformProgram({"x": type}, "x", compile="never")
    back = program.run_record({"x": value})
    assert back == {"x": value}
    assert isinstance(back["x"], value.__class__)
    assert program.run_record({"x": None}) == {"x": None}


@pytest.mark.parametrize("mode", ["never", "eager"])
def test_outputs_a_filter_scalars_and_keys_that_are_not_used(mode):
    schema = {"price": pa.float64(), "n": pa.int32(), "name": pa.string(), "idle": pa.date32()}
    select = "price * n * $rate AS total, upper(name) AS name, n > 2 AS many"
    program = jf.TransformProgram(
        schema, select, "n > 0", scalars={"rate": pa.float64()}, compile=mode
    )
    record = {"price": 3, "n": np.int16(2), "name": "ada", "other": object()}
    expected = {"total": 3.0, "name": "ADA", "many": False}
    assert program.run_record(record, rate=0.5) == expected
    assert program.run_record(MappingProxyType(record), rate=0.5) == expected
    assert program.run_record(record | {"n": 0}, rate=0.5) is None


@pytest.mark.parametrize(
    ("type", "record"),
    [
        (pa.int8(), {}),
        (pa.int8(), {"x": 128}),
        (pa.int8(), {"x": True}),
        (pa.int8(), {"x": "1"}),
        (pa.uint64(), {"x": -1}),
        (pa.float32(), {"x": 1e39}),
        (pa.float32(), {"x": 2**24 + 1}),
        (pa.float64(), {"x": 2**53 + 1}),
        (pa.string(), {"x": "\ud800"}),
        (pa.date32(), {"x": datetime(2024, 1, 1, 9)}),
        *((pa.list_(pa.int8()), {"x": x}) for x in ([128], [1.5], [True], {1}, "1", 1)),
        (pa.list_(pa.float32()), {"x": [1e39]}),
        (pa.list_(pa.float32(), 2), {"x": [1.0]}),
        (pa.struct({"k": pa.int8()}), {"x": {"k": 1, "other": 2}}),
        *(
            (pa.map_(pa.string(), pa.string()), {"x": x})
            for x in (["ab"], [1], {None: "a"}, [("a", "b")] * 2)
        ),
        (pa.timestamp("us"), {"x": datetime(2024, 1, 1, tzinfo=UTC)}),
    ],
)
def test_a_value_that_is_missing_or_would_change_is_refused(type, record):
    with pytest.raises(jf.Error, match="`x`") as caught:
        jf.TransformProgram({"x": type}, "x").run_record(record)
    assert (caught.value.code, caught.value.columns) == ("spec", ("x",))


def test_a_float_is_rounded_for_a_float32():
    program = jf.TransformProgram({"x": pa.float32()}, "x")
    assert program.run_record({"x": 0.1}) == {"x": pa.scalar(0.1, pa.float32()).as_py()}
    for vector in (pa.list_(pa.float32()), pa.list_(pa.float32(), 2)):
        program = jf.TransformProgram({"x": vector}, "x[1] = 0.1::FLOAT AS is_near")
        assert program.run_record({"x": [0.1, 2]}) == {"is_near": True}


def test_a_time_that_python_would_change_is_refused():
    for select in ("TIME '24:00:00' AS t", "[TIME '24:00:00'] AS t"):
        with pytest.raises(jf.Error, match="output `t` does not convert"):
            jf.TransformProgram({"x": pa.int8()}, select).run_record({"x": 1})


def test_a_failure_is_raised_or_reported():
    with pytest.raises(jf.Error, match="invalid value"):
        jf.TransformProgram({"x": pa.float64()}, "sqrt(x)").run_record({"x": -1})
    program = jf.TransformProgram({"x": pa.float64()}, "sqrt(x) AS y", on_error="report")
    assert program.run_record({"x": 4}) == {"y": 2, "row_error": None}
    assert program.run_record({"x": -1})["row_error"]["code"] == "invalid_value"
