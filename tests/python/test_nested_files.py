"""Lists, structs, maps and intervals through `jitform run`."""

import csv
import json

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

LINES = '{"id": 1, "l": [1, null, 3], "o": {"a": 4, "b": 5}}\n{"id": 2}\n'


@pytest.fixture
def rows(run, tmp_path):
    (tmp_path / "in.jsonl").write_text(LINES)

    def written(select, *flags, file="in.jsonl"):
        done = run(file, "--select", select, "--format", "jsonl", *flags)
        assert done.returncode == 0, done.stderr
        return [json.loads(line) for line in done.stdout.splitlines()]

    return written


def test_nested_columns_are_computed_on_and_written_in_every_format(run, rows, tmp_path):
    select = "[2 * x FOR x IN l] AS l, {'sum': o.a + o.b} AS o, MAP {'id': id} AS m"
    for name in ("a.parquet", "a.arrow", "a.arrows", "a.jsonl", "a.csv"):
        assert run("in.jsonl", "--select", select, "-o", name).returncode == 0
    expected = [
        {"l": [2, None, 6], "o": {"sum": 9}, "m": {"id": 1}},
        {"l": None, "o": {"sum": None}, "m": {"id": 2}},
    ]
    for name in ("a.parquet", "a.arrow", "a.arrows", "a.jsonl"):
        assert rows("*", file=name) == expected
        assert rows("l[3] + o.sum + m['id'] AS n", file=name) == [{"n": 16}, {"n": None}]
    cells = csv.DictReader((tmp_path / "a.csv").read_text().splitlines())
    assert [{key: json.loads(x or "null") for key, x in row.items()} for row in cells] == expected
    assert "[2, null, 6]" in run("in.jsonl", "--select", select, "--format", "table").stdout


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        ("[0.1::FLOAT, 'inf'::FLOAT]", [0.1, float("inf")]),
        ("[INTERVAL (id) MONTH]", ["1 month"]),
        ("[DATE '20240-01-02']", ["20240-01-02"]),
        ("row(id, 'a\"b')", {"v1": 1, "v2": 'a"b'}),
        ("MAP {id: [{'t': TIME '01:02:03'}], 7: []}", {"1": [{"t": "01:02:03"}], "7": []}),
    ],
)
def test_a_member_is_written_as_it_would_be_alone(rows, value, expected):
    assert rows(f"{value} AS x")[0] == {"x": expected}


@pytest.mark.parametrize("make", [pa.list_, pa.large_list_view, lambda item: pa.list_(item, 2)])
def test_lists_of_any_layout_are_written_past_a_null(rows, tmp_path, make):
    column = pa.array([["a", "b"], ["c", None], None, ["d", "e"]], make(pa.string()))
    table = pa.table({"x": column, "n": range(4)})
    with pa.ipc.new_stream(str(tmp_path / "in.arrows"), table.schema) as writer:
        writer.write_table(table)
    assert rows("x", "--where", "n > 0", file="in.arrows") == table[1:].select(["x"]).to_pylist()


@pytest.mark.parametrize("value", ["[INTERVAL (id) DAY]", "{'gap': INTERVAL (id) DAY}"])
def test_what_parquet_cannot_hold_is_refused_by_name(run, rows, tmp_path, value):
    done = run("in.jsonl", "--select", f"id, {value} AS x", "-o", "out.parquet")
    assert (done.returncode, "output `x`: Parquet has no" in done.stderr) == (1, True)
    assert not (tmp_path / "out.parquet").exists()


def test_a_json_object_may_be_declared_a_map_and_any_value_text(run, rows, tmp_path):
    declared = ["--schema", "o MAP(VARCHAR, INT), l VARCHAR"]
    assert rows("map_values(o) AS v, l", *declared)[0] == {"v": [4, 5], "l": "[1, null, 3]"}
    assert run("in.jsonl", "--select", "o", *declared, "-o", "out.parquet").returncode == 0
    assert pq.read_table(tmp_path / "out.parquet")["o"].to_pylist() == [[("a", 4), ("b", 5)], None]


@pytest.mark.parametrize(
    ("kind", "value"),
    [
        ("INT[]", [1, None]),
        ("STRUCT(d DATE, t VARCHAR[])", {"d": "2024-01-31", "t": ["a\nb"]}),
        ("MAP(INT, BOOLEAN)", {"1": True}),
    ],
)
def test_a_nested_scalar_is_set_as_json(run, rows, kind, value):
    declared = ["--schema", f"$k {kind}"]
    assert rows("$k AS k", *declared, "--set", f"k={json.dumps(value)}")[0] == {"k": value}
    done = run("in.jsonl", "--select", "$k", *declared, "--set", "k=[1.5]")
    assert "'[1.5]' is not a value of" in done.stderr
