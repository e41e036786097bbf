"""Random expressions on lists, structs and maps in awkward layouts, against DuckDB.

JITFORM_ORACLE_SEED and JITFORM_ORACLE_ROUNDS work as in test_random.py.
"""

import math
import os
import re
from random import Random

import duckdb
import jitform as jf
import pyarrow as pa
import pytest

from oracle import duck, layouts
from oracle.nested_terms import COLUMNS, FORMS, LAST_FORMS, ROWS, Generator, columns_in, value_of
from oracle.values import FAILS, has_items, logical_type, read, to_array, types

SEED = os.environ.get("JITFORM_ORACLE_SEED", "1")
ROUNDS = int(os.environ.get("JITFORM_ORACLE_ROUNDS", "2"))
SIZE = 40
# Every form is interpreted. So many programs of a few forms each are compiled too.
COMPILED = 4 * ROUNDS
PER_PROGRAM = 8


def plain(array):
    """Its values, with decimals and dates as their counts, and a struct as a tuple."""
    type = array.type
    if not (types.is_struct(type) or has_items(type)):
        return read(array)
    valid = array.is_valid().to_pylist()
    if types.is_struct(type):
        rows = zip(*(plain(array.field(i)) for i in range(type.num_fields)), strict=True)
    else:
        items = plain(array.values)
        ends = array.offsets.to_pylist()
        rows = [items[ends[i] : ends[i + 1]] for i in range(len(array))]
    return [row if is_valid else None for row, is_valid in zip(rows, valid, strict=True)]


def agree(ours, wanted):
    if isinstance(ours, list | tuple) and isinstance(wanted, list | tuple):
        return len(ours) == len(wanted) and all(map(agree, ours, wanted))
    if isinstance(ours, float) and isinstance(wanted, float):
        both_nan = math.isnan(ours) and math.isnan(wanted)
        return both_nan or math.isclose(ours, wanted, rel_tol=1e-9, abs_tol=1e-9)
    return ours == wanted


def shape_of(type):
    """The type, but for the names that neither side was given."""
    return re.sub(r"\b(v\d+)?: |(?<=[< ]): |\bv\d+", "", str(logical_type(type)))


class Data:
    def __init__(self, random):
        self.values = {f.name: [value_of(random, f.type) for _ in range(SIZE)] for f in COLUMNS}
        arrays = {f.name: layouts.build(random, self.values[f.name], f.type) for f in COLUMNS}
        # DuckDB misreads slices of nested structs, so it gets copies.
        table = pa.table({name: pa.array(x.to_pylist(), x.type) for name, x in arrays.items()})
        self.database = duck.connection().cursor()
        self.database.execute("PRAGMA disable_optimizer")
        self.database.register(
            "given", table.append_column("row", to_array(range(SIZE), pa.int32()))
        )
        self.database.execute("CREATE TEMP TABLE nested AS FROM given")

    def _ask(self, sql, where):
        names = ", ".join([*columns_in(sql), "row"])
        query = f"SELECT {sql} FROM (SELECT {names} FROM nested WHERE {where})"
        return self.database.execute(query).to_arrow_table()[0].combine_chunks()

    def wanted(self, sql):
        type = self._ask(sql, "row < 0").type
        # Its list_reduce takes captured values from other rows.
        if "list_reduce" not in sql:
            try:
                return type, plain(self._ask(sql, "true"))
            except duckdb.Error:
                pass
        return type, [self._one(sql, row) for row in range(SIZE)]

    def _one(self, sql, row):
        try:
            return plain(self._ask(sql, f"row = {row}"))[0]
        except duckdb.Error:
            return FAILS

    def batch(self, random, schema, rows):
        arrays = [
            layouts.build(
                random, [self.values[f.name][i] for i in rows], f.type, random.choice([0, 1, 69])
            )
            for f in schema
        ]
        return pa.RecordBatch.from_arrays(arrays, schema=schema)


@pytest.fixture(scope="module")
def data():
    return Data(Random(SEED))


def check(random, data, expressions, **options):
    """With the rows that fail and without them, filtered and not, and beyond a block of rows."""
    answers = [data.wanted(sql) for sql in expressions]
    select = ", ".join(
        f"TRY({sql}) AS tried{n}, if($all, {sql}, NULL) AS out{n}"
        for n, sql in enumerate(expressions)
    )
    names = dict.fromkeys([*columns_in(select), "place"])
    schema = pa.schema((x, layouts.random_layout(random, COLUMNS.field(x).type)) for x in names)
    where = random.choice([None, "place <> 1"])
    about = f"{select}\nwhere {where}\n{schema}"
    program = jf.TransformProgram(schema, select, where, scalars={"all": pa.bool_()}, **options)
    for (type, _), ours in zip(answers, program.output_schema.types[::2], strict=True):
        assert shape_of(ours) == shape_of(type), about

    def kept(rows):
        return [i for i in rows if not where or data.values["place"][i] not in (None, 1)]

    def compare(rows, is_all):
        result = program.run(data.batch(random, schema, rows), all=is_all)
        result.validate(full=True)
        for n, (_, wanted) in enumerate(answers):
            for row, ours in zip(kept(rows), plain(result[2 * n + is_all]), strict=True):
                given = {name: data.values[name][row] for name in columns_in(expressions[n])}
                right = None if wanted[row] is FAILS else wanted[row]
                assert agree(ours, right), (
                    f"{expressions[n]} is {ours}, not {right}, for {given}\n{about}"
                )

    failing = [i for i in kept(range(SIZE)) if any(wanted[i] is FAILS for _, wanted in answers)]
    compare([*range(SIZE)] * 2, False)
    compare([i for i in range(SIZE) if i not in failing], True)
    compare([], True)
    if failing:
        with pytest.raises(jf.Error) as caught:
            program.run(data.batch(random, schema, range(SIZE)), all=True)
        assert caught.value.code in ("overflow", "invalid_value"), about
        assert caught.value.row == failing[0], about


def test_the_forms_have_every_function_on_nested_values():
    written = " ".join(FORMS + LAST_FORMS)
    used = set(re.findall(r"\w+(?=\()|\|\||<@", written))
    assert [
        name for name, row in ROWS.items() if row.spellings and used.isdisjoint(row.spellings)
    ] == []


@pytest.mark.parametrize("form", FORMS + LAST_FORMS)
def test_a_form_agrees_with_duckdb(data, form):
    random = Random(f"{SEED} {form}")
    for turn in range(ROUNDS):
        term = Generator(random).draw(form, depth=turn % 3)
        check(random, data, [term.sql], compile="never")


@pytest.mark.parametrize("number", range(COMPILED))
def test_compiled_forms_agree_with_duckdb_and_the_interpreter(data, number, both_tiers):
    random = Random(f"{SEED} compiled {number}")
    forms = random.sample(FORMS + LAST_FORMS, PER_PROGRAM)
    check(random, data, [Generator(random).draw(form, depth=0).sql for form in forms])
