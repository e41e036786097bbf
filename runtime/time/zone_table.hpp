// A zone's offsets as plain data, which a kernel reads with no lock and no call, on any device.
// A table is an array of 64-bit integers: a header, any spans, and an entry for each stretch of
// 2^`shift` seconds from `first`.
#pragma once

#include "abi.hpp"

namespace jitform::rt::times {

/// An offset from UTC, and the first second at which it no longer holds.
struct zone_span {
  i64 end;
  i64 offset;
};

/// With spans, an entry is the number of the span in which its stretch starts. Without, no stretch
/// has two changes, and an entry has, from its lowest bits: the seconds up to the change, the
/// offset before it, and the one after.
struct zone_header {
  i64 first;    ///< Every earlier second has this one's offset.
  i64 last;     ///< So has every later second, unless the zone `repeats`.
  i64 repeats;  ///< Whether the 400 years that end with `last` recur for ever.
  i64 span_count;
  i64 shift;
};

inline constexpr int zone_change_bits = 24;
inline constexpr int zone_offset_bits = 20;

}  // namespace jitform::rt::times
