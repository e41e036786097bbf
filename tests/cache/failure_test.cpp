// Every system call of a fetch, failing in every way: the code is right, and hits resume.
// `fetch` itself checks the code that it gets.
#include "child.hpp"
#include "failing_calls.hpp"
#include "scene.hpp"

#include <sys/resource.h>

#include <algorithm>
#include <csignal>
#include <filesystem>

namespace jitform::cache::testing {
namespace {

// NOLINTNEXTLINE(misc-multiple-inheritance): GoogleTest's way to give a fixture a parameter.
class failure_test : public scene, public ::testing::WithParamInterface<std::string> {
 protected:
  /// Puts the folder in the state that the parameter names.
  void prepare() {
    std::filesystem::remove_all(dir);
    settings.max_disk_files = 2;
    if (GetParam() == "warm") fetch_afresh("a");
    if (GetParam() == "damaged") {
      fetch_afresh("a");
      write_file(entry_path("a"), "junk");
    }
    if (GetParam() == "full") {
      fetch_afresh("b");
      fetch_afresh("c");
    }
    warnings.clear();
  }

  std::vector<std::string_view> calls_of_a_sound_fetch() {
    prepare();
    auto calls = run_with({}, [&] { fetch_afresh("a"); });
    // Proves that the linker did route the calls through the wrappers.
    EXPECT_NE(std::ranges::find(calls, GetParam() == "warm" ? "futimens" : "renameat"),
              calls.end());
    return calls;
  }

  void expect_hits_to_resume() {
    fetch_afresh("a");
    auto later = fresh_store();
    EXPECT_EQ(fetch(later, "a"), origin::disk);
    EXPECT_EQ(later.stats().cache_faults, 0);
    fetch(later, "d");
    EXPECT_EQ(later.stats().cache_faults, 0);
  }

  void survive(sabotage const& plan) {
    SCOPED_TRACE("mishap " + std::to_string(static_cast<int>(plan.what)) + ", errno " +
                 std::to_string(plan.error_number));
    prepare();
    auto cache = fresh_store();
    origin from{};
    run_with(plan, [&] { from = fetch(cache, "a"); });
    bool const lost_work = present("a").empty() || (GetParam() == "warm" && from != origin::disk);
    if (lost_work) {
      EXPECT_GT(cache.stats().cache_faults, 0);
      EXPECT_FALSE(warnings.empty());
    }
    EXPECT_EQ(fetch(cache, "a"), origin::memory);
    expect_hits_to_resume();
  }
};

TEST_P(failure_test, any_call_may_fail) {
  auto const descriptors = names_in("/proc/self/fd").size();
  auto const calls = calls_of_a_sound_fetch();
  for (std::size_t n = 0; n < calls.size() && !HasFailure(); ++n) {
    SCOPED_TRACE("call " + std::to_string(n) + ", " + std::string{calls[n]});
    for (int const cause : {ENOSPC, EIO, EACCES, ESTALE}) {
      survive({.what = mishap::fail, .at = n, .error_number = cause});
      survive({.what = mishap::fail_onward, .at = n, .error_number = cause});
    }
    survive({.what = mishap::fail, .at = n, .error_number = EINTR});
    if (calls[n] != "write" && calls[n] != "pread") continue;
    for (auto const what : {mishap::cut, mishap::cut_and_fail, mishap::tear})
      survive({.what = what, .at = n, .error_number = ENOSPC});
  }
  EXPECT_EQ(names_in("/proc/self/fd").size(), descriptors);
}

TEST_P(failure_test, the_process_may_be_killed_at_any_call) {
  auto const calls = calls_of_a_sound_fetch();
  for (std::size_t n = 0; n < calls.size() && !HasFailure(); ++n) {
    SCOPED_TRACE("call " + std::to_string(n) + ", " + std::string{calls[n]});
    prepare();
    child victim{[&] { run_with({.what = mishap::kill, .at = n}, [&] { fetch_afresh("a"); }); }};
    ASSERT_EQ(victim.wait(), -SIGKILL);
    expect_hits_to_resume();
    // A half-written file never has an entry's name, so only damage that was there is reported.
    EXPECT_LE(warnings.size(), GetParam() == "damaged" ? 1U : 0U);
  }
}

INSTANTIATE_TEST_SUITE_P(, failure_test, ::testing::Values("cold", "warm", "damaged", "full"),
                         [](auto const& each) { return each.param; });

using limits_test = scene;

TEST_F(limits_test, a_limit_on_file_size_does_not_kill_the_process) {
  auto const faults = shared_counter();
  child limited{[&] {
    rlimit const tiny{.rlim_cur = 16, .rlim_max = 16};
    ::setrlimit(RLIMIT_FSIZE, &tiny);
    auto cache = fresh_store();
    fetch(cache, "a");
    *faults = static_cast<int>(cache.stats().cache_faults);
  }};
  EXPECT_EQ(limited.wait(), 0);
  EXPECT_EQ(*faults, 1);
  EXPECT_TRUE(names_in(dir).empty());
}

TEST_F(limits_test, a_file_system_without_locks_still_caches) {
  fetch_afresh("warm up");
  auto const calls = run_with({}, [&] { fetch_afresh("b"); });
  auto const lock = static_cast<std::size_t>(std::ranges::find(calls, "fcntl") - calls.begin());
  run_with({.what = mishap::fail, .at = lock, .error_number = ENOLCK}, [&] { fetch_afresh("a"); });
  EXPECT_CONTAINS(warnings.at(0), "cannot lock");
  EXPECT_EQ(fetch_afresh("a"), origin::disk);
}

TEST_F(limits_test, a_disk_hit_takes_eight_calls_and_publishing_does_not_list_the_folder) {
  fetch_afresh("a");
  EXPECT_EQ(run_with({}, [&] { fetch_afresh("a"); }).size(), 8U);
  auto const calls = run_with({}, [&] { fetch_afresh("b"); });
  EXPECT_EQ(std::ranges::count(calls, "renameat"), 1);
  EXPECT_EQ(std::ranges::count(calls, "fdopendir"), 0);
}

}  // namespace
}  // namespace jitform::cache::testing
