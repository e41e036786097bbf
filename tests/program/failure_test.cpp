// Which failures count, and which one is reported.
#include "support/test_columns.hpp"

namespace jitform::testing {
namespace {

constexpr int most = std::numeric_limits<int>::max();

TEST(failure, names_its_code_the_expression_the_row_and_a_remedy) {
  auto const price = column_of<int>("price", {1, none, most, most});
  auto const quantity = column_of<int>("quantity", {1, 2, 2, 2});
  try {
    select("price * quantity - 1", {price, quantity});
    FAIL();
  } catch (error const& thrown) {
    EXPECT_EQ(thrown.code(), error_code::overflow);
    EXPECT_EQ(thrown.row(), 2);
    EXPECT_STREQ(thrown.what(),
                 "overflow in `price * quantity` at row 2: the result does not fit int32. Cast an "
                 "operand to BIGINT, or use TRY(...)");
  }
}

TEST(failure, only_a_choice_or_try_drops_one) {
  auto const a = column_of<int>("a", {most, 1});
  table const result = select(
      "CASE WHEN a < 9 THEN a + 1 END, coalesce(a, a + 1), a < 9 AND a + 1 > 0, a > 9 OR a + 1 > "
      "0, TRY(a + 1), "
      "if(a = 0, 2147483647 + 1, 7)",
      {a});
  EXPECT_THAT(rows_of(result.column(0)), ElementsAre("NULL", "2"));
  EXPECT_THAT(rows_of(result.column(1)), ElementsAre("2147483647", "1"));
  EXPECT_THAT(rows_of(result.column(2)), ElementsAre("false", "true"));
  EXPECT_THAT(rows_of(result.column(3)), ElementsAre("true", "true"));
  EXPECT_THAT(rows_of(result.column(4)), ElementsAre("NULL", "2"));
  EXPECT_THAT(rows_of(result.column(5)), ElementsAre("7", "7"));

  for (char const* kept :
       {"(a + 1) + NULL", "NULL AND a + 1 > 0", "a + 1 > 0 AND false", "TRY_CAST(a + 1 AS TINYINT)",
        "(a + 1) IS NULL", "CASE WHEN a + 1 > 0 THEN NULL END + 1"}) {
    EXPECT_THAT(error_of([&] { select(kept, {a}); }), HasSubstr("overflow in `a + 1` at row 0"))
        << kept;
  }
}

TEST(failure, within_a_row_the_first_in_the_order_written_is_reported) {
  auto const a = column_of<int>("a", {most});
  EXPECT_THAT(error_of([&] { select("if(false, a * 2, 0) + (sqrt(-a) + a * 2), a + 1", {a}); }),
              HasSubstr("invalid value in `sqrt(-a)` at row 0: the operand is negative"));
}

TEST(failure, of_scalars_alone_counts_only_where_a_row_uses_it) {
  auto const a = column_of<int>("a", {1, 2});
  auto const s = column_view{most}.named("s");
  transform_program const program{{a, s}, sql{.select = "if(a > 1, $s + 1, 0)"}};
  EXPECT_EQ(program.run({a.slice(0, 1), s}).num_rows(), 1);
  EXPECT_THAT(error_of([&] { program.run({a, s}); }), HasSubstr("`$s + 1` at row 1"));
}

TEST(failure, the_lowest_row_is_reported_on_any_number_of_threads) {
  std::vector<int> numbers(1'500'000, 1);
  for (int const threads : {1, 2, 7}) {
    transform_program const program{{numbers}, sql{.select = "c0 + 1"}, {.threads = threads}};
    for (int const row : {0, 63, 64, 700'001, 1'499'999}) {
      std::ranges::fill(numbers, 1);
      std::fill(numbers.begin() + row, numbers.end(), most);
      EXPECT_THAT(error_of([&] { program.run({numbers}); }),
                  HasSubstr("at row " + std::to_string(row) + ":"));
    }
  }
}

TEST(failure, a_later_launch_can_hold_the_lowest_row) {
  std::string text;
  for (int i = 1; i <= 60; ++i) text += "c0 + " + std::to_string(i) + ", ";
  std::vector<int> numbers(2000, 0);
  numbers[1500] = most;
  transform_program const program{{numbers}, sql{.select = text}};
  ASSERT_THAT(program.explain(), HasSubstr("launch_0 to launch_"));
  EXPECT_THAT(error_of([&] { program.run({numbers}); }), HasSubstr("`c0 + 1` at row 1500"));
  numbers[1499] = most - 59;
  EXPECT_THAT(error_of([&] { program.run({numbers}); }), HasSubstr("`c0 + 60` at row 1499"));
}

}  // namespace
}  // namespace jitform::testing
