#include "threads/workers.hpp"

#include "types/fail.hpp"

#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/task_arena.h>
#include <pthread.h>
#include <sched.h>

#include <atomic>
#include <charconv>
#include <cstdlib>
#include <string_view>
#include <thread>

namespace jitform {
namespace {

// oneTBB's threads do not survive a fork, but the locks that they held do.
std::atomic<bool> has_used_tbb{false};
std::atomic<bool> lost_tbb{false};

[[maybe_unused]] int const registered =
    pthread_atfork(nullptr, nullptr, [] { lost_tbb = has_used_tbb.load(); });

}  // namespace

int default_threads() {
  char const* const setting = std::getenv("JITFORM_THREADS");
  if (setting == nullptr || *setting == '\0') {
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed) == 0) return CPU_COUNT(&allowed);
    return std::max(1, static_cast<int>(std::thread::hardware_concurrency()));
  }
  std::string_view const text{setting};
  int threads = 0;
  auto const [end, status] = std::from_chars(text.begin(), text.end(), threads);
  if (status != std::errc{} || end != text.end() || threads < 1) {
    fail(error_code::spec, "JITFORM_THREADS is `{}`; it should be a whole number from 1", text);
  }
  return threads;
}

void run_workers(int workers, std::function<void()> const& work) {
  if (workers <= 1 || lost_tbb.load(std::memory_order_relaxed)) {
    work();
    return;
  }
  has_used_tbb = true;
  // Isolated, or the calling thread could pick up a task of the host's while it waits for ours.
  tbb::this_task_arena::isolate(
      [&] { tbb::parallel_for(0, workers, [&](int) { work(); }, tbb::simple_partitioner{}); });
}

}  // namespace jitform
