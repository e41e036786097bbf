"""A program inside Polars' lazy queries, whose own expressions give the expected values."""

import pickle

import jitform as jf
import polars as pl
import pyarrow as pa
import pytest
from polars.testing import assert_frame_equal

FRAME = pl.DataFrame({"price": [100.0, None, 8.0], "item": ["tea", "a rather long name", None]})
engines = pytest.mark.parametrize("engine", ["in-memory", "streaming"])


def built(data, *computation, **options):
    return jf.TransformProgram(data, *computation, compile="never", **options)


@engines
def test_an_expression_finds_its_columns_by_name_and_takes_scalars(engine):
    net = built(FRAME.lazy(), "price * (1 - $rate) AS net", scalars={"rate": pa.float64()})
    query = FRAME.lazy().drop("item").with_columns(jf.polars.expr(net, rate=0.25))
    assert query.collect_schema() == {"price": pl.Float64, "net": pl.Float64}
    expected = FRAME.select("price", net=pl.col("price") * 0.75)
    assert_frame_equal(query.collect(engine=engine), expected)


@engines
def test_several_outputs_are_a_struct(engine):
    both = jf.polars.expr(built(FRAME, "upper(item) AS loud, price > 50 AS dear"))
    expected = FRAME.select(loud=pl.col("item").str.to_uppercase(), dear=pl.col("price") > 50)
    assert_frame_equal(FRAME.lazy().select(both.struct.unnest()).collect(engine=engine), expected)


def test_columns_can_be_any_expressions_and_literals():
    add = built({"a": pa.float64(), "b": pa.float64(), "c": pa.float64()}, "a + b * c AS x")
    ours = jf.polars.expr(add, "price", pl.col("price") / 2, pl.lit(3.0))
    assert FRAME.select(ours)["x"].to_list() == [250.0, None, 20.0]
    constant = jf.polars.expr(built(FRAME, "7 AS x"))
    assert FRAME.with_columns(constant)["x"].to_list() == [7, 7, 7]


@engines
def test_a_program_that_reads_no_column_is_computed_for_each_row(engine):
    query = FRAME.lazy().with_columns(jf.polars.expr(built(FRAME, "random() AS r")))
    assert query.collect(engine=engine)["r"].n_unique() == 3


@engines
def test_lists_and_structs_go_in_and_come_out(engine):
    frame = pl.LazyFrame({"tags": [["a", "bc"], None], "at": [{"n": 1}, {"n": None}]})
    program = built(
        {"tags": pa.list_(pa.string()), "at": pa.struct({"n": pa.int64()})},
        "[{'size': length(t) + \"at\".n} FOR t IN tags] AS x",
    )
    result = frame.select(jf.polars.expr(program)).collect(engine=engine)
    assert result["x"].to_list() == [[{"size": 2}, {"size": 3}], None]


def test_a_name_is_never_a_pattern():
    frame = pl.DataFrame({"^a.*$": [1], "ab": [2], "*": [3]})
    program = built(frame, '"^a.*$" * 10 + "*" AS x')
    assert frame.select(jf.polars.expr(program)).item() == 13
    assert program.run(frame.lazy()).collect().item() == 13


def test_an_expression_works_in_groups_and_in_filters():
    frame = pl.DataFrame({"k": [1, 1, 2], "n": [1, 2, 3]})
    square = jf.polars.expr(built(frame, "n * n AS square"))
    assert frame.group_by("k").agg(square.sum()).sort("k")["square"].to_list() == [5, 9]
    is_large = jf.polars.expr(built(frame, where="n > 1", filter="mask"))
    assert frame.lazy().filter(is_large).collect()["n"].to_list() == [2, 3]


@engines
def test_an_expression_sees_only_the_rows_that_an_earlier_filter_kept(engine):
    query = pl.LazyFrame({"x": [4.0, -1.0, 0.0]})
    root = jf.polars.expr(built(query, "sqrt(x)"))
    kept = query.filter(pl.col("x") >= 0).filter(root > 1)
    assert kept.collect(engine=engine)["x"].to_list() == [4.0]
    with pytest.raises(jf.Error, match="sqrt") as failure:
        query.select(root).collect(engine=engine)
    assert pickle.loads(pickle.dumps(failure.value)).code == failure.value.code == "invalid_value"


def test_what_cannot_be_an_expression_is_refused_at_once():
    with pytest.raises(jf.Error, match="one result for each row"):
        jf.polars.expr(built(FRAME, "price", "price > 10"))
    with pytest.raises(jf.Error, match=r"scalars \(k\)"):
        jf.polars.expr(built(FRAME, "price * $k", scalars={"k": pa.float64()}))
    with pytest.raises(jf.Error, match=r"\(price, item\), got 1"):
        jf.polars.expr(built(FRAME, "price"), "price")


@engines
def test_run_and_transform_give_a_lazy_frame_for_a_lazy_frame(engine):
    program = built(FRAME, "upper(item) AS item, price * 2 AS price", "price < 50 OR item = 'tea'")
    direct = jf.transform(
        FRAME.lazy(), "upper(item) AS item, price * $k AS price", "price > 0", k=2
    )
    for query in (program.run(FRAME.lazy()), direct):
        assert query.collect_schema() == {"item": pl.String, "price": pl.Float64}
        assert query.collect(engine=engine).rows() == [("TEA", 200.0), (None, 16.0)]
        later = query.filter(pl.col("price") < 100, pl.col("price") > 10).select("price").head(1)
        assert later.collect(engine=engine).rows() == [(16.0,)]


def test_a_lazy_frame_computes_only_the_columns_in_use_and_only_when_collected():
    query = FRAME.lazy().with_columns(broken=pl.col("item").cast(pl.Int64))
    assert built(query, "price + 1").run(query).collect().to_series().to_list() == [101, None, 9]
    assert built(query, "1 AS one").run(query).collect()["one"].to_list() == [1, 1, 1]
    failing = built(query, "sqrt(-price)").run(query)
    with pytest.raises(jf.Error, match="sqrt"):
        failing.collect()
    with pytest.raises(jf.Error, match="price"):
        built(FRAME, "price + 1").run(query.drop("price"))


@engines
def test_rows_of_a_lazy_frame_count_from_its_start(engine):
    query = pl.concat([pl.LazyFrame({"x": [1.0] * 1000})] * 3 + [pl.LazyFrame({"x": [1.0, -1.0]})])
    negative = built(query, where="x < 0", filter="indices").run(query)
    assert negative.collect(engine=engine)["row_index"].to_list() == [3001]
    with pytest.raises(jf.Error, match="row 3001") as failure:
        built(query, "sqrt(x)").run(query).collect(engine=engine)
    assert failure.value.row == 3001
