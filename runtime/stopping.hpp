// Lets a loop inside one row end early once its run has been stopped. The run's results are then
// thrown away, so a function may give any value that is safe to use: text must still be readable.
#pragma once

#include "stop_target.hpp"

namespace jitform::rt {

/// Asks about the stop after each `Interval` of a loop's progress, so never in an ordinary row.
template <i64 Interval>
class stop_poll {
 public:
  static constexpr i64 interval = Interval;

  /// `progress` starts near 0 and never decreases.
  JITFORM_INLINE bool goes_on(i64 progress) {
    if (progress < next_) [[likely]]
      return true;
    next_ = progress + Interval;
    return !native::is_stopped(progress);
  }

 private:
  i64 next_ = Interval;
};

/// The bytes that a loop over whole vectors gets through in a few microseconds.
inline constexpr i64 scan_interval = 64 << 10;
using scan_poll = stop_poll<scan_interval>;
/// For a loop that takes a byte or a character at a time.
using step_poll = stop_poll<2048>;

/// Even one comparison a turn slows the tightest loops by a tenth. They are templates, which give a
/// short row this, and call an outlined copy of themselves for a long one.
struct no_poll {
  JITFORM_INLINE static bool goes_on(i64 /*progress*/) { return true; }
};

}  // namespace jitform::rt
