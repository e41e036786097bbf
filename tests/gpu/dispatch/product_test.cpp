// Matrix products by our own kernel and by the vendor's GEMM, against sums in float64.
#include <jitform/cells.hpp>

#include "gpu/dispatch/machine.hpp"
#include "gpu/dispatch/rows.hpp"

#include <cmath>
#include <random>

namespace jitform::testing {
namespace {

constexpr std::int64_t depth = 96;
constexpr std::int64_t width = 67;
constexpr std::int64_t block = 32;

// Numbers that bfloat16 holds, in a wide range so that the sums have to round.
std::vector<float> random_terms(std::int64_t count, unsigned seed) {
  std::mt19937 bits{seed};
  std::vector<float> terms(static_cast<std::size_t>(count));
  for (float& term : terms) {
    auto const units = static_cast<float>(static_cast<int>(bits() % 511) - 255);
    term = std::ldexp(units, -static_cast<int>(bits() % 12));
  }
  return terms;
}

class products : public machine {
 protected:
  static transform_program scaled(lowering how) {
    program_options chosen = options();
    chosen.lowering = how;
    return {{{"x", tensor(float32, {depth})},
             {"scales", tensor(float32, {depth / block})},
             {.name = "w", .type = tensor(float32, {depth, width}), .is_scalar = true}},
            [](builder& c) {
              c.output("y", scaled_dot(c["x"], c["w"], c["scales"], {},
                                       {.preferred_element_type = float32}));
            },
            chosen};
  }

  static void check(transform_program const& program, std::int64_t rows,
                    run_options const& run = {}) {
    std::vector const x = random_terms(rows * depth, 1);
    std::vector const w = random_terms(depth * width, 2);
    std::vector<float> scales;
    while (std::ssize(scales) < rows * depth / block)
      scales.push_back(std::ldexp(1.0F, static_cast<int>(scales.size() % 5) - 2));
    table const result =
        program.run({cell_column(tensor(float32, {depth}), rows, x.data()),
                     cell_column(tensor(float32, {depth / block}), rows, scales.data()),
                     cell_column(tensor(float32, {depth, width}), 1, w.data()).as_scalar()},
                    run);
    column_view const sums = elements_of(result.column(0));
    for (std::int64_t i = 0; i < rows * width; ++i) {
      double exact = 0;
      double magnitudes = 0;
      for (std::int64_t k = 0; k < depth; ++k) {
        std::int64_t const place = i / width * depth + k;
        double const term = double{x[place]} * scales[place / block] * w[k * width + i % width];
        exact += term;
        magnitudes += std::abs(term);
      }
      ASSERT_NEAR(sums.values<float>()[i], exact, depth * 0x1p-24 * magnitudes) << "sum " << i;
    }
  }
};
JITFORM_ON_TARGETS(products, all_targets());

TEST_P(products, are_within_the_bound_by_either_lowering) {
  for (lowering const how : {lowering::library, lowering::native}) {
    transform_program const program = scaled(how);
    for (std::int64_t const rows : {1, 17}) check(program, rows);
  }
}

class library_products : public products {
 protected:
  static std::int64_t calls() {
    return count(GetParam() == "cuda" ? "calls:cublasLtMatmul" : "calls:hipblasLtMatmul");
  }
};
JITFORM_ON_TARGETS(library_products, stand_in_targets());

TEST_P(library_products, serve_many_rows_on_the_runs_stream) {
  transform_program const program = scaled(lowering::library);
  EXPECT_THAT(program.explain(),
              ::testing::ContainsRegex("by library: .*BLASLt, in bf16, from 16 rows"));
  EXPECT_THAT(scaled(lowering::native).explain(), ::testing::Not(HasSubstr("library")));
  std::int64_t const before = calls();
  check(program, 2);
  EXPECT_EQ(calls(), before);
  check(program, 16, {.stream = new_stream()});
  EXPECT_EQ(calls(), before + 1);
}

TEST_P(library_products, give_way_to_our_kernel_where_there_is_no_algorithm) {
  set("gemm_algorithms", 0);
  std::int64_t const before = calls();
  check(scaled(lowering::library), 16);
  EXPECT_EQ(calls(), before);
}

TEST_P(library_products, that_fail_are_a_device_error_with_the_way_out) {
  transform_program const program = scaled(lowering::library);
  fail_call("cublasLtMatmul", "hipblasLtMatmul", 1, 13);
  EXPECT_THAT(error_of([&] { check(program, 16); }),
              ::testing::ContainsRegex("^device: .*BLASLt failed in multiplying, with status 13. "
                                       "The lowering `native` does without it"));
}

}  // namespace
}  // namespace jitform::testing
