"""`jitform run` on JSON Lines, gzip, several files, large files and public ones."""

import datetime as dt
import gzip
import json
import subprocess
import sys
from decimal import Decimal

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq
import pytest


@pytest.fixture
def attempt(run, tmp_path):
    def start(files, *flags, select="*"):
        for name, content in files.items():
            (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return run(*files, "--select", select, "-o", "out.arrows", *flags)

    return start


@pytest.fixture
def read(attempt, tmp_path):
    def values(files, *flags, **keywords):
        done = attempt(files, *flags, **keywords)
        assert done.returncode == 0, done.stderr
        return pa.ipc.open_stream((tmp_path / "out.arrows").read_bytes()).read_all().to_pydict()

    return values


LINES = '{"n": 1, "day": "2024-03-04", "o": {"at": "2024-03-04"}}\n\n{"s": "é", "n": 2.5}\n'


@pytest.mark.parametrize(
    "content",
    [
        LINES,
        LINES.replace("\n", "\r\n").encode("utf-8-sig"),
        LINES.encode("utf-16"),
        LINES.encode("cp1252"),
        gzip.compress(LINES.encode(), mtime=0),
    ],
    ids=["clean", "windows", "utf-16", "windows-1252", "gzip"],
)
def test_json_lines_are_read(read, content):
    assert read({"in": content}) == {
        "n": [1.0, 2.5],
        "day": [dt.date(2024, 3, 4), None],
        "o": [{"at": "2024-03-04"}, None],
        "s": [None, "é"],
    }


FILLER = f'{{"a": 1, "d": "2024-03-04", "p": "{"p" * 1000}"}}\n' * 1500


def test_a_json_key_or_type_may_show_only_in_a_late_block(read):
    values = read({"in": FILLER + '{"a": 0.5, "d": "soon", "new": true}\n'})
    assert [values[name][0] for name in ("a", "d", "new")] == [1.0, "2024-03-04", None]
    assert [values[name][-1] for name in ("a", "d", "new")] == [0.5, "soon", True]


def test_declared_types_apply_to_json_and_lose_no_digit(read):
    line = '{"id": 12345678901234567891, "n": "7", "day": "2024-03-04"}'
    assert read({"in": line}, "--schema", "id DECIMAL(38, 0), n INT, day VARCHAR") == {
        "id": [Decimal("12345678901234567891")],
        "n": [7],
        "day": ["2024-03-04"],
    }


@pytest.mark.parametrize("number", ["9007199254740993", "12345678901234567.89", "1" + "2" * 25])
def test_json_numbers_that_a_double_would_round_are_decimals(read, number):
    first = f'{{"a": {number}, "o": {{"l": [null, {number}]}}, "f": 0.30000000000000004}}\n'
    assert read({"in": first + '{"a": 0.5, "o": {"l": [5e-1]}, "f": Infinity}'}) == {
        "a": [Decimal(number), Decimal("0.5")],
        "o": [{"l": [None, Decimal(number)]}, {"l": [Decimal("0.5")]}],
        "f": [0.1 + 0.2, float("inf")],
    }


def test_decimals_of_several_files_take_the_larger_scale(read):
    numbers = ["12345678901234567.89", "12345678901234567.891", "7"]
    files = {str(i): f"a\n{number}\n" for i, number in enumerate(numbers)}
    assert read(files) == {"a": list(map(Decimal, numbers))}


def test_json_output_reads_back(run, tmp_path):
    rows = [
        {"f": 7.0, 's"': 'a "b"\\\n\x01é', "b": True, "l": [1, None], "o": {"k": "v"}, "e": "NaN"},
        {"f": float("-inf"), 's"': None, "b": None, "l": None, "o": None, "e": ""},
    ]
    pq.write_table(pa.Table.from_pylist(rows), tmp_path / "in")
    assert run("in", "--select", "*", "-o", "out.jsonl.gz").returncode == 0
    lines = gzip.decompress((tmp_path / "out.jsonl.gz").read_bytes()).splitlines()
    assert [json.loads(line) for line in lines] == rows
    assert run("out.jsonl.gz", "--select", "*", "-o", "back.parquet").returncode == 0
    assert pq.read_table(tmp_path / "back.parquet").to_pylist() == rows


def test_files_of_any_format_join_by_name_in_common_types(read, tmp_path):
    pq.write_table(pa.table({"a": pa.array([4], pa.int8()), "b": ["w"]}), tmp_path / "p")
    files = {
        "1.csv": "a,b\n1,\n",
        "2.tsv": "b\ta\ny, z\t2.5\n",
        "3.jsonl": '{"b": "x", "a": 3}',
        "4.parquet": (tmp_path / "p").read_bytes(),
    }
    assert read(files) == {"a": [1.0, 2.5, 3.0, 4.0], "b": [None, "y, z", "x", "w"]}
    assert read({"1": "a,b\n1,x\n", "2": "c,a\ny,2\n"}, select="a") == {"a": [1, 2]}


@pytest.mark.parametrize(
    ("files", "select", "message"),
    [
        (
            {"j": FILLER + '{"a": 1}\n{"a" 1}\n'},
            "a",
            """j: row 1502, '{"a" 1}': JSON parse error""",
        ),
        ({"j": '{"a": 1}\n{"a": "x"}\n'}, "a", "changed from number to string"),
        ({"j": '{"a": 1}\n{"a": [1\n'}, "a", "j: row 2, "),
        ({"j": '{"a": 1e-400}'}, "a", "Declare it DOUBLE in --schema"),
        ({"1": "a\n0.5\n", "2": "a\n12345678901234567.89\n"}, "a", "its type in --schema"),
        ({"1": "a\n0.5\n", "2": "a\n9007199254740993\n"}, "a", "--schema declares a type"),
        ({"j": '[\n {"a": 1}]'}, "a", "this is a JSON array"),
        ({"j.jsonl": '// today\n{"a": 1}'}, "a", "row 1, '// today'"),
        ({"z": b"\x28\xb5\x2f\xfd\0"}, "a", "not by gzip"),
        ({"1": "a,b\n1,2\n", "2": "a\n1\n"}, "*", "2: 1 has a column `b`, and this has none"),
        ({"1": "a\n1\n", "2": "a,b\n1,2\n"}, "*", "2: 1 has no `b`"),
        ({"1": "a\n1\n", "2": "a\n01\n"}, "a", "`a` is string, but int64 in the files before"),
        ({"1": "a\n1.0\n2.0\n", "2": "a\n4\n-1\n"}, "sqrt(a)", "at row 2 of 2 "),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_refusals(attempt, tmp_path, files, select, message):
    done = attempt(files, select=select)
    assert done.returncode == 1
    assert message in done.stderr
    assert not (tmp_path / "out.arrows").exists()


def test_memory_stays_flat_as_a_file_grows(tmp_path):
    script = (
        "import pyarrow as pa, sys\n"
        "from jitform.cli.main import run\n"
        "assert run([sys.argv[1], '--select', '*', '-o', '/dev/null']) == 0\n"
        "print(pa.default_memory_pool().max_memory())"
    )
    size = 160 << 20
    line = b"1," + b"p" * 1021 + b"\n"
    with (tmp_path / "in.csv").open("wb") as file:
        file.writelines([b"a,b\n", *[line] * (size // len(line))])
    peak = subprocess.check_output([sys.executable, "-c", script, tmp_path / "in.csv"])
    (tmp_path / "in.csv").unlink()
    assert int(peak) < size / 2


def test_every_public_file_passes_through_unchanged_in_value(run, shared_dir, tmp_path):
    paths = sorted((shared_dir / "data").iterdir())
    assert paths
    for path in paths:
        is_csv = path.suffix == ".csv"
        original = duckdb.read_csv(str(path)).to_arrow_table() if is_csv else pq.read_table(path)
        # NaN differs from itself, and its text does not.
        expected = repr(original.to_pydict())
        for name in ["out.parquet", "out.arrow"]:
            assert run(path, "--select", "*", "-o", name).returncode == 0
        assert repr(pq.read_table(tmp_path / "out.parquet").to_pydict()) == expected, path
        assert repr(pa.ipc.open_file(tmp_path / "out.arrow").read_all().to_pydict()) == expected

        # Text has no types, so DuckDB reads it back in the original's.
        source = duckdb.read_csv(str(path)) if is_csv else duckdb.read_parquet(str(path))
        types = dict(zip(source.columns, map(str, source.types), strict=True))
        for name, reader in [("out.csv", duckdb.read_csv), ("out.jsonl", duckdb.read_json)]:
            assert run(path, "--select", "*", "-o", name).returncode == 0
            options = {"header": True, "allow_quoted_nulls": False} if name == "out.csv" else {}
            back = reader(name, columns=types, **options)
            assert repr(back.fetchall()) == repr(source.fetchall()), (path, name)
