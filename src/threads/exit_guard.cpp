#include "threads/exit_guard.hpp"

#include "types/fail.hpp"

#include <atomic>
#include <bit>
#include <chrono>
#include <cstdlib>
#include <thread>

namespace jitform {
namespace {

using namespace std::chrono_literals;
using clock = std::chrono::steady_clock;

std::atomic<int> guards{0};
std::atomic<std::uint64_t> ended{0};
std::atomic<clock::time_point> exit_began{};
thread_local int own_guards = 0;  // A compiler may call exit() itself.

void wait_for_guards() {
  clock::time_point never{};
  exit_began.compare_exchange_strong(never, clock::now());
  while (guards > own_guards) std::this_thread::sleep_for(1ms);
}

// Handlers run last first, and a compiler adds one for each static that it makes on first use. So
// ours is added again after them. exit() begins by destroying its own thread's locals, which lets
// the thread that loaded the library, usually the main one, put ours first for certain.
struct last_handler {
  last_handler() = default;
  last_handler(last_handler const&) = delete;
  ~last_handler() { std::atexit(wait_for_guards); }
};

[[gnu::constructor]] void prepare_for_exit() {
  thread_local last_handler const of_this_thread;
  std::atexit(wait_for_guards);
}

}  // namespace

exit_guard::exit_guard() {
  ++guards;
  clock::time_point const began = exit_began;
  if (began == clock::time_point{}) {
    ++own_guards;
    return;
  }
  --guards;
  // An error at once would end a detached thread, and so the process, by std::terminate.
  std::this_thread::sleep_until(began + 2s);
  fail(error_code::compile,
       "the process is exiting, so the compiler is gone. Only cached programs can be built now");
}

exit_guard::~exit_guard() {
  // Ever more rarely, since new statics are too, and a handler cannot be taken back.
  if (std::has_single_bit(++ended)) std::atexit(wait_for_guards);
  --own_guards;
  --guards;
}

}  // namespace jitform
