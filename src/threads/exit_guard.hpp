// Keeps exit() from destroying a compiler's static objects while it compiles. A compile that used
// them afterwards would crash, or put wrong code into the cache.
#pragma once

namespace jitform {

/// While any exists, exit() waits. Once that has begun, making one is a `compile` error, which is
/// held back for exit's first two seconds: by then the process has usually ended.
class exit_guard {
 public:
  exit_guard();
  ~exit_guard();
  exit_guard(exit_guard const&) = delete;
  exit_guard& operator=(exit_guard const&) = delete;
};

}  // namespace jitform
