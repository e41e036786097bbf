// Writing whole numbers in decimal. Each function returns the end of what it wrote, and may spoil
// the 15 bytes after that.
#pragma once

#include "sixteen_digits.hpp"

namespace jitform::rt {

/// Exactly `count` digits, from 1 to 16, of a number that has no more.
JITFORM_INLINE char* put_sixteen_digits(char* out, u64 x, int count) {
  if (count <= 8) return put_last_digits(out, eight_digits(u32(x)), count);
  out = put_last_digits(out, eight_digits(u32(x / ten_to<u64, 8>)), count - 8);
  return put_last_digits(out, eight_digits(u32(x % ten_to<u64, 8>)), 8);
}

/// The same for as many digits as a `T` has.
template <class T>
JITFORM_INLINE char* put_fixed_digits(char* out, T x, int count) {
  if constexpr (sizeof(T) > 8) {
    if (count > 32) {
      out = put_last_digits(out, eight_digits(u32(x / ten_to<T, 32>)), count - 32);
      x %= ten_to<T, 32>;
      count = 32;
    }
  }
  if (count > 16) {
    out = put_sixteen_digits(out, u64(x / ten_to<T, 16>), count - 16);
    x %= ten_to<T, 16>;
    count = 16;
  }
  return put_sixteen_digits(out, u64(x), count);
}

template <int Most, class T>
JITFORM_INLINE char* put_digits_up_to(char* out, T x) {
  if constexpr (Most <= 8) {
    return put_unpadded(out, eight_digits(u32(x)));
  } else if constexpr (Most <= 16) {
    return sixteen_digits{u64(x)}.put_unpadded(out);
  } else {
    constexpr int low = 16;
    using held = either<(Most <= 20), u64, T>;
    held high = held(x);
    held rest = 0;
    bool const is_long = high >= ten_to<held, low>;
    if (is_long) {
      rest = high % ten_to<held, low>;
      high /= ten_to<held, low>;
    }
    out = put_digits_up_to<(Most - low > low ? Most - low : low)>(out, high);
    return is_long ? put_sixteen_digits(out, u64(rest), low) : out;
  }
}

/// A number of at most `most` digits, without leading zeros.
template <class T>
JITFORM_INLINE char* put_whole_number(char* out, T x, int most) {
  if (most <= 8) return put_digits_up_to<8>(out, x);
  if (most <= 16) return put_digits_up_to<16>(out, x);
  if constexpr (sizeof(T) > 8) {
    return most <= 32 ? put_digits_up_to<32>(out, x) : put_digits_up_to<38>(out, x);
  } else {
    return put_digits_up_to<20>(out, x);
  }
}

}  // namespace jitform::rt
