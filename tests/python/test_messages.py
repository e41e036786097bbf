"""A message names the cause and a way out, in the user's terms."""

import jitform as jf
import pyarrow as pa
import pyarrow.parquet as pq
import pytest


@pytest.mark.parametrize(
    ("call", "ending"),
    [
        ("min(a)", "within a row, use `greatest` or `least`"),
        ("count(a)", "compute it first, and pass it as a scalar or a column"),
        ("uper(a)", "Did you mean `upper`?"),
        ("ix(a)", "unknown function `ix`"),
    ],
)
def test_an_unknown_function_gets_a_reason_or_a_likely_name(call, ending):
    with pytest.raises(jf.Error) as caught:
        jf.infer_schema({"a": pa.int32()}, call)
    assert str(caught.value).endswith(ending)


def test_a_strict_miss_names_what_differs_from_the_cached_program(command):
    def build(schema, *more, select="a * b", strict="1"):
        words = ["compile", "--schema", schema, "--select", select, *more]
        return command(*words, env={"JITFORM_CACHE_STRICT": strict}).stderr

    assert build("a INTEGER, b DOUBLE", strict="0") == ""
    assert "with (a int32) in place of (a int64)" in build("a BIGINT, b DOUBLE")
    elsewhere = build("a INTEGER, b DOUBLE", "--target", "cpu:x86-64")
    assert "under a key that differs in: " in elsewhere
    other = build("a INTEGER, b DOUBLE", select="a + b")
    assert "It is for `a + b`. Build it ahead" in other


@pytest.mark.parametrize("name", ["in.parquet", "in.arrow"])
def test_a_damaged_file_is_called_so(run, tmp_path, name):
    table, path = pa.table({"a": range(1000)}), tmp_path / name
    if name == "in.parquet":
        pq.write_table(table, path)
    else:
        with pa.ipc.new_file(path, table.schema) as writer:
            writer.write_table(table)
    whole = path.read_bytes()
    for damaged in whole[:-50], whole[:-200] + b"\xff" * 192 + whole[-8:]:
        path.write_bytes(damaged)
        done = run(name, "--select", "a")
        assert done.returncode == 1
        assert done.stderr.endswith("file is damaged or cut short\n")
