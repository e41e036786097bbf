#include "process/children.hpp"

#include <gtest/gtest.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdio>
#include <cstring>

namespace jitform::testing {
namespace {

constexpr unsigned most_seconds = 60;
bool is_forked = false;

// Writes out what fails in `work`, since the report of this process is never seen.
int failures_in(std::function<void()> const& work) {
  alarm(most_seconds);
  auto const& result = *::testing::UnitTest::GetInstance()->current_test_info()->result();
  int const inherited = result.total_part_count();
  try {
    work();
  } catch (std::exception const& thrown) {
    ADD_FAILURE() << "it threw: " << thrown.what();
  }
  for (int i = inherited; i < result.total_part_count(); ++i)
    std::cerr << result.GetTestPartResult(i);
  return result.total_part_count() > inherited ? 1 : 0;
}

}  // namespace

void in_child(std::function<void()> const& work) {
  pid_t const child = fork();
  ASSERT_GE(child, 0);
  if (child == 0) {
    is_forked = true;
    _exit(failures_in(work));
  }
  int status = 0;
  ASSERT_EQ(waitpid(child, &status, 0), child);
  EXPECT_EQ(status, 0) << (WIFSIGNALED(status) ? strsignal(WTERMSIG(status)) : "the child failed");
}

void in_new_process(std::function<void()> const& work) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  EXPECT_EXIT(std::exit(failures_in(work)), ::testing::ExitedWithCode(0), "");
}

// A child has none of its parent's other threads, so all that they held would count as leaked.
// NOLINTNEXTLINE(bugprone-reserved-identifier,readability-identifier-naming)
extern "C" int __lsan_is_turned_off() { return is_forked ? 1 : 0; }

}  // namespace jitform::testing
