"""UDFs from Python: in C++ with libcudf's types, as PTX, and from numba-cuda."""

from decimal import Decimal

import jitform as jf
import pyarrow as pa
from machine import find_target, library

TARGET = find_target()
NUMBERS = pa.table({"x": pa.array([3, None, -4] * 1000, pa.int32())})
PTX = """
    .func (.param .b32 result) triple(.param .b32 x) {
      .reg .b32 %r<2>;
      ld.param.b32 %r0, [x];
      mul.lo.s32 %r1, %r0, 3;
      st.param.b32 [result], %r1;
      ret;
    }"""


def check(name, table, expected, **options):
    program = jf.TransformProgram(table.schema, outputs=table.schema, target=TARGET, **options)
    assert program.run(table)[0].to_pylist() == expected, name
    print(f"right: {name}")


def triple(x):
    return 3 * x


prices = pa.table({"price": pa.array([Decimal("1.50"), None], pa.decimal64(9, 2))})
square = "template <class T> __device__ void f(T* out, T x) { *out = x * x; }"
check("a template on decimals", prices, [Decimal("2.25"), None], udf=square)

tripled = [9, None, -12] * 1000
if TARGET == "cuda":
    check("PTX", NUMBERS, tripled, udf=PTX, udf_language="ptx")
    if library("numba_cuda"):
        from numba import cuda, types

        for language in "ptx", "ltoir":
            signature = types.int32(types.int32)
            code, _ = cuda.compile(triple, signature, device=True, cc=(7, 5), output=language)
            options = {"udf": code, "udf_language": language, "entry": "triple"}
            check(f"numba-cuda's {language}", NUMBERS, tripled, **options)
