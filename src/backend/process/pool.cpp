#include "backend/process/pool.hpp"

#include "backend/process/compiler_process.hpp"
#include "backend/process/location.hpp"
#include "compiler/protocol/wire.hpp"
#include "types/stop.hpp"

#include <jitform/error.hpp>

#include <pthread.h>
#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <list>
#include <mutex>
#include <span>
#include <thread>

namespace jitform {
namespace {

using compiler::outcome;

// What a process is bound to once it has served a request.
struct purpose {
  std::string executable;
  compiler::toolchain tool;
  std::vector<std::string> libraries;

  bool operator==(purpose const&) const = default;
};

void on_end(compiler_process const& ended) noexcept;

// It is dropped by its last user: the thread that has borrowed it, or its own.
struct member {
  explicit member(purpose const& wanted) : serves{wanted}, process{wanted.executable, on_end} {}

  purpose serves;
  bool is_borrowed = true;
  bool is_usable = true;
  bool has_ended = false;
  compiler_process process;
};

// Held only for moments, and never around a wait. The list is never destroyed, so threads may go on
// compiling while the host exits.
constinit std::mutex mutex;
constinit std::list<member>* members = nullptr;

// A child of fork() has none of the threads that would drop the members. They are kept here,
// unused, so that a leak checker can reach them.
constinit std::list<member>* inherited = nullptr;

void forget_in_child() {
  if (members != nullptr) {
    for (member& each : *members) each.process.close_sockets();
    inherited->splice(inherited->end(), *members);
  }
  mutex.unlock();
}

[[maybe_unused]] int const fork_handlers =
    pthread_atfork([] { mutex.lock(); }, [] { mutex.unlock(); }, forget_in_child);

void drop_the_finished() noexcept {
  members->remove_if([](member const& each) { return each.has_ended && !each.is_borrowed; });
}

void on_end(compiler_process const& ended) noexcept {
  std::scoped_lock const lock{mutex};
  for (member& each : *members) each.has_ended |= &each.process == &ended;
  drop_the_finished();
}

member* try_to_borrow(purpose const& wanted) {
  std::scoped_lock const lock{mutex};
  if (inherited == nullptr) inherited = new std::list<member>;
  if (members == nullptr) members = new std::list<member>;
  member* spare = nullptr;
  std::size_t usable = 0;
  for (member& each : *members) {
    usable += each.is_usable;
    if (each.is_borrowed || !each.is_usable) continue;
    if (each.serves == wanted) {
      each.is_borrowed = true;
      return &each;
    }
    spare = &each;
  }
  // Those that were killed do not count, since one that is stuck must not hold up others.
  if (usable >= most_compiler_processes()) {
    if (spare == nullptr) return nullptr;
    spare->is_usable = false;
    spare->process.end();
  }
  return &members->emplace_back(wanted);
}

class loan {
 public:
  explicit loan(purpose const& wanted) {
    // Polled, as a stop may be a deadline or a token, and a child of fork() must find no waiters.
    for (check_stop(); (held_ = try_to_borrow(wanted)) == nullptr; check_stop())
      std::this_thread::sleep_for(std::chrono::milliseconds{2});
  }
  loan(loan const&) = delete;
  loan& operator=(loan const&) = delete;
  ~loan() {
    if (!is_sound_) held_->process.end();
    std::scoped_lock const lock{mutex};
    held_->is_usable = is_sound_;
    held_->is_borrowed = false;
    drop_the_finished();
  }

  std::optional<compiler::reply> ask(std::string_view request, limits const& bounds) {
    auto reply = held_->process.ask(request, bounds);
    is_sound_ = reply && reply->result != outcome::ended && reply->result != outcome::no_library;
    return reply;
  }

 private:
  member* held_ = nullptr;
  bool is_sound_ = false;
};

compiler::reply ask(std::string executable, compiler::request wanted, limits const& bounds) {
  wanted.memory_bytes = bounds.compile_bytes;
  std::string const request = encode(wanted);
  purpose const needed{std::move(executable), wanted.tool, std::move(wanted.libraries)};
  // This ends, since a process that is new always gives a reply or an error.
  while (true) {
    if (auto reply = loan{needed}.ask(request, bounds)) return std::move(*reply);
  }
}

error_code code_for(outcome failed) {
  switch (failed) {
    case outcome::rejected:
    case outcome::ended: return error_code::compile;
    case outcome::no_library: return error_code::device;
    case outcome::unsupported: return error_code::unsupported;
    case outcome::not_an_object: return error_code::format;
    default: return error_code::internal;
  }
}

}  // namespace

// Even on a small machine, a few long compiles should not make a short one wait.
std::size_t most_compiler_processes() noexcept {
  constexpr int fewest = 4;
  constexpr int most = 16;
  cpu_set_t cores;
  bool const is_known = sched_getaffinity(getpid(), sizeof cores, &cores) == 0;
  return static_cast<std::size_t>(is_known ? std::clamp(CPU_COUNT(&cores), fewest, most) : most);
}

compiler::reply ask_compiler(compiler::request wanted, limits const& bounds) {
  return ask(compiler_executable(), std::move(wanted), bounds);
}

compiler::reply ask_linker(compiler::request wanted, limits const& bounds) {
  std::string const beside = compiler_executable();
  return ask(beside.substr(0, beside.rfind('/') + 1) + "jitform-linker", std::move(wanted), bounds);
}

std::string result_of(compiler::reply given) {
  if (given.result != outcome::done) throw error{code_for(given.result), given.text};
  return std::move(given.text);
}

std::vector<std::byte> code_of(compiler::reply given) {
  std::string const text = result_of(std::move(given));
  auto const bytes = std::as_bytes(std::span{text});
  return {bytes.begin(), bytes.end()};
}

}  // namespace jitform
