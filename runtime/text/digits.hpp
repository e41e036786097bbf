// Writing whole numbers in decimal, eight digits at a time. Each function returns the end of what
// it wrote, and may spoil the eight bytes after that.
#pragma once

#include "text/words.hpp"

namespace jitform::rt {

/// The digits of a number below 10^8, one to a byte, the first in the lowest. Each step halves
/// every group of digits at once, dividing by multiplication.
JITFORM_INLINE u64 eight_digits(u32 x) {
  u64 const fours = x / 10000 | u64{x % 10000} << 32;
  u64 const hundreds = (fours * 10486 >> 20) & 0x0000007F0000007FU;
  u64 const twos = hundreds | (fours - 100 * hundreds) << 16;
  u64 const tens = (twos * 103 >> 10) & 0x000F000F000F000FU;
  return tens | (twos - 10 * tens) << 8;
}

inline constexpr u64 ascii_zeros = 0x3030303030303030U;

/// How many of eight digits are left without the zeros at their end.
JITFORM_INLINE i64 size_without_zeros(u64 digits) { return 8 - native::leading_zeros(digits) / 8; }

JITFORM_INLINE char* put_last_digits(char* out, u64 digits, int count) {
  put_word(out, (digits | ascii_zeros) >> (64 - 8 * count));
  return out + count;
}

/// Eight digits without the zeros in front, but for the last.
JITFORM_INLINE char* put_unpadded(char* out, u64 digits) {
  u64 const marked = digits | u64{1} << 56;
  return put_last_digits(out, digits, 8 - native::count_ones(~marked & (marked - 1)) / 8);
}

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
    // A branch on the length would be mispredicted in many columns.
    u64 const high = eight_digits(u32(u64(x) / ten_to<u64, 8>));
    u64 const low = eight_digits(u32(u64(x) % ten_to<u64, 8>));
    out = put_unpadded(out, high != 0 ? high : low);
    put_word(out, low | ascii_zeros);
    return out + (high != 0 ? 8 : 0);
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
