// Every Arrow layout, on its way to a device, through a program there, and back.
#include "columns/producer.hpp"
#include "gpu/dispatch/machine.hpp"

#include <jitform/program.hpp>

#include <numeric>

namespace jitform::testing {
namespace {

using ::testing::HasSubstr;

// The rows as another Arrow library reads them.
std::vector<std::string> read_back(column_view const& column) {
  return rows_of(arrow_pair{copy_to(column, {})});
}

std::vector<std::string> rows_of_sample(array_plan plan, std::int64_t first, std::int64_t count) {
  plan.offset += first;
  plan.length = count;
  return rows_of(arrow_pair{plan});
}

// The same memory, which a result may not go on using.
column_view borrowed(column_view const& column) { return column_view{column.parts()}; }

using layouts = machine;
JITFORM_ON_TARGETS(layouts, all_targets());

TEST_P(layouts, any_slice_is_copied_to_the_device_within_it_and_back) {
  for (array_plan const& plan : samples()) {
    column_view const whole = imported(plan);
    column_view const there = placed(whole);
    for (auto const& [first, count] : {std::pair{0, 5}, {322, 11}, {9, 0}}) {
      auto const rows = rows_of_sample(plan, first, count);
      EXPECT_EQ(read_back(placed(whole.slice(first, count))), rows) << plan.name;
      EXPECT_EQ(read_back(placed(there.slice(first, count))), rows) << plan.name;
    }
  }
}

TEST_P(layouts, a_filter_carries_every_layout_that_is_not_nested) {
  std::vector<int> numbers(sample_rows);
  std::iota(numbers.begin(), numbers.end(), 0);
  std::vector columns{column_view{numbers}.named("n")};
  for (char const* const name :
       {"null", "boolean", "int8", "float16", "int32", "no_nulls", "interval", "decimal256",
        "fixed_binary", "empty_binary", "string", "large_binary", "string_view", "dictionary",
        "dictionary_of_lists", "extension", "extension_of_views", "extension_of_dictionary"}) {
    columns.push_back(imported(sample(name)));
  }
  auto const program = build(columns, "*", "n & 3 = 1");
  std::vector<column_view> owners = placed(columns);
  std::vector<column_view> views = owners;
  for (column_view& view : views) view = borrowed(view);
  table const results[] = {program.run(columns), program.run(views)};
  owners.clear();
  for (std::size_t i = 1; i < columns.size(); ++i) {
    std::vector<std::string> const all = rows_of(arrow_pair{sample(columns[i].name())});
    std::vector<std::string> kept;
    for (std::size_t row = 1; row < all.size(); row += 4) kept.push_back(all[row]);
    for (table const& result : results)
      EXPECT_EQ(read_back(result.column(i)), kept) << columns[i].name();
  }
}

TEST_P(layouts, a_passed_column_shares_its_owner_or_is_copied) {
  array_plan plan = sample("map");
  plan.length = 10;
  column_view owner = placed(imported(plan));
  auto const program = build({owner}, "*");
  EXPECT_EQ(program.run({owner}).column(0).data(), owner.data());
  table const copied = program.run({borrowed(owner)});
  EXPECT_NE(copied.column(0).data(), owner.data());
  owner = 0;
  EXPECT_EQ(read_back(copied.column(0)), rows_of(arrow_pair{plan}));
}

TEST_P(layouts, dictionaries_and_fields_are_computed_on) {
  array_plan const words{"u", 4, {"\x0d", int32s({0, 2, 2, 5, 8}), "abcdebad"}};
  array_plan const coded{.format = "c",
                         .length = 5,
                         .buffers = {"\x1b", std::string{"\2\0\3\1\0", 5}},
                         .dictionary = {words},
                         .name = "d"};
  array_plan const numbers{
      .format = "i", .length = 5, .buffers = {"\x1d", int32s({1, 2, 3, 4, 5})}, .name = "n"};
  array_plan const both{
      .format = "+s", .length = 5, .buffers = {"\x0f"}, .children = {numbers, coded}, .name = "s"};
  std::vector const columns{imported(coded), imported(both)};
  auto const program = build(columns, "coalesce(d, '?') || '!', s.n + 1, s.d");
  auto const texts = [](column_view const& column) {
    column_view const here = copy_to(column, {});
    std::vector<std::string> rows(here.size());
    for (int row = 0; row < here.size(); ++row) rows[row] = to_string(here.at(row));
    return rows;
  };
  for (table const& result : {program.run(columns), program.run(placed(columns))}) {
    using rows = std::vector<std::string>;
    EXPECT_EQ(texts(result.column(0)), (rows{"'cde!'", "'ab!'", "'?!'", "'?!'", "'ab!'"}));
    EXPECT_EQ(texts(result.column(1)), (rows{"2", "NULL", "4", "5", "NULL"}));
    EXPECT_EQ(texts(result.column(2)), (rows{"'cde'", "'ab'", "NULL", "NULL", "NULL"}));
  }
}

TEST_P(layouts, a_column_at_an_odd_address_is_read) {
  std::string const bytes = "?" + int64s({5, -7});
  column_view const held = placed(std::vector<std::int8_t>{bytes.begin(), bytes.end()});
  column_view const odd{{.type = int64,
                         .size = 2,
                         .values = static_cast<char const*>(held.data()) + 1,
                         .device = device()}};
  column_view const result = copy_to(build({odd}, "~c0").run({odd}).column(0), {});
  EXPECT_THAT(result.values<std::int64_t>(), ::testing::ElementsAre(-6, 6));
}

using refusals = machine;
JITFORM_ON_TARGETS(refusals, gpu_targets());

TEST_P(refusals, what_needs_the_cpu_is_named_when_the_program_is_built) {
  std::string const ending = " only on the CPU, and the target is " + GetParam();
  std::vector const columns{imported(sample("string")).named("s"),
                            imported(sample("list")).named("items")};
  EXPECT_EQ(failure_of([&] { build(columns, "NOT regexp_matches(s, 'a+')"); }),
            "unsupported: `regexp_matches(s, 'a+')` runs" + ending);
  EXPECT_EQ(failure_of([&] { build(columns, "s", "CAST(s AS DOUBLE) > 0"); }),
            "unsupported: `CAST(s AS float64)` runs" + ending);
  EXPECT_THAT(failure_of([&] { build(columns, "s, items", "s = ''"); }),
              ::testing::AllOf(HasSubstr("unsupported: output 1 (items): a filter carries list"),
                               HasSubstr(ending)));
}

}  // namespace
}  // namespace jitform::testing
