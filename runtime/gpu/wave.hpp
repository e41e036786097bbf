// What the lanes of one wave do together. The same code serves waves of 32 lanes and of 64.
#pragma once

#include "target.hpp"

namespace jitform::rt {

using native::wave_lanes;

JITFORM_INLINE int lane() { return int(native::thread_in_block() % wave_lanes); }

JITFORM_INLINE i64 thread_in_grid() {
  return i64(native::block_in_grid()) * block_threads + native::thread_in_block();
}

/// The index of the wave's first thread.
JITFORM_INLINE i64 wave_start() { return thread_in_grid() - lane(); }

// Every lane of the wave must reach each of the rest together.

/// Stores the lanes' bits from bit `first`, which is a multiple of 8. A few lanes store a byte
/// each, which is one instruction, suits any address, and touches no byte that begins after `end`.
JITFORM_INLINE void store_wave_bits(u8* bits, i64 first, i64 end, bool bit) {
  u64 const word = native::ballot(bit);
  int const shift = 8 * lane();
  if (shift < wave_lanes && first + shift < end) bits[(first + shift) >> 3] = u8(word >> shift);
}

JITFORM_INLINE i64 value_of_lane(i64 value, int source) {
  return i64(u64{native::word_of_lane(u32(u64(value) >> 32), source)} << 32 |
             native::word_of_lane(u32(value), source));
}

/// The sum of this lane's value and those of the lanes before it.
JITFORM_INLINE i64 running_sum(i64 value) {
  for (int step = 1; step < wave_lanes; step *= 2) {
    i64 const earlier = value_of_lane(value, (lane() - step) & (wave_lanes - 1));
    if (lane() >= step) value += earlier;
  }
  return value;
}

JITFORM_INLINE i64 wave_sum(i64 value) { return value_of_lane(running_sum(value), wave_lanes - 1); }

}  // namespace jitform::rt
