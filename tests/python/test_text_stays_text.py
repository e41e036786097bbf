"""Whatever a name, a literal, a pattern or a format holds, it comes out as data.

Where it is no constant of the kernel, the source is the very one that a harmless text gives, but
for a list of numbers, so these tests compile little.
"""

import datetime as dt
import json
import re

import jitform as jf
import pyarrow as pa
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

PIECES = [
    *"'\"`\\\n\r\t\1%_${}();, é\u2028\u202e",
    *["--", "/*", "*/", "//", "\\\n", '\\"', "??/", "??=", "%:", 'R"(', ')"', "\\x41", "\\u0041"],
    *['#include "evil"', "#define evil", '_Pragma("evil")', '"); evil(); ("', "evil<%%>"],
    *["{0}", "%s", "%n", "' OR evil --", '" AS evil, "'],
]
WORST = "".join(PIECES)


def texts(*more):
    return st.lists(st.sampled_from([*PIECES, *more]), min_size=1, max_size=6).map("".join)


def tried(times):
    return settings(max_examples=times, deadline=None, database=None, derandomize=True)


def quoted(text, mark="'"):
    return mark + text.replace(mark, 2 * mark) + mark


def source_of(program):
    return program.explain(source=True).rpartition("\nsource:\n")[2]


def without_specifics(program):
    return re.sub(r"known<(0x[0-9a-f]+U(, )?)+>\{\}, ", "", source_of(program))


def with_its_saved_self(program):
    return program, jf.load(program.save(), allow_native_code=True)


def named_programs(column, field, output, function):
    """The same sum, written as SQL and by the builder."""
    twice = "void twice(int64_t* out, int64_t x) { *out = 2 * x; }"
    udf = jf.Function(function, [pa.int64()], pa.int64(), twice)
    schema = {column: pa.struct({field: pa.int64()})}
    names = [quoted(name, '"') for name in (function, column, field, column, output)]
    text = "{}({}.{}) + ${} AS {}".format(*names)

    def select(c):
        return {output: udf(jf.call("struct_extract", c[column], field)) + c["$" + column]}

    for what in text, select:
        program = jf.TransformProgram(schema, what, scalars={column: pa.int64()}, functions=[udf])
        yield from with_its_saved_self(program)


@tried(60)
@given(texts(), texts(), texts(), texts("\0"))
@example(WORST, WORST, WORST, WORST)
def test_names_come_out_as_they_went_in_and_leave_no_trace_in_the_source(
    column, field, output, function
):
    plain = source_of(next(named_programs("a", "b", "c", "d")))
    table = pa.table({column: [{field: 20}]})
    for program in named_programs(column, field, output, function):
        assert source_of(program) == plain
        assert program.run(table, **{column: 2}).to_pylist() == [{output: 42}]
        with pytest.raises(jf.Error, match="overflow in"):
            program.run(table, **{column: 2**63 - 1})


def test_a_name_that_arrow_would_cut_short_is_refused():
    table = pa.table({"a": [1]})
    for action in (
        lambda: jf.transform(table, 'a AS "x\0y"'),
        lambda: jf.transform(table, lambda c: {"x\0y": c.a}),
        lambda: jf.transform(pa.table({"a\0b": [1]}), "a"),
        lambda: jf.transform(pa.table({"r": [[{"a\0b": 1}]]}), "r"),
        lambda: jf.infer_schema({"a\0b": pa.int64()}, "a"),
        lambda: jf.TransformProgram(table, "a", outputs={"x\0y": pa.int64()}),
    ):
        with pytest.raises(jf.Error, match=r"would cut .* at its zero byte"):
            action()


def test_text_that_is_not_unicode_is_refused():
    with pytest.raises(jf.Error, match="select is not Unicode: it has a lone surrogate at 1"):
        jf.infer_schema({}, "'\ud800'")


def test_the_command_quotes_text_that_looks_like_a_setting(command, root):
    select = "CAST('Raise limits.x' AS INT) AS y"
    done = command("run", root / "examples/trips.csv", "--select", select)
    assert "'Raise limits.x'" in done.stderr


@tried(8)
@given(st.lists(texts("\0"), min_size=8, max_size=8))
@example([WORST + "\0" + WORST, "\0" + "7", "\\"])
def test_literals_are_values_and_reach_the_source_only_as_escapes(literals):
    table = pa.table({"s": literals})
    select = {f"y{i}": text for i, text in enumerate(literals)}
    expected = {name: [s + text for s in literals] for name, text in select.items()}
    for what in (
        ", ".join(f"s || {quoted(text)} AS {name}" for name, text in select.items()),
        lambda c: {name: jf.call("||", c.s, text) for name, text in select.items()},
    ):
        for program in with_its_saved_self(jf.TransformProgram(table, what)):
            assert program.run(table).to_pydict() == expected
            code = re.sub(
                r'JITFORM_TEXT\("(\\[0-7]+)*"\)|#include "[a-z_/.]+"\n', "", source_of(program)
            )
            assert not re.search(r"""evil|["'`\\#$%]|//|/\*|\?\?|[^ -~\n]""", code)


def test_a_like_pattern_is_data():
    select = []
    for i, text in enumerate(patterns := [WORST + "\0", '"); evil(); ("', "\\\n??/"]):
        escaped = re.sub("[%_!]", r"!\g<0>", text)
        select += [
            f"s LIKE {quoted(f'{wild}{escaped}%')} ESCAPE '!' AS \"{i}{wild}\"" for wild in "%_"
        ]
    table = pa.table({"s": [f"x{text}y" for text in patterns]})
    program = jf.TransformProgram(table, ", ".join(select))
    assert "evil" not in source_of(program)
    for name, found in program.run(table).to_pydict().items():
        holds = str.__contains__ if name.endswith("%") else str.startswith
        assert found == [holds(text, patterns[int(name[0])]) for text in patterns]


@tried(60)
@given(texts("\0"))
@example(WORST + "\0")
def test_regular_expressions_sets_and_time_formats_are_data(text):
    def program_for(text, key):
        pattern = "".join(f"\\x{{{ord(c):x}}}" if c in "\\{}()$?*" else c for c in text)
        items = ", ".join(quoted(f"{key}{i}") for i in range(10))
        form = quoted("<" + text.replace("%", "%%") + "%Y")
        select = f"""regexp_replace(s, {quoted(pattern)}, '') AS regex, s IN ({items}) AS listed,
            regexp_matches(s, {quoted(text)}, 'l') AS literal,
            year(strptime('<' || s || '024', {form})) AS parsed"""
        return jf.TransformProgram({"s": pa.string()}, select)

    # The length of a set's longest key is in the source, so both have the same.
    plain = program_for("a", "a" * len(text.encode()))
    for program in with_its_saved_self(program_for(text, text)):
        assert without_specifics(program) == without_specifics(plain)
        assert program.run(pa.table({"s": [text + "2"]})).to_pylist() == [
            {"regex": "2", "listed": True, "literal": True, "parsed": 2024}
        ]


@tried(30)
@given(texts("\0"))
def test_a_format_is_written_as_it_stands(text):
    # The length of a format is in the source, so all have the same.
    text += "." * (120 - len(text.encode()))
    table = pa.table({"d": [dt.date(2024, 2, 3)]})
    select = f"strftime(d, {quoted(text.replace('%', '%%') + '%Y')}) AS y"
    plain = jf.TransformProgram(table, f"strftime(d, '{'.' * 120}%Y')")
    for program in with_its_saved_self(jf.TransformProgram(table, select)):
        assert source_of(program) == source_of(plain)
        assert program.run(table)["y"].to_pylist() == [text + "2024"]


@tried(60)
@given(texts("\0", "../", "Europe/Paris"))
def test_a_zone_is_looked_up_or_only_carried(text):
    zone = "evil" + text
    with pytest.raises(jf.Error, match="unknown time zone"):
        jf.infer_schema({"t": pa.timestamp("s")}, f"t AT TIME ZONE {quoted(zone)}")

    def program_for(zone):
        return jf.TransformProgram({"t": pa.timestamp("s", zone)}, "coalesce(t, t) AS u")

    zone = zone.replace("\0", "")
    for program in with_its_saved_self(program_for(zone)):
        assert source_of(program) == source_of(program_for("UTC"))
        assert program.output_schema.types == [pa.timestamp("s", zone)]


@tried(60)
@given(texts("\0"), texts("\0"), texts("\0"), texts("\0"))
def test_metadata_is_kept_and_changes_no_code(name, role, key, value):
    def program_for(**about):
        return jf.TransformProgram(
            {"x": jf.tensor(pa.float32(), (2,))}, lambda c: {"y": (c.x + c.x).annotate(**about)}
        )

    about = {"name": name, "axes": (role,), "user": {key: value}}
    for program in with_its_saved_self(program_for(**about)):
        assert source_of(program) == source_of(program_for())
        assert program.output_metadata == (jf.Metadata(**about),)
        assert json.loads(program.save())["outputs"][0]["name"] == "y"


@pytest.mark.parametrize(
    "columns", [{"a\0b": [1], "r": [{"x": 1}]}, {"a": [1], "r": [{"x\0y": 1}]}]
)
def test_a_name_is_not_taken_for_its_start_before_a_zero_byte(columns):
    good = pa.table({"a": [1], "r": [{"x": 2}], "unused\0": [3]})
    program = jf.TransformProgram(good.select(["a", "r"]).schema, "a + r.x")
    assert program.run(good)[0].to_pylist() == [3]
    with pytest.raises(jf.Error, match=r"would cut .* at its zero byte"):
        program.run(pa.table(columns))
