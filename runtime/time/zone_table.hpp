// A zone's offsets as plain data, which a kernel reads with no lock and no call, on any device.
// A table is an array of 64-bit integers: a header, the spans, and an index into them.
#pragma once

#include "abi.hpp"

namespace jitform::rt::times {

/// An offset from UTC, and the first second at which it no longer holds.
struct zone_span {
  i64 end;
  i64 offset;
};

/// After this come the spans, and then an index: for each 2^`zone_index_shift` seconds from
/// `first`, the number of the span in which they start.
struct zone_header {
  i64 first;    ///< Every earlier second has this one's offset.
  i64 last;     ///< So has every later second, unless the zone `repeats`.
  i64 repeats;  ///< Whether the 400 years that end with `last` recur for ever.
  i64 span_count;
};

inline constexpr int zone_index_shift = 22;  // 49 days, which seldom hold a change.

}  // namespace jitform::rt::times
