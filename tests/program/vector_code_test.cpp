// That kernels are vector code, on every target. It reads the assembly, so nothing here is timed.
#include "support/test_columns.hpp"

namespace jitform::testing {
namespace {

using ::testing::ContainsRegex;

std::string assembly(std::string const& target, computation const& what,
                     list_view<transform_output_spec> outputs = {}) {
  return transform_program{
      parse_inputs("p DOUBLE, d DOUBLE, a BIGINT, b BIGINT, i INTEGER, f FLOAT"),
      outputs,
      what,
      {.target = target, .compile_only = true}}
      .explain({.assembly = true});
}

struct expectation {
  char const* select;
  char const* avx512;
  char const* avx2;
  char const* neon;
};

TEST(vector_code, arithmetic_nulls_failures_predicates_and_math_vectorise) {
  for (expectation const& each : std::initializer_list<expectation>{
           {"p * (1 - d)", "vmulpd[^\n]*zmm", "vmulpd[^\n]*ymm", "fmul[^\n]*\\.2d"},
           {"CASE WHEN a > b THEN a - b ELSE coalesce(b, a) END", "vpsubq[^\n]*zmm",
            "vpsubq[^\n]*ymm", "sub[^\n]*\\.2d"},
           {"f::FLOAT16, f::FLOAT8_E4M3FN, f::FLOAT8_E5M2 + 1", "vpsrld[^\n]*zmm",
            "vpsrld[^\n]*ymm", "ushr[^\n]*\\.4s"},
           {"pow2_decompose(f).mantissa", "vpsrld[^\n]*zmm", "vpsrld[^\n]*ymm",
            "us(hr|ra)[^\n]*\\.4s"},
           {"p > 0.3 AND d < 0.7", "vcmp[a-z]*pd[^\n]*zmm", "vcmp[a-z]*pd[^\n]*ymm",
            "fcm[^\n]*\\.2d"},
           {"sin(p) + exp(f)", "sin_f64x8", "sin_f64x4", "sin_f64x2"}}) {
    sql const text{.select = each.select};
    EXPECT_THAT(assembly("cpu:x86-64-v4", text), ContainsRegex(each.avx512)) << each.select;
    EXPECT_THAT(assembly("cpu:x86-64-v3", text), ContainsRegex(each.avx2)) << each.select;
    EXPECT_THAT(assembly("cpu:armv8-a", text), ContainsRegex(each.neon)) << each.select;
  }
}

TEST(vector_code, so_does_a_udf_with_a_function_of_its_own) {
  udf const code{.source = R"(
    __device__ double wave(double x) { return x * cos(x); }
    __device__ void transform(double* out, double p, double d, long, long, int, float) { *out = wave(p) + d; })"};
  EXPECT_THAT(assembly("cpu:x86-64-v4", code, {{"x", float64}}), HasSubstr("cos_f64x8"));
  EXPECT_THAT(assembly("cpu:x86-64-v3", code, {{"x", float64}}), HasSubstr("cos_f64x4"));
}

TEST(vector_code, every_level_that_runs_here_gives_the_same_bits) {
  std::vector<double> reals(130);
  for (std::size_t i = 0; i < reals.size(); ++i) reals[i] = (static_cast<double>(i) - 64) * 11.09;
  reals[1] = std::bit_cast<double>(std::uint64_t{0xFFF0'0000'0000'0001});
  reals[2] = -0.0;
  reals[3] = 5e-324;
  std::string const text =
      "exp(c0), cosh(c0), c0 * c0 + 0.1e0, c0 * 1, round(c0, 1), -c0::FLOAT, fma(c0, c0, 0.1)";
  table const expected = select(text, {reals});
  int levels = 0;
  for (char const* target : {"cpu:x86-64", "cpu:x86-64-v3", "cpu:armv8-a"}) {
    table result;
    if (error_of([&] {
          result = select(text, {reals}, {.target = target});
        }).starts_with("device: "))
      continue;
    ++levels;
    for (std::size_t i = 0; i < expected.num_columns(); ++i) {
      for (std::int64_t row = 0; row < 130; ++row)
        ASSERT_EQ(result.column(i).at(row), expected.column(i).at(row))
            << target << " " << i << " " << row;
    }
  }
  EXPECT_GE(levels, 1);
}

}  // namespace
}  // namespace jitform::testing
