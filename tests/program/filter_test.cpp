// `where`, and IN lists long enough to be data.
#include "support/test_columns.hpp"

#include <numeric>

namespace jitform::testing {
namespace {

constexpr int most = std::numeric_limits<int>::max();

table filtered(sql const& text, list_view<column_view> arguments,
               program_options const& options = {}) {
  return transform(arguments, text, {}, options);
}

TEST(filter, keeps_the_rows_where_it_is_true_in_computed_and_passed_columns) {
  auto const a = column_of<int>("a", {1, none, 3, 4});
  auto const s = column_of<std::string>("s", string, {"w", "x", none, "z"});
  table const result =
      filtered({.select = "a * 10, s, coalesce(s, '?'), s IS NULL", .where = "a <> 4"}, {a, s});
  EXPECT_THAT(rows_of(result.column(0)), ElementsAre("10", "30"));
  EXPECT_THAT(rows_of(result.column(1)), ElementsAre("'w'", "NULL"));
  EXPECT_THAT(rows_of(result.column(2)), ElementsAre("'w'", "'?'"));
  EXPECT_THAT(rows_of(result.column(3)), ElementsAre("false", "true"));
}

TEST(filter, gives_a_mask_or_row_indices_on_request) {
  auto const a = column_of<int>("a", {1, none, 3, 4});
  EXPECT_THAT(
      rows_of(filtered({.where = "a <> 3"}, {a}, {.filter = filter_result::mask}).column("mask")),
      ElementsAre("true", "false", "false", "true"));
  table const indexed =
      filtered({.select = "-a", .where = "a <> 3"}, {a}, {.filter = filter_result::indices});
  EXPECT_THAT(indexed.column("row_index").values<std::int64_t>(), ElementsAre(0, 3));
  EXPECT_THAT(indexed.column(1).values<int>(), ElementsAre(-1, -4));
  EXPECT_THAT(error_of([&] { filtered({.select = "a"}, {a}, {.filter = filter_result::mask}); }),
              HasSubstr("has no `where`"));
}

TEST(filter, its_failure_counts_on_every_row_and_an_outputs_only_on_kept_rows) {
  sql const text{.select = "b + 1", .where = "a + 1 > 5"};
  auto const outcome = [&](std::vector<std::optional<int>> const& a,
                           std::vector<std::optional<int>> const& b) {
    return error_of([&] { filtered(text, {column_of<int>("a", a), column_of<int>("b", b)}); });
  };
  EXPECT_EQ(outcome({0, 9}, {most, 1}), "no error");
  EXPECT_THAT(outcome({0, 9, most}, {1, most, 1}), HasSubstr("`b + 1` at row 1"));
  EXPECT_THAT(outcome({9, most, 9}, {1, 1, most}), HasSubstr("`a + 1` at row 1"));
  EXPECT_THAT(outcome({most}, {most}), HasSubstr("`a + 1` at row 0"));
}

TEST(filter, of_any_density_on_any_number_of_threads_keeps_the_order) {
  std::vector<std::int64_t> numbers(700'001);
  std::iota(numbers.begin(), numbers.end(), 0);
  for (int const threads : {1, 3}) {
    transform_program const program{
        {numbers, std::int64_t{0}},
        sql{.select = "c0 * 2, c0, if(c0 % 2 = 0, 'even number, long', NULL)",
            .where = "c0 % $c1 = 0"},
        {.threads = threads}};
    for (std::int64_t const step : {1, 3, 5000, 1'000'000}) {
      table const result = program.run({numbers, step});
      ASSERT_EQ(result.num_rows(), 700'000 / step + 1);
      auto const doubled = result.column(0).values<std::int64_t>();
      auto const passed = result.column(1).values<std::int64_t>();
      for (std::int64_t i = 0; i < result.num_rows(); i += 1 + i / 1000) {
        ASSERT_EQ(doubled[i], 2 * i * step);
        ASSERT_EQ(passed[i], i * step);
        ASSERT_EQ(result.column(2).at(i),
                  i * step % 2 == 0 ? scalar{"even number, long"} : scalar{string});
      }
    }
  }
}

TEST(filter, run_into_returns_how_many_rows_it_kept) {
  std::vector const numbers{1, 2, 3, 4};
  transform_program const program{{numbers}, sql{.select = "c0 + 1, c0", .where = "c0 % 2 = 0"}};
  std::vector<int> next(2);
  std::vector<int> same(4);
  EXPECT_EQ(program.run_into({numbers}, {next, same}), 2);
  EXPECT_THAT(next, ElementsAre(3, 5));
  EXPECT_THAT(same, ElementsAre(2, 4, 0, 0));
}

std::string list_of(int count, std::string const& before, std::string const& after) {
  std::string text;
  for (int i = 0; i < count; ++i)
    text.append(i == 0 ? "" : ", ").append(before).append(std::to_string(3 * i)).append(after);
  return text;
}

TEST(long_in_list, finds_numbers_and_text_and_is_three_valued) {
  table const result =
      select("a IN (" + list_of(500, "", "") + "), a IN (" + list_of(50, "", "") +
                 ", NULL), a IN (" + list_of(50, "", ".0") + "), x IN (" + list_of(50, "", ".1") +
                 ", 0e0, 'nan'::DOUBLE), s IN (" + list_of(50, "'a long key ", "'") + ")",
             {column_of<std::int16_t>("a", {3, 1497, 4, none}),
              column_of<double>("x", {6.1, -0.0, 6.2, std::nan("")}),
              column_of<std::string>("s", string, {"a long key 147", "a long key 1", "", none})});
  EXPECT_THAT(rows_of(result.column(0)), ElementsAre("true", "true", "false", "NULL"));
  EXPECT_THAT(rows_of(result.column(1)), ElementsAre("true", "NULL", "NULL", "NULL"));
  EXPECT_THAT(rows_of(result.column(2)), ElementsAre("true", "false", "false", "NULL"));
  EXPECT_THAT(rows_of(result.column(3)), ElementsAre("true", "true", "false", "true"));
  EXPECT_THAT(rows_of(result.column(4)), ElementsAre("true", "false", "false", "NULL"));
}

// Keys that lie close together index a bitmap instead, whose range is in the code.
TEST(long_in_list, of_scattered_keys_is_data_so_another_needs_no_compile) {
  std::vector<std::int64_t> const numbers{30'000'007, 31'000'007, 130'000'007};
  EXPECT_THAT(rows_of(select("c0 IN (" + list_of(40, "", "000007") + ")", {numbers}).column(0)),
              ElementsAre("true", "false", "false"));
  auto const compiles = stats().compiles;
  EXPECT_THAT(
      rows_of(select("c0 IN (" + list_of(20'000, "1", "000007") + ")", {numbers}).column(0)),
      ElementsAre("false", "false", "true"));
  EXPECT_EQ(stats().compiles, compiles);
}

}  // namespace
}  // namespace jitform::testing
