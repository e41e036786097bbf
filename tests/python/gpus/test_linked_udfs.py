"""UDFs that are PTX or LTO-IR, linked by the real nvJitLink."""

import ctypes
import importlib.util
import math
import os
import pickle
import subprocess
import sys
from datetime import datetime
from decimal import Decimal
from pathlib import Path

import jitform as jf
import pyarrow as pa
import pytest

pytestmark = pytest.mark.parametrize("gpu", ["cuda"], indirect=True)

X = pa.table({"x": pa.array([3, None, -4] * 5, pa.int32())})
# As libcudf takes it: without a heading, not visible, and sure that its output is in global memory.
BARE_PTX = """
    // .func decoy(.param .b32 a) { ret; }
    .func _Z6triplePii(.param .b64 out, .param .b32 in) {
      .reg .b32 %r<3>;
      .reg .b64 %rd<3>;
      ld.param.u64 %rd1, [out];
      ld.param.u32 %r1, [in];
      cvta.to.global.u64 %rd2, %rd1;
      mul.lo.s32 %r2, %r1, 3;
      st.global.u32 [%rd2], %r2;
      ret;
    }"""
# The layouts of libcudf's types.
TYPES = """
    struct decimal64 { long value; int scale; };
    struct timestamp { long count; };
    struct string_view { char const* data; int bytes; int length; };
    template <class T> struct optional { T value; bool has_value; };
"""


def compiled(source, language):
    toolkit = os.environ.get("CUDA_HOME") or "/usr/local/cuda"
    path = Path(os.environ.get("JITFORM_NVRTC") or f"{toolkit}/lib64/libnvrtc.so")
    for other_half in path.parent.glob("libnvrtc-builtins.so.*"):
        ctypes.CDLL(other_half)  # NVRTC opens it by bare name.
    nvrtc = ctypes.CDLL(path)
    script = ctypes.c_void_p()
    nvrtc.nvrtcCreateProgram(ctypes.byref(script), source.encode(), b"udf.cu", 0, None, None)
    options = [b"-arch=compute_75", b"--no-cache", b"-rdc=true" if language == "ptx" else b"-dlto"]
    assert nvrtc.nvrtcCompileProgram(script, 3, (ctypes.c_char_p * 3)(*options)) == 0
    size = ctypes.c_size_t()
    getattr(nvrtc, f"nvrtcGet{language.upper()}Size")(script, ctypes.byref(size))
    code = ctypes.create_string_buffer(size.value)
    getattr(nvrtc, f"nvrtcGet{language.upper()}")(script, code)
    return code.raw


def test_bare_ptx_runs_and_is_cached_and_saved(gpu):
    program = gpu.program(X.schema, udf=BARE_PTX, udf_language="ptx", outputs=X.schema)
    assert program.run(X)["x"].to_pylist() == [9, None, -12] * 5
    compiles = jf.stats()["compiles"]
    loaded = jf.load(program.save(), allow_native_code=True, **gpu.options)
    assert loaded.run(X) == program.run(X)
    assert jf.stats()["compiles"] == compiles
    with pytest.raises(jf.Error, match="PTX needs version 4"):
        program.save(version=3)
    with pytest.raises(jf.Error, match="native code"):
        jf.load(program.save(), **gpu.options)


@pytest.mark.parametrize("language", ["ptx", "ltoir"])
def test_libcudfs_types_and_a_status_cross_the_link(gpu, language):
    source = """extern "C" __device__ int transform(
            decimal64* square, long* twice, timestamp* later, string_view* tail,
            decimal64 a, long count, timestamp t, string_view s, signed char status) {
          *square = {a.value * a.value, 2 * a.scale};
          *twice = 2 * count;
          later->count = t.count + 60;
          *tail = {s.data + 1, s.bytes - 1, -1};
          return status;
        }"""
    price = pa.array([Decimal("1.25")], pa.decimal64(9, 2))
    when = pa.array([datetime(2024, 1, 1)], pa.timestamp("s"))
    table = pa.table({"a": price, "b": price, "t": when, "s": ["abc"], "k": pa.array([0], "int8")})
    outputs = {"y": pa.decimal64(9, 3), "z": price.type, "t": when.type, "s": pa.string()}
    code = compiled(TYPES + source, language)
    built = gpu.program(table.schema, udf=code, udf_language=language, outputs=outputs)
    program = jf.load(built.save(), allow_native_code=True, **gpu.options)
    assert program.run(table).to_pylist() == [
        {"y": Decimal("1.563"), "z": Decimal("2.5"), "t": datetime(2024, 1, 1, 0, 1), "s": "bc"}
    ]
    with pytest.raises(jf.Error, match="overflow"):
        program.run(table.set_column(4, "k", pa.array([1], "int8")))


def test_functions_in_every_language_share_an_expression_and_lto_ir_is_inlined(gpu):
    fill = """extern "C" __device__ void fill(optional<int>* y, optional<int> x) {
        *y = {x.has_value ? x.value : 100, true}; }"""
    same = {"parameters": [pa.int32()], "result": pa.int32()}
    code = compiled(TYPES + fill, "ltoir")
    functions = [
        jf.Function("triple", source=BARE_PTX, language="ptx", **same),
        jf.Function("fill", source=code, language="ltoir", entry="fill", null_aware=True, **same),
        jf.Function("next", source="void f(int* y, int x) { *y = x + 1; }", **same),
    ]
    program = gpu.program(X.schema, "next(fill(triple(x))) AS x", functions=functions)
    assert program.run(X)["x"].to_pylist() == [10, 101, -11] * 5

    returns = compiled('extern "C" __device__ int transform(int x) { return x ^ 1; }', "ltoir")
    program = gpu.program(X.schema, udf=returns, udf_language="ltoir", outputs=X.schema)
    assert program.run(X)["x"].to_pylist() == [2, None, -3] * 5
    assert "call" not in program.explain(assembly=True).partition("assembly:")[2]


def test_code_that_does_not_fit_the_columns_is_refused(gpu):
    wide = compiled('extern "C" __device__ void transform(int* y, double x) { *y = x; }', "ltoir")
    for code, language, entry, inputs, message in [
        (wide, "ltoir", "", X.schema, "parameter 2 of the UDF does not have the size of int32"),
        (wide, "ltoir", "other", X.schema, "other"),
        (wide[:200], "ltoir", "", X.schema, "does not compile"),
        (BARE_PTX, "ptx", "", dict.fromkeys("abc", pa.int32()), "should have 4 parameters"),
        (BARE_PTX, "ptx", "decoy", X.schema, "defines no device function `decoy`"),
        (BARE_PTX.replace("mul.lo", "mull"), "ptx", "", X.schema, "mull"),
        ("void f(int* y, int x) {}", "ptx", "", X.schema, "defines no device function"),
    ]:
        with pytest.raises(jf.Error, match=message) as caught:
            gpu.program(inputs, udf=code, udf_language=language, entry=entry, outputs=X.schema)
        assert caught.value.code == "compile"


def test_other_targets_refuse_it(gpu):
    for target in "cpu", "hip:gfx942":
        with pytest.raises(jf.Error, match="a UDF in PTX runs only on CUDA") as caught:
            jf.TransformProgram(
                X.schema, udf=BARE_PTX, udf_language="ptx", outputs=X.schema, target=target
            )
        assert caught.value.code == "unsupported"


NUMBA = """
import math, pickle, sys
from numba import cuda, types

def wave(n, x):
    return n * 2 + math.sqrt(x)

forms = [("ptx", "numba"), ("ptx", "c"), ("ltoir", "c")]
signature = types.float64(types.int32, types.float64)
made = [
    (output, cuda.compile(wave, signature, device=True, cc=(7, 5), abi=abi, output=output)[0])
    for output, abi in forms
]
pickle.dump(made, sys.stdout.buffer)
"""


def test_a_python_function_that_numba_has_compiled_is_a_udf(gpu):
    if importlib.util.find_spec("numba_cuda") is None:
        pytest.skip("numba-cuda is not installed")
    table = pa.table({"n": pa.array([1, None, 3], pa.int32()), "x": [2.0, 1.0, 16.0]})
    for language, code in pickle.loads(subprocess.check_output([sys.executable, "-c", NUMBA])):
        entry = "wave" if language == "ltoir" else ""
        program = gpu.program(
            table.schema, udf=code, udf_language=language, entry=entry, outputs={"y": pa.float64()}
        )
        assert program.run(table)["y"].to_pylist() == [2 + math.sqrt(2), None, 10]
