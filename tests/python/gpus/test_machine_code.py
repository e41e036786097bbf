"""What the vendors' compilers make of the simplest kernels."""

import re

import jitform as jf
import pyarrow as pa
import pytest
from targets import use_compiler

# A load and a store of 16 bytes, and any load and store.
INSTRUCTIONS = {
    "cuda:sm_90": (r"(ld|st)\.global\S*\.(v4\.[ubf]32|v2\.[ubf]64)", r"\b(ld|st)\.global"),
    "hip:gfx942": (r"global_(load|store)_dwordx4", r"global_(load|store)_"),
}


@pytest.mark.parametrize("type", [pa.int8(), pa.int16(), pa.float32(), pa.float64()], ids=str)
@pytest.mark.parametrize("target", INSTRUCTIONS)
def test_each_column_moves_16_bytes_at_a_time(target, type, monkeypatch):
    use_compiler(target.partition(":")[0], monkeypatch)
    program = jf.TransformProgram(
        {"a": type, "b": type, "c": type},
        "least(a, b), greatest(b, c)",
        target=target,
        compile_only=True,
    )
    code = program.explain(assembly=True)
    wide, any_width = INSTRUCTIONS[target]
    assert sorted(found[1][0] for found in re.finditer(wide, code)) == list("lllss")
    if target.startswith("cuda"):
        assert re.fullmatch("l+s+", "".join(kind[0] for kind in re.findall(any_width, code)))
