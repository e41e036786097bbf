"""libcudf's types and CUDA's intrinsics in a UDF, on every target."""

import json
import math
from datetime import date, datetime, time, timedelta
from decimal import Decimal

import jitform as jf
import pyarrow as pa
import pytest

GENERIC = "template <class T> __device__ void f(T* out, T a, T b, T c) { *out = (a + b) * c; }"
# Each of these costs a compile, and the two widths of AMD's waves do not differ here.
pytestmark = pytest.mark.parametrize("target", ["cpu", "cuda", "hip-wave64"], indirect=True)


def column(type, *values):
    return pa.array([Decimal(v) if isinstance(v, str) else v for v in values], type)


def decimals(make):
    return pa.table(
        {"a": column(make(9, 0), "10"), "b": column(make(9, 1), "20"), "c": column(make(9, 2), "5")}
    )


def results(target, table, calls):
    """Calls each of `(source, result type, columns)` in one program."""
    functions = [
        jf.Function(
            f"f{i}",
            [table.schema.field(name).type for name in names.split(", ")],
            result,
            source,
            null_aware="optional" in source,
        )
        for i, (source, result, names) in enumerate(calls)
    ]
    select = ", ".join(f"TRY(f{i}({names}))" for i, (_, _, names) in enumerate(calls))
    result = target.program(table.schema, select, functions=functions).run(table)
    return [each.to_pylist() for each in result.columns]


@pytest.mark.parametrize("make", [pa.decimal32, pa.decimal128])
def test_a_template_computes_with_decimals_and_not_with_their_counts(target, make):
    table = decimals(make)
    program = target.program(table.schema, udf=GENERIC, outputs={"y": make(9, 3)})
    assert program.run(table)["y"].to_pylist() == [Decimal(150)]


def test_a_program_saved_before_version_4_computes_what_it_did(target):
    table = decimals(pa.decimal64)
    program = target.program(table.schema, udf=GENERIC, outputs={"y": pa.decimal64(9, 3)})
    with pytest.raises(jf.Error, match="parameter 1 may have a deduced type"):
        program.save(version=3)
    saved = json.loads(program.save())
    saved["jitform.version"] = 3
    old = jf.load(json.dumps(saved), allow_native_code=True, **target.options)
    for version in 3, 4:
        again = jf.load(old.save(version=version), allow_native_code=True, **target.options)
        assert again.run(table)["y"].to_pylist() == [Decimal(105)]


def test_each_parameter_gets_the_count_only_if_it_is_declared_for_it(target):
    table = pa.table({"a": column(pa.decimal64(9, 2), "1.25", None)})
    sources = [
        "void f(double* y, int64_t a, int64_t b) { *y = a + b; }",
        "using cents = long; void f(double* y, cents a, auto b) { *y = a + double(b); }",
        "auto f(double* y, numeric::decimal64 a, long b) { *y = double(a) + b; }",
        "template <class T> void f(double* y, T a, T b) { *y = double(a * b); }",
        "struct money { long n; money(long x) : n{x} {} };"
        "void f(double* y, money a, money b) { *y = a.n - b.n; }",
        "using maybe = optional<long>; template <class T>"
        "void f(optional<double>* y, maybe a, optional<T> b) { *y = a.value_or(7) + double(*b); }",
    ]
    got = results(target, table, [(source, pa.float64(), "a, a") for source in sources])
    assert got == [
        [250, None],
        [126.25, None],
        [126.25, None],
        [1.5625, None],
        [0, None],
        [126.25, 7],
    ]


def test_a_template_never_falls_back_on_counts(target):
    source = "template <class T> __device__ void f(T* out, T a) { *out = a; }"
    with pytest.raises(jf.Error) as caught:
        target.program({"a": pa.decimal64(9, 2)}, udf=source, outputs={"y": pa.int64()})
    assert caught.value.code == "compile"


def test_decimal_arithmetic_is_exact_or_fails_its_row(target):
    type = pa.decimal32(9, 2)
    table = pa.table(
        {
            "a": column(type, "7.25", "-7.25", "9999999.99"),
            "b": column(pa.decimal32(9, 1), "0.5", "0", "-99999999.9"),
        }
    )
    bodies = {
        "a - b": ["6.75", "-7.25", None],
        "a * b": ["3.63", "0", None],
        "-a * b": ["-3.63", "0", None],
        "a / b": ["14.5", None, "-0.1"],
        "a % b": ["0.25", None, None],
        "a < b ? a : T{3, numeric::scale_type{-1}}": ["3", "-7.25", "3"],
        "abs(a).rescaled(numeric::scale_type{0})": ["7", "7", "9999999"],
        "T{0.125 * int(a), a.scale()}": ["0.88", "-0.88", "1249999.88"],
    }
    head = "template <class T> __device__ void f(T* y, T a, T b)"
    got = results(target, table, [(f"{head} {{ *y = {body}; }}", type, "a, b") for body in bodies])
    assert got == [[x and Decimal(x) for x in values] for values in bodies.values()]


def test_a_failed_decimal_fails_its_row_when_it_is_read(target):
    type = pa.decimal32(9, 2)
    table = pa.table({"a": column(type, "2", "9999999", "0")})
    bodies = {
        "long(a * a)": [4, None, 0],
        "double(a * a)": [4, None, 0],
        "(a * a).value()": [40000, None, 0],
        "bool(a / a)": [1, 1, None],
        "a * a > a": [1, None, 0],
        "long(T{long(a), {}} * T{1000, {}})": [2000, None, 0],
        "(a * a).status() == errc::SUCCESS ? long(a * a) : -1": [4, -1, 0],
    }
    head = "template <class T> __device__ void f(long* y, T a)"
    calls = [(f"{head} {{ *y = {body}; }}", pa.int64(), "a") for body in bodies]
    assert results(target, table, calls) == list(bodies.values())


def test_conversions_round_and_saturate_as_cudas_do(target):
    modes = {"rn": round, "rz": math.trunc, "ru": math.ceil, "rd": math.floor}
    ranges = {"int": (-(2**31), 2**31), "uint": (0, 2**32), "ll": (-(2**63), 2**63)}
    reals = [2.5, -3.5, 0.25, 2.0**31, -(2.0**70)]
    wanted = {
        f"__{real}2{whole}_{mode}(x)": [min(max(function(x), low), high - 1) for x in reals]
        for real in ("float", "double")
        for whole, (low, high) in ranges.items()
        for mode, function in modes.items()
    }
    wanted["__float2int_rn(x * NAN) + __double2ll_rz(x * NAN)"] = [-(2**63)] * 5
    # A float32 has every second integer from 2^24, and a float64 from 2^53.
    for mode, steps in {
        "rn": [0, 0, 4],
        "rz": [0, 0, 2],
        "ru": [2, 0, 4],
        "rd": [0, -2, 2],
    }.items():
        for name, bits in {"int2float": 24, "double2float": 24, "ll2double": 53}.items():
            call = f"long(__{name}_{mode}(n + (n < 0 ? -1 : 1) * (1L << {bits}))) % (1L << {bits})"
            wanted[call] = [*steps, 2, -2]
    outputs = ", ".join(f"long* y{i}" for i in range(len(wanted)))
    body = " ".join(f"*y{i} = {call};" for i, call in enumerate(wanted))
    source = f"__device__ void transform({outputs}, double x, long n) {{ {body} }}"
    table = pa.table({"x": reals, "n": [1, -1, 3, 2, -2]})
    names = {f"y{i}": pa.int64() for i in range(len(wanted))}
    got = target.program(table.schema, udf=source, outputs=names).run(table).to_pydict()
    assert dict(zip(wanted, got.values(), strict=True)) == wanted


def test_times_have_their_arithmetic(target):
    noon = datetime(1969, 12, 30, 12, 0, 0, 250)
    table = pa.table(
        {
            "t": pa.array([noon], pa.timestamp("us")),
            "d": pa.array([date(1970, 1, 2)]),
            "wait": pa.array([timedelta(seconds=90)], pa.duration("s")),
            "clock": pa.array([time(1, 2, 3)], pa.time32("s")),
        }
    )
    calls = [
        (
            """#include <cuda/std/chrono>
            __device__ void f(cudf::timestamp_us* y, cudf::timestamp_us t) {
              *y = t + cuda::std::chrono::duration<int32_t, cuda::std::ratio<86400>>{1}; }""",
            pa.timestamp("us"),
            "t",
        ),
        ("void f(auto* y, auto t, auto d) { *y = d - t; }", pa.duration("us"), "t, d"),
        ("void f(auto* y, auto t) { *y = chrono::floor<duration_D>(t); }", pa.date32(), "t"),
        (
            "void f(duration_ms* y, duration_ms w) { *y = w / 4 + chrono::round<duration_m>(w); }",
            pa.duration("ms"),
            "wait",
        ),
        ("void f(bool* y, auto t, auto d) { *y = t < d && t != d; }", pa.bool_(), "t, d"),
        ("void f(auto* y, auto c) { *y = 2 * c; }", pa.time32("s"), "clock"),
        ("void f(long* y, long t) { *y = t; }", pa.int64(), "t"),
    ]
    assert [values[0] for values in results(target, table, calls)] == [
        noon + timedelta(days=1),
        datetime(1970, 1, 2) - noon,
        noon.date(),
        timedelta(seconds=22.5 + 120),
        True,
        time(2, 4, 6),
        -36 * 3600 * 10**6 + 250,
    ]


def test_an_int_is_a_status(target):
    source = "__device__ int f(int* y, int x) { *y = 5; return x; }"
    program = target.program({"x": pa.int32()}, udf=source, outputs={"y": pa.int32()})
    assert program.run(pa.table({"x": column(pa.int32(), 0)}))["y"].to_pylist() == [5]
    for status, code in {1: "overflow", 2: "invalid_value", 256: "invalid_value"}.items():
        with pytest.raises(jf.Error) as caught:
            program.run(pa.table({"x": column(pa.int32(), 0, status)}))
        assert (caught.value.code, caught.value.row) == (code, 1)


def test_intrinsics_limits_and_the_iterator_of_a_string(target):
    expected = {
        "__popc(0xF0F0u + n) + __popcll(~0ull) + __clz(n) + __ffs(8 * n)": 10 + 64 + 30 + 4,
        "__brev(n) + double(__umulhi(1u << 31, 2 * n))": 3 * 2**30 + 3,
        "__float_as_int(__int_as_float(n)) + __fmul_rn(n, 2) + __saturatef(n)": 10,
        "__expf(n) + __logf(n) + __fdividef(n, 2)": math.exp(3) + math.log(3) + 1.5,
        "sine(n) + lroundf(n + 0.5f)": math.sin(3) + math.cos(3) + 4,
        "table[n - 2] + (DBL_MAX > FLT_MAX) + (INT_MAX > n)": 22,
        "*(s.begin() + 1) + (s.end() - s.begin())": int.from_bytes("é".encode()) + 4,
        "(--s.end()).position() + (s.end() - 2).byte_offset() + (s.begin() < s.end())": 3 + 3 + 1,
    }
    outputs = ", ".join(f"double* y{i}" for i in range(len(expected)))
    source = f"""
        #include <cfloat>
        __constant__ int table[] = {{10, 20}};
        __device__ __noinline__ float sine(float x) {{
          float s, c;
          sincosf(x, &s, &c);
          return s + c;
        }}
        __device__ void transform({outputs}, int n, cudf::string_view s) {{
          {" ".join(f"*y{i} = {value};" for i, value in enumerate(expected))}
        }}"""
    table = pa.table({"n": column(pa.int32(), 3), "s": ["aé€z"]})
    names = {f"y{i}": pa.float64() for i in range(len(expected))}
    got = target.program(table.schema, udf=source, outputs=names).run(table).to_pylist()[0]
    assert list(got.values()) == pytest.approx(list(expected.values()), abs=1e-4)


def test_a_string_that_is_not_utf8_fails_its_row(target):
    table = pa.table({"s": ["abc" * 30 + "éé", "ab", "é", None]})
    cut = (
        "__device__ void f(string_view* y, string_view s) { *y = {s.data(), s.size_bytes() - 1}; }"
    )
    built = "void f(jitform::string_builder* y, string_view s) { y->append(s.data(), 1); }"
    calls = [(cut, pa.string(), "s"), (cut, pa.binary(), "s"), (built, pa.string(), "s")]
    assert results(target, table, calls) == [
        [None, "a", None, None],
        [table["s"][0].as_py().encode()[:-1], b"a", b"\xc3", None],
        ["a", "a", None, None],
    ]

    filled = "__device__ void f(span<char>* y, string_view s) { (*y)[0] = s.data()[0]; }"
    program = target.program(table.schema, udf=filled, outputs=table.schema, supplied_offsets=["s"])
    with pytest.raises(jf.Error, match=r"at row 2: .*a string that is not UTF-8"):
        program.run(table, jf.RunOptions(string_offsets=[column(pa.int32(), 0, 1, 2, 3, 3)]))


def test_a_udf_and_a_function_check_their_strings_in_one_kernel(target):
    source = "__device__ void f(string_view* y, string_view s) { *y = s; }"
    same = jf.Function("f", [pa.string()], pa.string(), source)
    table = pa.table({"b": [b"a", "é".encode(), None]})
    program = target.program(table.schema, "f(decode(b)) AS y", functions=[same])
    assert program.run(table)["y"].to_pylist() == ["a", "é", None]


def test_a_time_parameter_must_count_every_value_of_its_input(target):
    source = "__device__ void f(cudf::timestamp_{0}* out, cudf::timestamp_{0} x) {{ *out = x; }}"
    days = pa.table({"x": pa.array([2_932_896], pa.date32())})

    def build(unit):
        return target.program(
            days.schema, udf=source.format(unit), outputs={"t": pa.timestamp(unit)}
        )

    with pytest.raises(jf.Error, match="cannot hold every date32"):
        build("ns")
    assert str(build("ms").run(days)["t"][0]) == "9999-12-31 00:00:00"
