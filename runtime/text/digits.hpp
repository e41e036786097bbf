// Writing whole numbers in decimal, eight digits at a time. Each function returns the end of what
// it wrote, and may spoil the seven bytes after that.
#pragma once

#include "text.hpp"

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

JITFORM_INLINE char* put_last_digits(char* out, u64 digits, int count) {
  u64 const bytes = (digits | 0x3030303030303030U) >> (64 - 8 * count);
  copy_bytes(out, reinterpret_cast<char const*>(&bytes), 8);
  return out + count;
}

/// Exactly `Width` digits of a number that has no more.
template <int Width, class T>
JITFORM_INLINE char* put_fixed_digits(char* out, T x) {
  if constexpr (Width <= 8) {
    return put_last_digits(out, eight_digits(u32(x)), Width);
  } else if constexpr (Width <= 16) {
    out = put_fixed_digits<Width - 8>(out, u64(x) / ten_to<u64, 8>);
    return put_fixed_digits<8>(out, u64(x) % ten_to<u64, 8>);
  } else {
    out = put_fixed_digits<Width - 16>(out, x / ten_to<T, 16>);
    return put_fixed_digits<16>(out, x % ten_to<T, 16>);
  }
}

/// A number of at most `Width` digits, without leading zeros.
template <int Width, class T>
JITFORM_INLINE char* put_whole_number(char* out, T x) {
  if constexpr (Width <= 8) {
    u64 const digits = eight_digits(u32(x));
    u64 const marked = digits | u64{1} << 56;
    return put_last_digits(out, digits, 8 - native::count_ones(~marked & (marked - 1)) / 8);
  } else {
    constexpr int low = Width > 20 ? 16 : 8;
    using held = either<(Width < 20), u64, T>;
    held high = held(x);
    held rest = 0;
    bool const is_long = high >= ten_to<held, low>;
    if (is_long) {
      rest = high % ten_to<held, low>;
      high /= ten_to<held, low>;
    }
    out = put_whole_number<(Width - low > low ? Width - low : low)>(out, high);
    return is_long ? put_fixed_digits<low>(out, rest) : out;
  }
}

}  // namespace jitform::rt
