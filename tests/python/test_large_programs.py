"""Programs too large for one launch, whose launches share their code where they are alike."""

import jitform as jf
import numpy as np
import pyarrow as pa
import pytest


def loops(program):
    return program.explain(source=True).count("for_each_row<")


def test_a_long_case_compiles_a_few_loops_and_takes_each_branch(target):
    branches = " ".join(f"WHEN a = {i} THEN '{i * i}'" for i in range(300))
    table = pa.table({"a": [*range(-1, 302), None]})
    program = target.program(table, f"CASE {branches} END AS y")
    assert loops(program) <= 4
    expected = [None, *(str(i * i) for i in range(300)), None, None, None]
    assert program.run(table)["y"].to_pylist() == expected


def test_outputs_that_share_code_keep_their_own_constants_and_failures(target):
    select = ", ".join(f"a * {i + 2} + b AS y{i}" for i in range(200))
    data = {"a": np.arange(130, dtype=np.int32), "b": np.arange(130, dtype=np.int32)[::-1].copy()}
    program = target.program(data, select)
    assert loops(program) <= 3
    for i, y in enumerate(program.run(data).values()):
        assert np.array_equal(y, data["a"] * (i + 2) + data["b"])

    data["a"][[70, 100]] = 2**31 // 150 + 1, 2**30
    with pytest.raises(jf.Error, match=r"overflow in `a \* 150` at row 70"):
        program.run(data)


def test_a_control_character_in_a_literal_is_only_text():
    table = pa.table({"s": ["\1int\1", "x"]})
    assert jf.transform(table, "s = '\1int\1' AS y")["y"].to_pylist() == [True, False]
