// Each part of a plan, from the host's columns and from the device's.
#include "gpu/dispatch/machine.hpp"
#include "gpu/dispatch/rows.hpp"

#include <algorithm>
#include <array>
#include <numeric>

namespace jitform::testing {
namespace {

class plans : public machine {
 protected:
  // Runs on both kinds of argument, and returns the rows on which they agree.
  static std::vector<std::vector<std::string>> results(transform_program const& program,
                                                       std::vector<column_view> const& arguments,
                                                       run_options const& run = {}) {
    table const from_host = program.run(arguments, run);
    table const from_device = program.run(placed(arguments), run);
    std::vector<std::vector<std::string>> columns;
    for (std::size_t i = 0; i < from_host.num_columns(); ++i) {
      auto const& rows = columns.emplace_back(rows_of(from_host.column(i)));
      EXPECT_EQ(from_host.column(i).null_count(), std::ranges::count(rows, "NULL"));
      EXPECT_EQ(from_device.column(i).device(), device());
      EXPECT_EQ(from_device.column(i).name(), program.outputs()[i].name);
      EXPECT_EQ(fetched(from_device.column(i)), rows);
    }
    return columns;
  }
};
JITFORM_ON_TARGETS(plans, all_targets());

TEST_P(plans, numbers_booleans_nulls_and_scalars_at_any_length_and_offset) {
  column_view const a = column_from<int>("a", many_rows, number_at);
  column_view const b = column_from<bool>(
      "b", many_rows, [](int row) { return row % 11 == 0 ? none : std::optional{row % 3 == 0}; });
  column_view const k = column_view{5}.named("k");
  auto const program = build({a, b, k}, "a + $k AS sum, NOT b AS flip, if(b, a, $k) AS choice, a");
  for (auto const& [first, rows] : {std::pair{0, many_rows}, {13, 65}, {7, 1}, {9, 0}}) {
    auto const got = results(program, {a.slice(first, rows), b.slice(first, rows), k});
    auto const number = [&, first = first](int row) { return number_at(first + row); };
    auto const flag = [first = first](int row) {
      return (first + row) % 11 == 0 ? none : std::optional{(first + row) % 3 == 0};
    };
    EXPECT_EQ(got[0], expected<int>(rows, [&](int i) {
                return number(i) ? std::optional{*number(i) + 5} : none;
              }));
    EXPECT_EQ(got[1], expected<bool>(
                          rows, [&](int i) { return flag(i) ? std::optional{!*flag(i)} : none; }));
    EXPECT_EQ(got[2], expected<int>(rows, [&](int i) { return flag(i) == true ? number(i) : 5; }));
    EXPECT_EQ(got[3], expected<int>(rows, number));
  }
  EXPECT_THAT(results(program, {a.slice(0, 2), b.slice(0, 2), scalar{int32}})[0],
              ElementsAre("NULL", "NULL"));
}

TEST_P(plans, the_lowest_failing_row_is_reported_even_under_a_filter) {
  std::vector<int> a(many_rows, 1);
  std::vector<int> b(many_rows, 1);
  auto const program =
      build({column_view{a}.named("a"), column_view{b}.named("b")}, "a + 1", "b + b > 0");
  auto const failure = [&] { return error_of([&] { program.run(placed({a, b})); }); };
  a[8'200] = a[700] = a[300] = a[20] = std::numeric_limits<int>::max();
  b[20] = 0;
  EXPECT_THAT(failure(), HasSubstr("overflow: overflow in `a + 1` at row 300:"));
  b[500] = std::numeric_limits<int>::max();
  EXPECT_THAT(failure(), HasSubstr("`a + 1` at row 300:"));
  b[299] = std::numeric_limits<int>::max();
  EXPECT_THAT(failure(), HasSubstr("`b + b` at row 299:"));
}

TEST_P(plans, a_large_graph_passes_through_relays_and_has_more_slots_than_a_launch_carries) {
  std::vector<column_view> columns;
  std::string sum = "0";
  std::string chain = "c0";
  for (int i = 0; i < 36; ++i) {
    std::string const name = "c" + std::to_string(i);
    columns.push_back(column_from<std::int64_t>(
        name, 100, [&](int row) { return row == 2 * i + 1 ? none : std::optional{row + i}; }));
    sum += " | " + name;
  }
  for (int i = 0; i < 125; ++i) chain.insert(0, "~(").append(" | 1)");
  auto const program = build(columns, chain + " AS chain, " + sum + " AS bits");
  ASSERT_THAT(program.explain(), HasSubstr("launch_0 to launch_"));
  auto const got = results(program, columns);
  EXPECT_EQ(got[0], expected<std::int64_t>(
                        100, [](int row) { return row == 1 ? none : std::optional{~(row | 1)}; }));
  EXPECT_EQ(got[1], expected<std::int64_t>(100, [](int row) {
              int bits = 0;
              for (int i = 0; i < 36; ++i) bits |= row + i;
              return row < 72 && row % 2 == 1 ? none : std::optional{bits};
            }));
}

TEST_P(plans, a_filter_keeps_some_rows_all_or_none) {
  std::vector const columns{column_from<int>("a", many_rows, number_at),
                            column_from<std::string>("s", many_rows, word_at),
                            column_view{0}.named("k")};
  auto const program = build(columns, "a, s, a < 100 AS small", "coalesce(a, 1) % 3 >= $k");
  for (int const k : {1, 0, 3}) {
    auto const got = results(program, {columns[0], columns[1], k});
    auto const is_kept = [&](int row) { return number_at(row).value_or(1) % 3 >= k; };
    EXPECT_EQ(got[0], expected<int>(many_rows, number_at, is_kept));
    EXPECT_EQ(got[1], expected<std::string>(many_rows, word_at, is_kept));
    EXPECT_EQ(got[2],
              expected<bool>(
                  many_rows, [](int i) { return number_at(i) ? std::optional{i < 100} : none; },
                  is_kept));
  }
}

TEST_P(plans, a_filter_of_more_tiles_than_one_wave_scans) {
  std::vector<int> numbers(512 * 512 + 700);
  std::iota(numbers.begin(), numbers.end(), 0);
  auto const program = build({column_view{numbers}}, "c0", "c0 & 65535 = 600");
  EXPECT_THAT(rows_of(program.run({numbers}).column(0)),
              ElementsAre("600", "66136", "131672", "197208", "262744"));
}

TEST_P(plans, text_is_made_in_every_layout_and_read_back_from_views) {
  constexpr int rows = 1'100;
  std::vector const columns{column_from<std::string>("s", rows + 5, word_at).slice(5, rows),
                            column_view{scalar{std::string(2'000, '!')}}.named("mark")};
  transform_program const program{columns,
                                  {{.name = "a", .type = string},
                                   {.name = "b", .type = large_string},
                                   {.name = "c", .type = string_view}},
                                  sql{.select = "upper(s), s || right($mark, 1), s || s"},
                                  options()};
  auto const each = [](auto const& change) {
    return expected<std::string>(rows, [&](int row) {
      return word_at(row + 5) ? std::optional{change(*word_at(row + 5))} : none;
    });
  };
  auto const got = results(program, columns);
  EXPECT_EQ(got[0], each([](std::string s) {
              return s.assign(s.size(), static_cast<char>(s[0] - 'a' + 'A'));
            }));
  EXPECT_EQ(got[1], each([](std::string const& s) { return s + "!"; }));
  EXPECT_EQ(got[2], each([](std::string const& s) { return s + s; }));
  EXPECT_TRUE(results(program, {columns[0].slice(0, 0), columns[1]})[2].empty());

  column_view const views = program.run(placed(columns)).column("c");
  EXPECT_EQ(results(build({views}, "c || ''"), {copy_to(views, {})})[0], got[2]);
}

TEST_P(plans, scratch_grows_as_text_needs_and_no_further_than_the_limit) {
  program_options small = options();
  small.limits.run_bytes = 100'000;
  transform_program const program{parse_inputs("n BIGINT"), sql{.select = "repeat('ab', n)"},
                                  small};
  std::vector<std::int64_t> const counts{1, 20'000, 0};
  EXPECT_EQ(results(program, {counts})[0], expected<std::string>(3, [&](int row) {
              std::string text;
              for (int i = 0; i < counts[row]; ++i) text += "ab";
              return text;
            }));
  for (std::int64_t const too_many : {60'000, 2'000'000'000}) {
    EXPECT_THAT(error_of([&] { program.run({std::vector{too_many}}); }),
                HasSubstr("limit: the run needs more than 100000 bytes"));
  }
}

TEST_P(plans, a_udf_fills_supplied_offsets_and_reads_user_data) {
  udf const code{
      .source =
          "__device__ void f(void* letters, int row, cuda::std::span<char>* out, int n) {"
          " for (char& c : *out) c = static_cast<char*>(letters)[row] + n; }",
      .has_user_data = true};
  column_view const shifts = column_of<int>("n", {0, none, 1});
  transform_program const program{
      {shifts}, {{.name = "s", .type = string, .supplied_offsets = true}}, code, options()};
  column_view const letters = placed(std::vector<std::uint8_t>{'a', 'm', 'x'});
  std::vector const offsets{0, 2, 3, 6};
  for (column_view const& supplied : {column_view{offsets}, placed(offsets)}) {
    run_options const run{.user_data = const_cast<void*>(letters.data()),
                          .string_offsets = {&supplied, 1}};
    EXPECT_THAT(results(program, {shifts}, run)[0], ElementsAre("'aa'", "NULL", "'yyy'"));
    std::string bytes = ".......";
    std::uint8_t bits = 0;
    program.run_into({shifts}, {{string, 3, bytes, &bits}}, run);
    EXPECT_EQ(bytes, std::string("aa\0yyy.", 7));
    EXPECT_EQ(bits, 0b101);
  }
}

TEST_P(plans, run_into_fills_memory_on_the_device_and_on_the_host) {
  constexpr int rows = 300;
  column_view const a = column_from<int>("a", rows, number_at);
  auto const program = build({a}, "a, a > 9 AS large", "a IS NULL OR a % 2 = 0");
  auto const is_kept = [](int row) { return number_at(row).value_or(0) % 2 == 0; };
  auto const numbers = expected<int>(rows, number_at, is_kept);
  auto const [first, first_view] = room_for(int32, rows);
  auto const [second, second_view] = room_for(boolean, rows);
  std::int64_t const kept = program.run_into({placed(a)}, {first, second});
  EXPECT_EQ(fetched(first_view.slice(0, kept)), numbers);
  EXPECT_EQ(fetched(second_view.slice(0, kept)),
            expected<bool>(
                rows, [](int i) { return number_at(i) ? std::optional{i > 9} : none; }, is_kept));

  std::vector<int> values(numbers.size());
  std::array<std::uint8_t, rows / 8 + 1> bits{};
  EXPECT_EQ(program.run_into({a}, {{values, bits.data()}, second}), kept);
  EXPECT_EQ(rows_of(column_view{values, bits.data()}), numbers);

  EXPECT_THAT(error_of([&] { program.run_into({placed(a)}, {values, second}); }),
              HasSubstr("spec: output 0 (a): it can be null in this run, got no validity bitmap"));
  EXPECT_EQ(program.run_into({placed(a.slice(4, 6))}, {values, second}), 3);
  EXPECT_EQ(
      error_of([&] { program.run_into({a}, {{int32, 5, values.data(), bits.data()}, second}); }),
      "spec: output 0 (a): the run gives " + std::to_string(kept) + " rows, got room for 5");
  EXPECT_EQ(error_of([&] { program.run_into({first_view}, {first, second}); }),
            "spec: output 0 (a): its memory overlaps that of input 0");
}

TEST_P(plans, arguments_on_the_device_are_checked_like_the_hosts) {
  transform_program const program{parse_inputs("s VARCHAR NOT NULL"), sql{.select = "s"},
                                  options()};
  column_view const words = placed(column_of<std::string>("s", string, {"a", "\xff", none}));
  EXPECT_EQ(error_of([&] { program.run({words}); }),
            "spec: input 0 (s): the program expects no nulls, got one at row 2");
  EXPECT_EQ(program.run({words.slice(0, 2)}).num_rows(), 2);
  EXPECT_THAT(
      error_of([&] { program.run({words.slice(0, 2)}, {.validation = validation::contents}); }),
      HasSubstr("spec: input 0 (s): row 1: the text is not UTF-8"));
  EXPECT_EQ(error_of([&] { program.run({placed(std::vector{1})}); }),
            "spec: input 0 (s): the program expects string, got int32");
}

}  // namespace
}  // namespace jitform::testing
