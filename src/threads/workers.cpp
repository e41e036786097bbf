#include "threads/workers.hpp"

#include "threads/float_mode.hpp"
#include "threads/fork_guard.hpp"
#include "threads/headroom.hpp"
#include "threads/hidden_order.hpp"
#include "types/fail.hpp"

#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/task_arena.h>
#include <pthread.h>
#include <sched.h>

#include <atomic>
#include <bit>
#include <charconv>
#include <cstdlib>
#include <mutex>
#include <string_view>
#include <thread>
#include <vector>

namespace jitform {
namespace {

// oneTBB's threads do not survive a fork, but the locks that they held do.
std::atomic<bool> has_used_tbb{false};
std::atomic<bool> lost_tbb{false};

[[maybe_unused]] int const registered =
    pthread_atfork(nullptr, nullptr, [] { lost_tbb = has_used_tbb.load(); });

// Whether so many more threads could be alive at once, with memory to spare for each.
bool can_start(std::size_t count, std::size_t stack_bytes) {
  constexpr std::size_t spare_bytes = std::size_t{4} << 20;
  std::vector<pthread_t> started;
  started.reserve(count);
  std::mutex gate;
  std::unique_lock closed{gate};
  auto const pass = [](void* erased) -> void* {
    std::scoped_lock const lock{*static_cast<std::mutex*>(erased)};
    return nullptr;
  };
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, stack_bytes);
  for (pthread_t thread{};
       started.size() < count && pthread_create(&thread, &attributes, pass, &gate) == 0;)
    started.push_back(thread);
  pthread_attr_destroy(&attributes);
  bool const can = started.size() == count && has_headroom((count + 2) * spare_bytes);
  closed.unlock();
  for (pthread_t const thread : started) pthread_join(thread, nullptr);
  return can;
}

// oneTBB hangs or ends the process if a thread of its own does not start, so before its first use
// we try. After a refusal we try again, ever more rarely.
bool can_use_tbb() {
  static constinit std::atomic<std::uint64_t> attempts{0};
  if (has_used_tbb) return !lost_tbb;
  if (!std::has_single_bit(++attempts)) return false;
  fork_guard const guard;
  auto const count = static_cast<std::size_t>(tbb::this_task_arena::max_concurrency() - 1);
  if (!can_start(count, tbb::global_control::active_value(tbb::global_control::thread_stack_size)))
    return false;
  has_used_tbb = true;
  return true;
}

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
  if (workers <= 1 || !can_use_tbb()) {
    work();
    return;
  }
  hidden_order start;
  hidden_order end;
  auto const task = [&](int) {
    start.follow();
    default_float_mode const mode;  // A task gets that of whoever made the arena.
    work();
    end.precede();
  };
  start.precede();
  // Isolated, or the calling thread could pick up a task of the host's while it waits for ours.
  tbb::this_task_arena::isolate(
      [&] { tbb::parallel_for(0, workers, task, tbb::simple_partitioner{}); });
  end.follow();
}

}  // namespace jitform
