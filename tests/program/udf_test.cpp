// UDFs, in libcudf's convention.
#include "support/test_columns.hpp"

namespace jitform::testing {
namespace {

table apply(udf const& code, list_view<column_view> arguments, data_type const& result,
            run_options const& options = {}) {
  return transform(arguments, {{.name = "out", .type = result}}, code, options);
}

std::string refusal(udf const& code) {
  return error_of([&] { apply(code, {std::vector{1}}, int32); });
}

TEST(udf, is_never_called_for_a_null_row_and_gives_null_there) {
  udf const code{.source =
                     "__device__ inline void f(int32_t* q, bool* exact, int32_t a, int32_t b) { *q "
                     "= a / (b - 2147483647); *exact = a % 2 == 0; }"};
  std::vector<std::optional<int>> divisors(130, 2147483646);
  divisors[1] = divisors[129] = none;  // Under these lies the value that would divide by zero.
  table const result = transform({std::vector(130, 6), column_of<int>("", divisors)},
                                 {{"q", int32}, {"exact", boolean}}, code);
  EXPECT_THAT(rows_of(result.column("q").slice(0, 3)), ElementsAre("-6", "NULL", "-6"));
  EXPECT_THAT(rows_of(result.column("exact").slice(128, 2)), ElementsAre("true", "NULL"));
}

TEST(udf, a_null_aware_one_sees_and_makes_nulls) {
  udf const code{.source = R"(
    #include <cuda/std/optional>
    template <typename T>
    __device__ void flip(cuda::std::optional<T>* out, cuda::std::optional<T> in) {
      if (!in.has_value()) *out = 7; else if (*in == 0) *out = cuda::std::nullopt; else *out = in.value_or(0) + 1;
    })",
                 .null_aware = true};
  EXPECT_THAT(rows_of(apply(code, {column_of<int>("", {none, 0, 4})}, int32).column(0)),
              ElementsAre("7", "NULL", "5"));
}

TEST(udf, with_user_data_it_is_called_once_for_each_live_row_even_beside_a_failure) {
  udf const code{.source = R"(
    __device__ cudf::errc f(void* user_data, cudf::size_type row, int* out, int in) {
      *out = ++static_cast<int*>(user_data)[row];
      return in < 0 ? cudf::errc::ARITHMETIC_OVERFLOW : cudf::errc::SUCCESS;
    })",
                 .has_user_data = true};
  std::vector<std::optional<int>> numbers(200, 1);
  numbers[5] = none;
  numbers[100] = -1;
  std::vector<int> calls(200);
  EXPECT_EQ(error_of([&] {
              apply(code, {column_of<int>("", numbers)}, int32, {.user_data = calls.data()});
            }),
            "overflow: overflow in `udf(c0)` at row 100: the UDF returned ARITHMETIC_OVERFLOW");
  for (int row = 0; row < 200; ++row) ASSERT_EQ(calls[row], row != 5 && row <= 100) << row;
}

TEST(udf, with_user_data_it_is_not_hoisted_when_it_has_no_column) {
  udf const code{
      .source = "void f(void*, cudf::size_type row, long* out, long step) { *out = row * step; }",
      .has_user_data = true};
  EXPECT_THAT(apply(code, {std::int64_t{5}}, int64, {.rows = 3}).column(0).values<std::int64_t>(),
              ElementsAre(0, 5, 10));
}

TEST(udf, division_by_zero_is_an_invalid_value) {
  udf const code{.source =
                     "cudf::errc f(int* out, int b) { if (b == 0) return "
                     "cudf::errc::DIVISION_BY_ZERO; *out = 8 / b; return cudf::errc::SUCCESS; }"};
  std::vector divisors(100, 2);
  divisors[70] = 0;
  EXPECT_EQ(
      error_of([&] { apply(code, {divisors}, int32); }),
      "invalid_value: invalid value in `udf(c0)` at row 70: the UDF returned DIVISION_BY_ZERO "
      "or another failing status");
}

TEST(udf, the_entry_is_the_one_named_else_transform_else_the_first) {
  std::string const functions = R"src(
    // void commented(int* out, int) {}
    #define BRACE "{ void quoted("
    struct box { int get() const { return 1; } };
    constexpr int table[] = {sizeof(box), 2};
    int declared(int);
    namespace a::b { [[nodiscard("why")]] __attribute__((noinline)) static auto first(int* out, int) noexcept(true) -> cudf::errc { *out = table[0]; return cudf::errc::SUCCESS; } }
    extern "C" { void second(int* out, int) { *out = 2; } }
  )src";
  std::string const with_transform = functions + "void transform(int* out, int) { *out = 3; }";
  auto const result = [](udf const& code) {
    return apply(code, {std::vector{0}}, int32).column(0).values<int>()[0];
  };
  EXPECT_EQ(result({.source = functions}), 1);
  EXPECT_EQ(result({.source = with_transform}), 3);
  EXPECT_EQ(result({.source = with_transform, .entry = "second"}), 2);
}

TEST(udf, has_the_usual_types_and_math_without_an_include) {
  udf const code{
      .source = R"(
    #include "scale.h"
    #define row 1
    __device__ void transform(double* out, double x, float y) {
      uint64_t bits; size_t size = sizeof bits; ptrdiff_t none = 0;
      memcpy(&bits, &x, size);
      int items[] = {1, 2}; cuda::std::span<int> view{items};
      *out = scale(sqrt(x)) + fabsf(y) + cuda::std::pow(x, 2) + std::max(1, 2) + hypot(3, 4) + (bits >> 62) + view.size() + none
             + lround(log1p(0.0) + sinf(0) + M_PI) + (cuda::std::numeric_limits<int8_t>::min() + 128);
    })",
      .headers = {
          {"scale.h", "#include <cmath>\ninline double scale(double x) { return 10 * x; }"}}};
  EXPECT_THAT(
      apply(code, {std::vector{4.0}, std::vector{-0.5F}}, float64).column(0).values<double>(),
      ElementsAre(20 + 0.5 + 16 + 2 + 5 + 1 + 2 + 3));
}

TEST(udf, a_compile_error_shows_the_users_own_line) {
  std::string const message =
      refusal({.source = "void f(int* out, int in) {\n  *out = in + missing;\n}"});
  EXPECT_THAT(message, ::testing::StartsWith("compile: the UDF does not compile:\nudf.cpp:2:15: "
                                             "error: use of undeclared identifier 'missing'"));
  EXPECT_THAT(message, HasSubstr("*out = in + missing;"));
  std::string const mismatch = refusal({.source = "void f(double* out, int in) {}"});
  EXPECT_THAT(mismatch, HasSubstr("where the kernel calls it: error: cannot initialize a parameter "
                                  "of type 'double *'"));
  EXPECT_THAT(mismatch, HasSubstr("udf.cpp:1:16: note: passing argument to parameter 'out' here"));
  EXPECT_THAT(mismatch, ::testing::Not(HasSubstr("status_of")));
}

TEST(udf, what_could_not_run_is_refused_when_it_is_built) {
  EXPECT_THAT(refusal({.source = "int x = 1;"}), HasSubstr("compile: the UDF defines no function"));
  EXPECT_THAT(refusal({.source = "float f(int*, int) { return 1; }"}),
              HasSubstr("a UDF returns void or cudf::errc"));
  EXPECT_EQ(
      refusal({.source = "extern \"C\" int getpid(); void f(int* out, int) { *out = getpid(); }"}),
      "compile: the UDF uses `getpid`, which neither it nor jitform defines");
  EXPECT_THAT(refusal({.source = "int g(); int x = g(); void f(int* out, int) { *out = x; }"}),
              HasSubstr("global constructor"));
  EXPECT_THAT(refusal({.source = "#include <stdio.h>\nvoid f(int*, int) {}"}),
              HasSubstr("'stdio.h' file not found"));
  EXPECT_THAT(refusal({.source = "void f(int*, int) { asm volatile(\"nonsense\"); }"}),
              HasSubstr("compile: "));
  EXPECT_THAT(refusal({.source = "void f(int*, int) {}", .entry = "f(); g"}),
              HasSubstr("is not the name of a function"));
  EXPECT_THAT(refusal({.source = "void f(int*, int) {}", .headers = {{"../core.hpp", ""}}}),
              HasSubstr("cannot name a UDF's header"));
  EXPECT_EQ(error_of([] { transform({std::vector{1}}, udf{.source = "void f() {}"}); }),
            "spec: a UDF needs output specs: its outputs cannot be inferred");
}

TEST(udf, text_positions_count_characters) {
  udf const code{.source = R"(
    __device__ void f(cudf::string_view* after, int* length, bool* early, cudf::string_view s) {
      auto const at = s.find(cudf::string_view{"@", 1});
      *after = at == cudf::string_view::npos ? cudf::string_view{} : s.substr(at + 1, 2);
      *length = 100 * s.length() + s.size_bytes();
      *early = s < "m" && !s.empty() && s.find('@') == s.rfind("@");
    })"};
  table const result =
      transform({column_of<std::string>("", string, {"é@ü€x", "plain", none, ""})},
                {{"after", large_string}, {"length", int32}, {"early", boolean}}, code);
  EXPECT_THAT(rows_of(result.column("after")), ElementsAre("'ü€'", "''", "NULL", "''"));
  EXPECT_THAT(rows_of(result.column("length")), ElementsAre("509", "505", "NULL", "0"));
  EXPECT_THAT(rows_of(result.column("early")), ElementsAre("false", "false", "NULL", "false"));
}

TEST(udf, writes_text_in_place_where_the_caller_supplies_offsets) {
  udf const code{
      .source =
          "void f(cuda::std::span<char>* out, int8_t c) { for (char& each : *out) each = c; }"};
  auto const letters = column_of<std::int8_t>("", {'a', none, 'c'});
  transform_program const program{
      {letters}, {{.name = "s", .type = string, .supplied_offsets = true}}, code};
  auto const run = [&](auto const& offsets) {
    std::array const supplied{column_view{offsets}};
    return program.run({letters}, {.string_offsets = supplied});
  };
  EXPECT_THAT(rows_of(run(std::vector{0, 2, 3, 6}).column(0)),
              ElementsAre("'aa'", "NULL", "'ccc'"));
  EXPECT_EQ(
      error_of([&] { run(std::vector<std::int64_t>{0, 2, 3, 6}); }),
      "spec: output 0 (s): the program expects 4 offsets of int32 without nulls, got 4 of int64");
  EXPECT_THAT(error_of([&] { run(std::vector{0, 2, 1, 6}); }),
              HasSubstr("never decrease, but offset 2 is 1"));
  EXPECT_EQ(error_of([&] { program.run({letters}); }),
            "spec: the program expects run_options.string_offsets for 1 of its outputs, got 0");

  std::vector const offsets{0, 2, 2, 3};
  std::array const supplied{column_view{offsets}};
  std::string bytes = "....";
  std::uint8_t bits = 0;
  program.run_into({letters}, {{string, 3, bytes, &bits}}, {.string_offsets = supplied});
  EXPECT_EQ(bytes, "aac.");
  EXPECT_EQ(error_of([&] {
              program.run_into({letters}, {{string, 3, std::span{bytes}.first(2), &bits}},
                               {.string_offsets = supplied});
            }),
            "spec: output 0 (s): its offsets need room for 3 bytes, got 2");
}

TEST(udf, decimals_are_their_unscaled_integers_and_times_their_counts) {
  udf const code{.source =
                     "void f(int32_t* out, int64_t cents, int32_t days) { *out = cents * days; }"};
  auto const days = column_of<int>("", date32, {2, 100});
  auto const money = column_of<std::int64_t>("", decimal64(10, 2), {150, 150});
  EXPECT_THAT(
      rows_of(apply(code, {money.slice(0, 1), days.slice(0, 1)}, decimal32(4, 2)).column(0)),
      ElementsAre("3.00"));
  EXPECT_THAT(
      error_of([&] { apply(code, {money, days}, decimal32(4, 2)); }),
      HasSubstr(
          "at row 1: the UDF returned ARITHMETIC_OVERFLOW, or a decimal with too many digits"));
}

TEST(named_udf, is_fused_with_the_expression_and_runs_only_where_it_counts) {
  std::map<std::string, std::string> const headers{
      {"k.h", "#ifndef K\n#define K\nconstexpr int k = 12;\n#endif"}};
  named_udf const share{
      "share",
      {int64},
      int64,
      {.source = "#include \"k.h\"\nvoid transform(long* out, long n) { *out = k / n; }",
       .headers = headers}};
  named_udf const half{
      "half",
      {float64},
      float64,
      {.source = "#include \"k.h\"\nvoid transform(double* out, double x) { *out = x * 6 / k; }",
       .headers = headers}};
  std::vector<int> numbers(70, 0);
  numbers[69] = 4;
  transform_program const program{
      {numbers},
      sql{.select = "CASE WHEN c0 <> 0 THEN half(share(c0)) END, c0 > 0 AND SHARE(c0) = 3",
          .functions = {share, half}}};
  EXPECT_THAT(program.explain(), HasSubstr("  launch_0: the outputs"));
  table const result = program.run({numbers});
  EXPECT_THAT(rows_of(result.column(0).slice(68, 2)), ElementsAre("NULL", "1.5e0"));
  EXPECT_THAT(rows_of(result.column(1).slice(68, 2)), ElementsAre("false", "true"));
  EXPECT_THAT(error_of([&] {
                infer_outputs({numbers}, sql{.select = "share(0.5)", .functions = {share}});
              }),
              HasSubstr("`share` cannot take (decimal128(2, 1)). It takes (int64)"));
}

TEST(named_udf, with_user_data_runs_once_for_each_call_in_each_row_that_reaches_it) {
  named_udf const count{"tick",
                        {int32},
                        int32,
                        {.source = "void f(void* calls, int row, int* out, int) { *out = "
                                   "++static_cast<int*>(calls)[row]; }",
                         .has_user_data = true}};
  std::vector<int> calls(4);
  transform(
      {std::vector{0, 1, 2, 3}},
      sql{.select = "tick(c0), if(c0 > 1, tick(c0), 0)", .where = "c0 <> 3", .functions = {count}},
      {.user_data = calls.data()});
  EXPECT_THAT(calls, ElementsAre(1, 1, 2, 0));
}

}  // namespace
}  // namespace jitform::testing
