"""Random expressions over every row of the operation table, against DuckDB.

JITFORM_ORACLE_SEED picks other expressions and data. JITFORM_ORACLE_ROUNDS sets how many
expressions have each row at their root; from the second round on, they nest. JITFORM_ORACLE_ONLY
names the one row to draw for.
"""

import math
import os
from random import Random
from types import SimpleNamespace

import jitform as jf
import pytest

from oracle import departures, samples, terms
from oracle.generator import COLUMNS, LONG_LIST, SCALARS, Generator
from oracle.reference import Reference
from oracle.trial import Output, Trial
from oracle.values import FAILS

SEED = os.environ.get("JITFORM_ORACLE_SEED", "1")
ROUNDS = int(os.environ.get("JITFORM_ORACLE_ROUNDS", "2"))
ONLY = os.environ.get("JITFORM_ORACLE_ONLY")
TABLE = [row for row in jf.operations() if ONLY in (None, row.name)]

# Compiling costs much for a program and little for an expression.
PER_PROGRAM = 10
PER_FILTER = 4
PROGRAMS = math.ceil(ROUNDS * len(TABLE) / PER_PROGRAM)
FILTERS = 0 if ONLY else 5 * ROUNDS


@pytest.fixture(scope="module")
def drawn():
    random = Random(SEED)
    inputs = {
        field.name: samples.column(random, field.type, nulls=0.12 if field.nullable else 0)
        for field in COLUMNS
    }
    for field in SCALARS:
        inputs[f"${field.name}"] = samples.column(random, field.type)[:1] * samples.ROWS

    reference = Reference(inputs)

    def draw(columns):
        generator = Generator(SEED, columns, reference)
        found = [generator.draw(row, turn) for turn in range(ROUNDS) for row in TABLE]
        found += [] if ONLY else generator.casts()
        found += [generator.long_list(row) for row in TABLE if row.max_arguments > LONG_LIST]
        random.shuffle(found)
        return SimpleNamespace(
            reference=reference,
            expressions=[term for term in found if term],
            conditions=[generator.condition(number) for number in range(FILTERS)],
            beyond=[row for row in TABLE if generator.is_beyond_duckdb(row)],
        )

    return terms.traced(COLUMNS, SCALARS, draw)


def test_every_row_of_the_table_is_exercised(drawn):
    assert TABLE, f"no row is called {ONLY}"
    roots = {term.row for term in drawn.expressions}
    assert [row.name for row in TABLE if row not in roots and row not in drawn.beyond] == []


def test_duckdb_agrees_on_whole_expressions(drawn):
    readable = [term for term in drawn.expressions if all(map(departures.is_native, term.walk()))]
    confirmed = sum(map(drawn.reference.confirm_whole, readable))
    assert ONLY or confirmed > len(readable) / 2, "departures have grown to hide the rule"


@pytest.mark.parametrize("number", range(PROGRAMS))
def test_values_and_failures(drawn, number):
    outputs = []
    for pick, term in enumerate(drawn.expressions[number::PROGRAMS]):
        wanted = drawn.reference.values(term)
        outputs.append(
            Output(f"TRY({term.sql})", term, [None if x is FAILS else x for x in wanted])
        )
        if FAILS in wanted:  # One failure would hide all the other outputs.
            outputs.append(Output(f"if($pick = {pick}, {term.sql}, NULL)", term, wanted, pick))
        else:
            outputs.append(Output(term.sql, term, wanted))
    trial = Trial(Random(f"{SEED} program {number}"), drawn.reference, outputs)
    trial.check_lengths()
    for output in outputs:
        if output.pick is not None:
            trial.check_failures(output.pick)


@pytest.mark.parametrize("number", range(FILTERS))
def test_filters(drawn, number):
    random = Random(f"{SEED} filter {number}")
    chosen = random.sample(drawn.expressions, PER_FILTER)
    outputs = [Output(term.sql, term, drawn.reference.values(term)) for term in chosen]
    # Columns that pass through are compacted too.
    passed = [part for term in chosen for part in term.walk() if part.sql in COLUMNS.names]
    outputs += [Output(term.sql, term, drawn.reference.values(term)) for term in passed[:2]]
    trial = Trial(random, drawn.reference, outputs, drawn.conditions[number])
    trial.check_lengths()
    trial.check_failures()
