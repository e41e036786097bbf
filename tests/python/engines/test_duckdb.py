"""The extension in a real DuckDB, whose own evaluation of the same SQL is the oracle."""

import os
import subprocess
import sys
import textwrap
from pathlib import Path

import duckdb
import jitform as jf
import pytest

if not os.environ.get("CI") and not Path(jf.duckdb_extension).exists():
    pytest.skip("the build had no JITFORM_DUCKDB_INCLUDE_DIR", allow_module_level=True)

ROWS = 5000
"""More than two of DuckDB's vectors, and no multiple of 64."""
TWICE = "cpp: __device__ void f(int64_t* out, int64_t a) { *out = 2 * a; }"


def connect(database=":memory:", **config):
    connection = duckdb.connect(database, config={"allow_unsigned_extensions": True, **config})
    connection.load_extension(jf.duckdb_extension)
    return connection


@pytest.fixture(scope="module")
def db():
    with connect() as connection:
        connection.execute(f"CREATE TABLE numbers AS SELECT range AS i FROM range({ROWS})")
        yield connection


@pytest.fixture
def trusting(monkeypatch):
    monkeypatch.setenv("JITFORM_DUCKDB_ALLOW_NATIVE_CODE", "1")
    with connect() as connection:
        yield connection


def value(connection, expression, *parameters):
    [(result,)] = connection.execute(f"SELECT {expression}", parameters).fetchall()
    return result


def assert_same(connection, ours, theirs, source="numbers"):
    """DuckDB compares them, so that a result must also be laid out as its own are."""
    differ = f"({ours}) IS DISTINCT FROM ({theirs})"
    query = f"SELECT count(*), count(*) FILTER ({differ}) FROM {source}"
    [(rows, differences)] = connection.execute(query).fetchall()
    assert (rows > 0, differences) == (True, 0)


VALUES = {
    "boolean": "i % 3 = 0",
    **{f"{sign}{name}": "i % 100" for sign in ("", "u") for name in ("tinyint", "smallint")},
    **dict.fromkeys(("integer", "uinteger", "bigint", "ubigint"), "i * 400000"),
    "float": "i / 7",
    "double": "i / 7",
    "varchar": "repeat(CASE WHEN i % 5 = 0 THEN 'é' ELSE 'a' END, i % 20) || i",
    "blob": "(repeat('\\xFF', i % 20) || i)::BLOB",
    "date": "DATE '2020-01-01' + i::INTEGER",
    "interval": "to_months((i % 30 - 9)::INT) + to_days(i::INT) - to_microseconds(i * 999)",
    "uuid": "md5(i::VARCHAR)",
    "time": "TIME '00:00:01' + to_seconds(i)",
    **{
        f"timestamp{unit}": "TIMESTAMP '1969-12-31 23:00:00' + to_milliseconds(1001 * i)"
        for unit in ("", "_s", "_ms", "_ns")
    },
}


@pytest.mark.parametrize("type", VALUES)
def test_each_type_crosses_both_ways_with_its_nulls(db, type):
    source = f"(SELECT CASE WHEN i % 7 > 0 THEN ({VALUES[type]})::{type} END AS x FROM numbers)"
    assert_same(db, f"jitform_{type}('lambda x: x', x)", "x", source)
    assert value(db, f"typeof(jitform_{type}('lambda: NULL'))") == type.upper()


@pytest.mark.parametrize("digits", [4, 9, 18, 30])
def test_decimals_of_each_width_keep_their_sign_and_scale(db, digits):
    source = f"(SELECT ((i - 2500) / 100)::DECIMAL({digits}, 2) AS x FROM numbers)"
    assert_same(db, "jitform_decimal_3('lambda x: x * 1.5', x)", "x * 1.5", source)


def test_structs_and_arrays_are_read(db):
    record = "CASE WHEN i % 3 > 0 THEN {'n': nullif(i, 5), 'inner': {'s': repeat('ab', i % 9)}} END"
    source = f"(SELECT {record} AS r, [i, 1, 2]::FLOAT[3] AS v FROM numbers)"
    ours = "jitform_bigint('lambda r: r.n + length(r.\"inner\".s)', r)"
    assert_same(db, ours, 'r.n + length(r."inner".s)', source)
    assert_same(db, "jitform_boolean('lambda v: v IS NULL', v)", "v IS NULL", source)


def test_intervals_and_uuids_mean_what_they_do_to_duckdb(db):
    source = f"(SELECT {VALUES['interval']} AS span, md5(i::VARCHAR)::UUID AS id FROM numbers)"
    text = "jitform_varchar('lambda a, b: a::VARCHAR || b::VARCHAR', span, id)"
    assert_same(db, text, "span::VARCHAR || id::VARCHAR", source)


NESTED = {
    "[nullif(k, 2) FOR k IN range(i % 5)]": "list_sum([y * y FOR y IN x])",
    "[repeat('é', k * 4) FOR k IN range(i % 5)]": "array_to_string(x, '/')",
    "[[k % 2 = 0, NULL] FOR k IN range(i % 3)]": "x[-1][1]",
    "[[k, i]::INT[2] FOR k IN range(i % 3)]": "x[2][1] + x[1][2]",
    "[{'n': (k / 4)::DECIMAL(4, 2), 't': to_days(k::INT)} FOR k IN range(i % 4)]": "x[3].n",
    "MAP {'a': i, 'b' || i % 2: nullif(i % 3, 0)}": "x['b1'] + x['a']",
    "[3, NULL, 5]": "x[3] + len(x)",
}


@pytest.mark.parametrize("made", NESTED)
def test_lists_and_maps_are_read_wherever_their_items_lie(db, made):
    stored = f"SELECT i, CASE WHEN i % 7 > 0 THEN {made} END AS x FROM numbers"
    db.execute(f"CREATE OR REPLACE TEMP TABLE nested AS {stored}")
    joined = "(SELECT x FROM numbers JOIN nested ON nested.i = numbers.i * 7919 % 1000)"
    theirs = f"({NESTED[made]})::VARCHAR"
    computed = f"(SELECT {made} AS x FROM numbers)"
    for source in ("nested", "(FROM nested WHERE i % 3 = 1)", joined, computed):
        assert_same(db, f"jitform_varchar($$lambda x: {NESTED[made]}$$, x)", theirs, source)


def test_a_macro_names_a_function_and_is_stored_with_the_database(tmp_path):
    with connect(tmp_path / "shop.db") as first:
        first.execute(
            "CREATE MACRO net(price, rate) AS "
            "jitform_double('lambda p, r: p * (1 - r)', price, rate)"
        )
    with connect(tmp_path / "shop.db") as second:
        assert value(second, "net(100, 0.25)") == 75
        assert value(second, "net(8::DOUBLE, 0.5::FLOAT)") == 4


def test_closing_the_database_frees_its_file(tmp_path):
    with connect(tmp_path / "shop.db") as connection:
        connection.execute("CREATE TABLE t AS SELECT jitform_integer('lambda: 7') AS x")
    reader = "import duckdb, sys; print(duckdb.connect(sys.argv[1]).sql('FROM t').fetchall())"
    words = [sys.executable, "-c", reader, tmp_path / "shop.db"]
    assert subprocess.check_output(words, text=True, timeout=120) == "[(7,)]\n"


def test_nulls_go_in_and_come_out_as_the_expression_says(db):
    assert value(db, "jitform_integer('lambda a, b: coalesce(a, b)', NULL, 2)") == 2
    assert value(db, "jitform_integer('lambda a: a + 1', NULL::INTEGER)") is None
    assert value(db, "jitform_integer(NULL, 1)") is None
    assert_same(db, "jitform_bigint('lambda a: nullif(a % 9, 0)', i)", "nullif(i % 9, 0)")


def test_it_serves_the_rows_that_a_branch_or_a_filter_selects(db):
    root = "jitform_double('lambda a: sqrt(nullif(a, 4))', i % 10 - 3)"
    plain = "sqrt(nullif(i % 10 - 3, 4))"
    assert_same(db, *(f"CASE WHEN i % 10 >= 3 THEN {x} ELSE -1 END" for x in (root, plain)))
    assert_same(db, root, plain, "(FROM numbers WHERE i % 10 >= 3)")


def test_it_is_not_called_on_dictionary_entries_that_a_filter_left_out(db, tmp_path):
    texts = "SELECT CASE WHEN i % 4 = 0 THEN 'n/a' ELSE (i % 4)::VARCHAR END AS s FROM numbers"
    db.sql(texts).write_parquet(str(tmp_path / "texts.parquet"))
    kept = f"(FROM '{tmp_path}/texts.parquet' WHERE s <> 'n/a')"
    assert_same(db, "jitform_integer('lambda s: s::INTEGER', s)", "s::INTEGER", kept)


def test_long_strings_are_read_wherever_they_lie(db):
    db.execute(
        "CREATE TEMP TABLE texts AS "
        "SELECT i, repeat(md5(i::VARCHAR), CASE WHEN i % 97 = 0 THEN 300 ELSE i % 3 END) AS s "
        "FROM numbers"
    )
    shuffled = f"(SELECT s FROM numbers JOIN texts ON texts.i = numbers.i * 7919 % {ROWS})"
    for source in ("texts", shuffled):
        assert_same(db, "jitform_varchar('lambda s: upper(s)', s)", "upper(s)", source)
        assert_same(
            db, "jitform_boolean('lambda s: contains(s, ''ab'')', s)", "contains(s, 'ab')", source
        )


@pytest.mark.parametrize("type", ["bigint", "varchar", "boolean"])
def test_the_source_may_change_from_row_to_row(db, type):
    choice = "CASE i // 150 % 3 WHEN 0 THEN {} WHEN 1 THEN {} END"
    source = choice.format("'lambda a: nullif(a % 5, 1)'", "'lambda a: a % 2'")
    theirs = choice.format("nullif(i % 5, 1)", "i % 2")
    assert_same(db, f"jitform_{type}({source}, i)", f"({theirs})::{type}")


def test_more_sources_than_are_kept_give_the_right_values(monkeypatch):
    monkeypatch.setenv("JITFORM_COMPILE", "never")
    with connect() as connection:
        source = "'lambda a: a + ' || range % 300"
        assert_same(
            connection, f"jitform_bigint({source}, range)", "range + range % 300", "range(600)"
        )


def test_threads_share_one_compile(monkeypatch):
    monkeypatch.setenv("JITFORM_COMPILE", "eager")
    with connect(threads=4) as connection:
        connection.execute("CREATE TABLE many AS SELECT range AS i FROM range(500000)")
        before = jf.stats()
        for _ in range(2):
            assert_same(
                connection, "jitform_bigint('lambda a: a * 17 - 5', i)", "i * 17 - 5", "many"
            )
    after = jf.stats()
    assert sum(after[way] - before[way] for way in ("compiles", "disk_hits", "memory_hits")) == 1


@pytest.mark.parametrize(
    ("call", "message"),
    [
        ("jitform_integer('lambda a: a * a', 50000)", "jitform_integer: overflow: "),
        ("jitform_tinyint('lambda a: a', 300)", "overflow: "),
        (
            "jitform_double('lambda a: sqrt(a)', -1)",
            "invalid_value: .*negative, in `sqrt.a.`$",
        ),
        ("jitform_double('lambda a: a +', 1)", "syntax: "),
        ("jitform_double('lambda a: b', 1)", "type: "),
        ("jitform_double('lambda a: a, a', 1)", "gives 2 outputs"),
        ("jitform_double('lambda a, b: a', 1)", "the lambda takes 2 arguments, got 1"),
        ("jitform_double('a + 1', 1)", "must start with `lambda"),
        ("jitform_double('cpp quickly: x', 1)", "must start with `lambda"),
        ("jitform_double('lambda a: a' || chr(0) || '+ 1', 1)", "zero byte"),
        ("jitform_double('lambda a, b: a', 1, [1::HUGEINT])", "argument 2 after .*: .* HUGEINT"),
        ("jitform_double('lambda a: 1', 'a'::ENUM('a'))", "does not take ENUM"),
        ("jitform_double('lambda a: 1', 1::BIGNUM)", "its type is not a number"),
        ("jitform_double('lambda a: [a]', 1)", "no cast from list<item: int32>"),
        ("jitform_interval('lambda a: a', to_hours(3000000))", "less than 292 years"),
        ("jitform_bigint('lambda t: hour(t)', now())", "session's time zone"),
        ("jitform_bigint('lambda d: year(d)', 'infinity'::DATE)", "no infinite dates"),
        ("jitform_bigint('lambda t: year(t)', '-infinity'::TIMESTAMP)", "no infinite dates"),
        ("jitform_date('lambda n: DATE ''1970-01-01'' + n', 2147483647)", "infinite|overflow"),
    ],
)
def test_a_failure_is_duckdbs_error_and_the_connection_stays_usable(db, call, message):
    with pytest.raises(duckdb.InvalidInputException, match=message):
        value(db, call)
    assert value(db, "jitform_integer('LAMBDA a: a + 1', 1)") == 2


def test_cpp_is_refused_unless_the_host_allowed_it_before_the_load(trusting, monkeypatch):
    assert value(trusting, "jitform_bigint(?, 21)", TWICE) == 42
    monkeypatch.delenv("JITFORM_DUCKDB_ALLOW_NATIVE_CODE")
    with connect() as wary:
        monkeypatch.setenv("JITFORM_DUCKDB_ALLOW_NATIVE_CODE", "1")
        with pytest.raises(duckdb.InvalidInputException, match="host has not allowed"):
            value(wary, "jitform_bigint(?, 21)", TWICE)


def test_cpp_sees_nulls_on_request_and_its_failures_come_through(trusting):
    assert value(trusting, "jitform_bigint(?, NULL::BIGINT)", TWICE) is None
    share = """cpp null_aware:
        __device__ cudf::errc f(optional<int>* out, optional<int> n) {
          if (n.value_or(1) == 0) return cudf::errc::DIVISION_BY_ZERO;
          *out = 60 / n.value_or(1);
          return cudf::errc::SUCCESS;
        }"""
    assert value(trusting, "jitform_integer(?, NULL::INTEGER)", share) == 60
    with pytest.raises(duckdb.InvalidInputException, match="invalid_value"):
        value(trusting, "jitform_integer(?, 0)", share)
    with pytest.raises(duckdb.InvalidInputException, match=r"(?s)compile: .*udf\.cpp:1"):
        value(trusting, "jitform_integer('cpp: void f(int* out) { *out = nothing; }')")


def test_cpp_makes_new_text(trusting):
    echo = """cpp: __device__ void f(jitform::string_builder* out, string_view s) {
        out->append(s);
        out->append(s);
    }"""
    texts = "(SELECT repeat('é', range % 9) AS s FROM range(3000))"
    assert_same(trusting, f"jitform_varchar($${echo}$$, s)", "s || s", texts)


def test_text_that_is_not_utf8_is_an_error_and_not_a_null(trusting):
    first_byte = "cpp: __device__ void f(string_view* out, string_view s) { *out = {s.data(), 1}; }"
    assert value(trusting, "jitform_varchar(?, 'abc')", first_byte) == "a"
    with pytest.raises(duckdb.InvalidInputException, match="UTF-8"):
        value(trusting, "jitform_varchar(?, 'é')", first_byte)


def test_it_loads_into_a_process_that_has_not_imported_jitform():
    script = textwrap.dedent("""
        import duckdb, sys
        db = duckdb.connect(config={"allow_unsigned_extensions": True})
        db.load_extension(sys.argv[1])
        print(db.sql("SELECT jitform_integer('lambda a: a + 1', 41)").fetchall())""")
    words = [sys.executable, "-c", script, jf.duckdb_extension]
    assert subprocess.check_output(words, text=True, timeout=120) == "[(42,)]\n"
