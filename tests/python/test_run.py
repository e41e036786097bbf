"""`jitform run`: formats, outputs, failures and the process."""

import datetime as dt
import os
import subprocess
import sys
from decimal import Decimal

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from jitform._cli import progress

READERS = {
    "parquet": pq.read_table,
    "arrow": lambda path: pa.ipc.open_file(path.read_bytes()).read_all(),
    "arrows": lambda path: pa.ipc.open_stream(path.read_bytes()).read_all(),
}


@pytest.fixture(autouse=True)
def sample(tmp_path):
    path = tmp_path / "in.csv"
    path.write_text("a,b\n1,x\n2,y\n")
    return path


def write_stream(path, *batches):
    with pa.ipc.new_stream(str(path), batches[0].schema) as writer:
        for batch in batches:
            writer.write_batch(batch)


@pytest.mark.parametrize("suffix", READERS)
def test_each_format_is_written_and_read(run, tmp_path, suffix):
    assert run("in.csv", "--select", "b, a * 2 AS a", "-o", f"out.{suffix}").returncode == 0
    assert READERS[suffix](tmp_path / f"out.{suffix}").to_pydict() == {"b": ["x", "y"], "a": [2, 4]}
    assert run(f"out.{suffix}", "--select", "7 AS c").stdout == "c\n7\n7\n"
    assert run(f"out.{suffix}", "--select", "a * 2 AS c").stdout == "c\n4\n8\n"
    assert run(f"out.{suffix}", "--select", "*", "--schema", "a DOUBLE").stdout == (
        "b,a\nx,2.0\ny,4.0\n"
    )


def test_csv_output_spells_every_type(run, tmp_path):
    columns = {
        "f": [7.0, None],
        "s": ['a "b", c', ""],
        "ts": [dt.datetime(2024, 1, 2, 3, 4, 50), dt.datetime(2024, 1, 2, 3, 4, 5, 250_000)],
        "tz": pa.array([0, None], pa.timestamp("s", "Asia/Tokyo")),
        "dur": [dt.timedelta(hours=25, seconds=10), dt.timedelta(milliseconds=-500)],
        "dec": [Decimal("0.00000001"), Decimal("0")],
        "bin": [b"a\xff", None],
        "list": [[1, None], []],
        "dict": pa.array([None, "k"]).dictionary_encode(),
    }
    write_stream(tmp_path / "all", pa.record_batch(columns))
    assert run("all", "--select", "*").stdout.splitlines() == [
        "f,s,ts,tz,dur,dec,bin,list,dict",
        '7.0,"a ""b"", c",2024-01-02 03:04:50,1970-01-01 00:00:00+00,25:00:10,0.00000001,a\\xFF,'
        '"[1, null]",',
        ',"",2024-01-02 03:04:05.25,,-00:00:00.5,0.00000000,,[],k',
    ]


def test_set_gives_scalars_in_their_own_or_the_declared_type(run):
    select = ["in.csv", "--select", "a * $k AS c"]
    assert run(*select, "--set", "k=3").stdout == "c\n3\n6\n"
    assert run(*select, "--set", "k=3", "--schema", "$k DOUBLE").stdout == "c\n3.0\n6.0\n"
    assert "is not a value of int32" in run(*select, "--set", "k=.5", "--schema", "$k INT").stderr
    assert "Pass --set k=VALUE" in run(*select, "--schema", "$k DOUBLE").stderr


def test_a_udf_takes_the_declared_columns_and_scalars_in_their_order(run, tmp_path):
    (tmp_path / "in.csv").write_text("a,note,b\n1,x,10\n,y,20\n")
    (tmp_path / "f.cpp").write_text(
        "__device__ void f(double* d, bool* big, int16_t b, int32_t a, double k, int64_t n) {"
        "  *d = (b - a) * k; *big = b > n;"
        "}"
    )
    words = ["in.csv", "--udf", "f.cpp", "--outputs", "d DOUBLE, big BOOLEAN"]
    words += ["--schema", "b SMALLINT, a INT, $k DOUBLE", "--set", "n=5", "--set", "k=2"]
    assert run(*words).stdout == "d,big\n18.0,true\n,\n"


def test_formulas_are_escaped_on_request_and_numbers_never(run, tmp_path):
    texts = ["=1+1", "+x", "-x", " @x", "a=b"]
    write_stream(tmp_path / "in", pa.record_batch({"=s": texts, "n": [-1] * 5}))
    assert run("in", "--select", "*").stdout.splitlines()[:2] == ["=s,n", "=1+1,-1"]
    escaped = run("in", "--select", "*", "--escape-formulas").stdout
    assert escaped == "'=s,n\n'=1+1,-1\n'+x,-1\n'-x,-1\n' @x,-1\na=b,-1\n"


def test_a_terminal_gets_a_table(run, sample, monkeypatch):
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    monkeypatch.setenv("COLUMNS", "20")
    sample.write_text("a,b\n1,東京\n,\x1b[2J\n")
    assert run("in.csv", "--select", "*").stdout.splitlines() == [
        "    a  b",
        "int64  string",
        "─────  ───────",
        "    1  東京",
        r" NULL  \x1b[2J",
        "2 rows, 2 columns",
    ]
    sample.write_text("a,b\n" + "1,x\n" * 1000)
    lines = run("in.csv", "--select", "*, b AS far_to_the_right").stdout.splitlines()
    assert (len(lines), lines[-1][:32]) == (44, "40 of 1,000 rows, 2 of 3 columns")
    assert "not for a terminal" in run("in.csv", "--select", "a", "--format", "parquet").stderr


def test_only_a_terminal_gets_a_progress_bar(run, monkeypatch):
    monkeypatch.setattr(progress, "PATIENCE", 0)
    assert run("in.csv", "--select", "a").stderr == ""
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    assert "in.csv:   0%" in run("in.csv", "--select", "a").stderr


def test_the_output_may_be_the_input_and_keeps_its_mode(run, sample):
    sample.chmod(0o600)
    assert run("in.csv", "--select", "-a", "-o", "in.csv").returncode == 0
    assert sample.read_text().splitlines()[1:] == ["-1", "-2"]
    assert sample.stat().st_mode & 0o777 == 0o600


def test_a_late_failure_names_its_row_and_leaves_the_old_output(run, tmp_path):
    write_stream(tmp_path / "in", *(pa.record_batch({"a": a}) for a in ([1.0] * 3, [4.0, -1.0])))
    before = sorted(tmp_path.iterdir())
    done = run("in", "--select", "sqrt(a)", "-o", "in.csv")
    assert done.returncode == 1
    assert "`sqrt(a)` at row 5 of in (the first row of data is 1)" in done.stderr
    assert sorted(tmp_path.iterdir()) == before
    assert (tmp_path / "in.csv").read_text() == "a,b\n1,x\n2,y\n"


@pytest.mark.parametrize(
    ("words", "status", "message"),
    [
        (["in.csv"], 2, "--select"),
        (["in.csv", "--select", "a", "-o", "out.xlsx"], 2, "pass --format"),
        (["in.csv", "--select", "a", "--set", "k"], 2, "NAME=VALUE"),
        (["in.csv", "--select", "a", "--encoding", "klingon"], 2, "not a known text encoding"),
        (["in.csv", "--udf", "f.cpp"], 2, "--udf needs --outputs"),
        (["-", "-", "--select", "a"], 2, "only once"),
        (["in.csv", "--select", "a", "--escape-formulas", "-o", "x.jsonl"], 2, "is for CSV"),
        (["in.csv", "--udf", "f.cpp", "--outputs", "x INT"], 1, "f.cpp: No such file"),
        (["nowhere.csv", "--select", "a"], 1, "nowhere.csv: No such file or directory"),
        (["*.tsv", "--select", "a"], 1, "*.tsv: No such file or directory"),
        (["in.csv", "--select", "a", "-o", ".", "--format", "csv"], 1, "Is a directory"),
        (["in.csv", "--select", "a +"], 1, "select, column"),
        (["in.csv", "--select", "a", "-o", "no/out.csv"], 1, "cannot write no/out.csv"),
        (["in.csv", "--select", "a", "-o", "/dev/full"], 1, "No space left"),
        (["in.csv", "--select", "a, a", "-o", "out.parquet"], 1, "Use AS"),
    ],
)
def test_a_mistake_gets_a_message_and_no_output(run, words, status, message):
    done = run(*words)
    assert (done.returncode, done.stdout) == (status, "")
    assert message in done.stderr


@pytest.mark.parametrize("suffix", READERS)
def test_a_file_that_was_cut_short_is_named(run, tmp_path, suffix):
    path = tmp_path / f"cut.{suffix}"
    run("in.csv", "--select", "*", "-o", path.name)
    path.write_bytes(path.read_bytes()[:-20])
    done = run(path.name, "--select", "*")
    assert done.returncode == 1
    assert f"jitform: {path.name}: cannot read it" in done.stderr


def test_text_that_is_not_utf8_is_refused(run, tmp_path):
    write_stream(tmp_path / "in", pa.record_batch({"s": pa.array([b"\xff"]).view(pa.string())}))
    done = run("in", "--select", "s")
    assert (done.returncode, done.stdout) == (1, "")
    assert "UTF-8" in done.stderr


def test_a_pipe_is_read(command):
    assert command("run", "-", "--select", "b", input="a;b\n1;2,5\n").stdout == "b\n2.5\n"


def test_a_closed_pipe_is_no_failure(sample):
    reading, writing = os.pipe()
    os.close(reading)
    words = ["jitform", "run", sample, "--select", "b"]
    done = subprocess.run(words, stdout=writing, stderr=subprocess.PIPE, check=False)
    os.close(writing)
    assert (done.returncode, done.stderr) == (0, b"")


def test_the_taxi_trips_give_duckdbs_values_and_a_second_run_compiles_nothing(
    command, shared_dir, tmp_path
):
    trips = shared_dir / "data/taxis.csv"
    select = (
        "pickup_zone, round(100 * tip / fare, 1) AS tip_pct, "
        "CASE WHEN passengers > 0 THEN total / passengers END AS per_head"
    )
    first, second = (command("run", trips, "--select", select, "--stats") for _ in range(2))
    (tmp_path / "ours.csv").write_text(first.stdout)
    expected = duckdb.read_csv(str(trips)).select(select).fetchall()
    assert duckdb.read_csv(str(tmp_path / "ours.csv")).fetchall() == expected
    assert second.stdout == first.stdout
    assert {f"rows_out: {len(expected)}", "compiles: 1"} <= set(first.stderr.splitlines())
    assert {"compiles: 0", "disk_hits: 1"} <= set(second.stderr.splitlines())
