"""Every operation that a GPU supports compiles for each architecture, and gives the CPU's results.

One program holds the calls of several operations. A call that fails in some row is under TRY,
unless the scalar `$raises` names it, so the same code shows the values and then each failure.

Every target sees every operation, and each vendor runs every call. With JITFORM_GPU_TESTS=all every
target sees every call, which takes twice as long.
"""

import functools
import itertools
import re
from dataclasses import dataclass
from datetime import UTC, datetime

import jitform as jf
import pyarrow as pa
import pytest
from oracle.values import agree, read
from targets import APPROXIMATE_ULPS, IS_EXHAUSTIVE, use_compiler

from gpus import catalogue

# Each failure takes a run of its whole program, so a program should not be large.
ROWS_IN_A_GROUP = 12
GROUPS = {
    f"{rows[0].name} to {rows[-1].name}": rows
    for first in range(0, len(catalogue.ROWS), ROWS_IN_A_GROUP)
    for rows in [catalogue.ROWS[first : first + ROWS_IN_A_GROUP]]
}
FAILURES_TRIED = 12
FIXED = jf.RunOptions(now=datetime(2024, 2, 3, 4, 5, 6, tzinfo=UTC), seed=1)
# The stand-ins are these: sm_90, gfx942 and gfx1100. Each takes a share of an operation's calls.
RUN_SHARES = {
    ("cuda", 0): slice(None),
    ("hip", 0): slice(0, None, 2),
    ("hip", 1): slice(1, None, 2),
}
COMPILE_SHARES = {"cuda:sm_80": slice(1, 2), "cuda:sm_100": slice(-1, None), "hip:gfx90a": slice(1)}


@dataclass
class Expected:
    call: catalogue.Call
    values: pa.Array
    failures: dict[int, tuple[str, int]]
    """The first of each code and its row, by the row at which the batch starts."""


def build(calls, is_fallible, **options):
    select = ", ".join(
        f"if($raises = {i}, {call.sql}, TRY({call.sql})) AS c{i}"
        if guarded
        else f"{call.sql} AS c{i}"
        for i, (call, guarded) in enumerate(zip(calls, is_fallible, strict=True))
    )
    raises = pa.schema([pa.field("raises", pa.int32(), nullable=False)])
    return jf.TransformProgram(catalogue.SCHEMA, select, scalars=raises, **options)


def failure(program, batch, index):
    try:
        program.run(batch, FIXED, raises=index)
    except jf.Error as error:
        return error.code, error.row
    return None


def first_failures(program, index):
    start, by_code = 0, {}
    for _ in range(FAILURES_TRIED):
        if not (found := failure(program, catalogue.batch()[start:], index)):
            break
        by_code.setdefault(found[0], (start, found))
        start += found[1] + 1
    return dict(by_code.values())


@functools.cache
def on_the_cpu(group):
    calls = [call for call in catalogue.calls() if call.row in GROUPS[group]]
    # A call without operands cannot fail, and to write `random()` twice would change its values.
    program = build(calls, [call.row.max_arguments > 0 for call in calls])
    result = program.run(catalogue.batch(), FIXED, raises=-1)
    return [Expected(call, result[i], first_failures(program, i)) for i, call in enumerate(calls)]


def for_a_gpu(group, share, **options):
    """What is expected of that share of each operation's calls, and the program that makes them."""
    chosen = []
    for _, of_row in itertools.groupby(on_the_cpu(group), lambda each: each.call.row):
        every = list(of_row)
        chosen += every if IS_EXHAUSTIVE else every[share] or every
    return chosen, build([e.call for e in chosen], [e.failures for e in chosen], **options)


def differences(expected, values, fails_with):
    call, batch = expected.call, catalogue.batch()
    for row, (ours, theirs) in enumerate(zip(read(values), read(expected.values), strict=True)):
        if not agree(ours, theirs, values.type, 0 if call.row.is_exact else APPROXIMATE_ULPS):
            names = [name for name in re.findall(r"\w+", call.sql) if name in batch.schema.names]
            given = [read(batch[name])[row] for name in names]
            yield f"{call.sql} of {given} is {ours!r}, not {theirs!r}"
    for start, theirs in expected.failures.items():
        # A few rows follow the one that fails, and may fail too.
        if (ours := fails_with(batch[start : start + theirs[1] + 9])) != theirs:
            yield f"{call.sql} from row {start} fails with {ours}, not {theirs}"


@pytest.mark.parametrize("group", GROUPS)
def test_every_operation_gives_the_results_of_the_cpu(gpu, group):
    chosen, program = for_a_gpu(group, RUN_SHARES[gpu.name, gpu.device], **gpu.options)
    result = program.run(catalogue.batch(), FIXED, raises=-1)
    result.validate(full=True)
    assert result.schema.types == [each.values.type for each in chosen]
    wrong = []
    for i, each in enumerate(chosen):
        found = differences(each, result[i], functools.partial(failure, program, index=i))
        wrong += itertools.islice(found, 2)
    assert not wrong, "\n".join(wrong)


@pytest.mark.parametrize("group", GROUPS)
@pytest.mark.parametrize("name", COMPILE_SHARES)
def test_every_operation_compiles(name, group, monkeypatch):
    use_compiler(name.partition(":")[0], monkeypatch)
    _, program = for_a_gpu(group, COMPILE_SHARES[name], target=name, compile_only=True)
    assert f"plan for {name}" in program.explain()
