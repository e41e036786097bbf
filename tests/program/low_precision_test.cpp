// The C++ spellings for narrow floats and powers of two. The Python tests try every value.
#include "support/test_columns.hpp"

namespace jitform::testing {
namespace {

TEST(low_precision, the_builder_saturates_and_decomposes) {
  column_view const x = column_of<float>("x", {-1000.0F, none, 0.375F});
  table const result = transform({x}, [](builder& b) {
    expr const narrow = saturating_cast(b["x"], float8_e4m3fn);
    auto const [scale, mantissa] = pow2_decompose(narrow, float8_e8m0fnu, pow2_mode::up);
    b.output("scale", scale);
    b.output("mantissa", mantissa);
    b.output("down", pow2_round_down(b["x"]));
  });
  EXPECT_EQ(result.column("scale").type(), float8_e8m0fnu);
  EXPECT_THAT(rows_of(result.column("scale")), ElementsAre("512e0", "NULL", "0.5e0"));
  EXPECT_THAT(rows_of(result.column("mantissa")), ElementsAre("-0.875e0", "NULL", "0.75e0"));
  EXPECT_THAT(rows_of(result.column("down")), ElementsAre("512e0", "NULL", "0.25e0"));
}

TEST(low_precision, the_direct_call_takes_a_column_and_compiles_once) {
  column_view const x = column_of<std::uint16_t>("", float16, {0x7BFF, none});
  auto const [scale, mantissa] = pow2_decompose(x);
  EXPECT_EQ(scale.at(0).real(), 32768);
  EXPECT_EQ(mantissa.at(0).real(), 1.9990234375);
  EXPECT_FALSE(mantissa.is_valid(1));

  auto const compiles = stats().compiles;
  EXPECT_EQ(pow2_decompose(x.slice(0, 1)).scale.size(), 1);
  EXPECT_EQ(stats().compiles, compiles);
  EXPECT_THAT(error_of([&] { pow2_decompose(x, int8); }), HasSubstr("not 'int8'"));
}

}  // namespace
}  // namespace jitform::testing
