#include "threads/workers.hpp"

#include <gtest/gtest.h>
#include <sched.h>

#include <atomic>
#include <latch>
#include <stdexcept>
#include <thread>
#include <vector>

namespace jitform {
namespace {

int cores() {
  cpu_set_t allowed;
  sched_getaffinity(0, sizeof allowed, &allowed);
  return CPU_COUNT(&allowed);
}

// Each of the cells is written once, by whichever worker takes it, and with no lock.
std::vector<int> counted(int workers, int size, std::function<void()> const& also) {
  std::vector cells(size, 0);
  std::atomic<int> next{0};
  run_workers(workers, [&] {
    for (int at = next++; at < size; at = next++) {
      ++cells[at];
      also();
    }
  });
  return cells;
}

TEST(workers, are_as_many_as_the_cores_however_many_are_asked_for) {
  for (int round = 0; round < 20; ++round) {
    std::latch together{cores()};
    std::atomic<int> calls{0};
    run_workers(1'000'000, [&] {
      if (++calls <= cores()) together.arrive_and_wait();
    });
    EXPECT_EQ(calls, cores());
  }
}

TEST(workers, have_all_ended_when_the_error_of_any_is_thrown) {
  for (int thrower = 0; thrower < cores(); ++thrower) {
    std::latch together{cores()};
    std::atomic<int> begun{0};
    std::atomic<int> ended{0};
    auto const work = [&] {
      bool const throws = begun++ == thrower;
      together.arrive_and_wait();
      if (throws) throw std::range_error{"from a worker"};
      std::this_thread::sleep_for(std::chrono::milliseconds{5});
      ++ended;
    };
    EXPECT_THROW(run_workers(cores(), work), std::range_error);
    EXPECT_EQ(ended, cores() - 1);
  }
}

TEST(workers, help_a_pinned_caller_from_the_other_cores) {
  int const all = cores();
  std::jthread{[&] {
    cpu_set_t one{};
    CPU_SET(sched_getcpu(), &one);
    ASSERT_EQ(sched_setaffinity(0, sizeof one, &one), 0);
    std::latch together{all};
    std::atomic<int> unpinned{0};
    run_workers(all, [&] {
      if (cores() > 1) ++unpinned;
      together.arrive_and_wait();
    });
    EXPECT_EQ(unpinned, all - 1);
  }}.join();
}

TEST(workers, serve_many_callers_whose_runs_nest) {
  auto const inner = [] { EXPECT_EQ(counted(3, 50, [] {}), std::vector(50, 1)); };
  std::vector<std::jthread> callers;
  for (int caller = 0; caller < 4; ++caller) {
    callers.emplace_back([&] {
      for (int round = 0; round < 500; ++round) EXPECT_EQ(counted(4, 8, inner), std::vector(8, 1));
    });
  }
}

}  // namespace
}  // namespace jitform
