"""CSV as people save it gives the values of the clean file, or a message with the remedy."""

import bz2
import datetime as dt
import gzip
import random
import uuid
from decimal import Decimal

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from jitform._cli import csv_input

CLEAN = 'day,city,code,price\n2024-03-04,Zürich,007,1234.5\n2024-03-15,"Bath, UK",012,\n'
VALUES = {
    "day": [dt.date(2024, 3, 4), dt.date(2024, 3, 15)],
    "city": ["Zürich", "Bath, UK"],
    "code": ["007", "012"],
    "price": [1234.5, None],
}
SEMICOLONS = "day;city;code;price\n04.03.2024;Zürich;007;1.234,5\n15.03.2024;Bath, UK;012;\n"


@pytest.fixture
def attempt(run, tmp_path):
    def start(content, *flags, select="*"):
        (tmp_path / "in.csv").write_bytes(content.encode() if isinstance(content, str) else content)
        return run("in.csv", "--select", select, "-o", "out.arrows", *flags)

    return start


@pytest.fixture
def read(attempt, tmp_path):
    def values(content, *flags, **keywords):
        done = attempt(content, *flags, **keywords)
        assert done.returncode == 0, done.stderr
        return pa.ipc.open_stream((tmp_path / "out.arrows").read_bytes()).read_all().to_pydict()

    return values


VARIANTS = {
    "clean": CLEAN,
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "no last newline": CLEAN.rstrip("\n"),
    "bom": CLEAN.encode("utf-8-sig"),
    "gzip": gzip.compress(CLEAN.encode(), mtime=0),
    **{name: pa.compress(CLEAN.encode(), name, asbytes=True) for name in ("zstd", "lz4")},
    "bz2": bz2.compress(CLEAN.encode()),
    "all in quotes": '"day","city","code","price"\n"2024-03-04","Zürich","007","1234.5"\n'
    '"2024-03-15","Bath, UK","012",""\n',
    "blank lines": "\n" + CLEAN.replace("\n", "\n\n  \n\t\n"),
    "empty last rows": CLEAN + ",,,\n,,,\n",
    "title": "Sales, by day\n\n" + CLEAN,
    "padded title": "Sales,,,\n,,,\n" + CLEAN,
    "spaces": CLEAN.replace(",", " , ").replace("Bath , ", "Bath,"),
    "last delimiter": CLEAN.replace("\n", ",\n"),
    "tabs": CLEAN.replace(",", "\t").replace("Bath\t", "Bath,"),
    "semicolons": SEMICOLONS,
    "sep line": "sep=;\n" + SEMICOLONS,
    "null word": CLEAN.replace("012,", "012,N/A"),
    "thousands": CLEAN.replace("1234.5", '"1,234.5"'),
    "month first": CLEAN.replace("2024-03-04", "3/4/2024").replace("2024-03-15", "3/15/2024"),
    "day first": CLEAN.replace("2024-03-04", "04/03/2024").replace("2024-03-15", "15/03/2024"),
    "month names": CLEAN.replace("2024-03-04", "4 Mar 2024").replace("2024-03-15", "15-MAR-2024"),
}


@pytest.mark.parametrize("name", VARIANTS)
def test_a_variant_gives_the_clean_values(read, name):
    assert read(VARIANTS[name]) == VALUES


@pytest.mark.parametrize("encoding", ["cp1251", "koi8-u", "utf-16", "utf-16-be", "utf-32"])
def test_another_encoding_is_refused_until_it_is_named(read, attempt, encoding):
    city = "Вильнюс"
    content = f"city,n\n{city},1\n".encode(encoding)
    done = attempt(content)
    assert (done.returncode, "--encoding" in done.stderr) == (1, True)
    assert read(content, "--encoding", encoding) == {"city": [city], "n": [1]}


def test_a_stray_byte_in_a_late_block_names_the_encoding_flag(attempt):
    done = attempt(b"a,b\n" + (b"1," + b"p" * 1000 + b"\n") * 1100 + b"2,\xe9\n", select="a")
    assert (done.returncode, "--encoding" in done.stderr) == (1, True)


@pytest.mark.parametrize(
    "content",
    [
        "1,Ada,3.5\n2,Bob,4.5\n3,Cy,5.5\n",
        "Ada,36\nBob,41\nCy,29\n",
        "Ada,N/A,1\nBob,4,2\nCy,5,3\n",
        "1,,,\n2,a,b,c\n3,d,e,f\n",
        "1,unknown\n2,5\n3,6\n",
        "Ada,1990,2020\nBob,1985,2019\nCy,1970,2001\n",
        "2024-01-31T09:00:00Z;start\n2024-01-31T09:00:01Z;go\n2024-01-31T09:00:02Z;stop\n",
        "10.0.0.1\tGET\n10.0.0.2\tPUT\n10.0.0.3\tGET\n",
        "A-17,Ada\nA-18,Bob\nA-190,Cy\n",
        "Ada,true\nBob,false\nCy,true\n",
        "\ufeff7\n8\n9\n",
        "Ada,31 Jan 2024\nBob,1 Feb 2024\nCy,2 Mar 2024\n",
        "ada@example.org,Ada\nbob@example.org,Bob\ncy@example.org,Cy\n",
        "e29b41d4a7164466,Ada\n9dad11d180b400c0,Bob\nfd430c86ba7b8109,Cy\n",
        "Ada,yes\nBob,no\nCy,no\n",
        "Ada,NA\nBob,3\nCy,4\n",
        "Ada,London\nBob,Paris\nCy,London\n",
    ],
)
def test_a_first_row_that_looks_like_data_needs_a_flag(read, attempt, content):
    done = attempt(content)
    assert done.returncode == 1
    assert "--no-header" in done.stderr
    assert "--header" in done.stderr
    assert len(read(content, "--no-header")["column0"]) == 3
    assert {len(values) for values in read(content, "--header").values()} == {2}


def test_a_first_row_of_plain_words_is_not_taken_for_names_in_silence(attempt):
    content = "Ada,London\nBob,Paris\n"
    assert "'Ada,London', is taken for the names. If it is data, pass" in attempt(content).stderr
    assert attempt(content, "--header").stderr == ""
    assert attempt("name,city\n" + content, select="upper(name), *").stderr == ""


def test_without_a_header_the_first_row_keeps_its_values(read):
    values = read("1,Ada,3.5\n2,Bob,\n", "--no-header")
    assert values == {"column0": [1, 2], "column1": ["Ada", "Bob"], "column2": [3.5, None]}


@pytest.mark.parametrize(
    "content",
    [
        "name,city\nAda,London\n",
        "q1,q2\n3,4\n",
        "col1,col2\nval1,val2\n",
        "country,2019,2020\nDE,1.5,2.5\n",
        "place,lat,1/22/20,1/23/20\nHubei,30.9,444,444\n",
        ",a,b\n0,1,2\n",
        "#,name\n1,Ada\n",
        "1st,2nd\nAda,Bob\n",
        "game,NA,EU\nGo,1,2\n",
        "No,name\n1,Ada\n",
        "information,30 day total,2019\n1,2,3\n",
        "email,site\nada@example.org,https://example.org\n",
    ],
)
def test_an_ordinary_header_needs_no_flag(read, content):
    assert {len(values) for values in read(content).values()} == {1}


def test_empty_text_and_null_come_back_as_they_were_written(run, read, tmp_path):
    for values in {"s": ["", None, " a ", "NA"], "n": [1, 2, None, 4]}, {"s": [None, "", None]}:
        pq.write_table(pa.table(values), tmp_path / "in.parquet")
        assert read(run("in.parquet", "--select", "*").stdout) == values


def test_a_clean_file_gives_duckdbs_values_without_a_note(read, attempt, tmp_path):
    content = (
        "i,f,b,y,d,ts,t,s,phone,,i\n"
        '-1,1e3,true,yes,2024-02-29,2024-02-29 01:02:03.5,09:30:00," a ""q""\nb",+41,1,2\n'
        ",,,,,,,,,,\n"
        '2,-inf,False,no,1969-12-31,2024-01-01T00:00:00,23:59:59.25,"",+44,3,4\n'
    )
    ours = read(content)
    theirs = (
        duckdb.read_csv(str(tmp_path / "in.csv"), allow_quoted_nulls=False)
        .to_arrow_table()
        .to_pydict()
    )
    assert list(ours.values()) == list(theirs.values())
    assert list(ours)[-2:] == ["column9", "i_1"]
    assert attempt(content).stderr == ""


@pytest.mark.parametrize(
    ("content", "flags", "expected"),
    [
        ("x\n1\n\n3\n", [], [1, None, 3]),
        ("x\n", [], []),
        ("x\nNA\nDE\n", [], ["NA", "DE"]),
        ("x\nNA\nDE\n", ["--null", "NA"], [None, "DE"]),
        ("x\na|b\nc|d\n", [], ["a|b", "c|d"]),
        ("Title\nx|y\n1|2\n", [], [1]),
        ("x\nF\nF\n", [], ["F", "F"]),
        ("x\n1.234\n", [], [1.234]),
        ("x\n\u22121\u00a0234\n", [], [-1234]),
        ('x\n"(1,234.5)"\n2.5-\n3\n', [], [-1234.5, -2.5, 3.0]),
        ("x\n(212)\n12-\n", [], ["(212)", "12-"]),
        ('x\n5" disk\n', [], ['5" disk']),
        ("x\n a\n", ["--verbatim"], [" a"]),
        ("x\n12345678901234567890123\n", [], [Decimal("12345678901234567890123")]),
        ("x\n9007199254740993\nNA\n.5\n", [], [Decimal(2**53 + 1), None, Decimal("0.5")]),
        ("x\n12345678901234567.89\n1e-3\n", [], [Decimal("12345678901234567.89"), Decimal(".001")]),
        ("x\n-999999999999999.99\n", [], [Decimal("-999999999999999.99")]),
        ("x\n0.1234567890123456789\n", [], [Decimal("0.1234567890123456789")]),
        ("x\n0.12345678901234567\n", [], [Decimal("0.12345678901234567")]),
        ("x\n123456789.12345677\n.5\n", [], [Decimal("123456789.12345677"), Decimal("0.5")]),
        ("x\n0.12345678901234566\n", [], [0.12345678901234566]),
        ("x;y\n12.345.678.901.234.567,89;a\n", [], [Decimal("12345678901234567.89")]),
        ("x\n9007199254740993\n0.5\n", ["--schema", "x DOUBLE"], [2.0**53, 0.5]),
        ("x\n2024-02-30\n", [], ["2024-02-30"]),
        ("x\n2024-01-01T01:00:00+01:00\n", [], [dt.datetime(2024, 1, 1, tzinfo=dt.UTC)]),
        ("x\n007\n+8\n", ["--schema", "X SMALLINT"], [7, 8]),
        ("x\n1.50\nNA\n", ["--schema", "x VARCHAR"], ["1.50", "NA"]),
        ("x;y\n1,5;a\n", ["--schema", "x DECIMAL(4, 2)"], [Decimal("1.50")]),
        ("x;y\n1,250;0,5\n", [], [1.25]),
        ("x;y\n1\u00a0234,5;a\n", [], [1234.5]),
        ("x;y\n-5;a\n1e3;b\n", [], [-5.0, 1000.0]),
        ("x;y\n1.250;0,5\n", [], [1250]),
        ("x;y\n1,250;a\n", ["--decimal", "."], [1250]),
        ("x\n03/04/2024\n", ["--date-order", "dmy"], [dt.date(2024, 4, 3)]),
        ("x,y\n03/04/2024,12/31/2024\n", [], [dt.date(2024, 3, 4)]),
        ("x,y\n192.168.100.101,a\n", [], ["192.168.100.101"]),
        ("x;y\n192.168.100.101;1,5\n", [], ["192.168.100.101"]),
        ("x;y\n192.168.100.101;1\n", ["--decimal", ","], ["192.168.100.101"]),
        ("x;y\n192.168.100.101;1,5\n0;1\n", [], ["192.168.100.101", "0"]),
        ("x;y\n1.100.200;a\n", [], ["1.100.200"]),
        ("x;y\n1.100.200;0,5\n", [], [1_100_200]),
        ('x,y\n"7,10",a\n', [], ["7,10"]),
        ('x\n"7,10"\n', [], ["7,10"]),
        ("x\n7,10\n8,5\n", [], ["7,10", "8,5"]),
        ('x,y\n1.250,"7,10"\n', [], [1.25]),
        ('x,y\n"7,10",a\n', ["--decimal", ","], [7.1]),
        ("x\ty\n7,10\ta\n", [], [7.1]),
        ('x,y\n"",a\n,b\n', [], ["", None]),
        ('x,y\n"",a\n1,b\n', [], [None, 1]),
        ('x,y\n"NA",a\nb,c\n', ["--null", "NA"], [None, "b"]),
        ("x\n24/05/19\n", [], ["24/05/19"]),
        ("x\n24/05/19\n", ["--schema", "x DATE", "--date-order", "dmy"], [dt.date(2019, 5, 24)]),
        ("x\n24/05/19\n", ["--schema", "x DATE", "--date-order", "ymd"], [dt.date(2024, 5, 19)]),
        ("x\n5.4.69\n", ["--schema", "x DATE", "--date-order", "mdy"], [dt.date(1969, 5, 4)]),
        ("x\n4-May-68\n", ["--schema", "x DATE"], [dt.date(2068, 5, 4)]),
        (
            "x\n1/2/03 4:05\n",
            ["--schema", "x TIMESTAMP", "--date-order", "dmy"],
            [dt.datetime(2003, 2, 1, 4, 5)],
        ),
        ("x\n20240519\n", ["--schema", "x DATE"], [dt.date(2024, 5, 19)]),
        (
            "x\n3/15/2024 12:05 AM\n3/15/2024 9:05:00 am\n3/15/2024 12:05 PM\n3/15/2024 01:05pm\n",
            [],
            [dt.datetime(2024, 3, 15, hour, 5) for hour in (0, 9, 12, 13)],
        ),
        ("x\n03.04.2024\n", ["--date-order", "mdy"], [dt.date(2024, 3, 4)]),
        (
            "x\n2024-01-01 00:00:00 UTC\n2024-01-01 01:00:00.0 +01:00\n2023-12-31 16:00 -0800\n",
            [],
            [dt.datetime(2024, 1, 1, tzinfo=dt.UTC)] * 3,
        ),
        *[
            (f'x\n"{text}"\n', flags, [value])
            for text, value, kind in [
                (
                    "1/31/2024 5:45:10.123 PM",
                    dt.datetime(2024, 1, 31, 17, 45, 10, 123_000),
                    "TIMESTAMP",
                ),
                ("Jan 31, 2024, 5:45\u202fPM", dt.datetime(2024, 1, 31, 17, 45), "TIMESTAMP"),
                ("5:45\u202fPM", dt.time(17, 45), "TIME"),
                ("12:45:10.5\u00a0am", dt.time(0, 45, 10, 500_000), "TIME"),
            ]
            for flags in ([], ["--schema", f"x {kind}"])
        ],
        ("x\n9:05\n5:30 PM\n", [], [dt.time(9, 5), dt.time(17, 30)]),
        (
            'x\n"Sept 3, 2024"\nOCTOBER 4 9999 1:02pm\n',
            [],
            [dt.datetime(2024, 9, 3), dt.datetime(9999, 10, 4, 13, 2)],
        ),
        ("x\n31 Feb 2024\n", [], ["31 Feb 2024"]),
        ("x\n1 Decade 2020\n", [], ["1 Decade 2020"]),
        ("x\n.0\n+1.50\n", ["--schema", "x DOUBLE"], [0.0, 1.5]),
        ("x\n12:05 AM\n5:30:01 pm\n", [], [dt.time(0, 5), dt.time(17, 30, 1)]),
        ("x\n01:02:03.500000000\n", [], [dt.time(1, 2, 3, 500_000)]),
        ("x\n1 day 02:00:00\n", ["--schema", "x INTERVAL"], [(0, 1, 7200 * 10**9)]),
        (f"x\n{uuid.UUID(int=7)}\n", ["--schema", "x UUID"], [uuid.UUID(int=7)]),
        ("# by hand\n# on Monday, 9:00\nx,y\n1,2\n", [], [1]),
        ("x\n12.0\n100\n", ["--schema", "x INT"], [12, 100]),
        ("x,y\n1,a\n,\n2,b\n,\n", [], [1, None, 2, None]),
        ("a,b\nx,y\n1,2\n", ["--skip-rows", "1"], [1]),
        ("x\n東京\n".encode("shift_jis"), ["--encoding", "shift_jis"], ["東京"]),
    ],
)
def test_values(read, content, flags, expected):
    assert read(content, *flags)["x"] == expected


@pytest.mark.parametrize(
    ("content", "flags", "message"),
    [
        ("", [], "the file is empty"),
        ("5:45\u202fPM\n6:45\u202fAM\n", [], "looks like data"),
        ('"Jan 31, 2024, 5:45 PM"\n"Feb 1, 2024, 6:45 AM"\n', [], "looks like data"),
        ("x\n03/04/2024\n", [], "'03/04/2024', which can be read in two ways. Pass --date-order"),
        ("x;y\n7;a\n1,250;b\n", [], "'1,250', which can be read in two ways. Pass --decimal"),
        ("x;y\n\u22121,250;b\n", [], "Pass --decimal"),
        ("x;y\n1'234;a\n1,250;b\n", [], "'1,250', which can be read in two ways"),
        ("x\n9007199254740993\nnan\n", [], "Declare it DOUBLE in --schema"),
        ("x\n1e400\n", [], "holds 1e400, which a DOUBLE would round"),
        ("x\n1e-" + "9" * 30, [], "no DECIMAL fits"),
        ("x\n" + "7" * 39, [], "no DECIMAL fits"),
        ("x\n1\n", ["--set", "k=12345678901234567.89"], "Declare $k a DECIMAL or a DOUBLE"),
        ("x\n24/05/19\n", ["--schema", "x DATE"], "--date-order dmy or --date-order ymd"),
        ('x,y\n"7,10",a\n', ["--schema", "x DOUBLE"], "Pass --decimal ,"),
        ("x\n12.5\n", ["--schema", "x INT"], "holds '12.5', which is not a value of int32"),
        ("a,b;c\nd,e;f\n", [], "Pass --delimiter"),
        ("x,y\n1,2\n\n3,4,5\n6,7\n", [], "line 4 has 3 fields where the header has 2"),
        ('x,y\n1,2\n3,"a\n4,b\n', [], "line 3 opens a quote that is not closed"),
        ('x,y\n1,"a"b\n', [], "line 2 has text after a closing quote"),
        ("名前,n\n東,1\n".encode("utf-16-le"), [], "Name its --encoding"),
        (b"x\n\xc3\xa9\n\xe9\n", [], "Name its --encoding"),
        (f"x\n{2**128 + 1}\n", ["--schema", "x DECIMAL(38, 0)"], "is not a value of decimal128"),
        ("x\n1\n300\n", ["--schema", "x TINYINT"], "row 2 of column `x` holds '300'"),
        ("x\n1\n", ["--schema", "z INTEGER"], "--schema declares `z`, but the columns are x"),
    ],
)
def test_refusals(attempt, content, flags, message):
    done = attempt(content, *flags)
    assert done.returncode == 1
    assert message in done.stderr


@pytest.mark.parametrize(
    ("content", "note"),
    [
        (VARIANTS["title"], "line 3 is taken for the header"),
        (VARIANTS["spaces"], "--verbatim keeps them"),
        (VARIANTS["null word"], "`price`: N/A is read as null"),
        (
            "x,y\n1,a\n2,a\nabout 3,a\n",
            "row 3 of column `x` holds 'about 3', so the column is text",
        ),
        ("x\n9007199254740993\n0.5\n", "would round, so it is DECIMAL(38, 1). --schema"),
        ("x,y\na,1\nTotal,1\n", "the last row looks like totals"),
        ("x,y\n$1.50,a\n", "A number cannot carry its unit"),
        ("x\nDoe, Jane\nRoe, Rick\n", "it is read as one column"),
        ('x,y\n"7,10",a\n', "is kept as text. --decimal , reads them as numbers"),
    ],
)
def test_each_choice_is_told(attempt, content, note):
    assert note in attempt(content).stderr


def test_a_type_may_show_only_in_a_late_block(read):
    filler = "p" * 100
    values = read("a,b,c,d\n" + f"1,,5,{filler}\n" * 25_000 + "2.5,7,05,p\n")
    assert [values[name][0] for name in "abc"] == [1.0, None, "5"]
    assert [values[name][-1] for name in "abc"] == [2.5, 7, "05"]


@pytest.mark.parametrize(
    ("usual", "late", "kind"),
    [
        ("2024-02-29", "2100-02-29", str),
        ("2024-02-29", "2023-04-31", str),
        ("2024-02-29", "1600-02-29", dt.date),
        ("2024-02-29 23:59:59", "2024-02-29 24:59:59", str),
        ("2024-02-29 23:59:59Z", "2024-02-29 23:59:59", str),
        ("7", "9" * 19, Decimal),
        ("0.5", "123456789.12345677", Decimal),
        ("0.5", "NA", float),
        ("1.250", "1.5", float),
        ("true", "maybe", str),
        ("true", "no", bool),
        ("F", "T", bool),
        ("", "7", type(None)),
    ],
)
def test_one_late_value_decides_a_column_of_usual_ones(read, monkeypatch, usual, late, kind):
    monkeypatch.setattr(csv_input, "CHUNK", 1)
    values = read("a,x\n" + f"p,{usual}\n" * 5 + f"p,{late}\n")["x"]
    assert (len(values), type(values[0])) == (6, kind)


@pytest.mark.parametrize(
    ("kind", "usual", "late"),
    [
        ("TINYINT", "7", "300"),
        ("UINTEGER", "7", "-1"),
        ("DECIMAL(4, 1)", "0.5", "0.25"),
        ("DECIMAL(5, 2)", "7", "12345"),
        ("DECIMAL(5, 2)", "0.5", "12345.5"),
        ("TIMESTAMP_NS", "2024-01-31", "9999-12-31"),
        ("TIMESTAMP_S", "2024-01-31 00:00:00", "2024-01-31 00:00:00.5"),
    ],
)
def test_a_late_value_must_fit_the_declared_type(attempt, monkeypatch, kind, usual, late):
    monkeypatch.setattr(csv_input, "CHUNK", 1)
    done = attempt("x,y\n" + f"{usual},p\n" * 5 + f"{late},p\n", "--schema", f"x {kind}")
    assert f"row 6 of column `x` holds '{late}', which is not a value" in done.stderr


@pytest.mark.parametrize("flags", [[], ["--null", "?"]], ids=["typed by pyarrow", "as text"])
@pytest.mark.parametrize(
    ("usual", "far"),
    [
        ("2024-01-31", "9999-12-31"),
        ("2024-01-31 00:00:00", "9999-12-31 00:00:00"),
        ("2024-01-31 00:00:00Z", "1600-01-01 00:00:00Z"),
    ],
)
def test_late_nanoseconds_and_far_years_are_text(read, attempt, monkeypatch, usual, far, flags):
    monkeypatch.setattr(csv_input, "CHUNK", 1)
    fine = "2024-01-31 00:00:00.123456789" + "Z" * usual.endswith("Z")
    for one, other in (far, fine), (fine, far):
        values = [usual, usual, one, usual, other]
        content = "x,y\n" + "".join(f"{value},p\n" for value in values)
        assert read(content, *flags)["x"] == values
        assert "row 5 of column `x` holds" in attempt(content, *flags).stderr


def test_a_late_stray_word_is_named_by_its_row(attempt, monkeypatch):
    monkeypatch.setattr(csv_input, "CHUNK", 1)
    assert "row 6 of column `x` holds 'p'" in attempt("x,y\n" + "1,2\n" * 5 + "p,2\n").stderr


def test_a_long_integer_stays_exact_when_a_fraction_comes_in_a_late_block(read):
    values = read("a,b\n" + f"{2**53 + 1},{'p' * 100}\n" * 12_000 + "0.25,p\n")["a"]
    assert (values[0], values[-1]) == (2**53 + 1, 0.25)


@pytest.mark.parametrize("style", ["", ".17g", ".18e", ".30f"])
def test_doubles_as_programs_print_them_stay_doubles(read, style):
    draw = random.Random(1)
    doubles = [draw.uniform(-1, 1) * 10.0**power for power in range(-30, 30) for _ in range(9)]
    texts = [format(x, style) for x in [*doubles, 5e-324, 1.7976931348623157e308]]
    values = read("x\n" + "\n".join(texts))["x"]
    assert values == list(map(float, texts))
    assert set(map(type, values)) == {float}


def test_a_quoted_value_may_be_longer_than_a_block(read):
    text = "a line, and more\n" * 200_000
    assert read(f'x,y\n1,"{text}"\n2,b\n') == {"x": [1, 2], "y": [text, "b"]}


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_blocks_may_end_anywhere(read, attempt, monkeypatch, end):
    content = f'x,y{end}1,"a{end}b"{end}{end} 2 , "c"{end}3,5" disk{end},{end},{end}'
    for size in range(1, 24):
        monkeypatch.setattr(csv_input, "CHUNK", size)
        assert read(content) == {"x": [1, 2, 3], "y": [f"a{end}b", "c", '5" disk']}
        assert "line 9 has 1 field " in attempt(content + "4").stderr


def test_a_doubt_about_an_unused_column_does_not_stop_a_run(read, attempt):
    content = "when,amount\n03/04/2024,1\n"
    assert read(content, select="AMOUNT AS n") == {"n": [1]}
    assert "Did you mean `amount`" in attempt(content, select="amont").stderr
