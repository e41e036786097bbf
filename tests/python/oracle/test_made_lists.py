"""Random calls that make lists and structs of text, JSON and times, against DuckDB."""

import json
import os
from datetime import datetime, timedelta
from random import Random

import duckdb
import jitform as jf
import pyarrow as pa
import pytest

from oracle import duck, samples
from oracle.documents import document
from oracle.values import FAILS, INTERVAL

SEED = os.environ.get("JITFORM_ORACLE_SEED", "1")
ROUNDS = int(os.environ.get("JITFORM_ORACLE_ROUNDS", "2"))
LENGTH = 60


def _outcomes(run, table):
    """For each row its value, or FAILS. A failure is found by halving."""
    try:
        column = run(table)[0]
    except (jf.Error, duckdb.InvalidInputException, duckdb.ConversionException):
        if len(table) == 1:
            return [FAILS]
        half = len(table) // 2
        return _outcomes(run, table[:half]) + _outcomes(run, table[half:])
    column.validate(full=True)
    if pa.types.is_list(column.type) and pa.types.is_timestamp(column.type.value_type):
        column = column.cast(pa.list_(pa.int64()))
    return column.to_pylist()


def _check(table, calls, zone="UTC", compiled=2):
    """All calls are interpreted, and the first few are compiled too."""
    for number, call in enumerate(calls):
        options = {} if number < compiled else {"compile": "never"}
        ours = _outcomes(jf.TransformProgram(table.schema, call, **options).run, table)
        theirs = _outcomes(lambda rows, call=call: duck.query(rows, call, zone), table)
        rows = zip(table.to_pylist(), ours, theirs, strict=True)
        assert [row for row in rows if row[1] != row[2]][:2] == [], call


def _with_nulls(random, values, type=None):
    return pa.array([None if random.random() < 0.08 else value for value in values], type)


def _pattern(random, depth=2):
    atoms = ["a", "b", ",", " ", ".", "[ab]", "[^a]", r"\s", r"\w", "é", r"\pL"]
    parts = []
    for _ in range(random.randint(1, 3)):
        is_group = depth > 0 and random.random() < 0.4
        atom = f"({_pattern(random, depth - 1)})" if is_group else random.choice(atoms)
        parts.append(atom + random.choice(["", "", "*", "+", "?", "*?", "{2}"]))
        parts += random.choices(["", "|", "^", "$", r"\b"], [20, 2, 1, 1, 1])
    return "".join(parts)


def test_matches_and_splits():
    random = Random(f"{SEED} patterns")
    sizes = random.choices([0, 1, 3, 8, 20, 63, 64, 200], k=LENGTH)
    patterns = [f"({_pattern(random)})({_pattern(random, 0)})?" for _ in range(LENGTH)]
    table = pa.table(
        {
            "s": _with_nulls(random, ["".join(random.choices("aab, éA", k=n)) for n in sizes]),
            "p": _with_nulls(random, patterns),
            "n": _with_nulls(random, random.choices(range(-1, 4), k=LENGTH), pa.int32()),
        }
    )
    calls = [r"regexp_extract_all(s, '(a)(b)?', 2)", r"regexp_split_to_array(s, ', *')"]
    calls += ["regexp_extract_all(s, p, n)", "regexp_extract_all(s, p)", "str_split_regex(s, p)"]
    for pattern in patterns[: 10 * ROUNDS]:
        options = random.choice(["''", "'i'"])
        calls += [
            f"regexp_extract_all(s, '{pattern}', {random.randrange(3)}, {options})",
            f"regexp_extract_all(s, '{pattern}', ['x', 'y'])",
            f"regexp_extract(s, '{pattern}', ['x', 'y'], {options})",
            f"string_split_regex(s, '{_pattern(random)}', {options})",
        ]
    calls += [f"parse_path(translate(s, ', ', '/\\'){x})" for x in ("", ", 'backslash'")]
    many = "(.)" * 11 + "(b)?"
    calls += [f"regexp_extract{x}(s, '{many}', {list('abcdefghijkl')})" for x in ("", "_all")]
    _check(table, calls)


# fmt: off
LEAVES = {
    "BOOLEAN": ["true", "false", "0", "2", "0.5", '"true"'],
    "TINYINT": ["1", "-128", "2.5", "3.5", "true", '"12"', "-0", "1e2"],
    "UBIGINT": ["18446744073709551615", "7", "1e3"],
    "FLOAT": ["0.1", "16777217", '"1.5"', "false"],
    "DOUBLE": ["0.1", "9007199254740993", "1e400", '"-2e3"', "true"],
    "DECIMAL(9, 2)": ["1", "0.125", "-7.5e1", '"1.555"', "true"],
    "VARCHAR": ['"a\\n"', "1e30", "1.50", "true", '{"a": [1 ]}'],
    "BLOB": ['"é"', "7"],
    "JSON": ['"a"', '{"a": [1 ]}', "1.0"],
    "DATE": ['"2024-02-29"'],
    "TIMESTAMP": ['"2024-02-29T01:02:03.5"', '"1969-12-31"'],
}
# fmt: on
MISFITS = ["null", "null", '"x"', "[]", "{}", "300", "-1e300"]


def _type(random, depth):
    """A type's name, the same as a structure, and a maker of documents that mostly fit it."""
    kind = random.choice(["list", "struct", "struct", "map", None]) if depth else None
    if kind is None:
        name = random.choice(list(LEAVES))
        return name, name, lambda: random.choice(LEAVES[name])
    parts = {key: _type(random, depth - 1) for key in random.sample(["a", "b", "0", "x/~"], 2)}
    name, structure, make = next(iter(parts.values()))

    def drawn(maker):
        return random.choice(MISFITS) if random.random() < 0.1 else maker()

    def members(keys, maker=None):
        found = (f'"{key}": {drawn(maker or parts.get(key, (0, 0, make))[2])}' for key in keys)
        return "{" + ", ".join(found) + "}"

    def some_keys():
        keys = [*parts, *random.choices(["a", "A", "z"], k=random.random() < 0.2)]
        return random.sample(keys, len(keys) - (random.random() < 0.1))

    if kind == "list":
        return (
            f"{name}[]",
            [structure],
            lambda: f"[{', '.join(drawn(make) for _ in range(random.randrange(4)))}]",
        )
    if kind == "map":
        name = f"MAP(VARCHAR, {name})"
        return name, name, lambda: members(random.sample("abc", random.randrange(3)), make)
    fields = ", ".join(f'"{key}" {part[0]}' for key, part in parts.items())
    structure = {key: part[1] for key, part in parts.items()}
    return f"STRUCT({fields})", structure, lambda: members(some_keys())


@pytest.mark.parametrize("number", range(6 * ROUNDS))
def test_json_read_as_a_type(number):
    random = Random(f"{SEED} types {number}")
    name, structure, make = _type(random, number % 3 + 1)
    texts = [make() for _ in range(LENGTH // 2)] + [*MISFITS, "[1", "{a}"]
    structure = json.dumps(structure)
    calls = [f"from_json(j, '{structure}')", f"json_transform_strict(j, '{structure}')"]
    calls += [f"TRY_CAST(j::JSON AS {name})", f"to_json(from_json(j, '{structure}'))"]
    calls += [f"j::JSON::{name}"]
    if name in ("VARCHAR", "JSON"):  # Such a cast keeps the text.
        calls = calls[:2]
    _check(pa.table({"j": _with_nulls(random, texts)}), calls, compiled=number == 1)


def test_each_flat_type_from_json():
    values = [x for some in LEAVES.values() for x in some if not x.startswith('"')]
    values.remove("1e400")  # Which DuckDB takes for no boolean.
    table = pa.table({"j": [*values, *MISFITS]})
    calls = [f"""from_json(j, '"{name}"')""" for name in LEAVES]
    _check(table, [*calls, "json_keys(j)"], compiled=0)


def test_lists_from_paths():
    random = Random(f"{SEED} paths")
    table = pa.table({"j": _with_nulls(random, [document(random) for _ in range(LENGTH)])})
    _check(table, ["j ->> '$[*].*'", "json_keys(j)", "json_type(j, ['$[0]', 'a'])"], compiled=1)


def _moments(random):
    edges = [datetime.fromisoformat(text) for text in samples.EDGE_MOMENTS]
    return random.choices([x for x in edges if 1900 < x.year < 2100], k=LENGTH)


@pytest.mark.parametrize("zone", [None, samples.ZONE, "Australia/Lord_Howe", "-08:00"])
def test_series_of_times(zone):
    random = Random(f"{SEED} series {zone}")
    hour = 3600 * 10**9
    steps = [(1, 0, 0), (0, 1, 0), (0, 0, 7 * hour), (1, 1, hour), (0, 2, hour // 2), (0, 0, 0)]
    steps += [(1, -1, 0), (14, 0, 0), *((-a, -b, -c) for a, b, c in steps)]
    anchors = _moments(random)
    leads = [timedelta(days=random.choice([0, 1, 2, 31, -1, -2, -62])) for _ in anchors]
    type = pa.timestamp("us", zone)
    table = pa.table(
        {
            "a": _with_nulls(random, [x - y for x, y in zip(anchors, leads, strict=True)], type),
            "b": _with_nulls(
                random, [x + 3 * y for x, y in zip(anchors, leads, strict=True)], type
            ),
            "step": _with_nulls(random, random.choices(steps, k=LENGTH), INTERVAL),
        }
    )
    calls = ["generate_series(a, b, step)", "range(a, b, step)"]
    for step in ["1 DAY", "1 MONTH", "24 HOUR"]:
        calls += [f"generate_series(a, b, INTERVAL {step})", f"range(a, b, -INTERVAL {step})"]
    calls += ["date_part(['year', 'Dow', 'hour', 'us'], a)"]
    _check(table, calls, zone or "UTC", compiled=zone == samples.ZONE)


def test_lists_of_formats():
    random = Random(f"{SEED} formats")
    formats = ["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%Y", "%Y-%m-%d %H:%M", "%Y"]
    texts = [moment.strftime(random.choice(formats)) for moment in _moments(random)]
    table = pa.table({"s": _with_nulls(random, texts)})
    calls = [
        f"{x}strptime(s, {random.sample(formats, n)})" for x in ("", "try_") for n in (1, 3, 5)
    ]
    calls += ["epoch_us(try_strptime(s, ['%Y%z', '%Y']))"]
    _check(table, calls, compiled=0)


def test_edges_of_bins():
    random = Random(f"{SEED} bins")
    rows = 2 * LENGTH

    def sizes():
        return [round(random.uniform(-0.1, 1) * 10 ** random.randrange(1, 19)) for _ in range(rows)]

    # DuckDB never ends where a step is too small to change a float.
    low = sizes()
    span = [abs(x) + abs(y) // 10**6 for x, y in zip(sizes(), low, strict=True)]
    span[:2] = -(10**15), 0
    table = pa.table(
        {
            "a": _with_nulls(random, low),
            "b": _with_nulls(random, [x + y for x, y in zip(low, span, strict=True)]),
            "n": _with_nulls(random, [*random.choices([*range(1, 13), 100], k=rows - 1), 0]),
            "nice": _with_nulls(random, random.choices([False, True], k=rows)),
        }
    )
    forms = [
        "{}",
        "{} / 1e7",
        "make_timestamp({} // 100)",
        "make_date(({} // 10000000000000)::INT)",
    ]
    calls = [f"equi_width_bins({x.format('a')}, {x.format('b')}, n, nice)" for x in forms]
    _check(table, calls, compiled=1)


def test_values_picked_by_rules():
    random = Random(f"{SEED} rules")
    table = pa.table(
        {name: _with_nulls(random, random.choices(range(1, 13), k=LENGTH)) for name in "abc"}
    )
    calls = [
        "switch(a::INT, MAP {1: 'x', 3: 'y'}, 'z')",
        "switch(a::INT, MAP {1: 5, 2: 6})",
        "array_to_json([a, b]) || row_to_json({'x': [c]})",
        "make_date({'day': a, 'year': b, 'month': c})",
        "remap_struct({'i': a, 'j': {'x': b, 'z': c}}, NULL::ROW(k TEXT, j ROW(x INT, y INT)), "
        "{'k': 'i', 'j': ROW('j', {'x': 'z'})}, {'j': {'y': 5}})",
        "remap_struct([{'i': a}, NULL], NULL::ROW(k INT)[], "
        "{'list': ROW('list', {'k': 'i'})}, NULL)",
        "array_cross_product([coalesce(a, 0), 2, 3], [4, coalesce(b, 0), coalesce(c, 0)])",
    ]
    _check(table, calls, compiled=0)
