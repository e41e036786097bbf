"""`now()`, `random()` and `uuid()`: what a run fixes, and what its caller can."""

import os
import uuid
from datetime import UTC, date, datetime, time, timedelta, timezone

import jitform as jf
import numpy as np
import polars as pl
import pyarrow as pa
import pytest

NOW = datetime(2024, 2, 3, 23, 5, 6, 789123, timezone(timedelta(hours=-2)))
SEEDED = jf.RunOptions(seed=7, now=NOW)
DRAWS = "random() AS r, uuid() AS u, uuidv7() AS v"


def numbered(rows):
    return pa.table({"i": pa.arange(0, rows)})


def result_of(table, select, where=None, options=SEEDED, **build):
    return jf.TransformProgram(table.schema, select, where, **build).run(table, options)


def threefry(key, counter):
    """Threefry-2x64-20, as its paper defines it."""
    keys = [*key, key[0] ^ key[1] ^ 0x1BD11BDAA9FC1A22]
    a, b = ((x + k) % 2**64 for x, k in zip(counter, key, strict=True))
    for done in range(1, 21):
        turn = [16, 42, 12, 31, 16, 32, 24, 21][(done - 1) % 8]
        a = (a + b) % 2**64
        b = (b << turn | b >> 64 - turn) % 2**64 ^ a
        if done % 4 == 0:
            n = done // 4
            a, b = (a + keys[n % 3]) % 2**64, (b + keys[(n + 1) % 3] + n) % 2**64
    return a, b


def test_the_caller_sets_the_time(both_tiers):
    select = (
        "now(), current_date, localtimestamp, localtime, ago('1 month'), age(DATE '2023-01-01')"
    )
    assert [column[0].as_py() for column in result_of(numbered(3), select).columns] == [
        NOW,
        date(2024, 2, 4),
        datetime(2024, 2, 4, 1, 5, 6, 789123),
        time(1, 5, 6, 789123),
        NOW - timedelta(days=31),
        (13, 3, 0),
    ]


def test_a_column_may_have_the_name_of_a_clock():
    table = pa.table({"current_date": [1]})
    assert result_of(table, "current_date + 1 AS x, current_date() AS y").to_pylist() == [
        {"x": 2, "y": date(2024, 2, 4)}
    ]


@pytest.mark.parametrize(
    "opened", [pa.table, pa.Table.to_reader, lambda t: pl.from_arrow(t).lazy()]
)
def test_by_default_all_batches_have_the_time_at_which_the_run_began(opened):
    table = pa.Table.from_batches(numbered(6).to_batches(2))
    program = jf.TransformProgram(table.schema, "now() AS t")
    for _ in range(2):
        before = datetime.now(UTC)
        result = program.run(opened(table))
        after = datetime.now(UTC)
        result = result.collect(engine="streaming") if isinstance(result, pl.LazyFrame) else result
        [seen] = set(pa.table(result)["t"].to_pylist())
        assert before <= seen <= after


def test_the_time_is_not_folded_into_a_constant_tensor():
    weights = np.array([1, 2], np.int64)
    result = result_of(
        numbered(1), lambda c: {"x": jf.literal(weights) * jf.call("year", jf.call("now"))}
    )
    assert result["x"].to_pylist() == [[2024, 4048]]


def test_seeded_values_are_those_of_the_published_generator(both_tiers):
    assert threefry((0, 0), (0, 0)) == (0xC2B6E3A8C2C69865, 0x6F81ED42F350084D)
    result = result_of(numbered(100), DRAWS)
    for row, drawn in enumerate(result.to_pylist()):
        assert drawn["r"] == (threefry((7, 0), (row, 0))[0] >> 12) / 2**52
        assert drawn["u"].int % 2**62 == threefry((7, 0), (row, 1))[1] >> 2
        assert (drawn["u"].version, drawn["v"].version) == (4, 7)
        assert drawn["u"].variant == drawn["v"].variant == uuid.RFC_4122
        assert drawn["v"].int >> 80 == int(NOW.timestamp() * 1000)


def test_seeded_rows_do_not_depend_on_threads_batches_or_a_filter():
    table = numbered(200_000)
    whole = result_of(table, DRAWS, threads=1)
    program = jf.TransformProgram(table.schema, DRAWS, threads=4)
    cut = pa.Table.from_batches(table.to_batches(70_001))
    assert program.run(table, SEEDED) == whole
    assert program.run(cut, SEEDED) == whole
    assert program.run(cut.to_reader(), SEEDED).read_all() == whole
    assert program.run(table[999:], jf.RunOptions(seed=7, now=NOW, first_row=999)) == whole[999:]
    assert jf.load(program.save()).run(table, SEEDED) == whole
    assert result_of(table, DRAWS, "i % 1000 = 3") == whole.take(list(range(3, len(table), 1000)))
    lazy = pl.concat(map(pl.from_arrow, cut.to_batches()), rechunk=False).lazy()
    fractions = jf.TransformProgram(table.schema, "random() AS r").run(lazy, SEEDED)
    assert fractions.collect(engine="streaming")["r"].to_list() == whole["r"].to_pylist()


def test_two_calls_differ_and_an_alias_is_one_call():
    result = result_of(
        numbered(1000), "random() AS a, random() AS b, a AS c", "a < 0.5"
    ).to_pydict()
    assert result["a"] == result["c"]
    assert 400 < len(result["a"]) < 600
    assert max(result["a"]) < 0.5 < max(result["b"])


def test_the_rows_of_one_dictionary_entry_get_their_own_values():
    table = pa.table({"d": pa.array(["a"] * 50).dictionary_encode()})
    assert len(result_of(table, "d || uuid() AS x")["x"].unique()) == 50


def test_without_a_seed_no_two_runs_agree_even_after_a_fork():
    program = jf.TransformProgram(numbered(1).schema, "uuid() AS u", compile="never")
    drawn = {program.run(numbered(1))["u"][0].as_py().bytes for _ in range(10)}
    read, write = os.pipe()
    if (child := os.fork()) == 0:
        os.write(write, program.run(numbered(1))["u"][0].as_py().bytes)
        os._exit(0)
    os.waitpid(child, 0)
    drawn |= {os.read(read, 16), program.run_record({"i": 0})["u"].bytes}
    os.close(read), os.close(write)
    assert len(drawn) == 12


@pytest.mark.parametrize(
    "wrong",
    [{"now": datetime(2024, 1, 1)}, {"now": 5}, {"seed": -1}, {"seed": 0.5}, {"first_row": -1}],
    ids=str,
)
def test_a_wrong_option_is_refused(wrong):
    with pytest.raises(jf.Error, match=f"{next(iter(wrong))} must be a"):
        jf.RunOptions(**wrong)


def test_the_command_counts_rows_on_across_files(run, tmp_path):
    for name in "ab":
        (tmp_path / f"{name}.csv").write_text("i\n1\n2\n")
    select = "random() AS r, current_date AS d, to_months(i + 11) AS m"
    done = run("a.csv", "b.csv", "--select", select, "--seed", 7, "--now", "2024-02-03")
    wanted = zip(
        result_of(numbered(4), "random()")[0], ["1 year", "1 year 1 month"] * 2, strict=True
    )
    assert done.stdout.splitlines()[1:] == [f"{r.as_py()},2024-02-03,{m}" for r, m in wanted]
