// The values of 16 bytes that are no number. They lie in memory as Arrow stores them. Each converts
// to the integer by which it is compared, ordered and looked up.
#pragma once

#include "core.hpp"

namespace jitform::rt {

struct interval {
  static constexpr i64 days_per_month = 30;
  static constexpr i64 nanos_per_day = 86'400'000'000'000;

  i32 months;
  i32 days;
  i64 nanos;

  /// Its length in nanoseconds.
  JITFORM_INLINE explicit operator i128() const {
    return i128(days_per_month * months + days) * nanos_per_day + nanos;
  }
};

JITFORM_INLINE u64 swap_bytes(u64 x) {
  x = (x & 0x00FF00FF00FF00FFU) << 8 | (x >> 8 & 0x00FF00FF00FF00FFU);
  x = (x & 0x0000FFFF0000FFFFU) << 16 | (x >> 16 & 0x0000FFFF0000FFFFU);
  return x << 32 | x >> 32;
}

struct uuid {
  u64 front;  ///< Its first eight bytes, the first of them lowest.
  u64 back;

  JITFORM_INLINE static uuid from_number(u64 high, u64 low) {
    return {swap_bytes(high), swap_bytes(low)};
  }
  JITFORM_INLINE u64 high() const { return swap_bytes(front); }
  JITFORM_INLINE u64 low() const { return swap_bytes(back); }
  /// The number that its digits spell, less 2^127.
  JITFORM_INLINE explicit operator i128() const {
    return i128(u128(high() ^ u64{1} << 63) << 64 | low());
  }
};

JITFORM_INLINE bool operator==(interval a, interval b) { return i128(a) == i128(b); }
JITFORM_INLINE bool operator<(interval a, interval b) { return i128(a) < i128(b); }
JITFORM_INLINE bool operator==(uuid a, uuid b) { return (a.front == b.front) & (a.back == b.back); }
JITFORM_INLINE bool operator<(uuid a, uuid b) { return i128(a) < i128(b); }

}  // namespace jitform::rt
