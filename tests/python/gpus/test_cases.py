"""The cases of tests/cases on GPUs: each as it is given, on one GPU in turn.

With JITFORM_GPU_TESTS=all each runs in every layout, on every GPU.
"""

import re

import expression_cases
import jitform as jf
import pyarrow as pa
import pytest
from targets import APPROXIMATE_ULPS, GPUS, IS_EXHAUSTIVE

APPROXIMATE = {word for row in jf.operations() if not row.is_exact for word in row.spellings}
CPU_ONLY = {
    "string to double not correctly rounded": "`CAST(a AS float64)` runs",
    "departure 9: NaN prints without a sign": "`CAST(a / b AS string)` runs",
    "run ends of 64 bits, sliced": "values: int32> is read",
    "reduce reads a captured column from another row": "`list_reduce` folds a list, which runs",
    "brackets inside JSON text": "'$.tags'` runs",
    "digest at the edge of a block": "`sha256(a)` runs",
    "few significant digits lose a leading zero": "`format(a)` runs",
    "thousands separator with a fraction": "`format(a)` runs",
}
# NVRTC is much the quickest.
TURNS = ["cuda", "hip-wave64", "cuda", "hip-wave32", "cuda"]
PAIRS = [
    pytest.param(name, case, id=f"{name}-{case.about}")
    for i, case in enumerate(expression_cases.load())
    for name in (GPUS if IS_EXHAUSTIVE else [TURNS[i % len(TURNS)]])
]


@pytest.mark.parametrize(("gpu", "case"), PAIRS, indirect=["gpu"])
def test_a_case_holds(gpu, case):
    if refused := CPU_ONLY.get(case.about):
        with pytest.raises(jf.Error, match=re.escape(f"{refused} only on the CPU")):
            gpu.program(pa.table(case.columns).schema, case.expr)
        return
    ulps = APPROXIMATE_ULPS if APPROXIMATE & set(re.findall(r"\w+", case.expr)) else 0
    expression_cases.check(case, None if IS_EXHAUSTIVE else 1, ulps, **gpu.options)
