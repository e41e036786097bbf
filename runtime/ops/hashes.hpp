// The values of DuckDB 1.5's `hash`. People store them, so they must never change.
#pragma once

#include "stopping.hpp"
#include "text/words.hpp"
#include "wide_bytes.hpp"

namespace jitform::rt {

inline constexpr u64 hash_multiplier = 0xD6E8FEB86659FD93U;

JITFORM_INLINE u64 stirred(u64 x) { return (x ^ x >> 32) * hash_multiplier; }

JITFORM_INLINE u64 hash_word(u64 x) {
  u64 const mixed = stirred(stirred(x));
  return mixed ^ mixed >> 32;
}

/// `is_short` says that an integer counts as 32 bits wide, however a kernel holds it.
template <class T>
JITFORM_INLINE u64 hash_number(i64 is_short, T x) {
  if constexpr (floating<T>) {
    using bits = either<sizeof(T) == 4, u32, u64>;
    constexpr bits plain_nan = bits(sizeof(T) == 4 ? 0x7FC00000U : 0x7FF8000000000000U);
    bits const own = __builtin_bit_cast(bits, x);
    bits const number = bits(own << 1) == 0 ? 0 : own;
    return hash_word(x != x ? plain_nan : number);
  } else if constexpr (sizeof(T) > 8) {
    return hash_word(u64(x)) ^ hash_word(u64(x >> 64));
  } else {
    return hash_word(is_short != 0 ? u64(u32(x)) : u64(x));
  }
}

JITFORM_INLINE u64 hash_bytes(text s) {
  u64 hash = 0xE17A1465U ^ u64(s.size) * 0xC6A4A7935BD1E995U;
  ask_ahead(s.data);
  i64 at = 0;
  for (scan_poll poll; at + 8 <= s.size; at += 8) {
    if (!poll.goes_on(at)) return 0;
    hash = (hash ^ word_at(s.data + at)) * hash_multiplier;
  }
  if (at == s.size) return hash_word(hash);
  u64 rest = 0;
  if (at > 0) {
    rest = word_at(s.data + s.size - 8) >> 8 * (8 - (s.size - at));
  } else {
    for (i64 i = s.size; i-- > 0;) rest = rest << 8 | u8(s.data[i]);
  }
  return hash_word((hash ^ rest) * hash_multiplier);
}

JITFORM_INLINE u64 combine_hashes(u64 earlier, u64 later) { return stirred(earlier) ^ later; }

}  // namespace jitform::rt
