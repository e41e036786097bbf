// The examples of the function reference are tests: each is SQL that must be true.
#include "support/test_columns.hpp"

namespace jitform::testing {
namespace {

TEST(operation_table, every_example_is_true) {
  std::vector<std::string_view> examples;
  std::string text;
  for (operation_info const& entry : operations()) {
    if (entry.example.empty()) continue;
    examples.push_back(entry.example);
    text += std::string{entry.example} + ", ";
  }
  table const result = transform({}, sql{.select = text}, {.rows = 1});
  ASSERT_EQ(result.num_columns(), examples.size());
  for (std::size_t i = 0; i < examples.size(); ++i) {
    EXPECT_THAT(rows_of(result.column(i)), ElementsAre("true")) << examples[i];
  }
}

TEST(operation_table, every_documented_row_says_what_it_takes) {
  for (operation_info const& entry : operations()) {
    EXPECT_FALSE(entry.takes.empty()) << entry.name;
    EXPECT_FALSE(entry.spellings.empty()) << entry.name;
    EXPECT_FALSE(entry.example.empty()) << entry.name;
  }
}

}  // namespace
}  // namespace jitform::testing
