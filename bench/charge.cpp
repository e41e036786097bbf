// `p * (1 - d) * (1 + t)`: `run_into` against a hand-written loop, what a call costs, and a
// compile against a hit. compare/microbenchmarks.py reads these by name.
#include <jitform/jitform.hpp>

#include "data.hpp"
#include "hand_loop.hpp"

#include <benchmark/benchmark.h>

#include <algorithm>
#include <chrono>
#include <filesystem>

namespace jitform::bench {
namespace {

transform_program charge() {
  return {{{"p", float64}, {"d", float64}, {"t", float64}},
          sql{.select = "p * (1 - d) * (1 + t)"},
          {.threads = 1}};
}

struct columns {
  doubles p, d, t, out;

  explicit columns(std::int64_t rows) : p{rows, 1}, d{rows, 2}, t{rows, 3}, out{rows, 4} {}
  void by_hand(doubles const& into) const {
    charge_by_hand(into.span().data(), p.span().data(), d.span().data(), t.span().data(),
                   p.span().size());
  }
};

// Both contestants use the same memory, since where it lies can matter more than the code does.
columns const& columns_of(std::int64_t rows) {
  static std::map<std::int64_t, columns> made;
  return made.try_emplace(rows, rows).first->second;
}

// NOLINTBEGIN(readability-identifier-naming): Google Benchmark's convention.

void BM_charge_by_hand(benchmark::State& state) {
  columns const& data = columns_of(state.range(0));
  for ([[maybe_unused]] auto const iteration : state) data.by_hand(data.out);
}

void BM_charge_run_into(benchmark::State& state) {
  columns const& data = columns_of(state.range(0));
  transform_program const program = charge();
  std::vector<column_view> const arguments{data.p.span(), data.d.span(), data.t.span()};
  std::vector<mutable_column_view> const outputs{data.out.span()};
  for ([[maybe_unused]] auto const iteration : state) program.run_into(arguments, outputs);

  doubles const expected{state.range(0), 5};
  data.by_hand(expected);
  if (!std::ranges::equal(expected.span(), data.out.span()))
    state.SkipWithError("the results differ");
}

// One program, and a row for each thread. `seconds` is how long a thread waits for a call.
void BM_charge_one_row(benchmark::State& state, bool allocates) {
  // Dropped afterwards, or `BM_build` would find its code alive.
  static std::optional<transform_program> program;
  if (state.thread_index() == 0) program = charge();
  columns const data{1};
  std::vector<column_view> const arguments{data.p.span(), data.d.span(), data.t.span()};
  std::vector<mutable_column_view> const outputs{data.out.span()};
  std::optional<std::chrono::steady_clock::time_point> start;
  for ([[maybe_unused]] auto const iteration : state) {
    if (!start) start = std::chrono::steady_clock::now();  // The threads have met by now.
    if (allocates)
      benchmark::DoNotOptimize(program->run(arguments));
    else
      program->run_into(arguments, outputs);
  }
  std::chrono::duration<double> const took = std::chrono::steady_clock::now() - *start;
  if (state.thread_index() == 0) program.reset();
  state.counters["seconds"] = {took.count(), benchmark::Counter::kAvgIterations};
}

// Builds the whole program each time, from the SQL on, with nothing kept in memory.
void BM_build(benchmark::State& state, bool from_disk) {
  std::string folder = std::filesystem::temp_directory_path() / "jitform-bench-XXXXXX";
  if (mkdtemp(folder.data()) == nullptr) {
    state.SkipWithError("cannot make a cache folder");
    return;
  }
  cache_settings const before = get_cache_settings();
  set_cache_settings(
      {.folder = from_disk ? std::optional{folder} : std::nullopt, .max_memory_bytes = 0});
  charge();

  statistics const start = stats();
  for ([[maybe_unused]] auto const iteration : state) charge();
  auto const counted =
      from_disk ? stats().disk_hits - start.disk_hits : stats().compiles - start.compiles;
  if (counted != state.iterations()) state.SkipWithError("the code came from somewhere else");
  set_cache_settings(before);
  std::filesystem::remove_all(folder);
}

// NOLINTEND(readability-identifier-naming)

BENCHMARK(BM_charge_by_hand)->ArgName("rows")->Arg(1 << 10)->Arg(1 << 20);
BENCHMARK(BM_charge_run_into)->ArgName("rows")->Arg(1 << 10)->Arg(1 << 20);
BENCHMARK_CAPTURE(BM_charge_one_row, run_into, false)->Threads(1)->Threads(2);
BENCHMARK_CAPTURE(BM_charge_one_row, run, true)->Threads(1)->Threads(2);
// The compiler has a thread of its own, so these go by the clock.
BENCHMARK_CAPTURE(BM_build, cold_compile, false)->UseRealTime()->Unit(benchmark::kMillisecond);
BENCHMARK_CAPTURE(BM_build, disk_hit, true)->UseRealTime()->Unit(benchmark::kMillisecond);

}  // namespace
}  // namespace jitform::bench
