// Conversions between 64-bit integers and floats that vectorise also where no instruction does
// them.
#pragma once

#include "core.hpp"

namespace jitform::rt {

/// As a cast.
template <class T>
JITFORM_INLINE f64 as_float(T x) {
#if defined(__AVX2__) && !defined(__AVX512DQ__)
  if constexpr (sizeof(T) == 8 && is_signed<T>) {
    // Each half is the low digits of a float, and only the sum is rounded.
    f64 const high = __builtin_bit_cast(f64, u64(x) >> 32 ^ 0x4530000080000000U);
    f64 const low = __builtin_bit_cast(f64, (u64(x) & 0xFFFFFFFFU) | 0x4330000000000000U);
    return (high - (0x1p84 + 0x1p63 + 0x1p52)) + low;
  }
#endif
  return f64(x);
}

/// The nearest integer to a float that is within 2^51 of 0.
JITFORM_INLINE i64 nearest_integer(f64 x) {
  constexpr f64 without_fraction = 0x1.8p52;
  return i64(__builtin_bit_cast(u64, x + without_fraction) -
             __builtin_bit_cast(u64, without_fraction));
}

}  // namespace jitform::rt
