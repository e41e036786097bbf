// Runs part of a test in a forked process, which a test can stop, kill or make another user's.
#pragma once

#include <sys/types.h>

#include <atomic>
#include <functional>
#include <memory>

namespace jitform::cache::testing {

class child {
 public:
  /// The child exits with 0 unless `body` throws or fails an expectation.
  explicit child(std::function<void()> const& body);
  child(child const&) = delete;
  child& operator=(child const&) = delete;
  /// Kills a child that has not ended.
  ~child();

  /// Waits until it ends or stops. Returns its exit status, or minus the signal.
  int wait();

 private:
  pid_t pid_;
};

/// Starts at 0, and stays shared with children.
std::shared_ptr<std::atomic<int>> shared_counter();

/// Returns once `counter` has reached `value`.
void await(std::atomic<int> const& counter, int value);

/// In a child of root: gives up root for good.
void become(uid_t user, gid_t group);

}  // namespace jitform::cache::testing
