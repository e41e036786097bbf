// fork() comes while another thread is stopped at each of its allocations in turn. Work under a
// lock nearly always allocates, so a lock that the child would find taken is met for certain.
#include "process/allocator.hpp"
#include "process/children.hpp"
#include "process/scenes.hpp"

#include <unistd.h>

#include <atomic>
#include <semaphore>
#include <thread>

namespace jitform::testing {
namespace {

using namespace std::chrono_literals;

// Whether `work` got as far as that allocation. The child does the same work.
bool forks_at(std::int64_t allocation, std::function<void()> const& work) {
  std::counting_semaphore<2> stopped{0};
  std::binary_semaphore forked{0};
  std::atomic<std::int64_t> count = 0;
  std::function<bool()> const stop_once = [&] {
    if (gettid() == getpid() || count++ != allocation) return true;
    stopped.release();
    forked.try_acquire_for(5ms);  // fork() may be waiting for this thread.
    return true;
  };
  allocation_hook const hook{stop_once};
  std::jthread other{[&] {
    work();
    stopped.release();
  }};
  stopped.acquire();
  in_child([&] {
    count = allocation + 1;
    work();
  });
  forked.release();
  other.join();
  return count > allocation;
}

TEST(fork_anywhere, in_a_match_with_a_pattern_that_meets_new_text) {
  std::vector const text{column_of<std::string>("s", string, {"xébcébcd"})};
  std::optional<transform_program> program;
  std::int64_t at = 0;
  do {
    // On such text, a class with a letter beyond ASCII is left to RE2, which allocates as it
    // matches.
    program.emplace(
        text, sql{.select = "regexp_matches(s, '([aé]b.)+d|a.d|" + std::to_string(at) + "')"});
  } while (
      forks_at(at++, [&] { EXPECT_EQ(to_string(program->run(text).column(0).at(0)), "true"); }) &&
      !HasFailure());
  EXPECT_GT(at, 10);
}

TEST(fork_anywhere, in_the_hooks_of_an_interceptor) {
  std::vector const x{1.5};
  std::optional<transform_program> program;
  std::shared_ptr<interceptors::trace> trace;
  std::shared_ptr<interceptors::calibrate> ranges;
  auto const work = [&] {
    EXPECT_THAT(program->run({x}).column(0).values<double>(), ElementsAre(-1.5));
    EXPECT_EQ(ranges->ranges().at("c0").high, 1.5);
    EXPECT_GE(trace->counters().runs, 1);
  };
  std::int64_t at = 0;
  do {
    trace = std::make_shared<interceptors::trace>();
    ranges = std::make_shared<interceptors::calibrate>();
    program = {{column_view{x}}, sql{.select = "-c0"}, {.interceptors = {trace, ranges}}};
  } while (forks_at(at++, work) && !HasFailure());
  EXPECT_GT(at, 10);
}

// With all that is made on first use: tables, the cache, a zone, and the linker's lists.
TEST(fork_anywhere, in_the_first_build_of_a_process) {
  scene const& given = scene_named("zone");
  scene cast = given;
  cast.what = sql{.select = "hour(t)::SMALLINT"};
  auto const work = [&] { EXPECT_TRUE(cast.is_run_by(cast.build())); };
  in_new_process([&] {
    in_child(work);  // From now on its code is on disk.
    for (std::int64_t at = 0; at < 3000 && !HasFailure(); at += 1 + at / 25)
      in_child([&] { forks_at(at, work); });
  });
}

}  // namespace
}  // namespace jitform::testing
