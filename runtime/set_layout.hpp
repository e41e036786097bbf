// The hash table that holds a long IN list, the keys of a CASE, or the categories of an ordered
// dictionary. The library writes it, and kernels read it. No two keys share a slot, so a look-up
// has no loop and no branch.
#pragma once

#include "abi.hpp"

namespace jitform::rt {

/// It is followed by a `u32` for each bucket, its pilot, which steers the bucket's keys to free
/// slots. Places are in bytes from the header's start.
struct set_header {
  u64 seed;          ///< Odd.
  u64 bucket_shift;  ///< 64 less the logarithm of their number.
  u64 slot_shift;
  u64 slots;    ///< A `u32` each: 0, or a key's number from 1.
  u64 keys;     ///< By number. That of 0 is never used.
  i64 longest;  ///< Of keys that are text.
};

/// `high` is 0 for every number that fits 64 bits.
struct number_key {
  u64 low;
  u64 high;
};

struct text_key {
  number_key start;  ///< The first 16 bytes, padded with zeros.
  i64 size;
  u64 place;  ///< Of all its bytes.
};

inline constexpr i64 text_key_bytes = sizeof(number_key);
inline constexpr u64 golden_ratio = 0x9E3779B97F4A7C15U;

constexpr u64 folded_product(u64 a, u64 b) {
  u128 const product = u128(a) * b;
  return u64(product) ^ u64(product >> 64);
}

constexpr u64 mixed(u64 seed, u64 a, u64 b) {
  return folded_product(a ^ seed, b ^ (seed * golden_ratio));
}

/// No two keys may collide under every seed. For a `high` of 0 it is one multiplication.
constexpr u64 hash_of(u64 seed, number_key key) {
  return (key.low + mixed(seed, key.high, 0) - mixed(seed, 0, 0)) * seed;
}

/// Of up to 8 bytes.
constexpr u64 padded_word(char const* data, i64 size) {
  u64 word = 0;
  for (i64 i = 0; i < size; ++i) word |= u64(u8(data[i])) << (8 * i);
  return word;
}

/// `rest` is 0 for a text that has no bytes beyond `start`.
constexpr u64 hash_of(u64 seed, number_key start, i64 size, u64 rest) {
  return (mixed(seed, start.low, start.high) + u64(size) + rest) * seed;
}

/// Adds the word at `at` to `rest`. The last overlaps the one before.
constexpr u64 with_word(u64 seed, u64 rest, text bytes, i64 at) {
  return mixed(seed, padded_word(bytes.data + (at + 8 < bytes.size ? at : bytes.size - 8), 8),
               rest);
}

constexpr u64 slot_for(u64 hash, u32 pilot, u64 slot_shift) {
  return (hash ^ pilot) * golden_ratio >> slot_shift;
}

constexpr number_key key_of(i128 count) {
  return {u64(count), u64(count >> 64) + (u64(count) >> 63)};
}

/// Floats that compare equal have one key: both zeros, and every NaN.
constexpr number_key key_of(f64 real) {
  return {real != real ? ~u64{0} : __builtin_bit_cast(u64, real + 0.0), 0};
}

}  // namespace jitform::rt
