import datetime as dt

import jitform as jf
import pyarrow as pa
import pytest


def test_text_and_dates_are_scalars_and_literals():
    table = pa.table({"s": ["a", "b"], "d": [dt.date(2024, 1, 1), dt.date(2024, 3, 1)]})
    result = jf.transform(
        table,
        lambda c: {"s": c.s == c.wanted, "t": c.s == "a", "d": c.d > c.since},
        wanted="b",
        since=dt.date(2024, 2, 1),
    )
    assert result.to_pydict() == {"s": [False, True], "t": [True, False], "d": [False, True]}


def test_a_udf_writes_text_at_supplied_offsets():
    source = """
        __device__ void transform(cuda::std::span<char>* out, int64_t n) {
          for (auto& c : *out) c = static_cast<char>('0' + n);
        }"""
    program = jf.TransformProgram(
        {"n": pa.int64()}, udf=source, outputs={"s": pa.string()}, supplied_offsets=["s"]
    )
    options = jf.RunOptions(string_offsets=[pa.array([0, 2, 5], pa.int32())])
    table = pa.table({"n": pa.chunked_array([[2], [3]])})
    assert program.run(table, options).to_pydict() == {"s": ["22", "333"]}
    with pytest.raises(jf.Error, match="cannot fit a stream"):
        program.run(table.to_reader(), options)


def test_contents_are_checked_on_request():
    table = pa.table({"s": pa.array([b"ok", b"\xff"]).view(pa.string())})
    program = jf.TransformProgram(table.schema, "s = 'ok' AS fine")
    assert program.run(table).to_pydict() == {"fine": [True, False]}
    with pytest.raises(jf.Error, match="UTF-8"):
        program.run(table, jf.RunOptions(validation="contents"))


@pytest.mark.parametrize(
    "written",
    [
        "regexp_matches(s, s)",
        "strptime(regexp_replace(s, 'a+', 'b'), '%Y')",
        "date_trunc('year', t)",
        "t AT TIME ZONE 'Asia/Tokyo'",
        "t AT TIME ZONE '+05:30'",
        "t + INTERVAL (-1) MONTH",
    ],
)
def test_a_failure_names_the_function_that_was_written_and_not_its_primitive(written):
    table = pa.table({"s": ["("], "t": pa.array([1 - 2**63], pa.timestamp("us"))})
    with pytest.raises(jf.Error) as caught:
        jf.transform(table, written)
    assert f" in `{written}` at row 0" in str(caught.value)


def test_no_empty_match_lies_inside_a_character():
    result = jf.transform(pa.table({"s": ["aéb", "ab"]}), r"regexp_replace(s, '\B', '-', 'g')")
    assert result[0].to_pylist() == ["aéb", "a-b"]
