"""Each of DuckDB's scalar functions and macros gives DuckDB's results for DuckDB's own examples, or
is on the manual's list of those that jitform lacks."""

import fnmatch
import itertools
import math
import re
from collections import defaultdict
from datetime import timedelta
from pathlib import Path

import duckdb
import jitform as jf
import pyarrow as pa
import pytest

from oracle import duck

MANUAL = Path(__file__).resolve().parents[3] / "docs" / "sql.md"
ONE_ROW = pa.table({"unused": [0]})
# Only the type of these can be compared.
VARYING = re.compile(
    r"\b(random|uuid(v[47])?|gen_random_uuid|now|today|ago|\w*current_\w+|transaction_timestamp)\("
)
OTHER_TYPES = re.compile(r"::(BIT|BITSTRING|GEOMETRY)\b", re.IGNORECASE)
# For a function of which DuckDB has no example that runs, the first of these that DuckDB takes.
OWN_OPERANDS = [
    "",
    "DATE '2024-02-03', INTERVAL 1 MONTH",
    "7, 2",
    "2.5, 0",
    "12345",
    "'abc'",
    "'a,b', ',', 2",
    "INTERVAL 1 DAY",
    "DATE '2024-02-03'",
    "[1, 2, 2, 7, NULL]",
    "[true, false]",
    "[1, 2], 3",
    "3, [1, 2]",
    "['a', 'b'], '-'",
    "{'a': 1}",
    "MAP {'a': 1}, 1",
    "MAP {'a': 1}, 'a', 1",
    "'abc', 'a%'",
    "'a', 1",
    "1, MAP {1: 'a'}",
    """'{"a": [1, 2]}', '{"a": ["INTEGER"]}'""",
]
OWN_DOCUMENTS = [f"""'{{"a": [1, 2]}}'{rest}""" for rest in (", 'a'", ", '[2]'", "")]
OWN_SIDES = [("7", "2"), ("'abc'", "'a%'"), ("""'{"a": 1}'""", "'a'"), ("[1, 2]", "[2]")]
# DuckDB documents that their order is any.
UNORDERED = re.compile(r"(list|array)_(distinct|intersect)\(")


def _catalogue():
    query = """SELECT lower(function_name), examples FROM duckdb_functions()
               WHERE function_type IN ('scalar', 'macro') ORDER BY ALL"""
    found = defaultdict(dict)
    for name, examples in duck.connection().execute(query).fetchall():
        found[name] |= dict.fromkeys(text.rstrip("; ") for text in examples)
    return found


def _listed():
    """The names in the manual's table, in which `*` is any text."""
    section = MANUAL.read_text().partition("### DuckDB's other functions")[2].partition("\n#")[0]
    return re.findall(r"`([^`]+)`", "".join(re.findall(r"^\|[^|]*\|(.*)", section, re.MULTILINE)))


CATALOGUE = _catalogue()
LACKING = {pattern: fnmatch.filter(CATALOGUE, pattern) for pattern in _listed()}
SPELLINGS = {spelling for row in jf.operations() for spelling in row.spellings}
SUPPORTED = sorted(CATALOGUE.keys() - set().union(*LACKING.values()))


def _theirs(sql):
    try:
        return duck.query(ONE_ROW, sql)[0]
    except duckdb.Error:
        return None


def _ours(sql):
    return jf.TransformProgram(ONE_ROW.schema, sql, compile="never").run(ONE_ROW)[0]


def _plain(value):
    """Python's dictionaries cannot hold the fields that have no names."""
    if isinstance(value, pa.StructScalar) and value.is_valid:
        return [(re.sub(r"^v\d+$", "", x.name), _plain(value[i])) for i, x in enumerate(value.type)]
    if isinstance(value, pa.ListScalar) and value.is_valid:
        return [_plain(item) for item in value.values]
    return value.as_py()


def _alike(ours, theirs):
    if isinstance(ours, timedelta):
        return theirs.months == 0 and ours == timedelta(theirs.days, 0, theirs.nanoseconds // 1000)
    if isinstance(ours, float) and isinstance(theirs, float):
        # One minus a float32 cosine is only that exact.
        is_near = math.isclose(ours, theirs, rel_tol=1e-6, abs_tol=2**-23)
        return is_near or (ours != ours and theirs != theirs)
    if isinstance(ours, list | tuple) and isinstance(theirs, list | tuple):
        return len(ours) == len(theirs) and all(map(_alike, ours, theirs))
    return ours == theirs


def _answered(examples):
    found = ((sql, _theirs(sql)) for sql in examples if not OTHER_TYPES.search(sql))
    return ((sql, theirs) for sql, theirs in found if theirs is not None)


def _own_example(name):
    if name == "error":
        return {"if(true, 1, error('no'))": pa.chunked_array([[1]])}
    if name[0].isalpha():
        first = OWN_DOCUMENTS if name.startswith("json") and "object" not in name else []
        calls = (f"{name}({operands})" for operands in [*first, *OWN_OPERANDS])
    else:
        calls = (f"{left} {name} {right}" for left, right in OWN_SIDES)
    answered = (x for x in _answered(calls) if x[0] != "add()")  # Which is a bare NULL.
    return dict(itertools.islice(answered, 1))


def _problems(name):
    examples = dict(_answered(CATALOGUE[name])) or _own_example(name)
    if not examples:
        yield "needs an example"
    for sql, theirs in examples.items():
        try:
            if VARYING.search(sql):
                ours, theirs = _ours(f"typeof({sql})"), _theirs(f"typeof({sql})")
            elif UNORDERED.match(sql):
                ours, theirs = _ours(f"list_sort({sql})"), _theirs(f"list_sort({sql})")
            else:
                ours = _ours(sql)
        except jf.Error as error:
            yield f"{sql}: {error}"
            continue
        if ours != theirs and not _alike(_plain(ours[0]), _plain(theirs[0])):
            yield f"{sql} is {_plain(ours[0])}, not {_plain(theirs[0])}"


def test_each_function_gives_duckdbs_results_or_is_listed():
    wrong = [f"{name}: {problem}" for name in SUPPORTED for problem in _problems(name)]
    assert not wrong, "\n".join(wrong)


@pytest.mark.parametrize("pattern", LACKING)
def test_what_is_listed_is_duckdbs_and_is_lacking(pattern):
    assert LACKING[pattern]
    # They are not called: some sleep, and some change DuckDB's session.
    assert SPELLINGS.isdisjoint(LACKING[pattern])


def test_macros_take_duckdbs_names_for_their_arguments():
    """DuckDB's other functions ignore names."""
    query = """SELECT DISTINCT function_name, parameters FROM duckdb_functions()
               WHERE function_type = 'macro' AND len(parameters) > 1 ORDER BY ALL"""
    macros = [x for x in duck.connection().execute(query).fetchall() if x[0] in SUPPORTED]
    assert len(macros) > 10
    for name, parameters in macros:
        ((sql, theirs),) = _own_example(name).items()
        operands = re.findall(r"(?:'[^']*'|\[[^]]*]|{[^}]*}|[^,])+", sql[len(name) + 1 : -1])
        named = [f'"{x}" := {y}' for x, y in zip(parameters, operands, strict=False)]
        call = f"{name}({', '.join(reversed(named))})"
        assert _alike(_plain(_ours(call)[0]), _plain(theirs[0])), call
