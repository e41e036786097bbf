"""`jitform run` on JSON Lines, compressed files, several files, large files and public ones."""

import datetime as dt
import gzip
import json
import subprocess
import sys
from argparse import Namespace
from decimal import Decimal

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from jitform._cli import json_input, json_objects
from jitform._cli.request import Request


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
        gzip.compress(LINES.encode(), mtime=0),
    ],
    ids=["clean", "windows", "gzip"],
)
def test_json_lines_are_read(read, content):
    assert read({"in": content}) == {
        "n": [1.0, 2.5],
        "day": [dt.date(2024, 3, 4), None],
        "o": [{"at": "2024-03-04"}, None],
        "s": [None, "é"],
    }


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_json_lines_in_another_encoding_need_the_flag(read, attempt, encoding):
    files = {"in": LINES.encode(encoding)}
    assert "--encoding" in attempt(files).stderr
    assert read(files, "--encoding", encoding)["s"] == [None, "é"]


ROWS = [{"n": 10, "s": 'é}, {"n": 3}]\n', "l": [{"k": 0.5}]}, {"n": 20, "s": "", "l": []}]


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (json.dumps(ROWS), "utf-8-sig"),
        (json.dumps(ROWS, indent=2, ensure_ascii=False).replace("\n", "\r\n"), "utf-16"),
        ("".join(json.dumps(row, indent=2) + "\n" for row in ROWS), "utf-8"),
        ("".join(json.dumps(row, indent=2).replace("{\n", "{ \n") for row in ROWS), "utf-8"),
        (json.dumps(ROWS[0]) + "\n" + json.dumps(ROWS[1], indent=0), "utf-8"),
        ("\n".join(json.dumps(row).replace(', "s"', ',\n "s"') for row in ROWS), "utf-8"),
    ],
    ids=["array", "indented array", "indented", "closed up", "indented later", "wrapped"],
)
def test_json_objects_need_no_line_of_their_own(read, monkeypatch, text, encoding):
    files = {"in": gzip.compress(text.encode(encoding))}
    for size in 1, 7, 1000:
        monkeypatch.setattr(json_input, "CHUNK", size)
        assert read(files, "--encoding", encoding) == pa.Table.from_pylist(ROWS).to_pydict()


@pytest.mark.parametrize("layout", ["%s\n%s", "[ %s  ,  %s ]\n"])
def test_json_may_be_cut_anywhere(tmp_path, layout):
    row = r'{"s": "\ud83d\ude00\\", "l": [-Infinity, 1.5e-3], "b": false}'
    (tmp_path / "in").write_text(layout % (row, row))
    request = Request(Namespace(encoding="utf-8"), pa.schema([]), path=str(tmp_path / "in"))
    for cut in range(2 * len(row) + 10):
        blocks = json_objects.read_blocks(request, 16 * cut + 1, lambda _: None)
        rows = [each for _, found in blocks for each in found]
        assert rows == [{"s": "😀\\", "l": ["-Infinity", "1.5e-3"], "b": False}] * 2


def test_json_objects_span_lines_in_a_long_file(read):
    assert read({"in": '{"a":1,\n "b":[2,\n3]}\n' * 9000}) == {
        "a": [1] * 9000,
        "b": [[2, 3]] * 9000,
    }
    wrapper = '{"rows": [' + '{"a": 1},\n' * 9000 + '{"a": 1}]}'
    assert read({"in": wrapper}) == {"rows": [[{"a": 1}] * 9001]}


def test_a_long_json_object_is_decoded_in_linear_time(read, monkeypatch):
    text, lengths, decode = json.dumps({"l": ["p"] * 9000}, indent=2), [], json_objects._decode
    monkeypatch.setattr(json_input, "CHUNK", 100)
    monkeypatch.setattr(json_objects, "_decode", lambda *x: lengths.append(len(x[0])) or decode(*x))
    assert read({"in": text}) == {"l": [["p"] * 9000]}
    assert sum(lengths) < 5 * len(text)


def test_only_a_json_object_that_spans_lines_is_limited(read, attempt, monkeypatch):
    monkeypatch.setattr(json_input, "CHUNK", 100)
    monkeypatch.setattr(json_objects, "LONGEST_RECORD", 1000)
    row = {"l": ["p"] * 300}
    assert read({"in": json.dumps(row)}) == {"l": [row["l"]]}
    text = json.dumps(row, indent=0)
    assert "row 1 is an object of more than" in attempt({"in": text}).stderr
    error = "Expecting ',' delimiter (line 4 of the row, at '\"p\","
    assert error in attempt({"in": text.replace(",", "", 1)}).stderr


@pytest.mark.parametrize("files", [{"in.json": "[]"}, {"in": " [\n]\n"}, {"in.jsonl": "\n"}])
def test_json_without_rows_needs_a_schema(read, attempt, files):
    assert "the file has no rows" in attempt(files).stderr
    assert read(files, "--schema", "a INT") == {"a": []}
    assert read(files | {"more": '[{"a": 1}]'}, "--schema", "a INT") == {"a": [1]}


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


@pytest.mark.parametrize(
    "number", ["9007199254740993", "12345678901234567.89", "1" + "2" * 25, "0.12345678901234567"]
)
def test_json_numbers_that_a_double_would_round_are_decimals(read, number):
    first = f'{{"a": {number}, "o": {{"l": [null, {number}]}}, "f": 0.30000000000000004}}\n'
    assert read({"in": first + '{"a": 0.5, "o": {"l": [5e-1]}, "f": Infinity}'}) == {
        "a": [Decimal(number), Decimal("0.5")],
        "o": [{"l": [None, Decimal(number)]}, {"l": [Decimal("0.5")]}],
        "f": [0.1 + 0.2, float("inf")],
    }


MIXED = '{"id": 1, "v": 1.50}\n{"id": 2, "v": "n/a"}\n{"id": 3, "v": {"k": [1e2, true]}}\n'


def test_a_json_key_of_mixed_types_is_text(read, attempt):
    assert attempt({"in": MIXED}, select="id").stderr == ""
    assert read({"in": MIXED}, select="id") == {"id": [1, 2, 3]}
    texts = ["1.50", "n/a", '{"k": [1e2, true]}']
    assert read({"in": MIXED}, "--schema", "v VARCHAR")["v"] == texts
    assert read({"in": MIXED})["v"] == texts
    assert "`v` has no one type" in attempt({"in": MIXED}).stderr
    assert read({"in": FILLER + '{"a": [1, "x"]}'})["a"][-2:] == ["1", '[1, "x"]']
    assert read({"in": '{"o": {"l": [1, "x"]}}'}) == {"o": [{"l": ["1", "x"]}]}


def test_declared_json_keys_are_read_as_csv_columns_are(read):
    lines = '{"v": 1, "d": "24/05/19", "n": 12.0}\n{"v": "n/a"}\n'
    assert read({"in": lines}, "--schema", "v INT, d DATE, n INT", "--date-order", "dmy") == {
        "v": [1, None],
        "d": [dt.date(2019, 5, 24), None],
        "n": [12, None],
    }


@pytest.mark.parametrize(
    ("line", "select"),
    [
        ('{"id": %d, "k%d": 1}', "id"),
        ('{"id": %d, "o": {"k%d": 1}}', "id"),
        ('{"id": %d, "o": {"k%d": 1}}', "*"),
    ],
)
def test_json_keys_that_vary_take_no_memory_for_each_row(tmp_path, line, select):
    (tmp_path / "in").write_text("\n".join(line % (i, i) for i in range(14_000)))
    assert peak_memory(tmp_path / "in", select) < 16 << 20


def test_long_json_numbers_stay_numbers_at_any_depth(run, tmp_path):
    (tmp_path / "in").write_text('{"o": {"l": [12345678901234567.89, 0.00000001], "s": "1"}}')
    [line] = run("in", "--select", "*", "--format", "jsonl").stdout.splitlines()
    numbers = [Decimal("12345678901234567.89"), Decimal("1e-8")]
    assert json.loads(line, parse_float=Decimal) == {"o": {"l": numbers, "s": "1"}}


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
        ({"j": '{"a": 1}\n{"a": 1, "a": 2}\n'}, "a", "has a key twice"),
        ({"j": '{"a": 1}\n[1]\n'}, "a", "row 2, '[1]'"),
        ({"j": '{"a": ' + "[" * 100_000}, "a", "row 1, "),
        ({"j": '{"a": 1}\n{"a": [1\n'}, "a", "j: row 2, "),
        ({"j": '{"a": "\\ud800"}'}, "a", "j: cannot read it"),
        ({"j": '{"a": 1e-400}'}, "a", "Declare it DOUBLE in --schema"),
        ({"1": "a\n0.5\n", "2": "a\n12345678901234567.89\n"}, "a", "its type in --schema"),
        ({"1": "a\n0.5\n", "2": "a\n9007199254740993\n"}, "a", "--schema declares a type"),
        ({"j": '[{"a": 1}, {"a": 2}'}, "a", "j: row 3, '': JSON parse error"),
        ({"j": '[{"a": 1}, 2]'}, "a", "j: row 2, '2]': JSON parse error: a row must be an"),
        ({"j": '[{"a": 1},]'}, "a", "j: row 2, ',]': JSON parse error"),
        ({"j": '[{"a": 1},'}, "a", "j: row 2, '': JSON parse error"),
        ({"j": '[{"a": 1}\n{"a": 2}]'}, "a", "JSON parse error: Expecting ','"),
        ({"j": '[{"a": 1}, {"a" 2}]'}, "a", "j: row 2, "),
        ({"j": '[{"a": 1}]\n[{"a": 2}]'}, "a", "j: row 2, "),
        ({"j": '[{"a": 1}, {"a": 1, "a": 2}]'}, "a", "has a key twice"),
        ({"j.jsonl": '// today\n{"a": 1}'}, "a", "row 1, '// today'"),
        ({"z": b"\x28\xb5\x2f\xfd\0"}, "a", "z: cannot read it"),
        ({"z": gzip.compress(FILLER.encode())[:-20]}, "a", "z: cannot read it"),
        ({"z": b"PK\x03\x04"}, "a", "a workbook or an archive"),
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


def peak_memory(path, select):
    """Of Arrow's buffers, in a run that has a process to itself."""
    script = (
        "import pyarrow as pa, sys\n"
        "from jitform._cli.main import run\n"
        "assert run([sys.argv[1], '--select', sys.argv[2], '-o', '/dev/null']) == 0\n"
        "print(pa.default_memory_pool().max_memory())"
    )
    return int(subprocess.check_output([sys.executable, "-c", script, path, select]))


def test_memory_stays_flat_as_a_file_grows(tmp_path):
    size = 160 << 20
    line = b"1," + b"p" * 1021 + b"\n"
    with (tmp_path / "in.csv").open("wb") as file:
        file.writelines([b"a,b\n", *[line] * (size // len(line))])
    peak = peak_memory(tmp_path / "in.csv", "*")
    (tmp_path / "in.csv").unlink()
    assert peak < size / 2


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
