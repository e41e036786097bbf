// Compaction of every layout, against picking rows from the source's text one at a time.
#include "columns/compact.hpp"

#include "columns/contents.hpp"
#include "columns/producer.hpp"
#include "support/guarded_memory.hpp"

namespace jitform::testing {
namespace {

using keeps = bool (*)(int row);

// Empty and full, scattered, nearly full, and runs that start and end on words and between them.
constexpr keeps patterns[] = {
    [](int) { return false; },
    [](int) { return true; },
    [](int row) { return row * row % 7 < 2; },
    [](int row) { return row % 100 == 63; },
    [](int row) { return row % 31 != 0; },
    [](int row) { return row != 0; },
    [](int row) { return row > 1 && row < 260; },
    [](int row) { return row >= 64 && row < 256; },
};

// The bits after the last row are set, and must not count.
guarded_memory mask_of(keeps keep, int rows) {
  std::vector<std::uint8_t> bytes((rows + 7) / 8, 0xFF);
  for (int row = 0; row < rows; ++row) bytes[row / 8] ^= keep(row) ? 0 : 1 << row % 8;
  return guarded_memory::copy_of(bytes);
}

void expect_compacts(array_plan const& plan, int first, int count, bool is_owned) {
  auto const all = rows_of(arrow_pair{plan});
  for (keeps const& keep : patterns) {
    SCOPED_TRACE(plan.name + " from " + std::to_string(first) + ", pattern " +
                 std::to_string(&keep - patterns));
    std::vector<std::string> expected;
    for (int row = 0; row < count; ++row) {
      if (keep(row)) expected.push_back(all[first + row]);
    }
    column_view const result = [&] {
      arrow_pair source{plan};
      column_view const column = is_owned ? import_column(source.schema, &source.array)
                                          : view_column(source.schema, source.array);
      return compact(column.slice(first, count), mask_of(keep, count).as<std::uint8_t>(),
                     std::ssize(expected), std::string{"kept"});
    }();
    EXPECT_EQ(rows_of(result), expected);
    EXPECT_EQ(result.name(), "kept");
    EXPECT_NO_THROW(check_contents(result, "result"));
  }
}

TEST(compact, keeps_the_selected_rows_of_every_layout_and_outlives_its_source) {
  for (array_plan const& plan : samples()) {
    expect_compacts(plan, 0, sample_rows, true);
    expect_compacts(plan, 13, 320, false);
    expect_compacts(plan, 7, 0, true);
  }
  EXPECT_EQ(live_arrays(), 0);
}

TEST(compact, keeps_rare_rows_and_their_clusters_across_a_long_column) {
  constexpr int rows = 20'001;
  keeps const keep = [](int row) { return row % 500 == 0 || (row > 4000 && row < 4200); };
  std::vector<int> numbers(rows);
  std::vector<int> expected;
  for (int row = 0; row < rows; ++row) {
    numbers[row] = 3 * row;
    if (keep(row)) expected.push_back(3 * row);
  }
  column_view const result =
      compact(numbers, mask_of(keep, rows).as<std::uint8_t>(), std::ssize(expected), "");
  EXPECT_EQ(std::vector(result.values<int>().begin(), result.values<int>().end()), expected);
}

TEST(compact, shares_dictionaries_and_the_data_of_views) {
  std::uint8_t const mask = 0b101;
  column_view const encoded = imported(sample("dictionary")).slice(0, 3);
  EXPECT_EQ(compact(encoded, &mask, 2, "").dictionary().bytes(), encoded.dictionary().bytes());
  column_view const views = imported(sample("string_view")).slice(0, 3);
  EXPECT_EQ(compact(views, &mask, 2, "").arrow()->buffers[3], views.arrow()->buffers[3]);
}

TEST(compact, refuses_what_would_overrun_a_buffer) {
  std::uint8_t const mask = 0b101;
  auto const failure = [&](array_plan const& plan, int kept) {
    return failure_of([&] { compact(imported(plan).slice(0, 3), &mask, kept, "c"); });
  };
  EXPECT_EQ(failure(sample("int8"), 1), "internal: column `c`: the mask keeps 2 rows, not 1");
  for (auto const& offsets : {int32s({0, 4, 0, 4}), int32s({0, 9, 9, 4}), int32s({0, -1, 2, 4})}) {
    EXPECT_EQ(failure({"u", 3, {std::nullopt, offsets, "abcd"}}, 2),
              "spec: column `c`: the offsets are not in order");
  }
}

}  // namespace
}  // namespace jitform::testing
