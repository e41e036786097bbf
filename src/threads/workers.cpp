#include "threads/workers.hpp"

#include "threads/float_mode.hpp"
#include "threads/headroom.hpp"
#include "types/fail.hpp"

#include <pthread.h>
#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <charconv>
#include <chrono>
#include <condition_variable>
#include <cstdlib>
#include <exception>
#include <memory>
#include <mutex>
#include <string_view>
#include <thread>
#include <vector>

namespace jitform {
namespace {

constexpr std::size_t stack_bytes = std::size_t{4} << 20;

// Waking a thread takes tens of microseconds, so a wait that may be as short begins awake.
void yield_briefly_until(auto const& is_ready) {
  using clock = std::chrono::steady_clock;
  auto const end = clock::now() + std::chrono::microseconds{100};
  while (!is_ready() && clock::now() < end) std::this_thread::yield();
}

std::exception_ptr thrown_by(std::function<void()> const& work) {
  try {
    work();
  } catch (...) {
    return std::current_exception();
  }
  return nullptr;
}

// It is never destroyed, and its threads never end, so exit() has nothing to wait for.
class pool {
 public:
  // The process's cores, since a caller may be pinned to one, which its threads would inherit.
  pool() : knows_cores_{sched_getaffinity(getpid(), sizeof cores_, &cores_) == 0} {}

  void run(int helpers, std::function<void()> const& work) {
    job mine{.work = work, .places = std::min(helpers, cores() - 1)};
    offer(mine);
    std::exception_ptr const thrown = thrown_by(work);
    withdraw(mine);
    if (thrown || mine.thrown) std::rethrow_exception(thrown ? thrown : mine.thrown);
  }

 private:
  struct job {
    std::function<void()> const& work;
    int places;
    std::atomic<int> helpers{0};
    std::exception_ptr thrown{};
    std::condition_variable done{};
  };

  int cores() const {
    return knows_cores_ ? CPU_COUNT(&cores_)
                        : static_cast<int>(std::thread::hardware_concurrency());
  }

  void offer(job& offered) {
    int const places = offered.places;
    if (places < 1) return;
    {
      std::scoped_lock const lock{mutex_};
      while (threads_ < places && start_thread()) ++threads_;
      open_.push_back(&offered);
      has_open_ = true;
    }
    for (int i = 0; i < places; ++i) offers_.notify_one();
  }

  void withdraw(job& offered) {
    std::unique_lock lock{mutex_};
    close(offered);
    lock.unlock();
    auto const is_done = [&] { return offered.helpers == 0; };
    yield_briefly_until(is_done);
    lock.lock();  // Even if it is done: the last helper uses the job until it unlocks.
    offered.done.wait(lock, is_done);
  }

  void close(job& offered) {
    std::erase(open_, &offered);
    has_open_ = !open_.empty();
  }

  // glibc ends the process if it cannot allocate a new thread's thread-local variables.
  bool start_thread() {
    if (!has_headroom(3 * stack_bytes)) return false;
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, stack_bytes);
    pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
    auto const start = [](void* self) -> void* { static_cast<pool*>(self)->serve(); };
    pthread_t thread{};
    bool const started = pthread_create(&thread, &attributes, start, this) == 0;
    pthread_attr_destroy(&attributes);
    return started;
  }

  [[noreturn]] void serve() {
    pthread_setname_np(pthread_self(), "jitform");
    if (knows_cores_) sched_setaffinity(0, sizeof cores_, &cores_);
    auto const has_open = [&] { return has_open_.load(); };
    for (;;) {
      yield_briefly_until(has_open);
      std::unique_lock lock{mutex_};
      offers_.wait(lock, has_open);
      job& taken = *open_.front();
      ++taken.helpers;
      if (--taken.places == 0) close(taken);
      lock.unlock();
      default_float_mode const mode;  // A thread has that of whoever started it.
      std::exception_ptr thrown = thrown_by(taken.work);
      lock.lock();
      if (!taken.thrown) taken.thrown = std::move(thrown);
      if (--taken.helpers == 0) taken.done.notify_one();
    }
  }

  cpu_set_t cores_{};
  bool knows_cores_;
  std::mutex mutex_;
  std::condition_variable offers_;
  std::vector<job*> open_;
  std::atomic<bool> has_open_{false};
  int threads_ = 0;
};

// A child of fork() has the pool's locks and none of its threads, so it begins another.
constinit std::atomic<pool*> current{nullptr};
[[maybe_unused]] int const registered = pthread_atfork(nullptr, nullptr, [] { current = nullptr; });

pool& shared_pool() {
  pool* found = current;
  if (found != nullptr) return *found;
  auto made = std::make_unique<pool>();
  return current.compare_exchange_strong(found, made.get()) ? *made.release() : *found;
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
  if (workers > 1) {
    shared_pool().run(workers - 1, work);
  } else {
    work();
  }
}

}  // namespace jitform
