// What only a stand-in driver can show: each wait, and each way in which a driver fails.
#include "gpu/dispatch/machine.hpp"
#include "gpu/dispatch/rows.hpp"

#include <cstdlib>
#include <optional>
#include <stop_token>

namespace jitform::testing {
namespace {

constexpr int out_of_memory = 2;
constexpr int launch_failure = 719;

// It is made before any driver starts, and so is destroyed after the driver's exit handlers.
std::optional<std::pair<transform_program, column_view>> held_until_exit;

class driver : public machine {
 protected:
  // Makes each call of one function fail in turn, while a program with every kind of stage is built
  // and run. Returns how many calls there were.
  static int fail_each(char const* cuda, char const* hip, int code, std::string const& message) {
    std::vector const columns{column_from<int>("a", 9, number_at),
                              column_from<std::string>("s", 9, word_at)};
    auto const make = [&] { return build(columns, "a + 1, upper(s), s", "a <> 4"); };
    auto const kept = make();  // So that the code is loaded once.
    std::vector<std::int64_t> const before = resources();
    for (int nth = 1;; ++nth) {
      fail_call(cuda, hip, nth, code);
      std::string const outcome = error_of([&] { make().run(columns); });
      reset();
      EXPECT_EQ(resources(), before) << "after call " << nth << " failed";
      if (outcome == "no error") return nth - 1;
      EXPECT_THAT(outcome, ::testing::ContainsRegex(message));
    }
  }
};
JITFORM_ON_TARGETS(driver, stand_in_targets());

TEST_P(driver, a_program_that_cannot_fail_runs_without_a_wait_and_may_be_dropped_at_once) {
  std::vector arguments{placed(column_of<double>("a", {1, none, 3})), column_view{2.0}.named("k")};
  auto const [room, filled] = room_for(float64, 3);
  std::optional program = build(arguments, "a * $k");
  device_stream stream = new_stream();
  std::int64_t const waits = count("synchronisations");
  table const result = program->run(arguments, {.stream = stream});
  program->run_into(arguments, {room});
  EXPECT_NE(result.column(0).ready(), nullptr);
  EXPECT_EQ(result.column(0).null_count(), -1);
  program.reset();
  arguments.clear();
  EXPECT_EQ(count("synchronisations"), waits);
  EXPECT_GT(count("pending"), 0);
  EXPECT_THAT(fetched(result.column(0)), ElementsAre("2e0", "NULL", "6e0"));
  EXPECT_THAT(fetched(filled), ElementsAre("2e0", "NULL", "6e0"));
}

TEST_P(driver, a_filter_waits_twice_whatever_it_makes) {
  std::vector const columns =
      placed({column_from<int>("a", 600, number_at), column_from<std::string>("s", 600, word_at)});
  for (char const* const select : {"a", "a + 1, upper(s), s, s || 'x', a > 5"}) {
    auto const program = build(columns, select, "a + a <> 8");
    program.run(columns);  // It learns how much scratch it needs.
    std::int64_t const waits =
        count("calls:cuStreamSynchronize") + count("calls:hipStreamSynchronize");
    table const result = program.run(columns);
    EXPECT_EQ(count("calls:cuStreamSynchronize") + count("calls:hipStreamSynchronize"), waits + 2);
    EXPECT_EQ(result.num_rows(), 600 - 86 - 1);
    EXPECT_EQ(result.column(0).parts().null_count, 0);
  }
}

TEST_P(driver, a_global_program_and_column_leave_the_driver_alone_at_exit) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  auto const use_and_exit = [] {
    column_view const numbers = placed(std::vector{1.0}).named("a");
    held_until_exit.emplace(build({numbers}, "a * 2 AS a"), numbers);
    std::exit(0);
  };
  EXPECT_EXIT(use_and_exit(), ::testing::ExitedWithCode(0), "^$");
}

TEST_P(driver, a_large_block_is_used_again_on_any_stream_and_given_up_when_memory_is_short) {
  std::vector<std::int8_t> const bytes(2'000'000, 1);
  column_view const source = placed(bytes);
  std::int64_t const before = count("calls:hipMallocFromPoolAsync");
  for (std::int64_t const size : {2'000'000, 1'999'000})
    copy_to(source.slice(0, size), device(), {.stream = new_stream()});
  EXPECT_EQ(count("calls:hipMallocFromPoolAsync"), before + (GetParam() == "hip" ? 1 : 0));

  if (GetParam() == "hip") set("memory_cap", count("allocated_bytes") + 1'000);
  EXPECT_EQ(copy_to(placed(source.slice(0, 1'500'000)), {}).values<std::int8_t>().back(), 1);
}

TEST_P(driver, running_out_of_memory_at_any_allocation_is_a_limit_and_leaks_nothing) {
  EXPECT_GT(fail_each("cuMemAllocFromPoolAsync", "hipMallocFromPoolAsync", out_of_memory,
                      "^limit: allocating [0-9]+ bytes on .*:0 failed: out of memory"),
            20);
}

TEST_P(driver, a_lambda_waits_once_and_a_nested_output_once_for_each_level) {
  std::vector const columns = placed(std::vector{column_from<int>("a", 9, number_at)});
  auto const program = build(columns, "[{'i': i, 'a': a} FOR i IN range(a)]");
  auto const waits = [] {
    return count("calls:cuStreamSynchronize") + count("calls:hipStreamSynchronize");
  };
  std::int64_t const before = waits();
  program.run(columns);
  EXPECT_EQ(waits(), before + 5);

  std::vector<std::int64_t> const held = resources();
  for (int nth = 1;; ++nth) {
    fail_call("cuMemAllocFromPoolAsync", "hipMallocFromPoolAsync", nth, out_of_memory);
    std::string const outcome = error_of([&] { program.run(columns); });
    reset();
    EXPECT_EQ(resources(), held) << "after allocation " << nth << " failed";
    if (outcome == "no error") break;
    EXPECT_THAT(outcome, ::testing::StartsWith("limit: allocating"));
  }
}

TEST_P(driver, any_launch_or_copy_that_fails_is_a_device_error_and_leaks_nothing) {
  EXPECT_GT(fail_each("cuLaunchKernel", "hipModuleLaunchKernel", launch_failure,
                      "^device: launching a kernel on .*:0 failed: "),
            10);
  EXPECT_GT(fail_each("cuMemcpyDtoHAsync", "hipMemcpyDtoHAsync", launch_failure,
                      "^device: a copy to the host on .*:0 failed: "),
            5);
  EXPECT_GT(fail_each("cuMemcpyHtoDAsync", "hipMemcpyHtoDAsync", launch_failure,
                      "^device: a copy from the host on .*:0 failed: "),
            0);
}

TEST_P(driver, a_stop_at_any_point_cancels_the_run_and_leaks_nothing) {
  // It hands out the device's memory, and asks for a stop at one of its calls.
  struct stopping_allocator final : device_allocator {
    void* allocate(std::size_t bytes, device_stream /*stream*/) override {
      if (--calls_left == 0) source.request_stop();
      return const_cast<void*>(blocks.emplace_back(placed(std::vector<std::int8_t>(bytes))).data());
    }
    void deallocate(void* /*memory*/, std::size_t /*bytes*/,
                    device_stream /*stream*/) noexcept override {
      ++freed;
    }
    int calls_left = 0;
    std::size_t freed = 0;
    std::stop_source source;
    std::vector<column_view> blocks;
  };
  std::vector const columns{column_from<int>("a", 9, number_at),
                            column_from<std::string>("s", 9, word_at)};
  auto const program = build(columns, "a + 1, upper(s), s", "a <> 4");
  int stops = 0;
  for (;; ++stops) {
    stopping_allocator memory;
    memory.calls_left = stops + 1;
    std::string const outcome = error_of(
        [&] { program.run(columns, {.allocator = &memory, .stop = memory.source.get_token()}); });
    EXPECT_EQ(memory.freed, memory.blocks.size());
    if (!memory.source.stop_requested()) {
      EXPECT_EQ(outcome, "no error");
      break;
    }
    EXPECT_THAT(outcome, ::testing::StartsWith("cancelled: "));
  }
  EXPECT_GT(stops, 20);
}

TEST_P(driver, a_kernel_that_faults_is_reported_by_the_next_wait) {
  column_view const numbers = placed(std::vector{1.0});
  auto const program = build({numbers.named("a")}, "a * 2 AS a");
  set("faulting_launch", count("launches") + 1);
  {
    table const result = program.run({numbers});
    EXPECT_THAT(error_of([&] { synchronise(device()); }),
                HasSubstr("device: the work on " + GetParam() + ":0 failed"));
    reset();
  }
  EXPECT_THAT(fetched(program.run({numbers}).column(0)), ElementsAre("2e0"));
}

TEST_P(driver, a_read_only_layer_serves_a_host_without_a_compiler) {
  cache_settings const usual = get_cache_settings();
  std::vector const columns{column_of<std::int8_t>("only_here", {5, 6})};
  program_options ahead = options();
  ahead.target = inspect_gpus(device().kind).devices.at(0).target;
  ahead.compile_only = true;
  transform_program const filled{columns, sql{.select = "~only_here", .where = "only_here > 5"},
                                 ahead};

  set_cache_settings({.layers = {usual.folder.value()}});
  set_gpu_compiler(device().kind, "/no/such/compiler.so");
  std::int64_t const hits = stats().disk_hits;
  EXPECT_THAT(rows_of(build(columns, "~only_here", "only_here > 5").run(columns).column(0)),
              ElementsAre("-7"));
  EXPECT_GT(stats().disk_hits, hits);
  EXPECT_THAT(error_of([&] { build(columns, "only_here & 77"); }),
              ::testing::ContainsRegex("^device: .* compiler, was not found"));
  char const* const chosen = std::getenv(GetParam() == "cuda" ? "JITFORM_NVRTC" : "JITFORM_HIPRTC");
  set_gpu_compiler(device().kind, chosen != nullptr ? chosen : "");
  set_cache_settings(usual);
}

TEST(missing_driver, is_a_device_error_that_says_what_is_missing) {
  std::vector const numbers{1, 2};
  for (auto const& [kind, target] :
       {std::pair{device_kind::cuda, "cuda"}, {device_kind::hip, "hip"}}) {
    gpu_report const report = inspect_gpus(kind);
    if (!report.devices.empty()) continue;
    EXPECT_THAT(report.device_problem,
                ::testing::ContainsRegex("is not installed|finds no device"));
    EXPECT_EQ(error_of([&, target = target] { select("c0 + 1", {numbers}, {.target = target}); }),
              "device: " + report.device_problem);
    EXPECT_EQ(error_of([&, kind = kind] { copy_to(numbers, {kind}); }),
              "device: " + report.device_problem);
  }
}

}  // namespace
}  // namespace jitform::testing
