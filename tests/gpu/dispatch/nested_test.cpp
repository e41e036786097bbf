// Lists, structs and maps: reading them in each layout, lambdas, and outputs that are made of them.
#include "columns/producer.hpp"
#include "gpu/dispatch/machine.hpp"

#include <jitform/arrow_device.hpp>
#include <jitform/program.hpp>

#include <numeric>

namespace jitform::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using rows = std::vector<std::string>;

// More than a stand-in's grid has threads, with items for several slices of a small limit.
constexpr int many_lists = 8'303;

rows read_back(column_view const& column) { return rows_of(arrow_pair{copy_to(column, {})}); }

// Row `r` has `r % 4` items, which count on from row to row.
array_plan counting_lists(int count) {
  std::vector<std::int32_t> offsets{0};
  for (int row = 0; row < count; ++row) offsets.push_back(offsets.back() + row % 4);
  std::vector<std::int32_t> items(offsets.back());
  std::iota(items.begin(), items.end(), 0);
  return {.format = "+l",
          .length = count,
          .buffers = {std::nullopt, int32s(offsets)},
          .children = {{"i", std::ssize(items), {std::nullopt, int32s(items)}}},
          .name = "xs"};
}

using nested = machine;
JITFORM_ON_TARGETS(nested, all_targets());

TEST_P(nested, a_list_of_any_layout_is_read_and_made_again_item_by_item) {
  for (char const* const name : {"list", "list_of_lists", "list_of_views", "list_view",
                                 "large_list_view", "fixed_list", "dictionary_of_lists"}) {
    array_plan plan = sample(name);
    plan.name = "xs";
    column_view const whole = imported(plan);
    auto const program = build({whole}, "[x FOR x IN xs], [xs[i] FOR i IN range(1, len(xs) + 1)]");
    for (auto const& [first, count] : {std::pair{0, 90}, {322, 11}, {9, 0}}) {
      rows const expected = rows_of(arrow_pair{whole.slice(first, count)});
      for (column_view const& given : {whole, placed(whole)}) {
        table const result = program.run({given.slice(first, count)});
        EXPECT_EQ(read_back(result.column(0)), expected) << name;
        EXPECT_EQ(read_back(result.column(1)), expected) << name;
      }
    }
  }
}

TEST_P(nested, a_map_from_another_library_is_read_where_it_lies) {
  array_plan const keys{.format = "u",
                        .length = 3,
                        .buffers = {std::nullopt, int32s({0, 1, 3, 4}), "abca"},
                        .name = "key",
                        .flags = 0};
  array_plan const values{
      .format = "i", .length = 3, .buffers = {"\x05", int32s({1, 2, 3})}, .name = "value"};
  array_plan const entries{.format = "+s",
                           .length = 3,
                           .buffers = {std::nullopt},
                           .children = {keys, values},
                           .flags = 0};
  column_view const there = placed(imported({.format = "+m",
                                             .length = 4,
                                             .buffers = {"\x0d", int32s({0, 2, 2, 2, 3})},
                                             .children = {entries},
                                             .name = "m"}));
  arrow_pair described;
  ArrowDeviceArray array{};
  export_device_column(there, &described.schema, &array);
  column_view const map = import_device_column(described.schema, &array);
  table const result = build({map},
                             "m['a'], cardinality(m), map_contains(m, 'bc'), "
                             "list_sum(map_values(m))::INT, {'k': map_keys(m)}::VARCHAR")
                           .run({map});
  EXPECT_EQ(result.column(0).device(), device());
  EXPECT_THAT(fetched(result.column(0)), ElementsAre("1", "NULL", "NULL", "3"));
  EXPECT_THAT(fetched(result.column(1)), ElementsAre("2", "NULL", "0", "1"));
  EXPECT_THAT(fetched(result.column(2)), ElementsAre("true", "NULL", "false", "false"));
  EXPECT_THAT(fetched(result.column(3)), ElementsAre("1", "NULL", "NULL", "3"));
  EXPECT_EQ(copy_to(result.column(4), {}).at(0).text(), "{'k': [a, bc]}");
}

TEST_P(nested, a_lambda_has_its_items_their_places_and_its_row) {
  std::vector<std::int32_t> numbers(many_lists);
  std::iota(numbers.begin(), numbers.end(), 0);
  std::vector const columns{imported(counting_lists(many_lists)), column_view{numbers}.named("n")};
  array_plan expected = counting_lists(many_lists);
  std::vector<std::int64_t> items;
  for (int row = 0; row < many_lists; ++row) {
    for (int place = 1; place <= row % 4; ++place) items.push_back(std::ssize(items) * place - row);
  }
  expected.children = {{"l", std::ssize(items), {std::nullopt, int64s(items)}}};
  auto const program = build(columns, "list_transform(xs, lambda x, i: x * i - n)");
  EXPECT_EQ(read_back(program.run(placed(columns)).column(0)), rows_of(arrow_pair{expected}));
}

TEST_P(nested, one_long_list_is_made_a_slice_at_a_time_within_the_limit) {
  std::vector const sizes{2, 0, 20'001, 3};
  column_view const n = column_view{sizes}.named("n");
  program_options small = options();
  small.limits.run_bytes = 400'000;
  transform_program const program{
      {n}, sql{.select = "list_sum([nullif(i + n, 5) FOR i IN range(n)])::BIGINT"}, small};
  EXPECT_THAT(fetched(program.run({n}).column(0)), ElementsAre("5", "NULL", "600050001", "7"));
  std::vector const vast{2'000'000'000};
  EXPECT_THAT(failure_of([&] { program.run({column_view{vast}}); }), HasSubstr("limit: "));
}

TEST_P(nested, a_failure_names_the_lowest_row_that_counts_and_its_first_item) {
  column_view const xs = placed(imported(counting_lists(700)));
  // Row 402 holds 601 and 602, and row 403 the next three.
  auto const failure = [&](std::string select, std::string where = {}) {
    return failure_of([&] { build({xs}, std::move(select), std::move(where)).run({xs}); });
  };
  std::string const lambda = "[if(x = 601, (x - 602)::UTINYINT, x * 3567249) FOR x IN xs]";
  EXPECT_THAT(failure(lambda), ::testing::AllOf(HasSubstr("row 402"), HasSubstr("uint8")));
  EXPECT_THAT(failure(lambda, "len(xs) <> 2"),
              ::testing::AllOf(HasSubstr("row 403"), HasSubstr("3567249")));
  EXPECT_THAT(failure("xs[1] * 7000000, " + lambda), HasSubstr("row 206"));
  EXPECT_EQ(failure("if(xs[1] < 600, " + lambda + ", NULL)"), "no error");
}

using nested_refusals = machine;
JITFORM_ON_TARGETS(nested_refusals, gpu_targets());

TEST_P(nested_refusals, a_fold_is_named_when_the_program_is_built) {
  EXPECT_EQ(failure_of([] {
              build({imported(counting_lists(1))}, "list_reduce(xs, (a, b) -> a + b) + 1");
            }),
            "unsupported: `list_reduce` folds a list, which runs only on the CPU, and the target "
            "is " +
                GetParam());
}

}  // namespace
}  // namespace jitform::testing
