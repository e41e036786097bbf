"""NumPy, pandas, Polars and Python values reach a program and come back exactly, or are refused."""

import datetime as dt
import uuid
from decimal import Decimal
from zoneinfo import ZoneInfo

import jitform as jf
import ml_dtypes
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

DAY = dt.date(2020, 1, 2)
NINE = dt.datetime(2020, 1, 2, 9)
MADRID = ZoneInfo("Europe/Madrid")


def refusal(code, *arguments, **keywords):
    with pytest.raises(jf.Error) as caught:
        jf.transform(*arguments, **keywords)
    assert caught.value.code == code
    return str(caught.value)


def objects(values):
    return pd.DataFrame({"x": pd.Series(values, dtype=object)})


@pytest.mark.parametrize(
    "value", ["JFK", b"JFK", bytearray(b"JFK"), {"J": 1}, {"J", "F"}, 7, None, np.str_("JFK"), DAY]
)
def test_a_record_is_not_taken_for_columns(value):
    record = {"origin": value, "dest": value}
    assert "column `origin` is a single" in refusal("spec", record, "origin")
    with pytest.raises(jf.Error, match="To pass one record, put each value in a list"):
        jf.TransformProgram({"origin": pa.string()}, "origin").run(record)


@pytest.mark.parametrize(
    "values", [(1, 2), range(1, 3), iter([1, 2]), pd.Series([1, 2]), pl.Series([1, 2])]
)
def test_any_sequence_is_a_column(values):
    assert jf.transform({"x": values}, "x").to_pydict() == {"x": [1, 2]}


@pytest.mark.parametrize(
    "index",
    [
        pd.RangeIndex(3),
        pd.Index(["c", "a", "b"], name="id"),
        pd.MultiIndex.from_tuples([(1, "p"), (1, "q"), (2, "p")]),
    ],
)
def test_rows_that_are_kept_keep_their_labels(index):
    frame = pd.DataFrame({"x": [1, 5, 9]}, index)
    program = jf.TransformProgram(frame, "x * $k AS y", "x > 2", scalars={"k": pa.int64()})
    compiles = jf.stats()["compiles"]
    assert program.run(frame, k=2).index.equals(index[1:])
    assert jf.stats()["compiles"] == compiles
    for result in [
        jf.transform(frame, "x * 2 AS y", where="x > 2"),
        jf.transform(frame, lambda c: {"y": c.x * 2}, where=lambda c: c.x > 2),
        jf.load(program.save()).with_scalars(k=2).run(frame),
        jf.TransformProgram(frame, "x * 2 AS y", "x > 2", filter="indices").run(frame)[["y"]],
    ]:
        assert list(result) == ["y"]
        np.testing.assert_array_equal(frame.assign(y=result["y"])["y"], [np.nan, 10, 18])
    assert jf.transform(frame, "x", where="x > 9").index.equals(index[:0])


def test_labels_follow_the_rows_of_a_frame_in_chunks():
    column = pd.arrays.ArrowExtensionArray(pa.chunked_array([[1, 5], [9, 0, 7]]))
    frame = pd.DataFrame({"x": column}, list("abcde"))
    assert jf.transform(frame, "x", where="x > 2")["x"].to_dict() == {"b": 5, "c": 9, "e": 7}


def test_a_frame_without_columns_keeps_its_rows():
    assert jf.transform(pd.DataFrame(index=[4, 2]), "1 AS n")["n"].to_dict() == {4: 1, 2: 1}


@pytest.mark.parametrize(
    ("values", "select", "expected"),
    [
        (np.array(["2019-03-01T00:00:15"], "M8[15s]"), "year(x)", [2019]),
        (np.array([3], "m8[100ms]"), "x = INTERVAL 300 MILLISECOND", [True]),
        (np.array(["2019-03-01T07"], "M8[h]"), "hour(x)", [7]),
        (np.array(["2019-03"], ">M8[M]"), "x::VARCHAR", ["2019-03-01"]),
        (np.array([b"p\0q"]), "octet_length(x)", [3]),
        (np.array(["p\0q"]), "length(x)", [3]),
        (np.array(["é\0", None], np.dtypes.StringDType(na_object=None)), "length(x)", [2, None]),
        (
            np.ma.array(np.array(["NaT", 0, 0], "M8[ns]"), mask=[0, 1, 0]),
            "year(x)",
            [None] * 2 + [1970],
        ),
        (np.ma.array(np.array([2**62, 0], "M8[D]"), mask=[1, 0]), "year(x)", [None, 1970]),
        (np.ma.array(np.array([1j, 2], object), mask=[1, 0]), "x", [None, 2]),
    ],
)
def test_numpy_values_are_read_as_numpy_reads_them(values, select, expected):
    assert jf.transform({"x": values}, f"{select} AS y")["y"].tolist() == expected


@pytest.mark.parametrize(
    ("values", "cause"),
    [
        (np.array([2**40], "M8[D]"), "out of the range"),
        (np.array([2**62], "M8[Y]"), "out of the range"),
        (np.array([2**62], "m8[h]"), "out of the range"),
        (np.array([1], "m8[M]"), "no fixed length"),
        (np.array([1], "M8[ps]"), "not a whole number of nanoseconds"),
        (np.array([1], np.longdouble), "no type"),
        (np.array([(1, 2)], "i4,i4"), "no type"),
        (np.array([1], ml_dtypes.int4), "no type"),
        ([DAY, 5], "date and int"),
        ([NINE, 5], "datetime and int"),
        ([dt.timedelta(1), 5], "int and timedelta"),
        ([1.5, True], "bool and float"),
        (["a", b"b"], "bytes and str"),
        ([0.5, 2**53 + 1], "would be rounded"),
        ([2**64], "does not fit"),
        ([Decimal(1), Decimal("Infinity")], "decimals have no Infinity"),
        ([NINE, NINE.replace(tzinfo=MADRID)], "time zones Europe/Madrid and none"),
        ([NINE.replace(tzinfo=dt.UTC), NINE.replace(tzinfo=MADRID)], "time zones"),
        ([dt.time(9, tzinfo=dt.UTC)], "no time zone"),
        ([pd.Timestamp(5), dt.datetime(9999, 1, 1)], "out of the range"),
        ([[DAY], [5]], "date and int"),
        ([{"a": DAY}, {"a": 5}], "date and int"),
        ([{1: 2}], "keys"),
        ([pd.DateOffset(day=3)], "no type for DateOffset"),
    ],
)
def test_a_column_that_would_change_is_refused_by_name(values, cause):
    for data in [{"x": values}] + ([objects(values)] if isinstance(values, list) else []):
        message = refusal("spec", data, "x")
        assert message.startswith("column `x` does not convert") and cause in message


@pytest.mark.parametrize(
    ("values", "select", "expected"),
    [
        ([DAY, NINE], "hour(x)", [0, 9]),
        ([NINE, DAY, pd.NaT], "hour(x)", [9, 0, None]),
        ([NINE, pd.Timestamp(5)], "x = TIMESTAMP '1970-01-01'", [False, False]),
        ([dt.timedelta(0), pd.Timedelta(5)], "x > INTERVAL 0 SECOND", [False, True]),
        ([np.datetime64(4, "15s"), np.datetime64(2, "m")], "minute(x)", [1, 2]),
        ([np.float16(0.5), 4097, pd.NA], "x", [0.5, 4097, None]),
        ([np.ma.array([1, 2], mask=[0, 1])], "x", [[1, None]]),
    ],
)
def test_objects_of_several_classes_keep_their_values(values, select, expected):
    assert jf.transform({"x": values}, f"{select} AS y")["y"].to_pylist() == expected
    from_pandas = jf.transform(objects(values), f"{select} AS y")
    assert pa.table(from_pandas)["y"].to_pylist() == expected


def test_objects_take_the_programs_unit_where_no_value_changes():
    program = jf.TransformProgram({"x": pa.timestamp("s")}, "hour(x) AS h")
    assert program.run({"x": [NINE]}).to_pydict() == {"h": [9]}
    with pytest.raises(jf.Error, match="column `x` does not convert"):
        program.run({"x": [NINE.replace(microsecond=1)]})


@pytest.mark.parametrize(
    "values",
    [
        pd.cut([1, 5, np.nan], 2),
        pd.cut([1, 5, 9], [0, 2, 6], labels=["low", "high"]),
        pd.Categorical(pd.to_datetime(["2020-01-01", None, "2021-01-01"], utc=True)),
        pd.Categorical(["b", "a", None], ["b", "unused", "a"], ordered=True),
        pd.period_range("2020", periods=3, freq="M"),
        pd.interval_range(0, 3),
        [uuid.UUID(int=1), None, uuid.UUID(int=2)],
    ],
)
def test_pandas_own_types_are_carried(values):
    frame = pd.DataFrame({"n": [1, 2, 3], "x": values})
    pd.testing.assert_frame_equal(jf.transform(frame, "*"), frame)
    pd.testing.assert_frame_equal(jf.transform(frame, "*", where="n > 1"), frame[1:])


@pytest.mark.parametrize("in_dict", [False, True])
@pytest.mark.parametrize(
    "frame",
    [
        pd.DataFrame({"x": pd.Categorical(["high", "mid"], ["low", "mid", "high"], ordered=True)}),
        pl.DataFrame({"x": ["high", "mid"]}, {"x": pl.Enum(["low", "mid", "high"])}),
    ],
    ids=["pandas", "Polars"],
)
def test_the_order_of_categories_reaches_the_program(frame, in_dict):
    data = {"x": frame["x"]} if in_dict else frame
    program = jf.TransformProgram(data, "x")
    assert program.inputs[0].type.ordered
    result = pa.table(program.run(data))["x"]
    assert result.type.ordered
    assert result.chunk(0).dictionary.to_pylist() == ["low", "mid", "high"]


def test_sparse_integers_with_gaps_are_not_rounded():
    dense = np.array([np.nan, 2**60 + 1], object)
    values = pd.arrays.SparseArray(dense, dtype=pd.SparseDtype("int64", np.nan))
    assert jf.transform(pd.DataFrame({"x": values}), "x")["x"].tolist() == [pd.NA, 2**60 + 1]


def test_categories_are_converted_as_other_columns_are():
    frame = pd.DataFrame({"x": pd.Categorical([DAY, NINE], pd.Index([DAY, NINE], dtype=object))})
    assert jf.transform(frame, "hour(x) AS h")["h"].tolist() == [0, 9]


def test_a_dictionary_with_repeats_and_nulls_becomes_categories():
    column = pa.DictionaryArray.from_arrays([0, 1, 2, None], ["a", None, "a"])
    frame = pd.DataFrame({"n": range(4), "x": pd.arrays.ArrowExtensionArray(column)})
    assert pa.array(jf.transform(frame, "x")["x"]).to_pylist() == ["a", None, "a", None]


@pytest.mark.parametrize("select", ["x", "x::BIGINT AS x", "*"])
@pytest.mark.parametrize("where", [None, "n >= 0"])
def test_a_numpy_result_does_not_change_with_its_source(select, where):
    x = np.arange(3)
    result = jf.transform({"n": np.arange(3), "x": x}, select, where=where)["x"]
    x[:] = -1
    assert result.tolist() == [0, 1, 2]


@pytest.mark.parametrize(
    "x",
    [
        np.ones((2, 3)),
        np.ones((2, 2, 2), np.float32),
        np.ones(2, "M8[s]"),
        np.ones(2, ml_dtypes.bfloat16),
        np.ma.array([1.0, 2.0], mask=[0, 1]),
    ],
)
def test_no_kind_of_numpy_result_shares_its_sources_memory(x):
    assert not np.shares_memory(jf.transform({"x": x}, "x")["x"], x)


@pytest.mark.parametrize(
    "values",
    [
        [1, 2],
        [1.5, 2.5],
        pd.array([1, None]),
        pd.array([1.5, 2.5]),
        np.array([1, 2], np.float16),
        pd.Categorical(["a", "b"]),
        pd.to_datetime([1, 2]),
        pd.to_datetime([1, 2], utc=True),
        pd.to_timedelta([1, 2]),
        pd.period_range("2020", periods=2, freq="M"),
        pd.interval_range(0, 2),
    ],
)
def test_a_pandas_result_and_its_source_change_apart(values):
    frame = pd.DataFrame({"x": values}).copy()
    result, table = jf.transform(frame, "x"), jf.transform({"x": frame["x"]}, "x")
    before, in_table = result["x"].tolist(), table.to_pylist()
    frame.loc[0, "x"] = frame.loc[1, "x"]
    assert (result["x"].tolist(), table.to_pylist()) == (before, in_table)
    result.loc[1, "x"] = before[0]
    assert frame["x"].tolist() == [before[1]] * 2


@pytest.mark.parametrize("make", [pl.DataFrame, pd.DataFrame])
@pytest.mark.parametrize("type", ["float8_e4m3fn", "float8_e5m2", "bfloat16", "float16"])
def test_narrow_floats_make_a_round_trip(make, type):
    narrow = jf.transform(make({"x": [1.5, None, -2.0]}), f"x::{type} AS x")
    assert jf.infer_schema(narrow, "x").types == [getattr(jf, type)]
    back = jf.transform(jf.transform(narrow, "x"), "x::DOUBLE AS x")
    assert pa.table(back)["x"].to_pylist() == [1.5, None, -2.0]
    if make is pd.DataFrame:
        assert narrow["x"].dropna().tolist() == [1.5, -2.0]


@pytest.mark.parametrize("shape", [(2, 2), (2, 1, 2)])
@pytest.mark.parametrize("library", ["Polars", "pandas"])
def test_tensors_of_narrow_floats_make_a_round_trip(library, shape):
    values = np.array([0.5, 1, -2, 3], ml_dtypes.float8_e4m3fn).reshape(shape)
    table = pa.table({"x": jf.to_arrow(values)})
    if library == "Polars":
        frame = pl.DataFrame(table)
    else:
        frame = table.to_pandas(types_mapper=pd.ArrowDtype).assign(n=0)
    assert jf.infer_schema(jf.transform(frame, "x"), "x").types == table.schema.types
    wide = jf.transform(jf.transform(frame, "x"), lambda c: {"x": c.x.cast("float32")})
    assert np.array(wide["x"].to_list()).ravel().tolist() == [0.5, 1, -2, 3]


def test_a_tensor_keeps_its_shape_in_pandas():
    frame = pd.DataFrame({"n": [1]})
    cell = jf.transform(frame, "$w AS w", w=np.arange(6.0).reshape(2, 3))["w"][0]
    assert cell.tolist() == [[0, 1, 2], [3, 4, 5]]


@pytest.mark.parametrize(
    ("make", "value"),
    [
        (pl.DataFrame, pa.scalar(2**62, pa.timestamp("s"))),
        (pl.DataFrame, pa.scalar(2**62, pa.duration("s"))),
        (pl.DataFrame, pa.scalar(0, pa.timestamp("us", "+03:30"))),
        (pd.DataFrame, pa.scalar(-(2**63), pa.timestamp("ns"))),
        (dict, pa.scalar(-(2**63), pa.duration("ns"))),
    ],
)
def test_an_output_that_a_library_would_change_is_refused_by_name(make, value):
    data = make({"n": np.array([1])})
    assert "output `t` does not convert" in refusal("unsupported", data, "n, $t AS t", t=value)


def test_a_nested_time_is_not_rounded():
    times = pd.arrays.ArrowExtensionArray(pa.array([[1]], pa.list_(pa.time64("ns"))))
    frame = pd.DataFrame({"n": [1], "t": times})
    assert "output `t` does not convert" in refusal("unsupported", frame, "t")


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        (np.datetime64("1970-01-02"), pa.scalar(1, pa.date32())),
        (np.datetime64(2, "15s"), pa.scalar(30, pa.timestamp("s"))),
        (np.datetime64("NaT", "ms"), pa.scalar(None, pa.timestamp("ms"))),
        (np.timedelta64(7, "ns"), pa.scalar(7, pa.duration("ns"))),
        (np.timedelta64(3, "100ms"), pa.scalar(300, pa.duration("ms"))),
        (pd.Timestamp(5), pa.scalar(5, pa.timestamp("ns"))),
        (pd.Timedelta(5), pa.scalar(5, pa.duration("ns"))),
        (np.bytes_(b"p\0q"), pa.scalar(b"p\0q")),
        (
            dt.datetime(2022, 10, 30, 2, 30, fold=1, tzinfo=MADRID),
            pa.scalar(1667093400 * 10**6, pa.timestamp("us", "Europe/Madrid")),
        ),
    ],
)
def test_a_scalar_or_a_literal_keeps_its_value(value, expected):
    row = pa.table({"n": [0]})
    assert jf.transform(row, "$v AS v", v=value)["v"][0].equals(expected)
    assert jf.transform(row, lambda c: {"v": jf.literal(value)})["v"][0].equals(expected)


@pytest.mark.parametrize(
    ("value", "type"),
    [
        (np.timedelta64(7, "ns"), pa.int64()),
        (np.timedelta64(7, "ns"), pa.duration("us")),
        (np.timedelta64(7, "ns"), pa.timestamp("ns")),
        (pd.Timestamp(5), pa.timestamp("us")),
        (pa.scalar(1, pa.time64("ns")), pa.time64("us")),
        (dt.time(9, tzinfo=dt.UTC), pa.time64("us")),
        (dt.date(9999, 1, 1), pa.timestamp("ns")),
        (Decimal(1), pa.duration("s")),
    ],
)
def test_a_scalar_that_would_change_is_refused(value, type):
    program = jf.TransformProgram(None, "$v", scalars={"v": type})
    with pytest.raises(jf.Error, match=r"scalar `v`: .* does not convert exactly"):
        program.run(None, jf.RunOptions(rows=1), v=value)


@pytest.mark.parametrize("make", [lambda values: {"x": values}, objects])
@pytest.mark.parametrize(
    ("kind", "values", "expected"),
    [
        (pa.list_(pa.string()), [[], None], [[], None]),
        (pa.list_(pa.int8()), [np.array([1, 2]), [None]], [[1, 2], [None]]),
        (pa.struct({"a": pa.int8(), "b": pa.date32()}), [{"b": DAY}], [{"a": None, "b": DAY}]),
        (pa.map_(pa.int8(), pa.string()), [{1: "a"}, [(2, "b")]], [[(1, "a")], [(2, "b")]]),
    ],
)
def test_nested_objects_take_the_programs_type(make, kind, values, expected):
    program = jf.TransformProgram({"x": kind}, "x::VARCHAR AS text", compile="never")
    wanted = program.run(pa.table({"x": pa.array(expected, kind)}))
    assert pa.table(program.run(make(values)))["text"].to_pylist() == wanted["text"].to_pylist()
    with pytest.raises(jf.Error, match="column `x` does not convert"):
        program.run(make([[0.5]]))


def test_a_nested_output_reaches_polars_whole_or_is_refused():
    frame = pl.LazyFrame({"n": [1]})
    rows = jf.transform(frame.collect(), "[row(n, 'a')] AS t")["t"]
    assert rows.to_list() == [[{"v1": 1, "v2": "a"}]]
    for data in (frame, frame.collect()):
        assert "output `t` does not convert" in refusal("unsupported", data, "[INTERVAL (n) DAY] t")


def test_intervals_make_a_round_trip_through_pandas():
    spans = jf.transform(pd.DataFrame({"n": [14]}), "INTERVAL (n) MONTH AS x")
    assert jf.transform(spans, "x::VARCHAR AS x")["x"].tolist() == ["1 year 2 months"]
