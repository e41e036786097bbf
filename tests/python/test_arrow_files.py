"""`jitform run` on Parquet and Arrow files, and on folders of files."""

import datetime as dt
import gzip

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

FAR, NEAR = dt.datetime(9999, 12, 31), dt.datetime(2024, 1, 31, 1, 2, 3, 4)


@pytest.fixture
def read(run, tmp_path):
    def table(*words, select="*"):
        done = run(*words, "--select", select, "-o", "out.arrows")
        assert done.returncode == 0, done.stderr
        return pa.ipc.open_stream((tmp_path / "out.arrows").read_bytes()).read_all()

    return table


@pytest.mark.parametrize(
    ("count", "kind", "text"),
    [
        (10**8, pa.date32(), "275760-09-13"),
        (10**18 + 5, pa.timestamp("us"), "33658-09-27 01:46:40.000005"),
        (10**13, pa.timestamp("s", "Asia/Tokyo"), "318857-05-20 17:46:40+00"),
        (86_400 * 10**6, pa.time64("us"), "24:00:00"),
    ],
)
def test_the_farthest_times_are_written_as_values(run, tmp_path, count, kind, text):
    write_stream(tmp_path / "in.arrows", [pa.array([count], kind)])
    assert run("in.arrows", "--select", "k", "-o", "out.csv").returncode == 0
    assert (tmp_path / "out.csv").read_text() == f"k\n{text}\n"


def write_int96(path, **columns):
    pq.write_table(pa.table(columns), path, use_deprecated_int96_timestamps=True)


@pytest.mark.parametrize(
    "values",
    [[NEAR, None, FAR], [dt.datetime(1, 1, 1)], [[NEAR], [FAR]], [{"at": FAR, "x": 0.5}]],
    ids=str,
)
def test_int96_times_outside_the_range_of_nanoseconds_are_kept(read, tmp_path, values):
    write_int96(tmp_path / "in", t=values)
    assert read("in")["t"].to_pylist() == values


def test_one_far_int96_time_sets_the_unit_of_all_files(read, tmp_path):
    write_int96(tmp_path / "near", t=[NEAR])
    write_int96(tmp_path / "far", t=[FAR])
    assert read("near", "far")["t"].to_pylist() == [NEAR, FAR]


def test_int96_nanoseconds_are_kept_or_refused(run, read, tmp_path):
    write_int96(tmp_path / "in", fine=pa.array([1005], pa.timestamp("ns")), far=[FAR])
    assert read("in", select="fine")["fine"][0].value == 1005
    assert "Declare them TIMESTAMP in --schema" in run("in", "--select", "*").stderr
    table = read("in", "--schema", "fine TIMESTAMP")
    assert (table["fine"][0].value, table["far"][0].as_py()) == (1, FAR)


def test_a_parquet_page_that_fails_its_checksum_is_refused(run, tmp_path):
    options = {"compression": "none", "write_statistics": False, "write_page_checksum": True}
    pq.write_table(pa.table({"s": ["original"]}), path := tmp_path / "in", **options)
    path.write_bytes(path.read_bytes().replace(b"original", b"tampered"))
    assert "checksum" in run("in", "--select", "s").stderr


def test_a_list_that_is_used_as_a_vector_gets_a_hint(run, read, tmp_path):
    pq.write_table(pa.table({"v": [[3.0, 4.0]]}), tmp_path / "in")
    select = "array_inner_product(v, v) AS n"
    assert "--schema 'v FLOAT[N]'" in run("in", "--select", select).stderr
    assert read("in", "--schema", "v FLOAT[2]", select=select).to_pydict() == {"n": [25]}


def test_a_stream_from_before_arrow_0_15_is_read(read, tmp_path):
    table = pa.table({"a": [1, 2], "s": ["x", None]})
    old = pa.ipc.IpcWriteOptions(use_legacy_format=True, metadata_version=pa.ipc.MetadataVersion.V4)
    with pa.ipc.new_stream(str(tmp_path / "in"), table.schema, options=old) as writer:
        writer.write_table(table)
    assert read("in") == table


@pytest.mark.parametrize("suffix", ["parquet", "arrow", "arrows"])
def test_compressed_files_of_each_format_are_read(run, read, tmp_path, suffix):
    (tmp_path / "in.csv").write_text("a\n1\n")
    assert run("in.csv", "--select", "a", "-o", f"a.{suffix}").returncode == 0
    (tmp_path / "packed").write_bytes(gzip.compress((tmp_path / f"a.{suffix}").read_bytes()))
    assert read("packed").to_pydict() == {"a": [1]}


@pytest.fixture
def sales(tmp_path):
    folders = ["shop=07/year=2024", "shop=a%2Fb/year=2025", "shop=__HIVE_DEFAULT_PARTITION__"]
    for n, folder in enumerate(folders):
        (tmp_path / "sales" / folder).mkdir(parents=True)
        pq.write_table(pa.table({"n": [n]}), tmp_path / "sales" / folder / "x.parquet")
    for other in "_SUCCESS", "shop=07/.x.parquet.crc":
        (tmp_path / "sales" / other).touch()


@pytest.mark.parametrize("word", ["sales", "./sales/", "sales/**/*.parquet"])
def test_a_folder_or_a_glob_is_one_table_with_its_partitions(read, sales, word):
    assert read(word).to_pydict() == {
        "n": [0, 2, 1],
        "shop": ["07", None, "a/b"],
        "year": [2024, None, 2025],
    }


def test_partitions_are_columns_like_others(run, read, sales, tmp_path):
    one = "sales/shop=07/year=2024/x.parquet"
    assert read(one).to_pylist() == [{"n": 0, "shop": "07", "year": 2024}]
    assert read(one, "--schema", "shop INT", select="shop + 1 AS s").to_pylist() == [{"s": 8}]
    assert read("sales", "--where", "year > 2024", select="n").to_pylist() == [{"n": 1}]
    (tmp_path / "sales/shop=07/own.csv").write_text("shop\nmine\n")
    assert read("sales/shop=07/own.csv").to_pylist() == [{"shop": "mine"}]
    (tmp_path / "empty").mkdir()
    assert "empty: the folder has no data files" in run("empty", "--select", "n").stderr


@pytest.mark.parametrize(
    "values", [["1.1", "1.10"], ["5", "NA"], ["07", "7"], [5, 7], [dt.date(2024, 1, 31)]], ids=str
)
def test_no_two_partitions_become_one_value(read, tmp_path, values):
    for value in values:
        (folder := tmp_path / f"in/k={value}").mkdir(parents=True)
        (folder / "x.csv").write_text("n\n1\n")
    assert read("in")["k"].to_pylist() == values


def test_a_partition_may_start_with_an_underscore_as_a_writers_own_files_do(read, tmp_path):
    for name in ["_id=7/x.csv", "_id=8/x.csv", "_id=8/_SUCCESS", "_temporary/_id=9/x.csv"]:
        (tmp_path / "in" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "in" / name).write_text("n\n1\n")
    assert read("in").to_pydict() == {"n": [1, 1], "_id": [7, 8]}


def encoded(entries, ordered=False):
    indices = pa.array(range(len(entries)), pa.int8())
    return pa.DictionaryArray.from_arrays(indices, pa.array(entries, pa.string()), ordered=ordered)


def write_stream(path, arrays):
    with pa.ipc.new_stream(str(path), pa.schema({"k": arrays[0].type})) as writer:
        for array in arrays:
            writer.write_batch(pa.record_batch({"k": array}))


PLACES = {
    "column": lambda array: array,
    "struct": lambda array: pa.StructArray.from_arrays([array], ["f"]),
    "list": lambda array: pa.ListArray.from_arrays([0, 1, None, len(array)], array),
    "map": lambda array: pa.MapArray.from_arrays([0, len(array)], range(len(array)), array),
}
CHANGES = {
    "plain": [["a", "b"], ["c", "a"], ["d"]],
    "null": [["a", None], [None, "b"]],
    "outgrown": [[f"{letter}{i}" for i in range(100)] for letter in "ab"],
}


@pytest.mark.parametrize("place", PLACES)
@pytest.mark.parametrize("change", CHANGES)
def test_dictionaries_that_change_are_written(run, tmp_path, place, change):
    arrays = [PLACES[place](encoded(entries)) for entries in CHANGES[change]]
    write_stream(tmp_path / "in", arrays)
    expected = [value for array in arrays for value in array.to_pylist()]
    for name in "out.arrow", "out.parquet":
        done = run("in", "--select", "k", "-o", name)
        assert done.returncode == 0, done.stderr
    written = pa.ipc.open_file(tmp_path / "out.arrow").read_all()["k"]
    assert written.to_pylist() == expected
    assert (written.type == arrays[0].type) == (change != "outgrown")
    file = pq.ParquetFile(tmp_path / "out.parquet")
    groups = map(file.read_row_group, range(file.num_row_groups))
    assert [value for group in groups for value in group["k"].to_pylist()] == expected


@pytest.mark.parametrize(("second", "is_ordered"), [("bc", True), ("ba", False)])
def test_merged_dictionaries_claim_no_order_that_one_denies(run, tmp_path, second, is_ordered):
    write_stream(tmp_path / "in", [encoded(list(part), ordered=True) for part in ("ab", second)])
    assert run("in", "--select", "k", "-o", "out.arrow").returncode == 0
    written = pa.ipc.open_file(tmp_path / "out.arrow").read_all()["k"]
    assert (written.to_pylist(), written.type.ordered) == (list("ab" + second), is_ordered)
