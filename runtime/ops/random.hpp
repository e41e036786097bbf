// The run's time and its random values. A value is a function of the key, the row's number and the
// call's number, so no thread, tier or order of evaluation can change it.
#pragma once

#include "run_values.hpp"
#include "wide_values.hpp"

namespace jitform::rt {

struct random_words {
  u64 first;
  u64 second;
};

/// Threefry-2x64 with 20 rounds (Salmon, Moraes, Dror and Shaw, 2011). It has no multiplication, so
/// it vectorises.
JITFORM_INLINE random_words threefry(u64 key_0, u64 key_1, u64 a, u64 b) {
  u64 const key_2 = key_0 ^ key_1 ^ 0x1BD11BDAA9FC1A22U;
  auto const mix = [&](int turn) JITFORM_LAMBDA {
    a += b;
    b = (b << turn | b >> (64 - turn)) ^ a;
  };
  auto const four_rounds = [&](u64 count, u64 first_key, u64 second_key) JITFORM_LAMBDA {
    bool const is_odd = count % 2 == 1;
    mix(16);
    mix(is_odd ? 42 : 32);
    mix(is_odd ? 12 : 24);
    mix(is_odd ? 31 : 21);
    a += first_key;
    b += second_key + count;
  };
  a += key_0;
  b += key_1;
  four_rounds(1, key_1, key_2);
  four_rounds(2, key_2, key_0);
  four_rounds(3, key_0, key_1);
  four_rounds(4, key_1, key_2);
  four_rounds(5, key_2, key_0);
  return {a, b};
}

JITFORM_INLINE random_words random_words_of(void const* run, i64 call, i64 row) {
  auto const& fixed = *static_cast<run_values const*>(run);
  return threefry(fixed.key[0], fixed.key[1], fixed.first_row + u64(row), u64(call));
}

JITFORM_INLINE i64 run_time(void const* run) { return static_cast<run_values const*>(run)->now; }

JITFORM_INLINE f64 random_fraction(void const* run, i64 call, i64 row) {
  constexpr u64 one = 0x3FF0000000000000U;
  return __builtin_bit_cast(f64, one | random_words_of(run, call, row).first >> 12) - 1;
}

/// Of version 4 or 7 of RFC 9562.
JITFORM_INLINE uuid random_uuid(void const* run, i64 call, i64 version, i64 row) {
  random_words const bits = random_words_of(run, call, row);
  u64 const lead = version == 7 ? u64(run_time(run) / 1000) : bits.first >> 16;
  return uuid::from_number(lead << 16 | u64(version) << 12 | (bits.first & 0xFFF),
                           u64{1} << 63 | bits.second >> 2);
}

}  // namespace jitform::rt
