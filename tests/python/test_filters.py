import jitform as jf
import pyarrow as pa
import pytest

TABLE = pa.table({"a": pa.chunked_array([[1, -2], [None, 4, 5]]), "s": list("vwxyz")})


@pytest.mark.parametrize(
    ("select", "where"),
    [("s, a * 2 AS b", "a > 0"), (lambda c: {"s": c.s, "b": c.a * 2}, lambda c: c.a > 0)],
)
def test_where_keeps_rows(select, where):
    result = jf.transform(TABLE, select, where=where)
    assert result.to_pydict() == {"s": ["v", "y", "z"], "b": [2, 8, 10]}


def test_text_and_a_lambda_do_not_mix():
    with pytest.raises(jf.Error, match="both be SQL text, or both be lambdas"):
        jf.transform(TABLE, "s", where=lambda c: c.a > 0)


def test_indices_count_from_the_start_of_a_table_or_stream():
    program = jf.TransformProgram(TABLE.schema, "s", "a > 0", filter="indices")
    for data in (TABLE, TABLE.to_reader()):
        result = pa.table(program.run(data))
        assert result.to_pydict() == {"row_index": [0, 3, 4], "s": ["v", "y", "z"]}


def test_a_mask_covers_every_row():
    program = jf.TransformProgram(TABLE.schema, where="a > 0", filter="mask")
    assert program.run(TABLE).to_pydict() == {"mask": [True, False, False, True, True]}


def test_the_command_filters_and_counts_a_failing_row_among_all(run, tmp_path):
    (tmp_path / "in.csv").write_text("a\n-1\n4\n-9\n16\n")
    done = run("in.csv", "--select", "sqrt(a) AS r", "--where", "a > $least", "--set", "least=0")
    assert done.stdout == "r\n2.0\n4.0\n"
    assert "at row 3 of in.csv" in run("in.csv", "--select", "sqrt(a)", "--where", "a < -1").stderr
