"""Filters of several conjuncts, against the same condition worked out as an output."""

import itertools

import jitform as jf
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pytest

ROWS = 70_001


def _batch():
    random = np.random.default_rng(5)

    def with_nulls(values, type=None):
        return pa.array(values, type, mask=random.random(len(values)) < 0.1)

    numbers = random.integers(0, 1000, ROWS + 3)
    words = np.array(["", "ab", "Abc", "xaby", "b" * 40 + "a", "zz"])[numbers % 6]
    return pa.record_batch(
        {
            "p": with_nulls(random.integers(0, 100, ROWS + 3), pa.int8()),
            "h": with_nulls(numbers, pa.int16()),
            "f": pa.array(numbers / 4, pa.float32()),
            "n": with_nulls(numbers * 10**9),
            "d": with_nulls(numbers).cast(pa.decimal128(30, 2)),
            "b": with_nulls(random.random(ROWS + 3) < 0.5),
            "s": with_nulls(words),
            "v": with_nulls(words).cast(pa.string_view()),
            "t": with_nulls(numbers).cast(pa.string()),
            "c": with_nulls(words).dictionary_encode(),
        }
    ).slice(3)


BATCH = _batch()
EVERY_LAYOUT = (
    "h, f, n, d, b, s, v, c, h + p, f * 2, n - 1, -d, NOT b, length(s), upper(v), c || ''"
)


def _plain(batch):
    """Arrow cannot filter views."""
    columns = [x.cast(pa.string()) if x.type == pa.string_view() else x for x in batch.columns]
    return pa.record_batch(columns, batch.schema.names)


def _check(select, where, threads=1):
    program = jf.TransformProgram(BATCH.schema, select, where, threads=threads)
    mask = jf.TransformProgram(BATCH.schema, where, compile="never").run(BATCH)[0]
    whole = jf.TransformProgram(BATCH.schema, select, compile="never").run(BATCH)
    assert _plain(program.run(BATCH)).equals(_plain(whole).filter(mask))
    return program.explain()


@pytest.mark.usefixtures("both_tiers")
@pytest.mark.parametrize("threads", [1, 2])
def test_every_layout_is_kept_at_every_density(threads):
    program = jf.TransformProgram(
        BATCH.schema, EVERY_LAYOUT, "p < $k", scalars={"k": pa.int8()}, threads=threads
    )
    whole = _plain(jf.TransformProgram(BATCH.schema, EVERY_LAYOUT, compile="never").run(BATCH))
    for bound in (0, 1, 4, 50, 97, 100):
        mask = pc.less(BATCH["p"], bound)
        assert _plain(program.run(BATCH, k=bound)).equals(whole.filter(mask)), bound


@pytest.mark.usefixtures("both_tiers")
@pytest.mark.parametrize(
    ("select", "where", "masks", "is_shared"),
    [
        ("n", "p < 50 AND b AND f > 3", 1, False),
        ("n, s", "s LIKE '%ab%' AND p < 3 AND v > 'ab'", 3, False),
        ("n, s", "s LIKE '%ab%' AND p < 3 AND v <> 'ab'", 2, False),
        ("n", "c LIKE '%a%' AND t::INT % 2 = 0 AND s < 'zz' AND b", 3, None),
        ("t::INT + 1", "t::INT BETWEEN 100 AND 800", 1, True),
        ("upper(s) || t, h", "p > 9 AND upper(s) || t LIKE '%A%1'", 2, True),
        ("TRY_CAST(s AS INT), t::INT", "b AND TRY_CAST(s AS INT) IS NULL AND t::INT > 9", 3, True),
        # The cast is skipped in some rows that the filter keeps.
        ("t::INT", "b OR t::INT > 500", 1, False),
    ],
)
def test_stages_keep_the_rows_of_the_whole_condition(select, where, masks, is_shared):
    plan = _check(select, where, threads=2)
    assert plan.count("the filter") == masks
    assert is_shared is None or ("values for later stages" in plan) == is_shared


def _failure(program, batch):
    try:
        program.run(batch)
    except jf.Error as error:
        return error.row, str(error)
    return None


def test_a_staged_filter_fails_as_its_condition_does_in_any_order():
    """Each row in turn is the first, so that each kind of row shows whether it fails."""
    rows = itertools.product(
        [True, False, None], ["a", "b", None], ["1", "0", "x", None], ["1", "y"]
    )
    batch = pa.record_batch(list(zip(*rows, strict=True)), names=["b", "s", "t", "u"])
    for order in itertools.permutations(["b", "s LIKE '%a%'", "t::INT > 0", "u::INT > 0"]):
        where = " AND ".join(order)
        staged = jf.TransformProgram(batch.schema, "s", where, compile="never")
        whole = jf.TransformProgram(batch.schema, where, compile="never")
        for first in range(len(batch)):
            assert _failure(staged, batch[first:]) == _failure(whole, batch[first:]), (where, first)


@pytest.mark.usefixtures("both_tiers")
@pytest.mark.parametrize("threads", [1, 2])
def test_the_lowest_failing_row_is_raised_whichever_stage_meets_it(threads):
    def column(bad_row):
        return pa.array(["1"] * bad_row + ["x"] + ["1"] * (ROWS - bad_row - 1))

    schema = pa.schema({"k": pa.bool_()} | dict.fromkeys("abc", pa.string()))
    program = jf.TransformProgram(
        schema, "c::INT + b::INT", "k AND a::INT > 0 AND b::INT > 0", threads=threads
    )
    kept = pa.array(np.arange(ROWS) % 3 == 0)
    for rows in itertools.permutations([3000, 30_000, 60_000]):
        row, message = _failure(program, pa.record_batch([kept, *map(column, rows)], schema=schema))
        assert row == 3000
        assert f"CAST({'abc'[rows.index(3000)]} AS" in message


@pytest.mark.usefixtures("both_tiers")
def test_a_failure_that_the_filter_catches_is_raised_by_an_output():
    batch = pa.record_batch({"t": ["1", "7", "x", "y"]})
    program = jf.TransformProgram(batch.schema, "t::INT", "coalesce(try(t::INT), 9) > 5")
    assert "values for later stages" in program.explain()
    assert _failure(program, batch)[0] == 2
    assert program.run(batch[:2])[0].to_pylist() == [7]
