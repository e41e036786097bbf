// Puts off the end that SIGINT, SIGTERM or SIGHUP asks for until work in progress has cleaned up.
#pragma once

#include <array>
#include <atomic>
#include <csignal>
#include <stop_token>
#include <thread>

namespace jitform::cli {

/// While one exists, such a signal requests a stop and interrupts a blocked system call. The
/// destructor then ends the process by that signal. The same signal a second time ends it at once.
/// Only one may exist at a time.
class interruption {
 public:
  interruption();
  interruption(interruption const&) = delete;
  interruption& operator=(interruption const&) = delete;
  ~interruption();

  std::stop_token token() const { return source_.get_token(); }
  /// Throws `cancelled` if a signal has come.
  static void check();

 private:
  static constexpr std::array signals{SIGINT, SIGTERM, SIGHUP};
  static constexpr int nudge = SIGURG;  // By default it does nothing.

  std::array<struct sigaction, signals.size()> earlier_{};
  struct sigaction earlier_nudge_{};
  std::atomic<bool> is_over_{false};
  std::stop_source source_;
  std::thread watcher_;  // A signal handler may not request a stop itself.
};

}  // namespace jitform::cli
