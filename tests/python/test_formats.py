"""`printf` and `format`: each field against DuckDB, and what is refused."""

import itertools

import jitform as jf
import pyarrow as pa
import pytest
from oracle import duck

# fmt: off
VALUES = pa.table({
    "i": [0, 1, -1, 8, 255, -1234567, 1000, 2**63 - 1, -(2**63), None, 7, 99, -100, 12345],
    "f": [0.0, -0.0, 0.5, 2.5, 0.000718, 0.00099999, 71.8, -999.999, 9876543.215, None, 1e16, 1e-7,
          100.0, 1.5e22],
    "s": ["", "a", "é", "héllo", "thirteen byte", "%d", "{}", "日本語", "0x1", None, "inf", " ",
          "-1", "ab"],
})
# fmt: on


def fields(column, *parts):
    return [(column, "".join(choice)) for choice in itertools.product(*parts)]


PRINTF = [
    *fields("i", "%", ["", "-", "+0", " ", "#"], ["", "9", ".4"], "duxXob"),
    *fields("i", ["%#09"], "duxXob"),
    *fields("i", "%", [",", "_", "'", ",12", "."], "d"),
    *fields("f", "%", ["", "-12", "+012", ",", "#"], ["", ".1", ".2", ".17"], "fegG"),
    *fields("f", "%", ["", ",", "08"], [".0"], "fe"),
    *fields("s", "%", ["", "7", "-7", "07"], ["", ".2", "."], "s"),
]
FORMAT = [
    *fields("i", ["{:"], ["", "8", "<8", "*^9", "=+8", "08", "#", "#010"], ["", *"dxXob"], "}"),
    *fields("i", ["{:"], [",", "_", "t."], "}"),
    *fields("f", ["{:"], ["", "+12", "012", ",", "t."], ["", ".1", ".2", ".5"], ["", *"feg"], "}"),
    *fields("s", ["{:"], ["", "7", ">7", "-^8"], ["", ".2"], ["", "s"], "}"),
]


@pytest.mark.parametrize(("function", "cases"), [("printf", PRINTF), ("format", FORMAT)])
def test_each_field_is_laid_out_as_duckdb_does(function, cases):
    calls = [f"""{function}('{field.replace("'", "''")}', {column})""" for column, field in cases]
    select = ", ".join(f"{call} AS c{i}" for i, call in enumerate(calls))
    ours = jf.transform(VALUES, select, compile="never")
    theirs = duck.query(VALUES, select)
    wrong = [
        (call, x, y)
        for i, call in enumerate(calls)
        for x, y in zip(ours[i].to_pylist(), theirs[i].to_pylist(), strict=True)
        if x != y
    ]
    assert wrong == []


@pytest.mark.parametrize(("function", "cases"), [("printf", PRINTF), ("format", FORMAT)])
@pytest.mark.parametrize("column", "ifs")
def test_a_format_from_a_column_is_read_as_a_constant_one_is(function, cases, column):
    formats = [field for shown, field in cases if shown == column]
    calls = [f"""{function}('{field.replace("'", "''")}', {column})""" for field in formats]
    select = ", ".join(f"{call} AS c{i}" for i, call in enumerate(calls))
    wanted = jf.transform(VALUES, select, compile="never")
    table = pa.table(
        {
            "format": [field for field in formats for _ in range(len(VALUES))],
            "x": VALUES[column].to_pylist() * len(formats),
        }
    )
    ours = jf.transform(table, f"{function}(format, x)")[0].to_pylist()
    assert ours == [text for result in wanted.columns for text in result.to_pylist()]


def test_a_bad_format_in_a_column_fails_in_its_row():
    table = pa.table({"f": ["%2$s %1$d", None, "%d %d", "%n", "%d %s %s", "%*s|"], "n": [3] * 6})
    tried = jf.transform(table, "try(printf(f, n, 'é'))")[0].to_pylist()
    assert tried == ["é 3", None, None, None, None, "  é|"]
    with pytest.raises(jf.Error, match="at row 2") as caught:
        jf.transform(table, "printf(f, n, 'é')")
    assert caught.value.code == "invalid_value"


def test_a_bar_is_duckdbs():
    select = "bar(f, 0, 100, 7) AS a, bar(i, -5, 300) AS b, bar(i, 10, 0, 3.5) AS c"
    assert jf.transform(VALUES, select).to_pylist() == duck.query(VALUES, select).to_pylist()


def value(select, **options):
    return jf.transform(pa.table({"n": [3]}), select, **options)[0][0].as_py()


@pytest.mark.parametrize(
    ("call", "wanted"),
    [
        ("printf('%2$s %1$s, 100%%', 'a', 'b')", "b a, 100%"),
        ("printf('%*d|%*d|%.*f', n, 1, -n, 2, 1, 0.25)", "  1|2  |0.2"),
        ("printf('%s %d %c', true, true, 233)", "true 1 é"),
        ("printf('%s', DATE '2024-02-03')", "2024-02-03"),
        ("printf('')", ""),
        ("printf('unused', NULL::INT)", None),
        ("format('{1}{{{0}}}', 'a', n)", "3{a}"),
        ("format('{:{}}|{:12,d}', 'a', n, 1234567)", "a  |   1,234,567"),
        # These are as in C, and not as in DuckDB.
        ("printf('%.0f', 1.5e300)", f"{1.5e300:.0f}"),
        ("printf('%.0g %#.0f', 25.5, 2.0)", "3e+01 2."),
        ("printf('%05f|%F', -1e0 / 0, -(0e0 / 0))", " -inf|NAN"),
    ],
)
def test_arguments_are_found_and_shown(call, wanted):
    assert value(call) == wanted


@pytest.mark.parametrize(
    ("call", "message"),
    [
        ("printf('%n', n)", "cannot read '%n' in its format"),
        ("printf('50%')", "cannot read '%' in its format"),
        ("printf('%0$d', n)", "arguments count from 1"),
        ("printf('%99999999999d', n)", "too large"),
        ("printf('%d %d', n)", "'%d' of `printf` has no argument"),
        ("printf('%d', 1.5)", r"cannot show decimal128\(2, 1\)"),
        ("printf('%.*f', n, 1.5)", "needs a constant precision"),
        ("printf('%.2000f', 1.5)", "precision is 0 to 1074"),
        ("format('{0}{}', n)", "number all of the arguments, or none"),
        ("format('a}')", "written `}}`"),
        ("format('{:+}', 'a')", "is for a number, not string"),
    ],
)
def test_a_bad_format_is_refused_when_the_program_is_built(call, message):
    with pytest.raises(jf.Error, match=message):
        jf.infer_schema({"n": pa.int64()}, call)


@pytest.mark.parametrize(
    "call",
    [
        "printf('%2000000000d', n)",
        "format('{:{}}', n, n * 700000000)",
        "printf('%' || n || '00000000d', n)",
    ],
)
def test_a_width_counts_toward_the_memory_limit(call):
    with pytest.raises(jf.Error) as caught:
        value(call, limits={"run_bytes": 1 << 20})
    assert caught.value.code == "limit"
