// A run on the CPU with the host's allocator.
#include "support/test_columns.hpp"

#include <algorithm>
#include <cstdlib>
#include <map>
#include <mutex>
#include <stdexcept>

namespace jitform::testing {
namespace {

using ::testing::StartsWith;

class counting_allocator : public device_allocator {
 public:
  void* allocate(std::size_t bytes, device_stream /*stream*/) override {
    std::scoped_lock const lock{mutex_};
    if (calls++ == refused_call) {
      if (calls % 2 == 0) return nullptr;
      throw std::runtime_error{"over the query's budget"};
    }
    void* const memory = std::malloc(bytes);
    sizes_[memory] = bytes;
    peak = std::max(peak, held += static_cast<std::int64_t>(bytes));
    return memory;
  }

  void deallocate(void* memory, std::size_t bytes, device_stream /*stream*/) noexcept override {
    std::scoped_lock const lock{mutex_};
    EXPECT_EQ(sizes_.extract(memory).mapped(), bytes);
    held -= static_cast<std::int64_t>(bytes);
    std::free(memory);
  }

  bool holds(void const* address) const {
    auto const* const byte = static_cast<char const*>(address);
    return std::ranges::any_of(sizes_, [&](auto const& block) {
      auto const* const start = static_cast<char const*>(block.first);
      return byte >= start && byte < start + block.second;
    });
  }

  std::int64_t refused_call = -1;
  std::int64_t calls = 0;
  std::int64_t held = 0;
  std::int64_t peak = 0;

 private:
  std::mutex mutex_;
  std::map<void*, std::size_t> sizes_;
};

column_view words(std::size_t rows, data_type const& type) {
  column_view const plain =
      column_of<std::string>("s", string, std::vector<std::optional<std::string>>(rows, "12"));
  return transform({plain}, {{.name = "s", .type = type}}, sql{.select = "s"}, {},
                   {.compile = compile_mode::never})
      .column(0);
}

sql const with_scratch{.select = "repeat(s, 40) AS long, s::INT AS n, s",
                       .where = "upper(s) <> ''"};

TEST(host_allocator, gives_the_outputs_and_the_scratch_and_gets_all_back) {
  for (int const threads : {1, 2}) {
    transform_program const program{
        parse_inputs("s VARCHAR"), with_scratch, {.threads = threads, .layouts = layouts::any}};
    for (data_type const& type : {string, large_string}) {
      counting_allocator memory;
      run_usage used;
      table result = program.run({words(20'000, type)}, {.allocator = &memory, .usage = &used});
      EXPECT_TRUE(memory.holds(result.column(0).bytes()));
      EXPECT_TRUE(memory.holds(result.column(1).data()));
      // An input that is passed through is shared, unless it had to be converted.
      EXPECT_EQ(memory.holds(result.column(2).data()), type != string);
      EXPECT_EQ(result.column(1).at(19'999).count(), 12);
      EXPECT_EQ(used.result_bytes, memory.held);
      EXPECT_GT(used.result_bytes, 20'000 * 80);
      EXPECT_GT(used.peak_bytes, used.result_bytes);
      if (threads == 1) {
        EXPECT_EQ(used.peak_bytes, memory.peak);
      }
      result = {};
      EXPECT_EQ(memory.held, 0);
    }
  }
}

TEST(host_allocator, serves_a_short_batch_of_numbers_too) {
  transform_program const program{parse_inputs("x DOUBLE"), sql{.select = "x + 1"}};
  counting_allocator memory;
  table const result = program.run({std::vector{1.0}}, {.allocator = &memory});
  EXPECT_TRUE(memory.holds(result.column(0).data()));
}

sql const nested{.select = "[{'t': repeat(s, i)} FOR i IN range(3)] AS l, MAP {s: [1, 2]} AS m"};

TEST(host_allocator, gives_every_level_of_a_nested_output) {
  transform_program const program{
      parse_inputs("s VARCHAR"), nested, {.compile = compile_mode::never}};
  counting_allocator memory;
  run_usage used;
  table result = program.run({words(20'000, string)}, {.allocator = &memory, .usage = &used});
  EXPECT_TRUE(memory.holds(result.column(0).data()));
  EXPECT_TRUE(memory.holds(result.column(0).child(0).child(0).data()));
  EXPECT_TRUE(memory.holds(result.column(0).child(0).child(0).bytes()));
  EXPECT_TRUE(memory.holds(result.column(1).child(0).child(1).child(0).data()));
  EXPECT_EQ(used.result_bytes, memory.held);
  result = {};
  EXPECT_EQ(memory.held, 0);
}

// A chunk that is refused memory is tried again in smaller ones, so a run may yet succeed.
TEST(host_allocator, a_refusal_of_any_request_is_a_limit_error_and_leaks_nothing) {
  transform_program const program{
      parse_inputs("s VARCHAR"),
      sql{.select = with_scratch.select + ", " + nested.select, .where = with_scratch.where},
      {.threads = 1, .compile = compile_mode::never, .on_error = on_error::report}};
  column_view const column = words(300, string);
  int refusals = 0;
  for (std::int64_t call = 0;; ++call) {
    counting_allocator memory;
    memory.refused_call = call;
    try {
      EXPECT_EQ(program.run({column}, {.allocator = &memory}).column(0).at(299).text().size(), 80);
    } catch (error const& why) {
      EXPECT_EQ(why.code(), error_code::limit);
      EXPECT_THAT(why.what(), HasSubstr("run_options.allocator refused"));
      ++refusals;
    }
    EXPECT_EQ(memory.held, 0);
    if (memory.calls <= call) break;
  }
  EXPECT_GT(refusals, 3);
}

TEST(run_into, takes_another_layout_and_refuses_to_report) {
  std::vector<std::int32_t> out(2);
  auto const run = [&](program_options const& options) {
    transform_program{parse_inputs("s VARCHAR"), sql{.select = "s::INT"}, options}.run_into(
        {words(2, large_string)}, {mutable_column_view{out}});
  };
  EXPECT_THAT(error_of([&] { run({}); }), StartsWith("spec: "));
  EXPECT_THAT(error_of([&] { run({.on_error = on_error::report}); }), StartsWith("unsupported: "));
  run({.layouts = layouts::any});
  EXPECT_THAT(out, ElementsAre(12, 12));
}

}  // namespace
}  // namespace jitform::testing
