"""A program as a UDF of a real DataFusion."""

import jitform as jf
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from datafusion import SessionContext, col

TABLE = pa.table({"price": [100.0, None, 8.0], "item": ["tea", "a rather long name", None]})


def built(*arguments, **options):
    return jf.TransformProgram(*arguments, compile="never", **options)


@pytest.fixture
def context(tmp_path):
    """It reads the text of a Parquet file as views."""
    pq.write_table(TABLE, tmp_path / "sales.parquet")
    context = SessionContext()
    context.register_parquet("sales", tmp_path / "sales.parquet")
    return context


def column(frame):
    return frame.to_arrow_table().column(0).to_pylist()


def test_sql_and_expressions_call_it_with_columns_and_literals(context):
    program = built({"price": pa.float64()}, "price * (1 - $rate)", scalars={"rate": pa.float64()})
    net = jf.datafusion.udf(program, "net", rate=0.25)
    context.register_udf(net)
    assert column(context.sql("SELECT net(price) FROM sales")) == [75.0, None, 6.0]
    assert column(context.sql("SELECT net(4) FROM sales")) == [3.0] * 3
    assert column(context.table("sales").select(net(col("price")))) == [75.0, None, 6.0]


def test_several_outputs_are_a_struct(context):
    program = built(TABLE.schema, "upper(item) AS loud, coalesce(price, 0) > 50 AS dear")
    context.register_udf(jf.datafusion.udf(program, "describe_item"))
    assert column(context.sql("SELECT describe_item(price, item) FROM sales")) == [
        {"loud": "TEA", "dear": True},
        {"loud": "A RATHER LONG NAME", "dear": False},
        {"loud": None, "dear": False},
    ]
    query = "SELECT describe_item(price, 'jam')['loud'] FROM sales"
    assert column(context.sql(query)) == ["JAM"] * 3


def test_a_failure_ends_the_query_with_its_message(context):
    context.register_udf(jf.datafusion.udf(built({"x": pa.float64()}, "sqrt(x)"), "root"))
    with pytest.raises(Exception, match="sqrt"):
        context.sql("SELECT root(9 - price) FROM sales").collect()
    assert column(context.sql("SELECT root(9 - price) FROM sales WHERE price < 9")) == [1.0]


def test_what_cannot_be_a_udf_is_refused_at_once():
    with pytest.raises(jf.Error, match="one result for each row"):
        jf.datafusion.udf(built(TABLE.schema, "price", "price > 10"), "f")
    with pytest.raises(jf.Error, match=r"scalars \(k\)"):
        jf.datafusion.udf(built(TABLE.schema, "price * $k", scalars={"k": pa.float64()}), "f")
    with pytest.raises(jf.Error, match="number of rows"):
        jf.datafusion.udf(built(None, "1"), "f")


def test_lists_go_in_and_come_out(context):
    sizes = built({"words": pa.list_(pa.string())}, "[length(w) FOR w IN words]")
    context.register_udf(jf.datafusion.udf(sizes, "sizes"))
    frame = context.sql("SELECT sizes(string_to_array(item, ' ')) FROM sales")
    assert column(frame) == [[3], [1, 6, 4, 4], None]
